// Calling a function under test, and collecting what it returns.
#pragma once

#include "testing/layout.hpp"

namespace pk::testing {

struct Result : HostValue {
  std::string name;
  std::vector<size_t> aliases;  // the watched values that are this very view
};

// Waits for the work that the callback left on the queue. Throws its failure, or that work's, as an Outcome.
std::vector<Result> invoke(pk_test_callback callback, void* user_data, pk_test_call call, const Instance& args,
                           std::span<const pk_value> watched = {});

// Checks the caller's arguments, and gives each a name.
std::vector<std::string> names_of(std::span<const pk_test_arg> args);

}  // namespace pk::testing
