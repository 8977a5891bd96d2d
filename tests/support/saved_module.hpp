// Under POLYKERN_TEST_DUMP=DIR the harness saves each module that it compiles, so that
// tests/targets can build the same kernels for devices that are not at hand.
#pragma once

#include <string>
#include <vector>

#include "support/harness.hpp"

namespace pk::test {

struct SavedModule {
  std::string path;  // of the source
  uint64_t flags = 0;
  bool portable = true;
  std::vector<std::string> defines;
  std::vector<std::string> instantiations;
};

// Writes NAME.cu, and NAME.options with one option a line.
void save_module(const std::string& directory, const std::string& source, const Options& options);
std::vector<SavedModule> load_saved_modules(const std::string& directory);

}  // namespace pk::test
