// Q and R themselves, for callers that need no reflectors.
#pragma once

#include <memory>

#include "array/ops/qr/qr.hpp"

namespace pk::array::linalg {

// One very tall matrix is cut into a batch of slabs, so that many teams work on it, and their triangles are stacked and
// factored again. The first rows join that stack as they are, which gives R the signs that it has without slabs.
class QrFactors {
 public:
  // Without `is_full`, Q has no more columns than `a`.
  QrFactors(Context& context, const Array& a, bool is_full);

  // The first rows of R.
  Array triangle(int64_t rows) const;

  // target = Q [corner 0; 0 I], where `corner` may have no storage. `target` is row-major.
  void multiply(const Array& corner, const Array& target) const;

 private:
  Array slabs(const Array& matrix, int64_t height) const;

  Context& context_;
  Reflectors reflectors_;
  int64_t kept_rows_ = 0;
  std::unique_ptr<QrFactors> of_stack_;
};

}  // namespace pk::array::linalg
