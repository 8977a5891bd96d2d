// Pointers as values: stored, cast, compared, and into any kind of memory.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

const Module& pointer_kernels() {
  static const Module module = compile(R"(
    struct Node { Node* next; int value; };
    __global__ void link_nodes(Node* nodes, int count) {
      int i = threadIdx.x;
      nodes[i] = {i + 3 < count ? &nodes[i + 3] : nullptr, i};
    }
    __global__ void walk(const Node* nodes, int* out) {
      for (const Node* node = nodes + threadIdx.x; node; node = node->next) out[threadIdx.x] += node->value;
    }
    __global__ void rows(int* const* table) { table[blockIdx.x][threadIdx.x] += 10 * blockIdx.x + threadIdx.x; }

    __global__ void cast_global(u32* words) {
      u8* bytes = (u8*)(words + 4 * threadIdx.x);
      *(u64*)bytes = 0x0807060504030201 + threadIdx.x;
      ((u16*)bytes)[4] = ((u16*)bytes)[1];
      bytes[11] = bytes[0];
      ((float*)bytes)[3] = 1.0f;
    }
    __global__ void narrow_global(u8* bytes, i16* shorts, bool* flags) {
      u32 i = global_id();
      if (i % 3 != 1) { bytes[i] += i; shorts[i] -= i; flags[i] = !flags[i]; }
    }
    struct Rgb { u8 r, g, b; };
    __global__ void copy_odd(Rgb* out, const Rgb* in) { out[threadIdx.x] = in[blockDim.x - 1 - threadIdx.x]; }
    __global__ void copy_bytes(u8* out, const u8* in) {
      u32 i = threadIdx.x;
      memcpy(out + 40 * i + i % 8, in + i, i);
    }
    __global__ void arithmetic(int* base, i64* out, i64 back) {
      int* p = base + 40 + threadIdx.x;
      int* rounded = (int*)((u64)p & ~15ull);
      out[threadIdx.x] = p[back] + 100 * (rounded - base) + 10000 * (p + back < base + 10);
    })");
  return module;
}

TEST_CASE("pointers stored by one kernel are followed by the next") {
  const Buffer<u64> nodes(2 * 20);
  const Buffer<int> out(20);
  pointer_kernels().run("link_nodes", {1, 20}, nodes, 20);
  CHECK(nodes.read()[0] == nodes.address() + 3 * 16);
  pointer_kernels().run("walk", {1, 20}, nodes, out);
  check_each(out, [](u32 i) {
    u32 sum = 0;
    for (; i < 20; i += 3) sum += i;
    return sum;
  });
}

TEST_CASE("a table of pointers from the host reaches buffers that are not arguments") {
  const Buffer<int> first({100, 200}), second({300, 400});
  pointer_kernels().run("rows", {2, 2}, Buffer(std::vector{first.address(), second.address()}));
  check_values(first, {100, 201});
  check_values(second, {310, 411});
}

TEST_CASE("casts view global memory at any width") {
  const Buffer<u32> words(4 * 33);
  pointer_kernels().run("cast_global", {1, 33}, words);
  check_each(words, [](u32 i) {
    return std::array<u32, 4>{0x04030201 + i / 4, 0x08070605, 0x0403 + ((1 + i / 4) << 24), 0x3F800000}[i % 4];
  });
}

TEST_CASE("narrow stores to global memory leave their neighbours alone") {
  const Buffer bytes(std::vector<u8>(201, 7));
  const Buffer shorts(std::vector<i16>(201, 7));
  const Buffer flags(tabulate<u8>(201, [](u32 i) { return i % 2; }));
  pointer_kernels().run("narrow_global", {3, 67}, bytes, shorts, flags);
  check_each(bytes, [](u32 i) { return i % 3 != 1 ? 7 + i : 7; });
  check_each(shorts, [](u32 i) { return i % 3 != 1 ? 7 - i : 7; });
  check_each(flags, [](u32 i) { return (i % 2 == 1) != (i % 3 != 1); });
}

TEST_CASE("copies of any size and alignment") {
  const Buffer in(tabulate<u8>(99, [](u32 i) { return i + 1; }));
  const Buffer<u8> reversed(99), spread(40 * 33);
  pointer_kernels().run("copy_odd", {1, 33}, reversed, in);
  check_each(reversed, [](u32 i) { return (32 - i / 3) * 3 + i % 3 + 1; });
  pointer_kernels().run("copy_bytes", {1, 33}, spread, in);
  check_each(spread, [](u32 i) {
    const u32 thread = i / 40, position = i % 40 - thread % 8;
    return position < thread ? thread + position + 1 : 0;
  });
}

TEST_CASE("pointers subtract, compare, step backwards and pass through integers") {
  const Buffer<i64> out(16);
  pointer_kernels().run("arithmetic", {1, 16}, Buffer(tabulate<int>(64, [](u32 i) { return i; })), out, -35ll);
  check_each(out, [](u32 i) { return 5 + i + 100 * ((40 + i) & ~3u) + 10000 * (5 + i < 10); });
}

// In each kernel a thread has one slot in each kind of memory, holding 1, 2 and 3, and adds 4 to one.
TEST_CASE("a pointer may be global, shared or private") {
  const Module module = compile(R"(
    #define SLOTS                                                      \
      __shared__ u32 shared[48];                                       \
      u32 own[2] = {3, 3}, t = threadIdx.x, kind = kinds[global_id()]; \
      u32 *g = out + global_id(), *s = shared + t, *p = own + t % 2;   \
      *g = 1;                                                          \
      *s = 2;
    #define KERNEL(name, ...) \
      __global__ void name(const u32* kinds, u32* out) { SLOTS __VA_ARGS__; *g = 100 * *g + 10 * *s + *p; }
    __noinline__ __device__ void add(u32* slot) { *slot += 4; }
    __noinline__ __device__ u32* pick(u32 kind, u32* a, u32* b, u32* c) { return kind == 0 ? a : kind == 1 ? b : c; }
    struct Holder { char tag; u32* slot; };

    KERNEL(selected, *(kind == 0 ? g : kind == 1 ? s : p) += 4)
    KERNEL(passed, if (kind == 0) add(g); else if (kind == 1) add(s); else add(p))
    KERNEL(returned, add(pick(kind, g, s, p)))
    KERNEL(in_private_array, u32* slots[] = {g, s, p}; *slots[kind] += 4)
    KERNEL(in_shared_array, __shared__ Holder holders[48]; holders[t].slot = pick(kind, g, s, p); __syncthreads();
           *holders[t].slot += 4)
    KERNEL(in_loop, u32 *a = g, *b = s, *c = p; for (u32 i = 0; i < kind; ++i) { u32* first = a; a = b; b = c; c = first; }
           *a += 4)
    KERNEL(as_integer, volatile u64 address = (u64)pick(kind, g, s, p) + 8; *(u32*)(address - 8) += 4)
    KERNEL(as_bytes, *(u8*)pick(kind, g, s, p) += 4)
    KERNEL(copied, u32 value = kind + 5; memcpy(pick(kind, g, s, p), &value, 1 + t % 4))
    KERNEL(compared, u32* slot = pick(kind, g, s, p); if (slot == g) *g += 4; if (slot == s) *s += 4; if (slot == p) *p += 4)
    KERNEL(maybe_null, u32* volatile slots[] = {kind == 0 ? g : nullptr, kind == 1 ? s : nullptr, kind == 2 ? p : nullptr};
           for (u32* slot : slots) if (slot) *slot += 4)
    KERNEL(atomic, if (kind == 2) *p += 4; else atomicAdd(kind == 0 ? g : s, 4u)))");
  const auto kinds = tabulate<u32>(96, [](u32 i) { return (i + i / 5 + 1) % 3; });
  for (const char* kernel : {"selected", "passed", "returned", "in_private_array", "in_shared_array", "in_loop",
                             "as_integer", "as_bytes", "copied", "compared", "maybe_null", "atomic"}) {
    INFO(std::string(kernel));
    const Buffer<u32> out(96);
    module.run(kernel, {2, 48}, Buffer(kinds), out);
    check_each(out, [&](u32 i) { return std::array{523, 163, 127}[kinds[i]]; });
  }
}

TEST_CASE("pointers to shared memory pass between threads, also through global memory") {
  const Module module = compile(R"(
    __global__ void k(u32** mailbox, u32* out) {
      __shared__ u32 values[64];
      values[threadIdx.x] = global_id();
      mailbox[global_id()] = values + threadIdx.x;
      __syncthreads();
      u32* other = mailbox[global_id() ^ 63];
      out[global_id()] = *other + 1000 * (other - values);
    })");
  const Buffer<u32> out(128);
  module.run("k", {2, 64}, Buffer<u64>(128), out);
  check_each(out, [](u32 i) { return (i ^ 63) + 1000 * (63 - i % 64); });
}

TEST_CASE("two pointer arguments may be the same buffer") {
  const Module module = compile(R"(
    __global__ void k(int* a, int* b, const int* c) { int i = threadIdx.x; a[i] = c[i] + 1; b[i] *= 2; a[i] += c[i]; })");
  const Buffer<int> values({1, 2, 3});
  module.run("k", {1, 3}, values, values, values);
  check_values(values, {8, 12, 16});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
