// Any control flow, against the same code on the host. Neighbouring threads take different paths.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// clang-format off
HOST_AND_DEVICE(structured,
  __device__ u64 early_returns(u64 a, u64 b) {
    if (a % 7 == 0) return 1;
    for (u32 i = 0; i < a % 9; ++i) {
      for (u32 j = 0; j < b % 6; ++j) {
        b = b * 5 + i;
        if (b % 11 == j) return b;
      }
      if (b % 13 == 0) return a + i;
    }
    return a ^ b;
  }
  __device__ u64 breaks(u64 a, u64 b) {
    u64 sum = 0;
    for (int i = 0; i < 20; ++i) {
      if (a >> i & 1) continue;
      int j = 0;
      do {
        if ((b >> j & 3) == 3) break;
        if (b >> (j + i) & 1) continue;
        sum = sum * 3 + j;
      } while (++j < i);
      if (sum % 17 == 5) break;
      sum += j;
    }
    return sum;
  }
  __device__ u64 switches(u64 a, u64 b) {
    for (int i = 0; i < 6; ++i, a >>= 3) {
      switch (a & 7) {
        case 0: b += 3; [[fallthrough]];
        case 1: b *= 5; break;
        case 2: continue;
        default: b ^= a; [[fallthrough]];
        case 4: if (b & 8) break; b -= 9; [[fallthrough]];
        case 5: switch (b % 3) { case 0: return b; case 1: continue; } b >>= 1;
      }
      ++b;
    }
    return b;
  }
  __device__ u64 sparse_switch(u64 a, u64 b) {
    switch (a) {
      case 1ull << 32: return 11;
      case 1ull << 63: return b;
      case ~0ull: return 13;
      case 0: return 14;
    }
    switch (i8(b)) { case -128: return 1; case -1: return a; case 127: return 3; }
    switch (a % 8) { case 0: return 9; case 1: return 4; case 2: return 77; case 3: return 5; case 4: return 1000; case 6: return 2; }
    return 0;
  }
  __device__ u64 short_circuits(u64 a, u64 b) {
    u64 log = 0;
    auto test = [&](u64 bit) { log = log * 8 + bit; return (a ^ b >> 3) >> bit & 1; };
    while ((test(1) && (test(2) || !test(3))) || (test(4) ? test(5) : test(6) && test(7))) {
      if ((a >>= 5) == 0) break;
    }
    return log;
  }
  __device__ u64 swapped_in_loop(u64 a, u64 b) {
    u64 c = 1, previous = 0;
    for (u32 n = a % 10; n > 0; --n) { previous = a; a = b; b = c; c = previous; }
    return a + 3 * b + 5 * c + 7 * previous;
  }
  __device__ u64 promised(u64 a, u64 b) {
    switch (a % 3) { case 0: return b; case 1: return b * b; case 2: return b / 3; }
    __builtin_unreachable();
  }
)

HOST_AND_DEVICE(unstructured,
  __device__ u64 out_of_loops(u64 a, u64 b) {
    for (u32 i = 0; i < 5; ++i) {
      for (u32 j = 0; j < 5; ++j) {
        for (u32 k = 0; k < 5; ++k) {
          a = a * 7 + b + k;
          if (a % 61 == 0) goto done;
          if (a % 23 == 1) goto next;
          if (a % 19 == 2) goto failed;
        }
      }
      b += i;
    next:;
    }
  failed:
    a = ~a;
  done:
    return a + b;
  }
  __device__ u64 two_entries(u64 a, u64 b) {
    u32 fuel = b % 16;
    if (a & 1) goto second;
  first:
    a = a * 3 + 1;
    if (fuel-- == 0) return a;
  second:
    a ^= a >> 7;
    if (fuel-- != 0) goto first;
    return a + b;
  }
  __device__ u64 state_machine(u64 a, u64 b) {
    int fuel = 30;
    switch (b % 3) { case 0: goto red; case 1: goto green; default: goto blue; }
  red:
    a = a * 5 + 1;
    if (--fuel < 0) return a;
    if (a & 16) goto blue;
  green:
    a += b >> 9;
    if (--fuel < 0) return a + 1;
    if (a & 32) goto red;
    if (a % 5 == 0) goto green;
  blue:
    a = a >> 3 | a << 61;
    if (--fuel < 0 || a % 29 == 0) return a + 2;
    if (a & 64) goto green;
    goto red;
  }
  __device__ u64 duff(u64 a, u64 b) {
    u32 count = b % 19 + 1, rounds = (count + 3) / 4;
    switch (count % 4) {
      case 0: do { a = a * 3 + 1; [[fallthrough]];
      case 3:      a ^= a >> 5;   [[fallthrough]];
      case 2:      a += b;        [[fallthrough]];
      case 1:      a *= 7;
              } while (--rounds > 0);
    }
    return a;
  }
  __device__ u64 into_nested_loop(u64 a, u64 b) {
    u32 i = 0, j = 2;
    if (a % 3 == 0) goto inside;
    for (; i < b % 5; ++i) {
      for (j = 0; j < 4; ++j) {
        a += i * j + 1;
      inside:
        a *= 9;
        if (a % 7 == 3) break;
      }
    }
    return a + i + j;
  }
)

HOST_AND_DEVICE(indirect,
  __device__ u64 fibonacci(u64 n, u64 seed) { return n < 2 ? seed + n : fibonacci(n - 1, seed) * 3 + fibonacci(n - 2, seed); }
  __device__ u64 recursive(u64 a, u64 b) { return fibonacci(a % 7, b); }
  __device__ u64 odd_step(u32 n, u64* outer);
  __device__ u64 even_step(u32 n, u64* outer) { u64 own = *outer + n; u64 rest = n == 0 ? 1 : odd_step(n - 1, &own); return rest ^ own; }
  __device__ u64 odd_step(u32 n, u64* outer) { *outer *= 3; return n == 0 ? 0 : even_step(n - 1, outer) / 2 + n; }
  __device__ u64 mutual(u64 a, u64 b) { return even_step(a % 6, &b); }
  __device__ u64 doubled(u64 x) { return 2 * x; }
  __device__ u64 squared(u64 x) { return x * x; }
  __device__ u64 halved(u64 x) { return x / 2; }
  __device__ u64 through_pointer(u64 a, u64 b) {
    u64 (*const table[])(u64) = {doubled, squared, halved};
    return table[a % 3](table[b % 3](a));
  }
)
// clang-format on

TEST_CASE("loops, breaks, switches and early returns") {
  compare_with_host(structured, {NAMED(early_returns), NAMED(breaks), NAMED(switches), NAMED(sparse_switch),
                                 NAMED(short_circuits), NAMED(swapped_in_loop), NAMED(promised)});
}

TEST_CASE("goto, also into loops") {
  compare_with_host(unstructured, {NAMED(out_of_loops), NAMED(two_entries), NAMED(state_machine), NAMED(duff),
                                   NAMED(into_nested_loop)});
}

// Its own way of removing them loses values, which no rig would show: the hip rig runs other code.
TEST_CASE("AMD's code generator gets no cycle with two entries") {
  const std::string ir = compile_to_text(unstructured, "state_machine", "hip:gfx942", PK_FORMAT_LLVM);
  CHECK(ir.find("\nhub:") != std::string::npos);
}

TEST_CASE("a loop may run more than 65,535 rounds") {
  const Module module = compile(R"(
    __global__ void spin(u32* out, u32 rounds) {
      u32 x = threadIdx.x;
      for (u32 i = 0; i < rounds; ++i) x = (x ^ x >> 9) * 5 + 1;
      out[threadIdx.x] = x;
    })");
  const Buffer<u32> out(4);
  module.run("spin", {1, 4}, out, 200000u);
  check_each(out, [](u32 x) {
    for (u32 i = 0; i < 200000; ++i) x = (x ^ x >> 9) * 5 + 1;
    return x;
  });
}

TEST_CASE("recursion works, or is a compile error with a line") {
  if (has_feature(PK_FEATURE_RECURSION)) {
    compare_with_host(indirect, {NAMED(recursive), NAMED(mutual), NAMED(through_pointer)}, {.portable = false});
    return;
  }
  fails(try_compile("\n__device__ int walk(int n) { return n < 2 ? n : walk(n - 1) * 3 + walk(n - 2); }\n"
                    "__global__ void k(int* x) { *x = walk(*x); }"),
        PK_ERROR_COMPILE, {":2", "walk", "recurs"});
}

TEST_CASE("a function pointer that is known at compile time works everywhere") {
  const Module module = compile(R"(
    __device__ int negate(int x) { return -x; }
    __device__ int call(int (*function)(int), int x) { return function(x); }
    __global__ void k(int* x) { *x = call(negate, *x); })");
  const Buffer<int> x(std::vector{5});
  module.run("k", {1, 1}, x);
  check_values(x, {-5});
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
