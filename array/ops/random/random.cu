// Fills a contiguous array with random numbers. The group of elements number g takes its bits from Philox4x32-10 with
// the counter `position + g`, so the launch's shape does not matter.
#include <polykern/kernel.h>

#include "array/kernels/threads.cuh"
#include "array/ops/random/interface.hpp"

namespace pk::array {

constexpr RandomSettings settings = settings_as<RandomSettings>;
constexpr unsigned group_length = settings.group_length;
constexpr unsigned rounds = settings.rounds;
constexpr Distribution distribution = settings.distribution;

using Group = Pack<Stored, group_length>;

// In [0, 1). It takes only as many bits as the type holds, since rounding more could give 1.
template <class T>
PK_INLINE auto unit(const unsigned* words, unsigned item) {
  if constexpr (__is_same(T, double)) {
    return double((uint64_t(words[2 * item + 1]) << 32 | words[2 * item]) >> 11) * 0x1p-53;
  } else if constexpr (SmallFloat<T>) {
    return float(words[item] >> (32 - T::__pk_digits)) / (1 << T::__pk_digits);
  } else {
    return float(words[item] >> 8) * 0x1p-24f;
  }
}

// The Box-Muller transform. The logarithm's argument is never 0.
template <class T>
PK_INLINE void draw_normals(const unsigned* words, unsigned item, T* pair) {
  using Float = Wide<T>;
  const Float nonzero =
      sizeof(Float) == 8 ? 1 - unit<Float>(words, item) : (Float(words[item]) + Float(0.5)) * Float(0x1p-32);
  const Float square = -2 * ::log(nonzero), turn = unit<Float>(words, item + 1);
  Float radius, sine, cosine;
  if constexpr (sizeof(Float) == 8) {
    radius = ::sqrt(square);
    ::sincospi(2 * turn, &sine, &cosine);
  } else {
    // The quick functions are accurate for angles up to half a turn either way.
    radius = square > 0 ? -square * ::rsqrtf(square) : 0;
    __sincosf((turn - 0.5f) * 6.2831853f, &sine, &cosine);
  }
  pair[0] = convert<T>(radius * cosine);
  pair[1] = convert<T>(radius * sine);
}

// `range` times a fraction of 64 random bits, or of 128 for 64-bit types, so that the bias is below 2^-32.
template <class T>
PK_INLINE uint64_t below(const unsigned* words, unsigned item, uint64_t range) {
  const uint64_t high = uint64_t(words[2 * item + 1]) << 32 | words[2 * item];
  if (sizeof(T) < 8) return __umul64hi(high, range);
  const uint64_t carried = __umul64hi(uint64_t(words[3]) << 32 | words[2], range);
  return __umul64hi(high, range) + (high * range + carried < carried);
}

template <class T>
PK_INLINE void draw(uint64_t seed, uint64_t counter, uint64_t low, uint64_t range, T* items) {
  const uint4 block =
      philox4x32({unsigned(counter), unsigned(counter >> 32), 0, 0}, {unsigned(seed), unsigned(seed >> 32)});
  const unsigned words[] = {block.x, block.y, block.z, block.w};
  if constexpr (distribution == Distribution::any_integer) __builtin_memcpy(items, words, sizeof words);
#pragma unroll
  for (unsigned item = 0; item < group_length; ++item) {
    if constexpr (distribution == Distribution::uniform) {
      items[item] = convert<T>(unit<T>(words, item));
    } else if constexpr (distribution == Distribution::normal) {
      if (item % 2 == 0) draw_normals(words, item, items + item);
    } else if constexpr (distribution == Distribution::bounded_integer) {
      items[item] = convert<T>(low + below<T>(words, item, range));
    }
  }
}

__global__ __launch_bounds__(threads) void random(RandomArguments<Count> arguments, Stored* array) {
  const Count first = Count(blockIdx.x) * (threads * rounds) + thread();
  const Count whole_groups = arguments.aligned ? arguments.length / group_length : 0;
  Count index = first;
  for (; index < least<Count>(whole_groups, first + threads * rounds); index += threads) {
    Group group;
    draw(arguments.seed, arguments.position + index, arguments.low, arguments.range, group.items);
    if constexpr (serial) {
#pragma unroll
      for (unsigned item = 0; item < group_length; ++item)
        array[uint64_t(index) * group_length + item] = group.items[item];
    } else {
      group.store(array + index * group_length);
    }
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; index < first + threads * rounds && index * group_length < arguments.length; index += threads) {
    Group group;
    draw(arguments.seed, arguments.position + index, arguments.low, arguments.range, group.items);
#pragma unroll
    for (unsigned item = 0; item < group_length; ++item) {
      if (index * group_length + item < arguments.length) array[index * group_length + item] = group.items[item];
    }
  }
}

}  // namespace pk::array
