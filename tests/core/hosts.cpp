// polykern-hosts LIBPOLYKERN LIBLLVM [WORD]
// What a host program may do around the library, each in a process of its own, on the device that
// POLYKERN_BACKEND names. WORD picks the cases that have it in their name.
#include <dlfcn.h>
#include <polykern/polykern.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

const char* library_path = nullptr;
const char* llvm_path = nullptr;
void* library = nullptr;

// Unlike 0, no library that ends the process would pick it.
constexpr int passed = 7;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

void* load(const char* path, int scope) {
  void* loaded = dlopen(path, RTLD_NOW | scope);
  if (loaded == nullptr) throw std::runtime_error(dlerror());
  return loaded;
}

template <class Function>
Function* find(void* in, const char* name) {
  void* found = dlsym(in, name);
  require(found != nullptr, name);
  return reinterpret_cast<Function*>(found);
}

#define LOADED(name) find<decltype(name)>(library, #name)

void ok(pk_status status) {
  if (status != PK_OK) throw std::runtime_error(LOADED(pk_status_message)(status));
}

// Nothing is released, as in a host that leaves that to the exit.
struct Work {
  static constexpr uint32_t count = 64'000;

  Work() {
    if (library == nullptr) library = load(library_path, RTLD_GLOBAL);
    constexpr const char* source = R"(
      __global__ void add(unsigned* out) { out[blockIdx.x * 256 + threadIdx.x] += blockIdx.x * 256 + threadIdx.x; })";
    pk_module module = nullptr;
    ok(LOADED(pk_device_open)(nullptr, &device));
    ok(LOADED(pk_queue_create)(device, &queue));
    ok(LOADED(pk_module_from_source)(device, source, nullptr, &module));
    ok(LOADED(pk_module_get_kernel)(module, "add", &kernel));
    ok(LOADED(pk_buffer_create)(device, PK_MEMORY_DEVICE, count * sizeof count, &buffer));
    ok(LOADED(pk_buffer_fill)(queue, buffer, 0, PK_WHOLE_SIZE, "", 1));
  }

  Work& launch(int times) {
    const pk_launch_config config = LOADED(pk_launch_config_1d)(count / 256, 256);
    const pk_arg out = LOADED(pk_arg_buffer)(buffer);
    for (; times > 0; --times, ++launches) ok(LOADED(pk_launch)(queue, kernel, &config, &out, 1));
    return *this;
  }

  void check() const {
    uint32_t last = 0;
    ok(LOADED(pk_buffer_read)(queue, buffer, (count - 1) * sizeof last, &last, sizeof last));
    require(last == launches * (count - 1), "the result is wrong");
  }

  pk_device device = nullptr;
  pk_queue queue = nullptr;
  pk_kernel kernel = nullptr;
  pk_buffer buffer = nullptr;
  uint32_t launches = 0;
};

// The child runs its exit handlers, and a hang ends as a failure.
bool passes_after_fork(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    try {
      body();
    } catch (const std::exception& error) {
      std::printf("%s\n", error.what());
      std::exit(1);
    }
    std::exit(passed);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) std::printf("%s\n", strsignal(WTERMSIG(status)));
  return WIFEXITED(status) && WEXITSTATUS(status) == passed;
}

void fork_before_opening() {
  library = load(library_path, RTLD_LOCAL);
  require(passes_after_fork([] { Work().launch(1).check(); }), "the child failed");
  Work().launch(1).check();
}

void fork_with_work_in_flight() {
  Work work;
  pk_device_info info{.struct_size = sizeof info};
  ok(LOADED(pk_device_get_info)(work.device, &info));
  const auto works_or_is_refused = [&](const std::function<void()>& use) {
    try {
      use();
    } catch (const std::runtime_error& error) {
      if (info.kind == PK_DEVICE_CPU || std::strstr(error.what(), "forked") == nullptr) throw;
    }
  };
  work.launch(20);
  require(passes_after_fork([&] {
            works_or_is_refused([&] { work.launch(1).check(); });
            works_or_is_refused([] { Work().launch(1).check(); });
            ok(LOADED(pk_buffer_release)(work.buffer));
            ok(LOADED(pk_queue_release)(work.queue));
          }),
          "the child failed");
  work.launch(1).check();
}

void exit_with_work_in_flight() {
  // Made before the driver starts, so destroyed after it has shut down.
  static struct Static {
    ~Static() { LOADED(pk_buffer_release)(buffer); }
    pk_buffer buffer = nullptr;
  } late;
  Work own;
  own.launch(1).check();
  late.buffer = own.launch(200).buffer;
  const auto launch_until_refused = [](Work work) {
    try {
      for (;;) work.launch(1).check();
    } catch (const std::runtime_error& error) {
      if (std::strstr(error.what(), "exiting") == nullptr) {
        std::fprintf(stderr, "%s\n", error.what());
        _exit(1);
      }
    }
    LOADED(pk_queue_release)(work.queue);
    LOADED(pk_device_release)(work.device);
  };
  for (int thread = 0; thread < 3; ++thread) std::thread(launch_until_refused, Work()).detach();
}

void unload_and_reload() {
  for (int round = 0; round < 3; ++round) {
    Work work;
    work.launch(1).check();
    work.launch(50);
    require(dlclose(library) == 0, "dlclose failed");
    library = nullptr;
  }
}

// Through LLVM's C interface, with its symbols where every later library looks first.
void compile_with_other_llvm() {
  void* llvm = load(llvm_path, RTLD_GLOBAL);
  for (const std::string part : {"TargetInfo", "Target", "TargetMC", "AsmPrinter"}) {
    find<void()>(llvm, ("LLVMInitializeX86" + part).c_str())();
  }
  const std::string text = "define i32 @answer() { ret i32 42 }";
  void* source = find<void*(const char*, size_t, const char*)>(llvm, "LLVMCreateMemoryBufferWithMemoryRangeCopy")(
      text.data(), text.size(), "answer");
  void* context = find<void*()>(llvm, "LLVMContextCreate")();
  void* module = nullptr;
  void* engine = nullptr;
  char* error = nullptr;
  require(find<int(void*, void*, void**, char**)>(llvm, "LLVMParseIRInContext")(context, source, &module, &error) == 0,
          "LLVM did not parse");
  require(find<int(void**, void*, unsigned, char**)>(llvm, "LLVMCreateJITCompilerForModule")(&engine, module, 2,
                                                                                             &error) == 0,
          "LLVM did not compile");
  const uint64_t answer = find<uint64_t(void*, const char*)>(llvm, "LLVMGetFunctionAddress")(engine, "answer");
  require(answer != 0 && reinterpret_cast<int (*)()>(answer)() == 42, "LLVM's result is wrong");
}

// Drivers bring LLVMs of their own, so all are started.
void other_llvm_first() {
  compile_with_other_llvm();
  library = load(library_path, RTLD_GLOBAL);
  uint32_t count = 0;
  ok(LOADED(pk_backend_get_count)(&count));
  for (uint32_t backend = 0; backend < count; ++backend) {
    pk_backend_info info{.struct_size = sizeof info};
    ok(LOADED(pk_backend_get_info)(backend, &info));
    require(info.device_count > 0 || info.problem != nullptr, "a backend has neither a device nor a reason");
  }
  Work().launch(1).check();
  compile_with_other_llvm();
}

void other_llvm_last() {
  Work().launch(1).check();
  compile_with_other_llvm();
  Work().launch(1).check();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return std::fputs("usage: polykern-hosts LIBPOLYKERN LIBLLVM [WORD]\n", stderr), 2;
  library_path = argv[1];
  llvm_path = argv[2];
  // At exit, Vulkan's validation layer waits for threads that a forked child does not have, and frees
  // what other threads still use before any handler of ours can stop them.
  unsetenv("VK_INSTANCE_LAYERS");
  const std::pair<const char*, void (*)()> cases[] = {
      {"a fork before the device is opened", fork_before_opening},
      {"a fork with work in flight", fork_with_work_in_flight},
      {"exit with work in flight, busy threads and a static buffer", exit_with_work_in_flight},
      {"unloading and reloading with work in flight", unload_and_reload},
      {"another LLVM that is loaded first", other_llvm_first},
      {"another LLVM that is loaded last", other_llvm_last}};
  int passes = 0;
  int failures = 0;
  for (const auto& [name, body] : cases) {
    if (argc > 3 && std::strstr(name, argv[3]) == nullptr) continue;
    const bool holds = passes_after_fork(body);
    std::printf("%s: %s\n", holds ? "ok" : "FAILED", name);
    ++(holds ? passes : failures);
  }
  std::printf("%d passed, %d failed\n", passes, failures);
  return failures != 0 ? 1 : 0;
}
