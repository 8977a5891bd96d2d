#include "instruction_set.hpp"

#include <algorithm>

namespace pk::stream_driver {
namespace {

// PTX's major version is 4 less than CUDA's. CUDA 12.6 brought no new one, so the rest of that series is one behind.
std::string newest_version(int driver_version) {
  const int major = driver_version / 1000;
  const int minor = driver_version % 1000 / 10;
  return std::to_string(major - 4) + "." + std::to_string(major == 12 && minor >= 6 ? minor - 1 : minor);
}

void replace_operand(std::string& ptx, std::string_view directive, const std::string& operand) {
  const size_t found = ptx.find(directive);
  if (found == std::string::npos) return;
  const size_t start = found + directive.size();
  ptx.replace(start, std::min(ptx.find_first_of(", \t\r\n", start), ptx.size()) - start, operand);
}

}  // namespace

std::string for_whole_instruction_set(std::string_view ptx, int driver_version, std::string_view target) {
  constexpr int first_specific = 90;
  std::string opened(ptx);
  const int architecture = std::stoi(std::string(target.substr(target.find('_') + 1)));
  // PTX 8.0 came with CUDA 12, and has the first instructions that only one architecture has.
  const bool is_specific = architecture >= first_specific && driver_version >= 12000;
  replace_operand(opened, "\n.version ", newest_version(driver_version));
  replace_operand(opened, "\n.target ", "sm_" + std::to_string(architecture) + (is_specific ? "a" : ""));
  return opened;
}

}  // namespace pk::stream_driver
