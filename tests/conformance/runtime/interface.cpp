// Statuses, handles, sized structs and devices.
#include <bit>

#include "conformance/runtime/common.hpp"

namespace pk::test::runtime {

TEST_CASE("a status keeps its message, on any thread") {
  pk_status first = pk_queue_wait(nullptr);
  pk_status second = pk_graph_launch(queue(), nullptr);
  on_threads(1, [&](uint32_t) { fails(first, PK_ERROR_INVALID_HANDLE, {"pk_queue_wait", "queue", "null"}); });
  fails(second, PK_ERROR_INVALID_HANDLE, {"pk_graph_launch", "graph"});

  const std::string whole = pk_status_message(first);
  char start[6];
  CHECK(pk_status_copy_message(first, start, sizeof start) == whole.size());
  CHECK(start == whole.substr(0, 5));
  CHECK(pk_status_copy_message(first, nullptr, 0) == whole.size());

  for (int count = 0; count < 1024; ++count) pk_event_wait(nullptr);
  fails(first, PK_ERROR_INVALID_HANDLE, {"handle"});
  CHECK(std::string(pk_status_message(first)).find("pk_event_wait") == std::string::npos);
  CHECK(pk_status_code(PK_OK) == PK_SUCCESS);
}

TEST_CASE("stale, foreign and wrong-kind handles are errors") {
  pk_buffer stale = make_buffer(4).release();
  ok(pk_buffer_release(stale));
  const auto successor = make_buffer(4);
  uint64_t address = 1;
  fails(pk_buffer_get_address(stale, &address), PK_ERROR_INVALID_HANDLE, {"buffer", "released"});
  CHECK(address == 0);
  fails(pk_buffer_release(stale), PK_ERROR_INVALID_HANDLE);
  fails(pk_queue_wait(reinterpret_cast<pk_queue>(successor.get())), PK_ERROR_INVALID_HANDLE, {"queue", "buffer"});
  fails(pk_queue_release(reinterpret_cast<pk_queue>(successor.get())), PK_ERROR_INVALID_HANDLE);
  for (const uintptr_t bits :
       {uintptr_t{1}, uintptr_t{0xdeadbeef}, UINTPTR_MAX, reinterpret_cast<uintptr_t>(&address)}) {
    fails(pk_buffer_release(reinterpret_cast<pk_buffer>(bits)), PK_ERROR_INVALID_HANDLE);
  }
  fails(kernels().try_run("set", {1, 1}, pk_arg_buffer(stale), 1U), PK_ERROR_INVALID_HANDLE, {"set", "`out`"});
  CHECK(address_of(successor.get()) != 0);
}

TEST_CASE("releasing null does nothing") {
  for (pk_status status :
       {pk_device_release(nullptr), pk_queue_release(nullptr), pk_event_release(nullptr), pk_buffer_release(nullptr),
        pk_module_release(nullptr), pk_kernel_release(nullptr), pk_graph_release(nullptr), pk_blob_release(nullptr)}) {
    CHECK(status == PK_OK);
  }
}

TEST_CASE("a null pointer is an error that names it") {
  const auto buffer = make_buffer(4);
  const auto kernel = kernels().kernel("set");
  const pk_launch_config config = pk_launch_config_1d(1, 1);
  pk_module module = nullptr;
  pk_kernel unnamed = nullptr;
  const std::pair<pk_status, const char*> calls[] = {
      {pk_device_open(nullptr, nullptr), "`device`"},
      {pk_device_get_info(device(), nullptr), "`info`"},
      {pk_queue_create(device(), nullptr), "`queue`"},
      {pk_queue_query(queue(), nullptr), "`done`"},
      {pk_queue_notify(queue(), nullptr, nullptr), "`callback`"},
      {pk_event_record(queue(), nullptr), "`event`"},
      {pk_buffer_create(device(), PK_MEMORY_DEVICE, 4, nullptr), "`buffer`"},
      {pk_buffer_write(queue(), buffer.get(), 0, nullptr, 4), "`source`"},
      {pk_buffer_read(queue(), buffer.get(), 0, nullptr, 4), "`destination`"},
      {pk_buffer_fill(queue(), buffer.get(), 0, 4, nullptr, 4), "`pattern`"},
      {pk_module_from_source(device(), nullptr, nullptr, &module), "`source`"},
      {pk_module_from_file(device(), nullptr, nullptr, &module), "`path`"},
      {pk_module_from_bundle(device(), nullptr, 4, &module), "`data`"},
      {pk_module_get_kernel(kernels().get(), nullptr, &unnamed), "`name`"},
      {pk_launch(queue(), kernel.get(), nullptr, nullptr, 0), "`config`"},
      {pk_launch(queue(), kernel.get(), &config, nullptr, 2), "`args`"}};
  for (const auto& [status, name] : calls) fails(status, PK_ERROR_INVALID_ARGUMENT, {name});
}

TEST_CASE("sized structs may be shorter or longer than the library's") {
  pk_device_info shorter{.struct_size = offsetof(pk_device_info, driver), .driver = "untouched"};
  ok(pk_device_get_info(device(), &shorter));
  CHECK(std::string(shorter.name) == device_info().name);
  CHECK(std::string(shorter.driver) == "untouched");
  CHECK(shorter.struct_size == offsetof(pk_device_info, driver));

  struct {
    pk_pool_info known;
    uint64_t unknown;
  } longer{{.struct_size = sizeof longer}, 9};
  ok(pk_device_get_pool_info(device(), &longer.known));
  CHECK(longer.known.idle_limit != 0);
  CHECK(longer.unknown == 0);

  struct {
    pk_launch_config known;
    uint64_t unknown;
  } config{pk_launch_config_1d(1, 1), 0};
  const Buffer<uint32_t> out(1);
  const auto launch = [&](uint64_t struct_size) {
    config.known.struct_size = struct_size;
    return pk_launch(queue(), kernels().kernel("add").get(), &config.known, arguments(out, 1U).data(), 2);
  };
  ok(launch(sizeof config));
  config.unknown = 1;
  fails(launch(sizeof config), PK_ERROR_UNSUPPORTED, {"`config`"});
  config.known.dynamic_shared_size = UINT32_MAX;
  ok(launch(offsetof(pk_launch_config, dynamic_shared_size)));
  fails(launch(0), PK_ERROR_INVALID_ARGUMENT, {"struct_size"});
  CHECK(out.read()[0] == 2);
}

TEST_CASE("unknown flags and kinds are refused") {
  const pk_queue_options options{.struct_size = sizeof options, .flags = 64};
  pk_queue unmade = nullptr;
  fails(pk_queue_create_with(device(), &options, &unmade), PK_ERROR_INVALID_ARGUMENT, {"flags"});
  fails(try_compile("", {.flags = 64}), PK_ERROR_INVALID_ARGUMENT, {"flags"});
  pk_buffer buffer = nullptr;
  fails(pk_buffer_create(device(), PK_MEMORY_WRAPPED, 4, &buffer), PK_ERROR_INVALID_ARGUMENT, {"pk_buffer_wrap"});
  fails(kernels().try_run("say", {1, 1}, pk_arg{.kind = 99, .size = 4}), PK_ERROR_INVALID_ARGUMENT, {"`value`", "99"});
}

TEST_CASE("a device states its properties and limits") {
  const pk_device_info& info = device_info();
  CHECK(*info.name != '\0');
  CHECK(info.memory_size >= uint64_t{1} << 27);
  CHECK(std::has_single_bit(info.subgroup_size));
  CHECK(info.max_block_threads >= 128);
  CHECK(info.max_block[0] >= 128);
  CHECK(info.max_grid[0] > 65'535);
  CHECK(info.max_shared_size >= 16 << 10);
  CHECK(info.max_argument_size >= 4000);
  const char* target = nullptr;
  ok(pk_device_get_target(device(), &target));
  CHECK(*target != '\0');
}

TEST_CASE("handles to one device share their buffers, and a selector's case does not matter") {
  std::string selector = "nosuch, " + std::string(device_info().backend) + ":" + std::to_string(device_info().index);
  for (char& letter : selector) letter = static_cast<char>(std::toupper(letter));
  pk_device second = nullptr;
  ok(pk_device_open(selector.c_str(), &second));
  const auto buffer = make_buffer(4, PK_MEMORY_DEVICE, second);
  ok(pk_device_release(second));
  enqueue(queue(), "set", buffer.get(), 8U);
  CHECK(read_word(queue(), buffer.get()) == 8);
}

TEST_CASE("a selector that can't be met says why") {
  pk_device unopened = device();
  fails(pk_device_open("nosuch", &unopened), PK_ERROR_UNAVAILABLE, {"nosuch", "`cuda`"});
  CHECK(unopened == nullptr);
  fails(pk_device_open((device_info().backend + std::string(":999")).c_str(), &unopened), PK_ERROR_UNAVAILABLE,
        {"999"});
  for (const char* malformed : {"cpu:", "cpu:x", "cpu:-1", ":0", "cpu,", "cpu:0:0", "cpu:99999999999"}) {
    fails(pk_device_open(malformed, &unopened), PK_ERROR_INVALID_ARGUMENT, {malformed, "NAME[:INDEX]"});
  }
}

TEST_CASE("an integer of the other signedness passes only if it fits") {
  const Buffer<uint32_t> out(1);
  kernels().run("set", {1, 1}, out, INT32_MAX);
  fails(kernels().try_run("set", {1, 1}, out, -3), PK_ERROR_INVALID_ARGUMENT, {"set", "`value`", "-3"});
  CHECK(out.read()[0] == INT32_MAX);
  const float one = 1;
  kernels().run("set", {1, 1}, out, pk_arg_bytes(&one, sizeof one));
  CHECK(out.read()[0] == 0x3f800000);
}

TEST_CASE("a slice gets its range's address and number of elements") {
  const Buffer<uint32_t> in({10, 11, 12, 13, 14});
  const Buffer<uint32_t> out(1);
  const auto length_of = [&](uint64_t offset, uint64_t size) {
    kernels().run("length", {1, 1}, pk_arg_buffer_range(in.get(), offset, size), out);
    return out.read()[0];
  };
  CHECK(length_of(0, PK_WHOLE_SIZE) == 5);
  CHECK(length_of(8, PK_WHOLE_SIZE) == 3);
  CHECK(length_of(20, PK_WHOLE_SIZE) == 0);
  CHECK(length_of(4, 8) == 2);
  kernels().run("pick", {1, 1}, pk_arg_buffer_range(in.get(), 8, 8), 1U, out);
  CHECK(out.read()[0] == 13);
  fails(kernels().try_run("length", {1, 1}, pk_arg_buffer_range(in.get(), 8, 16), out), PK_ERROR_OUT_OF_RANGE,
        {"`in`"});
  fails(kernels().try_run("length", {1, 1}, pk_arg_buffer_range(in.get(), 0, 6), out), PK_ERROR_INVALID_ARGUMENT,
        {"`in`"});
  fails(kernels().try_run("length", {1, 1}, pk_arg_address(in.address()), out), PK_ERROR_INVALID_ARGUMENT, {"`in`"});
}

}  // namespace pk::test::runtime
