// Devices and typed buffers. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_BUFFER_HPP
#define POLYKERN_CPP_BUFFER_HPP

#include <polykern/cpp/handle.hpp>

#include <cstdint>
#include <string>
#include <type_traits>

namespace pk {

class Device : public detail::Handle<pk_device, pk_device_release> {
 public:
  // The device that POLYKERN_BACKEND names, or else the best one.
  Device() : Device("") {}
  explicit Device(const std::string& selector) { create(pk_device_open, selector.c_str()); }
  Device(Adopt, pk_device handle) : Handle(adopt, handle) {}

  pk_device_info info() const { return detail::info_of<pk_device_info>(pk_device_get_info, get()); }
  void wait() const { check(pk_device_wait(get())); }
};

// Sizes and offsets count elements.
template <class T>
class Buffer : public detail::Handle<pk_buffer, pk_buffer_release> {
  static_assert(std::is_trivially_copyable_v<T>, "a buffer's elements are copied as bytes");

 public:
  using value_type = T;
  using Handle::Handle;
  Buffer() = default;

  // The contents are undefined.
  Buffer(const Device& device, uint64_t count, pk_memory_kind kind = PK_MEMORY_DEVICE) {
    create(pk_buffer_create, device.get(), kind, detail::bytes_of<T>(count));
  }

  static Buffer wrap(const Device& device, T* host, uint64_t count) {
    return {adopt, detail::result_of<pk_buffer>(pk_buffer_wrap, device.get(), host, detail::bytes_of<T>(count))};
  }

  Buffer subrange(uint64_t first, uint64_t count) const { return as<T>(first, count); }

  // The same memory, or `count` of these elements from `first`, with another element type.
  template <class Other>
  Buffer<Other> as() const {
    return as<Other>(0, size());
  }
  template <class Other>
  Buffer<Other> as(uint64_t first, uint64_t count) const {
    return {adopt, detail::result_of<pk_buffer>(pk_buffer_subrange, get(), detail::bytes_of<T>(first),
                                                detail::bytes_of<T>(count))};
  }

  uint64_t size() const { return *this ? info().size / sizeof(T) : 0; }
  T* host() const { return static_cast<T*>(info().host); }
  uint64_t address() const { return detail::result_of<uint64_t>(pk_buffer_get_address, get()); }
  pk_buffer_info info() const { return detail::info_of<pk_buffer_info>(pk_buffer_get_info, get()); }
};

}  // namespace pk

#endif
