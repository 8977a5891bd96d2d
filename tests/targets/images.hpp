// Every kernel of the conformance suite, built for a device that is not at hand.
#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "format/image.hpp"

namespace pk::test {

// Like targets split the modules between them, unless POLYKERN_TEST_FULL is set.
struct Share {
  size_t index = 0;
  size_t count = 1;
};

// Compiles each module that the suite saved in $POLYKERN_TEST_DUMP. A compile error fails the test,
// unless the module was marked as not portable.
void for_each_image(const std::string& target, const std::function<void(const format::Image&)>& check,
                    Share share = {});

// Runs the command in a scratch folder, with a file that holds `code` in place of the word "{}".
// Any status but 0 fails the test.
void run_checker(std::vector<std::string> command, std::string_view code);

}  // namespace pk::test
