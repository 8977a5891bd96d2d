// polykern.hpp, compiled as C++17.
#include <doctest/doctest.h>

#include <polykern/polykern.hpp>

#include "support/process.hpp"

namespace {

using Floats = std::vector<float>;
using Ints = std::vector<int>;

enum class Colour : short { red = -3 };

struct Point {
  char tag;
  int x;
  char end;
};

const char* const source = R"(
#include <cuda_fp16.h>
#include <polykern/kernel.h>
enum class Colour : short {};
struct Point { char tag; int x; char end; };
__device__ int counter = 40;
__global__ void count() { ++counter; }
__global__ void saxpy(float a, const float* x, pk::slice<float> y) { y[threadIdx.x] += a * x[threadIdx.x]; }
__global__ void gather(long* out, bool a, signed char b, unsigned short c, unsigned long d, float e, Colour f, Point g,
                       const int* h) {
  long all[] = {a, b, c, long(d >> 40), long(e), long(f), g.tag + g.x + g.end, h == nullptr};
  for (int i = 0; i < 8; ++i) out[i] = all[i];
}
__global__ void shape(unsigned* out) {
  extern __shared__ unsigned shared[];
  shared[63] = blockDim.z;
  unsigned all[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, shared[63]};
  for (int i = 0; i < 6; ++i) out[i] = all[i];
}
__global__ void pointers(void*, float4*, __half*, Point*) {}
)";

struct Fixture {
  pk::Device device;
  pk::Queue queue{device};
  pk::Module module = pk::Module::from_source(device, source);
  pk::Kernel saxpy = module.kernel("saxpy");
  pk::Buffer<float> x = queue.upload(Floats{1, 2, 3, 4});
  pk::Buffer<float> y = queue.upload(std::array<float, 4>{10, 20, 30, 40});
};

template <class Action>
void throws(pk_code code, const std::string& part, Action action) {
  try {
    action();
    FAIL_CHECK("nothing was thrown for: ", part);
  } catch (const pk::Error& error) {
    const std::string message = error.what();
    CHECK_MESSAGE((error.code() == code && message.find(part) != std::string::npos), message);
  }
}

}  // namespace

TEST_CASE_FIXTURE(Fixture, "every kind of argument arrives") {
  const pk::Buffer<long> out(device, 8);
  queue.launch(module.kernel("gather"), {1, 1}, out, true, int8_t{-5}, uint16_t{60000}, uint64_t{7} << 40, 9.0F,
               Colour::red, Point{1, 20, 3}, nullptr);
  CHECK(queue.read(out) == std::vector<long>{1, -5, 60000, 7, 9, -3, 24, 1});

  queue.launch(saxpy, {1, 4}, pk_arg_f32(2), pk_arg_address(x.address()), y);
  CHECK(queue.read(y) == Floats{12, 24, 36, 48});

  queue.launch(module.kernel("count"), {1, 1});
  CHECK(queue.read(module.variable<int>("counter")) == Ints{41});
}

TEST_CASE_FIXTURE(Fixture, "grids and blocks take any integers, and never wrap") {
  const pk::Buffer<unsigned> out(device, 6);
  queue.launch(module.kernel("shape"), {{size_t{2}, 3, 4L}, {5, 6U}, 256}, out);
  CHECK(queue.read(out) == std::vector<unsigned>{2, 3, 4, 5, 6, 1});
  throws(PK_ERROR_OUT_OF_RANGE, "4294967297", [&] { queue.launch(saxpy, {(1L << 32) + 1, 4}, 2.0F, x, y); });
  throws(PK_ERROR_OUT_OF_RANGE, "-1", [&] { queue.launch(saxpy, {1, {4, -1}}, 2.0F, x, y); });
}

TEST_CASE_FIXTURE(Fixture, "arguments are checked against the kernel's parameters") {
  throws(PK_ERROR_INVALID_TYPE, "saxpy: argument 1 (`x`", [&] { queue.launch(saxpy, {1, 4}, 2.0F, x.as<int>(), y); });
  throws(PK_ERROR_INVALID_TYPE, "pk::Buffer<float>", [&] { queue.launch(saxpy, {1, 2}, 2.0F, x, y.as<double>()); });
  throws(PK_ERROR_INVALID_ARGUMENT, "`a`", [&] { queue.launch(saxpy, {1, 4}, 2.0, x, y); });
  throws(PK_ERROR_INVALID_ARGUMENT, "`a`", [&] { queue.launch(saxpy, {1, 4}, x, x, y); });
  throws(PK_ERROR_INVALID_ARGUMENT, "4 arguments", [&] { queue.launch(saxpy, {1, 4}, 2.0F, x, y, y); });
  throws(PK_ERROR_INVALID_HANDLE, "", [&] { queue.launch(pk::Kernel(), {1, 4}, 2.0F, x, y); });

  const pk::Kernel pointers = module.kernel("pointers");
  queue.launch(pointers, {1, 1}, x, x, x.as<uint16_t>(), x.as<Point>());
  throws(PK_ERROR_INVALID_TYPE, "argument 3",
         [&] { queue.launch(pointers, {1, 1}, x, x, nullptr, x.as<std::complex<float>>()); });

  queue.launch(saxpy, {1, 4}, 1.0F, x.as<std::byte>(), y);
  CHECK(queue.read(y) == Floats{11, 22, 33, 44});
}

TEST_CASE_FIXTURE(Fixture, "failures are exceptions, and the queue goes on") {
  throws(PK_ERROR_UNAVAILABLE, "abacus", [] { pk::Device("abacus").wait(); });
  throws(PK_ERROR_COMPILE, "kernel.cu:1", [&] { pk::Module::from_source(device, "__global__ void f() { x; }"); });
  throws(PK_ERROR_NOT_FOUND, "absent", [&] { module.kernel("absent"); });
  throws(PK_ERROR_INVALID_IMAGE, "", [&] { pk::Module::from_bundle(device, "no bundle", 9); });
  queue.launch(saxpy, {1, 4}, 0.0F, x, y.subrange(0, 3));
  throws(PK_ERROR_KERNEL_FAULT, "index 3", [&] { queue.wait(); });
  CHECK(queue.read(y) == Floats{10, 20, 30, 40});
}

TEST_CASE_FIXTURE(Fixture, "buffers count in elements") {
  queue.fill(y.subrange(1, 2), 7);
  queue.copy(y.subrange(3, 1), x.subrange(2, 1));
  const float five = 5;
  queue.write(y, 2, &five, 1);
  CHECK(queue.read(y) == Floats{10, 7, 5, 3});
  float middle[2];
  queue.read(y, 1, middle, 2);
  CHECK((middle[0] == 7 && middle[1] == 5));
  CHECK((y.size() == 4 && y.as<uint16_t>().size() == 8 && pk::Buffer<int>().size() == 0));
  CHECK(queue.read(queue.upload(Ints{})).empty());
  CHECK(queue.read(queue.upload(std::array<bool, 2>{true, false})) == std::vector<bool>{true, false});

  throws(PK_ERROR_OUT_OF_RANGE, "", [&] { queue.write(y, Floats(5)); });
  throws(PK_ERROR_OUT_OF_RANGE, "", [&] { queue.copy(y.subrange(0, 3), x); });
  throws(PK_ERROR_OUT_OF_RANGE, "elements", [&] { y.subrange(uint64_t{1} << 62, 1); });
  throws(PK_ERROR_OUT_OF_RANGE, "elements", [&] { pk::Buffer<float>(device, (uint64_t{1} << 62) + 1).size(); });
}

TEST_CASE_FIXTURE(Fixture, "host memory is reached in place") {
  const pk::Buffer<float> pinned(device, 4, PK_MEMORY_PINNED);
  queue.copy(pinned, x);
  queue.wait();
  CHECK(pinned.host()[3] == 4);
  if ((device.info().features & PK_FEATURE_WRAP_HOST_MEMORY) == 0) return;
  Floats own(4);
  queue.copy(pk::Buffer<float>::wrap(device, own.data(), own.size()), x);
  device.wait();
  CHECK(own == Floats{1, 2, 3, 4});
}

TEST_CASE_FIXTURE(Fixture, "the last copy releases a handle, in any order") {
  pk_buffer raw = x.get();
  pk::Buffer<float> kept = x;
  x = {};
  module = {};
  queue.launch(saxpy, {1, 4}, 1.0F, kept, y);
  kept = y;
  uint64_t address = 0;
  CHECK(pk_status_code(pk_buffer_get_address(raw, &address)) == PK_ERROR_INVALID_HANDLE);
  CHECK(std::string(saxpy.info().parameters[2].name) == "y");
  CHECK(queue.read(kept) == Floats{11, 22, 33, 44});
}

TEST_CASE_FIXTURE(Fixture, "graphs replay, with new arguments too") {
  const pk::Graph graph(device);
  graph.add_fill(x, 1);
  const pk::Graph::Step step = graph.add_launch(saxpy, {1, 4}, 2.0F, x, y);
  graph.add_copy(x, y);
  queue.launch(graph);
  graph.set_args(step, 100.0F, x, y);
  queue.launch(graph);
  CHECK(queue.read(x) == Floats{112, 122, 132, 142});
  throws(PK_ERROR_INVALID_TYPE, "`x`", [&] { graph.set_args(step, 1.0F, x.as<int>(), y); });
}

TEST_CASE_FIXTURE(Fixture, "events order unordered queues") {
  pk_queue_options options{};
  options.struct_size = sizeof options;
  options.flags = PK_QUEUE_UNORDERED;
  const pk::Queue other(device, options);
  const pk::Event start = queue.record();
  queue.launch(saxpy, {1, 4}, 1.0F, x, y);
  const pk::Event end = queue.record();
  other.wait_event(end);
  CHECK(other.read(y) == Floats{11, 22, 33, 44});
  end.wait();
  CHECK((end.query() && end.elapsed_since(start).count() >= 0));
  CHECK((queue.wait_for(std::chrono::hours(1)) && queue.query()));
}

TEST_CASE_FIXTURE(Fixture, "options and files reach the compiler") {
  const pk::test::ScratchDirectory folder;
  folder.write("include/one.h", "#define ONE 1\n");
  const std::string path = folder.write("set.cu", R"(
#include <one.h>
#include <twenty.h>
template <int N> __global__ void set(int* out) { *out = ONE + TWENTY + HUNDREDS + N; })");
  pk::CompileOptions options;
  options.include_dirs = {folder.path() + "/include"};
  options.headers = {{"twenty.h", "#define TWENTY 20\n"}};
  options.defines = {"HUNDREDS=300"};
  options.instantiations = {"set<4000>"};
  for (const pk::Module& built :
       {pk::Module::from_file(device, path, options), pk::Module::link(device, {{path.c_str(), nullptr}}, options)}) {
    const auto out = queue.upload(Ints{0});
    queue.launch(built.kernel("set<4000>"), {1, 1}, out);
    CHECK((built.info().kernel_count == 1 && queue.read(out) == Ints{4321}));
  }
}

TEST_CASE_FIXTURE(Fixture, "arrays compute") {
  const pk::Array a = pk::Array::from_host(queue, Floats{3, 1, 2, 6, 5, 4}).reshape({2, 3});
  CHECK((a.shape() == pk::Shape{2, 3} && a.size() == 6 && a.dtype() == PK_DTYPE_FLOAT32));
  CHECK((10 - a * a / 2).read<float>() == Floats{5.5, 9.5, 8, -8, -2.5, 2});
  CHECK((-a + 1.0).dtype() == PK_DTYPE_FLOAT32);
  CHECK(a.sort().scan(PK_REDUCE_SUM).read<int>() == Ints{1, 3, 6, 4, 9, 15});
  CHECK(a.reduce(PK_REDUCE_SUM).item<float>() == 21);
  CHECK(a.reduce(PK_REDUCE_SUM, 1).read<float>() == Floats{6, 15});
  CHECK(a.matmul(a.transpose()).read<float>() == Floats{14, 31, 31, 77});
  const pk::Array twice = pk::matmul(a, a.transpose(), 2);
  pk::matmul_into(twice, a, a.transpose(), -1, 2);
  CHECK(twice.read<float>() == Floats{42, 93, 93, 231});
  CHECK(pk::Array::map(queue, "k * v * v", {2, a.slice(0, 0, 1)}, "k, v").read<float>() == Floats{18, 2, 8});
  CHECK(pk::Array::map(queue, "0.5f * x", {pk::Array::from_host(queue, Ints{1, 3})}).read<float>() == Floats{0.5, 1.5});
  CHECK(pk::Array::make(queue, pk_array_copy, a.get(), pk::dtype_of<bool>()).read<bool>() ==
        std::vector<bool>(6, true));
  throws(PK_ERROR_INVALID_ARGUMENT, "", [&] { a.item<float>(); });
}

TEST_CASE_FIXTURE(Fixture, "arrays share memory with buffers and kernels") {
  const pk::Array wrapped = pk::Array::wrap(queue, y);
  wrapped.slice(0, 2, 4).assign(0);
  queue.launch(saxpy, {1, 4}, 2.0F, pk::Array::arange<float>(queue, 1, 5), wrapped);
  queue.launch(saxpy, {1, 4}, 1.0F, pk::Array::full(queue, {4}, 100.0F), y);
  queue = {};
  CHECK(wrapped.read<float>() == Floats{112, 124, 106, 108});
  throws(PK_ERROR_INVALID_TYPE, "`x`",
         [&] { wrapped.queue().launch(saxpy, {1, 4}, 1.0F, pk::Array::wrap(wrapped.queue(), x.as<int>()), y); });
}

TEST_CASE_FIXTURE(Fixture, "a flush starts the work that is held back") {
  int flushes = 0;
  const pk::Queue own(device);
  const auto count = [](void* total) -> pk_status { return ++*static_cast<int*>(total), PK_OK; };
  REQUIRE(pk_queue_on_flush(own.get(), count, &flushes) == PK_OK);
  const pk::Array doubled = pk::Array::arange<float>(own, 1, 5) * 2;
  const int before = flushes;
  own.flush();
  CHECK(flushes == before + 1);
  CHECK(doubled.read<float>() == Floats{2, 4, 6, 8});
}

TEST_CASE_FIXTURE(Fixture, "arrays have Fourier transforms") {
  using Spectrum = std::vector<std::complex<float>>;
  const pk::Array signal = pk::Array::wrap(queue, x);
  CHECK(pk::fft::rfft(signal).read<std::complex<float>>() == Spectrum{10, {-2, 2}, -2});
  CHECK(pk::fft::irfft(pk::fft::rfft(signal), 0, 4).read<float>() == Floats{1, 2, 3, 4});
  CHECK(pk::fft::fftn(signal.reshape({2, 2})).read<std::complex<float>>() == Spectrum{10, -2, -4, 0});
  CHECK(pk::fft::fftshift(pk::fft::fftfreq<float>(queue, 4, 0.25)).read<float>() == Floats{-2, -1, 0, 1});
  CHECK_THROWS_AS(pk::fft::fftn(signal, {0}, {2, 2}), std::invalid_argument);
}

TEST_CASE_FIXTURE(Fixture, "textures and surfaces are arguments") {
  const pk::Kernel blur = pk::Module::from_source(device, R"(
    __global__ void blur(cudaTextureObject_t from, cudaSurfaceObject_t to) {
      surf2Dwrite(tex2D<float>(from, 1, 1), to, 0, 1);
    })")
                              .kernel("blur");
  queue.launch(blur, {1, 1}, pk::Texture(x, {2, 2}, pk::Sampler(PK_SAMPLER_LINEAR)), pk::Texture::surface(y, {2, 2}));
  CHECK(queue.read(y) == Floats{10, 20, 2.5, 40});
  throws(PK_ERROR_OUT_OF_RANGE, "24 bytes", [&] { pk::Texture(x, {2, 3}); });
}

static_assert(pk::dtype_of<int8_t>() == PK_DTYPE_INT8 && pk::dtype_of<int16_t>() == PK_DTYPE_INT16 &&
              pk::dtype_of<int>() == PK_DTYPE_INT32 && pk::dtype_of<long long>() == PK_DTYPE_INT64 &&
              pk::dtype_of<uint8_t>() == PK_DTYPE_UINT8 && pk::dtype_of<size_t>() == PK_DTYPE_UINT64 &&
              pk::dtype_of<double>() == PK_DTYPE_FLOAT64 && pk::dtype_of<std::complex<float>>() == PK_DTYPE_COMPLEX64 &&
              pk::dtype_of<std::complex<double>>() == PK_DTYPE_COMPLEX128);
