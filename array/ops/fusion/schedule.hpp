// Chooses which operations each kernel computes, and which arrays are stored.
#pragma once

#include "array/ops/fusion/survey.hpp"
#include "array/ops/map/interface.hpp"

namespace pk::array {

struct Schedule {
  static constexpr size_t none = SIZE_MAX;

  // Indices that a kernel walks. One with reductions may have two: those of its lines, and those of their results.
  struct Space {
    size_t kernel;
    Shape shape;
  };

  // The elements of an array, or the positions, that a kernel needs at the indices of a space.
  struct Value {
    size_t space;
    Input input;                     // whose walk is over that space
    size_t operation = none;         // that the kernel computes them with, where it does not load them
    SmallVector<size_t, 3> inputs;   // the value of each of that operation's inputs, or none for a number
    bool is_partly_written = false;  // by an operation that can't give them all
  };

  struct Store {
    size_t value;
    bool replaces = false;  // it goes to a new buffer, since the kernel reads other elements of the old one
  };

  struct Kernel {
    size_t space;  // of its outputs
    std::vector<Store> stores;
    std::optional<Border> border;  // of those that replace a buffer, unless they fill it

    // With reductions or a taker in order: the space and axes of the lines, and the first operand as if it were stored.
    size_t line_space = none;
    uint64_t axes = 0;
    Input layout;
    std::vector<size_t> stages;  // values, the last first
    std::optional<ReducePlan> row_plan;

    size_t taken = none;  // the value that a taker gets

    // What it has so far, and what it may have.
    struct Size {
      int64_t slots, terms, number_bytes, weight;
    };
    Size size{}, limit{};
  };

  Region region_of(const Value& value) const {
    return {value.input.walk, spaces[value.space].shape, size_of(value.input.dtype)};
  }

  std::vector<Space> spaces;
  std::vector<Value> values;
  std::vector<Kernel> kernels;  // the last to run comes first
};

// Without `fuses`, each kernel has one operation.
Schedule schedule(const Tuning& tuning, std::span<const Operation> operations, std::span<const StorageFacts> facts,
                  const Survey& survey, bool fuses);

// A walk over the results of lines, as one over the lines' elements.
Walk along_lines(const Walk& walk, uint64_t axes);

}  // namespace pk::array
