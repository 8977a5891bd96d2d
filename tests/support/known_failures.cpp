// The test cases that fail through a fault of a driver or rig, never of Polykern's. A listed case
// still runs, and fails the run if it passes, so that the list can't go stale.
#include "support/known_failures.hpp"

#include <initializer_list>

#include "support/harness.hpp"

namespace pk::test {
namespace {

struct KnownFailure {
  std::string_view backend;
  std::string_view driver;  // a part of the device's name or of its driver's
  std::string_view test;
  const char* reason;
};

const std::initializer_list<KnownFailure> known_failures = {};

bool applies_to_device(const KnownFailure& failure) {
  if (try_open_device() != PK_OK) return false;
  const std::string description = std::string(device_info().name) + " " + device_info().driver;
  return backend_is(failure.backend) && description.find(failure.driver) != std::string::npos;
}

}  // namespace

const char* known_failure_reason(std::string_view test) {
  for (const KnownFailure& failure : known_failures) {
    if (failure.test == test && applies_to_device(failure)) return failure.reason;
  }
  return nullptr;
}

}  // namespace pk::test
