// A pass on the CPU. Each lane of a vector holds one line, so butterflies need no shuffles. The form is an argument,
// and so one kernel serves all transforms of a precision.
#include "array/ops/fft/vectors.cuh"

namespace pk::array::fft {

// Earlier stages have made transforms of `span` elements.
struct Stage {
  const Item* __restrict__ from;
  Item* __restrict__ to;
  const Value* twiddles;
  size_t span, count;

  // Calls visit(input, output, twiddles) for each butterfly.
  template <class Visit>
  PK_INLINE void each_butterfly(size_t radix, const Visit& visit) const {
    PK_UNROLL_OR_KEEP
    for (size_t group = 0; group < count; group += span) {
      PK_UNROLL_OR_KEEP
      for (size_t place = 0; place < span; ++place)
        visit(from + group + place, to + group * radix + place, twiddles + place);
    }
  }

  template <unsigned radix>
  __device__ __noinline__ static void run(const Stage stage) {
    stage.each_butterfly(radix, [&](const Item* input, Item* output, const Value* own_twiddles) PK_LAMBDA {
      Item values[radix];
#pragma unroll
      for (unsigned item = 0; item < radix; ++item) values[item] = input[item * stage.count];
      if (own_twiddles != stage.twiddles) {
#pragma unroll
        for (unsigned item = 1; item < radix; ++item) values[item] = values[item] * own_twiddles[item * stage.span];
      }
      butterfly(values);
#pragma unroll
      for (unsigned item = 0; item < radix; ++item) output[item * stage.span] = values[item];
    });
  }

  // odd_butterfly() as loops.
  PK_INLINE void run_prime(size_t radix, const Value* roots) const {
    each_butterfly(radix, [&](const Item* input, Item* output, const Value* own_twiddles) PK_LAMBDA {
      Item sums[largest_vector_prime / 2 + 1], differences[largest_vector_prime / 2 + 1], total = *input;
      PK_UNROLL_OR_KEEP
      for (size_t term = 1; 2 * term < radix; ++term) {
        const Item low = input[term * count] * own_twiddles[term * span];
        const Item high = input[(radix - term) * count] * own_twiddles[(radix - term) * span];
        sums[term] = low + high;
        differences[term] = low - high;
        total = total + sums[term];
      }
      *output = total;
      PK_UNROLL_OR_KEEP
      for (size_t result = 1; 2 * result < radix; ++result) {
        Item even = *input, odd = {};
        PK_UNROLL_OR_KEEP
        for (size_t term = 1, power = result; 2 * term < radix; ++term) {
          even = even + sums[term].scaled(roots[power].re);
          odd = odd + differences[term].scaled(roots[power].im);
          power = least(power + result, power + result - radix);
        }
        output[result * span] = even - odd.times_minus_i();
        output[(radix - result) * span] = even + odd.times_minus_i();
      }
    });
  }

  template <unsigned tried = largest_vector_radix>
  PK_INLINE void run_small(size_t radix) const {
    if (radix == tried) return run<tried>(*this);
    if constexpr (tried > 2) run_small<tried - 1>(radix);
  }
};

// A group of lines, and as much room again for the next stage's results.
struct Lines {
  Item *items, *spare;

  __device__ __noinline__ void transform(const PassForm& form, const Value* twiddles) {
    const Value* prime_roots = twiddles + form.size;
    size_t span = 1;
    for (unsigned number = 0; number < form.stage_count && form.size > 1; ++number) {
      const unsigned radix = form.radices[number];
      const Stage stage{items, spare, twiddles, span, unsigned(form.size) / radix};
      if (radix <= largest_vector_radix) {
        stage.run_small(radix);
      } else {
        stage.run_prime(radix, prime_roots);
        prime_roots += radix;
      }
      span *= radix;
      std::swap(items, spare);
    }
  }

  // Element `length` is read and written too.
  __device__ __noinline__ void fold_all(unsigned length, const Value* roots) const {
    PK_UNROLL_OR_KEEP
    for (unsigned index = 0; 2 * index <= length; ++index) {
      const auto [low, high] = fold(items[index], items[length - index], roots[index]);
      items[length - index] = high;
      items[index] = low;
    }
  }

  PK_INLINE void mirror(unsigned length) const {
    PK_UNROLL_OR_KEEP
    for (unsigned index = 1; 2 * index < length; ++index) items[length - index] = items[index].conjugate();
  }

  PK_INLINE void convolve(const PassForm& form, unsigned length, const Value* twiddles, const Value* chirp,
                          const Value* spectrum) {
    PK_UNROLL_OR_KEEP
    for (unsigned index = 0; index < form.size; ++index)
      items[index] = index < length ? items[index] * chirp[index].conjugate() : Item{};
    PK_UNROLL_OR_KEEP
    for (unsigned turn = 0; turn < 2; ++turn) {
      transform(form, twiddles);
      const Value* factors = turn == 0 ? spectrum : chirp;
      const unsigned count = turn == 0 ? form.size : length;
      PK_UNROLL_OR_KEEP
      for (unsigned index = 0; index < count; ++index) items[index] = (items[index] * factors[index]).conjugate();
    }
  }

  // Each twiddle is the product of two that are looked up, of which there are about twice the root of the length.
  PK_INLINE void twiddle(unsigned length, const Count* turns, const Value* table, unsigned shift) const {
    const unsigned run = 1U << (32 - __clz(length)) / 2;
    const auto roots = [&](unsigned index) PK_LAMBDA {
      Item coarse, fine;
#pragma unroll
      for (unsigned lane = 0; lane < width; ++lane) {
        const auto [coarse_root, fine_root] = split_root_parts(table, shift, turns[lane] * index);
        coarse.re[lane] = coarse_root.re, coarse.im[lane] = coarse_root.im;
        fine.re[lane] = fine_root.re, fine.im[lane] = fine_root.im;
      }
      return coarse + coarse * fine;
    };
    PK_UNROLL_OR_KEEP
    for (unsigned index = 0; index < run; ++index) spare[index] = roots(index);
    PK_UNROLL_OR_KEEP
    for (unsigned first = 0; first < length; first += run) {
      const Item start = roots(first);
      PK_UNROLL_OR_KEEP
      for (unsigned index = first; index < least(first + run, length); ++index)
        items[index] = items[index] * (start * spare[index - first]);
    }
  }
};

__global__ __launch_bounds__(threads) void vector_pass(VectorArguments<Count> arguments, PK_PASS_PARAMETERS) {
  const PassForm form = arguments.form;
  const PassArguments<Count>& pass = arguments.pass;
  const unsigned length = pass.length, half = length / 2 + 1;
  const auto count_with = [&](Symmetry folded, Symmetry halved) PK_LAMBDA {
    return form.symmetry == folded ? length + 1 : form.symmetry == halved ? half : length;
  };
  // The gap keeps the two halves out of each other's cache sets.
  constexpr unsigned gap = 5;
  Item room[2 * (largest_vector_size + gap)];

  const Count begin = blockIdx.x * arguments.block_lines, end = least(begin + arguments.block_lines, pass.lines);
  PK_UNROLL_OR_KEEP
  for (Count first = begin; first < end; first += width) {
    Lanes from{{}, pass.input.stride, pass.input.part_stride, form.input_parts == Parts::absent};
    Lanes to{{}, pass.output.stride, pass.output.part_stride, form.output_parts == Parts::absent};
    Count turns[width];
    PK_UNROLL_OR_KEEP
    for (unsigned lane = 0; lane < width; ++lane) {
      const Line line = locate(pass, form.rank, first + lane);
      from.starts[lane] = line.input, to.starts[lane] = line.output, turns[lane] = line.turn;
    }

    Lines lines{room, room + form.size + gap};
    from.read(input, lines.items, count_with(Symmetry::folded_input, Symmetry::half_input), sign);
    if (form.symmetry == Symmetry::folded_input) {
      lines.items[0].im = lines.items[length].im = 0;
      lines.fold_all(length, fold_roots);
    } else if (form.symmetry == Symmetry::half_input) {
      lines.items[0].im = 0;
      lines.mirror(length);
    }
    if (form.is_chirped) {
      lines.convolve(form, length, twiddles, chirp, chirp_spectrum);
    } else {
      lines.transform(form, twiddles);
    }
    if (form.is_twiddled) lines.twiddle(length, turns, split_roots, pass.root_shift);
    if (form.symmetry == Symmetry::folded_output) {
      lines.items[length] = lines.items[0];
      lines.fold_all(length, fold_roots);
    }
    to.write(output, lines.items, count_with(Symmetry::folded_output, Symmetry::half_output),
             {real_scale, imaginary_scale});
  }
}

}  // namespace pk::array::fft
