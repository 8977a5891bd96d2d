// Locks that the lanes of one warp compete for. Each would hang if its release ran only after the loop.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

constexpr const char* locks = R"(
  __device__ void count(u32* counter) {
    __threadfence();
    *(volatile u32*)counter += 1;
    __threadfence();
  }
  __noinline__ __device__ bool try_lock(u32* lock) { return atomicCAS(lock, 0, 1) == 0; }
  __noinline__ __device__ void unlock(u32* lock) { atomicExch(lock, 0); }
  __noinline__ __device__ void count_locked(u32* lock, u32* counter) {
    for (;;) if (try_lock(lock)) { count(counter); unlock(lock); return; }
  }

  // Thread i adds to counter i % buckets, under a lock in global memory, and then under one in shared memory.
  #define KERNEL(name, ...)                                                 \
    __device__ void name(u32* lock, u32* counter, u32 one) { __VA_ARGS__; } \
    __global__ void global_##name(u32* words, u32* out, u32 buckets) {      \
      name(words + 2 * (global_id() % buckets), out + global_id() % buckets, gridDim.y); \
    }                                                                       \
    __global__ void shared_##name(u32*, u32* out, u32 buckets) {            \
      __shared__ u32 words[8], counters[4];                                 \
      if (threadIdx.x < 8) words[threadIdx.x] = counters[threadIdx.x / 2] = 0; \
      __syncthreads();                                                      \
      name(words + 2 * (global_id() % buckets), counters + global_id() % buckets, gridDim.y); \
      __syncthreads();                                                      \
      if (threadIdx.x < buckets) atomicAdd(out + threadIdx.x, counters[threadIdx.x]); \
    }

  KERNEL(flag, for (bool done = false; !done;) if (atomicCAS(lock, 0, 1) == 0) {
    atomicAdd(counter, 1); atomicExch(lock, 0); done = true; })
  KERNEL(breaking, while (true) { if (atomicCAS(lock, 0, 1) == 0) { count(counter); atomicExch(lock, 0); break; } })
  KERNEL(returning, for (;;) { if (atomicExch(lock, 1) != 0) continue; count(counter); atomicCAS(lock, 1, 0); return; })
  KERNEL(repeating, bool won; do { won = (atomicOr(lock, 4) & 4) == 0; if (won) { count(counter); atomicAnd(lock, ~4); } }
    while (!won))
  KERNEL(helpers, count_locked(lock, counter))
  KERNEL(volatile_release, while (true) if (!atomicCAS(lock, 0, 1)) { count(counter); *(volatile u32*)lock = 0; break; })
  KERNEL(looking_first, while (true) { if (*(volatile u32*)lock == 0 && try_lock(lock)) { count(counter); unlock(lock); break; } })
  KERNEL(ticket, const u32 mine = atomicAdd(lock + 1, 1);
    for (bool done = false; !done;) if (*(volatile u32*)lock == mine) { count(counter); atomicAdd(lock, 1); done = true; })
  KERNEL(branching, for (;;) if (try_lock(lock)) {
    if (threadIdx.x % 3 == 0) { count(counter); unlock(lock); return; }
    for (u32 i = 0; i < one; ++i) count(counter);
    unlock(lock); break; })
  KERNEL(in_loop, for (u32 i = 0; i < 3 * one; ++i) for (bool done = false; !done;) if (try_lock(lock)) {
    if (i == threadIdx.x % 3) count(counter);
    unlock(lock); done = true; })
  KERNEL(twice, for (;;) if (try_lock(lock)) { unlock(lock); break; } count_locked(lock, counter))
  KERNEL(nested, for (;;) if (try_lock(lock + 1)) { count_locked(lock, counter); unlock(lock + 1); break; })
  KERNEL(backing_off, u32 pause = 1; if (!try_lock(lock)) do { __nanosleep(pause); pause += pause < 64; } while (!try_lock(lock));
    count(counter); unlock(lock))

  __global__ void chain(volatile u32* values) {
    for (bool done = false; !done;) {
      const u32 before = threadIdx.x == 0 ? 1 : values[threadIdx.x - 1];
      if (before != 0) { values[threadIdx.x] = before + 2; done = true; }
    }
  })";

const Module& lock_kernels() {
  static const Module module = compile(locks);
  return module;
}

TEST_CASE("a lock that is taken and released in a loop serves every lane, however it is spelled") {
  for (const std::string name : {"flag", "breaking", "returning", "repeating", "helpers", "volatile_release",
                                 "looking_first", "ticket", "branching", "in_loop", "twice", "nested", "backing_off"}) {
    for (const std::string& kernel : {"global_" + name, "shared_" + name}) {
      for (const u32 buckets : {1, 4}) {
        INFO(kernel, " with ", buckets, " locks");
        const Buffer<u32> out(buckets);
        lock_kernels().run(kernel.c_str(), {2, 40}, Buffer<u32>(8), out, buckets);
        check_each(out, [&](u32) { return 80 / buckets; });
      }
    }
  }
}

TEST_CASE("each lane waits in one loop for the lane before it") {
  const Buffer<u32> values(40);
  lock_kernels().run("chain", {1, 40}, values);
  check_each(values, [](u32 i) { return 3 + 2 * i; });
}

// Whether a compare-and-swap follows that place in AMD's assembly, if no conditional branch is taken
// but those that lead back.
bool leads_to_attempt(const std::string& code, size_t place) {
  for (int step = 0; step < 200 && place < code.size(); ++step) {
    place = code.find('\n', place) + 1;
    const std::string line = code.substr(place, code.find('\n', place) - place);
    if (line.find("_atomic_cmpswap") != std::string::npos) return true;
    if (line.find("s_endpgm") != std::string::npos || line.find("s_setpc") != std::string::npos) return false;
    if (line.find("branch") == std::string::npos) continue;
    const size_t target = code.find(line.substr(line.find(".L")) + ":");
    if (target < place || line.find("s_branch") != std::string::npos) place = target;
  }
  return false;
}

// No rig would show it: the hip rig runs other code.
TEST_CASE("AMD's code releases a lock before its loop branches back") {
  for (const char* body : {"for (bool done = false; !done;) if (take(lock)) { give(lock); done = true; }",
                           "while (true) if (take(lock)) { give(lock); break; }"}) {
    for (const char* inlining : {"", "__noinline__"}) {
      const std::string source = std::string(inlining) +
                                 " __device__ bool take(int* lock) { return atomicCAS(lock, 0, 1) == 0; }" + inlining +
                                 " __device__ void give(int* lock) { atomicExch(lock, 0); }"
                                 "__global__ void k(int* lock) {" +
                                 body + "}";
      const std::string code = compile_to(source.c_str(), "hip:gfx942", PK_FORMAT_ASSEMBLY);
      CHECK_MESSAGE(leads_to_attempt(code, code.find("_atomic_swap")), code);
    }
  }
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
