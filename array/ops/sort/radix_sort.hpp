// The launches of radix_sort.cu, which sorts long lines.
#pragma once

#include "array/ops/sort/job.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

void radix_sort(Context& context, const SortJob& sort);

}  // namespace pk::array
