// Calling a function under test, and collecting what it returns.
#pragma once

#include "testing/layout.hpp"

namespace pk::testing {

struct Result : HostValue {
  std::string name;
  std::vector<size_t> aliases;  // the watched values that are this very view
};

// Waits for the work that the callback left on the queue. Throws its failure, or that work's, as a FinalStatus.
std::vector<Result> invoke(pk_test_callback callback, void* user_data, pk_test_call call, const Instance& args,
                           std::span<const pk_value> watched = {});

// Runs `body`, and says whether the function under test had a value there.
template <class Body>
bool within_domain(const Body& body) {
  const auto is_about_the_point = [](pk_code code) {
    return code == PK_ERROR_INVALID_ARGUMENT || code == PK_ERROR_OUT_OF_RANGE || code == PK_ERROR_KERNEL_FAULT;
  };
  try {
    body();
    return true;
  } catch (const FinalStatus& failure) {
    if (!is_about_the_point(pk_status_code(failure.status))) throw;
    return false;
  }
}

// Checks the caller's arguments, and gives each a name.
std::vector<std::string> names_of(std::span<const pk_test_arg> args);

}  // namespace pk::testing
