// Which of NVIDIA's architectures and which versions of PTX a source's own instructions need.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/ptx/syntax.hpp"

namespace pk::compiler::ptx {

// Whether a device before sm_80 may lack one of its instructions. Such a device runs code that was written for sm_80,
// since that is the architecture of a program's portable pass.
bool may_need_sm80(const Statement& statement);

// What the module uses outside Polykern's own headers, which keep to the oldest version.
struct OwnInstructions {
  bool has_assembly = false;
  bool has_intrinsics = false;
};

OwnInstructions find_own_instructions(llvm::Module& module);

// In tenths. It has the instructions of every architecture. The CUDA plugin lowers it for a driver that is older.
inline constexpr unsigned open_version = 88;

// `text` is what LLVM wrote for the older `version`.
void raise_version(std::string& text, unsigned version);

}  // namespace pk::compiler::ptx
