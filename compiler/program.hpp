// A module on its way from source to one target's code.
#pragma once

#include <llvm/IR/Module.h>
#include <polykern/polykern.h>

#include <memory>

#include "compiler/target.hpp"
#include "format/protocol.hpp"

namespace pk::compiler {

struct Program {
  const format::Request& request;
  const Target& target;
  std::unique_ptr<llvm::Module> module;
  format::Image image;
  std::string text;  // for the formats that are text

  bool is_debug() const { return (request.flags & PK_COMPILE_DEBUG) != 0; }
  llvm::Function& function(const format::Kernel& kernel) const { return *module->getFunction(kernel.symbol); }
};

}  // namespace pk::compiler
