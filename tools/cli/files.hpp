// Files and standard output. Each failure is an exception that names the file and the cause.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pk::cli {

// Reads no more than `limit` bytes. A pipe gives the same bytes each time.
std::string read_file(const std::string& path, uint64_t limit);
void write_file(const std::string& path, std::string_view bytes);
void print(std::string_view text);

void refuse_to_overwrite(const std::string& source, const std::string& output);

}  // namespace pk::cli
