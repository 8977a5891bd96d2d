// What the host and the kernels agree on. Each operation has an interface.hpp too, which both sides include. There a
// kernel has one struct of settings, which are constants when it is compiled, and one of arguments. `Count` is
// uint32_t or uint64_t, as wide as the kernel's indices.
#pragma once

#include <cstdint>
#include <type_traits>

namespace pk::array {

// A struct of settings has only members of this size, since it reaches the kernel's source as a list of words.
using Setting = int64_t;

// How an operand's offset changes from one element of a run to the next.
enum class Step : uint8_t { none, forward, backward, strided };

// Divides numbers whose top bit is clear by multiplying.
template <class Count>
struct Divisor {
  Count value, multiplier, shift;
};

// The start of an iteration space. A Divisor for each axis's length follows, and then each axis's stride for each slot.
template <class Count>
struct SpaceSize {
  Count runs;    // in all
  Count extent;  // of the first axis, in elements
};

struct LookBackSettings {
  Setting blocks_may_wait;
  Setting by_ticket;  // blocks take their numbers from a counter, since they may start in any order
  Setting fan_bits;
};

struct LookBackArguments {
  unsigned tiles;  // in a line
  unsigned nodes;  // of one line's tree
  unsigned epoch;
  unsigned builds;  // this is the first of two launches
};

}  // namespace pk::array
