// What the runtime's tests share: one module of small kernels, and short ways to make objects.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <numeric>

#include "support/harness.hpp"

namespace pk::test::runtime {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

extern const char* const kernel_source;
const Module& kernels();

// A number of rounds that keeps the slow_ kernels busy for some milliseconds, so that work which is
// not ordered after them overtakes them.
inline constexpr uint32_t slow = 2'000'000;

Owned<pk_queue> make_queue(uint64_t flags = 0, pk_device on = device());
Owned<pk_buffer> make_buffer(uint64_t size, pk_memory_kind kind = PK_MEMORY_DEVICE, pk_device on = device());
Owned<pk_buffer> make_subrange(pk_buffer buffer, uint64_t offset, uint64_t size);
Owned<pk_event> record(pk_queue on);
Owned<pk_graph> make_graph(pk_device on = device());
uint64_t address_of(pk_buffer buffer);
pk_pool_info pool_info(pk_device of = device());

Bytes random_bytes(size_t size, uint32_t seed);
Bytes read_bytes(pk_buffer buffer, pk_queue on = queue());
uint32_t read_word(pk_queue on, pk_buffer buffer, uint64_t index = 0);
void fill_words(pk_queue on, pk_buffer buffer, uint32_t value);

// Runs `body` on that many threads at once, and throws what the first of them threw.
void on_threads(uint32_t count, const std::function<void(uint32_t)>& body);

// A pk_buffer is a buffer argument.
template <class... Args>
std::vector<pk_arg> arguments(const Args&... args) {
  [[maybe_unused]] const auto convert = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, pk_buffer>) {
      return pk_arg_buffer(value);
    } else {
      return to_arg(value);
    }
  };
  return {convert(args)...};
}

template <class... Args>
void enqueue(pk_queue on, pk_kernel kernel, const Shape& shape, const Args&... args) {
  const pk_launch_config config = shape.config();
  ok(pk_launch(on, kernel, &config, arguments(args...).data(), sizeof...(args)));
}

// One thread of a kernel in kernels().
template <class... Args>
void enqueue(pk_queue on, const char* name, const Args&... args) {
  enqueue(on, kernels().kernel(name).get(), {1, 1}, args...);
}

}  // namespace pk::test::runtime
