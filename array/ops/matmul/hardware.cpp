#include "array/ops/matmul/hardware.hpp"

#include <polykern/matrix.h>

#include <charconv>

#include "support/matrix_targets.hpp"

namespace pk::array {
namespace {

// 0 if the text starts otherwise.
int number_after(std::string_view start, std::string_view text) {
  int number = 0;
  if (text.starts_with(start)) std::from_chars(text.data() + start.size(), text.data() + text.size(), number);
  return number;
}

// The order within a lane does not matter, since the compiler then gives kernels PTX's.
bool has_lanes_of_ptx(std::string_view target) {
  const std::vector<support::MatrixUnit> units = support::matrix_units(target);
  return !units.empty() && std::ranges::all_of(units, [](const support::MatrixUnit& unit) {
    const auto lane = &support::MatrixLayout::lane;
    return std::ranges::equal(
        unit.layouts, support::MatrixUnit::like_ptx(unit.shape, unit.input, unit.accumulator).layouts, {}, lane, lane);
  });
}

Hardware examine(const Context& context, bool is_acted_out) {
  pk_device device = context.device().handle.get();
  const pk_device_info info = info_from(pk_device_get_info, device);
  const char* target_name = nullptr;
  check(pk_device_get_target(device, &target_name));
  const std::string_view target = target_name;
  Hardware hardware{.device = context.device().id, .is_acted_out = is_acted_out};
  hardware.vector_size = target.ends_with("-v4") ? 64 : target.ends_with("-v3") ? 32 : 16;

  uint32_t shapes = 0;
  check(pk_device_get_matrix_shape_count(device, &shapes));
  for (uint32_t index = 0; index < shapes; ++index) {
    pk_matrix_shape shape;
    check(pk_device_get_matrix_shape(device, index, &shape));
    if (shape.accumulator_type != PK_MATRIX_FLOAT16) hardware.matrix_types |= 1U << shape.input_type;
  }
  int architecture = number_after("cuda:sm_", target);
  // Only the GPUs for data centres multiply doubles faster on their matrix units.
  if (architecture != 80 && architecture != 90 && architecture != 100)
    hardware.matrix_types &= ~(1U << PK_MATRIX_FLOAT64);
  // Older drivers put wrong strides in a tensor map, or lack the instructions.
  hardware.has_warp_groups = architecture == 90 && number_after("CUDA ", info.driver) >= 13;
  // With the GPUs' kernels, the CPU emulates all that an H100 has, so that tests reach it.
  if (info.kind == PK_DEVICE_CPU && is_acted_out) architecture = 90, hardware.matrix_types = ~0U;
  hardware.has_asynchronous_copies = architecture >= 80;
  hardware.has_wide_doubles = architecture >= 90;
  hardware.has_many_registers = architecture != 0 || std::string_view(info.driver).starts_with("NVIDIA");
  hardware.has_known_lanes = target.starts_with("vulkan") && has_lanes_of_ptx(target);
  hardware.shared_size = info.max_shared_size;
  return hardware;
}

}  // namespace

const Hardware& hardware_of(const Context& context) {
  thread_local Hardware latest;
  const bool is_acted_out = !context.tuning().serial() && !is_modest(context.tuning());
  if (latest.device != context.device().id || latest.is_acted_out != is_acted_out)
    latest = examine(context, is_acted_out);
  return latest;
}

}  // namespace pk::array
