// Counts each line's keys by every one of their bytes, for radix_sort.cu.
#include "array/ops/sort/digits.cuh"

namespace pk::array {

// The totals are zero between sorts.
__global__ __launch_bounds__(threads) void count_digits(CountDigitsArguments<Count> arguments, const Key* keys,
                                                        unsigned* totals) {
  constexpr unsigned rounds = 8;
  const Count length = arguments.length;
  const unsigned parts = arguments.parts;
  __shared__ unsigned counts[sizeof(Key) * digit_count];
  for (unsigned cell = thread(); cell < sizeof(Key) * digit_count; cell += threads) counts[cell] = 0;
  barrier();
  const unsigned line = blockIdx.x / parts;
  const Count span = (length + parts * threads * rounds - 1) / (parts * threads * rounds) * (threads * rounds);
  const Count begin = blockIdx.x % parts * span, end = least(begin + span, length);
  keys += line * length;
  for (Count first = begin + thread(); first < end; first += threads * rounds) {
    Key loaded[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) loaded[round] = keys[least(first + round * threads, end - 1)];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      if (first + round * threads >= end) break;
#pragma unroll
      for (unsigned byte = 0; byte < sizeof(Key); ++byte) {
        count_up(counts[byte * digit_count +
                        digit_of<settings_as<KeyOrder>>(loaded[round], arguments.descending ? Key(-1) : 0, byte)]);
      }
    }
  }
  barrier();
  for (unsigned cell = thread(); cell < sizeof(Key) * digit_count; cell += threads) {
    if (counts[cell] != 0) atomicAdd(totals + uint64_t(line) * sizeof(Key) * digit_count + cell, counts[cell]);
  }
}

}  // namespace pk::array
