// What a SPIR-V compute shader asks of the device and of its launches.
#pragma once

#include <array>

#include "adapter.hpp"
#include "spirv/binary.hpp"

namespace pk::vulkan {

// The specialisation constants: 0 to 2 are the block's size.
inline constexpr uint32_t shared_size_constant = 3;
// For scratch memory, 4 to 7 are two addresses and 8 is the number of slots. The kernel sets these two.
inline constexpr uint32_t scratch_size_constant = 9;
inline constexpr uint32_t block_scratch_size_constant = 10;

struct Interface {
  // The push constant block's members, where each has a size that we know.
  std::optional<std::vector<pk_plugin_parameter>> parameters{std::in_place};
  uint32_t static_shared_size = 0;
  std::array<uint32_t, 3> fixed_block{};  // 0 on an axis that the launch sets
};

// These two throw an error that names the kernel and what is wrong.
void check_features(const spirv::Binary& binary, const Adapter& adapter, const std::string& kernel);
Interface read_interface(const spirv::Binary& binary, const std::string& symbol);

// A compiled kernel tells its needs by the defaults of specialisation constants. One that it lacks counts as 0.
uint32_t read_default(const spirv::Binary& binary, uint32_t number);

void validate(const spirv::Binary& binary, const Adapter& adapter);

}  // namespace pk::vulkan
