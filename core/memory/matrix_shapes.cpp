// The public functions that list a device's matrix units, which follow from its target.
#include "core/memory/pooled_device.hpp"
#include "support/caller.hpp"
#include "support/matrix_targets.hpp"

using namespace pk::core;

pk_status pk_device_get_matrix_shape_count(pk_device device, uint32_t* count) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(count, "count");
    result = pk::support::matrix_units(device_of(device).target()).size();
  });
}

pk_status pk_device_get_matrix_shape(pk_device device, uint32_t index, pk_matrix_shape* shape) {
  return guard(__func__, [&] {
    pk_matrix_shape& result = cleared(shape, "shape");
    const auto units = pk::support::matrix_units(device_of(device).target());
    if (index >= units.size())
      fail<CallError>(PK_ERROR_OUT_OF_RANGE, "there is no matrix shape {}; the device has {}", index, units.size());
    const pk::support::MatrixUnit& unit = units[index];
    result = {unit.shape.m, unit.shape.n, unit.shape.k, unit.input, unit.accumulator};
  });
}

pk_status pk_matrix_type_get_name(uint32_t type, const char** name) {
  return guard(__func__, [&] {
    const char*& result = cleared(name, "name");
    if (type >= pk::support::matrix_types.size())
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "{} is not one of PK_MATRIX_*", type);
    result = pk::support::matrix_types.at(type).name;
  });
}
