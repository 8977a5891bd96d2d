#include "array/ops/find/find.hpp"

#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/plan/launch.hpp"
#include "array/plan/look_back.hpp"

namespace pk::array {
namespace {

// Makes the settings of chunks.cuh, and gives the number of tiles.
int64_t cut_into_tiles(Call& call, const Tuning& tuning, const Slots& slots, const Space& space) {
  const int64_t width = 16 / slots.largest_element();
  const bool is_small =
      !tuning.serial() && space.size() < tuning.blocks() * tuning.threads * tuning.compact_chunk_length / 4;
  const int64_t chunk_length = is_small ? 16 : tuning.compact_chunk_length;
  const int64_t chunks = is_small ? 1 : tuning.compact_chunks;
  call.set("rank", space.rank());
  call.set("width", !tuning.serial() && slots.allow_vectors(width, space) ? width : 1);
  call.set("chunks", chunks);
  call.set("chunk_length", chunk_length);
  call.bind(slots, &space.first());
  return divide_up(space.size(), tuning.threads * chunks * chunk_length);
}

int64_t find_first(Context& context, const Expression& predicate) {
  const Tuning& tuning = context.tuning();
  const Shape shape = predicate.shape();
  if (count_of(shape) == 0) return -1;
  const Slots slots(predicate, {});
  Space space = slots.space(shape, {}, true);
  space.merge();
  Call call(context, "find_first", "array/ops/find/find_first.cu", tuning.threads, slots.need_wide(shape));
  const int64_t tiles = cut_into_tiles(call, tuning, slots, space);
  if (tiles > INT32_MAX)
    fail(PK_ERROR_OUT_OF_RANGE, "the shape {} is too large to search; split the array", describe(shape));
  const int64_t blocks = std::min(tiles, tuning.blocks());
  call.add_space(space);
  call.add(static_cast<uint32_t>(tiles));
  call.add_array(context.mailbox(PK_DTYPE_INT64));
  const Array counters = context.counters(3 + 2 * blocks);
  call.add_array(counters);
  call.run(blocks);
  context.wait();
  return context.mail()[0];
}

Array compact(Context& context, Expression predicate, bool keeps_values) {
  // Up to this size, room for every element costs less than counting first.
  constexpr int64_t most_guessed = 64 << 20;
  const Tuning& tuning = context.tuning();
  const pk_dtype dtype = keeps_values ? predicate.operands[0].array.dtype : pk_dtype{PK_DTYPE_INT64};
  const Shape shape = predicate.shape();
  const int64_t size = count_of(shape);
  predicate.dtype = PK_DTYPE_BOOL;
  const int64_t room = size * size_of(dtype) <= most_guessed
                           ? size
                           : reduce_to_host(context, Reduction(PK_REDUCE_COUNT), Expression(predicate)).integer;
  Array kept = context.allocate(dtype, {room});
  if (room == 0) return kept;

  const Slots slots(predicate, {});
  Space space = slots.space(shape, {}, true);
  space.merge();
  Call call(context, "compact", "array/ops/find/compact.cu", tuning.threads, slots.need_wide(shape));
  call.set_type("Kept", dtype);
  call.set("keeps_values", keeps_values ? 1 : 0);
  Chain chain(context, call, 1, cut_into_tiles(call, tuning, slots, space), 1, 8);
  chain.run([&](const Array& board, const Array& counters) {
    call.add_space(space);
    chain.add_links();
    call.add_counts({room});
    for (const Array& array : {kept, context.mailbox(PK_DTYPE_INT64), board, counters}) call.add_array(array);
  });
  context.wait();
  const Array found = kept.slice(0, 0, std::min(context.mail()[0], room));
  // A short result should not hold on to all that room.
  return found.size() * 4 < room && room * size_of(dtype) > 4096 ? copy(context, found) : found;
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

Array find_all(Context& context, const Expression& predicate) { return compact(context, predicate, false); }

SmallVector<Array, 3> nonzero(Context& context, const Array& array) {
  const Array positions = find_all(context, Expression::of(array));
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
    const Session session(queue);
    return find_all(session, predicate_of(session, array, predicate));
  });
}

pk_status pk_array_select(pk_queue queue, pk_array array, const pk_expression* predicate, pk_array* result) {
  return make_array(__func__, result, [&] {
    const Session session(queue);
    return select(session, predicate_of(session, array, predicate));
  });
}

pk_status pk_array_find_first(pk_queue queue, pk_array array, const pk_expression* predicate, int64_t* position) {
  return named_guard(__func__, [&] {
    int64_t& result = cleared(position, "position");
    const Session session(queue);
    result = find_first(session, predicate_of(session, array, predicate));
  });
}

pk_status pk_array_nonzero(pk_queue queue, pk_array array, pk_array* indices, uint32_t count) {
  return named_guard(__func__, [&] {
    std::ranges::fill(required_array(indices, count, "indices"), nullptr);
    const Array source = array_of(array);
    if (source.rank() == 0) fail(PK_ERROR_INVALID_ARGUMENT, "the array has no axes; give it one");
    if (count != source.rank())
      fail(PK_ERROR_INVALID_ARGUMENT, "`count` is {}, but the shape {} needs {}", count, describe(source.shape),
           source.rank());
    std::ranges::transform(nonzero(Session(queue), source), indices, handle_for);
  });
}
