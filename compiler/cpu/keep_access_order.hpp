#pragma once

namespace llvm {
class PassBuilder;
}

namespace pk::compiler {

// Keeps LLVM's vectoriser from reordering one thread's accesses to an address.
void keep_access_order(llvm::PassBuilder& builder);

}  // namespace pk::compiler
