// Reading an expression's operands and writing outputs. Each has a slot, with its offset in elements; the outputs'
// slots follow the operands'. Work goes in runs of `width` elements along a space's first axis.
#pragma once

#include "array/kernels/threads.cuh"

namespace pk::array {

constexpr unsigned slot_count = operand_count + output_count;

struct Offsets {
  Index of[slot_count];

  PK_INLINE Offsets plus(const Offsets& strides, Count times = 1) const {
    Offsets sum;
#pragma unroll
    for (unsigned slot = 0; slot < slot_count; ++slot) sum.of[slot] = Count(of[slot]) + Count(strides.of[slot]) * times;
    return sum;
  }
};

struct Run {
  Offsets at;
  Count first;  // along the first axis
  unsigned count;
};

// The fastest axis comes first, and its length counts runs.
template <unsigned rank>
struct IterationSpace : SpaceSize<Count> {
  Divisor<Count> lengths[rank];
  Offsets strides[rank];

  // The first axis's strides, as constants where the host has said so.
  PK_INLINE Offsets step() const {
    Offsets result;
#pragma unroll
    for (unsigned slot = 0; slot < slot_count; ++slot) {
      const Step kind = steps(slot);
      result.of[slot] =
          kind == Step::strided ? strides[0].of[slot] : (kind == Step::forward) - (kind == Step::backward);
    }
    return result;
  }

  // `has_steps` holds for the one space that the setting `steps` is about.
  template <unsigned width = 1, bool has_steps = true>
  PK_INLINE Run locate(Count index, const Offsets& base = {}) const {
    Run run{base};
#pragma unroll
    for (unsigned axis = 0; axis < rank; ++axis) {
      const Count rest = axis + 1 < rank ? divide(index, lengths[axis]) : 0;
      const Count place = index - rest * lengths[axis].value;
      if (axis == 0) run.first = place * width;
      run.at = axis == 0 ? run.at.plus(has_steps ? step() : strides[0], run.first) : run.at.plus(strides[axis], place);
      index = rest;
    }
    run.count = width == 1 ? 1 : least<Count>(width, extent - run.first);
    return run;
  }
};

// A run of an operand that is not in memory.
template <class Operand, Step, unsigned>
struct Fetched {
  Operand operand;
  Index offset, stride;

  PK_INLINE Fetched(Operand operand, Index offset, Index stride) : operand(operand), offset(offset), stride(stride) {}
  PK_INLINE auto operator[](unsigned item) const { return operand.at(offset + Index(item) * stride); }
};

template <class Stored, class Seen>
struct Elements {
  using Parameter = const Stored*;
  Parameter base;
  PK_INLINE auto at(Index offset) const { return as<Seen>(base[offset]); }
};

template <class Stored, class Seen>
PK_INLINE void prefetch_at(const Elements<Stored, Seen>& operand, Index offset) {
  prefetch(operand.base + offset);
}

template <class Operand>
PK_INLINE void prefetch_at(const Operand&, Index) {}

template <class Stored, class Seen, Step step, unsigned width>
struct Fetched<Elements<Stored, Seen>, step, width> {
  Pack<Stored, width> pack;

  PK_INLINE Fetched(Elements<Stored, Seen> operand, Index offset, Index stride) {
    if constexpr (step == Step::forward || step == Step::backward) {
      pack = pack.load(operand.base + offset - (step == Step::backward ? width - 1 : 0));
    } else {
#pragma unroll
      for (unsigned item = 0; item < width; ++item) pack.items[item] = operand.base[offset + Index(item) * stride];
    }
  }
  PK_INLINE auto operator[](unsigned item) const {
    return as<Seen>(pack.items[step == Step::backward ? width - 1 - item : item]);
  }
};

template <class Seen>
struct Number {
  using Parameter = Wide<Seen>;
  Parameter value;
  PK_INLINE Parameter at(Index) const { return value; }
};

// The offset itself, from a start.
template <class Seen>
struct Position {
  using Parameter = int64_t;
  Parameter start;
  PK_INLINE Wide<Seen> at(Index offset) const { return as<Seen>(start + offset); }
};

// A pointer to the element, from which the expression goes where it likes.
template <class Stored>
struct Table {
  using Parameter = Stored*;
  Parameter base;
  PK_INLINE Parameter at(Index offset) const { return base + offset; }
};

// All of a graph's numbers.
template <class Members>
struct Numbers {
  using Parameter = Members;
  const Members& members;
  PK_INLINE const Members* at(Index) const { return &members; }
};

#define PK_OPERAND_PARAMETER(n) , Operand##n::Parameter operand##n
#define PK_OUTPUT_PARAMETER(n) , Output##n* output##n
#define PK_PARAMETERS PK_EACH_OPERAND(PK_OPERAND_PARAMETER) PK_EACH_OUTPUT(PK_OUTPUT_PARAMETER) PK_TYPE_PARAMETER

// The host reads the type of the expression's value from that of a parameter, which is null.
#ifdef PK_PROBES_TYPE
#ifdef PK_PROBES_COMBINED_TYPE
#define PK_PROBE(expression, combine) combine(widen(expression(arguments...)), widen(expression(arguments...)))
#else
#define PK_PROBE(expression, combine) expression(arguments...)
#endif
template <class... Arguments>
PK_INLINE auto own_value(int, Arguments... arguments) {
  using Value = decltype(PK_PROBE(pk_expression, pk_combine));
  if constexpr (has_float_copy && (__is_same(Value, double) || sizeof(Value) == 2 * sizeof(double))) {
    return PK_PROBE(pk_float_expression, pk_float_combine);
  } else {
    return PK_PROBE(pk_expression, pk_combine);
  }
}
#undef PK_PROBE
#define PK_READ(n) , Operand##n().at(0)
using OwnValue = decltype(own_value(0 PK_EACH_OPERAND(PK_READ)));
#undef PK_READ
#define PK_TYPE_PARAMETER , const OwnValue*
#else
#define PK_TYPE_PARAMETER
#endif

#define PK_OPERAND_ARGUMENT(n) {operand##n},
#define PK_OUTPUT_ARGUMENT(n) output##n,
#define PK_SOURCE {PK_EACH_OPERAND(PK_OPERAND_ARGUMENT)}
#define PK_TARGETS {PK_EACH_OUTPUT(PK_OUTPUT_ARGUMENT)}

// The first argument lets each operand bring its comma.
template <class... Arguments>
PK_INLINE auto evaluate(int, Arguments... arguments) {
  return as<Result>(as<Mapped>(pk_expression(arguments...)));
}

struct Evaluate {
  template <class... Arguments>
  PK_INLINE auto operator()(int, Arguments... arguments) const {
    return evaluate(0, arguments...);
  }
};

// Here and in a Batch, `with` calls another function than the expression in the same way as `evaluate`.
struct Source {
#define PK_MEMBER(n) Operand##n operand##n;
  PK_EACH_OPERAND(PK_MEMBER)
#undef PK_MEMBER

#define PK_READ(n) , operand##n.at(offsets.of[n])
  PK_INLINE auto at(const Offsets& offsets) const { return evaluate(0 PK_EACH_OPERAND(PK_READ)); }
  PK_INLINE auto with(const auto& function, const Offsets& offsets) const {
    return function(0 PK_EACH_OPERAND(PK_READ));
  }
#undef PK_READ

#define PK_PREFETCH(n) prefetch_at(operand##n, offsets.of[n]);
  PK_INLINE void prefetch(const Offsets& offsets) const { PK_EACH_OPERAND(PK_PREFETCH) }
#undef PK_PREFETCH
};

// A whole run of each operand. A thread fetches several before it uses one, so that their loads overlap.
template <unsigned width>
struct Batch {
#if PK_SERIAL
  const Source* source;
  Offsets at, step;

  PK_INLINE Batch(const Source& source, const Offsets& at, const Offsets& step) : source(&source), at(at), step(step) {}
  PK_INLINE auto operator[](unsigned item) const { return source->at(at.plus(step, item)); }
  PK_INLINE auto with(const auto& function, unsigned item) const { return source->with(function, at.plus(step, item)); }
#else
#define PK_MEMBER(n) Fetched<Operand##n, steps(n), width> run##n;
#define PK_FETCH(n) run##n(source.operand##n, at.of[n], step.of[n]),
#define PK_READ(n) , run##n[item]
  PK_EACH_OPERAND(PK_MEMBER)
  struct {
  } end;

  PK_INLINE Batch(const Source& source, const Offsets& at, const Offsets& step) : PK_EACH_OPERAND(PK_FETCH) end{} {}
  PK_INLINE auto operator[](unsigned item) const { return evaluate(0 PK_EACH_OPERAND(PK_READ)); }
  PK_INLINE auto with(const auto& function, unsigned item) const { return function(0 PK_EACH_OPERAND(PK_READ)); }
#undef PK_READ
#undef PK_FETCH
#undef PK_MEMBER
#endif
};

// The batches of `rounds` runs.
template <unsigned width, unsigned rounds>
struct Batches {
  Batch<width> batches[rounds];

  template <size_t... round>
  PK_INLINE Batches(const Source& source, const Run* runs, const Offsets& step, std::index_sequence<round...>)
      : batches{Batch<width>(source, runs[round].at, step)...} {}
  PK_INLINE Batches(const Source& source, const Run* runs, const Offsets& step)
      : Batches(source, runs, step, std::make_index_sequence<rounds>()) {}
  PK_INLINE const Batch<width>& operator[](unsigned round) const { return batches[round]; }
};

template <unsigned output, unsigned width, class Stored, class T>
PK_INLINE void store_run(Stored* base, const Offsets& at, const Offsets& step, const T* values, unsigned count) {
  constexpr unsigned slot = operand_count + output;
  if constexpr (!serial && (steps(slot) == Step::forward || steps(slot) == Step::backward)) {
    constexpr unsigned flip = steps(slot) == Step::backward ? width - 1 : 0;
    Pack<Stored, width> pack;
#pragma unroll
    for (unsigned item = 0; item < width; ++item) pack.items[item ^ flip] = convert<Stored>(part<output>(values[item]));
    pack.store(base + at.of[slot] - flip);
  } else {
    PK_UNROLL
    for (unsigned item = 0; item < count; ++item) {
      base[at.of[slot] + Index(item) * step.of[slot]] = convert<Stored>(part<output>(values[item]));
    }
  }
}

struct Targets {
#define PK_MEMBER(n) Output##n* output##n;
  PK_EACH_OUTPUT(PK_MEMBER)
#undef PK_MEMBER

  // `chosen` has a bit for each output.
#define PK_WRITE(n) \
  if constexpr ((chosen >> n % 64 & 1) != 0) output##n[at.of[operand_count + n]] = convert<Output##n>(part<n>(value));
  template <uint64_t chosen = ~uint64_t{0}, class T>
  PK_INLINE void put(const Offsets& at, T value) const {PK_EACH_OUTPUT(PK_WRITE)}
#undef PK_WRITE

  // Only a lone thread may store part of a run.
#define PK_WRITE(n) store_run<n, width>(output##n, at, step, values, count);
  template <unsigned width, class T>
  PK_INLINE void put_run(const Offsets& at, const Offsets& step, const T* values, unsigned count = width) const {
    PK_EACH_OUTPUT(PK_WRITE)
  }
#undef PK_WRITE
};

// One thread's loop over a line of a graph, whose outputs overlap its operands only element for element.
PK_INLINE void map_line(const Source& source, const Targets& targets, const Offsets& start, const Offsets& step,
                        Count length, const auto& function) {
#pragma clang loop vectorize(assume_safety)
  for (Count item = 0; item < length; ++item)
    targets.put(start.plus(step, item), source.with(function, start.plus(step, item)));
}

using Value = decltype(std::declval<Source>().at({}));

}  // namespace pk::array
