// CUDA's cooperative groups: the grid, a block, and groups of a warp's lanes.
#pragma once

#define __PK_NO_GRID_SYNC \
  __PK_UNSUPPORTED("grid-wide synchronisation is not supported; split the kernel into two launches")

namespace cooperative_groups {

// A block, or some lanes of a warp.
class thread_group {
 public:
  __PK_BUILTIN explicit thread_group(unsigned lanes) : lanes_(lanes) {}

  __PK_BUILTIN unsigned num_threads() const { return lanes_ == 0 ? pk::detail::block_threads() : __popc(lanes_); }
  __PK_BUILTIN unsigned size() const { return num_threads(); }

  __PK_BUILTIN unsigned thread_rank() const {
    return lanes_ == 0 ? pk::detail::thread_rank() : __popc(lanes_ & ((1u << __pk_lane()) - 1));
  }

  __PK_BUILTIN void sync() const { lanes_ == 0 ? __syncthreads() : __syncwarp(lanes_); }

  // 0 for a block.
  __PK_BUILTIN unsigned __lanes() const { return lanes_; }

 private:
  unsigned lanes_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  __PK_BUILTIN thread_block() : thread_group(0) {}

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

class grid_group {
 public:
  static __device__ void sync() __PK_NO_GRID_SYNC;
  static __PK_BUILTIN bool is_valid() { return false; }
  static __PK_BUILTIN unsigned long long thread_rank() { return pk::detail::grid_rank(); }
  static __PK_BUILTIN unsigned long long block_rank() { return pk::detail::block_rank(); }
  static __PK_BUILTIN unsigned long long num_blocks() { return uint64_t{gridDim.x} * gridDim.y * gridDim.z; }
  static __PK_BUILTIN unsigned long long num_threads() { return num_blocks() * pk::detail::block_threads(); }
  static __PK_BUILTIN unsigned long long size() { return num_threads(); }
  static __PK_BUILTIN dim3 block_index() { return blockIdx; }
  static __PK_BUILTIN dim3 dim_blocks() { return gridDim; }
  static __PK_BUILTIN dim3 group_dim() { return gridDim; }
};

// What tiles and coalesced groups share. `Group` turns a mask of lanes into one of ranks.
template <class Group>
class __warp_group : public thread_group {
 public:
  __PK_BUILTIN __warp_group(unsigned lanes, unsigned meta_rank, unsigned meta_size)
      : thread_group(lanes), meta_rank_(meta_rank), meta_size_(meta_size) {}

  __PK_BUILTIN void sync() const { __syncwarp(__lanes()); }
  __PK_BUILTIN unsigned meta_group_rank() const { return meta_rank_; }
  __PK_BUILTIN unsigned meta_group_size() const { return meta_size_; }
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

  unsigned meta_rank_, meta_size_;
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

template <unsigned width, class Parent = void>
class thread_block_tile : public thread_block_tile<width> {
 public:
  using thread_block_tile<width>::thread_block_tile;
};

template <unsigned width>
class thread_block_tile<width> : public __warp_group<thread_block_tile<width>> {
  static_assert(width <= 32, "tiles of more than 32 threads are not supported");
  static_assert(width != 0 && (width & (width - 1)) == 0, "a tile's size is a power of two");

 public:
  __PK_BUILTIN thread_block_tile(unsigned meta_rank, unsigned meta_size)
      : __warp_group<thread_block_tile>(static_cast<unsigned>((1ull << width) - 1) << first_lane(), meta_rank,
                                        meta_size) {}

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

// Only tiles of more than a warp would need it.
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
  return {parent.thread_rank() / width, (parent.size() + width - 1) / width};
}

__PK_BUILTIN coalesced_group tiled_partition(const thread_group& parent, unsigned width) {
  if (width - 1 >= 32 || (width & (width - 1)) != 0) {
    __pk_fault(pk::detail::FaultKind::trap, "a tile's size must be a power of two up to 32", 0, 0, 0);
  }
  const unsigned tile = parent.thread_rank() / width;
  const unsigned count = min(width, parent.size() - tile * width);
  unsigned lanes = 0;
  if (parent.__lanes() == 0) {
    lanes = pk::detail::whole_warp >> (32 - count) << (__pk_lane() & (32 - width));
  } else {
    for (unsigned left = parent.__lanes(), rank = 0; left != 0; left &= left - 1, ++rank) {
      if (rank / width == tile) lanes |= left & -left;
    }
  }
  return coalesced_group(lanes, tile, (parent.size() + width - 1) / width);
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

__device__ void sync(const grid_group& group) __PK_NO_GRID_SYNC;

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

}  // namespace cooperative_groups

#undef __PK_NO_GRID_SYNC
