// Runs polykern-compiler.
#pragma once

#include <string>

#include "format/protocol.hpp"

namespace pk::core {

class CompilerProgram {
 public:
  // Throws if it is not installed.
  CompilerProgram();

  // Changes whenever the program does.
  const std::string& identity() const { return identity_; }

  // Throws unless a whole reply comes.
  format::Reply run(const format::Request& request) const;

 private:
  [[noreturn]] void fail_to_start(int cause) const;

  std::string path_;
  std::string identity_;
};

}  // namespace pk::core
