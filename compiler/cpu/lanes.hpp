// Runs a loop over threads in the lanes of vectors, whatever control flow its body has.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>

#include "compiler/cpu/cpu.hpp"

namespace pk::compiler {

// How a value differs between the lanes that compute it together.
struct Shape {
  enum Kind : uint8_t {
    unknown,
    uniform,
    strided,  // likely to be the first lane's value + lane * stride, which is checked as the kernel runs
    varying
  };

  Kind kind = unknown;
  int64_t stride = 0;

  bool has_stride(int64_t wanted) const { return (kind == uniform || kind == strided) && stride == wanted; }
  bool operator==(const Shape&) const = default;
};

// A division or a remainder, perhaps written as a shift or a mask.
struct Division {
  enum Result : uint8_t { quotient, remainder, multiple };

  Result result;
  llvm::Value* divisor;
};

std::optional<Division> as_division(const llvm::Instruction& instruction);

// The loop must be in LCSSA form, with only its counter in the header and only its latch as a way out.
class LaneLoop {
 public:
  LaneLoop(llvm::Loop& loop, const llvm::LoopInfo& loops, const llvm::DominatorTree& dominators, unsigned width,
           bool has_fast_masks);

  Shape shape_of(const llvm::Value* value) const;
  bool is_uniform(const llvm::Value* value) const { return shape_of(value).kind == Shape::uniform; }

  // Whether lanes may leave it in different rounds or by different ways.
  bool is_divergent(const llvm::Loop* inner) const { return divergent_loops_.contains(inner); }

  llvm::Loop& loop;
  const llvm::LoopInfo& loops;
  const llvm::DominatorTree& dominators;
  const unsigned width;
  const bool has_fast_masks;              // for loads and stores of every size, as with AVX-512
  std::vector<llvm::BasicBlock*> blocks;  // in reverse post-order

 private:
  Shape derive(llvm::Instruction& instruction) const;
  std::optional<int64_t> derive_stride(llvm::Instruction& instruction) const;
  void diverge(llvm::BasicBlock* branch, const llvm::PostDominatorTree& post_dominators);

  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;  // that lanes may enter by different edges at once
  llvm::DenseSet<const llvm::Loop*> divergent_loops_;
};

// How an instruction that is not uniform is carried out.
enum class LaneForm : uint8_t {
  vector,
  warp_operation,
  broadcast,
  spaced,   // an access whose lanes are one or a few elements apart
  guessed,  // an access whose lanes often turn out to be consecutive
  gather,
  lane_by_lane
};

LaneForm form_of(const llvm::Instruction& instruction, const LaneLoop& lanes);

// In elements, or 0 if the access is not spaced.
int64_t spacing_of(const llvm::Instruction& access, const LaneLoop& lanes);

bool can_widen(const LaneLoop& lanes);
bool gains_from_lanes(const LaneLoop& lanes);

// Builds the vector loop over the counter's values up to `last`, and leaves the old loop unreachable.
void widen_loop(const LaneLoop& lanes, llvm::Value* last);

}  // namespace pk::compiler
