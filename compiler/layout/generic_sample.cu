// The language and the loops that generic kernels use, such as the array library's. See list_calls.cpp.
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

#define INLINE __device__ __forceinline__
#define EACH(X) X(0) X(1)

namespace sample {

enum class Step : uint8_t { none, forward };

struct Settings {
  int64_t width, rounds;
};

constexpr uint64_t words[] = {4U, 2U};
constexpr auto settings = __builtin_bit_cast(Settings, words);
static_assert(settings.width > 1);

template <class T, class... Options>
concept OneOf = (__is_same(T, Options) || ...);
template <class T>
concept Narrow = requires { T::__pk_digits; };

template <class T>
INLINE auto widen(T stored) {
  if constexpr (Narrow<T>) {
    return static_cast<float>(stored);
  } else {
    return stored;
  }
}

template <class T, unsigned width>
struct alignas(sizeof(T) * width) Pack {
  T items[width];
  INLINE decltype(widen(T())) operator[](unsigned item) const { return widen(items[item]); }
};

template <class T, Step step>
struct Operand {
  const T* base;
  INLINE auto at(int64_t) const { return std::conditional_t<OneOf<T, float, double>, T, float>(*base); }
};

template <class T>
struct Operand<T, Step::forward> {
  const T* base;
  INLINE T at(int64_t offset) const { return base[offset]; }
};

template <class T, size_t... round>
INLINE auto fetch(const T* base, std::index_sequence<round...>) {
  return (reinterpret_cast<const Pack<T, settings.width>*>(base)[threadIdx.x + round * 256][round] + ...);
}

INLINE auto formula(const auto x, const auto y) { return x < y || x != x ? sqrt(x) / y : exp(x * y) - fabs(y); }

__global__ __launch_bounds__(256) void each(Operand<double, Step::forward> x, Operand<float, Step::none> y,
                                            const __half* z, double* result, uint32_t divisor, int64_t count) {
  double values[settings.width]{};
  const auto place = [&](unsigned item) { return __umulhi(blockIdx.x + item, divisor) >> (divisor & 31); };
#pragma unroll
  for (unsigned item = 0; item < settings.width; ++item) values[item] = formula(x.at(place(item)), y.at(item));
#define ADD(n) values[n] += fetch(z, std::make_index_sequence<settings.rounds>());
  EACH(ADD)
#undef ADD
#pragma nounroll
  for (int64_t item = 0; item < min(count, settings.width); ++item) result[item + threadIdx.x / divisor] = values[item];
}

__global__ void rows(const float* x, float* y, float* sums, int64_t length) {
  float lanes[16] = {};
  for (int64_t at = 0; at + 16 <= length; at += 16) {
    for (int lane = 0; lane < 16; ++lane) lanes[lane] = fmaxf(lanes[lane], x[at + lane]);
  }
  for (int lane = 0; lane < 16; ++lane) sums[lane] = lanes[lane];
  for (int64_t at = 0; at < length * threadIdx.x; ++at) y[at] = x[at] > 0 ? x[at] - sums[0] : 0;
}

}  // namespace sample
