// Clang has no option for most of what nvcc lets through, so the linker puts our functions in the place of some of
// Sema's. The build reads the symbols from the uses of this macro, and fails if Clang lacks one.
#pragma once

// Declares `name`, which Clang then calls with the object as the first argument, and Clang's own as `clang_name`.
#define PK_HOOK(symbol, Result, name, ...)                    \
  Result clang_##name(__VA_ARGS__) __asm__("__real_" symbol); \
  Result name(__VA_ARGS__) __asm__("__wrap_" symbol)
