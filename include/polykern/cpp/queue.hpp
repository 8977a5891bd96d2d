// Queues and events. Include <polykern/polykern.hpp> for it.
#ifndef POLYKERN_CPP_QUEUE_HPP
#define POLYKERN_CPP_QUEUE_HPP

#include <polykern/deferral.h>
#include <polykern/cpp/launch.hpp>

#include <chrono>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <vector>

namespace pk {

class Event : public detail::Handle<pk_event, pk_event_release> {
 public:
  using Handle::Handle;

  void wait() const { check(pk_event_wait(get())); }
  bool query() const { return detail::result_of<uint32_t>(pk_event_query, get()) != 0; }

  std::chrono::duration<double> elapsed_since(const Event& start) const {
    return std::chrono::duration<double>(detail::result_of<double>(pk_event_elapsed, start.get(), get()));
  }
};

class Queue : public detail::Handle<pk_queue, pk_queue_release> {
 public:
  using Handle::Handle;
  Queue() = default;
  explicit Queue(const Device& device) { create(pk_queue_create, device.get()); }
  Queue(const Device& device, const pk_queue_options& options) { create(pk_queue_create_with, device.get(), &options); }

  Device device() const { return {adopt, detail::result_of<pk_device>(pk_queue_get_device, get())}; }

  // Takes a Buffer or an Array for a pointer or a slice, numbers of the parameters' own types, structs, and pk_arg.
  template <class... Given>
  void launch(const Kernel& kernel, const LaunchConfig& config, const Given&... given) const {
    detail::Arguments<Given...>(kernel, given...).launch(get(), config);
  }
  void launch(const Graph& graph) const { check(pk_graph_launch(get(), graph.get())); }

  // A new buffer with the elements of a vector, an array or a span.
  template <class Values>
  auto upload(const Values& values) const {
    Buffer<std::decay_t<decltype(*std::data(values))>> buffer(device(), std::size(values));
    write(buffer, values);
    return buffer;
  }

  template <class T, class Values>
  void write(const Buffer<T>& buffer, const Values& values) const {
    write(buffer, 0, std::data(values), std::size(values));
  }
  template <class T>
  void write(const Buffer<T>& buffer, uint64_t first, const T* source, uint64_t count) const {
    check(pk_buffer_write(get(), buffer.get(), detail::bytes_of<T>(first), source, detail::bytes_of<T>(count)));
  }

  // These two wait.
  template <class T>
  std::vector<T> read(const Buffer<T>& buffer) const {
    return detail::read_vector<T>(buffer.size(), [&](T* values, uint64_t count) { read(buffer, 0, values, count); });
  }
  template <class T>
  void read(const Buffer<T>& buffer, uint64_t first, T* destination, uint64_t count) const {
    check(pk_buffer_read(get(), buffer.get(), detail::bytes_of<T>(first), destination, detail::bytes_of<T>(count)));
  }

  // All of `source`, to the start of `destination`.
  template <class T>
  void copy(const Buffer<T>& destination, const Buffer<T>& source) const {
    check(pk_buffer_copy(get(), destination.get(), 0, source.get(), 0, source.size() * sizeof(T)));
  }

  template <class T>
  void fill(const Buffer<T>& buffer, const typename Buffer<T>::value_type& value) const {
    check(pk_buffer_fill(get(), buffer.get(), 0, buffer.size() * sizeof(T), &value, sizeof value));
  }

  // Starts the array work that is deferred, and does not wait for it.
  void flush() const { check(pk_queue_flush(get())); }

  Event record() const { return {adopt, detail::result_of<pk_event>(pk_event_record, get())}; }
  void wait_event(const Event& event) const { check(pk_queue_wait_event(get(), event.get())); }
  void wait() const { check(pk_queue_wait(get())); }
  bool query() const { return detail::result_of<uint32_t>(pk_queue_query, get()) != 0; }

  // False if the work is not done in time.
  bool wait_for(std::chrono::nanoseconds limit) const {
    pk_status status = pk_queue_wait_for(get(), limit.count() > 0 ? static_cast<uint64_t>(limit.count()) : 0);
    if (pk_status_code(status) == PK_ERROR_TIMEOUT) return false;
    check(status);
    return true;
  }
};

}  // namespace pk

#endif
