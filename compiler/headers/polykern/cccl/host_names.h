// The names that libcu++ and CUB take from the host's C library, for a source module, which sees none of its headers.
// Kernels can't call these functions.
#pragma once

typedef long time_t;
struct tm;
struct timespec {
  time_t tv_sec;
  long tv_nsec;
};

template <class T>
struct __pk_division {
  T quot, rem;
};
typedef __pk_division<int> div_t;
typedef __pk_division<long> ldiv_t;
typedef __pk_division<long long> lldiv_t;

__host__ void asctime(), ctime(), difftime(), gmtime(), localtime(), mktime(), strftime(), time(), timespec_get();
__host__ void erfcl(), erfl(), fdiml(), fmal(), fmodl(), modfl(), nanl(), remainderl(), remquol();
