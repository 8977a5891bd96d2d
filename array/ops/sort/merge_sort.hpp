// The launch of merge_sort.cu, which sorts short lines.
#pragma once

#include "array/ops/sort/job.hpp"
#include "array/plan/context.hpp"

namespace pk::array {

// The longest line that a block can sort.
int64_t merge_limit(const Tuning& tuning, pk_dtype keys);

void merge_sort(Context& context, const SortJob& sort);

}  // namespace pk::array
