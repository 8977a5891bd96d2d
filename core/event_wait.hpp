// The one way to sleep on a plugin's event.
#pragma once

#include "core/device/device.hpp"

namespace pk::core {

// A plugin may hand the thread back now and then, which lets the exit keep it out of the driver.
inline void wait_for_event(const Device& device, pk_plugin_event event) {
  for (;;) {
    try {
      return device.call(&pk_plugin::event_wait, event);
    } catch (const Error& error) {
      if (error.code != PK_ERROR_TIMEOUT) throw;
    }
  }
}

}  // namespace pk::core
