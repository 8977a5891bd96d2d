// In a whole program, host code may call the functions between __PK_HOST_TOO(begin) and __PK_HOST_TOO(end).
#pragma once

#ifdef __POLYKERN_NVCC__
#define __PK_PRAGMA(text) _Pragma(#text)
#define __PK_HOST_TOO(edge) __PK_PRAGMA(clang force_cuda_host_device edge)
#else
#define __PK_HOST_TOO(edge)
#endif
