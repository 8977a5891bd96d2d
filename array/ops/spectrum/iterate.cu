// Diagonalises a short piece of a real band by the implicitly shifted QR iteration. One thread works on the band, and
// lists its rotations; the team applies them to the vectors. The band's largest element is near 1.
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
// that, it may be small beside the whole piece.
constexpr int careful_sweeps = 8, most_sweeps = 60;

// It turns (x, y) into (length, 0).
struct Rotation {
  Real cosine, sine, length;

  static PK_INLINE Rotation of(Real x, Real y) {
    const bool is_tiny = x * x + y * y < least_safe_square;
    if (is_tiny) x *= scale_up, y *= scale_up;
    const Real square = x * x + y * y, unscale = is_tiny ? 1 / scale_up : 1;
    if (square == 0) return {1, 0, 0};
    if constexpr (serial) {
      const Real length = sqrt(square);
      return {x / length, y / length, length * unscale};
    } else {
      // A GPU takes as long for this as for each root and quotient, and the whole warp waits.
      const Real inverse = rsqrt(square);
      return {x * inverse, y * inverse, square * inverse * unscale};
    }
  }
};

struct Turn {
  Real cosine, sine;
  int first, second;

  PK_INLINE void apply(Work vectors, int64_t row) const {
    const Real x = vectors(row, first), y = vectors(row, second);
    vectors(row, first) = cosine * x + sine * y;
    vectors(row, second) = cosine * y - sine * x;
  }
};

// What a team shares.
struct Piece {
  Real d[capacity], e[capacity];
  Turn turns[sides][team == 1 ? 1 : capacity];
  int turn_counts[sides];
  bool is_done;
};

struct Sweeper {
  Piece& piece;
  Work vectors;
  int length;  // of each side's square of vectors
  int last;    // the values after this one are found
  Real norm = 0;
  int sweeps = 0;

  PK_INLINE void turn(int side, int first, int second, const Rotation& by) {
    const Turn turn{by.cosine, by.sine, first, second};
    if constexpr (team == 1) {
      spread(0, length, [&](auto row) PK_LAMBDA { turn.apply(vectors.from_column(side * length), row); });
    } else {
      piece.turns[side][piece.turn_counts[side]++] = turn;
    }
  }

  PK_INLINE void sweep_symmetric(int first) {
    Real *const d = piece.d, *const e = piece.e;
    const Real half_gap = (d[last - 1] - d[last]) / 2, square = e[last - 1] * e[last - 1];
    const Real shift = d[last] - square / (half_gap + copysign(sqrt(half_gap * half_gap + square), half_gap));
    Real x = d[first] - shift, bulge = e[first];
    for (int k = first; k < last; ++k) {
      const Rotation by = Rotation::of(x, bulge);
      if (k > first) e[k - 1] = by.length;
      const Real change = (d[k + 1] - d[k]) * by.sine + 2 * by.cosine * e[k];
      d[k] += by.sine * change;
      d[k + 1] -= by.sine * change;
      x = e[k] = by.cosine * change - e[k];
      if (k + 1 < last) bulge = by.sine * e[k + 1], e[k + 1] *= by.cosine;
      turn(right, k, k + 1, by);
    }
  }

  // With a zero on the diagonal, these clear the element beside it or above it.
  PK_INLINE void clear_row(int row) {
    Real bulge = std::exchange(piece.e[row], Real(0));
    for (int k = row + 1; k <= last; ++k) {
      const Rotation by = Rotation::of(piece.d[k], bulge);
      piece.d[k] = by.length;
      if (k < last) bulge = -by.sine * piece.e[k], piece.e[k] *= by.cosine;
      turn(left, k, row, by);
    }
  }

  PK_INLINE void clear_last_column(int first) {
    Real bulge = std::exchange(piece.e[last - 1], Real(0));
    for (int k = last - 1; k >= first; --k) {
      const Rotation by = Rotation::of(piece.d[k], bulge);
      piece.d[k] = by.length;
      if (k > first) bulge = -by.sine * piece.e[k - 1], piece.e[k - 1] *= by.cosine;
      turn(right, k, last, by);
    }
  }

  PK_INLINE void sweep_bidiagonal(int first, Real floor) {
    Real *const d = piece.d, *const e = piece.e;
    for (int k = last; k >= first; --k) {
      if (fabs(d[k]) > floor) continue;
      d[k] = 0;
      return k == last ? clear_last_column(first) : clear_row(k);
    }
    // The smaller singular value of the last two rows.
    const Real f = fabs(d[last - 1]), h = fabs(d[last]), square = e[last - 1] * e[last - 1];
    const Real shift = 2 * f * h / (sqrt((f + h) * (f + h) + square) + sqrt((f - h) * (f - h) + square));
    Real x = (d[first] - shift) * (d[first] + shift), bulge = d[first] * e[first];
    for (int k = first; k < last; ++k) {
      Rotation by = Rotation::of(x, bulge);
      if (k > first) e[k - 1] = by.length;
      const Real beside = by.cosine * e[k] - by.sine * d[k], next = by.cosine * d[k + 1];
      turn(right, k, k + 1, by);
      by = Rotation::of(by.cosine * d[k] + by.sine * e[k], by.sine * d[k + 1]);
      d[k] = by.length;
      x = e[k] = by.cosine * beside + by.sine * next;
      d[k + 1] = by.cosine * next - by.sine * beside;
      if (k + 1 < last) bulge = by.sine * e[k + 1], e[k + 1] *= by.cosine;
      turn(left, k, k + 1, by);
    }
  }

  // Does one sweep, unless there is no more to do.
  PK_INLINE bool advance() {
    const Real floor = sweeps < careful_sweeps ? negligible : fmax(negligible, epsilon * norm);
    const auto is_split = [&](int k) PK_LAMBDA {
      return fabs(piece.e[k]) <= fmax(floor, epsilon / 2 * (fabs(piece.d[k]) + fabs(piece.d[k + 1])));
    };
    while (last > 0 && is_split(last - 1)) --last, sweeps = 0;
    if (last <= 0 || ++sweeps > most_sweeps) return false;
    int first = last - 1;
    while (first > 0 && !is_split(first - 1)) --first;
    if (first > 0) piece.e[first - 1] = 0;
    if constexpr (is_symmetric) {
      sweep_symmetric(first);
    } else {
      sweep_bidiagonal(first, floor);
    }
    return true;
  }

  PK_INLINE void run() {
    if constexpr (team == 1) {
      while (advance()) {
      }
    } else {
      for (bool is_done = false; !is_done;) {
        if (leads()) {
          for (int& count : piece.turn_counts) count = 0;
          piece.is_done = !advance();
        }
        sync();
        is_done = piece.is_done;
        deal(0, sides * length, [&](int index) PK_LAMBDA {
          const int side = index < length ? right : left;
          for (int k = 0; k < piece.turn_counts[side]; ++k)
            piece.turns[side][k].apply(vectors.from_column(side * length), index - side * length);
        });
        sync();
      }
    }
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
    Sweeper sweeper{piece, work, length, columns - 1};
    if (leads()) {
      for (int k = 0; k < columns; ++k) sweeper.norm = fmax(sweeper.norm, fabs(piece.d[k]) + fabs(piece.e[k]));
    }
    sweeper.run();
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
