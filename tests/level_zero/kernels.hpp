// Hand-written kernels, and Intel's own tools.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "spirv/native.hpp"

namespace pk::test {

inline std::string opencl(const std::string& source) {
  return build_with({"clang-22", "--target=spirv64v1.3", "-cl-std=CL2.0", "-O2", "-c", "kernel.cl", "-o", "output"},
                    "kernel.cl", source);
}

// Where the rig has unpacked Intel's package. Without it, the program ends as skipped.
inline std::string intel_prefix() {
  if (const char* prefix = std::getenv("POLYKERN_RIG_INTEL")) return prefix;
  std::puts("the rig could not fetch intel-opencl-icd");
  std::exit(77);
}

inline std::string intel_libraries() { return intel_prefix() + "/lib/x86_64-linux-gnu"; }

// As a variable for run_process.
inline std::string intel_library_path() {
  const char* earlier = std::getenv("LD_LIBRARY_PATH");
  return "LD_LIBRARY_PATH=" + (earlier != nullptr ? earlier + std::string(":") : "") + intel_libraries();
}

}  // namespace pk::test
