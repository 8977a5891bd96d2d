// Checks a launch's arguments against the kernel's signature, and packs them.
#pragma once

#include "core/launch/module.hpp"
#include "support/small_vector.hpp"

namespace pk::core {

class PackedArguments {
 public:
  PackedArguments(const Kernel& kernel, std::span<const pk_arg> args);

  // As pk_launch_raw takes them.
  PackedArguments(const Kernel& kernel, const void* const* values);

  // The launch record's fields that depend on the queue are left zero.
  std::span<std::byte> bytes() { return bytes_; }
  std::span<const pk_plugin_parameter> layout() const { return layout_; }
  std::span<const Access> accesses() const { return accesses_; }
  std::span<const Pin<Buffer>> buffers() const { return buffers_; }

  // The memory that arguments name by its address, as a struct's fields do, or through a texture.
  std::span<const AddressMap::Allocation> addressed() const { return addressed_; }

 private:
  static constexpr size_t usual_count = 64;

  std::span<const pk_plugin_parameter> lay_out_naturally(std::span<const pk_arg> args);
  uint32_t packed_size() const;
  void add_module_fields();
  void add_heap();
  void pack(size_t index, const pk_arg& arg);
  void pack_buffer(size_t index, const QuickParameter& parameter, const pk_arg& arg);
  void pack_texture(size_t index, const pk_arg& arg);
  void follow_address(const std::byte* place, bool writes);
  void follow_object(const std::byte* place);

  const Kernel& kernel_;
  SmallVector<pk_plugin_parameter, usual_count> natural_layout_;
  std::span<const pk_plugin_parameter> layout_;
  SmallVector<Pin<Buffer>, usual_count> buffers_;
  std::vector<AddressMap::Allocation> addressed_;
  SmallVector<Access, usual_count + 1> accesses_;
  SmallVector<std::byte, 4096> bytes_;
};

inline void set_launch_field(const Kernel& kernel, std::byte* arguments, detail::LaunchField field, uint64_t value) {
  if (const uint32_t offset = kernel.offset_of(field); offset != format::none) {
    __builtin_memcpy(arguments + offset, &value, sizeof value);
  }
}

}  // namespace pk::core
