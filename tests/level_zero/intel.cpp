// Each entry of the plugin, through Intel's real driver in the mode that writes commands to a file
// in place of a GPU. Nothing runs there, so this skips the core, which would wait for results.
#include <dlfcn.h>
#include <polykern/plugin.h>

#include <map>

#include "kernels.hpp"

namespace pk::test {
namespace {

std::map<std::string, std::string> cached;
std::string last_failure;

const pk_plugin_host host{
    sizeof host, [](const char* message, const char*) { last_failure = message; },
    [](const char* message) { FAIL_CHECK(std::string(message)); },
    [](const void* key, uint64_t key_size, pk_plugin_sink sink, void* context) {
      const auto found = cached.find({static_cast<const char*>(key), key_size});
      if (found != cached.end()) sink(context, found->second.data(), found->second.size());
    },
    [](const void* key, uint64_t key_size, const void* data, uint64_t size) {
      const std::string binary(static_cast<const char*>(data), size);
      CHECK(binary.starts_with("\177ELF"));
      CHECK_MESSAGE(cached.emplace(std::string(static_cast<const char*>(key), key_size), binary).second, "built twice");
    }};

void succeeds(pk_code code) { REQUIRE_MESSAGE(code == PK_SUCCESS, last_failure); }

struct Session {
  Session() {
    uint32_t count = 0;
    succeeds(plugin.start(&count));
    succeeds(plugin.device_open(0, &device, &target));
    for (pk_plugin_queue& queue : queues) succeeds(plugin.queue_create(device, &queue));
  }

  // Builds the kernel from SPIR-V and then from the cached binary, and launches each.
  void launch(const std::string& code, const pk_plugin_kernel_desc& desc, const void* arguments, uint32_t size) {
    cached.clear();
    for (int time = 0; time < 2; ++time) {
      pk_plugin_kernel_info info{.struct_size = sizeof info};
      pk_plugin_launch launch{sizeof launch, nullptr, {3, 2, 1}, {24, 8, 1}, 512, size, arguments};
      succeeds(plugin.module_load(device, code.data(), code.size(), &modules.emplace_back()));
      succeeds(plugin.kernel_create(modules.back(), &desc, &launch.kernel, &info));
      kernels.push_back(launch.kernel);
      CHECK(info.max_block_threads >= 256);
      CHECK_FALSE(cached.empty());
      succeeds(plugin.queue_launch(queues[0], &launch));
    }
  }

  const pk_plugin& plugin = *reinterpret_cast<decltype(&pk_plugin_get)>(
      dlsym(dlopen(POLYKERN_PLUGIN, RTLD_NOW), "pk_plugin_get"))(PK_PLUGIN_VERSION, &host);
  pk_plugin_device device = nullptr;
  const char* target = nullptr;
  std::array<pk_plugin_queue, 2> queues{};
  std::vector<pk_plugin_module> modules;
  std::vector<pk_plugin_kernel> kernels;
};

TEST_CASE_FIXTURE(Session, "entries" * doctest::skip()) {
  pk_device_info info{.struct_size = sizeof info};
  succeeds(plugin.device_describe(0, &info));
  CHECK(std::string(info.name).starts_with("Intel"));
  CHECK(std::string(target).starts_with("level_zero:subgroup32,fma32,fma64"));

  std::array<pk_plugin_memory, 3> memory{};
  for (pk_memory_kind kind = 0; kind < memory.size(); ++kind) {
    succeeds(plugin.memory_create(device, kind, nullptr, 4099, &memory.at(kind)));
    CHECK(memory.at(kind).address % 256 == 0);
    for (const uint32_t width : {1, 2, 4}) {
      const pk_plugin_fill fill{{.address = memory.at(kind).address + width}, 101 * width, 7, width};
      succeeds(plugin.queue_fill(queues[0], &fill));
    }
    const pk_plugin_copy copy{{.address = memory[0].address + 2001}, memory.at(kind), 1001};
    succeeds(plugin.queue_copy(queues[0], &copy));
  }

  alignas(16) const std::array<uint64_t, 251> arguments{memory[0].address};
  launch(opencl(R"(global int counter[3];
                   kernel void native(global int* out, local int* scratch) { *scratch = counter[1]++; *out = *scratch; })"),
         {.struct_size = sizeof(pk_plugin_kernel_desc), .symbol = "native", .name = "native"}, arguments.data(), 8);
  pk_plugin_memory variable{};
  uint64_t size = 0;
  succeeds(plugin.module_find_variable(modules.back(), "counter", &variable, &size));
  CHECK(size == 12);
  CHECK(plugin.module_find_variable(modules.back(), "absent", &variable, &size) == PK_ERROR_NOT_FOUND);
  launch(
      compile_to(
          R"(extern "C" __global__ void small(int* out) { *out = __shfl_xor_sync(~0u, threadIdx.y * blockDim.x, 1); })",
          target, PK_FORMAT_NATIVE),
      {sizeof(pk_plugin_kernel_desc), "small", "small", PK_KERNEL_COMPILED | PK_KERNEL_USES_SUBGROUPS, 8},
      arguments.data(), 8);
  launch(compile_to(R"(struct Large { int words[500]; };
                                extern "C" __global__ void large(int* out, Large in) { *out = in.words[*out]; })",
                    target, PK_FORMAT_NATIVE),
         {sizeof(pk_plugin_kernel_desc), "large", "large", PK_KERNEL_COMPILED | PK_KERNEL_INDIRECT_ARGUMENTS, 2008},
         arguments.data(), 2008);

  for (const uint32_t timed : {0, 1}) {
    pk_plugin_event event = nullptr;
    uint32_t done = 0;
    succeeds(plugin.event_create(device, timed, &event));
    succeeds(plugin.event_record(queues[0], event));
    succeeds(plugin.queue_wait_event(queues[1], event));
    succeeds(plugin.event_query(event, &done));
    succeeds(plugin.queue_query(queues[1], &done));
    succeeds(plugin.event_wait(event));
    plugin.event_destroy(event);
  }

  for (pk_plugin_queue queue : queues) plugin.queue_destroy(queue);
  for (pk_plugin_kernel kernel : kernels) plugin.kernel_destroy(kernel);
  for (pk_plugin_module module : modules) plugin.module_unload(module);
  for (pk_memory_kind kind = 0; kind < memory.size(); ++kind) plugin.memory_destroy(device, kind, &memory.at(kind));
}

TEST_CASE("Intel's driver accepts every call of the plugin") {
  // Receiver 1 only writes a file. The higher ones connect to a simulator.
  check_alone("entries", {intel_library_path(), "ZE_ENABLE_ALT_DRIVERS=" + intel_libraries() + "/libze_intel_gpu.so.1",
                          "NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "ProductFamilyOverride=skl"});
}

}  // namespace
}  // namespace pk::test
