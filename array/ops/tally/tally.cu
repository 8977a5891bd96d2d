// Combines each value into the cell at its place. Where the cells are few, a block adds into subtotals in shared
// memory, and hands those in at its end.
#include "array/kernels/operands.cuh"
#include "array/ops/tally/interface.hpp"

namespace pk::array {

constexpr TallySettings settings = settings_as<TallySettings>;
constexpr Update update = settings.update;
constexpr unsigned rank = settings.rank;
constexpr unsigned width = settings.width;

template <class T>
PK_INLINE T combine(T a, T b) {
  if constexpr (update == Update::add) {
    return add(a, b);
  } else if constexpr (update == Update::multiply) {
    return multiply(a, b);
  } else if constexpr (update == Update::divide) {
    return a / b;
  } else if constexpr (update == Update::minimum) {
    return minimum(a, b);
  } else if constexpr (update == Update::maximum) {
    return maximum(a, b);
  } else {
    return update == Update::bitwise_and ? a & b : update == Update::bitwise_or ? a | b : a ^ b;
  }
}

// A narrow cell is swapped with the word that holds it.
template <class T>
PK_INLINE void update_by_swapping(T* cell, Wide<T> value) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const unsigned byte = sizeof(T) < 4 ? reinterpret_cast<uintptr_t>(cell) % 4 : 0;
  Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(cell) - byte);
  for (Word seen = load_relaxed(word);;) {
    const auto old = Bits<sizeof(T)>(seen >> 8 * byte);
    const auto updated = bits_of(convert<T>(combine(widen(__builtin_bit_cast(T, old)), value)));
    if (updated == old) return;
    const Word found = atomicCAS(word, seen, seen ^ Word(old ^ updated) << 8 * byte);
    if (found == seen) return;
    seen = found;
  }
}

template <bool is_alone, class T>
PK_INLINE void update_cell(T* cell, Wide<T> value) {
  if constexpr (is_alone) {
    *cell = convert<T>(combine(widen(*cell), value));
  } else if constexpr (Complex<T>) {
    atomicAdd(&cell->re, value.re);
    atomicAdd(&cell->im, value.im);
  } else if constexpr (sizeof(T) >= 4 && update == Update::add) {
    atomicAdd(cell, value);
  } else if constexpr (sizeof(T) >= 4 && Integer<T> && update == Update::minimum) {
    atomicMin(cell, value);
  } else if constexpr (sizeof(T) >= 4 && Integer<T> && update == Update::maximum) {
    atomicMax(cell, value);
  } else {
    update_by_swapping(cell, value);
  }
}

// The blocks take turns with stretches of the space.
template <unsigned width, unsigned rounds, class Take>
PK_INLINE void visit(const IterationSpace<rank>& space, const Source& source, const Take& take) {
  const Offsets step = space.step();
  const Count stretch = threads * rounds;
  for (Count first = blockIdx.x * stretch + thread(); first < space.runs; first += gridDim.x * stretch) {
#if PK_SERIAL
    // Finding the places vectorises, and updating them does not.
    const Run run = space.locate<width>(first);
    decltype(Value::first) places[width];
    decltype(Value::second) values[width];
    for (unsigned item = 0; item < run.count; ++item) {
      const Value found = source.at(run.at.plus(step, item));
      places[item] = found.first;
      values[item] = found.second;
    }
    for (unsigned item = 0; item < run.count; ++item) take(both(places[item], values[item]));
#else
    Run runs[rounds];
    bool whole = first + (rounds - 1) * threads < space.runs;
#pragma unroll
    for (unsigned round = 0; round < rounds; ++round) {
      runs[round] = space.locate<width>(first + round * threads);
      whole &= runs[round].count == width;
    }
    if (whole) {
      const Batches<width, rounds> batches(source, runs, step);
#pragma unroll
      for (unsigned item = 0; item < rounds * width; ++item) take(batches[item / width][item % width]);
      continue;
    }
#pragma nounroll
    for (Count index = first; index < least<Count>(space.runs, first + stretch); index += threads) {
      const Run run = space.locate<width>(index);
#pragma nounroll
      for (unsigned item = 0; item < run.count; ++item) take(source.at(run.at.plus(step, item)));
    }
#endif
  }
}

template <class Take>
PK_INLINE void visit_all(TallyArguments arguments, const IterationSpace<rank>& space, const Source& source,
                         const Take& take) {
  if (serial || (width > 1 && arguments.in_vectors)) return visit<width, settings.rounds>(space, source, take);
  if constexpr (!serial) visit<1, 2 * settings.rounds>(space, source, take);
}

template <unsigned room>
PK_INLINE void tally_into(TallyArguments arguments, const IterationSpace<rank>& space, const Source& source,
                          Cell* cells) {
  if constexpr (room == 0) {
    visit_all(arguments, space, source, [&](auto found) PK_LAMBDA {
      if (found.first >= 0) update_cell<serial>(cells + found.first * settings.spacing, as<Cell>(found.second));
    });
  } else {
    using Number = std::enable_if_t<room != 0, Subtotal>;
    __shared__ Number subtotals[room];
    const unsigned copy_bits = serial ? 0 : arguments.copy_bits, last_copy = (1 << copy_bits) - 1;
    for (unsigned cell = thread(); cell < arguments.places << copy_bits; cell += threads) subtotals[cell] = Number();
    barrier();
    Number* const own = subtotals + (lane() & last_copy);
    visit_all(arguments, space, source, [&](auto found) PK_LAMBDA {
      if (found.first >= 0) update_cell<serial>(own + (unsigned(found.first) << copy_bits), as<Number>(found.second));
    });
    barrier();
    for (unsigned place = thread(); place < arguments.places; place += threads) {
      Number sum = Number();
      for (unsigned copy = 0; copy <= last_copy; ++copy)
        sum = add(sum, subtotals[(place << copy_bits) + ((copy + place) & last_copy)]);
      if (!(sum == Number())) update_cell<false>(cells + place * settings.spacing, as<Cell>(sum));
    }
  }
}

__global__ __launch_bounds__(threads) void tally(TallyArguments arguments, IterationSpace<rank> space,
                                                 Cell* cells PK_PARAMETERS) {
  const Source source PK_SOURCE;
  tally_into<settings.subtotals>(arguments, space, source, cells);
}

}  // namespace pk::array
