#include "conformance/runtime/common.hpp"

#include <future>
#include <random>

namespace pk::test::runtime {

const char* const kernel_source = R"(
#include <polykern/kernel.h>

// Always 0, since this generator's state is never 0, but no compiler knows that.
__device__ unsigned dawdle(unsigned rounds) {
  unsigned state = rounds | 1;
  for (unsigned round = 0; round < rounds; ++round) {
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
  }
  return state == 0;
}

__device__ unsigned total = 5;

__global__ void set(unsigned* out, unsigned value) { *out = value; }
__global__ void add(unsigned* out, unsigned value) { *out += value; }
__global__ void step(unsigned* out, unsigned value) { *out = *out * 31 + value; }
__global__ void iota(unsigned* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void add_both(unsigned* first, unsigned* second) { *first += 1; *second += 1; }
__global__ void slow_set(unsigned* out, unsigned value, unsigned rounds) { *out = value + dawdle(rounds); }
__global__ void slow_copy(unsigned* out, const unsigned* in, unsigned rounds) { *out = in[dawdle(rounds)]; }
__global__ void slow_set_total(unsigned value, unsigned rounds) { total = value + dawdle(rounds); }
__global__ void get_total(unsigned* out) { *out = total; }
__global__ void say(unsigned value) { printf("%u;", value); }
__global__ void pick(pk::slice<const unsigned> in, unsigned index, unsigned* out) { *out = in[index]; }
__global__ void length(pk::slice<const unsigned> in, unsigned* out) { *out = in.size(); }
__global__ void draw(unsigned long long* out) { *out = pk::launch_seed(); }
)";

const Module& kernels() {
  static const Module module(kernel_source);
  return module;
}

Owned<pk_queue> make_queue(uint64_t flags, pk_device on) {
  const pk_queue_options options{.struct_size = sizeof options, .flags = flags};
  pk_queue created = nullptr;
  ok(pk_queue_create_with(on, &options, &created));
  return {created, pk_queue_release};
}

Owned<pk_buffer> make_buffer(uint64_t size, pk_memory_kind kind, pk_device on) {
  pk_buffer created = nullptr;
  ok(pk_buffer_create(on, kind, size, &created));
  return {created, pk_buffer_release};
}

Owned<pk_buffer> make_subrange(pk_buffer buffer, uint64_t offset, uint64_t size) {
  pk_buffer created = nullptr;
  ok(pk_buffer_subrange(buffer, offset, size, &created));
  return {created, pk_buffer_release};
}

Owned<pk_event> record(pk_queue on) {
  pk_event created = nullptr;
  ok(pk_event_record(on, &created));
  return {created, pk_event_release};
}

Owned<pk_graph> make_graph(pk_device on) {
  pk_graph created = nullptr;
  ok(pk_graph_create(on, &created));
  return {created, pk_graph_release};
}

uint64_t address_of(pk_buffer buffer) {
  uint64_t address = 0;
  ok(pk_buffer_get_address(buffer, &address));
  return address;
}

pk_pool_info pool_info(pk_device of) {
  pk_pool_info info{.struct_size = sizeof info};
  ok(pk_device_get_pool_info(of, &info));
  return info;
}

Bytes random_bytes(size_t size, uint32_t seed) {
  // A prime period keeps large sizes quick, and no piece of a transfer equal to another.
  constexpr size_t period = 65'537;
  std::mt19937 random(seed);
  Bytes bytes(size);
  for (size_t index = 0; index < std::min(size, period); ++index) bytes[index] = static_cast<uint8_t>(random());
  for (size_t done = period; done < size; done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, size - done));
  return bytes;
}

Bytes read_bytes(pk_buffer buffer, pk_queue on) {
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer, &info));
  Bytes bytes(info.size);
  ok(pk_buffer_read(on, buffer, 0, bytes.data(), bytes.size()));
  return bytes;
}

uint32_t read_word(pk_queue on, pk_buffer buffer, uint64_t index) {
  uint32_t word = 0;
  ok(pk_buffer_read(on, buffer, index * sizeof word, &word, sizeof word));
  return word;
}

void fill_words(pk_queue on, pk_buffer buffer, uint32_t value) {
  ok(pk_buffer_fill(on, buffer, 0, PK_WHOLE_SIZE, &value, sizeof value));
}

void on_threads(uint32_t count, const std::function<void(uint32_t)>& body) {
  std::vector<std::future<void>> threads;
  for (uint32_t index = 0; index < count; ++index) threads.push_back(std::async(std::launch::async, body, index));
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace pk::test::runtime
