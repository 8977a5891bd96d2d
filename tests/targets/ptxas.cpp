#include "support/harness.hpp"
#include "targets/images.hpp"

namespace pk::test {

TEST_CASE("ptxas assembles every test kernel") {
  for_each_image("cuda:sm_90", [](const format::Image& image) {
    // Its optimiser takes most of its time, and finds no errors.
    run_checker({POLYKERN_PTXAS, "--gpu-name=sm_90", "--opt-level=0", "{}"}, image.codes.at(0));
  });
}

TEST_CASE("ptxas assembles atomics of each scope and order for the oldest architecture and a new one") {
  const char* source = R"(
    template <class T> __device__ void update(T* p) {
      p[0] = __atomic_fetch_add(p + 1, p[2], __ATOMIC_ACQ_REL) + __atomic_fetch_sub(p + 3, 1, __ATOMIC_SEQ_CST) +
             __atomic_fetch_max(p + 4, 5, __ATOMIC_RELEASE) + __atomic_fetch_min(p + 5, 5, __ATOMIC_ACQUIRE);
      if constexpr (__is_integral(T))
        p[6] = __atomic_fetch_and(p + 7, 5, __ATOMIC_ACQ_REL) + __atomic_exchange_n(p + 8, 5, __ATOMIC_SEQ_CST);
    }
    template <class... T> __device__ void update_each(void** p) { (update((T*)*p++), ...); }
    __global__ void k(void** p, unsigned* q) {
      update_each<char, short, int, unsigned, long, unsigned long, float, double, _Float16, __bf16>(p);
      __shared__ unsigned s[9];
      update(s);
      atomicInc_block(q, atomicDec_system(q + 1, atomicCAS_block(q + 2, s[0], 1)));
    })";
  // ptxas holds the code to the architecture that the code names, also one that it no longer builds for.
  for (const char* target : {"cuda:sm_70", "cuda:sm_90"})
    run_checker({POLYKERN_PTXAS, "--gpu-name=sm_90", "{}"}, compile_to(source, target, PK_FORMAT_ASSEMBLY));
}

}  // namespace pk::test
