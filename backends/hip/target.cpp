// Which code objects a device runs.
#include <algorithm>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {
namespace {

struct Family {
  std::string_view generic;
  std::string_view members;
};

constexpr std::array families{
    Family{"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    Family{"gfx9-4-generic", "gfx942 gfx950"},
    Family{"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    Family{"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    Family{"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    Family{"gfx12-generic", "gfx1200 gfx1201"},
};

// Generic code needs version 6 of the code object format, which older runtimes refuse.
constexpr int first_version_with_generic_code = 60'400'000;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool runs_generic_code(std::string_view architecture, std::string_view generic) {
  const auto* const family = std::ranges::find(families, generic, &Family::generic);
  int version = 0;
  return family != families.end() && std::ranges::count(split(family->members, ' '), architecture) != 0 &&
         driver->version.attempt(&version) == hipSuccess && version >= first_version_with_generic_code;
}

}  // namespace

uint32_t max_argument_size() { return 4096; }

std::string device_target(uint32_t index) {
  hipDeviceProp_t properties{};
  driver->device_properties(&properties, static_cast<int>(index));
  return std::string("hip:") + properties.gcnArchName;
}

uint32_t rank_target(std::string_view candidate, std::string_view device_target) {
  const auto needed = split(candidate, ':');
  const auto offered = split(device_target, ':');
  if (needed.size() < 2 || needed[0] != offered[0]) return 0;
  // Code that leaves a feature such as xnack open runs with either setting.
  const auto features = std::span(needed).subspan(2);
  const auto is_offered = [&](std::string_view feature) { return std::ranges::count(offered, feature) != 0; };
  if (!std::ranges::all_of(features, is_offered)) return 0;
  const auto generic_rank = static_cast<uint32_t>(features.size()) + 1;
  constexpr uint32_t exact_bonus = 100;
  if (needed[1] == offered[1]) return generic_rank + exact_bonus;
  return runs_generic_code(offered[1], needed[1]) ? generic_rank : 0;
}

}  // namespace pk::stream_driver
