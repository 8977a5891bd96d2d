// How a `__restrict__` parameter is known once the arguments are packed.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace pk::compiler {

// The kind of the metadata on the load that reads it.
inline constexpr llvm::StringLiteral restricted_argument = "pk.restrict";

}  // namespace pk::compiler
