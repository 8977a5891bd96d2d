// Eigenvalues of general matrices. The batch goes to the host, and the results come back.
#include <vector>

#include "array/ops/copy/copy.hpp"
#include "array/ops/eig/host_solver.hpp"
#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {
namespace {

using Complex = std::complex<double>;

struct HostResults {
  std::vector<Complex> values, vectors;
};

// `Stored` is the array's element type, and `Wide` its kind in double precision.
template <class Stored, class Wide>
HostResults solve_batch(Context& context, const Batch& batch, const Array& a, bool wants_vectors) {
  const int64_t size = rows_of(a);
  std::vector<Stored> stored(a.size());
  HostResults results{std::vector<Complex>(batch.count() * size), std::vector<Complex>(wants_vectors ? a.size() : 0)};
  if (stored.empty()) return results;
  context.read(a, a.offset, stored.data(), a.size() * size_of(a.dtype));
  for (int64_t index = 0; index < batch.count(); ++index) {
    const int64_t first = index * size * size;
    const std::vector<Wide> matrix(stored.begin() + first, stored.begin() + first + size * size);
    if (!std::ranges::all_of(matrix, [](Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }))
      fail(PK_ERROR_LINALG, "Array must not contain infs or NaNs: {} does", batch.describe_matrix(index));
    if (!solve_on_host(size, matrix.data(), &results.values[index * size],
                       wants_vectors ? &results.vectors[first] : nullptr))
      fail(PK_ERROR_LINALG, "Eigenvalues did not converge for {}", batch.describe_matrix(index));
  }
  return results;
}

HostResults solve_batch(Context& context, const Batch& batch, const Array& a, bool wants_vectors) {
  const auto solve = a.dtype == PK_DTYPE_FLOAT32     ? solve_batch<float, double>
                     : a.dtype == PK_DTYPE_FLOAT64   ? solve_batch<double, double>
                     : a.dtype == PK_DTYPE_COMPLEX64 ? solve_batch<std::complex<float>, Complex>
                                                     : solve_batch<Complex, Complex>;
  return solve(context, batch, a, wants_vectors);
}

Array upload(pk_queue queue, const std::vector<Complex>& numbers, pk_dtype dtype, const Shape& shape) {
  const auto from = [&](const void* host) {
    return array_of(make<pk_array>(pk_array_from_host, queue, dtype, shape.data(), shape.size(), host, nullptr).get());
  };
  if (needs_doubles(dtype)) return from(numbers.data());
  return from(std::vector<std::complex<float>>(numbers.begin(), numbers.end()).data());
}

}  // namespace
}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_eig(pk_queue queue, pk_array a, pk_array* values, pk_array* vectors) {
  return named_guard(__func__, [&] {
    const Outputs outputs{values, vectors};
    const Array given = squares_of(a, "a");
    const auto [dtype, results] = [&] {
      const LockedContext context(queue);
      const Batch batch(context, given);
      return std::pair(complex_of(batch.dtype()),
                       solve_batch(context, batch, contiguous(context, batch.flatten(given)), vectors != nullptr));
    }();
    outputs.deliver({upload(queue, results.values, dtype, Shape({given.shape.data(), given.rank() - 1})),
                     vectors != nullptr ? upload(queue, results.vectors, dtype, given.shape) : Array()});
  });
}
