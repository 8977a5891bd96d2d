// A device pass's module, on its way into an object and out of it again.
#pragma once

#include "compiler/program.hpp"

namespace pk::compiler {

// What the host's linker must know of device code that is linked with that of other objects.
struct DeviceSymbols {
  struct Definition {
    std::string name;
    bool is_weak;
  };
  std::vector<Definition> defined;
  std::vector<std::string> needed;
};

// Makes managed variables pointers, drops what nothing can use, and refuses the use of what no other object can define.
DeviceSymbols prepare_for_storing(llvm::Module& module, const format::Image& interface, bool is_relocatable);

// An encoded DeviceCode.
std::string store_code(const llvm::Module& module, const format::Image& interface);

// Gives the program the linked module of its request's sources, which are stored code, and its image their reflection.
void link_stored_code(Program& program, llvm::LLVMContext& context);

}  // namespace pk::compiler
