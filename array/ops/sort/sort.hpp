// Sorting, by the method that suits the keys and the length of the lines.
#pragma once

#include "array/ops/sort/job.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

void run_sort(Context& context, const SortJob& sort);

}  // namespace pk::array
