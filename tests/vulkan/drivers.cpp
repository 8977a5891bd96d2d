// Drivers that are absent, old, modest or lost. Each case that needs a fresh backend has a process of its own.
#include <bit>
#include <cstdlib>
#include <numeric>

#include "quirks.hpp"
#include "shaders.hpp"

namespace pk::test {
namespace {

void launch_once() {
  const Buffer<uint32_t> words(1);
  ok(NativeKernel(step_shader(), "main").launch(queue(), {1, 1}, words, 5U));
  CHECK(words.read()[0] == 5);
}

TEST_CASE("no driver" * doctest::skip()) {
  fails(try_open_device(), PK_ERROR_UNAVAILABLE, {"no driver", "install your GPU's Vulkan driver"});
}

TEST_CASE("old lavapipe" * doctest::skip()) {
  quirks().is_old_lavapipe = true;
  fails(try_open_device(), PK_ERROR_UNAVAILABLE, {"lavapipe", "end long loops early", "Mesa 26"});
}

TEST_CASE("software" * doctest::skip()) {
  CHECK(device_info().kind == PK_DEVICE_SOFTWARE);
  unsetenv("POLYKERN_BACKEND");
  pk_device best = nullptr;
  pk_device_info info{.struct_size = sizeof info};
  ok(pk_device_open(nullptr, &best));
  ok(pk_device_get_info(best, &info));
  CHECK(std::string(info.backend) != "vulkan");
}

TEST_CASE("modest" * doctest::skip()) {
  quirks().is_modest = true;
  const Module module(R"(
    struct Wide { unsigned words[40]; };
    __global__ void number(unsigned* out, Wide wide) {
      const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      out[block] += block + wide.words[39];
    })");
  const Buffer<uint32_t> out(257 * 5 * 4);
  std::array<uint32_t, 40> wide{};
  wide[39] = 1;
  module.run("number", {{257, 5, 4}, 1}, out, wide);
  std::vector<uint32_t> expected(257 * 5 * 4);
  std::iota(expected.begin(), expected.end(), 1);
  CHECK(out.read() == expected);

  fails(NativeKernel(step_shader(), "main").launch(queue(), {129, 1}, out, 0U), PK_ERROR_OUT_OF_RANGE,
        {"at most 128 blocks"});
  fails(NativeKernel(glsl(R"(layout(push_constant) uniform A { Words p; double x; };
                             void main() { p.at[0] = uint(x); })"),
                     "main")
            .status(),
        PK_ERROR_UNSUPPORTED, {"kernel main", "shaderFloat64"});
}

TEST_CASE("few shared atomics" * doctest::skip()) {
  quirks().has_few_shared_atomics = true;
  CHECK(has_feature(PK_FEATURE_ATOMIC64));
  const Module module(R"(
    using u64 = unsigned long long;
    __global__ void in_buffer(u64* out) { atomicAdd(out, 1ull << 31); }
    __global__ void anywhere(u64* out) {
      __shared__ u64 sum, largest;
      extern __shared__ double real[];
      if (threadIdx.x == 0) sum = largest = *real = 0;
      __syncthreads();
      atomicAdd(threadIdx.x % 4 == 0 ? out : &sum, 1ull << 31);
      atomicMax(&largest, u64(threadIdx.x) << 32);
      atomicAdd(real, 0.5);
      __syncthreads();
      if (threadIdx.x == 0) out[1] = sum, out[2] = largest, out[3] = *real;
    })");
  const Buffer<uint64_t> out(4);
  module.run("in_buffer", {2, 40}, out);
  module.run("anywhere", {1, 40, 8}, out);
  CHECK(out.read() == std::vector<uint64_t>{90ULL << 31, 30ULL << 31, 39ULL << 32, 20});

  const auto native =
      [](const std::string& body) {
        return NativeKernel(glsl(R"(
      #extension GL_EXT_shader_atomic_int64 : require
      #extension GL_EXT_shader_atomic_float : require
      layout(buffer_reference) buffer Sums { uint64_t integer; float real; };
      layout(push_constant) uniform Arguments { Sums sums; };
      shared uint64_t integer;
      shared float real;
      void main() {)" + body + "}"),
                            "main");
      };
  const Buffer<uint32_t> sums(4);
  ok(native("atomicAdd(sums.integer, 1ul << 31); atomicAdd(sums.real, 0.25);").launch(queue(), {1, 4}, sums));
  CHECK(sums.read() == std::vector<uint32_t>{0, 2, std::bit_cast<uint32_t>(1.0F), 0});
  fails(native("atomicAdd(integer, 1ul);").status(), PK_ERROR_UNSUPPORTED, {"shaderSharedInt64Atomics"});
  fails(native("atomicAdd(real, 1.0);").status(), PK_ERROR_UNSUPPORTED, {"shaderSharedFloat32AtomicAdd"});
}

TEST_CASE("lost" * doctest::skip()) {
  const NativeKernel step(step_shader(), "main");
  const Buffer<uint32_t> words(1);
  auto own = new_queue();
  ok(pk_queue_wait(queue()));
  quirks().is_lost = true;
  ok(step.launch(own.get(), {1, 1}, words, 1U));
  for (int time = 0; time < 2; ++time) fails(pk_queue_wait(own.get()), PK_ERROR_DEVICE_LOST, {"VK_ERROR_DEVICE_LOST"});
  ok(pk_queue_release(own.release()));
}

TEST_CASE("exit" * doctest::skip()) {
  const NativeKernel step(step_shader(), "main");
  const Buffer<uint32_t> words(4096);
  for (uint32_t term = 0; term < 2000; ++term) ok(step.launch(queue(), {16, 1 + term / 500}, words, term));
  std::exit(42);
}

TEST_CASE("cold" * doctest::skip()) {
  launch_once();
  CHECK(quirks().pipelines == 4);  // with the three probes
  CHECK(quirks().warm_pipeline_caches == 0);
}

TEST_CASE("warm" * doctest::skip()) {
  launch_once();
  CHECK(quirks().pipelines == 1);
  CHECK(quirks().warm_pipeline_caches == 1);
}

TEST_CASE("misuse" * doctest::skip()) {
  quirks().misuses_pipeline_cache = true;
  launch_once();
}

TEST_CASE("without a driver, the error says what to install") {
  check_alone("no driver", {"VK_DRIVER_FILES=/absent.json", "VK_ICD_FILENAMES=/absent.json"});
}

TEST_CASE("a driver that is known to compute wrongly is refused") { check_alone("old lavapipe"); }
TEST_CASE("a software driver is never the best device") { check_alone("software"); }
TEST_CASE("a modest device runs large grids and arguments, and names what it lacks") { check_alone("modest"); }
TEST_CASE("a device with 64-bit atomics in buffers alone runs them anywhere") { check_alone("few shared atomics"); }
TEST_CASE("a lost device stays an error, and its objects can be released") { check_alone("lost"); }

TEST_CASE("a process exits as it asks with work in flight") {
  for (int time = 0; time < 3; ++time) CHECK(run_alone("exit").status == 42);
}

TEST_CASE("a second process finds the probe's answer and the pipeline on disk") {
  const ScratchDirectory cache;
  for (const char* name : {"cold", "warm"}) check_alone(name, {"POLYKERN_CACHE_DIR=" + cache.path()});
}

TEST_CASE("a validation message fails a command that the rig runs") {
  const ProcessResult result = run_alone("misuse", {POLYKERN_WITH_RIG, "vulkan"});
  CHECK(result.status == 1);
  CHECK(result.output.find("1 passed, 0 failed") != std::string::npos);
  CHECK(result.errors.find("VUID-VkPipelineCacheCreateInfo-sType") != std::string::npos);
}

}  // namespace
}  // namespace pk::test
