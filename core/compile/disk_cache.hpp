// Bytes by key, shared by the user's processes. Anything that goes wrong with a file is a miss, never an error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pk::core::disk_cache {

std::optional<std::string> load(std::string_view key);
void store(std::string_view key, std::string_view bytes);

}  // namespace pk::core::disk_cache
