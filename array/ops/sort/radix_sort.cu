// Sorts long contiguous lines by one byte of the keys at a time, from the lowest.
//
// With `blocks_may_wait`, count_digits first counts every byte's digits for the whole line, and each tile
// then learns from the tiles before it where its keys go, as in Adinets and Merrill's Onesweep. Without, each byte
// takes two launches of move_keys: one fills a table with the tiles' counts, which the host scans, and one moves the
// keys.
#include "array/ops/sort/digits.cuh"
#include "array/ops/sort/interface.hpp"

namespace pk::array {

constexpr RadixSortSettings settings = settings_as<RadixSortSettings>;
constexpr unsigned items = settings.items;
constexpr unsigned lookahead = settings.lookahead;
constexpr unsigned blocks_per_unit = settings.blocks_per_unit;
constexpr unsigned keys_ahead = settings.keys_ahead;
constexpr unsigned prefetch_stride = settings.prefetch_stride;
constexpr bool has_payload = settings.has_payload;
constexpr bool blocks_may_wait = settings.blocks_may_wait;
constexpr bool by_ticket = settings.by_ticket;
constexpr bool odd_lanes_first = settings.odd_lanes_first;

constexpr unsigned tile_length = threads * items;
constexpr unsigned own_digits = (digit_count + threads - 1) / threads;
static_assert(tile_length <= 65536 && (serial || threads >= digit_count));

// Turns each of the thread's digits' counts into the sum of those of all lower digits.
PK_INLINE void sum_lower_digits(unsigned* counts) {
  unsigned sum = 0;
  for (unsigned own = 0; own < own_digits; ++own) sum += counts[own];
  sum = sum_before(sum);
  for (unsigned own = 0; own < own_digits; ++own) sum += std::exchange(counts[own], sum);
}

// Adds up the counts of the tiles before `cell`'s, back to one that includes the rest. The first tile's always does.
PK_INLINE unsigned count_before(const uint64_t* cell, unsigned tile, unsigned epoch) {
  for (unsigned sum = 0, distance = 1;;) {
    uint64_t words[lookahead];
#pragma unroll
    for (unsigned next = 0; next < lookahead; ++next)
      words[next] = load_relaxed(cell - least(distance + next, tile) * digit_count);
#pragma unroll
    for (unsigned next = 0; next < lookahead; ++next) {
      const unsigned tag = words[next] >> 32;
      if ((tag & ~1U) != epoch) break;
      sum += unsigned(words[next]);
      ++distance;
      if (tag != epoch) return sum;
    }
  }
}

// Atomics rank a warp's equal digits in the order of its lanes on the devices we know, but nothing promises it. An
// entry is a digit above a place in the tile, so any other order shows, and swapping neighbours mends it.
PK_INLINE void read_in_order(unsigned* entries, unsigned* own_entries) {
  const unsigned* own = entries + thread();
  for (unsigned parity = 0;; parity ^= 1) {
    bool disordered = false;
    PK_UNROLL
    for (unsigned item = 0; item < items; ++item) {
      own_entries[item] = own[item * threads];
      if (item + 1 < items || thread() + 1 < threads) disordered |= own[item * threads + 1] < own_entries[item];
    }
    if (serial || !__syncthreads_or(disordered)) return;
#pragma nounroll
    for (unsigned index = 2 * thread() + parity; index + 1 < tile_length; index += 2 * threads) {
      const unsigned a = entries[index], b = entries[index + 1];
      if (b < a) entries[index] = b, entries[index + 1] = a;
    }
    barrier();
  }
}

__global__ __launch_bounds__(threads, blocks_per_unit) void move_keys(RadixSortArguments<Count> arguments,
                                                                      const Key* keys, Key* moved_keys,
                                                                      const Payload* payload, Payload* moved_payload,
                                                                      uint64_t* partial_results, unsigned* counters) {
  __shared__ unsigned counts[warps][digit_count];
  __shared__ Count shifts[digit_count];
  __shared__ union {
    unsigned entries[tile_length];
    Key keys[tile_length];
    Payload payload[tile_length];
  } stage;

  const unsigned block = start_order<by_ticket>(counters);
  const unsigned line = block / arguments.tiles, tile = block - line * arguments.tiles;
  const Count line_start = line * arguments.length, tile_start = Count(tile) * tile_length;
  const unsigned valid = least<Count>(tile_length, arguments.length - tile_start);
  // The thread's keys lie a warp apart from `first`. Those before `rest` exist.
  const unsigned first = warp() * items * lanes + lane();
  const int rest = valid - first;

  const auto load = [&](auto* loaded, const auto* array) PK_LAMBDA {
    const auto* own = array + line_start + tile_start + first;
    PK_UNROLL
    for (int item = 0; item < items; ++item) loaded[item] = item * int(lanes) < rest ? own[item * lanes] : 0;
  };
  Key own_keys[items];
  load(own_keys, keys);
  // A later tile's keys come while this one waits for those before it.
  if constexpr (keys_ahead != 0) {
    for (unsigned place = thread() * prefetch_stride; place < tile_length; place += threads * prefetch_stride) {
      if (tile_start + keys_ahead + place < arguments.length)
        prefetch(keys + line_start + tile_start + keys_ahead + place);
    }
  }
  // Each count starts below its digit, so that counting gives a whole entry, in one register.
  PK_UNROLL
  for (unsigned digit = 0; digit < digit_count; digit += lanes) counts[warp()][digit + lane()] = (digit + lane()) << 16;

  // First a digit above its rank in the warp. Places past the end count as the last digit, and so stay at the end.
  unsigned own_entries[items];
  PK_UNROLL
  for (unsigned item = 0; item < items; ++item) {
    if constexpr (!serial) __syncwarp();
    const unsigned digit =
        digit_of<settings.order>(own_keys[item], arguments.descending ? Key(-1) : 0, arguments.byte) |
        (int(item * lanes) < rest ? 0 : digit_count - 1);
    const bool is_late = odd_lanes_first && lane() % 2 == 0;
    if (!is_late) own_entries[item] = count_up(counts[warp()][digit]);
    if constexpr (odd_lanes_first) __syncwarp();
    if (is_late) own_entries[item] = count_up(counts[warp()][digit]);
  }
  barrier();

  const auto each_digit = [](const auto& visit) PK_LAMBDA {
    for (unsigned own = 0; own < own_digits && thread() < digit_count; ++own) visit(own, thread() * own_digits + own);
  };
  const auto table_cell = [&](unsigned digit) PK_LAMBDA {
    return partial_results + (uint64_t(line) * digit_count + digit) * arguments.tiles + tile;
  };
  uint64_t* const cells = partial_results + uint64_t(block) * digit_count;
  unsigned totals[own_digits] = {}, starts[own_digits] = {}, line_starts[own_digits] = {};
  each_digit([&](unsigned own, unsigned digit) PK_LAMBDA {
#pragma unroll
    for (unsigned other = 0; other < warps; ++other) totals[own] += counts[other][digit] - (digit << 16);
    starts[own] = totals[own];
    if constexpr (blocks_may_wait) {
      if (tile != 0) return store_relaxed(cells + digit, uint64_t(arguments.epoch) << 32 | totals[own]);
      line_starts[own] =
          std::exchange(counters[(1 + uint64_t(line) * sizeof(Key) + arguments.byte) * digit_count + digit], 0);
    } else if (arguments.counts_only) {
      *table_cell(digit) = totals[own];
    }
  });
  if (!blocks_may_wait && arguments.counts_only) return;
  if (blocks_may_wait && tile == 0) {
    sum_lower_digits(line_starts);
    each_digit([&](unsigned own, unsigned digit) PK_LAMBDA {
      store_relaxed(cells + digit, uint64_t(arguments.epoch + 1) << 32 | unsigned(line_starts[own] + totals[own]));
    });
    barrier();
  }
  sum_lower_digits(starts);
  each_digit([&](unsigned own, unsigned digit) PK_LAMBDA {
    unsigned next = starts[own];
#pragma unroll
    for (unsigned other = 0; other < warps; ++other) next += std::exchange(counts[other][digit], next) - (digit << 16);
  });
  barrier();

  // Then, in sorted order, a digit above the key's place.
  PK_UNROLL
  for (unsigned item = 0; item < items; ++item) {
    const unsigned entry = own_entries[item];
    stage.entries[counts[warp()][entry >> 16] + (entry & 0xffff)] = (entry & ~0xffffU) + first + item * lanes;
  }
  each_digit([&](unsigned own, unsigned digit) PK_LAMBDA {
    Count before = line_starts[own];
    if constexpr (!blocks_may_wait) {
      before = *table_cell(digit);
    } else if (tile != 0) {
      before = count_before(cells + digit, tile, arguments.epoch);
      store_relaxed(cells + digit, uint64_t(arguments.epoch + 1) << 32 | unsigned(before + totals[own]));
    }
    shifts[digit] = line_start + before - starts[own];
  });
  barrier();
  read_in_order(stage.entries, own_entries);

  const auto write_sorted = [&](auto* target, auto* staged, const auto* held) PK_LAMBDA {
    auto* own = staged + first;
    PK_UNROLL
    for (unsigned item = 0; item < items; ++item) own[item * lanes] = held[item];
    barrier();
    const int left = valid - thread();
    PK_UNROLL
    for (unsigned item = 0; item < items; ++item) {
      const Count destination = shifts[own_entries[item] >> 16] + thread() + item * threads;
      const auto moved = staged[own_entries[item] & 0xffff];
      if (int(item * threads) < left) target[destination] = moved;
    }
  };
  write_sorted(moved_keys, stage.keys, own_keys);
  if constexpr (has_payload) {
    Payload own_payload[items];
    if (arguments.numbers) {
      PK_UNROLL
      for (unsigned item = 0; item < items; ++item) own_payload[item] = tile_start + first + item * lanes;
    } else {
      load(own_payload, payload);
    }
    barrier();
    write_sorted(moved_payload, stage.payload, own_payload);
  }
}

}  // namespace pk::array
