// A thread has no vector registers of its own, so the algorithms take their plain loops.
#pragma once

#define _LIBCPP_HAS_ALGORITHM_VECTOR_UTILS 0
#define _LIBCPP_VECTORIZE_ALGORITHMS 0
