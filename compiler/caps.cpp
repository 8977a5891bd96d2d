#include "compiler/caps.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "compiler/failure.hpp"
#include "format/limits.hpp"

namespace pk::compiler {
namespace {

// The core has already refused a malformed setting.
uint32_t value_of(const support::NumberSetting& setting) { return setting.read().value_or(setting.usual); }

void lower_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

// Zero stops it.
void set_processor_timer(double seconds) {
  constexpr time_t million = 1'000'000;
  const auto microseconds = static_cast<time_t>(seconds * million);
  const itimerval timer{.it_value = {microseconds / million, microseconds % million}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

struct {
  uintptr_t top = 0;
  uintptr_t size = 0;
  std::string reply;  // encoded beforehand, as the stack may run out inside malloc
} stack;

void answer_full_stack(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  constexpr uintptr_t largest_frame = 1 << 20;
  if (stack.top - reinterpret_cast<uintptr_t>(fault->si_addr) < stack.size + largest_frame) finish_encoded(stack.reply);
  raise(SIGSEGV);
}

}  // namespace

void cap_resources() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_DATA, rlim_t{value_of(format::compile_memory_mib)} << 20);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { _exit(format::past_memory_cap); });
  llvm::install_out_of_memory_new_handler();
  std::signal(SIGPROF, [](int) { _exit(format::past_parse_cap); });
  // For a host that died before this ran. It counts processor time, so a suspended job can resume.
  std::signal(SIGXCPU, [](int) { _exit(format::past_time_cap); });
  lower_limit(RLIMIT_CPU, value_of(format::compile_seconds));
}

void cap_stack(const std::string& source) {
  // The same for every host, whatever its own limit. Linux leaves at least 128 MiB for the stack to grow into.
  constexpr rlim_t size = 64 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(size, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
  stack.top = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  stack.size = limit.rlim_cur;
  stack.reply = format::encode(format::Reply{
      .code = PK_ERROR_COMPILE,
      .message = source + ": the source nests too deeply for the compiler's stack; split the longest expression, or "
                          "the deepest nest of statements, types or macros"});

  static std::array<char, 64 << 10> spare;
  const stack_t alternative{.ss_sp = spare.data(), .ss_size = spare.size()};
  sigaltstack(&alternative, nullptr);
  struct sigaction action{};
  action.sa_sigaction = answer_full_stack;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

ParseCap::ParseCap() { set_processor_timer(format::parse_seconds(value_of(format::compile_seconds))); }

ParseCap::~ParseCap() { set_processor_timer(0); }

}  // namespace pk::compiler
