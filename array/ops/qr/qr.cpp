// Teams factor narrow panels, and blocks of reflectors reach the other columns through matrix products.
#include "array/ops/qr/qr.hpp"

#include "array/ops/copy/copy.hpp"
#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/matmul/matmul.hpp"
#include "array/ops/qr/interface.hpp"
#include "array/ops/triangular/triangular.hpp"

namespace pk::array::linalg {
namespace {

constexpr Kernel qr_kernel = {"linalg::factor_qr", "array/ops/qr/qr.cu", "array/ops/qr/qr_tile.cu"};
constexpr Kernel reflect_kernel = {"linalg::reflect", "array/ops/qr/reflect.cu", "array/ops/qr/reflect_tile.cu"};

void factor_panel(Context& context, const Array& source, const Reflectors& result) {
  const int64_t rows = rows_of(source);
  const int64_t columns = columns_of(source);
  TeamLaunch(context, qr_kernel, source.dtype, source.shape[0],
             {.rows = rows, .columns = columns, .tile = tile_for(context, source.dtype, rows, columns)})
      .run(
          QrArguments{
              .source = layout_of(source), .target = layout_of(result.packed), .tau_stride = batch_stride(result.taus)},
          {{"source", source}, {"target", result.packed}, {"taus", result.taus}});
}

// Whether teams apply the reflectors one by one, without matrix products.
bool suits_strips(const Context& context, const Reflectors& reflectors, const Array& target) {
  return reflectors.count() * columns_of(target) <= tile_sizes.reflected_pairs && strip_for(context, target);
}

void reflect_singly(Context& context, Reflectors reflectors, const Array& target, Reflection what) {
  const std::optional<TileShape> tile = strip_for(context, target);
  if (const Array& packed = reflectors.packed; tile && layout_of(packed).row != 1)
    reflectors.packed = transposed(copy(context, transposed(packed)));
  const int64_t count = reflectors.count();
  const int64_t columns = columns_of(target);
  const int64_t width = tile ? tile->columns() : std::min(columns, sizes_for(context).chunk);
  TeamLaunch launch(context, reflect_kernel, target.dtype, target.shape[0] * divide_up(columns, width),
                    {.rows = rows_of(target), .columns = count + width, .tile = tile});
  if (launch.in_registers()) launch.set_variant(count);
  launch.run(ReflectArguments{.reflectors = layout_of(reflectors.packed),
                              .target = layout_of(target),
                              .tau_stride = batch_stride(reflectors.taus),
                              .count = static_cast<int>(count),
                              .target_columns = static_cast<int>(columns),
                              .is_adjoint = what == Reflection::adjoint_product,
                              .starts_as_identity = what == Reflection::first_columns},
             {{"reflectors", reflectors.packed}, {"taus", reflectors.taus}, {"target", target}});
}

// With D the diagonal of taus, and U the part of V^H V above its diagonal, the reflectors' product is
// I - V (I + D U)^-1 D V^H. This form needs no division by a tau, which may be zero.
void reflect_block(Context& context, const Reflectors& reflectors, const Array& target, bool is_adjoint) {
  if (target.size() == 0) return;
  if (suits_strips(context, reflectors, target))
    return reflect_singly(context, reflectors, target, is_adjoint ? Reflection::adjoint_product : Reflection::product);
  const Array& packed = reflectors.packed;
  const int64_t count = reflectors.count();
  const Array v = allocate_column_major(context, packed.dtype, packed.shape);
  const Array weighted = allocate_column_major(context, packed.dtype, packed.shape);
  place(context, v, unit_lower_triangle, packed);
  place(context, weighted, unit_lower_triangle, packed, reflectors.taus, !is_adjoint);
  const Array overlaps = context.allocate(packed.dtype, {packed.shape[0], count, count});
  const Array amounts = context.allocate(packed.dtype, {packed.shape[0], count, columns_of(target)});
  multiply_into(context, transposed(weighted), v, overlaps, {.conjugate_left = true});
  multiply_into(context, transposed(weighted), target, amounts, {.conjugate_left = true});
  solve_triangular(context, overlaps, amounts, PK_LINALG_UNIT_DIAGONAL | (is_adjoint ? 0 : PK_LINALG_UPPER));
  subtract_product(context, target, v, amounts);
}

// Factors `width` columns at a time, and applies their reflectors to the columns that follow.
void factor_in_place(Context& context, const Reflectors& all, int64_t width) {
  for (int64_t first = 0; first < all.count(); first += width) {
    const int64_t panel = panel_width(context, all.packed.dtype, rows_of(all.packed) - first);
    const Reflectors part = all.part(first, std::min(width, all.count() - first));
    part.count() <= panel ? factor_panel(context, part.packed, part) : factor_in_place(context, part, panel);
    reflect_block(context, part, rest(all.packed, first, first + part.count()), true);
  }
}

Array callers_taus(const Array& taus, const Array& packed) {
  const std::span<const int64_t> batch(packed.shape.data(), packed.rank() - 2);
  if (taus.rank() != packed.rank() - 1 || !std::equal(batch.begin(), batch.end(), taus.shape.begin()) ||
      taus.shape.back() > std::min(rows_of(packed), columns_of(packed))) {
    fail(PK_ERROR_INVALID_ARGUMENT, "`taus` has the shape {}, which does not go with reflectors of the shape {}",
         describe(taus.shape), describe(packed.shape));
  }
  if (taus.dtype != packed.dtype)
    fail(PK_ERROR_INVALID_TYPE, "`taus` is {}, but `packed` is {}", name_of(taus.dtype), name_of(packed.dtype));
  return taus;
}

}  // namespace

Reflectors factor_qr(Context& context, const Array& a) {
  const Sizes& sizes = sizes_for(context);
  const int64_t rows = rows_of(a);
  const int64_t columns = columns_of(a);
  Reflectors result{allocate_column_major(context, a.dtype, a.shape),
                    context.allocate(a.dtype, {a.shape[0], std::min(rows, columns)})};
  if (a.size() == 0) return result;
  const bool is_small =
      widest_tile(context, a.dtype, rows) == 0 && rows * columns <= 2 * sizes.whole_side * sizes.whole_side;
  if (is_small || columns <= panel_width(context, a.dtype, rows)) {
    factor_panel(context, a, result);
  } else {
    place(context, result.packed, everything, a);
    factor_in_place(context, result, sizes.reflector_block);
  }
  return result;
}

void reflect(Context& context, const Reflectors& reflectors, const Array& target, Reflection what) {
  if (target.size() == 0) return;
  const Sizes& sizes = sizes_for(context);
  const int64_t count = reflectors.count();
  if (count != 0 && (rows_of(target) <= sizes.whole_side || suits_strips(context, reflectors, target)))
    return reflect_singly(context, reflectors, target, what);
  if (what == Reflection::first_columns) place(context, target, identity);
  const bool is_adjoint = what == Reflection::adjoint_product;
  const int64_t width = sizes.reflector_block;
  const int64_t blocks = divide_up(count, width);
  for (int64_t step = 0; step < blocks; ++step) {
    const int64_t first = (is_adjoint ? step : blocks - 1 - step) * width;
    reflect_block(context, reflectors.part(first, std::min(width, count - first)),
                  rest(target, first, what == Reflection::first_columns ? first : 0), is_adjoint);
  }
}

}  // namespace pk::array::linalg

using namespace pk::array;
using namespace pk::array::linalg;

pk_status pk_linalg_householder(pk_queue queue, pk_array a, pk_array* packed, pk_array* taus) {
  return named_guard(__func__, [&] {
    const Outputs outputs{packed, taus};
    const Array given = matrices_of(a, "a");
    const LockedContext context(queue);
    const Batch batch(context, given);
    const Reflectors reflectors = factor_qr(context, batch.flatten(given));
    outputs.deliver({batch.restore(reflectors.packed), batch.restore(reflectors.taus)});
  });
}

pk_status pk_linalg_apply_householder(pk_queue queue, pk_array packed, pk_array taus, pk_array b, uint64_t flags,
                                      pk_array* product) {
  return make_array(__func__, product, [&] {
    check_flags(flags, PK_LINALG_TRANSPOSE | PK_LINALG_CONJUGATE | PK_LINALG_RIGHT);
    const bool is_right = (flags & PK_LINALG_RIGHT) != 0;
    const Array given = matrices_of(packed, "packed");
    const Array given_taus = callers_taus(array_of(taus, "taus"), given);
    const Sides sides(b, given, rows_of(given), is_right);
    const LockedContext context(queue);
    const Batch batch(context, given, &sides.matrices);
    const Reflectors reflectors{batch.flatten(given), contiguous(context, batch.flatten(given_taus, 1))};
    // b Q is the transpose of Q^T b^T, and the conjugate of Q times b is the conjugate of Q times that of b.
    const bool is_transposed = ((flags & PK_LINALG_TRANSPOSE) != 0) != is_right;
    const bool conjugates = is_complex(batch.dtype()) && ((flags & PK_LINALG_CONJUGATE) != 0) != is_transposed;
    const Array source = batch.flatten(sides.matrices);
    const Array result = conjugates ? conjugated(context, source) : copy(context, source);
    reflect(context, reflectors, is_right ? transposed(result) : result,
            is_transposed ? Reflection::adjoint_product : Reflection::product);
    return sides.like_given(batch.restore(conjugates ? conjugated(context, result) : result));
  });
}
