// assert and __trap.
#pragma once

#include <polykern/detail/primitives.h>

#ifdef __POLYKERN_NVCC__
// The C library's assert calls this.
[[noreturn]] __PK_BUILTIN void __assert_fail(const char* condition, const char*, unsigned, const char*) {
  __pk_fault(pk::detail::FaultKind::assertion, condition, 0, 0, 0);
}
#else
#define __PK_ASSERT_ON(text, ...)                      \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) \
       ? void()                                        \
       : __pk_fault(::pk::detail::FaultKind::assertion, text, 0, 0, 0))
#define __PK_ASSERT_OFF(text, ...) void()

// This file is precompiled, so NDEBUG has to be looked at where assert is used: only while it is
// undefined does pasting it give __PK_WITHOUT_NDEBUG, whose comma shifts the choice.
#define __PK_WITHOUT_NDEBUG , __PK_ASSERT_ON
#define __PK_SECOND(first, second, ...) second
#define __PK_SECOND_OF(...) __PK_SECOND(__VA_ARGS__)
#define __PK_ASSERT_PASTED(flag) __PK_SECOND_OF(__PK_WITHOUT_##flag, __PK_ASSERT_OFF, )
#define __PK_ASSERT_FOR(flag) __PK_ASSERT_PASTED(flag)
#define assert(...) __PK_ASSERT_FOR(NDEBUG)(#__VA_ARGS__, __VA_ARGS__)
#endif

[[noreturn]] __PK_BUILTIN void __trap() { __pk_fault(pk::detail::FaultKind::trap, "__trap() was called", 0, 0, 0); }
[[noreturn]] __PK_BUILTIN void __brkpt() { __pk_fault(pk::detail::FaultKind::trap, "__brkpt() was called", 0, 0, 0); }
