// Turns the options into runs of Polykern's compiler, the host compiler and the archiver.
#pragma once

#include "compat/nvcc/options.hpp"

namespace pk::nvcc {

// The version of CUDA that programs and build systems are told.
inline constexpr unsigned cuda_major = 13;
inline constexpr unsigned cuda_minor = 0;

// Throws Failed or std::runtime_error.
void build(const Options& options);

}  // namespace pk::nvcc
