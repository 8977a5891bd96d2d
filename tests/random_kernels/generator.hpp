// Random kernels with one right answer: no undefined behaviour, no race, and no barrier or warp
// operation that a thread it waits for could miss.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "random_kernels/code.hpp"

namespace pk::test::random {

inline constexpr uint32_t words_per_thread = 8;
inline constexpr uint32_t input_count = 16;

// __global__ void NAME(u64* out, const u32* in, u64 argument), where `out` starts as zeros.
struct Kernel {
  std::string name;
  Code code;
  uint32_t blocks;
  std::array<uint32_t, 2> block;
  std::array<uint32_t, input_count> input;
  uint64_t argument;

  uint32_t threads() const { return block[0] * block[1]; }
  uint32_t dynamic_shared_size() const { return 8 * threads(); }
  // The threads' own words, a word of the board for each, and the counters.
  uint32_t output_words() const { return blocks * threads() * (words_per_thread + 1) + 4; }
};

// The same seed gives the same kernel everywhere. At a scale of 100 it has 15 to 65 statements.
Kernel generate(uint64_t seed, uint64_t scale);

// What kernels need before them, on the device and on the host.
extern const char* const prelude;

}  // namespace pk::test::random
