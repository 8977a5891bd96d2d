// malloc, free, new and delete in kernels.
#include <polykern/heap.h>

#include <algorithm>

#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

constexpr u32 heap_size = 1 << 18;

// A new heap while it lives.
struct SmallHeap {
  SmallHeap() {
    ok(pk_device_reset_heap(device()));
    ok(pk_device_set_heap_size(device(), heap_size));
  }
  SmallHeap(const SmallHeap&) = delete;
  SmallHeap& operator=(const SmallHeap&) = delete;
  ~SmallHeap() { pk_device_reset_heap(device()); }
};

// Each block is filled with its own address.
const Module& takers() {
  static const Module module = compile(R"(
    __global__ void take(u64** blocks, u32 size) {
      u64* block = blocks[global_id()] = (u64*)malloc(size);
      for (u32 i = 0; block != nullptr && i < size / 8; ++i) block[i] = (u64)block;
    })");
  return module;
}

const Module& givers() {
  static const Module module = compile(R"(
    __global__ void give(u64** blocks, u32 size, u32 stride) {
      u64* block = blocks[global_id() * stride];
      for (u32 i = 0; block != nullptr && i < size / 8; ++i) assert(block[i] == (u64)block);
      free(block);
    })");
  return module;
}

// How many there are. They must be aligned and apart.
size_t count_blocks(const Buffer<u64>& blocks, u32 size) {
  std::vector<u64> addresses = blocks.read();
  std::erase(addresses, 0);
  std::ranges::sort(addresses);
  CHECK(std::ranges::all_of(addresses, [](u64 address) { return address % 16 == 0; }));
  CHECK(std::ranges::adjacent_find(addresses, [&](u64 low, u64 high) { return high - low < size; }) == addresses.end());
  return addresses.size();
}

TEST_CASE("the whole heap can be taken in blocks of any size, again and again, and freed by another module") {
  const SmallHeap heap;
  for (const u32 size : {16U, 40U, 1000U, 20000U, heap_size, 8U}) {
    INFO("size ", size);
    const u32 fitting = heap_size / ((size + 15) / 16 * 16);
    const u32 blocks_of_threads = fitting / 64 + 2;
    const Buffer<u64> blocks(blocks_of_threads * size_t{64});
    takers().run("take", {blocks_of_threads, 64}, blocks, size);
    CHECK(count_blocks(blocks, size) == fitting);
    givers().run("give", {blocks_of_threads, 64}, blocks, size, 1U);
  }
  const Buffer<u64> blocks(1);
  takers().run("take", {1, 1}, blocks, heap_size + 1);
  CHECK(blocks.read()[0] == 0);
}

TEST_CASE("the gaps in a full heap are found") {
  const SmallHeap heap;
  constexpr u32 size = 48;
  constexpr u32 count = heap_size / size;
  const Buffer<u64> blocks(count);
  takers().run("take", {count, 1}, blocks, size);
  givers().run("give", {7, 64}, blocks, size, 12U);
  const Buffer<u64> more(512);
  takers().run("take", {8, 64}, more, size);
  CHECK(count_blocks(more, size) == 7 * 64);
}

TEST_CASE("threads that allocate and free at once never share memory, and leave room for a large block") {
  const SmallHeap heap;
  const Module module = compile(R"(
    __global__ void churn(u32** kept) {
      u32 *block = nullptr, *newer = nullptr, *newest = nullptr;
      for (u32 round = 0; round < 63; ++round) {
        u32* const made = block;
        block = newer, newer = newest, newest = made;
        for (u32 i = 1; block != nullptr && i < block[0]; ++i) assert(block[i] == global_id());
        delete[] block;
        if (round >= 60) continue;
        const u32 count = 1 + (global_id() * 7 + round * 13) % 23;
        block = new u32[count];
        assert(block != nullptr);
        for (u32 i = 0; i < count; ++i) block[i] = i == 0 ? count : global_id();
        if (round == 30) kept[global_id()] = new u32(global_id());
        if (round % 16 == 0) __syncthreads();
      }
    })");
  const Buffer<u64> kept(128);
  module.run("churn", {2, 64}, kept);
  CHECK(count_blocks(kept, 4) == 128);
  const Buffer<u64> large(1);
  takers().run("take", {1, 1}, large, heap_size / 16);
  CHECK(large.read()[0] != 0);
}

TEST_CASE("new constructs, aligns, and gives null when the heap is full") {
  const SmallHeap heap;
  const Module module = compile(R"(
    struct Counted {
      __device__ Counted() : tally(nullptr) {}
      __device__ ~Counted() { ++*tally; }
      u32* tally;
    };
    struct alignas(256) Aligned { char bytes[300]; };
    struct Huge { __device__ Huge() : first(1) {} int first; char rest[1 << 20]; };
    __global__ void run(u32* out, void** escaped) {
      Counted* three = new Counted[3];
      for (int i = 0; i < 3; ++i) three[i].tally = out;
      Aligned* aligned = new Aligned;
      Huge* huge = new Huge;
      escaped[0] = aligned, escaped[1] = huge, escaped[2] = malloc(0), escaped[3] = malloc(~size_t(0));
      out[1] = huge == nullptr;
      delete[] three;
      delete aligned;
      delete huge;
    })");
  const Buffer<u32> out(2);
  const Buffer<u64> escaped(4);
  module.run("run", {1, 1}, out, escaped);
  check_values(out, {3, 1});
  const std::vector<u64> addresses = escaped.read();
  CHECK((addresses[0] != 0 && addresses[0] % 256 == 0));
  CHECK(addresses[2] != 0);
  CHECK(addresses[3] == 0);
}

TEST_CASE("an object works alike on the heap and in shared memory") {
  const SmallHeap heap;
  const Module module = compile(R"(
    struct Scale {
      __device__ virtual u64 apply(u64 x) { return factor * x; }
      u64 factor = 3;
    };
    __global__ void run(u64* out, bool is_shared) {
      __shared__ alignas(Scale) char room[sizeof(Scale)];
      __shared__ Scale* scale;
      if (threadIdx.x == 0) scale = is_shared ? new (room) Scale : new Scale;
      __syncthreads();
      if (threadIdx.x % 2 == 0) out[threadIdx.x] = scale->apply(threadIdx.x);
    })");
  for (const bool is_shared : {false, true}) {
    const Buffer<u64> out(64);
    module.run("run", {1, 64}, out, is_shared);
    check_each(out, [](u32 i) { return i % 2 == 0 ? 3 * i : 0; });
  }
}

TEST_CASE("freeing twice, or other memory, is a fault") {
  const SmallHeap heap;
  const Buffer<u64> block(1);
  takers().run("take", {1, 1}, block, 16U);
  givers().run("give", {1, 1}, block, 0U, 1U);
  fails(givers().try_run("give", {1, 1}, block, 0U, 1U), PK_ERROR_KERNEL_FAULT, {"freed twice", ":5"});
  const Buffer<u64> other(std::vector<u64>{block.address()});
  fails(givers().try_run("give", {1, 1}, other, 0U, 1U), PK_ERROR_KERNEL_FAULT, {"not from a kernel's malloc"});
}

TEST_CASE("the heap's size is fixed from its first use until a reset") {
  const SmallHeap heap;
  const Buffer<u64> block(1);
  takers().run("take", {1, 1}, block, 16U);
  ok(pk_device_set_heap_size(device(), heap_size));
  fails(pk_device_set_heap_size(device(), 1 << 20), PK_ERROR_INVALID_ARGUMENT, {"pk_device_reset_heap"});
  ok(pk_device_reset_heap(device()));
  uint64_t size = 0;
  ok(pk_device_get_heap_size(device(), &size));
  CHECK(size == 8 << 20);
  fails(pk_device_set_heap_size(device(), UINT64_MAX), PK_ERROR_OUT_OF_RANGE, {"limit"});
  ok(pk_device_set_heap_size(device(), 0));
  takers().run("take", {1, 1}, block, 0U);
  CHECK(block.read()[0] == 0);
}

}  // namespace
}  // namespace pk::test::kernels
