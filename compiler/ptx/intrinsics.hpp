// NVIDIA's intrinsics in LLVM, each as the PTX that it stands for.
#pragma once

#include <llvm/IR/Function.h>

#include <string>

namespace pk::compiler::ptx {

// Its results are $0 and so on, and its arguments follow them. It refuses an intrinsic that it does not know.
std::string text_of_intrinsic(const llvm::Function& intrinsic);

}  // namespace pk::compiler::ptx
