// Random choices and permutations.
#include <polykern/algorithms.h>

#include <cmath>

#include "array/model/handles.hpp"
#include "array/ops/copy/copy.hpp"
#include "array/ops/map/map.hpp"
#include "array/ops/reduce/reduce.hpp"
#include "array/ops/scan/scan.hpp"
#include "array/ops/sort/sort.hpp"

using namespace pk::array;

namespace {

constexpr const char* choice_header = "array/ops/choice/choice.cuh";

Array choose_distinct(Context& context, pk_generator& generator, int64_t population, int64_t count) {
  constexpr int64_t fewest_bits = 8;
  const auto word = [](uint64_t number) { return Operand::of_number(pk_value_uint(number), PK_DTYPE_UINT64); };
  const int64_t bits = std::max<int64_t>(log2_of(power_above(population)), fewest_bits);
  Array chosen = map(context, {.code = "shuffled(index, population, bits, seed, position)",
                               .operands = {Operand::position({count}, 0), word(population), word(bits),
                                            word(generator.seed), word(generator.position)},
                               .dtype = PK_DTYPE_INT64,
                               .names = "index, population, bits, seed, position",
                               .header = choice_header});
  ++generator.position;
  return chosen;
}

void check_weights(Context& context, const Array& weights, int64_t population, int64_t needed) {
  if (weights.shape != Shape{population} || is_complex(weights.dtype)) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the weights are {} of shape {}; pass a vector of {} real numbers",
         name_of(weights.dtype), describe(weights.shape), population);
  }
  // One bad weight outweighs all good ones.
  const pk_value positives = reduce_to_host(context, Combiner(PK_REDUCE_SUM),
                                            {.code = "x >= 0 && x < INFINITY ? float(x > 0) : NAN",
                                             .operands = {Operand::elements(weights)},
                                             .dtype = default_float(context.doubles())});
  if (std::isnan(positives.real)) fail(PK_ERROR_INVALID_ARGUMENT, "a weight is negative or not finite; pass 0 or more");
  if (positives.real < static_cast<double>(needed))
    fail(PK_ERROR_INVALID_ARGUMENT, "{} weights are above 0, but the choice needs {}", positives.real, needed);
}

Array choose_by_weight(pk_queue queue, pk_generator& generator, const Array& weights, int64_t population, int64_t count,
                       bool repeats) {
  check_weights(LockedContext(queue), weights, population, repeats ? std::min<int64_t>(count, 1) : count);
  const auto drawn = make<pk_array>(pk_array_create, queue, PK_DTYPE_AUTO, repeats ? &count : &population, 1);
  check(pk_array_random_uniform(queue, &generator, drawn.get()));
  const LockedContext context(queue);
  const Array uniform = array_of(drawn.get());
  if (repeats) {
    const Array totals = scan(context, Combiner(PK_REDUCE_SUM), Expression::of(weights, uniform.dtype), 0);
    return map(context, {.code = "weighted_choice(x, y, z)",
                         .operands = {Operand::elements(uniform), Operand::table(totals.pick(0, 0)),
                                      Operand::integer(population)},
                         .dtype = PK_DTYPE_INT64,
                         .header = choice_header});
  }
  // The first to arrive, where each number's time is exponential with its weight as the rate.
  const Array times = map(context, {.code = "-log1p(-x) / fabs(y)",
                                    .operands = {Operand::elements(uniform), Operand::elements(weights, uniform.dtype)},
                                    .dtype = uniform.dtype});
  const Array order = context->allocate(PK_DTYPE_INT64, times.shape);
  run_sort(context, {times, 0, 0, {}, {}, order});
  return count == population ? order : copy(context, order.slice(0, 0, count));
}

}  // namespace

pk_status pk_array_random_choice(pk_queue queue, pk_generator* generator, int64_t population, int64_t count,
                                 pk_array weights, uint32_t repeats, pk_array* result) {
  return make_array(__func__, result, [&] {
    pk_generator& state = *required(generator, "generator");
    checked_shape(&count, 1);
    checked_shape(&population, 1);
    if (count > population && (repeats == 0 || population == 0))
      fail(PK_ERROR_INVALID_ARGUMENT, "{} can't be chosen from {}{}", count, population,
           repeats == 0 ? " without repeats" : "");
    if (weights != nullptr)
      return choose_by_weight(queue, state, array_of(weights, "weights"), population, count, repeats != 0);
    if (repeats == 0 || count == 0) return choose_distinct(LockedContext(queue), state, population, count);
    const auto chosen = make<pk_array>(pk_array_create, queue, PK_DTYPE_INT64, &count, 1);
    const pk_value low = pk_value_int(0), high = pk_value_int(population - 1);
    check(pk_array_random_integers(queue, generator, &low, &high, chosen.get()));
    return array_of(chosen.get());
  });
}
