// What reductions and scans combine with. An operator has a State, its identity, and an associative `combine`.
// `lift` makes a state from an element and its position, and `finish` the result from the last state.
// One that `compensates` has `accumulate`, which combines while it carries the rounding errors.
#pragma once

#include "array/kernels/threads.cuh"

// Which product contracts with a sum depends on the code around them, and the results must not.
#pragma clang fp contract(off)

namespace pk::array {

template <class T>
struct Plain {
  using State = T;
  static constexpr bool compensates = false;
  static PK_INLINE T lift(T value, Count) { return value; }
  template <class Scale>
  static PK_INLINE T finish(T state, Scale) {
    return state;
  }
};

// Kahan's step: `lost` is what rounding has kept out of `total` so far.
template <class T>
PK_INLINE void add_compensated(T& total, T& lost, T value) {
  const T term = value + lost, sum = total + term, error = term - (sum - total);
  lost = error - error == T(0) ? error : T(0);
  total = sum;
}

template <class T>
struct Total : Plain<T> {
  static constexpr bool compensates = !Integer<T>;
  static PK_INLINE T identity() { return T(0); }
  static PK_INLINE T combine(T a, T b) { return add(a, b); }
  static PK_INLINE void accumulate(T& total, T& lost, T value) { add_compensated(total, lost, value); }
};

template <class T>
struct Mean : Total<T> {
  template <class Scale>
  static PK_INLINE T finish(T sum, Scale count) {
    return sum / count;
  }
};

template <class T>
struct Product : Plain<T> {
  static PK_INLINE T identity() { return T(1); }
  static PK_INLINE T combine(T a, T b) {
    if constexpr (Real<T>) return a * b;
    return multiply_plainly(a, b);
  }
};

template <class T, bool highest>
PK_INLINE T bound() {
  if constexpr (Complex<T>) {
    return {bound<typename T::value_type, highest>(), bound<typename T::value_type, highest>()};
  } else if constexpr (Real<T>) {
    return highest ? T(INFINITY) : -T(INFINITY);
  } else {
    return highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min();
  }
}

template <class T>
struct Least : Plain<T> {
  static PK_INLINE T identity() { return bound<T, true>(); }
  static PK_INLINE T combine(T a, T b) { return minimum(a, b); }
};

template <class T>
struct Greatest : Plain<T> {
  static PK_INLINE T identity() { return bound<T, false>(); }
  static PK_INLINE T combine(T a, T b) { return maximum(a, b); }
};

template <class T>
struct And : Plain<T> {
  static PK_INLINE T identity() { return T(-1); }
  static PK_INLINE T combine(T a, T b) { return a & b; }
};

template <class T>
struct Or : Plain<T> {
  static PK_INLINE T identity() { return 0; }
  static PK_INLINE T combine(T a, T b) { return a | b; }
};

template <class T>
struct Xor : Plain<T> {
  static PK_INLINE T identity() { return 0; }
  static PK_INLINE T combine(T a, T b) { return a ^ b; }
};

#ifdef PK_CUSTOM
template <class T>
struct Custom : Plain<T> {
  static PK_INLINE T identity() {
    const uint64_t words[] = {PK_IDENTITY_LOW, PK_IDENTITY_HIGH};
    T value;
    __builtin_memcpy(&value, words, sizeof value);
    return value;
  }
  static PK_INLINE T combine(T a, T b) { return as<Result>(pk_combine(a, b)); }
};
#endif

template <class T, bool highest>
struct Extreme {
  struct State {
    T value;
    Count position;
  };
  static constexpr bool compensates = false;
  static PK_INLINE State identity() { return {bound<T, !highest>(), ~Count(0)}; }
  static PK_INLINE State lift(T value, Count position) { return {value, position}; }

  // A NaN beats every number, and among equals the first wins.
  static PK_INLINE bool beats(T a, T b) {
    if constexpr (Real<T>) return !(highest ? a <= b : a >= b) & !is_nan(b);
    return (highest ? precedes(b, a) : precedes(a, b)) | (is_nan(a) & !is_nan(b));
  }
  static PK_INLINE State combine(State a, State b) {
    const bool second = beats(b.value, a.value) | (!beats(a.value, b.value) & (b.position < a.position));
    return {second ? b.value : a.value, second ? b.position : a.position};
  }

  // Where b comes after a, a tie needs no look at the positions.
  static PK_INLINE State append(State a, State b) {
    const bool second = beats(b.value, a.value);
    return {second ? b.value : a.value, second ? b.position : a.position};
  }

  // Nothing has beaten the identity where all elements equal it.
  template <class Scale>
  static PK_INLINE auto finish(State state, Scale) {
    return both(state.position == ~Count(0) ? 0 : state.position, state.value);
  }
};

template <class Operator>
concept FindsExtreme = requires { Operator::append; };

// The operator for states that come in the order of their positions.
template <class Operator>
struct InOrder : Operator {};

template <FindsExtreme Operator>
struct InOrder<Operator> : Operator {
  using State = typename Operator::State;
  static PK_INLINE State combine(State a, State b) { return Operator::append(a, b); }
};

template <class T>
using ArgLeast = Extreme<T, false>;
template <class T>
using ArgGreatest = Extreme<T, true>;

template <class T>
PK_INLINE auto squared_size(T x) {
  if constexpr (Complex<T>) {
    return x.re * x.re + x.im * x.im;
  } else {
    return x * x;
  }
}

// Merges counts, means and squared deviations as Chan, Golub and LeVeque do, so that a large mean costs no accuracy.
template <class T>
struct Variance {
  using Part = decltype(squared_size(T()));
  struct State {
    T mean;
    Part count, squares;
  };
  static constexpr bool compensates = true;
  static PK_INLINE State identity() { return {T(0), 0, 0}; }
  static PK_INLINE State lift(T value, Count) { return {value, 1, squared_size(value - value)}; }

  // What `b` adds to each part of a state of `count` elements, whose mean is `gap` below b's.
  static PK_INLINE State change(Part count, T gap, State b) {
    const Part share = count + b.count == 0 ? 0 : b.count / (count + b.count);
    // An empty side's mean of 0 may lie far enough off for the square to overflow.
    const Part weight = count * share;
    return {gap * share, b.count, b.squares + (weight == 0 ? 0 : squared_size(gap) * weight)};
  }
  static PK_INLINE State combine(State a, State b) {
    const State step = change(a.count, b.mean - a.mean, b);
    return {a.mean + step.mean, a.count + step.count, a.squares + step.squares};
  }
  static PK_INLINE void accumulate(State& total, State& lost, State b) {
    const State step = change(total.count, b.mean - total.mean - lost.mean, b);
    add_compensated(total.mean, lost.mean, step.mean);
    add_compensated(total.squares, lost.squares, step.squares);
    total.count += step.count;
    // Nothing reads it, but whole states let a CPU store them in vectors.
    lost.count = 0;
  }
  static PK_INLINE Part finish(State state, Part divisor) { return state.squares / divisor; }
};

template <class T>
struct Deviation : Variance<T> {
  using Part = typename Variance<T>::Part;
  static PK_INLINE Part finish(typename Variance<T>::State state, Part divisor) {
    return ::sqrt(state.squares / divisor);
  }
};

// A whole reduction in one thread, for a short line.
template <class Operator, unsigned count, class Scale, class T>
PK_INLINE auto reduce_values(const T (&values)[count], Scale scale) {
  const auto state =
      fold<InOrder<Operator>, count>([&](unsigned index) PK_LAMBDA { return Operator::lift(values[index], index); });
  return part<0>(Operator::finish(InOrder<Operator>::combine(Operator::identity(), state), scale));
}

}  // namespace pk::array

#pragma clang fp contract(fast)
