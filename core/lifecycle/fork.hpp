// What happens to open devices when the process forks.
#pragma once

#include "core/device/device.hpp"

namespace pk::core {

// Call it under Lock::backends, for each device that is opened.
void handle_forks(const Device& device);

}  // namespace pk::core
