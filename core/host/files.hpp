// Whole files.
#pragma once

#include <optional>
#include <string>

#include "support/descriptor.hpp"

namespace pk::core {

inline constexpr uint64_t max_file_size = uint64_t{1} << 30;

// From the current position on. On failure errno says why: EFBIG past `limit`.
std::optional<std::string> read_all(const support::Descriptor& file, uint64_t limit = max_file_size);

// Empty unless `path` names a regular file that can be read.
std::optional<std::string> read_regular_file(const std::string& path);

// Throws an error that names the file as `what`, such as "the bundle".
std::string read_user_file(const std::string& path, const char* what, uint64_t limit = max_file_size);

std::string describe_errno(int number);

}  // namespace pk::core
