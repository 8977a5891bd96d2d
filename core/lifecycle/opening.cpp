#include "core/lifecycle/opening.hpp"

#include "core/lifecycle/exit.hpp"
#include "core/lifecycle/fork.hpp"

namespace pk::core {

OpenDevice& open_device(const Backend& backend, uint32_t index) {
  for (OpenDevice* device = OpenDevice::latest(); device != nullptr; device = device->earlier()) {
    if (&device->backend() == &backend && device->info().index == index) return *device;
  }
  Device::Opened opened{backend, backend.descriptions.at(index)};
  if (const pk_code code = backend.table.device_open(index, &opened.native, &opened.target)) backend.fail(code);
  return add_device(opened);
}

// The driver has set up its own handlers by now, so ours run before those.
OpenDevice& add_device(const Device::Opened& opened) {
  auto* device = new OpenDevice(opened);
  handle_exit();
  handle_forks(*device);
  log("{}: opened {}, with the target {}", device->label(), device->info().name, device->target());
  return *device;
}

}  // namespace pk::core
