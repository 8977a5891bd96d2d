/* cuBLAS, over Polykern's array library. */
#include "cublas_types.h"
