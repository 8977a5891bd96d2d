// Finds the keys at some ranks of each line, one digit at a time from the top. A pass counts the next digit of the keys
// that begin as a sought one does. If several blocks share a line, the last to finish chooses the digits.
#include "array/kernels/threads.cuh"
#include "array/ops/rank/interface.hpp"
#include "array/ops/sort/order.cuh"

namespace pk::array {

constexpr SelectSettings settings = settings_as<SelectSettings>;
constexpr unsigned ranks = settings.ranks;
constexpr unsigned rounds = settings.rounds;
constexpr unsigned digit_bits = settings.digit_bits;
constexpr unsigned digits = 1 << digit_bits;
constexpr unsigned key_bits = 8 * sizeof(Key);
constexpr unsigned passes = (key_bits + digit_bits - 1) / digit_bits;

using Ordinal = Bits<sizeof(Key) < 4 ? 4 : sizeof(Key)>;

PK_INLINE Key key_at(Key place) {
  constexpr Key sign = Key(1) << (key_bits - 1);
  if constexpr (settings.order.kind == KeyKind::signed_zeros) return place >= sign ? place - sign : ~place;
  return settings.order.kind == KeyKind::signed_integer ? place ^ sign : place;
}

// What is known of the sought keys: their top digits, and their ranks among the keys that begin so.
struct Searches {
  Ordinal prefixes[ranks];
  unsigned rests[ranks];
};

// Searches with one prefix share the counters of the first of them.
PK_INLINE unsigned first_with(const Ordinal* prefixes, Ordinal prefix) {
  unsigned first = ranks;
#pragma unroll
  for (unsigned search = ranks; search-- > 0;) first = prefixes[search] == prefix ? search : first;
  return first;
}

PK_INLINE void count_digits(const Key* keys, unsigned begin, unsigned end, const Searches& known, Ordinal known_bits,
                            unsigned shift, unsigned* counts) {
  for (unsigned first = begin + thread(); first < end; first += threads * rounds) {
    Key loaded[rounds];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) loaded[round] = keys[least(first + round * threads, end - 1)];
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      const Ordinal place = ordinal<settings.order>(loaded[round]);
      const unsigned search = first_with(known.prefixes, place & known_bits);
      if (search == ranks || first + round * threads >= end) continue;
      unsigned& counter = counts[search * digits + (unsigned(place >> shift) & (digits - 1))];
      serial ? counter++ : atomicAdd(&counter, 1U);
    }
  }
}

PK_INLINE void choose_digits(const unsigned* counts, const Searches& known, unsigned shift, Searches& next) {
  constexpr unsigned own = digits / threads;
#pragma nounroll
  for (unsigned search = 0; search < ranks; ++search) {
    const unsigned* mine = counts + first_with(known.prefixes, next.prefixes[search]) * digits + thread() * own;
    unsigned rest = next.rests[search], sum = 0;
    for (unsigned digit = 0; digit < own; ++digit) sum += mine[digit];
    // Past the threads before the right one, this wraps to more than any sum.
    rest -= sum_before(sum);
    if (rest < sum) {
      unsigned digit = 0;
      for (; rest >= mine[digit]; ++digit) rest -= mine[digit];
      next.prefixes[search] |= Ordinal(thread() * own + digit) << shift;
      next.rests[search] = rest;
    }
    barrier();
  }
}

// Between launches, `found` holds the prefixes. The counters are zero then.
__global__ __launch_bounds__(threads) void select(SelectArguments arguments, const Key* keys, Key* found,
                                                  unsigned* rests, unsigned* counters) {
  __shared__ unsigned counts[ranks * digits];
  __shared__ Searches searches;
  const unsigned length = arguments.length, parts = arguments.parts;
  const uint64_t line = blockIdx.x / parts;
  const unsigned span = (length + parts * threads * rounds - 1) / (parts * threads * rounds) * (threads * rounds);
  const unsigned begin = blockIdx.x % parts * span;
  if (thread() == 0) {
#pragma unroll
    for (unsigned search = 0; search < ranks; ++search) {
      const bool starts = arguments.first_pass == 0;
      searches.prefixes[search] = starts ? 0 : found[line * ranks + search];
      searches.rests[search] = starts ? arguments.ranks[search] : rests[line * ranks + search];
    }
  }
  for (unsigned pass = arguments.first_pass; pass < arguments.end_pass; ++pass) {
    for (unsigned cell = thread(); cell < ranks * digits; cell += threads) counts[cell] = 0;
    barrier();
    const Searches known = searches;
    const unsigned unknown = key_bits - pass * digit_bits, shift = unknown > digit_bits ? unknown - digit_bits : 0;
    count_digits(keys + line * length, begin, least(begin + span, length), known,
                 pass == 0 ? 0 : ~Ordinal(0) << unknown, shift, counts);
    barrier();
    if (parts > 1) {
      unsigned* totals = counters + line * (ranks * digits + 1);
      for (unsigned cell = thread(); cell < ranks * digits; cell += threads) {
        if (counts[cell] != 0) atomicAdd(totals + cell, counts[cell]);
      }
      if (!arrives_last(totals + ranks * digits, parts)) return;
      for (unsigned cell = thread(); cell < ranks * digits; cell += threads) counts[cell] = load_relaxed(totals + cell);
      for (unsigned cell = thread(); cell < ranks * digits; cell += threads) store_relaxed(totals + cell, 0U);
      barrier();
    }
    choose_digits(counts, known, shift, searches);
  }
  for (unsigned search = thread(); search < ranks; search += threads) {
    const Key prefix = searches.prefixes[search];
    found[line * ranks + search] = arguments.end_pass == passes ? key_at(prefix) : prefix;
    if (parts > 1) rests[line * ranks + search] = searches.rests[search];
  }
}

}  // namespace pk::array
