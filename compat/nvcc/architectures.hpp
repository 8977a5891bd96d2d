// The values of -arch and -gencode.
#pragma once

#include <set>
#include <string>

namespace pk::nvcc {

struct Architectures {
  std::set<unsigned> numbers;   // values of __CUDA_ARCH__
  std::set<unsigned> specific;  // those that were named as "sm_90a" is
};

// "sm_90", "compute_80", "all", "all-major" or "native".
Architectures read_architecture(const std::string& name);

// "arch=compute_80,code=sm_80".
Architectures read_generated_code(const std::string& specification);

}  // namespace pk::nvcc
