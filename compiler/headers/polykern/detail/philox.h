// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
#pragma once

namespace pk {

__host__ __PK_BUILTIN uint4 philox4x32(uint4 counter, uint2 key) {
  constexpr unsigned first = 0xd2511f53, second = 0xcd9e8d57;
#pragma unroll
  for (int step = 0; step < 10; ++step) {
    counter = {__umulhi(second, counter.z) ^ counter.y ^ key.x, second * counter.z,
               __umulhi(first, counter.x) ^ counter.w ^ key.y, first * counter.x};
    key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
  }
  return counter;
}

}  // namespace pk
