// How the types of a kernel's parameters and variables match those of elements.
#pragma once

#include "array/model/dtype.hpp"

namespace pk::array {

// The type of a kernel's real or complex number, or PK_DTYPE_AUTO.
pk_dtype number_type(const pk_type& type);

// The type to recommend for an array of such elements.
pk_dtype natural_type(const pk_type& element);

// Whether an array of `dtype` may stand for such elements.
bool suits(pk_dtype dtype, const pk_type& element);

}  // namespace pk::array
