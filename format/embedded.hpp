// The device code that polykern-nvcc embeds in an object. Executables store it, and later releases must
// read it: docs/cuda-programs.md has the promise.
#pragma once

#include <charconv>
#include <string_view>

#include "format/image.hpp"

namespace pk::format {

// The __CUDA_ARCH__ of the pass that runs on every backend.
inline constexpr uint32_t portable_cuda_arch = 800;

// What one device pass makes of a source: unoptimised LLVM bitcode over the primitives, and its reflection.
struct DeviceCode {
  std::string bitcode;
  std::vector<Type> types;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
};

struct DevicePass {
  uint32_t cuda_arch = 0;
  uint32_t code = 0;  // in Embedded::codes
};

struct FinishedImage {
  uint32_t cuda_arch = 0;
  Image image;
};

struct Embedded {
  std::string name;                // of the source
  uint64_t flags = 0;              // PK_COMPILE_*
  std::vector<std::string> codes;  // each is an encoded DeviceCode
  std::vector<DevicePass> passes;  // the portable one, and then those for the cuda backend in rising order
  std::vector<FinishedImage> finished;

  // On the cuda backend, the newest pass that is not newer than the device.
  const DevicePass& pass_for(std::string_view target) const {
    constexpr std::string_view cuda = "cuda:sm_";
    uint32_t sm = 0;
    if (target.starts_with(cuda)) std::from_chars(target.data() + cuda.size(), target.data() + target.size(), sm);
    const DevicePass* chosen = &passes.front();
    for (size_t index = 1; index < passes.size(); ++index) {
      if (passes[index].cuda_arch <= 10 * sm) chosen = &passes[index];
    }
    return *chosen;
  }
};

std::string encode(const DeviceCode& code);
std::string encode(const Embedded& embedded);
DeviceCode decode_device_code(std::string_view bytes);
Embedded decode_embedded(std::string_view bytes);

}  // namespace pk::format
