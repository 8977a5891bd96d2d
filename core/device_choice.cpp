// Turns a selector, or the lack of one, into an open device.
#include <charconv>
#include <optional>

#include "core/caller.hpp"
#include "core/device.hpp"
#include "core/process.hpp"

namespace pk::core {
namespace {

constexpr std::array<uint32_t, 4> kinds_by_preference = {PK_DEVICE_DISCRETE_GPU, PK_DEVICE_INTEGRATED_GPU,
                                                         PK_DEVICE_CPU, PK_DEVICE_SOFTWARE};

struct Choice {
  std::string backend;
  std::optional<uint32_t> index;
};

std::string_view trimmed(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
  return word.substr(0, word.find_last_not_of(' ') + 1);
}

std::vector<Choice> parse(std::string_view selector, const char* origin) {
  std::vector<Choice> choices;
  for (const std::string_view item : split(selector, ',')) {
    const std::vector<std::string_view> parts = split(trimmed(item), ':');
    Choice& choice = choices.emplace_back(Choice{lower_case(parts[0])});
    bool valid = !choice.backend.empty() && parts.size() <= 2;
    if (parts.size() == 2) {
      const auto [end, error] = std::from_chars(parts[1].begin(), parts[1].end(), choice.index.emplace());
      valid = valid && error == std::errc{} && end == parts[1].end();
    }
    if (!valid) {
      fail(PK_ERROR_INVALID_ARGUMENT, "{} `{}` is malformed; write NAME[:INDEX][,NAME...], such as `cuda:0,cpu`",
           origin, selector);
    }
  }
  return choices;
}

// Tries devices in turn, and keeps the reason why each could not run.
class Search {
 public:
  Device* open_best() {
    for (const uint32_t kind : kinds_by_preference) {
      for (Backend& backend : backends()) {
        // It has no GPU, so it need not be started while we look for one.
        if (backend.name == "cpu" && kind != PK_DEVICE_CPU) continue;
        if (Device* device = open_kind(backend, kind)) return device;
      }
    }
    return nullptr;
  }

  Device* open_first(const std::vector<Choice>& choices) {
    for (const Choice& choice : choices) {
      if (Device* device = open(choice)) return device;
    }
    return nullptr;
  }

  [[noreturn]] void give_up() const {
    std::string message;
    for (const std::string& reason : reasons_) message += (message.empty() ? "" : "\n") + reason;
    throw Error(PK_ERROR_UNAVAILABLE, message.empty() ? "no device is of a known kind" : message);
  }

 private:
  Device* open(const Choice& choice) {
    const auto backend = std::ranges::find(backends(), choice.backend, &Backend::name);
    if (backend == backends().end()) {
      std::vector<std::string> names;
      for (const Backend& known : backends()) names.push_back(known.name);
      return refuse(text("{}: there is no such backend; choose from {}", choice.backend, listed(names)));
    }
    if (choice.index) return open_index(*backend, *choice.index);
    for (const uint32_t kind : kinds_by_preference) {
      if (Device* device = open_kind(*backend, kind)) return device;
    }
    return nullptr;
  }

  Device* open_kind(Backend& backend, uint32_t kind) {
    if (!backend.start()) return refuse(backend.describe_problem());
    for (const pk_device_info& info : backend.descriptions) {
      if (Device* device = info.kind == kind ? open_index(backend, info.index) : nullptr) return device;
    }
    return nullptr;
  }

  Device* open_index(Backend& backend, uint32_t index) {
    if (!backend.start()) return refuse(backend.describe_problem());
    if (index >= backend.devices.size()) {
      return refuse(
          text("{}: there is no device {}; the highest index is {}", backend.name, index, backend.devices.size() - 1));
    }
    try {
      if (backend.devices[index] == nullptr) backend.devices[index] = new Device(backend, index);
      return backend.devices[index];
    } catch (const Error& error) {
      log("{}", error.what());
      return refuse(error.what());
    }
  }

  Device* refuse(const std::string& reason) {
    if (std::ranges::count(reasons_, reason) == 0) reasons_.push_back(reason);
    return nullptr;
  }

  std::vector<std::string> reasons_;
};

Device& choose(const char* argument) {
  const bool given = argument != nullptr && *argument != '\0';
  const std::string_view selector = given ? argument : environment("POLYKERN_BACKEND");
  const std::lock_guard lock(global_mutex(Lock::backends));
  Search search;
  Device* device = selector.empty() ? search.open_best()
                                    : search.open_first(parse(selector, given ? "the selector" : "POLYKERN_BACKEND"));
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
