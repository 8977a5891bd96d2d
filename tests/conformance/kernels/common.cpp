#include "conformance/kernels/common.hpp"

#include <random>

namespace pk::test::kernels {

Module compile(const std::string& source, const Options& options) {
  const std::string global_id = " inline __device__ u32 global_id() { return blockIdx.x * blockDim.x + threadIdx.x; } ";
  return Module(short_names + global_id + source, options);
}

std::vector<u64> random_words(size_t count) {
  return tabulate<u64>(count, [engine = std::mt19937_64(count)](u32) mutable { return engine(); });
}

std::string compile_to_text(const char* source, const std::string& function, const char* target, pk_format format) {
  const std::string code =
      short_names + std::string(source) + "__global__ void k(u64* a) { *a = " + function + "(a[0], a[1]); }";
  return compile_to(code.c_str(), target, format);
}

void compare_with_host(const char* source, std::initializer_list<NamedFunction> functions, const Options& options) {
  std::string text = source;
  for (const NamedFunction& function : functions) {
    text += std::string("\n__global__ void call_") + function.name + "(const u64* a, const u64* b, u64* out) {" +
            " u32 i = global_id(); out[i] = " + function.name + "(a[i], b[i]); }";
  }
  const Module module = compile(text, options);

  std::vector<u64> edges = {0, 1, 2, 3, ~0ull, ~1ull};
  for (const int bits : {7, 8, 15, 16, 31, 32, 63}) edges.insert(edges.end(), {(1ull << bits) - 1, 1ull << bits});
  constexpr u32 blocks = 10, threads = 64, count = blocks * threads;
  const std::vector<u64> random = random_words(2 * count);
  const size_t side = edges.size();
  const auto a = tabulate<u64>(count, [&](u32 i) { return i < side * side ? edges[i / side] : random[i]; });
  const auto b = tabulate<u64>(count, [&](u32 i) { return i < side * side ? edges[i % side] : random[count + i]; });

  for (const NamedFunction& function : functions) {
    const std::string kernel = std::string("call_") + function.name;
    INFO(kernel);
    const Buffer<u64> out(count);
    module.run(kernel.c_str(), {blocks, threads}, Buffer(a), Buffer(b), out);
    check_each(out, [&](u32 i) { return function.host(a[i], b[i]); });
  }
}

}  // namespace pk::test::kernels
