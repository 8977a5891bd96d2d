/* Under polykern-nvcc, every .cu file has threadIdx and its kin already. */
#include "vector_types.h"
