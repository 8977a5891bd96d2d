// Finding the elements that a sort would put at some ranks, without sorting.
#pragma once

#include "array/plan/context.hpp"

namespace pk::array {

// A matrix with a row for each index of the axes that are not in `axes`.
Array as_lines(Context& context, const Array& array, const AxisList& axes);

// Whether to select so many ranks of such lines. Otherwise a sort is better, or the only way.
bool is_worth_selecting(const Tuning& tuning, pk_dtype dtype, int64_t length, size_t ranks);

// For each row of a contiguous matrix, a row of the elements at `ranks`.
Array select_ranks(Context& context, const Array& lines, std::span<const int64_t> ranks);

// Puts first the elements of each row that are less than its pivot, and last the greater ones, each in their order. The
// matrices are contiguous, and an output may be without storage.
void partition(Context& context, const Array& lines, const Array& pivots, const Array& values, const Array& positions);

}  // namespace pk::array
