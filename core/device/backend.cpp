#include "core/device/backend.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/compile/disk_cache.hpp"
#include "core/host/files.hpp"
#include "core/host/words.hpp"
#include "support/caller.hpp"
#include "support/process.hpp"
#include "support/shared_object.hpp"

namespace pk::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_prefix = "libpolykern_";
constexpr std::string_view file_suffix = ".so";

// Plain arrays, since a thread's strings are gone by the time static destructors run.
struct Failure {
  std::array<char, 4096> message;
  std::array<char, 512> remedy;
};
thread_local Failure last_failure;

template <size_t size>
void keep(std::array<char, size>& place, const char* words) {
  place.at(std::string_view(words != nullptr ? words : "").copy(place.data(), size - 1)) = '\0';
}

// Exceptions must not cross into a plugin, and a cache or a log that fails loses nothing.
template <class Body>
void quietly(Body body) {
  guard("a plugin's call", body);
}

std::string plugin_key(const void* key, uint64_t size) {
  return std::string("plugin:").append(static_cast<const char*>(key), size);
}

constexpr pk_plugin_host host{
    .struct_size = sizeof(pk_plugin_host),
    .fail =
        [](const char* message, const char* remedy) {
          keep(last_failure.message, message);
          keep(last_failure.remedy, remedy);
        },
    .log = [](const char* message) { quietly([&] { log("{}", message); }); },
    .cache_load =
        [](const void* key, uint64_t key_size, pk_plugin_sink sink, void* context) {
          quietly([&] {
            if (const auto found = disk_cache::load(plugin_key(key, key_size))) {
              sink(context, found->data(), found->size());
            }
          });
        },
    .cache_store =
        [](const void* key, uint64_t key_size, const void* data, uint64_t size) {
          quietly([&] { disk_cache::store(plugin_key(key, key_size), {static_cast<const char*>(data), size}); });
        },
};

struct Problem {
  std::string cause;
  std::string remedy;
};

Problem take_failure(pk_code code) {
  Problem problem{last_failure.message.data(), last_failure.remedy.data()};
  last_failure.message[0] = last_failure.remedy[0] = '\0';
  if (problem.cause.empty()) problem.cause = text("the plugin failed with code {}", code);
  return problem;
}

std::string describe(const std::string& backend, const std::string& cause, const std::string& remedy) {
  return text("{}: {}{}{}", backend, cause, remedy.empty() ? "" : "; ", remedy);
}

[[noreturn]] void reject(const std::string& path, const std::string& cause) {
  throw Problem{text("the plugin {} {}", path, cause), text("install one that is built for Polykern {}", pk_version())};
}

const pk_plugin* open_plugin(const std::string& path) {
  try {
    const std::string bytes = read_user_file(path, "the file");
    const support::SharedObject checked(bytes);
  } catch (const std::exception& error) {
    reject(path, text("can't be loaded: {}", error.what()));
  }
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) reject(path, text("can't be loaded: {}", dlerror()));
  const auto get = reinterpret_cast<decltype(&pk_plugin_get)>(dlsym(library, "pk_plugin_get"));
  if (get == nullptr) reject(path, "does not export pk_plugin_get");
  return get(PK_PLUGIN_VERSION, &host);
}

pk_plugin load_table(const std::string& path) {
  const pk_plugin* offered = open_plugin(path);
  if (offered == nullptr) reject(path, text("refuses version {} of the plugin contract", +PK_PLUGIN_VERSION));
  pk_plugin table{};
  std::memcpy(&table, offered, std::min<uint64_t>(offered->struct_size, sizeof table) / sizeof(void*) * sizeof(void*));
  if (table.version != PK_PLUGIN_VERSION) {
    reject(path, text("is for version {} of the plugin contract, not {}", table.version, +PK_PLUGIN_VERSION));
  }
  for (size_t offset = offsetof(pk_plugin, start); offset < offsetof(pk_plugin, graph_create);
       offset += sizeof(void*)) {
    uintptr_t entry = 0;
    std::memcpy(&entry, reinterpret_cast<const char*>(&table) + offset, sizeof entry);
    if (entry == 0) reject(path, text("lacks the required entry at offset {} of its table", offset));
  }
  if (table.graph_destroy == nullptr || table.graph_update == nullptr || table.graph_launch == nullptr) {
    table.graph_create = nullptr;
  }
  if (table.queue_import == nullptr || table.queue_wait_stream == nullptr || table.stream_wait_event == nullptr ||
      table.event_record_all == nullptr) {
    table.queue_get_stream = nullptr;
  }
  return table;
}

std::vector<pk_device_info> start_driver(const Backend& backend) {
  uint32_t count = 0;
  if (const pk_code code = backend.table.start(&count)) throw take_failure(code);
  if (count == 0) throw Problem{"the driver reports no device", "check the driver, or choose another backend"};
  std::vector<pk_device_info> descriptions;
  for (uint32_t index = 0; index < count; ++index) {
    pk_device_info& info = descriptions.emplace_back(pk_device_info{.struct_size = sizeof(pk_device_info)});
    if (const pk_code code = backend.table.device_describe(index, &info)) throw take_failure(code);
    info.backend = backend.name.c_str();
    info.index = index;
    if (info.name == nullptr) info.name = "";
    if (info.driver == nullptr) info.driver = "";
  }
  return descriptions;
}

// A GPU's driver does not survive a fork.
void disable_in_child() {
  for (Backend& backend : backends()) {
    if (backend.descriptions.empty() || backend.descriptions[0].kind == PK_DEVICE_CPU) continue;
    backend.problem = "the driver was started before the process forked";
    backend.remedy = "fork before you use it, or start a new program";
  }
}

struct Registry {
  Registry() {
    for (const char* name : {"cpu", "cuda", "hip", "level_zero", "vulkan"}) list.push_back({.name = name});
    std::error_code ignored;
    for (const std::string_view folder : split(environment("POLYKERN_PLUGIN_PATH"), ':')) {
      if (!folder.empty()) search(fs::absolute(folder, ignored));
    }
    if (!library_folder().empty()) search(fs::path(library_folder()) / "polykern");
    pthread_atfork(nullptr, nullptr, disable_in_child);
  }

  // The first plugin of each name is the one that counts.
  void search(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::directory_iterator file(folder, error), end; file != end; file.increment(error)) files.push_back(*file);
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      const std::string stem = file.stem();
      if (!stem.starts_with(file_prefix) || stem == file_prefix || file.extension() != file_suffix) continue;
      const std::string name = lower_case(stem.substr(file_prefix.size()));
      const auto known = std::ranges::find(list, name, &Backend::name);
      Backend& backend = known != list.end() ? *known : list.emplace_back(Backend{.name = name});
      if (backend.path.empty()) backend.path = file;
    }
  }

  std::vector<Backend> list;
};

}  // namespace

bool Backend::start() {
  if (std::exchange(tried, true)) return problem.empty();
  try {
    if (path.empty()) {
      throw Problem{text("the plugin {}{}{} is not in {}/polykern", file_prefix, name, file_suffix, library_folder()),
                    "install it there, or name its folder in POLYKERN_PLUGIN_PATH"};
    }
    table = load_table(path);
    descriptions = start_driver(*this);
    log("{}: started from {}, with {} device(s)", name, path, descriptions.size());
  } catch (const Problem& found) {
    problem = found.cause;
    remedy = found.remedy;
    log("{}", describe_problem());
  }
  return problem.empty();
}

std::string Backend::describe_problem() const { return describe(name, problem, remedy); }

void Backend::fail(pk_code code) const {
  const Problem found = take_failure(code);
  throw Error(code <= PK_ERROR_INTERNAL ? code : pk_code{PK_ERROR_DRIVER}, describe(name, found.cause, found.remedy));
}

std::vector<Backend>& backends() { return immortal<Registry>().list; }

}  // namespace pk::core

using namespace pk::core;

pk_status pk_backend_get_count(uint32_t* count) {
  return guard(__func__, [&] {
    uint32_t& result = cleared(count, "count");
    const std::lock_guard lock(global_mutex(Lock::backends));
    result = static_cast<uint32_t>(backends().size());
  });
}

pk_status pk_backend_get_info(uint32_t backend, pk_backend_info* info) {
  return guard(__func__, [&] {
    const SizedOutput output(info, "info");
    const std::lock_guard lock(global_mutex(Lock::backends));
    if (backend >= backends().size()) {
      fail<CallError>(PK_ERROR_OUT_OF_RANGE, "there is no backend {}; there are {}", backend, backends().size());
    }
    Backend& chosen = backends()[backend];
    const bool usable = chosen.start();
    output.set({.name = chosen.name.c_str(),
                .problem = usable ? nullptr : chosen.problem.c_str(),
                .remedy = chosen.remedy.empty() ? nullptr : chosen.remedy.c_str(),
                .device_count = usable ? static_cast<uint32_t>(chosen.descriptions.size()) : 0});
  });
}
