// Numbers at the edges of their types: rounding, saturation, and integers that no type holds.
#include "arrays.hpp"

using namespace pk::test;

namespace {

Array applied(const Trial& trial, pk_function function, const std::vector<pk_value>& operands) {
  return made(pk_array_apply, trial.queue(), function, operands.data(), operands.size(), nullptr);
}

Array full(const Trial& trial, pk_dtype dtype, const pk_value& value) {
  return made(pk_array_full, trial.queue(), dtype, Lengths{1}.data(), 1, &value);
}

}  // namespace

ARRAY_PROPERTY("a number just past a tie is rounded once", 1) {
  for (const auto& [dtype, digits] : {std::pair{PK_DTYPE_BFLOAT16, 8}, {PK_DTYPE_FLOAT32, 24}}) {
    const int64_t number = (int64_t{1} << 60) + (int64_t{1} << (60 - digits)) + 1;
    const long double above = 1 + std::ldexp(1.0L, 1 - digits);
    const Host expected(dtype, {0x1p60L * above});
    const pk_value start = pk_value_int(number), stop = pk_value_int(number + 1);
    trial.expect(full(trial, dtype, start), expected);
    trial.expect(made(pk_array_arange, trial.queue(), dtype, &start, &stop, nullptr), expected);
    trial.expect(made(pk_array_copy, trial.queue(), trial.upload({PK_DTYPE_UINT64, {number * 8.0L}}), dtype),
                 {dtype, {0x1p63L * above}});
    const double tie = 0x1p100 + std::ldexp(1.0, 100 - digits);
    trial.expect(full(trial, dtype, pk_value_big_int(tie, 1)), {dtype, {0x1p100L * above}});
    trial.expect(full(trial, dtype, pk_value_big_int(-tie, 1)), {dtype, {-0x1p100L}});
  }
  if (!trial.has_doubles()) return;
  const Array doubles = trial.upload({PK_DTYPE_FLOAT64, {1 + 0x1p-11L + 0x1p-40L}});
  trial.expect(made(pk_array_copy, trial.queue(), doubles, PK_DTYPE_FLOAT16), {PK_DTYPE_FLOAT16, {1 + 0x1p-10L}});
}

ARRAY_PROPERTY("floats saturate as they become integers, and NaN gives 0", 1) {
  const Host floats(PK_DTYPE_FLOAT32,
                    {NAN, INFINITY, -INFINITY, 3e10, -3e10, 1e30, -2, -0.9, 127.9, 300, 0x1p31, 0x1p63});
  const Array source = trial.upload(floats);
  for (const pk_dtype dtype :
       {PK_DTYPE_INT8, PK_DTYPE_UINT8, PK_DTYPE_INT32, PK_DTYPE_UINT32, PK_DTYPE_INT64, PK_DTYPE_UINT64}) {
    pk_dtype_info type{.struct_size = sizeof type};
    ok(pk_dtype_get_info(dtype, &type));
    trial.expect(made(pk_array_copy, trial.queue(), source, dtype),
                 {dtype, floats.shape, [&](const Lengths& index) {
                    const long double value = floats.at(index).real();
                    return std::isnan(value) ? 0 : std::clamp<long double>(value, type.integer_min, type.integer_max);
                  }});
  }
}

ARRAY_EXAMPLE("integers of any size compare exactly with arrays of integers") {
  pk_queue queue = trial.queue();
  const Array ends = trial.upload({PK_DTYPE_INT64, {INT64_MIN, INT64_MAX}});
  const Array top = trial.upload({PK_DTYPE_UINT64, {INT64_MAX - 1, 0x1p63L, UINT64_MAX}});
  const pk_value x = pk_value_array(ends), y = pk_value_array(top);
  const pk_value above = pk_value_big_int(0x1p64, 0), below = pk_value_big_int(-0x1p63, -1);
  const pk_value endless = pk_value_big_int(INFINITY, -1);
  trial.expect(applied(trial, PK_FUNCTION_LESS, {x, endless}), {PK_DTYPE_BOOL, {1, 1}});
  trial.expect(applied(trial, PK_FUNCTION_LESS, {below, x}), {PK_DTYPE_BOOL, {1, 1}});
  trial.expect(applied(trial, PK_FUNCTION_EQUAL, {y, above}), {PK_DTYPE_BOOL, {0, 0, 0}});
  trial.expect(applied(trial, PK_FUNCTION_CLIP, {x, below, above}), {PK_DTYPE_INT64, {INT64_MIN, INT64_MAX}});
  trial.expect(made(pk_array_isin, queue, &y, &above, 0), {PK_DTYPE_BOOL, {0, 0, 0}});

  const auto place = [&](const Array& sorted, const pk_value& value) {
    return trial.download(made(pk_array_search_sorted, queue, sorted, &value, 0, nullptr)).values;
  };
  CHECK(place(top, above) == std::vector<Number>{3});
  CHECK(place(top, pk_value_int(-1)) == std::vector<Number>{0});
  CHECK(place(top, x) == std::vector<Number>{0, 1});
  CHECK(place(ends, y) == std::vector<Number>{1, 2, 2});

  const Array floats = trial.upload({PK_DTYPE_FLOAT32, {0, 0x1p64L}});
  trial.expect(applied(trial, PK_FUNCTION_ADD, {pk_value_array(floats), above}),
               {PK_DTYPE_FLOAT32, {0x1p64L, 0x1p65L}});
  pk_array result = nullptr;
  for (const auto& operands : {std::array{x, below}, std::array{pk_value_array(floats), endless}})
    fails(pk_array_apply(queue, PK_FUNCTION_ADD, operands.data(), 2, nullptr, &result), PK_ERROR_OUT_OF_RANGE, {"fit"});
  fails(pk_array_repeat(queue, ends, &above, 0, &result), PK_ERROR_OUT_OF_RANGE, {"fit"});
  fails(pk_array_arange(queue, PK_DTYPE_AUTO, nullptr, &above, nullptr, &result), PK_ERROR_OUT_OF_RANGE, {"fit"});
}

ARRAY_EXAMPLE("an array of integer exponents may hold no negative one") {
  const Array bases = trial.upload({PK_DTYPE_INT32, {2, 2}}), exponents = trial.upload({PK_DTYPE_INT8, {3, -1}});
  const std::array operands = {pk_value_array(bases), pk_value_array(exponents)};
  fails(pk_array_apply(trial.queue(), PK_FUNCTION_POW, operands.data(), 2, bases, nullptr), PK_ERROR_INVALID_ARGUMENT,
        {"power -1"});
  trial.expect(bases, {PK_DTYPE_INT32, {2, 2}});
}
