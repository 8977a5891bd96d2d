// pow, roots, and the lengths of vectors.
#include "exponential.h"

namespace pk::math {

// 2 atanh(u / 2) - u + rest. Large exponents multiply its error by up to 1 in float, but by 7 in double.
PK_INLINE Sum<float> atanh_tail(float u, float square, float rest) {
  return {mad(u * square, polynomial(square, Constants<float>::long_log), rest), -0.0f};
}

PK_INLINE Sum<double> atanh_tail(double u, double square, double rest) {
  constexpr double twelfth = 1.0 / 12, twelfth_low = 0x1p-54 / 12;
  const auto [cube, cube_low] = exact_product(u, square);
  const double cube_error = mad(u, precise_mad(u, u, -square), cube_low);
  const double higher = mad(square, polynomial(square, Constants<double>::long_log), twelfth_low);
  const double small = mad(cube, higher, mad(cube_error, twelfth, rest));
  const double high = mad(cube, twelfth, small);
  return {high, precise_mad(cube, twelfth, -high) + small};
}

// log(x), with enough extra bits to be multiplied up to the largest exponent.
template <class T>
PK_INLINE Sum<T> long_log(T x) {
  const auto [fraction, exponent] = split_for_log(x);
  const T reciprocal = quick_reciprocal(mad(fraction, T(0.5), T(1)));
  const T u = fraction * reciprocal;
  const T u_low = precise_mad(u, T(-0.5) * fraction, fraction - u) * reciprocal;
  const T square = u * u;
  const Sum<T> tail = atanh_tail(u, square, mad(u_low, T(0.25) * square, u_low));
  const Sum<T> head = exact_sum(exponent * Constants<T>::ln_2[0], u);
  const Sum<T> total = exact_sum(head.high, tail.high);
  return {total.high, mad(exponent, Constants<T>::ln_2[1], head.low + (total.low + tail.low))};
}

// Corrects `result`, which is e^(y log |x|), for a negative base and for the products of zero and infinity.
template <class T>
PK_INLINE T special_power(T x, T y, T result) {
  if (y == 0 || x == 1 || (x == -1 && abs(y) == infinity<T>)) return 1;
  // As a second comparison, the test for infinity would become an llvm.is.fpclass, which keeps x86 from vectorising.
  if (rint(y) != y) return x < 0 && x - x == 0 ? not_a_number<T> : result;
  return rint(y / 2) != y / 2 ? copysign(result, x) : result;
}

template <class T>
PK_INLINE T pow(T x, T y) {
  using C = Constants<T>;
  const Sum<T> logarithm = long_log(abs(x));
  const auto [high, low] = exact_product(y, logarithm.high);
  const auto [whole, exponent] = nearest_integer(high, rough_log2_e<T>);
  const T rest = mad(whole, -C::ln_2[0], high) + mad(whole, -C::ln_2[1], mad(y, logarithm.low, low));
  const T result = join_exp<T>({exp_near_zero(rest), exponent}, high, exp_normal_limit<T>);
  if (sign_bit(x) || result != result) [[unlikely]]
    return special_power(x, y, result);
  return result;
}

PK_INLINE float rsqrt(float x) {
  if (!on_gpu()) return quick_rsqrt(x);
  const bool denormal = abs(x) < least_normal<float>;
  const float result = quick_rsqrt(denormal ? x * 0x1p24f : x);
  return denormal ? result * 0x1p12f : result;
}

PK_INLINE double rsqrt(double x) {
  if (!on_gpu() || is_positive_normal(x)) [[likely]]
    return quick_rsqrt(x);
  if (x == 0) return copysign(infinity<double>, x);
  return x == infinity<double> ? 0 : x > 0 ? quick_rsqrt(x * 0x1p60) * 0x1p30 : not_a_number<double>;
}

// |x|, moved away from both ends of the range by the cube of `scale`, and roughly its reciprocal cube root.
template <class T>
struct CubeRoot {
  T scaled, scale, unscale, reciprocal;
};

template <class T>
PK_INLINE T improve_reciprocal_cube_root(T x, T estimate) {
  return mad(estimate * (T(1) / 3), precise_mad(-x * estimate, estimate * estimate, T(1)), estimate);
}

// Newton's method, which needs no division here, from a third of the exponent and fraction bits.
template <class T>
PK_INLINE CubeRoot<T> start_cube_root(T x) {
  constexpr T up = by_type<T>(0x1p32, 0x1p64);
  constexpr unsigned offset = (exponent_bias<T> * 4.0 / 3 - 0.066) * (1 << top_fraction_bits<T>);
  const bool small = abs(x) < 1;
  const T scaled = abs(x) * (small ? up * up * up : T(0.125));
  T reciprocal = from_top_word<T>(offset - top_word(scaled) / 3);
  for (int step = 0; step < (is_float<T> ? 2 : 3); ++step)
    reciprocal = improve_reciprocal_cube_root(scaled, reciprocal);
  return {scaled, small ? up : T(0.5), small ? 1 / up : 2, reciprocal};
}

template <class T>
PK_INLINE T cbrt(T x) {
  const auto [scaled, scale, unscale, reciprocal] = start_cube_root(x);
  const T square = reciprocal * reciprocal;
  const T root = scaled * square;
  const T corrected = mad(precise_mad(-root * root, root, scaled), square * (T(1) / 3), root);
  return is_positive_normal(scaled) ? copysign(corrected * unscale, x) : x;
}

template <class T>
PK_INLINE T rcbrt(T x) {
  const auto [scaled, scale, unscale, reciprocal] = start_cube_root(x);
  if (!is_positive_normal(scaled)) return x != x ? x : copysign(scaled == 0 ? infinity<T> : 0, x);
  return copysign(improve_reciprocal_cube_root(scaled, reciprocal) * scale, x);
}

// The length of a vector, or its reciprocal. Scaling by a power of two keeps the squares in range.
template <bool reciprocal, class T>
PK_INLINE T length(int count, const T* values) {
  T largest = 0;
  for (int i = 0; i < count; ++i) largest = abs(values[i]) > largest ? abs(values[i]) : largest;
  constexpr T big = by_type<T>(0x1p40, 0x1p400), step = by_type<T>(0x1p88, 0x1p700);
  const T scale = largest > big ? 1 / step : largest < 1 / big ? step : 1;
  const T unscale = largest > big ? step : largest < 1 / big ? 1 / step : 1;
  T sum = 0;
  for (int i = 0; i < count; ++i) sum = mad(values[i] * scale, values[i] * scale, sum);
  // An infinite coordinate wins over a NaN.
  if (largest == infinity<T>) sum = largest;
  return reciprocal ? library::rsqrt(sum) * scale : sqrt(sum) * unscale;
}

template <bool reciprocal, class T, class... Rest>
PK_INLINE T length_of(T first, Rest... rest) {
  const T values[] = {first, rest...};
  return length<reciprocal>(1 + sizeof...(rest), values);
}

}  // namespace pk::math

PK_EXPORT_BINARY(pow)
PK_EXPORT_UNARY(rsqrt)
PK_EXPORT_UNARY(cbrt)
PK_EXPORT_UNARY(rcbrt)

#define PK_EXPORT_LENGTHS(T, f, r, reciprocal)                                                                \
  PK_EXPORT T __pk_##r##hypot##f(T a, T b) { return pk::math::length_of<reciprocal>(a, b); }                  \
  PK_EXPORT T __pk_##r##norm4d##f(T a, T b, T c, T d) { return pk::math::length_of<reciprocal>(a, b, c, d); } \
  PK_EXPORT T __pk_##r##norm##f(int count, const T* values) { return pk::math::length<reciprocal>(count, values); }
PK_EXPORT_LENGTHS(float, f, , false)
PK_EXPORT_LENGTHS(float, f, r, true)
PK_EXPORT_LENGTHS(double, , , false)
PK_EXPORT_LENGTHS(double, , r, true)
