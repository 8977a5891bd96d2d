// Slides taps along a signal. A block has a tile of the signal in shared memory, and each thread a window of that in
// registers, so two loads serve as many products as the thread has results.
#include "array/kernels/threads.cuh"
#include "array/ops/signal/interface.hpp"

namespace pk::array {

constexpr ConvolveSettings settings = settings_as<ConvolveSettings>;
constexpr unsigned items = settings.items;
constexpr unsigned chunk = settings.chunk;
constexpr unsigned tile = threads * items;

struct Job : ConvolveArguments {
  const Signal* signal;
  const Tap* taps;

  PK_INLINE Work sample(int64_t index) const { return as<Work>(signal[index]); }
  PK_INLINE Work tap(int64_t index) const { return as<Work>(taps[index * tap_stride]); }
};

PK_INLINE int64_t greatest(int64_t a, int64_t b) { return a < b ? b : a; }

#if PK_SERIAL
// `first` is where the tile's first result starts in the signal.
PK_INLINE void add_products(const Job& job, int64_t first, int64_t begin, int64_t end, unsigned results, Work* sums) {
  for (int64_t index = begin; index < end; ++index) {
    const Work tap = job.tap(index);
    const int64_t shift = first + index, last = least<int64_t>(results, job.length - shift);
    for (int64_t item = greatest(-shift, 0); item < last; ++item)
      sums[item] = add(sums[item], multiply_plainly(job.sample(shift + item), tap));
  }
}
#else
__shared__ Work samples[tile + threads];

// An odd number of items keeps the threads' windows in different banks.
PK_INLINE void add_products(const Job& job, int64_t first, int64_t begin, int64_t end, unsigned, Work* sums) {
  __shared__ Work taps[chunk];
  const unsigned count = end - begin;
#pragma unroll
  for (unsigned round = 0; round <= items; ++round) {
    const unsigned place = round * threads + thread();
    const int64_t index = first + begin + place;
    samples[place] = uint64_t(index) < uint64_t(job.length) && place < tile + count ? job.sample(index) : Work();
  }
  if (thread() < count) taps[thread()] = job.tap(begin + thread());
  barrier();
  const Work* own = samples + thread() * items;
  Work window[2 * items - 1];
#pragma unroll
  for (unsigned item = 0; item + 1 < items; ++item) window[items + item] = own[item];
  for (unsigned base = 0; base < count; base += items) {
#pragma unroll
    for (unsigned item = 0; item < 2 * items - 1; ++item)
      window[item] = item + 1 < items ? window[items + item] : own[base + item];
#pragma unroll
    for (unsigned step = 0; step < items; ++step) {
      if (base + step >= count) continue;
      const Work tap = taps[base + step];
#pragma unroll
      for (unsigned item = 0; item < items; ++item)
        sums[item] = add(sums[item], multiply_plainly(window[step + item], tap));
    }
  }
  barrier();
}

// The zeros beyond the signal's ends turn an infinite tap into a NaN, so such a result is summed again without them.
PK_INLINE Work repaired(const Job& job, Work sum, int64_t shift, int64_t begin, int64_t end) {
  if (!is_nan(sum) || (shift + begin >= 0 && shift + end <= job.length)) return sum;
  sum = Work();
#pragma nounroll
  for (int64_t index = greatest(begin, -shift); index < least(end, job.length - shift); ++index)
    sum = add(sum, multiply_plainly(job.sample(shift + index), job.tap(index)));
  return sum;
}
#endif

__global__ __launch_bounds__(threads) void convolve(ConvolveArguments arguments, const Signal* signal, const Tap* taps,
                                                    Stored* results) {
  const Job job{arguments, signal, taps};
  const int64_t row = blockIdx.x / job.tiles, offset = int64_t(blockIdx.x % job.tiles) * tile;
  const int64_t first = job.start + offset;
  const unsigned count = least<int64_t>(tile, job.result_count - offset);
  const int64_t begin = greatest(row * job.share, 1 - first - count);
  const int64_t end = least(least((row + 1) * job.share, job.tap_count), job.length - first);
  results += row * job.result_count + offset;

  // Each chunk has sums of its own, which keeps long sums accurate.
  Work totals[items] = {};
  for (int64_t index = begin; index < end; index += chunk) {
    Work sums[items] = {};
    add_products(job, first, index, least(index + chunk, end), count, sums);
    PK_UNROLL
    for (unsigned item = 0; item < items; ++item) totals[item] = add(totals[item], sums[item]);
  }
#if PK_SERIAL
  for (unsigned item = 0; item < count; ++item) results[item] = convert<Stored>(totals[item]);
#else
#pragma unroll
  for (unsigned item = 0; item < items; ++item) samples[thread() * items + item] = totals[item];
  barrier();
  for (unsigned place = thread(); place < count; place += threads)
    results[place] = convert<Stored>(repaired(job, samples[place], first + place, begin, end));
#endif
}

}  // namespace pk::array
