// The keys of the caches of kernels, launches and expressions' types.
#pragma once

#include "array/plan/kernel_source.hpp"

namespace pk::array {

// A hash of all that the kernel's source is made from.
Fingerprint key_of(const KernelSpec& spec);

// A hash of the arrays' expression and layouts, but not of their numbers or buffers, and of `shape` and `words`.
Fingerprint key_of(const KernelArrays& arrays, const Shape& shape, std::initializer_list<int64_t> words);

// A hash of all that the graph's source is made from. Its texts last as long as the library.
Fingerprint key_of(const Graph& graph);

Fingerprint key_of(std::span<const uint64_t> words, uint64_t seed);

// A hash of all that the C++ type of the expression's value depends on.
Fingerprint key_of(const Expression& expression, uint64_t device);

}  // namespace pk::array
