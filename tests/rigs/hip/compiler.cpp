// Stands in for polykern-compiler, and adds to each AMD code object its twin for HIP_RIG_TARGET.
#include <polykern/polykern.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <iostream>
#include <sstream>

#include "format/protocol.hpp"
#include "twin.hpp"

namespace pk::hip_rig {
namespace {

std::string read_all(const std::istream& stream) { return (std::ostringstream() << stream.rdbuf()).str(); }

// If the compiler dies, this program dies in the same way, so that the core learns why.
format::Reply run_compiler(const format::Request& request) {
  const auto path_of = [](int file) { return "/proc/self/fd/" + std::to_string(file); };
  const int input = memfd_create("request", MFD_CLOEXEC);
  const int output = memfd_create("reply", MFD_CLOEXEC);
  std::ofstream(path_of(input)) << format::encode(request);
  if (fork() == 0) {
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    execl(std::getenv("HIP_RIG_COMPILER"), "polykern-compiler", nullptr);
    std::perror("HIP_RIG_COMPILER");
    _exit(1);
  }
  int status = 0;
  wait(&status);
  if (WIFSIGNALED(status)) raise(WTERMSIG(status));
  if (status != 0) _exit(WEXITSTATUS(status));
  return format::decode_reply(read_all(std::ifstream(path_of(output))));
}

bool is_for_hip(std::string_view target) { return target.starts_with("hip"); }

format::Reply compile(format::Request request) {
  format::Reply reply = run_compiler(request);
  const bool is_native = request.format == PK_FORMAT_NATIVE && std::ranges::any_of(request.targets, is_for_hip);
  const bool has_image = std::ranges::any_of(reply.images, is_for_hip, &format::Image::target);
  // The pieces of split code get their twins when they are finished.
  if (reply.code != PK_SUCCESS || request.splits || !(is_native || has_image)) return reply;

  request.targets = {std::getenv("HIP_RIG_TARGET")};
  request.format = PK_FORMAT_BUNDLE;
  // The CPU's checks of pointers would take a launch field that AMD's code lacks.
  request.flags &= ~uint64_t{PK_COMPILE_DEBUG};
  format::Reply second = run_compiler(request);
  if (second.code != PK_SUCCESS) return second;
  const format::Image& twin = second.images.at(0);
  if (is_native) reply.output = with_twin(reply.output, {twin, twin.kernels});
  for (format::Image& image : reply.images) {
    if (!is_for_hip(image.target)) continue;
    image.codes.at(0) = with_twin(image.codes.at(0), {twin, image.kernels});
    image.fault_sites = twin.fault_sites;
  }
  return reply;
}

}  // namespace
}  // namespace pk::hip_rig

int main() {
  try {
    std::cout << pk::format::encode(pk::hip_rig::compile(pk::format::decode_request(pk::hip_rig::read_all(std::cin))));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
