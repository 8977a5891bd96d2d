// What polykern-nvcc has the compiler do with one .cu file:
//
//   polykern-compiler --build-object [OPTION]... -- CLANG_ARGUMENT...
//
// The options are --output=FILE, --cuda-arch=NUMBER, --specific-arch=NUMBER, --target=NAME, --relocatable, --fast-math,
// --debug, --no-fma and --stream-per-thread. Clang's arguments name the source and the system's header folders.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace pk::compiler {

[[noreturn]] void build_object(llvm::ArrayRef<char*> arguments);

}  // namespace pk::compiler
