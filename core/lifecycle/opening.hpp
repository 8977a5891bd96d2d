// Opens each device once. Call these under Lock::backends.
#pragma once

#include "core/queue/open_device.hpp"

namespace pk::core {

// The device of that index, of a backend that has started.
OpenDevice& open_device(const Backend& backend, uint32_t index);

// One that the plugin has opened.
OpenDevice& add_device(const Device::Opened& opened);

}  // namespace pk::core
