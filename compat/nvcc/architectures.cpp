#include "compat/nvcc/architectures.hpp"

#include <charconv>
#include <stdexcept>

#include "compat/nvcc/words.hpp"

namespace pk::nvcc {

Architectures read_architecture(const std::string& name) {
  if (name == "all") return {{750, 800, 860, 870, 890, 900, 1000, 1030, 1100, 1200, 1210}, {}};
  if (name == "all-major") return {{750, 800, 900, 1000, 1100, 1200}, {}};
  // The code is finished for whichever device runs it, so this machine's need not be known.
  if (name == "native") return {};
  if (name.starts_with("sm_") || name.starts_with("compute_") || name.starts_with("lto_")) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(&name[name.find('_') + 1], name.data() + name.size(), number);
    const std::string_view suffix = end;
    if (error == std::errc() && number >= 10 && number < 1000 && (suffix.empty() || suffix == "a" || suffix == "f"))
      return {{10 * number}, suffix == "a" && number >= 90 ? std::set{10 * number} : std::set<unsigned>()};
  }
  throw std::runtime_error("`" + name + "` is not an architecture; name one such as sm_90 or compute_80");
}

Architectures read_generated_code(const std::string& specification) {
  for (std::string item : split_list(specification)) {
    std::erase(item, '"');
    if (item.starts_with("arch=")) return read_architecture(split_list(item).front().substr(item.find('=') + 1));
  }
  throw std::runtime_error("`" + specification + "` names no architecture; write arch=compute_80,code=sm_80");
}

}  // namespace pk::nvcc
