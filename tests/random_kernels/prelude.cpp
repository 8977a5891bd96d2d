#include "random_kernels/generator.hpp"

namespace pk::test::random {

const char* const prelude = R"(
using u8 = unsigned char;  using u16 = unsigned short;  using u32 = unsigned;  using u64 = unsigned long long;
using i8 = signed char;    using i16 = short;           using i32 = int;       using i64 = long long;
struct Pair { i8 tag; u16 half; };
struct Cell { u8 bytes[3]; i32 word; Pair pairs[2]; u64 wide; i32 low : 5; u32 high : 19; u32 rest : 8; u32 last; };
template <class T> __device__ T& at(void* memory, u32 size, u32 i) { return ((T*)memory)[i % (size / sizeof(T))]; }
template <class T> __device__ T safe_divisor(T x) { return x == 0 || x == T(-1) ? T(7) : x; }
template <class T> __device__ T smaller(T a, T b) { return a < b ? a : b; }
template <class T> __device__ T larger(T a, T b) { return a > b ? a : b; }
template <class T> __device__ T rotate(T x, u32 n) { return T(x << n % (8 * sizeof x) | x >> -n % (8 * sizeof x)); }
inline __device__ void fill(Cell* cell, u64 x) { for (u32 i = 0; i < 4; ++i) ((u64*)cell)[i] = x * (2 * i + 3); }
// These leave padding alone, which assignment need not.
inline __device__ void copy(Cell* to, const Cell* from) { if (to != from) __builtin_memcpy(to, from, sizeof(Cell)); }
inline __device__ u64 digest(Cell* cell) { u64* w = (u64*)cell; return w[0] + 3 * w[1] + 5 * w[2] + 7 * w[3]; }
inline __device__ Pair swapped(Pair pair) { return {i8(pair.half), u16(pair.tag)}; }
__attribute__((noinline)) inline __device__ u64 weigh(Cell cell, u32 i) {
  cell.pairs[i & 1] = swapped(cell.pairs[i >> 1 & 1]);
  return cell.bytes[i % 3] + cell.wide + cell.pairs[0].tag + cell.pairs[1].half + cell.low;
}
__attribute__((noinline)) inline __device__ Cell* either(bool first, Cell* a, Cell* b) { return first ? a : b; }
// The lane that each shuffle reads.
inline __device__ u32 source(u32 lane, u32 n, u32 width) { return lane - lane % width + n % width; }
inline __device__ u32 source_up(u32 lane, u32 n, u32 width) { return lane % width >= n ? lane - n : lane; }
inline __device__ u32 source_down(u32 lane, u32 n, u32 width) { return lane % width + n < width ? lane + n : lane; }
inline __device__ u32 source_xor(u32 lane, u32 n, u32 width) { return (lane ^ n) <= (lane | (width - 1)) ? lane ^ n : lane; }
)";

}  // namespace pk::test::random
