// The operators and atomics of 16-bit floats and their pairs.
#pragma once

namespace pk::detail {

template <class Pair>
concept SmallPair = requires { typename Pair::__pk_pair_of; };

template <class Value>
concept SmallOrPair = SmallFloat<Value> || SmallPair<Value>;

}  // namespace pk::detail

// Both operands have the same type, so an operation with a float or an integer is done in float.
// As templates, these give way to a source's own operators.
#define __PK_OPERATOR(operation, scalar, pair)             \
  template <pk::detail::SmallFloat Small>                  \
  __PK_BUILTIN auto operator operation(Small a, Small b) { \
    return scalar(a, b);                                   \
  }                                                        \
  template <pk::detail::SmallPair Pair>                    \
  __PK_BUILTIN auto operator operation(Pair a, Pair b) {   \
    return pair(a, b);                                     \
  }
#define __PK_ASSIGNING_OPERATOR(operation, scalar, pair)                                              \
  __PK_OPERATOR(operation, scalar, pair)                                                              \
  template <pk::detail::SmallOrPair Value>                                                            \
  __PK_BUILTIN Value& operator operation## = (Value & a, pk::detail::Exactly<__remove_cv(Value)> b) { \
    a = a operation b;                                                                                \
    return a;                                                                                         \
  }
__PK_ASSIGNING_OPERATOR(+, __hadd, __hadd2)
__PK_ASSIGNING_OPERATOR(-, __hsub, __hsub2)
__PK_ASSIGNING_OPERATOR(*, __hmul, __hmul2)
__PK_ASSIGNING_OPERATOR(/, __hdiv, __h2div)
__PK_OPERATOR(==, __heq, __hbeq2)
__PK_OPERATOR(!=, __hneu, __hbneu2)
__PK_OPERATOR(<, __hlt, __hblt2)
__PK_OPERATOR(<=, __hle, __hble2)
__PK_OPERATOR(>, __hgt, __hbgt2)
__PK_OPERATOR(>=, __hge, __hbge2)
#undef __PK_ASSIGNING_OPERATOR
#undef __PK_OPERATOR

template <pk::detail::SmallOrPair Value>
__PK_BUILTIN Value operator+(Value x) {
  return x;
}

template <pk::detail::SmallFloat Small>
__PK_BUILTIN Small operator-(Small x) {
  return __hneg(x);
}

template <pk::detail::SmallPair Pair>
__PK_BUILTIN Pair operator-(Pair x) {
  return __hneg2(x);
}

#define __PK_STEP(step, assignment)                 \
  template <pk::detail::SmallFloat Small>           \
  __PK_BUILTIN Small& operator step(Small& x) {     \
    return x assignment 1;                          \
  }                                                 \
  template <pk::detail::SmallPair Pair>             \
  __PK_BUILTIN Pair& operator step(Pair& x) {       \
    return x assignment Pair(1, 1);                 \
  }                                                 \
  template <pk::detail::SmallOrPair Value>          \
  __PK_BUILTIN Value operator step(Value& x, int) { \
    const Value old = x;                            \
    step x;                                         \
    return old;                                     \
  }
__PK_STEP(++, +=)
__PK_STEP(--, -=)
#undef __PK_STEP

template <pk::detail::SmallFloat Small>
__PK_BUILTIN Small atomicAdd(Small* address, pk::detail::Exactly<Small> value) {
  if (!__pk_has(pk::detail::Trait::nvidia))
    return pk::detail::atomic_update(address, [=](Small old) { return __hadd(old, value); });
  using Native = typename Small::__pk_native;
  return __builtin_bit_cast(Small, __atomic_fetch_add(pk::detail::scoped(reinterpret_cast<Native*>(address)),
                                                      __builtin_bit_cast(Native, value), __ATOMIC_RELAXED));
}

// Each half's addition is atomic, but not the pair's.
template <pk::detail::SmallPair Pair>
__PK_BUILTIN Pair atomicAdd(Pair* address, pk::detail::Exactly<Pair> value) {
  if (!__pk_has(pk::detail::Trait::nvidia))
    return pk::detail::atomic_update(address, [=](Pair old) { return __hadd2(old, value); });
  if (!__is_same(Pair, __half2)) return {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)};
  unsigned old;
  asm volatile("atom.add.noftz.f16x2 %0, [%1], %2;"
               : "=r"(old)
               : "l"(address), "r"(__builtin_bit_cast(unsigned, value))
               : "memory");
  return __builtin_bit_cast(Pair, old);
}
