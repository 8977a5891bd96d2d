// Keeps the compiler to format/limits.hpp.
#pragma once

#include <string>

namespace pk::compiler {

// Caps the time and memory of this process, and has it end with the one that started it.
void cap_resources();

// Has a full stack end in a reply that names `source` and the cause.
void cap_stack(const std::string& source);

// Caps the processor time that is spent while it lives.
class ParseCap {
 public:
  ParseCap();
  ParseCap(const ParseCap&) = delete;
  ParseCap& operator=(const ParseCap&) = delete;
  ~ParseCap();
};

}  // namespace pk::compiler
