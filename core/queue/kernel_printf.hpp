// Formats the printf calls that kernels recorded, as messages.h lays them out.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace pk::core {

// Any words are safe. A conversion without a fitting argument is copied to the output as written.
void format_printf_calls(std::span<const uint64_t> words, std::string& output);

}  // namespace pk::core
