#include <fmt/format.h>
#include <polykern/matrix.h>

#include <map>
#include <utility>

#include "commands.hpp"
#include "json.hpp"
#include "library.hpp"
#include "outputs.hpp"

namespace pk::cli {
namespace {

struct Device {
  std::string selector;
  pk_device_info info;
  std::string target;
  std::vector<pk_matrix_shape> matrices;
};

struct Problem {
  std::string backend;
  std::string reason;
  std::string remedy;
};

struct Survey {
  std::vector<Device> devices;
  std::vector<Problem> problems;
  std::string chosen;  // the selector of the device that programs get, or empty
  std::string why_none_is_chosen;
};

Device describe(const char* selector) {
  const Owned<pk_device> device = make(pk_device_release, pk_device_open, selector);
  const pk_device_info info = get_info(pk_device_get_info, device.get());
  const char* target = nullptr;
  check(pk_device_get_target(device.get(), &target));
  uint32_t count = 0;
  check(pk_device_get_matrix_shape_count(device.get(), &count));
  std::vector<pk_matrix_shape> matrices(count);
  for (uint32_t index = 0; index < count; ++index)
    check(pk_device_get_matrix_shape(device.get(), index, &matrices[index]));
  return {fmt::format("{}:{}", info.backend, info.index), info, target, matrices};
}

Survey survey_backends() {
  Survey survey;
  uint32_t count = 0;
  check(pk_backend_get_count(&count));
  for (uint32_t i = 0; i < count; ++i) {
    const pk_backend_info backend = get_info(pk_backend_get_info, i);
    if (backend.problem != nullptr)
      survey.problems.push_back({backend.name, backend.problem, backend.remedy ? backend.remedy : ""});
    for (uint32_t index = 0; index < backend.device_count; ++index) {
      const std::string selector = fmt::format("{}:{}", backend.name, index);
      try {
        survey.devices.push_back(describe(selector.c_str()));
      } catch (const std::runtime_error& error) {
        survey.problems.push_back({selector, error.what()});
      }
    }
  }
  try {
    survey.chosen = describe(nullptr).selector;
  } catch (const std::runtime_error& error) {
    survey.why_none_is_chosen = error.what();
  }
  return survey;
}

const char* kind_name(uint32_t kind) {
  switch (kind) {
    case PK_DEVICE_CPU:
      return "cpu";
    case PK_DEVICE_DISCRETE_GPU:
      return "discrete_gpu";
    case PK_DEVICE_INTEGRATED_GPU:
      return "integrated_gpu";
    case PK_DEVICE_SOFTWARE:
      return "software";
    default:
      return "other";
  }
}

std::vector<std::string> feature_names(uint64_t features) {
  constexpr std::pair<uint64_t, const char*> known[] = {{PK_FEATURE_FLOAT64, "float64"},
                                                        {PK_FEATURE_ATOMIC64, "atomic64"},
                                                        {PK_FEATURE_FLOAT32_DENORMALS, "float32_denormals"},
                                                        {PK_FEATURE_FLOAT64_DENORMALS, "float64_denormals"},
                                                        {PK_FEATURE_WRAP_HOST_MEMORY, "wrap_host_memory"},
                                                        {PK_FEATURE_RECURSION, "recursion"},
                                                        {PK_FEATURE_BLOCK_PROGRESS, "block_progress"}};
  std::vector<std::string> names;
  for (const auto& [feature, name] : known) {
    if ((features & feature) != 0) names.emplace_back(name);
  }
  return names;
}

const char* matrix_type_name(uint32_t type) {
  const char* name = nullptr;
  check(pk_matrix_type_get_name(type, &name));
  return name;
}

// A line for each pair of types.
std::string matrices_as_text(const std::vector<pk_matrix_shape>& matrices) {
  std::map<std::pair<uint32_t, uint32_t>, std::string> shapes;
  for (const auto& [m, n, k, input, accumulator] : matrices)
    shapes[{input, accumulator}] += fmt::format(" {}x{}x{}", m, n, k);
  std::string text;
  for (const auto& [types, list] : shapes) {
    text += fmt::format("    {:<10}{} into {}:{}\n", text.empty() ? "matrices" : "", matrix_type_name(types.first),
                        matrix_type_name(types.second), list);
  }
  return text;
}

std::string matrices_as_json(const std::vector<pk_matrix_shape>& matrices) {
  std::vector<std::string> shapes;
  shapes.reserve(matrices.size());
  for (const auto& [m, n, k, input, accumulator] : matrices) {
    shapes.push_back(fmt::format(R"({{"m": {}, "n": {}, "k": {}, "input_type": "{}", "accumulator_type": "{}"}})", m, n,
                                 k, matrix_type_name(input), matrix_type_name(accumulator)));
  }
  return fmt::format("[{}]", fmt::join(shapes, ", "));
}

std::string to_text(const Survey& survey) {
  std::string text;
  for (const auto& [selector, info, target, matrices] : survey.devices) {
    text += fmt::format(
        "{:<14}{}{}\n"
        "    driver    {}\n"
        "    target    {}\n"
        "    hardware  {}, {:.1f} GiB, {}subgroups of {}\n"
        "    limits    {} threads and {} shared bytes a block, {} bytes of arguments\n"
        "    features  {}\n",
        selector, info.name, selector == survey.chosen ? " (default)" : "", info.driver, target, kind_name(info.kind),
        static_cast<double>(info.memory_size) / 0x1p30,
        info.compute_units != 0 ? fmt::format("{} compute units, ", info.compute_units) : "", info.subgroup_size,
        info.max_block_threads, info.max_shared_size, info.max_argument_size,
        fmt::join(feature_names(info.features), " "));
    text += matrices_as_text(matrices);
  }
  for (const Problem& problem : survey.problems) {
    text += fmt::format("{:<13} unavailable: {}\n", problem.backend, problem.reason);
    if (!problem.remedy.empty()) text += fmt::format("    remedy    {}\n", problem.remedy);
  }
  if (survey.chosen.empty()) text += fmt::format("No default device: {}\n", survey.why_none_is_chosen);
  return text;
}

std::string string_or_null(const std::string& text) { return text.empty() ? "null" : json_string(text); }

std::string to_json(const Survey& survey) {
  std::vector<std::string> devices, problems;
  for (const auto& [selector, info, target, matrices] : survey.devices) {
    std::vector<std::string> features = feature_names(info.features);
    for (std::string& feature : features) feature = json_string(feature);
    devices.push_back(fmt::format(
        R"({{"selector": {}, "backend": {}, "index": {}, "name": {}, "driver": {}, "target": {}, "kind": "{}", )"
        R"("memory_size": {}, "compute_units": {}, "subgroup_size": {}, "max_block_threads": {}, "max_block": [{}], )"
        R"("max_grid": [{}], "max_shared_size": {}, "max_argument_size": {}, "features": [{}], )"
        R"("matrix_shapes": {}}})",
        json_string(selector), json_string(info.backend), info.index, json_string(info.name), json_string(info.driver),
        json_string(target), kind_name(info.kind), info.memory_size, info.compute_units, info.subgroup_size,
        info.max_block_threads, fmt::join(info.max_block, ", "), fmt::join(info.max_grid, ", "), info.max_shared_size,
        info.max_argument_size, fmt::join(features, ", "), matrices_as_json(matrices)));
  }
  for (const Problem& problem : survey.problems) {
    problems.push_back(fmt::format(R"({{"backend": {}, "reason": {}, "remedy": {}}})", json_string(problem.backend),
                                   json_string(problem.reason), string_or_null(problem.remedy)));
  }
  return fmt::format("{{\"default\": {},\n \"devices\": [\n  {}],\n \"unavailable\": [\n  {}]}}\n",
                     string_or_null(survey.chosen), fmt::join(devices, ",\n  "), fmt::join(problems, ",\n  "));
}

}  // namespace

void list_devices(bool as_json) {
  const Survey survey = survey_backends();
  print(as_json ? to_json(survey) : to_text(survey));
}

}  // namespace pk::cli
