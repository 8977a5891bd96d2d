// CUDA's cooperative groups: the grid, a block, tiles of several warps, and groups of a warp's lanes.
#pragma once

#include <polykern/detail/wide_barriers.h>

namespace cooperative_groups {

// Any of the groups.
class thread_group {
 public:
  enum class __Kind { lanes, warps, block, grid };

  // `members` is the mask of a group of lanes, or the width of a tile of warps.
  __PK_BUILTIN explicit thread_group(__Kind kind, unsigned members = 0) : kind_(kind), members_(members) {}

  __PK_BUILTIN unsigned long long num_threads() const {
    if (kind_ == __Kind::lanes) return __popc(members_);
    if (kind_ == __Kind::warps) return members_;
    return pk::detail::block_threads() * (kind_ == __Kind::grid ? pk::detail::grid_blocks() : 1);
  }

  __PK_BUILTIN unsigned long long size() const { return num_threads(); }

  __PK_BUILTIN unsigned long long thread_rank() const {
    if (kind_ == __Kind::lanes) return __popc(members_ & ((1u << __pk_lane()) - 1));
    if (kind_ == __Kind::warps) return pk::detail::thread_rank() & (members_ - 1);
    return kind_ == __Kind::grid ? pk::detail::grid_rank() : pk::detail::thread_rank();
  }

  __PK_BUILTIN void sync() const {
    if (kind_ == __Kind::lanes) return __syncwarp(members_);
    if (kind_ == __Kind::warps) return pk::detail::sync_warps(members_);
    kind_ == __Kind::grid ? pk::detail::sync_grid() : __syncthreads();
  }

  __PK_BUILTIN __Kind __kind() const { return kind_; }
  __PK_BUILTIN unsigned __lanes() const { return members_; }

 private:
  __Kind kind_;
  unsigned members_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __PK_BUILTIN thread_block() : thread_group(__Kind::block) {}

  static __PK_BUILTIN void sync() { __syncthreads(); }
  static __PK_BUILTIN arrival_token barrier_arrive() { return {}; }
  static __PK_BUILTIN void barrier_wait(arrival_token) { __syncthreads(); }
  static __PK_BUILTIN unsigned thread_rank() { return pk::detail::thread_rank(); }
  static __PK_BUILTIN unsigned num_threads() { return pk::detail::block_threads(); }
  static __PK_BUILTIN unsigned size() { return num_threads(); }
  static __PK_BUILTIN dim3 group_index() { return blockIdx; }
  static __PK_BUILTIN dim3 thread_index() { return threadIdx; }
  static __PK_BUILTIN dim3 dim_threads() { return blockDim; }
  static __PK_BUILTIN dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  __PK_BUILTIN grid_group() : thread_group(__Kind::grid) {}

  static __PK_BUILTIN void sync() { pk::detail::sync_grid(); }
  static __PK_BUILTIN arrival_token barrier_arrive() { return {}; }
  static __PK_BUILTIN void barrier_wait(arrival_token) { sync(); }
  static __PK_BUILTIN bool is_valid() { return pk::detail::is_cooperative(); }
  static __PK_BUILTIN unsigned long long thread_rank() { return pk::detail::grid_rank(); }
  static __PK_BUILTIN unsigned long long block_rank() { return pk::detail::block_rank(); }
  static __PK_BUILTIN unsigned long long num_blocks() { return pk::detail::grid_blocks(); }
  static __PK_BUILTIN unsigned long long num_threads() { return num_blocks() * pk::detail::block_threads(); }
  static __PK_BUILTIN unsigned long long size() { return num_threads(); }
  static __PK_BUILTIN dim3 block_index() { return blockIdx; }
  static __PK_BUILTIN dim3 dim_blocks() { return gridDim; }
  static __PK_BUILTIN dim3 group_dim() { return gridDim; }

  static __PK_BUILTIN dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }

  static __PK_BUILTIN dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

// One of the groups into which another was divided.
class __part : public thread_group {
 public:
  __PK_BUILTIN __part(__Kind kind, unsigned members, unsigned meta_rank, unsigned meta_size)
      : thread_group(kind, members), meta_rank_(meta_rank), meta_size_(meta_size) {}

  __PK_BUILTIN unsigned meta_group_rank() const { return meta_rank_; }
  __PK_BUILTIN unsigned meta_group_size() const { return meta_size_; }

 private:
  unsigned meta_rank_, meta_size_;
};

// What narrow tiles and coalesced groups share. `Group` turns a mask of lanes into one of ranks.
template <class Group>
class __warp_group : public __part {
 public:
  __PK_BUILTIN __warp_group(unsigned lanes, unsigned meta_rank, unsigned meta_size)
      : __part(__Kind::lanes, lanes, meta_rank, meta_size) {}

  __PK_BUILTIN void sync() const { __syncwarp(__lanes()); }
  __PK_BUILTIN unsigned num_threads() const { return thread_group::num_threads(); }
  __PK_BUILTIN unsigned size() const { return num_threads(); }
  __PK_BUILTIN unsigned thread_rank() const { return thread_group::thread_rank(); }
  __PK_BUILTIN int any(int predicate) const { return __any_sync(__lanes(), predicate); }
  __PK_BUILTIN int all(int predicate) const { return __all_sync(__lanes(), predicate); }
  __PK_BUILTIN unsigned ballot(int predicate) const { return ranks(__ballot_sync(__lanes(), predicate)); }

  template <class Value>
  __PK_BUILTIN unsigned match_any(Value value) const {
    return ranks(__match_any_sync(__lanes(), value));
  }

  template <class Value>
  __PK_BUILTIN unsigned match_all(Value value, int& predicate) const {
    return ranks(__match_all_sync(__lanes(), value, &predicate));
  }

 private:
  __PK_BUILTIN unsigned ranks(unsigned lanes) const { return static_cast<const Group*>(this)->__ranks(lanes); }
};

class coalesced_group : public __warp_group<coalesced_group> {
 public:
  __PK_BUILTIN explicit coalesced_group(unsigned lanes, unsigned meta_rank = 0, unsigned meta_size = 1)
      : __warp_group(lanes, meta_rank, meta_size) {}

  template <class Value>
  __PK_BUILTIN Value shfl(Value value, unsigned rank) const {
    return __shfl_sync(__lanes(), value, __fns(__lanes(), 0, rank % size() + 1));
  }

  template <class Value>
  __PK_BUILTIN Value shfl_up(Value value, unsigned distance) const {
    return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
  }

  template <class Value>
  __PK_BUILTIN Value shfl_down(Value value, unsigned distance) const {
    return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
  }

  __PK_BUILTIN unsigned __ranks(unsigned lanes) const {
    unsigned result = 0;
    for (unsigned left = __lanes(), rank = 0; left != 0; left &= left - 1, ++rank) {
      result |= unsigned((lanes & left & -left) != 0) << rank;
    }
    return result;
  }
};

template <unsigned width, bool spans_warps = (width > 32)>
class __tile : public __warp_group<__tile<width>> {
 public:
  __PK_BUILTIN __tile(unsigned meta_rank, unsigned meta_size)
      : __warp_group<__tile>(static_cast<unsigned>((1ull << width) - 1) << first_lane(), meta_rank, meta_size) {}

  static __PK_BUILTIN constexpr unsigned num_threads() { return width; }
  static __PK_BUILTIN constexpr unsigned size() { return width; }
  static __PK_BUILTIN unsigned thread_rank() { return __pk_lane() % width; }

  template <class Value>
  __PK_BUILTIN Value shfl(Value value, int rank) const {
    return __shfl_sync(this->__lanes(), value, rank, width);
  }

  template <class Value>
  __PK_BUILTIN Value shfl_up(Value value, unsigned distance) const {
    return __shfl_up_sync(this->__lanes(), value, distance, width);
  }

  template <class Value>
  __PK_BUILTIN Value shfl_down(Value value, unsigned distance) const {
    return __shfl_down_sync(this->__lanes(), value, distance, width);
  }

  template <class Value>
  __PK_BUILTIN Value shfl_xor(Value value, unsigned mask) const {
    return __shfl_xor_sync(this->__lanes(), value, mask, width);
  }

  static __PK_BUILTIN unsigned __ranks(unsigned lanes) { return lanes >> first_lane(); }

 private:
  static __PK_BUILTIN unsigned first_lane() { return __pk_lane() & (32 - width); }
};

template <unsigned width>
class __tile<width, true> : public __part {
 public:
  __PK_BUILTIN __tile(unsigned meta_rank, unsigned meta_size) : __part(__Kind::warps, width, meta_rank, meta_size) {}

  static __PK_BUILTIN constexpr unsigned num_threads() { return width; }
  static __PK_BUILTIN constexpr unsigned size() { return width; }
  static __PK_BUILTIN unsigned thread_rank() { return pk::detail::thread_rank() % width; }
  static __PK_BUILTIN void sync() { pk::detail::sync_warps(width); }
  static __PK_BUILTIN int all(int predicate) { return !any(!predicate); }

  static __PK_BUILTIN int any(int predicate) {
    const int in_warp = __any_sync(pk::detail::whole_warp, predicate);
    return __combine_warps(0, in_warp, width / 32, [](int a, int b) { return a | b; });
  }

  // All threads name the same rank.
  template <class Value>
  static __PK_BUILTIN Value shfl(Value value, unsigned rank) {
    return exchange(rank % 32, value, [=](const Value* slots) { return slots[rank % width / 32]; });
  }

  // Combines the values that lane `source` has in the tile's first `count` warps, or in the first one if that is 0.
  template <class Value, class Operator>
  static __PK_BUILTIN Value __combine_warps(unsigned source, Value value, unsigned count, Operator combine) {
    return exchange(source, value, [&](const Value* slots) {
      Value result = slots[0];
      for (unsigned warp = 1; warp < count; ++warp) result = combine(result, slots[warp]);
      return result;
    });
  }

 private:
  template <class Value, class Reader>
  static __PK_BUILTIN Value exchange(unsigned source, Value value, Reader read) {
    Value* slots = pk::detail::warp_slots<Value>() + pk::detail::thread_rank() / width * (width / 32);
    if (__pk_lane() == source) slots[thread_rank() / 32] = value;
    sync();
    const Value result = read(slots);
    sync();
    return result;
  }
};

template <unsigned width, class Parent = void>
class thread_block_tile : public thread_block_tile<width> {
 public:
  using thread_block_tile<width>::thread_block_tile;
};

template <unsigned width>
class thread_block_tile<width> : public __tile<width> {
  static_assert(width - 1 < 1024 && (width & (width - 1)) == 0, "a tile's size is a power of two up to 1,024");

 public:
  using __tile<width>::__tile;
};

// Tiles of several warps have shared memory of their own, as from sm_80 on.
template <unsigned max_block_threads = 1024>
struct block_tile_memory {};

__PK_BUILTIN thread_block this_thread_block() { return {}; }
__PK_BUILTIN grid_group this_grid() { return {}; }
__PK_BUILTIN thread_block_tile<1> this_thread() { return {0, 1}; }
__PK_BUILTIN coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <unsigned max_block_threads>
__PK_BUILTIN thread_block this_thread_block(block_tile_memory<max_block_threads>&) {
  return {};
}

template <unsigned width, class Parent>
__PK_BUILTIN thread_block_tile<width, Parent> tiled_partition(const Parent& parent) {
  static_assert(!pk::detail::OneOf<Parent, coalesced_group, grid_group>,
                "tiles of a fixed size divide a block or a tile");
  if constexpr (width > 32 && __is_same(Parent, thread_block)) {
    if (parent.size() % width != 0) {
      __pk_fault(pk::detail::FaultKind::trap, "tiles of more than 32 threads must divide their block evenly", 0, 0, 0);
    }
    pk::detail::clear_tile_counters();
  }
  return {unsigned(parent.thread_rank()) / width, (unsigned(parent.size()) + width - 1) / width};
}

__PK_BUILTIN coalesced_group tiled_partition(const thread_group& parent, unsigned width) {
  if (width - 1 >= 32 || (width & (width - 1)) != 0) {
    __pk_fault(pk::detail::FaultKind::trap, "a tile's size must be a power of two up to 32", 0, 0, 0);
  }
  const unsigned size = parent.size();
  const unsigned tile = unsigned(parent.thread_rank()) / width;
  const unsigned count = min(width, size - tile * width);
  unsigned lanes = 0;
  if (parent.__kind() != thread_group::__Kind::lanes) {
    lanes = pk::detail::whole_warp >> (32 - count) << (__pk_lane() & (32 - width));
  } else {
    for (unsigned left = parent.__lanes(), rank = 0; left != 0; left &= left - 1, ++rank) {
      if (rank / width == tile) lanes |= left & -left;
    }
  }
  return coalesced_group(lanes, tile, (size + width - 1) / width);
}

template <class Group, class Label>
__PK_BUILTIN coalesced_group labeled_partition(const __warp_group<Group>& parent, Label label) {
  const unsigned lanes = __match_any_sync(parent.__lanes(), label);
  const unsigned first = lanes & -lanes;
  const unsigned leaders = __ballot_sync(parent.__lanes(), first == 1u << __pk_lane());
  return coalesced_group(lanes, __popc(leaders & (first - 1)), __popc(leaders));
}

template <class Group>
__PK_BUILTIN coalesced_group binary_partition(const __warp_group<Group>& parent, bool predicate) {
  const unsigned chosen = __ballot_sync(parent.__lanes(), predicate);
  const unsigned others = __ballot_sync(parent.__lanes(), !predicate);
  const bool both = chosen != 0 && others != 0;
  return coalesced_group(predicate ? chosen : others, both && predicate, 1 + both);
}

template <class Group>
__PK_BUILTIN void sync(const Group& group) {
  group.sync();
}

template <class Group>
__PK_BUILTIN auto thread_rank(const Group& group) {
  return group.thread_rank();
}

template <class Group>
__PK_BUILTIN auto group_size(const Group& group) {
  return group.size();
}

template <class Group, class Function, class... Arguments>
__PK_BUILTIN void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
__PK_BUILTIN auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  using Result = decltype(function(static_cast<Arguments&&>(arguments)...));
  // The result's type need not have a default constructor.
  struct Bytes {
    unsigned char bytes[sizeof(Result)];
  } result{};
  if (group.thread_rank() == 0) result = __builtin_bit_cast(Bytes, function(static_cast<Arguments&&>(arguments)...));
  return __builtin_bit_cast(__remove_cvref(Result), group.shfl(result, 0));
}

class cluster_group;
__device__ cluster_group this_cluster() __PK_UNSUPPORTED("thread block clusters are not supported");

}  // namespace cooperative_groups
