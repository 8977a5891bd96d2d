// Turns a selector, or the lack of one, into an open device.
#include "core/lifecycle/opening.hpp"
#include "core/lifecycle/selector.hpp"
#include "support/caller.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

constexpr std::array<uint32_t, 4> kinds_by_preference = {PK_DEVICE_DISCRETE_GPU, PK_DEVICE_INTEGRATED_GPU,
                                                         PK_DEVICE_CPU, PK_DEVICE_SOFTWARE};

// Tries devices in turn, and keeps the reason why each could not run.
class Search {
 public:
  OpenDevice* open_first(const std::vector<Choice>& choices) {
    for (const Choice& choice : choices) {
      if (OpenDevice* device = open(choice)) return device;
    }
    return nullptr;
  }

  [[noreturn]] void give_up() const {
    std::string message;
    for (const std::string& reason : reasons_) message += (message.empty() ? "" : "\n") + reason;
    throw Error(PK_ERROR_UNAVAILABLE, message.empty() ? "no device is of a known kind" : message);
  }

 private:
  OpenDevice* open(const Choice& choice) {
    if (choice.backend.empty()) return open_best(backends(), choice.by_local_rank);
    const auto backend = std::ranges::find(backends(), choice.backend, &Backend::name);
    if (backend == backends().end()) {
      std::vector<std::string> names;
      for (const Backend& known : backends()) names.push_back(known.name);
      return refuse(text("{}: there is no such backend; choose from {}", choice.backend, listed(names)));
    }
    return choice.index ? open_index(*backend, *choice.index) : open_best({backend, 1}, choice.by_local_rank);
  }

  OpenDevice* open_best(std::span<Backend> candidates, bool by_local_rank) {
    for (const uint32_t kind : kinds_by_preference) {
      for (Backend& backend : candidates) {
        // It has no GPU, so it need not be started while we look for one.
        if (candidates.size() > 1 && backend.name == "cpu" && kind != PK_DEVICE_CPU) continue;
        const std::vector<uint32_t> indices = indices_of(backend, kind);
        // A rank whose own GPU fails must not crowd onto another's, or slow the whole job from the CPU.
        if (by_local_rank && !indices.empty()) return open_index(backend, indices[local_rank() % indices.size()]);
        for (const uint32_t index : indices) {
          if (OpenDevice* device = open_index(backend, index)) return device;
        }
      }
    }
    return nullptr;
  }

  std::vector<uint32_t> indices_of(Backend& backend, uint32_t kind) {
    if (!backend.start()) {
      refuse(backend.describe_problem());
      return {};
    }
    std::vector<uint32_t> indices;
    for (const pk_device_info& info : backend.descriptions) {
      if (info.kind == kind) indices.push_back(info.index);
    }
    return indices;
  }

  OpenDevice* open_index(Backend& backend, uint32_t index) {
    if (!backend.start()) return refuse(backend.describe_problem());
    if (index >= backend.descriptions.size()) {
      return refuse(text("{}: there is no device {}; the highest index is {}", backend.name, index,
                         backend.descriptions.size() - 1));
    }
    try {
      return &open_device(backend, index);
    } catch (const Error& error) {
      log("{}", error.what());
      return refuse(error.what());
    }
  }

  OpenDevice* refuse(const std::string& reason) {
    if (std::ranges::count(reasons_, reason) == 0) reasons_.push_back(reason);
    return nullptr;
  }

  std::vector<std::string> reasons_;
};

OpenDevice& choose(const char* argument) {
  const bool given = argument != nullptr && *argument != '\0';
  const std::string_view selector = given ? argument : environment("POLYKERN_BACKEND");
  const std::lock_guard lock(global_mutex(Lock::backends));
  Search search;
  OpenDevice* device =
      search.open_first(selector.empty() ? std::vector<Choice>(1)
                                         : parse_selector(selector, given ? "the selector" : "POLYKERN_BACKEND"));
  if (device == nullptr) search.give_up();
  return *device;
}

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_device_open(const char* selector, pk_device* device) {
  return guard(__func__, [&] {
    pk_device& result = cleared(device, "device");
    result = choose(selector).new_handle();
  });
}
