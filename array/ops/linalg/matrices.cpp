#include "array/ops/linalg/matrices.hpp"

#include "array/model/promotion.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/linalg/team_launch.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/matmul/matmul.hpp"

namespace pk::array::linalg {
namespace {

Shape batch_of(const Array& a) { return Shape({a.shape.data(), a.rank() - 2}); }

void check_sides(const Array& a, const char* name) {
  constexpr int64_t longest = int64_t{1} << 30;
  if (std::max(rows_of(a), columns_of(a)) > longest) {
    fail(PK_ERROR_OUT_OF_RANGE, "`{}` has the shape {}, but a matrix has at most {} rows and columns", name,
         describe(a.shape), longest);
  }
}

}  // namespace

int64_t batch_stride(const Array& array) {
  return array.storage != nullptr ? array.strides[0] / size_of(array.dtype) : 0;
}

Layout layout_of(const Array& a) {
  if (a.storage == nullptr) return {};
  const int64_t size = size_of(a.dtype);
  return {a.strides[0] / size, a.strides[1] / size, a.strides[2] / size};
}

Array allocate_column_major(Context& context, pk_dtype dtype, const Shape& shape) {
  return transposed(context.allocate(dtype, {shape[0], shape[2], shape[1]}));
}

Array conjugated(Context& context, const Array& a) {
  if (!is_complex(a.dtype)) return a;
  return map(context, {.code = "conjugate(x)", .operands = {Operand::elements(a)}, .dtype = a.dtype});
}

void subtract_product(Context& context, const Array& target, const Array& left, const Array& right,
                      bool conjugates_left) {
  multiply_into(context, left, right, target,
                {.alpha = pk_value_int(-1), .beta = pk_value_int(1), .conjugate_left = conjugates_left});
}

void place(Context& context, const Array& target, Pattern pattern, const Array& source, const Array& factors,
           bool conjugates_factors) {
  const int64_t rows = rows_of(target);
  const int64_t columns = columns_of(target);
  const int64_t side = context.tuning().serial() ? place_tile_side : 1;
  TeamLaunch(context, {"linalg::place", "array/ops/linalg/place.cu"}, target.dtype,
             target.shape[0] * divide_up(rows, side) * divide_up(columns, side),
             std::min(rows, side) * std::min(columns, side))
      .run(PlaceArguments{.source = layout_of(source),
                          .target = layout_of(target),
                          .rows = static_cast<int>(rows),
                          .columns = static_cast<int>(columns),
                          .below = pattern.below,
                          .diagonal = pattern.diagonal,
                          .above = pattern.above,
                          .has_factors = factors.storage != nullptr,
                          .conjugates = conjugates_factors,
                          .factor_stride = batch_stride(factors)},
           {{"source", source}, {"factors", factors}, {"target", target}});
}

Array matrices_of(pk_array handle, const char* name) {
  Array a = array_of(handle, name);
  if (a.rank() < 2)
    fail(PK_ERROR_INVALID_ARGUMENT, "`{}` has the shape {}, but a matrix needs two axes", name, describe(a.shape));
  check_sides(a, name);
  return a;
}

Array squares_of(pk_array handle, const char* name) {
  Array a = matrices_of(handle, name);
  if (rows_of(a) != columns_of(a))
    fail(PK_ERROR_INVALID_ARGUMENT, "`{}` has the shape {}, but its last two axes must be equal", name,
         describe(a.shape));
  return a;
}

Sides::Sides(pk_array handle, const Array& a, int64_t length, bool are_rows) : matrices(array_of(handle, "b")) {
  const Shape given = matrices.shape;
  if (matrices.rank() == 1) {
    added_from_end = are_rows ? 2 : 1;
    matrices.insert_axis(are_rows ? 0 : 1);
  }
  if (matrices.rank() == 0 || (are_rows ? columns_of(matrices) : rows_of(matrices)) != length) {
    fail(PK_ERROR_INVALID_ARGUMENT, "`b` has the shape {}, but matrices of the shape {} need a vector of {}, or {} {}",
         describe(given), describe(a.shape), length, length, are_rows ? "columns" : "rows");
  }
  check_sides(matrices, "b");
}

Array Sides::like_given(const Array& result) const {
  return added_from_end ? result.pick(result.rank() - *added_from_end, 0) : result;
}

Batch::Batch(Context& context, const Array& a, const Array* other)
    : context_(context), shape_(other != nullptr ? broadcast_shapes(batch_of(a), batch_of(*other)) : batch_of(a)) {
  Promotion promotion(context.doubles());
  for (const Array* operand : {&a, other}) {
    if (operand == nullptr) continue;
    context.check_device(*operand);
    if (widened(operand->dtype) != operand->dtype)
      fail(PK_ERROR_INVALID_TYPE, "linear algebra does not take {}; convert it to float32", name_of(operand->dtype));
    promotion.add(is_exact(operand->dtype) ? default_float(context.doubles()) : operand->dtype);
  }
  dtype_ = promotion.result();
}

Array Batch::flatten_as(const Array& array, size_t axes, pk_dtype dtype) const {
  const std::span<const int64_t> own(array.shape.end() - axes, axes);
  Shape whole = shape_;
  Shape flat = {count()};
  whole.append(own);
  flat.append(own);
  return reshape(context_, (array.dtype == dtype ? array : copy(context_, array, dtype)).broadcast(whole), flat);
}

Array Batch::restore(const Array& flat) const {
  if (flat.storage == nullptr) return flat;
  Shape shape = shape_;
  shape.append({flat.shape.data() + 1, flat.rank() - 1});
  return reshape(context_, contiguous(context_, flat), shape);
}

std::string Batch::describe_matrix(int64_t index) const {
  if (shape_.empty()) return "the matrix";
  Shape place = shape_;
  for (size_t axis = place.size(); axis-- > 0; index /= shape_[axis]) place[axis] = index % shape_[axis];
  return "the matrix at " + describe(place);
}

Outputs::Outputs(std::initializer_list<pk_array*> outputs) : outputs_(outputs) {
  for (pk_array* output : outputs) clear(output);
}

void Outputs::deliver(std::initializer_list<Array> arrays) const {
  std::array<Owned<pk_array>, 4> handles;
  for (size_t index = 0; index < outputs_.size(); ++index) {
    if (outputs_[index] != nullptr) handles.at(index).reset(handle_for(std::data(arrays)[index]));
  }
  for (size_t index = 0; index < outputs_.size(); ++index) {
    if (outputs_[index] != nullptr) *outputs_[index] = handles.at(index).release();
  }
}

}  // namespace pk::array::linalg
