// CUDA's vector types, which kernels share with the C and C++ files of a program.
#pragma once

#include <polykern/detail/basics.h>
#include <vector_functions.h>
#include <vector_types.h>
