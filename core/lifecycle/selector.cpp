#include "core/lifecycle/selector.hpp"

#include <algorithm>
#include <charconv>

#include "core/host/words.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

// A launcher that runs inside another comes first, since the outer one's variable is then still set.
constexpr std::array local_rank_variables = {
    "LOCAL_RANK",                  // torchrun
    "OMPI_COMM_WORLD_LOCAL_RANK",  // Open MPI
    "MV2_COMM_WORLD_LOCAL_RANK",   // MVAPICH2
    "MVP_COMM_WORLD_LOCAL_RANK",   // MVAPICH 3
    "MPI_LOCALRANKID",             // MPICH and Intel MPI
    "PALS_LOCAL_RANKID",           // Cray's PALS
    "FLUX_TASK_LOCAL_ID",          // Flux
    "SLURM_LOCALID",
};

std::optional<uint32_t> to_number(std::string_view word) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  if (error != std::errc{} || end != word.end()) return std::nullopt;
  return number;
}

std::string_view trimmed(std::string_view word) {
  word.remove_prefix(std::min(word.find_first_not_of(' '), word.size()));
  return word.substr(0, word.find_last_not_of(' ') + 1);
}

}  // namespace

std::vector<Choice> parse_selector(std::string_view selector, const char* origin) {
  std::vector<Choice> choices;
  for (const std::string_view item : split(selector, ',')) {
    const std::vector<std::string_view> parts = split(trimmed(item), ':');
    Choice& choice = choices.emplace_back(Choice{lower_case(parts[0])});
    bool valid = !choice.backend.empty() && parts.size() <= 2;
    choice.by_local_rank = lower_case(parts.back()) == "local";
    if (parts.size() == 1 && choice.by_local_rank) choice.backend.clear();
    if (parts.size() == 2 && !choice.by_local_rank) {
      choice.index = to_number(parts[1]);
      valid = valid && choice.index;
    }
    if (!valid) {
      fail(PK_ERROR_INVALID_ARGUMENT,
           "{} `{}` is malformed; write NAME[:INDEX][,NAME...], such as `cuda:0,cpu` or `cuda:local`", origin,
           selector);
    }
  }
  return choices;
}

uint32_t local_rank() {
  for (const char* variable : local_rank_variables) {
    const std::string_view value = environment(variable);
    if (value.empty()) continue;
    if (const std::optional<uint32_t> rank = to_number(value)) return *rank;
    fail(PK_ERROR_INVALID_ARGUMENT, "{} is `{}`, which is not a local rank; set it to a number from 0, or unset it",
         variable, value);
  }
  return 0;
}

}  // namespace pk::core
