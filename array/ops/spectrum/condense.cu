// Reduces a square matrix by Householder reflectors: a Hermitian one to tridiagonal form, or any to upper bidiagonal
// form. A small matrix takes one launch, and a large one a launch for each phase of each step. A step's update is put
// off until the next step's pass over the matrix, which halves the passes.
#include "array/ops/qr/householder.cuh"
#include "array/ops/spectrum/interface.hpp"
#include "array/ops/spectrum/scaling.cuh"

namespace pk::array::linalg {

constexpr bool is_hermitian = Spectrum(settings.variant) == Spectrum::eigenvalues;

// A CPU updates only the lower triangle. Each part then adds to every element of the product, and has its own copy.
constexpr bool halves = is_hermitian && serial;

struct Condenser {
  Work a;
  int size, product_copies;
  Real *diagonal, *off_diagonal;
  Scalar *column_taus, *row_taus;

  // The update that is put off subtracts x u^H, and for a Hermitian matrix u x^H too.
  PK_INLINE Scalar* x() const { return a.column(size); }
  PK_INLINE Scalar* u() const { return a.column(size + 1); }

  // The Hermitian matrix times the latest reflector. The element before those in use holds a tau for the next phase.
  PK_INLINE Scalar* product(int copy = 0) const { return a.column(size + 2 + copy); }

  PK_INLINE Scaling start(Strided<const Scalar> source) const {
    Real largest = 0;
    each_cell(size, size, (in_shared && source.is_row_major()), [&](int i, int j) PK_LAMBDA {
      if (is_hermitian && i < j) return;
      const Scalar value = is_hermitian && i == j ? Scalar(real_part(source(i, j))) : source(i, j);
      largest = std::max(+largest, rough_size(value));
      a(i, j) = value;
      if constexpr (is_hermitian && !halves) a(j, i) = conjugate(value);
    });
    const Scaling scaling = Scaling::of(largest);
    sync();
    across(0, size,
           [&](int j) PK_LAMBDA { down(halves ? j : 0, size, [&](auto i) PK_LAMBDA { a(i, j) = scaling(a(i, j)); }); });
    spread(0, size, [&](auto i) PK_LAMBDA { x()[i] = u()[i] = 0; });
    return scaling;
  }

  // Turns the product with the last reflector into the two vectors of its update.
  PK_INLINE void prepare_hermitian_update(int k) const {
    const Scalar tau = product()[k - 1];
    const Scalar* v = a.column(k - 1);
    for (int copy = 1; halves && copy < product_copies; ++copy)
      spread(k, size, [&](auto i) PK_LAMBDA { product()[i] += product(copy)[i]; });
    Real sum = 0;
    spread(k, size, [&](auto i) PK_LAMBDA { sum += real_part(times(conjugate(v[i]), product()[i])); });
    const Real shift = squared(tau) * sum_over<team>(sum) / 2;
    const Scalar x_at_k = conjugate(times(tau, product()[k]) - shift);
    spread(k, size, [&](auto i) PK_LAMBDA {
      const Scalar element = times(tau, product()[i]) - v[i] * shift;
      x()[i] = element;
      u()[i] = v[i];
      a(i, k) -= element + times(v[i], x_at_k);
    });
  }

  PK_INLINE void make_column_reflector(int k) const {
    if (k > 0) {
      if constexpr (is_hermitian) {
        prepare_hermitian_update(k);
      } else {
        spread(k, size, [&](auto i) PK_LAMBDA { a(i, k) -= x()[i]; });
      }
      sync();
    }
    if (is_hermitian && leads()) diagonal[k] = real_part(a(k, k));
    if (is_hermitian && k + 1 == size) return;
    const Reflector reflector = make_reflector(a.column(k), is_hermitian ? k + 1 : k, size);
    if (!leads()) return;
    (is_hermitian ? off_diagonal : diagonal)[k] = reflector.beta;
    column_taus[k] = product()[k] = reflector.tau;
  }

  // A part takes every so many columns, so that all have as much work. Every other step goes backwards, and starts
  // with the columns that are still in the cache.
  PK_INLINE void update_triangle(int k, int part) const {
    const Scalar* v = a.column(k);
    Scalar* const y = product(part);
    down(k + 1, size, [&](auto i) PK_LAMBDA { y[i] = 0; });
    in_turn(k + 1, size, [&](int index) PK_LAMBDA {
      const int j = k % 2 == 0 ? index : size + k - index;
      if (product_copies > 1 && j % product_copies != part) return;
      const Scalar of_u = conjugate(u()[j]), of_x = conjugate(x()[j]), of_v = v[j];
      const Real on_diagonal = real_part(a(j, j)) - 2 * real_part(times(x()[j], of_u));
      Scalar sum = 0;
      down(j + 1, size, [&](auto i) PK_LAMBDA {
        const Scalar element = a(i, j) = a(i, j) - times(x()[i], of_u) - times(u()[i], of_x);
        sum += times(conjugate(element), v[i]);
        y[i] += times(element, of_v);
      });
      a(j, j) = on_diagonal;
      y[j] += sum + of_v * on_diagonal;
    });
  }

  PK_INLINE void update_columns(int k, int begin, int end) const {
    const Scalar* v = a.column(k);
    const Scalar tau = conjugate(product()[k]);
    const int first = is_hermitian ? k + 1 : k;
    across_with_sums(
        begin, end,
        [&](int j) PK_LAMBDA {
          const Scalar of_u = conjugate(u()[j]), of_x = conjugate(x()[j]);
          Scalar sum = 0;
          down(first, size, [&](auto i) PK_LAMBDA {
            Scalar element = a(i, j) - times(x()[i], of_u);
            if constexpr (is_hermitian) element -= times(u()[i], of_x);
            a(i, j) = element;
            sum += times(conjugate(v[i]), element);
          });
          return sum;
        },
        [&](int j, Scalar sum) PK_LAMBDA {
          if constexpr (is_hermitian) {
            if (member() % group == 0) product()[j] = conjugate(sum);
          } else {
            const Scalar factor = times(tau, sum);
            down(first, size, [&](auto i) PK_LAMBDA { a(i, j) -= times(v[i], factor); });
          }
        });
  }

  PK_INLINE void make_row_reflector(int k) const {
    deal(k + 1, size, [&](int j) PK_LAMBDA { u()[j] = conjugate(a(k, j)); });
    sync();
    const Reflector reflector = make_reflector(u(), k + 1, size);
    deal(k + 1, size, [&](int j) PK_LAMBDA { a(k, j) = u()[j]; });
    if (!leads()) return;
    off_diagonal[k] = reflector.beta;
    row_taus[k] = product()[k] = reflector.tau;
  }

  PK_INLINE void multiply_rows(int k, int begin, int end) const {
    const Scalar tau = product()[k];
    if constexpr (serial && !in_registers) {
      down(begin, end, [&](auto i) PK_LAMBDA { x()[i] = 0; });
      // Four columns at a time, where those past the end count for nothing.
      for (int j = k + 1; j < size; j += 4) {
        Scalar factors[4];
        const Scalar* columns[4];
#pragma unroll
        for (int c = 0; c < 4; ++c) {
          columns[c] = a.column(least(j + c, size - 1));
          factors[c] = j + c < size ? times(tau, u()[j + c]) : Scalar(0);
        }
        down(begin, end, [&](auto i) PK_LAMBDA {
          x()[i] += (times(columns[0][i], factors[0]) + times(columns[1][i], factors[1])) +
                    (times(columns[2][i], factors[2]) + times(columns[3][i], factors[3]));
        });
      }
    } else {
      across_with_sums(
          begin, end,
          [&](int i) PK_LAMBDA {
            Scalar sum = 0;
            down(k + 1, size, [&](int j) PK_LAMBDA { sum += times(a(i, j), u()[j]); });
            return sum;
          },
          [&](int i, Scalar sum) PK_LAMBDA {
            if (member() % group == 0) x()[i] = times(tau, sum);
          });
    }
  }
};

// `packed` receives the reflectors, column-major. It is the workspace too, unless that is nearer.
__global__ __launch_bounds__(threads) void condense(CondenseArguments arguments, const Scalar* source, Scalar* packed,
                                                    Scalar* taus, Real* bands, Real* scales, int* codes,
                                                    int64_t* any_failed) {
  constexpr bool is_in_place = !in_registers && !in_shared;
  const int size = rows_of(arguments.teams), parts = is_in_place ? arguments.parts : 1;
  const CondensePhase phase = is_in_place ? arguments.phase : CondensePhase::all;
  const bool is_whole = phase == CondensePhase::all;
  each_job(arguments.teams, packed, [&](int64_t job, Work nearer) PK_LAMBDA {
    const int64_t matrix = job / parts;
    const Work result{packed + matrix * size * columns_of(arguments.teams), size};
    Real* const band = bands + matrix * 2 * size;
    Scalar* const own_taus = taus + matrix * 2 * size;
    const Condenser condenser{is_in_place ? result : nearer,
                              size,
                              columns_of(arguments.teams) - size - condense_vectors + 1,
                              band,
                              band + size,
                              own_taus,
                              own_taus + size};
    const auto in_phase = [&](CondensePhase which, const auto& body) PK_LAMBDA {
      if (is_whole || phase == which) body();
      if (is_whole) sync();
    };
    in_phase(CondensePhase::start, [&]() PK_LAMBDA {
      condenser.start({source, arguments.source, matrix}).report(scales[matrix], {codes + matrix, any_failed});
    });
    in_turn(is_whole ? 0 : arguments.step, is_whole ? size : arguments.step + 1, [&](int k) PK_LAMBDA {
      in_phase(CondensePhase::column_reflector, [&]() PK_LAMBDA { condenser.make_column_reflector(k); });
      if (k + 1 == size) return;
      const int length = (size - k - 1 + parts - 1) / parts;
      const int begin = k + 1 + job % parts * length, end = least(begin + length, size);
      in_phase(CondensePhase::update_columns, [&]() PK_LAMBDA {
        if constexpr (halves) {
          condenser.update_triangle(k, job % parts);
        } else {
          condenser.update_columns(k, begin, end);
        }
      });
      if constexpr (!is_hermitian) {
        in_phase(CondensePhase::row_reflector, [&]() PK_LAMBDA { condenser.make_row_reflector(k); });
        in_phase(CondensePhase::multiply_rows, [&]() PK_LAMBDA { condenser.multiply_rows(k, begin, end); });
      }
    });
    if constexpr (!is_in_place) store({result.cells, {0, 1, size}, 0}, nearer, size, size);
  });
}

}  // namespace pk::array::linalg
