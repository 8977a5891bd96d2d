#pragma once

#include <string_view>

namespace pk::test {

// Why the test case of that name fails on this device, or null if it should pass.
const char* known_failure_reason(std::string_view test);

}  // namespace pk::test
