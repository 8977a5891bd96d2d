// Reductions and scans over a subgroup or a block, in the order of the threads' ranks. The operator
// must be associative but need not be commutative, and the type is any that memcpy can copy.
//
// All threads of the subgroup or block make the same call, except that its last threads may have
// returned, as after `if (i >= n) return;`.
#pragma once

namespace pk {

__PK_BUILTIN unsigned subgroup_size() { return __pk_subgroup_size(); }
__PK_BUILTIN unsigned subgroup_lane() { return detail::thread_rank() % subgroup_size(); }
__PK_BUILTIN unsigned subgroup_index() { return detail::thread_rank() / subgroup_size(); }
__PK_BUILTIN uint64_t subgroup_ballot(bool predicate) { return __pk_subgroup_ballot(predicate); }

template <class Value>
__PK_BUILTIN Value subgroup_shuffle(Value value, unsigned lane) {
  static_assert(__is_trivially_copyable(Value), "threads exchange only trivially copyable types");
  return detail::exchange_words(value, [=](unsigned word) { return __pk_subgroup_shuffle(word, lane); });
}

struct plus {
  template <class Value>
  __PK_BUILTIN Value operator()(Value a, Value b) const {
    return a + b;
  }
};

struct minimum {
  template <class Value>
  __PK_BUILTIN Value operator()(Value a, Value b) const {
    return b < a ? b : a;
  }
};

struct maximum {
  template <class Value>
  __PK_BUILTIN Value operator()(Value a, Value b) const {
    return a < b ? b : a;
  }
};

namespace detail {

// The threads that are left, `count` of them, must be the first ones.
__PK_BUILTIN void check_no_gaps(unsigned rank, unsigned count) {
  if (__builtin_expect(rank >= count, 0)) {
    __pk_fault(FaultKind::trap, "a reduction or scan lacks a thread; only the last threads may return before it", 0, 0,
               0);
  }
}

__PK_BUILTIN unsigned live_lanes() { return __builtin_popcountll(__pk_subgroup_ballot(true)); }

__PK_BUILTIN unsigned checked_live_lanes() {
  const unsigned count = live_lanes();
  check_no_gaps(subgroup_lane(), count);
  return count;
}

template <class Value>
__PK_BUILTIN Value from_lower_lane(Value value, unsigned distance) {
  return pk::subgroup_shuffle(value, (subgroup_lane() - distance) % subgroup_size());
}

// A lane uses only lower ones, so the last lanes may be missing.
template <class Value, class Operator>
__PK_BUILTIN Value scan_lanes(Value value, Operator combine) {
  for (unsigned distance = 1; distance < subgroup_size(); distance *= 2) {
    const Value lower = detail::from_lower_lane(value, distance);
    if (subgroup_lane() >= distance) value = combine(lower, value);
  }
  return value;
}

// Shared memory for two values a subgroup, in the largest block. Raw words need no constructor.
template <class Value, unsigned width>
__PK_BUILTIN Value* subgroup_slots() {
  if constexpr (width > 1) {
    if (subgroup_size() < width) return subgroup_slots<Value, width / 2>();
  }
  constexpr size_t alignment = alignof(Value) > 4 ? alignof(Value) : 4;
  alignas(alignment) __shared__ unsigned words[2 * (1024 / width) * sizeof(Value) / 4];
  return reinterpret_cast<Value*>(words);
}

template <class Value>
struct BlockScan {
  Value in_subgroup;     // up to and with this thread
  const Value* running;  // for each subgroup, up to and with it
  unsigned subgroups;
};

// The totals are read between the two barriers and the running totals after them, so that the next
// call may start while threads still use this one's result.
template <class Value, class Operator>
__PK_BUILTIN BlockScan<Value> scan_block(Value value, Operator combine) {
  const unsigned width = subgroup_size(), lane = subgroup_lane();
  Value* totals = subgroup_slots<Value, 32>();
  Value* running = totals + 1024 / width;

  value = detail::scan_lanes(value, combine);
  if (lane == live_lanes() - 1) totals[subgroup_index()] = value;
  const unsigned threads = __pk_barrier_count(true);
  const unsigned subgroups = (threads + width - 1) / width;
  if (subgroup_index() == 0) {
    Value carry = value;
    for (unsigned first = 0; first < subgroups; first += width) {
      Value total = detail::scan_lanes(totals[min(first + lane, subgroups - 1)], combine);
      if (first != 0) total = combine(carry, total);
      if (first + lane < subgroups) running[first + lane] = total;
      carry = pk::subgroup_shuffle(total, width - 1);
    }
  }
  __pk_barrier();
  check_no_gaps(thread_rank(), threads);
  return {value, running, subgroups};
}

// Leaves in the last of the values what `scan_lanes` gives the last lane, with the same brackets.
template <class Value, class Operator>
__PK_BUILTIN void reduce_into_last(Value* last, int count, int spacing, Operator combine) {
  for (int distance = 1; distance < count; distance *= 2) {
    for (int back = 0; back + distance < count; back += 2 * distance)
      last[-back * spacing] = combine(last[-(back + distance) * spacing], last[-back * spacing]);
  }
}

template <class Value, class Operator>
__device__ __attribute__((noinline)) void reduce_for_all(Value* values, bool* is_served, int count, Operator combine) {
  const int warps = (count + 31) / 32;
  for (int warp = 0; warp < warps; ++warp) {
    const int end = min(count, 32 * warp + 32);
    detail::reduce_into_last(values + end - 1, end - 32 * warp, 1, combine);
    values[32 * warp] = values[end - 1];
  }
  detail::reduce_into_last(values + 32 * (warps - 1), warps, 32, combine);
  const Value total = values[32 * (warps - 1)];
  for (int rank = 0; rank < count; ++rank) {
    values[rank] = total;
    is_served[rank] = true;
  }
}

// A value and a flag for each thread.
template <class Value>
__PK_BUILTIN Value* thread_slots() {
  alignas(16) __shared__ unsigned char bytes[1024 * (sizeof(Value) + 1)];
  return reinterpret_cast<Value*>(bytes);
}

// Where threads take turns, each warp operation costs a pass over the block. One thread does all the work sooner.
// The others touch only their own slots, so the next call may start while some still read this one's result.
template <class Value, class Operator>
__PK_BUILTIN Value reduce_in_first_thread(Value value, Operator combine) {
  Value* values = detail::thread_slots<Value>();
  bool* is_served = reinterpret_cast<bool*>(values + 1024);
  const unsigned rank = thread_rank();
  values[rank] = value;
  is_served[rank] = false;
  __pk_barrier();
  if (rank == 0) detail::reduce_for_all(values, is_served, __pk_live_threads(), combine);
  __pk_barrier();
  check_no_gaps(0, is_served[rank]);
  return values[rank];
}

}  // namespace detail

// Every thread gets the result.
template <class Value, class Operator = plus>
__PK_BUILTIN Value subgroup_reduce(Value value, Operator combine = {}) {
  const unsigned lanes = detail::checked_live_lanes();
  return pk::subgroup_shuffle(detail::scan_lanes(value, combine), lanes - 1);
}

template <class Value, class Operator = plus>
__PK_BUILTIN Value subgroup_inclusive_scan(Value value, Operator combine = {}) {
  detail::checked_live_lanes();
  return detail::scan_lanes(value, combine);
}

// The first thread gets `initial`, which goes before all values and need not be an identity.
template <class Value, class Operator = plus>
__PK_BUILTIN Value subgroup_exclusive_scan(Value value, detail::Exactly<Value> initial, Operator combine = {}) {
  const Value lower = detail::from_lower_lane(pk::subgroup_inclusive_scan(value, combine), 1);
  if (subgroup_lane() != 0) initial = combine(initial, lower);
  return initial;
}

template <class Value, class Operator = plus>
__PK_BUILTIN Value block_reduce(Value value, Operator combine = {}) {
  if constexpr (sizeof(Value) <= 16) {
    if (__pk_has(detail::Trait::serial_blocks)) return detail::reduce_in_first_thread(value, combine);
  }
  const auto scan = detail::scan_block(value, combine);
  return scan.running[scan.subgroups - 1];
}

template <class Value, class Operator = plus>
__PK_BUILTIN Value block_inclusive_scan(Value value, Operator combine = {}) {
  auto scan = detail::scan_block(value, combine);
  if (subgroup_index() != 0) scan.in_subgroup = combine(scan.running[subgroup_index() - 1], scan.in_subgroup);
  return scan.in_subgroup;
}

template <class Value, class Operator = plus>
__PK_BUILTIN Value block_exclusive_scan(Value value, detail::Exactly<Value> initial, Operator combine = {}) {
  const auto scan = detail::scan_block(value, combine);
  const Value lower = detail::from_lower_lane(scan.in_subgroup, 1);
  if (subgroup_index() != 0) initial = combine(initial, scan.running[subgroup_index() - 1]);
  if (subgroup_lane() != 0) initial = combine(initial, lower);
  return initial;
}

}  // namespace pk
