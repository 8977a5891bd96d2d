#include "array/ops/fft/lines.hpp"

#include "array/ops/assign/assign.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/fft/table_cache.hpp"
#include "array/ops/fft/tables.hpp"
#include "array/ops/map/map.hpp"

namespace pk::array::fft {
namespace {

constexpr const char* steps_header = "array/ops/fft/steps.cuh";

Array part_of(const Array& lines, int64_t first, int64_t count, int64_t step = 1) {
  return lines.slice(lines.rank() - 1, first, count, step);
}

Operand sign_of(const Scales& scales, pk_dtype dtype) {
  return Operand::of_number(pk_value_float(scales.sign), type_of(dtype).real);
}

Operand scales_of(const Scales& scales, pk_dtype dtype) {
  return Operand::of_number(pk_value_complex(scales.real, scales.imaginary), dtype);
}

// Row 0 is the chirp of Bluestein's method for `length`, and row 1 is its transform, divided by its size.
Array chirp_rows(Context& context, pk_dtype dtype, int64_t length) {
  // The chirp squares its indices in 64 bits.
  if (length > UINT32_MAX) {
    fail(PK_ERROR_OUT_OF_RANGE, "the length {} is over 2^32 and has a large prime factor; pad it to one that has none",
         length);
  }
  return cached(context, {TableKind::chirp_rows, dtype, length}, [&] {
    const int64_t size = chirped_size(length);
    Array rows = context.allocate(dtype, {2, size});
    const Array chirp = rows.pick(0, 0);
    run_map(context,
            {.code = "fft::chirp_at(index, length, size, roots, shift)",
             .operands = {Operand::position({size}, 0), Operand::integer(length), Operand::integer(size),
                          Operand::table(split_roots(context, dtype, 2 * length).pick(0, 0)),
                          Operand::integer(split_shift(2 * length))},
             .dtype = dtype,
             .names = "index, length, size, roots, shift",
             .header = steps_header},
            {&chirp, 1}, {size});
    const double scale = 1 / static_cast<double>(size);
    transform_lines(context, chirp, rows.pick(0, 1), {.real = scale, .imaginary = scale});
    return rows;
  });
}

void run_with_chirp(Context& context, const Pass& pass) {
  const bool is_needed = is_chirped(context.tuning(), pass.length);
  run_pass(context, pass, is_needed ? chirp_rows(context, complex_of(pass.output.dtype), pass.length) : Array());
}

// The last axis as one axis for each digit of its index. `rising` makes the first digit the least significant.
Array as_digits(Array lines, const Factors& lengths, bool rising) {
  const size_t first = lines.rank() - 1;
  int64_t stride = lines.strides[first];
  lines.shape.truncate(first);
  lines.shape.append(lengths);
  lines.strides.extend(lengths.size() - 1);
  for (size_t step = 0; step < lengths.size(); ++step) {
    const size_t digit = rising ? step : lengths.size() - 1 - step;
    lines.strides[first + digit] = stride;
    stride *= lengths[digit];
  }
  return lines;
}

// Cooley and Tukey's method, with a pass for each digit. The first pass reverses the order of the digits, and so the
// others can work in place.
void transform_by_digits(Context& context, const Array& input, const Array& output, const Factors& lengths,
                         const Scales& scales) {
  const int64_t length = output.shape.back();
  const size_t first = output.rank() - 1;
  const Array source = as_digits(input, lengths, false);
  const Array target = as_digits(output, lengths, true);
  const Array work = may_overlap(input, output)
                         ? as_digits(allocate_like(context, output, output.dtype, length), lengths, true)
                         : target;
  const size_t last = target.rank() - 1;
  int64_t done = 1;
  for (size_t axis = first; axis <= last; done *= target.shape[axis++]) {
    Shape turns(last, 0);
    int64_t turn = done;
    for (size_t later = last; later > axis; turn *= target.shape[later--]) turns[later - 1] = turn;
    Scales own = axis == last ? scales : Scales();
    own.sign = axis == first ? scales.sign : 1;
    run_with_chirp(context, {.input = (axis == first ? source : work).move_axis(axis, last),
                             .output = (axis == last ? target : work).move_axis(axis, last),
                             .length = target.shape[axis],
                             .scales = own,
                             .whole_length = axis == last ? 0 : length,
                             .turns = turns});
  }
}

void modulate(Context& context, const Array& input, const Array& factors, const Array& output, const Scales& scales) {
  const pk_dtype dtype = output.dtype;
  run_map(context,
          {.code = "fft::modulate(value, factor, sign, scales)",
           .operands = {Operand::elements(input, dtype), Operand::elements(factors), sign_of(scales, dtype),
                        scales_of(scales, dtype)},
           .dtype = dtype,
           .names = "value, factor, sign, scales",
           .header = steps_header},
          {&output, 1}, output.shape);
}

// Bluestein's method, for a line too long for one pass.
void transform_by_chirp(Context& context, const Array& input, const Array& output, const Scales& scales) {
  const int64_t length = output.shape.back();
  const Array rows = chirp_rows(context, output.dtype, length);
  const Array chirp = part_of(rows.pick(0, 0), 0, length);
  const int64_t size = rows.shape.back();
  const Array padded = allocate_like(context, output, output.dtype, size);
  const Array spectrum = allocate_like(context, output, output.dtype, size);
  modulate(context, input, chirp, part_of(padded, 0, length), {.sign = -scales.sign, .imaginary = -1});
  assign(context, part_of(padded, length, size - length), pk_value_int(0));
  transform_lines(context, padded, spectrum, {});
  modulate(context, spectrum, rows.pick(0, 1), spectrum, {.imaginary = -1});
  transform_lines(context, spectrum, padded, {});
  modulate(context, part_of(padded, 0, length), chirp, output, {.real = scales.real, .imaginary = -scales.imaginary});
}

// fold() of pairs.cuh, over lines of n + 1 elements. They may be the same ones.
void fold_lines(Context& context, const Array& input, const Array& output, const Scales& scales, bool is_hermitian) {
  const pk_dtype dtype = output.dtype;
  const int64_t length = output.shape.back() - 1;
  const int64_t count = length / 2 + 1;
  const std::array halves = {part_of(output, 0, count), part_of(output, length, count, -1)};
  run_map(
      context,
      {.code = "fft::fold_ends(low, high, index, roots, shift, sign, scales, is_hermitian)",
       .operands = {Operand::elements(part_of(input, 0, count)), Operand::elements(part_of(input, length, count, -1)),
                    Operand::position({count}, 0), Operand::table(split_roots(context, dtype, 2 * length).pick(0, 0)),
                    Operand::integer(split_shift(2 * length)), sign_of(scales, dtype), scales_of(scales, dtype),
                    Operand::integer(is_hermitian ? 1 : 0)},
       .names = "low, high, index, roots, shift, sign, scales, is_hermitian",
       .header = steps_header},
      halves, halves[0].shape);
}

// Runs a real transform as one pass, if it fits.
bool runs_whole(Context& context, const Pass& pass) {
  if (pass_lengths(context.tuning(), pass.length, batch_of(pass.input, pass.output)).size() != 1) return false;
  run_with_chirp(context, pass);
  return true;
}

}  // namespace

Array allocate_like(const Context& context, const Array& model, pk_dtype dtype, int64_t length) {
  Shape shape = model.shape;
  shape.back() = length;
  Array fresh = context.allocate(dtype, shape);
  AxisList order = checked_axes(nullptr, 0, model.rank());
  std::ranges::sort(order, {}, [&](size_t axis) { return std::pair(std::abs(model.strides[axis]), ~axis); });
  int64_t stride = size_of(dtype);
  for (const size_t axis : order) {
    fresh.strides[axis] = stride;
    stride *= shape[axis];
  }
  return fresh;
}

void transform_lines(Context& context, const Array& input, const Array& output, const Scales& scales) {
  const int64_t length = output.shape.back();
  const Factors lengths = pass_lengths(context.tuning(), length, batch_of(input, output));
  if (lengths.empty()) return transform_by_chirp(context, input, output, scales);
  if (lengths.size() > 1) return transform_by_digits(context, input, output, lengths, scales);
  run_with_chirp(context, {input, output, length, scales});
}

void transform_from_real(Context& context, const Array& input, const Array& output, const Scales& scales) {
  const int64_t length = input.shape.back();
  const int64_t half = length / 2;
  if (length % 2 != 0) {
    const Scales unsigned_scales{.real = scales.real, .imaginary = scales.imaginary};
    if (runs_whole(context, {input, output, length, unsigned_scales, Symmetry::half_output})) return;
    const Array whole = allocate_like(context, output, output.dtype, length);
    transform_lines(context, input, whole, unsigned_scales);
    return assign(context, output, part_of(whole, 0, half + 1));
  }
  const Scales halved{.real = scales.real / 2, .imaginary = scales.imaginary / 2};
  if (runs_whole(context, {input, output, half, halved, Symmetry::folded_output})) return;
  std::optional<Array> pairs = as_complex(input);
  if (!pairs) pairs = as_complex(copy(context, input));
  transform_lines(context, pairs.value(), part_of(output, 0, half), {});
  fold_lines(context, output, output, halved, false);
}

void transform_to_real(Context& context, const Array& input, const Array& output, const Scales& scales) {
  const int64_t length = output.shape.back();
  const int64_t half = length / 2;
  const Scales conjugated{.sign = scales.sign, .real = scales.real, .imaginary = -scales.real};
  if (length % 2 != 0) {
    if (runs_whole(context, {input, output, length, conjugated, Symmetry::half_input})) return;
    const Array padded = allocate_like(context, output, input.dtype, length);
    const Array whole = allocate_like(context, output, input.dtype, length);
    const Array first_half = part_of(padded, 0, half + 1);
    run_map(context,
            {.code = "fft::with_mirror_image(x, y)",
             .operands = {Operand::elements(input), Operand::position({half + 1}, 0)},
             .dtype = input.dtype,
             .header = steps_header},
            {&first_half, 1}, input.shape);
    assign(context, part_of(padded, half + 1, half), pk_value_int(0));
    transform_lines(context, padded, whole, conjugated);
    return assign(context, output, whole);
  }
  if (runs_whole(context, {input, output, half, conjugated, Symmetry::folded_input})) return;
  const std::optional<Array> pairs = as_complex(output);
  const Array reals = pairs ? output : context.allocate(output.dtype, output.shape);
  const Array folded = allocate_like(context, reals, input.dtype, half + 1);
  fold_lines(context, input, folded, {.sign = scales.sign}, true);
  transform_lines(context, part_of(folded, 0, half), as_complex(reals).value(),
                  {.real = scales.real, .imaginary = -scales.real});
  if (!pairs) assign(context, output, reals);
}

}  // namespace pk::array::fft
