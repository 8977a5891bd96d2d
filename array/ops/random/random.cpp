// The public functions that fill arrays with random numbers.
#include "array/model/handles.hpp"
#include "array/ops/assign/assign.hpp"
#include "array/ops/random/interface.hpp"
#include "array/plan/context.hpp"
#include "array/plan/launch.hpp"

using namespace pk::array;

namespace {

struct Draw {
  Distribution distribution;
  int64_t group_length;  // the elements that 128 random bits give
  uint64_t low = 0, range = 0;
};

void fill(pk_queue queue, pk_generator* given_generator, const Array& array, const Draw& draw) {
  pk_generator& generator = *required(given_generator, "generator");
  const LockedContext context(queue);
  const Tuning& tuning = context->tuning();
  check_writable(array);
  if (array.size() == 0) return;
  const Array filled = array.is_contiguous() ? array : context->allocate(array.dtype, array.shape);
  const int64_t groups = divide_up(array.size(), draw.group_length);
  Launch launch(context, "random", "array/ops/random/random.cu", tuning.threads, needs_wide_indices(array.size()));
  launch.define_type("Stored", array.dtype);
  launch.configure(RandomSettings{
      .distribution = draw.distribution, .group_length = draw.group_length, .rounds = tuning.random_rounds});
  launch.add_arguments<RandomArguments>([&](auto& arguments) {
    arguments.seed = generator.seed;
    arguments.position = generator.position;
    arguments.low = draw.low;
    arguments.range = draw.range;
    arguments.length = array.size();
    arguments.aligned = tuning.serial() || filled.address() % 16 == 0;
  });
  launch.add_array("array", filled);
  launch.run(divide_up(groups, int64_t{tuning.threads} * tuning.random_rounds));
  if (!array.is_contiguous()) assign(context, array, filled);
  generator.position += groups;
}

void fill_with_floats(pk_queue queue, pk_generator* generator, pk_array handle, Distribution distribution) {
  const Array array = array_of(handle);
  if (kind_of(array.dtype) != PK_VALUE_FLOAT)
    fail(PK_ERROR_INVALID_TYPE, "the array is {}; pass one of real floats", name_of(array.dtype));
  fill(queue, generator, array, {distribution, array.dtype == PK_DTYPE_FLOAT64 ? 2 : 4});
}

// Its bits, extended by its sign.
uint64_t bound_of(const pk_value* given_bound, uint64_t fallback, pk_dtype dtype, const char* name) {
  if (given_bound == nullptr) return fallback;
  const pk_value bound = checked_number(*given_bound, name);
  if (bound.kind != PK_VALUE_BOOL && !is_integer(bound)) fail(PK_ERROR_INVALID_TYPE, "{} is no integer", name);
  return decode(encode(bound, dtype).data(), dtype).integer;
}

}  // namespace

pk_status pk_array_random_uniform(pk_queue queue, pk_generator* generator, pk_array array) {
  return named_guard(__func__, [&] { fill_with_floats(queue, generator, array, Distribution::uniform); });
}

pk_status pk_array_random_normal(pk_queue queue, pk_generator* generator, pk_array array) {
  return named_guard(__func__, [&] { fill_with_floats(queue, generator, array, Distribution::normal); });
}

pk_status pk_array_random_integers(pk_queue queue, pk_generator* generator, const pk_value* low, const pk_value* high,
                                   pk_array array) {
  return named_guard(__func__, [&] {
    const Array target = array_of(array);
    if (!is_exact(target.dtype))
      fail(PK_ERROR_INVALID_TYPE, "the array is {}; pass one of integers or bools", name_of(target.dtype));
    const pk_dtype_info type = info_from(pk_dtype_get_info, target.dtype);
    const uint64_t lowest = type.integer_min;
    const uint64_t first = bound_of(low, lowest, target.dtype, "`low`");
    const uint64_t last = bound_of(high, type.integer_max, target.dtype, "`high`");
    if (first - lowest > last - lowest) fail(PK_ERROR_INVALID_ARGUMENT, "`low` is above `high`");
    if (target.dtype != PK_DTYPE_BOOL && first == lowest && last == type.integer_max) {
      return fill(queue, generator, target, {Distribution::any_integer, 16 / type.size});
    }
    fill(queue, generator, target, {Distribution::bounded_integer, type.size == 8 ? 1 : 2, first, last - first + 1});
  });
}
