#include "random_kernels/reference.hpp"

#include <dlfcn.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "support/process.hpp"

namespace pk::test::random {
namespace {

// What the built library and the scheduler share. The text below declares it again.
struct Host {
  std::array<uint32_t, 3> thread_index, block_index, block_size;
  uint32_t (*barrier)(bool predicate);
  uint32_t (*gather)(uint32_t mask, uint64_t value, uint64_t* values);
};

constexpr const char* host_builtins = R"(
#define __device__
#define __global__
#define __shared__ static
#define DYNAMIC_SHARED(name) static u64 name[1024]
#define threadIdx host.thread_index
#define blockIdx host.block_index
#define blockDim host.block_size
#define __syncthreads_count host.barrier
#define __syncthreads() host.barrier(false)
#define __syncwarp(mask) __ballot_sync(mask, false)
#define SHUFFLE(mode) template <class T> T __shfl##mode##_sync(u32 mask, T value, u32 n, u32 width) { \
  u64 values[32] = {};                                                                                \
  host.gather(mask, value, values);                                                                   \
  return values[source##mode((threadIdx.y * blockDim.x + threadIdx.x) % 32, n, width)]; }
)";

constexpr const char* host_functions = R"(
struct Host {
  struct { u32 x, y, z; } thread_index, block_index, block_size;
  u32 (*barrier)(bool predicate);
  u32 (*gather)(u32 mask, u64 value, u64* values);
} host;
u32 __ballot_sync(u32 mask, bool predicate) {
  u64 values[32] = {};
  u32 present = host.gather(mask, predicate, values), result = 0;
  for (u32 lane = 0; lane < 32; ++lane) result |= u32(values[lane]) << lane;
  return result & present;
}
bool __any_sync(u32 mask, bool predicate) { return __ballot_sync(mask, predicate) != 0; }
bool __all_sync(u32 mask, bool predicate) { return __ballot_sync(mask, !predicate) == 0; }
SHUFFLE() SHUFFLE(_up) SHUFFLE(_down) SHUFFLE(_xor)
template <class T> void atomicAdd(T* x, T value) { *x += value; }
template <class T> void atomicXor(T* x, T value) { *x ^= value; }
template <class T> void atomicMax(T* x, T value) { *x = larger(*x, value); }
)";

using Entry = void (*)(uint64_t* out, const uint32_t* in, uint64_t argument);

enum class State { ready, at_barrier, at_warp_operation, done };

struct Fibre {
  ucontext_t context;
  State state = State::ready;
  uint32_t mask = 0;
  uint64_t value = 0;
  uint64_t* values = nullptr;
  uint32_t result = 0;
};

// Runs one block. Each thread goes on until it has to wait.
class Block {
 public:
  Block(Host& host, Entry entry, const Kernel& kernel, uint64_t* out)
      : host_(host), entry_(entry), kernel_(kernel), out_(out), fibres_(kernel.threads()) {
    running = this;
    host.barrier = [](bool predicate) { return running->wait(State::at_barrier, 0, predicate, nullptr); };
    host.gather = [](uint32_t mask, uint64_t value, uint64_t* values) {
      return running->wait(State::at_warp_operation, mask, value, values);
    };
    for (size_t t = 0; t < fibres_.size(); ++t) prepare(fibres_[t].context, &stacks_[t * stack_size]);
  }

  void run(bool backwards) {
    const auto threads = static_cast<uint32_t>(fibres_.size());
    do {
      for (uint32_t i = 0; i < threads; ++i) resume(backwards ? threads - 1 - i : i);
    } while (release_warps() || release_barrier());
    if (count(State::done) != threads) throw std::runtime_error(kernel_.name + " deadlocks on the host");
  }

 private:
  static constexpr size_t stack_size = 1 << 16;
  static inline Block* running = nullptr;

  void prepare(ucontext_t& context, char* stack) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = stack, .ss_size = stack_size};
    context.uc_link = &scheduler_;
    makecontext(
        &context,
        [] {
          running->entry_(running->out_, running->kernel_.input.data(), running->kernel_.argument);
          running->current_->state = State::done;
        },
        0);
  }

  void resume(uint32_t thread) {
    current_ = &fibres_[thread];
    host_.thread_index = {thread % kernel_.block[0], thread / kernel_.block[0], 0};
    if (current_->state == State::ready) swapcontext(&scheduler_, &current_->context);
  }

  uint32_t wait(State state, uint32_t mask, uint64_t value, uint64_t* values) {
    current_->state = state;
    current_->mask = mask;
    current_->value = value;
    current_->values = values;
    swapcontext(&current_->context, &scheduler_);
    return current_->result;
  }

  uint32_t count(State state) const { return static_cast<uint32_t>(std::ranges::count(fibres_, state, &Fibre::state)); }

  bool release_warps() {
    for (size_t thread = 0; thread < fibres_.size(); ++thread) {
      if (fibres_[thread].state == State::at_warp_operation) release_lanes(thread - thread % 32, fibres_[thread].mask);
    }
    return count(State::ready) != 0;
  }

  void release_lanes(size_t first, uint32_t mask) {
    std::vector<Fibre*> members;
    uint64_t values[32] = {};
    uint32_t present = 0;
    for (size_t lane = 0; lane < 32 && first + lane < fibres_.size(); ++lane) {
      Fibre& fibre = fibres_[first + lane];
      if ((mask >> lane & 1) == 0 || fibre.state == State::done) continue;
      if (fibre.state != State::at_warp_operation || fibre.mask != mask) return;
      members.push_back(&fibre);
      values[lane] = fibre.value;
      present |= 1u << lane;
    }
    for (Fibre* fibre : members) {
      std::ranges::copy(values, fibre->values);
      fibre->result = present;
      fibre->state = State::ready;
    }
  }

  bool release_barrier() {
    if (count(State::at_barrier) == 0 || count(State::at_warp_operation) != 0) return false;
    const auto votes = std::ranges::count_if(
        fibres_, [](const Fibre& fibre) { return fibre.state == State::at_barrier && fibre.value != 0; });
    for (Fibre& fibre : fibres_) {
      if (fibre.state == State::done) continue;
      fibre.result = static_cast<uint32_t>(votes);
      fibre.state = State::ready;
    }
    return true;
  }

  Host& host_;
  Entry entry_;
  const Kernel& kernel_;
  uint64_t* out_;
  std::vector<Fibre> fibres_;
  std::unique_ptr<char[]> stacks_ = std::make_unique_for_overwrite<char[]>(fibres_.size() * stack_size);
  Fibre* current_ = nullptr;
  ucontext_t scheduler_{};
};

}  // namespace

Reference::Reference(const std::string& source) : library_(nullptr, dlclose) {
  const ScratchDirectory folder;
  folder.write("kernels.cpp", std::string(host_builtins) + prelude + host_functions + source);
  const char* compiler = std::getenv("CXX");
  // A trap marks undefined behaviour that the generator let through.
  const ProcessResult result =
      run_process({compiler != nullptr ? compiler : "c++", "-std=c++20", "-w", "-shared", "-fPIC",
                   "-fno-strict-aliasing", "-fsanitize=shift,integer-divide-by-zero,signed-integer-overflow",
                   "-fsanitize-undefined-trap-on-error", "kernels.cpp", "-o", "kernels.so"},
                  folder.path());
  if (result.status != 0) throw std::runtime_error("the host compiler failed: " + result.errors);
  library_.reset(dlopen((folder.path() + "/kernels.so").c_str(), RTLD_NOW));
  if (!library_) throw std::runtime_error(dlerror());
}

std::vector<uint64_t> Reference::run(const Kernel& kernel) const {
  Host& host = *static_cast<Host*>(dlsym(library_.get(), "host"));
  const auto entry = reinterpret_cast<Entry>(dlsym(library_.get(), kernel.name.c_str()));
  host.block_size = {kernel.block[0], kernel.block[1], 1};
  const auto run_in_order = [&](bool backwards) {
    std::vector<uint64_t> out(kernel.output_words());
    for (uint32_t i = 0; i < kernel.blocks; ++i) {
      host.block_index = {backwards ? kernel.blocks - 1 - i : i, 0, 0};
      Block(host, entry, kernel, out.data()).run(backwards);
    }
    return out;
  };
  std::vector<uint64_t> out = run_in_order(false);
  if (out != run_in_order(true)) throw std::runtime_error(kernel.name + " has a race");
  return out;
}

}  // namespace pk::test::random
