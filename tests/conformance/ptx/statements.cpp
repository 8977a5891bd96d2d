// How inline PTX is written: blocks, registers, guards, branches and operands, and the errors for the rest.
#include "conformance/ptx/instructions.hpp"

namespace pk::test::ptx {
namespace {

TEST_SUITE_BEGIN("ptx");

TEST_CASE("inline PTX has blocks, registers, guards, labels and immediate operands") {
  const char* source = R"ptx(
    __device__ u32 triangle(u32 n) {
      u32 sum;
      asm("{ .reg .pred %%done; .reg .u32 left;  // counts down\n"
          "  mov.u32 left, %1; mov.u32 %0, 0;\n"
          "again%=: setp.eq.u32 %%done, left, 0; @%%done bra end%=; /* one round; of many */\n"
          "  add.u32 %0, %0, left; sub.u32 left, left, 1; bra again%=;\n"
          "end%=: }" : "=&r"(sum) : "r"(n));
      return sum;
    }
    __device__ u32 shadowed(u32 x) {
      asm("{ .reg.b32 t, r<2>; mov.b32 t, 0x10; { .reg .b32 t; mov.b32 t, 010; add.s32 r0, t, -1; }"
          "  mad.lo.s32 r1, t, r0, 0b11U; add.u32 %0, %0, r1; }" : "+r"(x));
      return x;
    }
    template <int bits> __device__ u32 narrowed(u32 x) {
      asm("cvt.u32.u%1 %0, %0; add.s32 %0, %0, %2;" : "+r"(x) : "n"(bits), "n"(-bits));
      return x;
    }
    __device__ u32 guarded(u32 x) {
      asm("{ .reg .pred p, q; setp.gt.u32 p, %0, 3; setp.lt.and.u32 q, %0, 2, !p; @!p add.u32 %0, %0, WARP_SZ; @q neg.s32 %0, %0; }"
          : "+r"(x));
      return x;
    }
    __device__ u32 swapped(u32 x) {
      asm("{ .reg .v2 .b16 v; mov.b32 {v.x, v.y}, %0; mov.b32 %0, {v.y, v.x}; }" : "+r"(x));
      return x;
    }
    __device__ u32 untouched(u32 x) {
      u32 y = x + 1;
      asm volatile("" : "+r"(x), "+r"(y));
      asm volatile("// a comment");
      return x * y;
    }
    __global__ void run(u32* out) {
      const u32 i = threadIdx.x;
      const u32 results[] = {triangle(i) + triangle(2), shadowed(i), narrowed<8>(i * 100), guarded(i), swapped(i), untouched(i)};
      for (int j = 0; j < 6; ++j) out[i * 6 + j] = results[j];
    })ptx";
  const Buffer<u32> out(8 * 6);
  compile(source).run("run", {1, 8}, out);
  check_each(out, [](u32 index) {
    const u32 i = index / 6;
    const u32 guarded = i > 3 ? i : i < 2 ? -(i + 32) : i + 32;
    return std::array{i * (i + 1) / 2 + 3, i + 16 * 7 + 3, i * 100 % 256 - 8, guarded, i << 16, i * (i + 1)}[index % 6];
  });
}

TEST_CASE("PTX's carry flag and registers last from one statement to the next") {
  const char* source = R"ptx(
    __device__ u32 add_first(u32 a, u32 b) { asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
    __device__ u32 add_next(u32 a, u32 b) { asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(a) : "r"(b)); return a; }
    __noinline__ __device__ void add_wide(u32* sum, const u32* term) {
      sum[0] = add_first(sum[0], term[0]);
      #pragma unroll
      for (int i = 1; i < 4; ++i) sum[i] = add_next(sum[i], term[i]);
    }
    __global__ void run(u32* sums, const u32* terms, u32* chosen) {
      add_wide(sums + 4 * threadIdx.x, terms + 4 * threadIdx.x);
      u32 value = 7;
      asm volatile("{ .reg .pred is_odd;");
      asm volatile("setp.ne.u32 is_odd, %0, 0;" :: "r"(threadIdx.x % 2));
      asm volatile("@is_odd mov.u32 %0, 9;" : "+r"(value));
      asm volatile("}");
      chosen[threadIdx.x] = value;
    })ptx";
  constexpr size_t count = 32;
  std::vector<u64> words = random_words(4 * count);
  std::fill_n(words.begin(), 6, ~0ULL);
  const Buffer<u64> sums(std::vector(words.begin(), words.begin() + 2 * count));
  const Buffer<u32> chosen(count);
  compile(source).run("run", {1, count}, sums, Buffer<u64>(std::vector(words.begin() + 2 * count, words.end())),
                      chosen);
  check_each(sums, [&](u32 index) {
    const auto wide = [&](size_t first) { return __uint128_t{words[first + 1]} << 64 | words[first]; };
    return (wide(index & ~1U) + wide(2 * count + (index & ~1U))) >> index % 2 * 64;
  });
  check_each(chosen, [](u32 i) { return i % 2 != 0 ? 9 : 7; });
}

TEST_CASE("PTX's exit ends a thread, and its trap is a fault") {
  const Module module = compile(R"(
    __noinline__ __device__ void leave_if(bool condition) { if (condition) asm volatile("exit;"); }
    __global__ void run(u32* out) { out[threadIdx.x] = 1; leave_if(threadIdx.x % 3 == 0); out[threadIdx.x] = 2; }
    __global__ void stop() { asm volatile("trap;"); })");
  const Buffer<u32> out(40);
  module.run("run", {1, 40}, out);
  check_each(out, [](u32 i) { return i % 3 == 0 ? 1 : 2; });
  // NVIDIA's own would leave the device unusable.
  if (!backend_is("cuda")) fails(module.try_run("stop", {1, 1}), PK_ERROR_KERNEL_FAULT, {"trap", ":4"});
}

std::string kernel_with(const std::string& statement) {
  return "__global__ void run(unsigned* out) {\n" + statement + "\n}";
}

// It needs no device, so it runs only once, like the test of instruction sets below.
TEST_CASE("PTX that has no translation is an error that names it" * only_if(is_cpu_backend)) {
  const auto refused = [](const std::string& statement, std::string_view named) {
    CAPTURE(statement);
    const std::string text = kernel_with(statement);
    const pk_source source{"kernel.cu", text.c_str()};
    const char* target = "vulkan";
    pk_blob blob = nullptr;
    fails(pk_compile(&source, 1, nullptr, &target, 1, PK_FORMAT_NATIVE, &blob), PK_ERROR_COMPILE,
          {"kernel.cu:2", named});
  };
  const auto with_result = [](const std::string& text) { return "asm volatile(\"" + text + R"(" : "+r"(*out));)"; };
  refused(R"(asm volatile("wgmma.fence.sync.aligned;");)", "`wgmma.fence.sync.aligned` works only on the cuda backend");
  refused(with_result("add.wide.u32 %0, %0, 1;"), "`add.wide.u32`");
  refused(with_result("mov.u32 %0, %%smid;"), "`%smid`");
  refused(with_result("add.u32 %0, 1;"), "`add.u32` with 1 source");
  refused(with_result("add.u32 %0, typo, 1;"), "`typo`");
  refused(with_result("add.u32 %0, %0 1;"), "`1` where `;` should be");
  refused(with_result("ld.v2.u32 %0, [0];"), "vector of 2");
  refused(with_result("bra elsewhere;"), "`elsewhere`");
  refused(with_result(".shared .b32 tile[4];"), "`.shared.b32`");
  refused("*out = __nvvm_read_ptx_sreg_pm0();", "`%pm0`");
  refused("__nvvm_barrier_cluster_wait();", "nvvm.barrier.cluster.wait");
}

TEST_CASE("PTX that a target never reaches may be anything") {
  const char* source = R"(
    __device__ u32 pick(bool native) { u32 unit = 5; if (native) asm volatile("mov.u32 %0, %%smid;" : "=r"(unit)); return unit; }
    __global__ void run(u32* out) { *out = pick(false) + (__CUDA_ARCH__ >= 700); })";
  const Buffer<u32> out(1);
  compile(source).run("run", {1, 1}, out);
  check_values(out, {6});
}

TEST_CASE("a CUDA target has its whole instruction set, and the others are like sm_80" * only_if(is_cpu_backend)) {
  const auto text_for = [](const std::string& statement, const char* target) {
    return compile_to(kernel_with(statement).c_str(), target, PK_FORMAT_ASSEMBLY);
  };
  const auto holds = [](const std::string& text, const char* part) { return text.find(part) != std::string::npos; };
  const char* reduction = "*out = __nvvm_redux_sync_add(*out, ~0u);";
  CHECK(holds(text_for(reduction, "cuda:sm_80"), "redux.sync.add"));
  CHECK(holds(text_for("*out = __reduce_max_sync(~0u, *out);", "cuda:sm_80"), "redux.sync.max.u32"));
  CHECK(holds(text_for(reduction, "cuda:sm_70"), "shfl.sync"));
  CHECK(holds(text_for("__nvvm_fence_sc_cluster();", "cuda:sm_90"), "fence.sc.cluster"));
  const std::string specific = text_for(R"(
      #if __CUDA_ARCH_SPECIFIC__ == 900 && defined(__CUDA_ARCH_FEAT_SM90_ALL)
      asm volatile("wgmma.fence.sync.aligned; fence.acquire.gpu;");
      #endif)",
                                        "cuda:sm_90a");
  for (const char* part : {"wgmma.fence", ".target sm_90a", ".version 8.8"}) CHECK(holds(specific, part));
  CHECK(holds(text_for("*out = 1;", "cuda:sm_70"), ".version 7.1"));
  for (const char* target : {"cpu", "hip:gfx942", "level_zero", "vulkan"})
    CHECK(!text_for("static_assert(__CUDA_ARCH__ == 800);", target).empty());
}

bool is_sm90() { return own_target() == "cuda:sm_90"; }

TEST_CASE("a CUDA device runs its own instructions, and PTX whose version is newer than its driver" *
          only_if(is_sm90)) {
  const std::string source = kernel_with(R"(asm volatile("wgmma.fence.sync.aligned;"); out[threadIdx.x] = 3;)");
  const Buffer<u32> out(128);
  Module(source, {.portable = false}).run("run", {1, 128}, out);
  check_each(out, [](u32) { return 3; });

  std::string text = compile_to(kernel_with(R"(asm volatile("// own");)").c_str(), "cuda:sm_70", PK_FORMAT_NATIVE);
  text.replace(text.find(".version 8.8"), 12, ".version 99.0");
  pk_module module = nullptr;
  ok(pk_module_from_native(device(), text.data(), text.size(), &module));
  ok(pk_module_release(module));
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::ptx
