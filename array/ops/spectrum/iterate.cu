// Diagonalises a short piece of a real band by the implicitly shifted QR iteration. Every thread of a team works out
// each rotation, and applies it to its own rows of the vectors. The band's largest element is near 1.
#include "array/ops/linalg/team.cuh"
#include "array/ops/spectrum/interface.hpp"

namespace pk::array::linalg {

constexpr int sides = settings.variant;
constexpr bool is_symmetric = Spectrum(settings.variant) == Spectrum::eigenvalues;
constexpr int right = 0, left = 1;
constexpr int capacity = in_registers ? settings.rows : longest_leaf;

// Products of two elements above this don't underflow.
constexpr Real negligible = is_double ? 0x1p-400 : 0x1p-50;

// For a few sweeps an element must be small beside its neighbours, which keeps a graded matrix's small values. After
// that, it may be small beside the whole piece, and each sweep allows more. Among values that are equal but for
// rounding, no shift is exact enough to take it below a few times epsilon.
constexpr int careful_sweeps = 8, most_sweeps = 60;

// It turns (x, y) into (length, 0).
struct Rotation {
  Real cosine, sine, length;

  static PK_INLINE Rotation of(Real x, Real y) {
    Real square = x * x + y * y, unscale = 1;
    if (square < least_safe_square) [[unlikely]] {
      x *= scale_up, y *= scale_up, unscale = 1 / scale_up;
      square = x * x + y * y;
      if (square == 0) return {1, 0, 0};
    }
    if constexpr (serial) {
      const Real length = sqrt(square);
      return {x / length, y / length, length * unscale};
    } else {
      // A GPU takes as long for this as for each root and quotient.
      const Real inverse = rsqrt(square);
      return {x * inverse, y * inverse, square * inverse * unscale};
    }
  }
};

// The last index that passes the test, or a number below `begin`. A team has a thread for each.
template <class Test>
PK_INLINE int last_where(int begin, int end, const Test& test) {
  if constexpr (team == 1) {
    while (--end >= begin && !test(end)) {
    }
    return end;
  } else {
    return 31 - __clz(__ballot_sync(~0U, member() >= begin && member() < end && test(member())));
  }
}

// What a team shares. Its leader writes, and a barrier lies between that and the others' reading.
struct Piece {
  Real d[capacity], e[capacity];
};

PK_INLINE void set(Real& element, Real value) {
  if (leads()) element = value;
}

struct Sweeper {
  Real *d, *e;
  Work vectors;
  int length;  // of each side's square of vectors
  int last;    // the values after this one are found
  Real norm = 0;
  int sweeps = 0;

  PK_INLINE void turn(int side, int first, int second, const Rotation& by) const {
    Real *const xs = vectors.column(side * length + first), *const ys = vectors.column(side * length + second);
    const auto apply = [&](auto row) PK_LAMBDA {
      const Real x = xs[row], y = ys[row];
      xs[row] = by.cosine * x + by.sine * y;
      ys[row] = by.cosine * y - by.sine * x;
    };
    if constexpr (team == 1) {
      spread(0, length, apply);
    } else if (member() < length) {
      apply(member());
    }
  }

  PK_INLINE void sweep_symmetric(int first) const {
    const Real half_gap = (d[last - 1] - d[last]) / 2, square = e[last - 1] * e[last - 1];
    const Real shift = d[last] - square / (half_gap + copysign(sqrt(half_gap * half_gap + square), half_gap));
    Real diagonal = d[first], beside = e[first], x = diagonal - shift, bulge = beside;
    for (int k = first; k < last; ++k) {
      const Real next_diagonal = d[k + 1], next_beside = e[k + 1];
      sync();
      const Rotation by = Rotation::of(x, bulge);
      if (k > first) set(e[k - 1], by.length);
      const Real change = (next_diagonal - diagonal) * by.sine + 2 * beside * by.cosine;
      set(d[k], diagonal + by.sine * change);
      diagonal = next_diagonal - by.sine * change;
      x = by.cosine * change - beside;
      bulge = by.sine * next_beside, beside = by.cosine * next_beside;
      turn(right, k, k + 1, by);
    }
    set(d[last], diagonal), set(e[last - 1], x);
  }

  // With a zero on the diagonal, this clears the element beside it, or in the last row the element above it.
  PK_INLINE void clear_line(int zero, int first) const {
    const bool is_column = zero == last;
    Real& cleared = e[is_column ? zero - 1 : zero];
    Real bulge = cleared;
    sync();
    set(d[zero], 0), set(cleared, 0);
    const int count = is_column ? last - first : last - zero;
    for (int step = 1; step <= count; ++step) {
      const int k = is_column ? zero - step : zero + step, next = is_column ? k - 1 : k;
      const Rotation by = Rotation::of(d[k], bulge);
      const Real beside = step < count ? e[next] : 0;
      sync();
      set(d[k], by.length);
      if (step < count) set(e[next], beside * by.cosine);
      bulge = -by.sine * beside;
      turn(is_column ? right : left, k, zero, by);
    }
  }

  PK_INLINE void sweep_bidiagonal(int first) const {
    // The smaller singular value of the last two rows.
    const Real f = fabs(d[last - 1]), h = fabs(d[last]), square = e[last - 1] * e[last - 1];
    const Real shift = 2 * f * h / (sqrt((f + h) * (f + h) + square) + sqrt((f - h) * (f - h) + square));
    Real diagonal = d[first], beside = e[first], x = (diagonal - shift) * (diagonal + shift), bulge = diagonal * beside;
    for (int k = first; k < last; ++k) {
      const Real next_diagonal = d[k + 1], next_beside = e[k + 1];
      sync();
      Rotation by = Rotation::of(x, bulge);
      if (k > first) set(e[k - 1], by.length);
      const Real upper = by.cosine * beside - by.sine * diagonal, lower = by.cosine * next_diagonal;
      turn(right, k, k + 1, by);
      by = Rotation::of(by.cosine * diagonal + by.sine * beside, by.sine * next_diagonal);
      set(d[k], by.length);
      x = by.cosine * upper + by.sine * lower;
      diagonal = by.cosine * lower - by.sine * upper;
      bulge = by.sine * next_beside, beside = by.cosine * next_beside;
      turn(left, k, k + 1, by);
    }
    set(d[last], diagonal), set(e[last - 1], x);
  }

  // Does one sweep, unless there is no more to do.
  PK_INLINE bool advance() {
    const Real floor = fmax(negligible, Real(sweeps + 1 - careful_sweeps) * epsilon * norm);
    const int joined = last_where(0, last, [&](int k) PK_LAMBDA { return !is_split(k, floor); });
    if (joined + 1 < last) last = joined + 1, sweeps = 0;
    if (last <= 0 || ++sweeps > most_sweeps) return false;
    const int first = last_where(0, last - 1, [&](int k) PK_LAMBDA { return is_split(k, floor); }) + 1;
    const int zero =
        is_symmetric ? -1 : last_where(first, last + 1, [&](int k) PK_LAMBDA { return fabs(d[k]) <= floor; });
    sync();
    if (first > 0) set(e[first - 1], 0);
    if constexpr (is_symmetric) {
      sweep_symmetric(first);
    } else {
      zero >= first ? clear_line(zero, first) : sweep_bidiagonal(first);
    }
    sync();
    return true;
  }

  PK_INLINE bool is_split(int k, Real floor) const {
    return (fabs(e[k]) <= floor) | (fabs(e[k]) <= epsilon / 2 * (fabs(d[k]) + fabs(d[k + 1])));
  }
};

PK_INLINE Piece& own_piece(Piece& local) {
  if constexpr (team == 1) {
    return local;
  } else {
    __shared__ Piece shared;
    return shared;
  }
}

// `vectors` has the shape [sides, jobs, length, length]. Values ascend; but where one piece is the whole band, they get
// their scale back, and singular values descend.
__global__ __launch_bounds__(threads) void iterate(IterateArguments arguments, const Real* bands, const Real* scales,
                                                   Real* values, Real* vectors, int* codes, int64_t* any_failed,
                                                   Real* scratch) {
  const int length = rows_of(arguments.teams), size = arguments.size;
  each_job(arguments.teams, scratch, [&](int64_t job, Work work) PK_LAMBDA {
    const int64_t matrix = job / arguments.pieces;
    const int start = job % arguments.pieces * length, columns = std::max(least(length, size - start), 0);
    const bool is_open = start + length < size;
    const Real *const d = bands + matrix * 2 * size + start, *const e = d + size;
    Piece local;
    Piece& piece = own_piece(local);
    deal(0, columns, [&](int k) PK_LAMBDA {
      Real value = d[k];
      if (is_symmetric && k == 0 && start > 0) value -= fabs(e[-1]);
      if (is_open && k == length - 1) value = is_symmetric ? value - fabs(e[k]) : 0;
      piece.d[k] = value;
      piece.e[k] = k + 1 < columns ? e[k] : 0;
    });
    each_cell(length, sides * length, false,
              [&](int i, int j) PK_LAMBDA { work(i, j) = i == j || i + length == j ? 1 : 0; });
    sync();
    Sweeper sweeper{piece.d, piece.e, work, length, columns - 1};
    for (int k = 0; k < columns; ++k) sweeper.norm = fmax(sweeper.norm, fabs(piece.d[k]) + fabs(piece.e[k]));
    while (sweeper.advance()) {
    }
    if (leads() && sweeper.last > 0) Report{codes + matrix, any_failed}.set(1, false);

    // The zero in an open bidiagonal piece's last row has stayed there, and its right vector is the null vector.
    const int count = !is_symmetric && is_open ? length - 1 : columns;
    const bool is_whole = arguments.pieces == 1;
    const auto value_at = [&](int k) PK_LAMBDA { return is_symmetric ? piece.d[k] : fabs(piece.d[k]); };
    deal(0, length, [&](int j) PK_LAMBDA {
      int place = j;
      if (j < count) {
        place = 0;
        for (int k = 0; k < count; ++k) place += value_at(k) < value_at(j) || (value_at(k) == value_at(j) && k < j);
        if (!is_symmetric && is_whole) place = count - 1 - place;
        values[matrix * size + start + place] = is_whole ? value_at(j) * scales[matrix] : value_at(j);
      }
      for (int side = 0; side < sides; ++side) {
        const Real sign = !is_symmetric && side == right && j < count && piece.d[j] < 0 ? -1 : 1;
        Real* const column = vectors + (side * arguments.teams.jobs + job) * length * length + place;
        in_turn(0, length, [&](int i) PK_LAMBDA { column[i * length] = sign * work(i, side * length + j); });
      }
    });
  });
}

}  // namespace pk::array::linalg
