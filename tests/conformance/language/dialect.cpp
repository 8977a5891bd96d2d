// What nvcc takes, with at most a warning, although standard C++ or Clang's CUDA does not.
#include "conformance/language/expressions.hpp"

namespace pk::test::language {
namespace {

TEST_SUITE_BEGIN("language");

// The kernel `run(int* out)` gets zeros.
void gives(const std::string& source, const std::vector<int>& expected) {
  const Buffer<int> out(expected.size());
  Module(source).run("run", {1, 1}, out);
  check_values(out, expected);
}

TEST_CASE("a shared variable may be __device__ too, and nothing constructs or destroys it") {
  gives(R"(
    struct Empty { int x; Empty() {} };
    struct Sized { dim3 size; };
    struct Preset { int x = 3; };
    struct Loud { int x; __device__ Loud() { __trap(); } __device__ ~Loud() { __trap(); } };
    __shared__ Preset outside[2];
    template <class T> __device__ int through(int value) {
      __shared__ T items[4];
      return items[value % 4].x = value;
    }
    __device__ int read(__shared__ int* place) { return *place; }
    __global__ void run(int* out) {
      __device__ __shared__ int plain;
      __shared__ Sized sized[2][2];
      __shared__ Loud loud;
      plain = 1, sized[1][1].size.y = 2, loud.x = 3, outside[1].x = 4;
      for (int value : {read(&plain), int(sized[1][1].size.y), loud.x, outside[1].x, through<Empty>(5),
                        through<Preset>(6), through<Loud>(7)})
        *out++ = value;
    })",
        {1, 2, 3, 4, 5, 6, 7});
  fails(try_compile("__global__ void run() { __shared__ int x = 1; }"), PK_ERROR_COMPILE, {"__shared__"});
  fails(try_compile("__global__ void run() { __device__ int x; }"), PK_ERROR_COMPILE, {"local"});
}

TEST_CASE("a function's marks add up over its declarations") {
  gives(R"(
    __host__ __device__ int both(int);
    __device__ int both(int x) { return x; }
    __device__ int declared(int);
    int declared(int x) { return x + threadIdx.x; }
    struct Member {
      __host__ Member() = default;
      __device__ int get();
      friend int befriended(Member);
    };
    int Member::get() { return 3; }
    __device__ int befriended(Member) { return 4; }
    template <class T> struct Box { __device__ int get(); };
    template <class T> int Box<T>::get() { return 5; }
    template <> int Box<char>::get() { return 6; }
    template <class T> __device__ int pick(T) { return 0; }
    template <> int pick<int>(int) { return 7; }
    template <class T> int plain(T) { return 0; }
    template <> __device__ int plain(int) { return 8; }
    __host__ int side();
    __device__ int side() { return 9; }
    __host__ int side() { return 0; }
    short on_host(int);
    __host__ __device__ int never_on_device() { return on_host(1); }
    __global__ void run(int* out) {
      for (int value : {both(1), declared(2), Member().get(), befriended({}), Box<int>().get(), Box<char>().get(), pick(0),
                        plain(0), side(), int(5 * sizeof(on_host(0)))})
        *out++ = value;
    })",
        {1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
  fails(try_compile("int on_host(); __host__ __device__ int both() { return on_host(); }\n"
                    "__global__ void run(int* out) { *out = both(); }"),
        PK_ERROR_COMPILE, {"on_host", "__host__"});
}

TEST_CASE("statements and expressions that only nvcc takes") {
  gives(R"(
    struct Point { int x; };
    __device__ Point make(int x) { return {x}; }
    __device__ int x_of(const Point* point) { return point->x; }
    __global__ void run(int* out) {
      switch (out[0] + 1) {
        case 0:
          int skipped = 5;
          constexpr int size = 2;
          out[0] = skipped;
          break;
        case 1:
          int pair[size] = {};
          skipped = 1;
          out[0] = skipped + pair[1];
      }
      void* bytes = out;
      bytes += 8;
      *(int*)(bytes - 4) = 2;
      out[2] = (int)(out + 3) - (int)out + (out > 0);
      out[3] = x_of(&make(4));
      #pragma unroll
      #pragma unroll (-1)
      for (int i = 0; i < 5; ++i) out[4] += 0 < i < 2;
      #pragma unroll
    })",
        {1, 2, 13, 4, 5});
  fails(try_compile("struct D { __device__ ~D() {} };\n"
                    "__global__ void run(int x) { switch (x) { case 0: D d; case 1:; } }"),
        PK_ERROR_COMPILE, {"jump"});
}

TEST_CASE("a function for both sides may reach the host's empty constructors, and exit") {
  const Module module(R"(
    #include <stdlib.h>
    struct Bare { int x; Bare() {} ~Bare() {} };
    __device__ Bare kept;
    __host__ __device__ int checked(int x) {
      Bare bare;
      if (x < 0) exit(1);
      return bare.x = x;
    }
    __global__ void run(int* out) { *out = checked(*out + 1) + kept.x; }
    __global__ void stop(int* out) { *out = checked(*out - 9); })");
  const Buffer<int> out(1);
  module.run("run", {1, 1}, out);
  check_values(out, {1});
  fails(module.try_run("stop", {1, 1}, Buffer<int>(1)), PK_ERROR_KERNEL_FAULT, {"host function exit", ":7"});
}

TEST_CASE("the index variables are vectors") {
  const Module module(R"(
    __device__ int kind(uint3) { return 10; }
    __device__ int kind(dim3) { return 200; }
    template <class T> __device__ int of_neighbour(T own) {
      __shared__ T all[2];
      all[threadIdx.x] = own;
      __syncthreads();
      return all[1 - (threadIdx).x].x + kind(gridDim) - 200;
    }
    __global__ void run(int* out) {
      auto index = threadIdx;
      index.x += 2;
      out[threadIdx.x] = of_neighbour(threadIdx) + kind(blockIdx) + kind(blockDim);
      out[index.x] = sizeof gridDim;
    })");
  const Buffer<int> out(4);
  module.run("run", {1, 2}, out);
  check_values(out, {211, 210, 12, 12});
}

TEST_CASE("a template may use a struct that is completed later") {
  gives(R"(
    struct Later;
    template <class T> __device__ int sum(const Later* all, T last) { return all->x + all[last].x; }
    template <class T> struct Reader { __device__ int read(const Later& one) { return one.x; } };
    __device__ int choose(long) { return 1; }
    template <class T> __device__ int early(T) { return choose(0); }
    __device__ int choose(int) { return 2; }
    struct Later { int x; };
    __global__ void run(int* out) {
      const Later all[] = {{1}, {20}};
      out[0] = sum(all, 1), out[1] = Reader<int>().read(all[1]), out[2] = early(0);
    })",
        {21, 20, 1});
  fails(try_compile("struct Never; template <class T> __device__ int get(Never* one, T) { return one->x; }\n"
                    "__global__ void run(int* out) { *out = get(nullptr, 0); }"),
        PK_ERROR_COMPILE, {"Never"});
}

TEST_CASE("a class with a virtual destructor lives on the stack") {
  gives(R"(
    struct Base { int* log; __device__ virtual ~Base() { *log = *log * 10 + 1; } };
    struct Derived : Base { __device__ ~Derived() override { *log = 2; } };
    struct Plain { int x; virtual ~Plain() = default; };
    __global__ void run(int* out) {
      Derived object;
      object.log = out;
      Plain plain;
      out[1] = plain.x = 3;
    })",
        {21, 3});
}

TEST_CASE("static kernels and variables of one name are asked for with their files") {
  const std::vector<pk_source> sources{
      {"first.cu", "static __device__ int step = 1; static __global__ void run(int* out) { *out = step++; }"},
      {"second.cu", "static __device__ int step = 2; static __global__ void run(int* out) { *out = step++; }"}};
  pk_module linked = nullptr;
  ok(pk_module_link(device(), sources.data(), sources.size(), nullptr, &linked));
  const Module module(linked);
  const Buffer<int> out(1);
  module.run("first.cu:run", {1, 1}, out);
  check_values(out, {1});
  module.run("second.cu:run", {1, 1}, out);
  check_values(out, {2});

  pk_kernel kernel = nullptr;
  fails(pk_module_get_kernel(linked, "run", &kernel), PK_ERROR_INVALID_ARGUMENT, {"first.cu:run", "second.cu:run"});
  pk_buffer step = nullptr;
  fails(pk_module_get_variable(linked, "step", &step), PK_ERROR_NOT_FOUND, {"first.cu:step", "second.cu:step"});
  ok(pk_module_get_variable(linked, "second.cu:step", &step));
  ok(pk_buffer_release(step));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::language
