// Barriers in shared memory, at which a thread can arrive first and wait later.
#pragma once

#include <polykern/detail/spaces.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

namespace pk::detail {

__PK_BUILTIN unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }

}  // namespace pk::detail

__host__ __PK_BUILTIN constexpr uint32_t __mbarrier_maximum_count() { return (1U << 14) - 1; }

__PK_BUILTIN void __mbarrier_init(__mbarrier_t* barrier, uint32_t expected) {
  asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(pk::detail::shared_address(barrier)), "r"(expected)
               : "memory");
}

__PK_BUILTIN void __mbarrier_inval(__mbarrier_t* barrier) {
  asm volatile("mbarrier.inval.shared.b64 [%0];" ::"r"(pk::detail::shared_address(barrier)) : "memory");
}

#define __PK_ARRIVAL(name, instruction)                         \
  __PK_BUILTIN __mbarrier_token_t name(__mbarrier_t* barrier) { \
    __mbarrier_token_t token;                                   \
    asm volatile(instruction ".shared.b64 %0, [%1];"            \
                 : "=l"(token)                                  \
                 : "r"(pk::detail::shared_address(barrier))     \
                 : "memory");                                   \
    return token;                                               \
  }
__PK_ARRIVAL(__mbarrier_arrive, "mbarrier.arrive")
__PK_ARRIVAL(__mbarrier_arrive_and_drop, "mbarrier.arrive_drop")
#undef __PK_ARRIVAL

// The time is the most that a wait may take, so it can end at once.
#define __PK_TEST(suffix, modifier, Phase, phase_operand)                                                       \
  __PK_BUILTIN bool __mbarrier_test_wait##suffix(__mbarrier_t* barrier, Phase phase) {                          \
    unsigned is_over;                                                                                           \
    asm volatile("{ .reg .pred over; mbarrier.test_wait" modifier                                               \
                 ".shared.b64 over, [%1], %2; selp.u32 %0, 1, 0, over; }"                                       \
                 : "=r"(is_over)                                                                                \
                 : "r"(pk::detail::shared_address(barrier)), phase_operand                                      \
                 : "memory");                                                                                   \
    return is_over != 0;                                                                                        \
  }                                                                                                             \
  __PK_BUILTIN bool __mbarrier_try_wait##suffix(__mbarrier_t* barrier, Phase phase, uint32_t /*nanoseconds*/) { \
    return __mbarrier_test_wait##suffix(barrier, phase);                                                        \
  }
__PK_TEST(, "", __mbarrier_token_t, "l"(phase))
__PK_TEST(_parity, ".parity", bool, "r"(unsigned{phase}))
#undef __PK_TEST
