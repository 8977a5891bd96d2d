// How one source of a whole program is to be compiled.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace pk::compiler {

struct SourceOptions {
  std::vector<std::string> arguments;  // in the syntax of clang++, with the source
  std::string output;                  // "-" is standard output
  std::vector<uint32_t> cuda_archs;
  std::set<uint32_t> specific_archs;  // those of them whose code need not run on later GPUs
  std::vector<std::string> targets;
  uint64_t flags = 0;  // PK_COMPILE_*
  bool is_relocatable = false;
  bool fuses = true;
  bool has_stream_per_thread = false;
};

}  // namespace pk::compiler
