// A device as CUDA describes it.
#pragma once

#include "compat/runtime/device.hpp"

namespace pk::cudart {

// A kernel that wants more shared memory than this must ask with cudaFuncSetAttribute.
constexpr uint32_t usual_shared_limit = 48 << 10;

constexpr size_t pitch_alignment = 512;
constexpr size_t texture_pitch_alignment = 32;
constexpr size_t largest_pitch = INT_MAX;

// Ten times the compute capability.
int architecture_of(const Device& device);

}  // namespace pk::cudart
