#include "array/ops/find/find.hpp"

#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/find/interface.hpp"
#include "array/ops/fusion/defer.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/plan/launch.hpp"
#include "array/plan/look_back.hpp"

namespace pk::array {
namespace {

// Up to this size, room for every element costs less than counting first.
constexpr int64_t most_guessed = 64 << 20;

FindSettings chunk_settings(const Tuning& tuning, const KernelArrays& arrays, const IterationSpace& space) {
  const int64_t width = 16 / arrays.largest_element();
  const bool is_small =
      !tuning.serial() && space.size() < tuning.blocks() * tuning.threads * tuning.compact_chunk_length / 4;
  return {.rank = space.rank(),
          .width = !tuning.serial() && arrays.allow_vectors(width, space) ? width : 1,
          .chunks = is_small ? 1 : tuning.compact_chunks,
          .chunk_length = is_small ? 16 : tuning.compact_chunk_length};
}

int64_t count_tiles(const Tuning& tuning, const FindSettings& settings, const IterationSpace& space) {
  return divide_up(space.size(), tuning.threads * settings.chunks * settings.chunk_length);
}

int64_t find_first(Context& context, const Expression& predicate) {
  const Tuning& tuning = context.tuning();
  const Shape shape = predicate.shape();
  if (count_of(shape) == 0) return -1;
  const KernelArrays arrays(predicate, {});
  IterationSpace space = arrays.space(shape, {}, true);
  space.merge();
  Launch launch(context, "find_first", "array/ops/find/find_first.cu", tuning.threads, arrays.need_wide_indices(shape));
  const FindSettings settings = chunk_settings(tuning, arrays, space);
  launch.configure(settings);
  launch.bind(arrays, &space.first());
  const int64_t tiles = count_tiles(tuning, settings, space);
  if (tiles > INT32_MAX)
    fail(PK_ERROR_OUT_OF_RANGE, "the shape {} is too large to search; split the array", describe(shape));
  const int64_t blocks = std::min(tiles, tuning.blocks());
  launch.add_arguments(FindFirstArguments{.tiles = static_cast<unsigned>(tiles)});
  launch.add_space("space", space);
  launch.add_array("position", context.readback(PK_DTYPE_INT64));
  const Array counters = context.counters(FindCounter::finds + 2 * blocks);
  launch.add_array("counters", counters);
  launch.run(blocks);
  context.wait();
  return context.readback_words()[0];
}

Array compact(Context& context, Expression predicate, bool keeps_values) {
  const Tuning& tuning = context.tuning();
  const pk_dtype dtype = keeps_values ? predicate.operands[0].array.dtype : pk_dtype{PK_DTYPE_INT64};
  const Shape shape = predicate.shape();
  const int64_t size = count_of(shape);
  predicate.dtype = PK_DTYPE_BOOL;
  const int64_t room = size * size_of(dtype) <= most_guessed
                           ? size
                           : reduce_to_host(context, Combiner(PK_REDUCE_COUNT), Expression(predicate)).integer;
  Array kept = context.allocate(dtype, {room});
  if (room == 0) return kept;

  const KernelArrays arrays(predicate, {});
  IterationSpace space = arrays.space(shape, {}, true);
  space.merge();
  Launch launch(context, "compact", "array/ops/find/compact.cu", tuning.threads, arrays.need_wide_indices(shape));
  launch.define_type("Kept", dtype);
  FindSettings settings = chunk_settings(tuning, arrays, space);
  LookBack look_back(context, tuning.threads, 1, count_tiles(tuning, settings, space), 1, 8);
  settings.keeps_values = keeps_values;
  settings.look_back = look_back.settings();
  launch.configure(settings);
  launch.bind(arrays, &space.first());
  look_back.run(launch, [&] {
    launch.add_arguments<CompactArguments>([&](auto& arguments) {
      look_back.fill(launch, arguments.look_back);
      arguments.room = room;
    });
    launch.add_space("space", space);
    launch.add_array("kept", kept);
    launch.add_array("count", context.readback(PK_DTYPE_INT64));
  });
  context.wait();
  const Array found = kept.slice(0, 0, std::min(context.readback_words()[0], room));
  // A short result should not hold on to all that room.
  return found.size() * 4 < room && room * size_of(dtype) > 4096 ? copy(context, found) : found;
}

// For keeping elements of the type `kept`. A mask that is counted first is read twice, and so is better stored.
Expression truths_of(Context& context, const Array& mask, pk_dtype kept) {
  if (mask.size() * size_of(kept) > most_guessed) mask.storage->settle(Storage::Use::read);
  return take_elements(context, mask, PK_DTYPE_BOOL);
}

Expression predicate_of(const Context& context, pk_array array, const pk_expression* predicate) {
  const Array source = array_of(array);
  Expression expression = callers_expression(predicate, &source, context.doubles());
  for (const Operand& operand : expression.operands) operand.array.broadcast(source.shape);
  expression.convert_to(PK_DTYPE_BOOL);
  return expression;
}

}  // namespace

Array select(Context& context, const Expression& predicate) { return compact(context, predicate, true); }

Array select_masked(Context& context, const Array& array, const Array& mask) {
  array.storage->settle(Storage::Use::read);
  const Operand bits = Operand::elements(array.with_type(raw_type(array.dtype)));
  Expression predicate = truths_of(context, mask, array.dtype);
  if (predicate.graph == nullptr) predicate = {.code = "y", .operands = {bits, predicate.operands[0]}};
  // Nothing reads a graph's layout here.
  predicate.operands[0] = bits;
  return select(context, predicate).with_type(array.dtype);
}

Array find_all(Context& context, const Expression& predicate) { return compact(context, predicate, false); }

SmallVector<Array, 3> nonzero(Context& context, const Array& array) {
  const Array positions = find_all(context, truths_of(context, array, PK_DTYPE_INT64));
  if (array.rank() == 1) return {positions};
  SmallVector<Array, 3> indices;
  const Shape strides = row_major_strides(array.shape, 1);
  for (size_t axis = 0; axis < array.rank(); ++axis) {
    indices.push_back(map(context, {.code = "uint64_t(x) / y % z",
                                    .operands = {Operand::elements(positions), Operand::integer(strides[axis]),
                                                 Operand::integer(array.shape[axis])},
                                    .dtype = PK_DTYPE_INT64}));
  }
  return indices;
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_find_all(pk_queue queue, pk_array array, const pk_expression* predicate, pk_array* positions) {
  return make_array(__func__, positions, [&] {
    const LockedContext context(queue);
    return find_all(context, predicate != nullptr ? predicate_of(context, array, predicate)
                                                  : truths_of(context, view_of(array), PK_DTYPE_INT64));
  });
}

pk_status pk_array_select(pk_queue queue, pk_array array, const pk_expression* predicate, pk_array* result) {
  return make_array(__func__, result, [&] {
    const LockedContext context(queue);
    return select(context, predicate_of(context, array, predicate));
  });
}

pk_status pk_array_find_first(pk_queue queue, pk_array array, const pk_expression* predicate, int64_t* position) {
  return named_guard(__func__, [&] {
    int64_t& result = cleared(position, "position");
    const LockedContext context(queue);
    result = find_first(context, predicate != nullptr ? predicate_of(context, array, predicate)
                                                      : take_elements(context, view_of(array), PK_DTYPE_BOOL));
  });
}

pk_status pk_array_nonzero(pk_queue queue, pk_array array, pk_array* indices, uint32_t count) {
  return named_guard(__func__, [&] {
    std::ranges::fill(required_array(indices, count, "indices"), nullptr);
    const Array source = view_of(array);
    if (source.rank() == 0) fail(PK_ERROR_INVALID_ARGUMENT, "the array has no axes; give it one");
    if (count != source.rank())
      fail(PK_ERROR_INVALID_ARGUMENT, "`count` is {}, but the shape {} needs {}", count, describe(source.shape),
           source.rank());
    std::ranges::transform(nonzero(LockedContext(queue), source), indices, handle_for);
  });
}
