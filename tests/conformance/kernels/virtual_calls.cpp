// Calls through pointers that only the running kernel knows, and the clock.
#include "conformance/kernels/common.hpp"

namespace pk::test::kernels {
namespace {

TEST_SUITE_BEGIN("kernels");

// clang-format off
HOST_AND_DEVICE(shapes,
  struct Shape {
    __device__ virtual u64 area(u64 scale) const = 0;
    __device__ virtual u64 twice(u64 scale) const { return 2 * area(scale); }
  };
  struct Named {
    __device__ virtual u64 name(u64 salt) const { return salt + 1; }
  };
  struct Square : Named, Shape {
    __device__ explicit Square(u64 length) : side(length) {}
    __device__ u64 area(u64 scale) const override { return side * side * scale; }
    __device__ u64 name(u64 salt) const override { return salt + side; }
    u64 side;
  };
  struct Pair : Shape {
    __device__ Pair(const Shape* left, const Shape* right) : parts{left, right} {}
    __device__ u64 area(u64 scale) const override { return parts[0]->area(scale) + parts[1]->area(scale + 1); }
    const Shape* parts[2];
  };
  struct Scaled : Shape {
    __device__ explicit Scaled(const Shape* shape) : inner(shape) {}
    __device__ u64 area(u64 scale) const override { return inner->area(3 * scale); }
    const Shape* inner;
  };
  __device__ u64 nested(u64 a, u64 b) {
    const Square square(a);
    const Scaled scaled(&square);
    const Pair pair(&square, b % 2 == 0 ? static_cast<const Shape*>(&scaled) : &square);
    const Pair outer(&pair, &scaled);
    const Shape* all[] = {&square, &scaled, &pair, &outer};
    return all[a % 4]->twice(b);
  }
  __device__ u64 through_member(u64 a, u64 b) {
    const Square square(b);
    const Named plain;
    const Named* named[] = {&square, &plain};
    u64 (Shape::*method)(u64) const = a % 3 == 0 ? &Shape::area : &Shape::twice;
    return (square.*method)(a) + named[a % 2]->name(a);
  }
)
// clang-format on

TEST_CASE("virtual calls reach the right method, also where they might lead back to their caller") {
  compare_with_host(shapes, {NAMED(nested), NAMED(through_member)});
}

TEST_CASE("objects and function pointers that one kernel makes work in another") {
  const Module module = compile(std::string("\n#include <new>\n") + shapes + R"(
    struct Big { u64 words[5]; };
    __device__ Big doubled(Big x) { x.words[4] *= 2; return x; }
    __device__ Big counted(Big x) { x.words[4] += __syncthreads_count(1); return x; }
    __device__ Big (*table[2])(Big) = {doubled, counted};

    __global__ void make(u64* room, const Shape** made, Big (**function)(Big), u32 choice) {
      made[0] = new (room) Square(5);
      made[1] = new (room + 4) Scaled(made[0]);
      *function = table[choice];
    }
    __global__ void use(const Shape* const* made, Big (*function)(Big), u64* out) {
      out[threadIdx.x] = function(Big{{0, 0, 0, 0, made[threadIdx.x % 2]->area(threadIdx.x)}}).words[4];
    })");
  const Buffer<u64> room(8), made(2), function(1), out(40);
  for (const u32 choice : {0, 1}) {
    module.run("make", {1, 1}, room, made, function, choice);
    module.run("use", {1, 40}, made, pk_arg_address(function.read()[0]), out);
    check_each(out, [&](u32 i) { return (i % 2 == 0 ? 25 * i : 75 * i) * (2 - choice) + 40 * choice; });
  }
}

bool lacks_call_stack() { return !has_recursion(); }

TEST_CASE("without a call stack, a wild pointer and deep recursion through pointers are faults" *
          only_if(lacks_call_stack)) {
  const Module module = compile(R"(
    __device__ u32 (*step)(u32);
    __device__ u32 count_down(u32 n) { return n == 0 ? 0 : 1 + step(n - 1); }
    __global__ void run(u32* out, u32 n, bool is_set) {
      step = is_set ? count_down : nullptr;
      *out = step(n);
    })");
  const Buffer<u32> out(1);
  module.run("run", {1, 1}, out, 2U, true);
  check_values(out, {2});
  fails(module.try_run("run", {1, 1}, out, 50U, true), PK_ERROR_KERNEL_FAULT, {"recurse more than 3 deep", ":3"});
  fails(module.try_run("run", {1, 1}, out, 3U, false), PK_ERROR_KERNEL_FAULT, {"no function of its type", ":6"});
}

TEST_CASE("a kernel can wait on the clock, except on Level Zero") {
  const char* source = R"(__global__ void wait(long long* waited) {
      const long long start = clock64();
      while ((*waited = clock64() - start) < 100000) {}
    })";
  if (backend_is("level_zero"))
    return fails(try_compile(source, {.portable = false}), PK_ERROR_COMPILE, {"clock", ":"});
  const Buffer<long long> waited(1);
  Module(source, {.portable = false}).run("wait", {1, 1}, waited);
  CHECK(waited.read()[0] >= 100000);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::kernels
