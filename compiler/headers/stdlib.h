// The prelude has abs and its kin.
#pragma once

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

// An inline __host__ __device__ function may name these, as long as no kernel calls it.
[[noreturn]] void exit(int status);
int rand();

[[noreturn]] __PK_BUILTIN void abort() { __pk_fault(pk::detail::FaultKind::trap, "abort() was called", 0, 0, 0); }
