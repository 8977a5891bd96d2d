// Raw launches, unified memory, lookup by address, and the facts of devices and kernels.
#include <polykern/runtime.h>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {
namespace {

TEST_SUITE_BEGIN("runtime");

const Module& raw_kernels() {
  static const Module module(R"(
    struct Node { Node* next; unsigned value; };
    struct Mixed { char small; double large; };
    __global__ void walk(Node* node) { for (; node->next != nullptr; node = node->next) node->next->value += node->value; }
    __global__ void mix(char first, Mixed second, unsigned* out, short last) { *out = first + second.small + last; }
    __global__ void end(bool asserts) { assert(!asserts); __trap(); })");
  return module;
}

pk_buffer_info info_of(pk_buffer buffer) {
  pk_buffer_info info{.struct_size = sizeof info};
  ok(pk_buffer_get_info(buffer, &info));
  return info;
}

pk_status launch_raw(pk_kernel kernel, const std::vector<const void*>& values) {
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  return pk_launch_raw(queue(), kernel, &config, values.data());
}

TEST_CASE("a raw launch takes a pointer to each value") {
  struct {
    char small = 20;
    double large = 0;
  } const second;
  const char first = 1;
  const short last = 300;
  const auto out = make_buffer(4);
  const uint64_t address = address_of(out.get());
  const auto kernel = raw_kernels().kernel("mix");
  ok(launch_raw(kernel.get(), {&first, &second, &address, &last}));
  CHECK(read_word(queue(), out.get()) == 321);
  fails(launch_raw(kernel.get(), {&first, &second, nullptr, &last}), PK_ERROR_INVALID_ARGUMENT, {"argument 2"});
  fails(launch_raw(kernel.get(), {}), PK_ERROR_INVALID_ARGUMENT, {"`arguments` is null"});
}

TEST_CASE("a fault's status says its kind") {
  const Buffer<uint32_t> words(2);
  pk_status status = raw_kernels().try_run("end", {1, 1}, true);
  fails(status, PK_ERROR_KERNEL_FAULT, {"assertion"});
  CHECK(pk_status_fault(status) == PK_FAULT_ASSERTION);
  CHECK(pk_status_fault(raw_kernels().try_run("end", {1, 1}, false)) == PK_FAULT_TRAP);
  CHECK(pk_status_fault(kernels().try_run("pick", {1, 1}, words, 2U, words)) == PK_FAULT_ACCESS);
  CHECK(pk_status_fault(pk_queue_wait(nullptr)) == PK_FAULT_NONE);
  CHECK(pk_status_fault(PK_OK) == PK_FAULT_NONE);
}

TEST_CASE("a kernel follows a list that the host has linked in unified memory") {
  struct Node {
    Node* next;
    uint32_t value;
  };
  std::vector<Owned<pk_buffer>> buffers;
  Node* head = nullptr;
  for (const auto& [kind, size] :
       {std::pair{PK_MEMORY_PINNED, 16}, {PK_MEMORY_SHARED, 100}, {PK_MEMORY_SHARED, 3 << 20}}) {
    pk_buffer created = nullptr;
    pk_status status = pk_buffer_create_unified(device(), kind, size, &created);
    // NVIDIA's driver and lavapipe are known to allow it.
    const std::string_view driver = device_info().driver;
    if (status != PK_OK && backend_is("vulkan") && !driver.starts_with("NVIDIA") && !driver.starts_with("llvmpipe")) {
      return fails(status, PK_ERROR_UNSUPPORTED, {"can't share an address"});
    }
    ok(status);
    buffers.emplace_back(created, pk_buffer_release);
    const pk_buffer_info info = info_of(created);
    CHECK(info.kind == kind);
    REQUIRE(reinterpret_cast<uintptr_t>(info.host) == address_of(created));
    head = new (info.host) Node{head, 5};
  }
  ok(launch_raw(raw_kernels().kernel("walk").get(), {static_cast<const void*>(&head)}));
  ok(pk_queue_wait(queue()));
  CHECK(head->next->next->value == 15);
  CHECK(read_word(queue(), buffers[1].get(), 2) == 10);

  pk_buffer refused = nullptr;
  fails(pk_buffer_create_unified(device(), PK_MEMORY_DEVICE, 4, &refused), PK_ERROR_INVALID_ARGUMENT);
  buffers.clear();
  ok(pk_device_trim_pool(device()));
}

TEST_CASE("a buffer is found by an address inside it, for as long as it lives") {
  for (const pk_memory_kind kind : {PK_MEMORY_DEVICE, PK_MEMORY_PINNED}) {
    auto buffer = make_buffer(1000, kind);
    fill_words(queue(), buffer.get(), 9);
    const uint64_t start = address_of(make_subrange(buffer.get(), 400, 8).get()) - 400;
    pk_buffer found = nullptr;
    uint64_t offset = 0;
    fails(pk_device_find_buffer(device(), start + 1000, &found, &offset), PK_ERROR_NOT_FOUND);
    ok(pk_device_find_buffer(device(), start + 999, &found, &offset));
    CHECK(offset == 999);
    CHECK(info_of(found).size == 1000);
    CHECK(info_of(found).kind == kind);
    CHECK(info_of(found).host == info_of(buffer.get()).host);
    buffer.reset();
    CHECK(read_word(queue(), found, 249) == 9);
    ok(pk_buffer_release(found));
    fails(pk_device_find_buffer(device(), start, &found, &offset), PK_ERROR_NOT_FOUND);
    CHECK(found == nullptr);
  }
}

TEST_CASE("a device says how much of its memory is free") {
  constexpr uint64_t size = 16 << 20;
  const auto buffer = make_buffer(size);
  fill_words(queue(), buffer.get(), 1);
  ok(pk_queue_wait(queue()));
  uint64_t free_size = 0;
  uint64_t total_size = 0;
  ok(pk_device_get_memory(device(), &free_size, &total_size));
  CHECK(total_size == device_info().memory_size);
  if (total_size == 0) return;
  CHECK(free_size > 0);
  CHECK(free_size <= total_size - size);
}

TEST_CASE("occupancy keeps within a unit's threads and shared memory") {
  pk_device_properties unit{.struct_size = sizeof unit};
  ok(pk_device_get_properties(device(), &unit));
  CHECK((unit.architecture_major != 0) == backend_is("cuda"));
  const auto kernel = kernels().kernel("iota");
  pk_kernel_info info{.struct_size = sizeof info};
  ok(pk_kernel_get_info(kernel.get(), &info));
  const auto blocks = [&](uint32_t threads, uint32_t shared_size) {
    uint32_t count = UINT32_MAX;
    ok(pk_kernel_get_occupancy(kernel.get(), threads, shared_size, &count));
    return count;
  };
  CHECK(blocks(info.max_block_threads, 0) >= 1);
  CHECK(blocks(64, 0) >= blocks(info.max_block_threads, 0));
  if (unit.max_unit_threads != 0) CHECK(blocks(64, 0) * 64 <= unit.max_unit_threads);
  CHECK(blocks(64, info.max_dynamic_shared_size) == 1);
  CHECK(blocks(64, info.max_dynamic_shared_size + 1) == 0);
  CHECK(blocks(info.max_block_threads + 1, 0) == 0);
  uint32_t count = 0;
  fails(pk_kernel_get_occupancy(kernel.get(), 0, 0, &count), PK_ERROR_INVALID_ARGUMENT);

  pk_kernel_resources resources{.struct_size = sizeof resources};
  ok(pk_kernel_get_resources(kernel.get(), &resources));
  if (backend_is("cuda")) CHECK(resources.registers > 0);
}

TEST_SUITE_END();

}  // namespace
}  // namespace pk::test::runtime
