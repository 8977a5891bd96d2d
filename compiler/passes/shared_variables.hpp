// How a __shared__ variable is known, also on a target without address spaces.
#pragma once

#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

// It marks them once the address spaces are flattened.
inline constexpr llvm::StringLiteral shared_section = "shared";

inline bool is_shared(const llvm::Value* object) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object);
  return variable != nullptr &&
         (variable->getAddressSpace() == shared_space || variable->getSection() == shared_section);
}

}  // namespace pk::compiler
