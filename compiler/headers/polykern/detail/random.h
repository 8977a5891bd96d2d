// Random numbers for kernels.
#pragma once

#include <polykern/detail/philox.h>

namespace pk {

// The same in all threads of a launch, and different in the next.
__PK_BUILTIN uint64_t launch_seed() { return __pk_launch_field(detail::LaunchField::seed); }

// A sequence of random words: those of philox4x32 with `seed` as its key, `stream` as the counter's
// upper half, and 0, 1, 2 and so on as its lower half.
class philox {
 public:
  // A sequence that no other generator has, in this thread, in another, or in another launch.
  __PK_BUILTIN philox() : philox(launch_seed() + 0x9e3779b97f4a7c15 * __pk_count_generator(), detail::grid_rank()) {}

  // The same on every device and in any launch. It starts `skip` words into the sequence.
  __PK_BUILTIN philox(uint64_t seed, uint64_t stream, uint64_t skip = 0)
      : seed_(seed), stream_(stream), block_(skip / 4) {
    for (unsigned word = 0; word < skip % 4; ++word) next32();
  }

  __PK_BUILTIN uint32_t next32() {
    if (left_ == 0) {
      words_ = philox4x32({uint32_t(block_), uint32_t(block_ >> 32), uint32_t(stream_), uint32_t(stream_ >> 32)},
                          {uint32_t(seed_), uint32_t(seed_ >> 32)});
      ++block_;
      left_ = 4;
    }
    // Shifting, unlike indexing, keeps the words in registers.
    const uint32_t word = words_.x;
    words_ = {words_.y, words_.z, words_.w, 0};
    --left_;
    return word;
  }

  __PK_BUILTIN uint64_t next64() {
    const uint64_t low = next32();
    return low | uint64_t(next32()) << 32;
  }

  // In [0, 1). It draws only as many bits as the type holds, since rounding more could give 1.
  template <class Real = float>
    requires(detail::OneOf<Real, float, double> || detail::SmallFloat<Real>)
  __PK_BUILTIN Real uniform() {
    if constexpr (detail::SmallFloat<Real>) {
      return float(next32() >> (32 - Real::__pk_digits)) / (1 << Real::__pk_digits);
    } else if constexpr (__is_same(Real, float)) {
      return float(next32() >> 8) * 0x1p-24f;
    } else {
      return double(next64() >> 11) * 0x1p-53;
    }
  }

  // With mean 0 and variance 1, by the Box-Muller transform. It is always finite.
  template <detail::OneOf<float, double> Real = float>
  __PK_BUILTIN Real normal() {
    const Real radius = ::sqrt(-2 * ::log(1 - uniform<Real>()));
    return radius * ::cospi(2 * uniform<Real>());
  }

 private:
  uint64_t seed_, stream_, block_;
  uint4 words_ = {};
  unsigned left_ = 0;
};

}  // namespace pk
