#include "driver.hpp"

#include <cstdlib>
#include <fstream>

namespace pk::rig {

State& state() {
  static auto* instance = new State;  // the lists' threads outlive static objects
  return *instance;
}

void complain(const std::string& rule) {
  const char* path = std::getenv("POLYKERN_RIG_COMPLAINTS");
  std::ofstream(path != nullptr ? path : "/dev/stderr", std::ios::app) << "Level Zero test driver: " + rule + "\n";
}

void require(bool condition, const char* rule, ze_result_t result) {
  if (!condition) throw Outcome{result, rule};
}

ze_result_t guard(const std::function<void()>& body) {
  const std::scoped_lock lock(state().mutex);
  try {
    body();
    return ZE_RESULT_SUCCESS;
  } catch (const Outcome& outcome) {
    if (!outcome.rule.empty()) complain(outcome.rule);
    return outcome.result;
  } catch (const std::exception& error) {
    complain(error.what());
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

PK_RIG_EXPORT void pk_rig_lose_device() {
  guard([] { state().is_lost = state().is_loss_known = true; });
  state().changed.notify_all();
}

PK_RIG_EXPORT void pk_rig_hang_device() {
  guard([] { state().is_lost = true; });
}

PK_RIG_EXPORT uint32_t pk_rig_spirv_builds() {
  const std::scoped_lock lock(state().mutex);
  return state().spirv_builds;
}

}  // namespace pk::rig
