// Several operations on one element as a graph of typed terms, for one kernel to evaluate.
#pragma once

#include <vector>

#include "array/expression/fingerprint.hpp"
#include "array/model/dtype.hpp"
#include "support/small_vector.hpp"

namespace pk::array {

// Each term is rounded to its type, as if it were stored, and no product contracts with a sum. So a value has the
// same bits however the terms are spread over kernels.
struct Graph {
  struct Source {
    enum class Kind : uint8_t { operand, number, term };

    Kind kind = Kind::operand;
    pk_dtype seen = PK_DTYPE_AUTO;  // what it is converted to for this use, if anything
    size_t index = 0;
  };

  struct Term {
    enum class Kind : uint8_t {
      code,     // a C++ expression over the inputs
      fold,     // a reduction of all inputs but the last
      reduced,  // the result of a stage
    };

    Kind kind = Kind::code;
    const char* code = "x";  // or the operator of a reduction, whose last input is what a mean divides by
    const char* names = nullptr;
    const char* header = nullptr;
    pk_dtype dtype = PK_DTYPE_AUTO;
    pk_dtype combined = PK_DTYPE_AUTO;  // what a reduction works in
    size_t stage = 0;
    SmallVector<Source, 3> inputs;
  };

  // A reduction that the kernel makes along its line, before later stages and the results.
  struct Stage {
    const char* code;
    pk_dtype combined;
    Source value;
  };

  // A member of the kernel's struct of numbers, aligned to its size.
  struct Number {
    pk_dtype dtype;
    size_t offset;
  };

  // An output that replaces an array of which it is only a box, and the operand that has the elements around that.
  struct Border {
    size_t output, operand;
  };

  std::vector<Term> terms;  // each after its inputs
  std::vector<Stage> stages;
  std::vector<Source> results;  // one for each output
  std::vector<Number> numbers;
  std::vector<Border> borders;

  std::vector<const char*> labels;  // of its operations, in their order
  int weight = 0;                   // about how many instructions an element takes
  Fingerprint key;
};

}  // namespace pk::array
