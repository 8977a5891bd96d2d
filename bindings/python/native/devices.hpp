// Devices and queues, and which of them a call uses. The GIL guards all of their members.
#pragma once

#include <vector>

#include "calls.hpp"

namespace pk::python {

// There is one for each device that was opened, and it is never destroyed.
struct Device {
  // Takes over the handle.
  static Device& of(pk_device handle);

  // That of the innermost `with`, or else the library's choice.
  static Device& current();

  // This device's queue of the innermost `with`, or else its own.
  pk_queue queue() const;

  pk_device handle;
  pk_device_info info;
  pk_dtype default_float = PK_DTYPE_AUTO;
  nb::handle own_queue;
  pk_queue own_queue_handle = nullptr;
};

// A `device` argument, which may be None.
struct DeviceChoice {
  static constexpr auto hint = hint_of("polykern._core.Device | str");
  explicit DeviceChoice(nb::handle object);
  Device& operator*() const { return chosen != nullptr ? *chosen : Device::current(); }
  Device& value_or(Device& other) const { return chosen != nullptr ? *chosen : other; }

  Device* chosen = nullptr;
};

}  // namespace pk::python
