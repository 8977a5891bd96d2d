// The files that hold a buffer's elements. Each failure is an exception that names the file and the cause.
#pragma once

#include <cstdint>
#include <string>

namespace pk::cli {

enum class FileFormat { raw, npy, json };

// By the name's ending, in either case. Refuses a name that says another format.
FileFormat format_of(const std::string& path);

// Reads no more than `limit` bytes. A pipe gives the same bytes each time.
std::string read_file(const std::string& path, uint64_t limit);

}  // namespace pk::cli
