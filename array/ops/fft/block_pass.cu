// A pass on a GPU. A block holds its lines in registers, and exchanges them through shared memory between stages. The
// first stage reads global memory and the last one writes it, each with the threads in the order that suits its side,
// so a pass transposes at no cost. A stage of radix 1 only changes that order.
#include "array/ops/fft/pass.cuh"

namespace pk::array::fft {

constexpr BlockSettings settings = settings_as<BlockSettings>;
constexpr int size = settings.form.size;
constexpr int lines = settings.lines;
constexpr unsigned rank = settings.form.rank;
constexpr unsigned stage_count = settings.form.stage_count;
constexpr unsigned blocks_per_unit = settings.blocks_per_unit;
constexpr bool is_chirped = settings.form.is_chirped;
constexpr bool is_twiddled = settings.form.is_twiddled;
constexpr Symmetry symmetry = settings.form.symmetry;
constexpr Parts input_parts = settings.form.input_parts, output_parts = settings.form.output_parts;
constexpr bool input_is_dense = settings.input.is_dense, output_is_dense = settings.output.is_dense;

// The rest of a chirped line is zeros.
constexpr int longest = is_chirped ? size / 2 : size;

// A chirped line goes through the stages twice. A fold is a last stage, whose butterflies take results k and n - k. The
// first takes 0 and n / 2, which each pair with themselves.
constexpr unsigned transform_stages = (is_chirped ? 2 : 1) * stage_count;
constexpr unsigned last_stage = transform_stages - (symmetry == Symmetry::folded_output ? 0 : 1);

// Butterfly j takes the elements j + r * count. Earlier stages have made transforms of `span` elements.
struct Stage {
  int radix = 2, span = 1, count = (longest + 1) / 2, rounds = 0;
  bool folds, is_across;

  constexpr explicit Stage(unsigned number)
      : folds(number == transform_stages),
        is_across(number == last_stage && number != 0 ? settings.output.is_across : settings.input.is_across) {
    if (!folds) {
      radix = settings.form.radices[number % stage_count];
      for (unsigned before = 0; before < number % stage_count; ++before) span *= settings.form.radices[before];
      count = size / radix;
    }
    rounds = (lines * count + threads - 1) / threads;
  }
};

template <unsigned number>
using Values = Value[Stage(number).rounds][Stage(number).radix];

// How lines lie in shared memory, whole or a half at a time.
struct Layout {
  int cell_size, halves, banks = 128 / cell_size, pitch = 0;

  // After each group of span * radix elements, so that neighbouring butterflies write to different banks.
  constexpr int gap_after(const Stage& stage) const {
    const int group = stage.span * stage.radix;
    const int gap = stage.span == 1 ? 1 - group % 2 : (stage.span + (banks - 1) * group) % banks;
    return group < size && 4 * halves * gap <= group ? gap : 0;
  }

  // The elements of each of the stage's butterflies that lie in the first half.
  constexpr int first_items(const Stage& stage) const { return (stage.radix + halves - 1) / halves; }

  constexpr Layout(int cell_size, int halves) : cell_size(cell_size), halves(halves) {
    int run = banks;  // of threads on one line
    for (unsigned number = 0; number < last_stage; ++number) {
      const Stage from(number), to(number + 1);
      const int held = halves == 1 ? size : first_items(to) * to.count;
      pitch = std::max(pitch, held + held / (from.span * from.radix) * gap_after(from));
      run = std::min(run, std::min(from.count & -from.count, to.count & -to.count));
    }
    if (settings.input.is_across || settings.output.is_across) run = std::max(banks / lines, 1);
    while (lines > 1 && run < banks && pitch % (2 * run) != run) ++pitch;
  }

  constexpr bool fits() const { return pitch * lines * cell_size <= settings.shared_size; }
};

// Registers hold more than shared memory does. Then the real and imaginary parts take turns in an exchange, and if need
// be the halves of each line too.
using Cell = std::conditional_t<Layout(sizeof(Value), 1).fits(), Value, Part>;
constexpr unsigned halves = Layout(sizeof(Cell), 1).fits() ? 1 : 2, turns = sizeof(Value) / sizeof(Cell) * halves;
constexpr Layout layout(sizeof(Cell), halves);
constexpr int pitch = layout.pitch;

// A thread's butterfly in one round. Spare threads repeat another's, and write nothing.
struct Place {
  int line, index;
  bool is_spare;
};

template <unsigned number>
PK_INLINE Place place_of(unsigned round) {
  constexpr Stage stage(number);
  constexpr unsigned count = stage.count;
  // The mask tells the compiler the number's range, which decides most tests of an index.
  const unsigned item = round * threads + (thread() & (~0U >> __builtin_clz(threads - 1)));
  Place place{int(stage.is_across ? item % lines : item / count), int(stage.is_across ? item / lines : item % count)};
  if ((round + 1) * threads <= lines * count) return place;
  return {stage.is_across ? place.line : least(place.line, lines - 1),
          stage.is_across ? least<int>(place.index, count - 1) : place.index, item >= lines * count};
}

// Of a Value, what one turn of an exchange moves.
template <class Whole>
PK_INLINE Cell& cell_of(Whole& value, unsigned turn) {
  if constexpr (__is_same(Whole, Cell)) {
    return value;
  } else {
    return turn < halves ? value.re : value.im;
  }
}

struct Pass {
  const PassArguments<Count>& arguments;
  Part sign, real_scale, imaginary_scale;
  const Part* input;
  Part* output;
  const Value *twiddles, *fold_roots, *split_roots, *chirp, *chirp_spectrum;
  Cell* cells;

  PK_INLINE int length() const { return is_chirped ? int(arguments.length) : size; }
  PK_INLINE Count number_of(const Place& place) const { return Count(blockIdx.x) * lines + place.line; }

  PK_INLINE Value read(const Part* line, int index) const {
    const Part* at = line + index * (!input_is_dense ? arguments.input.stride : input_parts == Parts::absent ? 1 : 2);
    if (input_parts == Parts::absent) return {*at, 0};
    const Value value =
        input_parts == Parts::apart ? Value{*at, at[arguments.input.part_stride]} : *reinterpret_cast<const Value*>(at);
    return {value.re, value.im * sign};
  }

  PK_INLINE void write(Part* line, int index, const Value& value) const {
    Part* at = line + index * (!output_is_dense ? arguments.output.stride : output_parts == Parts::absent ? 1 : 2);
    const Value scaled{value.re * real_scale, value.im * imaginary_scale};
    if (output_parts == Parts::adjacent) return void(*reinterpret_cast<Value*>(at) = scaled);
    *at = scaled.re;
    if (output_parts == Parts::apart) at[arguments.output.part_stride] = scaled.im;
  }

  // Of the complex line that is transformed. A Hermitian line's ends count as real.
  PK_INLINE Value element(const Part* line, int index) const {
    if constexpr (symmetry == Symmetry::folded_input) {
      Value low = read(line, index), high = read(line, length() - index);
      if (index == 0) low.im = high.im = 0;
      return fold(low, high, fold_roots[index]).first;
    } else if constexpr (symmetry == Symmetry::half_input) {
      const Value value = read(line, least(index, length() - index));
      return {value.re, index == 0 ? 0 : 2 * index > length() ? -value.im : value.im};
    } else {
      return read(line, index);
    }
  }

  PK_INLINE void load(Values<0>& values) const {
    constexpr Stage stage(0);
#pragma unroll
    for (int round = 0; round < stage.rounds; ++round) {
      const Place place = place_of<0>(round);
      const Part* line = input + locate(arguments, rank, number_of(place)).input;
#pragma unroll
      for (int item = 0; item < stage.radix; ++item) {
        const int index = place.index + item * stage.count;
        Value& value = values[round][item] = {};
        if (item * stage.count >= longest) continue;
        value = element(line, is_chirped ? least(index, length() - 1) : index);
        if constexpr (is_chirped) {
          value = value * chirp[index].conjugate();
          value = {index < length() ? value.re : 0, index < length() ? value.im : 0};
        }
      }
    }
  }

  // Each twiddle is the product of two that are looked up, which spares half of the scattered loads.
  template <int radix>
  PK_INLINE void twiddle(Value (&values)[radix], Count turn, int first, int step) const {
    constexpr int run = 4;
    const auto root = [&](int index) PK_LAMBDA {
      return split_root(split_roots, arguments.root_shift, turn * (is_chirped ? least(index, length() - 1) : index));
    };
#pragma unroll
    for (int item = 0; item < radix; ++item) {
      const Value coarse = root(first + item / run * run * step);
      values[item] = values[item] * (item % run == 0 ? coarse : coarse * root(item % run * step));
    }
  }

  PK_INLINE void write_folded(Part* line, int index, const Value* values) const {
    if (is_chirped && 2 * index >= length()) return;
    const auto [low, high] = fold(values[0], index == 0 ? values[0] : values[1], fold_roots[index]);
    write(line, index, low);
    write(line, length() - index, high);
    if (index == 0 && length() % 2 == 0) write(line, length() / 2, values[1].conjugate().scaled(Part(2)));
  }

  PK_INLINE void store(Values<last_stage>& values) const {
    constexpr Stage stage(last_stage);
    const int end = symmetry == Symmetry::half_output ? length() / 2 + 1 : length();
#pragma unroll
    for (int round = 0; round < stage.rounds; ++round) {
      const Place place = place_of<last_stage>(round);
      const Line line = locate(arguments, rank, number_of(place));
      if constexpr (is_twiddled) twiddle(values[round], line.turn, place.index, stage.count);
      if (place.is_spare || (lines > 1 && number_of(place) >= arguments.lines)) continue;
      if constexpr (stage.folds) {
        write_folded(output + line.output, place.index, values[round]);
      } else {
#pragma unroll
        for (int item = 0; item < stage.radix; ++item) {
          const int index = place.index + item * stage.count;
          if (item * stage.count < longest && index < end) write(output + line.output, index, values[round][item]);
        }
      }
    }
  }

  template <unsigned number>
  PK_INLINE void exchange(Values<number>& results, Values<number + 1>& inputs) const {
    constexpr Stage from(number), to(number + 1);
    constexpr unsigned span = from.span, group = span * from.radix, gap = layout.gap_after(from);
    constexpr unsigned first_items = layout.first_items(to), middle = first_items * to.count;
#pragma unroll
    for (unsigned turn = 0; turn < turns; ++turn) {
      const bool is_second = turn % halves != 0;
      const int start = is_second ? middle + middle / group * gap : 0;
      if (number != 0 || turn != 0) barrier();
#pragma unroll
      for (int round = 0; round < from.rounds; ++round) {
        const Place place = place_of<number>(round);
        const unsigned groups = unsigned(place.index) / span, first = groups * group + unsigned(place.index) % span;
        const int first_cell = place.line * pitch + first + groups * gap - start;
        if (place.is_spare) continue;
#pragma unroll
        for (int item = 0; item < from.radix; ++item) {
          // Only a last stage has a group that spans the middle.
          const bool is_late = group < size ? place.index >= middle / from.radix : first + item * span >= middle;
          if (halves == 1 || is_late == is_second)
            cells[first_cell + item * int(span)] = cell_of(results[round][item], turn);
        }
      }
      barrier();
#pragma unroll
      for (int round = 0; round < to.rounds; ++round) {
        const Place place = place_of<number + 1>(round);
        const unsigned index = to.folds && is_chirped ? least(place.index, length() / 2) : place.index;
        const int first_cell = place.line * pitch + index + index / group * gap - start;
        const int step = !to.folds    ? to.count + to.count / group * gap
                         : index == 0 ? least((length() + 1) / 2, length() - 1)
                                      : length() - 2 * index;
#pragma unroll
        for (int item = 0; item < to.radix; ++item) {
          if ((item >= first_items) == is_second) cell_of(inputs[round][item], turn) = cells[first_cell + item * step];
        }
      }
    }
  }

  template <unsigned number>
  PK_INLINE void run_from(Values<number>& values) const {
    constexpr Stage stage(number);
    constexpr bool ends_first = number + 1 == stage_count, ends_second = number + 1 == 2 * stage_count;
    if constexpr (!stage.folds && stage.radix > 1) {
#pragma unroll
      for (int round = 0; round < stage.rounds; ++round) {
        const unsigned index = place_of<number>(round).index;
        const Value* own_twiddles = twiddles + index % stage.span;
#pragma unroll
        for (int item = 1; item < stage.radix; ++item) {
          if (stage.span > 1) values[round][item] = values[round][item] * own_twiddles[item * stage.span];
        }
        butterfly(values[round]);
        if constexpr (is_chirped && (ends_first || ends_second)) {
          const Value* factors = (ends_first ? chirp_spectrum : chirp) + index;
#pragma unroll
          for (int item = 0; item < stage.radix; ++item)
            values[round][item] = (values[round][item] * factors[item * stage.count]).conjugate();
        }
      }
    }
    if constexpr (number == last_stage) {
      store(values);
    } else if constexpr (is_chirped && ends_first && stage.radix == Stage(0).radix) {
      run_from<number + 1>(values);
    } else {
      Values<number + 1> next;
      exchange<number>(values, next);
      run_from<number + 1>(next);
    }
  }
};

__global__ __launch_bounds__(threads, blocks_per_unit) void block_pass(PassArguments<Count> arguments,
                                                                       PK_PASS_PARAMETERS) {
  __shared__ Cell cells[last_stage != 0 ? lines * pitch : 1];
  const Pass pass{arguments, sign,       real_scale,  imaginary_scale, input,          output,
                  twiddles,  fold_roots, split_roots, chirp,           chirp_spectrum, cells};
  Values<0> values;
  pass.load(values);
  pass.run_from<0>(values);
}

}  // namespace pk::array::fft
