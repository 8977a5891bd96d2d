// Turns copies and fills of any alignment into commands that the device is good at.
#pragma once

#include <functional>

#include "commands.hpp"
#include "own_shaders.hpp"

namespace pk::vulkan {

class Transfers {
 public:
  explicit Transfers(const Context& context);

  void add_copy(const pk_plugin_copy& copy, const std::function<void(const Command&)>& add);
  void add_rows(const pk_plugin_rows& rows, const std::function<void(const Command&)>& add);
  void add_fill(const pk_plugin_fill& fill, const std::function<void(const Command&)>& add);

 private:
  OwnShader& copy_shader(uint64_t source_address);
  OwnShader& rows_shader(uint32_t unit);

  const Context& context_;
  Memory byte_table_;  // holds 0 to 255
  std::mutex mutex_;
  std::map<uint32_t, OwnShader> copy_shaders_;
  std::map<uint32_t, OwnShader> rows_shaders_;
};

}  // namespace pk::vulkan
