// Khronos's validator. Drivers assume valid code, and crash on the rest.
#pragma once

#include <spirv-tools/libspirv.hpp>

#include "spirv/binary.hpp"

namespace pk::spirv {

inline void validate(std::span<const uint32_t> words, spv_target_env environment,
                     const spvtools::ValidatorOptions& options = {}) {
  std::string complaint;
  spvtools::SpirvTools tools(environment);
  tools.SetMessageConsumer([&](auto, auto, auto&, const char* message) { complaint = message; });
  if (!tools.Validate(words.data(), words.size(), options)) refuse(complaint.substr(0, complaint.find('\n')));
}

}  // namespace pk::spirv
