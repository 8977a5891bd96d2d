// polykern-bench-start: the new process of the latency rows. It is not linked to Polykern, so that
// the drivers' side does not pay for loading it. It prints "done", or what went wrong.
//
//   load LIBRARY             loads Polykern
//   run LIBRARY [SOURCE...]  also compiles each source, and then runs a kernel and reads its result
//   cuda|vulkan DEVICE       starts that driver alone, up to a device with a queue
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <span>

#include "peers/library.hpp"
#include "peers/peers.hpp"

namespace pk::bench {
namespace {

std::optional<Library> polykern;

const Library& library() { return *polykern; }

void check(pk_status status) {
  if (status != PK_OK) throw std::runtime_error(PK_LOADED(pk_status_message)(status));
}

void run(std::span<char*> sources) {
  pk_device device = nullptr;
  pk_queue queue = nullptr;
  pk_module module = nullptr;
  pk_kernel kernel = nullptr;
  pk_buffer buffer = nullptr;
  int result = 0;
  check(PK_LOADED(pk_device_open)(nullptr, &device));
  for (const char* source : sources) check(PK_LOADED(pk_module_from_source)(device, source, nullptr, &module));
  check(PK_LOADED(pk_queue_create)(device, &queue));
  check(PK_LOADED(pk_module_from_source)(device, "__global__ void answer(int* out) { *out = 42; }", nullptr, &module));
  check(PK_LOADED(pk_module_get_kernel)(module, "answer", &kernel));
  check(PK_LOADED(pk_buffer_create)(device, PK_MEMORY_DEVICE, sizeof result, &buffer));
  const pk_launch_config config = PK_LOADED(pk_launch_config_1d)(1, 1);
  const pk_arg argument = PK_LOADED(pk_arg_buffer)(buffer);
  check(PK_LOADED(pk_launch)(queue, kernel, &config, &argument, 1));
  check(PK_LOADED(pk_buffer_read)(queue, buffer, 0, &result, sizeof result));
  if (result != 42) throw std::runtime_error("the kernel's result is wrong");
}

[[noreturn]] void finish(const char* reply) {
  std::fputs(reply, stdout);
  std::fflush(stdout);
  _exit(0);
}

[[noreturn]] void start(std::span<char*> arguments) {
  if (arguments.size() < 2) throw std::runtime_error("polykern-bench runs this program");
  const std::string_view mode = arguments[0];
  std::unique_ptr<Runtime> driver;
  if (mode == "cuda") {
    driver = open_cuda(arguments[1], {}, {});
  } else if (mode == "vulkan") {
    driver = open_vulkan(arguments[1]);
  } else {
    polykern = Library{arguments[1]};
    if (mode == "run") run(arguments.subspan(2));
  }
  finish("done");
}

}  // namespace
}  // namespace pk::bench

int main(int argc, char** argv) {
  try {
    pk::bench::start({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    pk::bench::finish(error.what());
  }
}
