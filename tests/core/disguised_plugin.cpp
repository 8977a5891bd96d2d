#include "disguised_plugin.hpp"

#include <dlfcn.h>
#include <polykern/plugin.h>

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>
#include <thread>

extern "C" PK_API pk::test::DisguisedState disguised_state;
pk::test::DisguisedState disguised_state;

namespace {

auto& state = disguised_state;
const pk_plugin_host* core;
const pk_plugin* cpu;
std::atomic<uint64_t> memory_in_use;

struct Allocation {
  pk_plugin_memory memory;
  uint64_t counted_size;
};

struct {
  pk_plugin known;
  void (*later_entry)();
} table;

bool disguise_is(std::string_view wanted) {
  Dl_info self{};
  dladdr(&state, &self);
  const std::string path = self.dli_fname;
  const size_t start = path.rfind("libpolykern_") + std::string_view("libpolykern_").size();
  const char* disguise = std::getenv(("DISGUISE_" + path.substr(start, path.rfind('.') - start)).c_str());
  return disguise != nullptr && disguise == wanted;
}

pk_code fail(pk_code code, const char* message, const char* remedy = nullptr) {
  core->fail(message, remedy);
  return code;
}

template <auto entry, class... Arguments>
pk_code create(Arguments... arguments) {
  const pk_code code = (cpu->*entry)(arguments...);
  if (code == PK_SUCCESS) ++state.live_objects;
  return code;
}

template <auto entry, class... Arguments>
void destroy(Arguments... arguments) {
  if (state.shut_down) std::abort();
  --state.live_objects;
  (cpu->*entry)(arguments...);
}

void destroy_kernel(pk_plugin_kernel kernel) {
  ++state.kernels_destroyed;
  if (disguise_is("slow-release")) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  destroy<&pk_plugin::kernel_destroy>(kernel);
}

template <auto entry, auto counter, class... Arguments>
pk_code unless_lost(Arguments... arguments) {
  if constexpr (counter != nullptr) ++(state.*counter);
  return state.lost ? fail(PK_ERROR_DEVICE_LOST, "the card fell out") : (cpu->*entry)(arguments...);
}

pk_code start(uint32_t* device_count) {
  ++state.starts;
  if (disguise_is("no-driver")) return fail(PK_ERROR_UNAVAILABLE, "libdriver.so was not found", "install the driver");
  std::atexit([] { state.shut_down = true; });
  return cpu->start(device_count);
}

pk_code describe(uint32_t index, pk_device_info* info) {
  const pk_code code = cpu->device_describe(index, info);
  info->kind = disguise_is("software")     ? PK_DEVICE_SOFTWARE
               : disguise_is("integrated") ? PK_DEVICE_INTEGRATED_GPU
                                           : PK_DEVICE_DISCRETE_GPU;
  info->memory_size = pk::test::disguised_memory_size;
  info->features &= ~uint64_t{PK_FEATURE_FLOAT64};
  return code;
}

pk_code create_memory(pk_plugin_device device, pk_memory_kind kind, void* host, uint64_t size,
                      pk_plugin_memory* memory) {
  ++state.allocations;
  if (kind == PK_MEMORY_DEVICE && memory_in_use + size > pk::test::disguised_memory_size) {
    return fail(PK_ERROR_OUT_OF_MEMORY, "the card is full");
  }
  const pk_code code = create<&pk_plugin::memory_create>(device, kind, host, size, memory);
  if (code != PK_SUCCESS) return code;
  auto* allocation = new Allocation{*memory, kind == PK_MEMORY_DEVICE ? size : 0};
  memory->handle = allocation;
  memory_in_use += allocation->counted_size;
  return code;
}

void destroy_memory(pk_plugin_device device, pk_memory_kind kind, const pk_plugin_memory* memory) {
  const std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(memory->handle));
  memory_in_use -= allocation->counted_size;
  destroy<&pk_plugin::memory_destroy>(device, kind, &allocation->memory);
}

}  // namespace

const pk_plugin* pk_plugin_get(uint32_t version, const pk_plugin_host* host) {
  using State = pk::test::DisguisedState;
  if (disguise_is("refusing")) return nullptr;
  core = host;
  cpu = reinterpret_cast<decltype(&pk_plugin_get)>(dlsym(dlopen(CPU_PLUGIN, RTLD_NOW), "pk_plugin_get"))(version, host);
  pk_plugin& own = table.known = *cpu;
  own.start = start;
  own.device_describe = describe;
  own.memory_create = create_memory;
  own.memory_destroy = destroy_memory;
  own.queue_create = create<&pk_plugin::queue_create>;
  own.queue_destroy = destroy<&pk_plugin::queue_destroy>;
  own.module_load = create<&pk_plugin::module_load>;
  own.module_unload = destroy<&pk_plugin::module_unload>;
  own.kernel_create = create<&pk_plugin::kernel_create>;
  own.kernel_destroy = destroy_kernel;
  own.queue_launch = unless_lost<&pk_plugin::queue_launch, nullptr>;
  own.queue_query = unless_lost<&pk_plugin::queue_query, &State::queries>;
  own.event_query = unless_lost<&pk_plugin::event_query, &State::queries>;
  own.event_record = unless_lost<&pk_plugin::event_record, &State::events_recorded>;
  own.queue_wait_event = unless_lost<&pk_plugin::queue_wait_event, &State::waits_between_queues>;

  if (disguise_is("next-version")) own.version = PK_PLUGIN_VERSION + 1;
  if (disguise_is("longer")) own.struct_size = sizeof table;
  if (disguise_is("too-short")) own.struct_size = offsetof(pk_plugin, module_load);
  if (disguise_is("gap")) own.queue_fill = nullptr;
  if (disguise_is("shorter")) {
    own.struct_size = offsetof(pk_plugin, graph_create);
    own.queue_write = [](pk_plugin_queue, const pk_plugin_memory*, const void*, uint64_t) -> pk_code { std::abort(); };
  }
  return &own;
}
