#include "compiler/caps.hpp"

#include <llvm/Support/ErrorHandling.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "format/limits.hpp"

namespace pk::compiler {
namespace {

// The core has already refused a malformed setting.
uint32_t value_of(const system::NumberSetting& setting) { return setting.read().value_or(setting.usual); }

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

ParseCap::ParseCap() { set_processor_timer(format::parse_seconds(value_of(format::compile_seconds))); }

ParseCap::~ParseCap() { set_processor_timer(0); }

}  // namespace pk::compiler
