// Hermitian eigenvalues and singular values.
#include "array/ops/spectrum/spectrum.hpp"

#include "array/ops/copy/copy.hpp"
#include "array/ops/qr/factors.hpp"
#include "array/ops/spectrum/band.hpp"

namespace pk::array::linalg {
namespace {

// The matrix's vectors from its band's. The reflectors leave alone the rows that they lack.
Array restore_vectors(Context& context, const Reflectors& reflectors, const Array& of_band) {
  const pk_dtype dtype = reflectors.packed.dtype;
  Array vectors = of_band.dtype == dtype && of_band.is_contiguous() ? of_band : copy(context, of_band, dtype);
  reflect(context, reflectors, rest(vectors, rows_of(vectors) - rows_of(reflectors.packed), 0), Reflection::product);
  return vectors;
}

Svd decompose_square(Context& context, const Array& a, bool wants_vectors, const Verdicts& verdicts) {
  if (a.size() == 0) {
    verdicts.pass_all();
    const Array empty = context.allocate(a.dtype, a.shape);
    return {empty, context.allocate(type_of(a.dtype).real, {a.shape[0], rows_of(a)}), empty};
  }
  const Band band = condense(context, a, Spectrum::singular_values, verdicts);
  const BandSpectrum spectrum = diagonalize(context, band, Spectrum::singular_values, wants_vectors, verdicts);
  if (!wants_vectors) return {.values = spectrum.values};
  return {restore_vectors(context, band.left, spectrum.vectors.pick(0, 1)), spectrum.values,
          conjugated(context, transposed(restore_vectors(context, band.right, spectrum.vectors.pick(0, 0))))};
}

}  // namespace

Svd decompose(Context& context, const Array& a, Vectors vectors, const Verdicts& verdicts) {
  const int64_t rows = rows_of(a);
  const int64_t columns = columns_of(a);
  const bool wants_vectors = vectors != Vectors::none;
  if (rows == columns) return decompose_square(context, a, wants_vectors, verdicts);
  if (rows < columns) {
    const Svd other = decompose(context, transposed(a), vectors, verdicts);
    return wants_vectors ? Svd{transposed(other.vh), other.values, transposed(other.u)} : other;
  }
  const QrFactors qr(context, a, vectors == Vectors::full);
  Svd svd = decompose_square(context, qr.triangle(columns), wants_vectors, verdicts);
  if (!wants_vectors) return svd;
  const Array u = context.allocate(a.dtype, {a.shape[0], rows, vectors == Vectors::full ? rows : columns});
  qr.multiply(svd.u, u);
  svd.u = u;
  return svd;
}

}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_eigh(pk_queue queue, pk_array a, uint64_t flags, pk_array* values, pk_array* vectors,
                         pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{values, vectors, info};
    check_flags(flags, PK_LINALG_UPPER);
    const Array given = squares_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Verdicts verdicts(context, batch, info == nullptr);
    Array source = batch.flatten(given);
    if ((flags & PK_LINALG_UPPER) != 0) source = conjugated(context, transposed(source));
    BandSpectrum result;
    if (source.size() == 0) {
      verdicts.pass_all();
      result = {context->allocate(type_of(source.dtype).real, {batch.count(), rows_of(source)}),
                context->allocate(source.dtype, source.shape)};
    } else {
      const Band band = condense(context, source, Spectrum::eigenvalues, verdicts);
      result = diagonalize(context, band, Spectrum::eigenvalues, vectors != nullptr, verdicts);
      result.vectors = vectors != nullptr ? restore_vectors(context, band.right, result.vectors.pick(0, 0)) : Array();
    }
    outputs.deliver(
        {batch.restore(result.values), batch.restore(result.vectors), verdicts.finish(Trouble::no_spectrum)});
  });
}

pk_status pk_linalg_svd(pk_queue queue, pk_array a, uint64_t flags, pk_array* u, pk_array* values, pk_array* vh,
                        pk_array* info) {
  return named_guard(__func__, [&] {
    const Outputs outputs{u, values, vh, info};
    check_flags(flags, PK_LINALG_FULL);
    const Array given = matrices_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Verdicts verdicts(context, batch, info == nullptr);
    const Vectors vectors = u == nullptr && vh == nullptr   ? Vectors::none
                            : (flags & PK_LINALG_FULL) != 0 ? Vectors::full
                                                            : Vectors::reduced;
    const Svd svd = decompose(context, batch.flatten(given), vectors, verdicts);
    outputs.deliver({batch.restore(svd.u), batch.restore(svd.values), batch.restore(svd.vh),
                     verdicts.finish(Trouble::no_spectrum)});
  });
}
