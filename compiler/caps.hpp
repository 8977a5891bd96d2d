// Keeps the compiler to format/limits.hpp.
#pragma once

namespace pk::compiler {

// Caps the time and memory of this process, and has it end with the one that started it.
void cap_resources();

// Caps the processor time that is spent while it lives.
class ParseCap {
 public:
  ParseCap();
  ParseCap(const ParseCap&) = delete;
  ParseCap& operator=(const ParseCap&) = delete;
  ~ParseCap();
};

}  // namespace pk::compiler
