// A device's handles in its driver, and devices in the caller's own contexts.
#include <polykern/interop.h>

#include "core/host/words.hpp"
#include "core/lifecycle/opening.hpp"
#include "support/caller.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

pk_native_device native_of(const Device& device) {
  if (device.table().device_get_native == nullptr) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the backend has no driver's handles to share", device.label());
  }
  pk_native_device native{.struct_size = sizeof native};
  device.call(&pk_plugin::device_get_native, device.native(), &native);
  return native;
}

Backend& started_backend(const std::string& name) {
  const auto backend = std::ranges::find(backends(), name, &Backend::name);
  if (backend == backends().end()) fail<CallError>(PK_ERROR_NOT_FOUND, "there is no backend `{}`", name);
  if (!backend->start()) throw Error(PK_ERROR_UNAVAILABLE, backend->describe_problem());
  if (backend->table.device_import == nullptr || backend->table.device_get_native == nullptr) {
    fail(PK_ERROR_UNSUPPORTED, "{}: the backend can't work in the caller's context; use pk_device_open", name);
  }
  return *backend;
}

OpenDevice* find_open(const Backend& backend, const pk_native_device& wanted) {
  if (wanted.context == 0) return nullptr;
  for (OpenDevice* device = OpenDevice::latest(); device != nullptr; device = device->earlier()) {
    if (&device->backend() != &backend) continue;
    const pk_native_device own = native_of(*device);
    if (own.context == wanted.context && (wanted.device == 0 || own.device == wanted.device)) return device;
  }
  return nullptr;
}

OpenDevice& import_device(const std::string& name, const pk_native_device& native) {
  const std::lock_guard lock(global_mutex(Lock::backends));
  Backend& backend = started_backend(name);
  if (OpenDevice* known = find_open(backend, native)) return *known;
  uint32_t index = 0;
  Device::Opened opened{backend};
  if (const pk_code code = backend.table.device_import(&native, &index, &opened.native, &opened.target)) {
    backend.fail(code);
  }
  if (opened.native == nullptr) return open_device(backend, index);
  opened.info = backend.descriptions.at(index);
  opened.info.index = static_cast<uint32_t>(backend.descriptions.size()) + backend.imported_count++;
  return add_device(opened);
}

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_device_get_native(pk_device device, pk_native_device* native) {
  return guard(__func__, [&] {
    const SizedOutput output(native, "native");
    output.set(native_of(device_of(device)));
  });
}

pk_status pk_device_import(const char* backend, const pk_native_device* native, pk_device* device) {
  return guard(__func__, [&] {
    pk_device& result = cleared(device, "device");
    pk_native_device given = read_sized(native, "native");
    given.struct_size = sizeof given;
    result = import_device(lower_case(required(backend, "backend")), given).new_handle();
  });
}
