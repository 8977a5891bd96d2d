// Opens all that a device and its driver know to a module of PTX.
#pragma once

#include <string>
#include <string_view>

namespace pk::stream_driver {

// `ptx` with the newest version that the driver reads, and with the device's own architecture. `driver_version` is as
// cuDriverGetVersion gives it, and `target` is the device's, such as "cuda:sm_90".
std::string for_whole_instruction_set(std::string_view ptx, int driver_version, std::string_view target);

}  // namespace pk::stream_driver
