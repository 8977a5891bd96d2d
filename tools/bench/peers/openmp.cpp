// The barrier-free kernels as plain loops, under OpenMP at -O3.
#include <algorithm>
#include <cstring>

#include "peers/peers.hpp"

// What -march=native would give on whichever machine runs the program.
#if defined(__x86_64__) && !defined(__clang__)
#define PK_FOR_EACH_LEVEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PK_FOR_EACH_LEVEL
#endif

namespace pk::bench {
namespace {

PK_FOR_EACH_LEVEL void saxpy_span(int count, float scale, const float* __restrict x, float* __restrict y) {
  for (int index = 0; index < count; ++index) y[index] += scale * x[index];
}

void saxpy(int count, float scale, const float* x, float* y) {
  constexpr int span = 16384;
#pragma omp parallel for schedule(static)
  for (int start = 0; start < count; start += span) {
    saxpy_span(std::min(span, count - start), scale, x + start, y + start);
  }
}

PK_FOR_EACH_LEVEL void stencil_row(int side, const float* __restrict in, float* __restrict out) {
  for (int x = 1; x < side - 1; ++x) out[x] = 0.2F * (in[x] + in[x - 1] + in[x + 1] + in[x - side] + in[x + side]);
}

void stencil(int side, const float* in, float* out) {
#pragma omp parallel for schedule(static)
  for (int y = 1; y < side - 1; ++y) stencil_row(side, in + y * side, out + y * side);
}

class Loop final : public Launch {
 public:
  explicit Loop(Call call) : call_(std::move(call)) {}

  void enqueue() override {
    if (call_.kernel == "saxpy") {
      saxpy(value<int>(0), value<float>(1), array(2), array(3));
    } else if (call_.kernel == "stencil") {
      stencil(value<int>(0), array(1), array(2));
    } else {
      not_offered();
    }
  }

 private:
  template <class Scalar>
  Scalar value(size_t index) const {
    Scalar result;
    std::memcpy(&result, call_.arguments[index].bytes(), sizeof result);
    return result;
  }

  float* array(size_t index) const { return static_cast<float*>(call_.arguments[index].memory.get()); }

  Call call_;
};

class OpenMp final : public Runtime {
 public:
  OpenMp() : Runtime("OpenMP") {}

  std::unique_ptr<Launch> bind(const Call& call) override { return std::make_unique<Loop>(call); }
  void wait() override {}

  Memory allocate(uint64_t size) override {
    constexpr std::align_val_t alignment{256};
    return {operator new(size, alignment), [](void* memory) { operator delete(memory, alignment); }};
  }

  void write(const Memory& memory, const void* source, uint64_t size) override {
    std::memcpy(memory.get(), source, size);
  }

  void read(const Memory& memory, uint64_t offset, void* destination, uint64_t size) override {
    std::memcpy(destination, static_cast<std::byte*>(memory.get()) + offset, size);
  }

  void copy(const Memory& destination, uint64_t offset, const Memory& source, uint64_t size) override {
    std::memcpy(static_cast<std::byte*>(destination.get()) + offset, source.get(), size);
  }
};

}  // namespace

std::unique_ptr<Runtime> open_openmp() { return std::make_unique<OpenMp>(); }

}  // namespace pk::bench
