// Checks a launch's arguments against the kernel's signature, and packs them.
#pragma once

#include "core/inline_vector.hpp"
#include "core/launch/module.hpp"

namespace pk::core {

class PackedArguments {
 public:
  PackedArguments(const Kernel& kernel, std::span<const pk_arg> args);

  // The launch record's fields that depend on the queue are left zero.
  std::span<std::byte> bytes() { return bytes_.items(); }
  std::span<const pk_plugin_parameter> layout() const { return layout_; }
  std::span<const Access> accesses() const { return accesses_.items(); }
  std::span<const Pin<Buffer>> buffers() const { return buffers_.items(); }

 private:
  static constexpr size_t usual_count = 64;

  std::span<const pk_plugin_parameter> lay_out_naturally(std::span<const pk_arg> args);
  uint32_t packed_size() const;
  void pack(size_t index, const pk_arg& arg);
  void pack_buffer(size_t index, const QuickParameter& parameter, const pk_arg& arg);

  const Kernel& kernel_;
  InlineVector<pk_plugin_parameter, usual_count> natural_layout_;
  std::span<const pk_plugin_parameter> layout_;
  InlineVector<Pin<Buffer>, usual_count> buffers_;
  InlineVector<Access, usual_count + 1> accesses_;
  InlineVector<std::byte, 4096> bytes_;
};

inline void set_launch_field(const Kernel& kernel, std::byte* arguments, detail::LaunchField field, uint64_t value) {
  if (const uint32_t offset = kernel.offset_of(field); offset != format::none) {
    __builtin_memcpy(arguments + offset, &value, sizeof value);
  }
}

}  // namespace pk::core
