// Joins the solutions of two neighbouring pieces of a band, as in the divide and conquer methods of Cuppen, and of Gu
// and Eisenstat. It gives the values, and the matrix by which the pieces' vectors are to be multiplied.
#include "array/ops/spectrum/secular.cuh"

namespace pk::array::linalg {

constexpr int sides = settings.variant;

struct Pair {
  int length, half;
  int count;      // of its values. What follows them is a null vector, or lies past the band's end
  bool is_open;   // a bidiagonal pair that ends in a null vector
  bool is_whole;  // the band has no other
  Real* reals;
  int* integers;

  // By rank, before deflation.
  PK_INLINE Real* sorted_values() const { return reals; }
  PK_INLINE Real* sorted_weights() const { return reals + length; }
  PK_INLINE int* sorted_columns() const { return integers; }

  // By slot: first those that the secular equation keeps, then the deflated ones.
  PK_INLINE Real* poles() const { return reals + 2 * length; }
  PK_INLINE Real* weights() const { return reals + 3 * length; }
  PK_INLINE Real* offsets() const { return reals + 4 * length; }
  PK_INLINE Real* origins() const { return reals + 5 * length; }
  PK_INLINE Real* results() const { return reals + 6 * length; }
  PK_INLINE int* columns() const { return integers + length; }

  // The rotations that move one column's weight to another.
  PK_INLINE Real* cosines() const { return reals + 7 * length; }
  PK_INLINE Real* sines() const { return reals + 8 * length; }
  PK_INLINE int* givers() const { return integers + 2 * length; }
  PK_INLINE int* takers() const { return integers + 3 * length; }

  PK_INLINE int& kept() const { return integers[4 * length]; }
  PK_INLINE int& rotations() const { return integers[4 * length + 1]; }
  PK_INLINE Real& norm() const { return cosines()[length - 1]; }

  // In a bidiagonal pair, the first piece's null vector stands for the joining row, with the value 0 and the rank 0.
  PK_INLINE bool is_joint(int column) const { return !is_symmetric && column == half - 1 && count >= half; }

  PK_INLINE void sort(int column, const Real* values, Real weight) const {
    if (column >= count) {
      if (leads()) sorted_weights()[column] = weight;
      return;
    }
    const auto key = [&](auto i) PK_LAMBDA { return is_joint(i) ? Real(-1) : values[i]; };
    const Real own = key(column);
    int rank = 0;
    spread(0, count, [&](auto i) PK_LAMBDA { rank += (key(i) < own) | ((key(i) == own) & (i < column)); });
    rank = sum_over<team>(rank);
    if (!leads()) return;
    sorted_values()[rank] = is_joint(column) ? 0 : own;
    sorted_weights()[rank] = weight;
    sorted_columns()[rank] = column;
  }

  // Sets aside each value whose weight is negligible, or can be moved to a close neighbour. A symmetric pair's weights
  // have the length 1, and `coupling` is their factor.
  PK_INLINE void deflate(Real coupling, bool is_joined) const {
    int front = 0, back = count, turns = 0;
    Real largest = fmax(coupling, least_safe_square);
    if (count > 0) largest = fmax(largest, fmax(fabs(sorted_values()[0]), fabs(sorted_values()[count - 1])));
    const Real scale = power_below(largest), tolerance = 2 * epsilon * largest;
    const Real strength = is_symmetric ? coupling : 1, weight_scale = is_symmetric ? sqrt(coupling / scale) : 1 / scale;
    const auto set_aside = [&](Real value, int column)
                               PK_LAMBDA { results()[--back] = value, columns()[back] = column; };
    const auto keep = [&](Real value, Real weight, int column) PK_LAMBDA {
      poles()[front] = (is_symmetric || front == 0 ? value : fmax(value, tolerance)) / scale;
      weights()[front] = weight * weight_scale;
      columns()[front++] = column;
    };
    const auto rotate = [&](Real cosine, Real sine, int giver, int taker) PK_LAMBDA {
      cosines()[turns] = cosine, sines()[turns] = sine, givers()[turns] = giver, takers()[turns++] = taker;
    };
    int rank = 0;
    if (!is_symmetric && is_joined) {
      Real weight = sorted_weights()[rank++];
      if (const Real null_weight = is_open ? sorted_weights()[length - 1] : 0; fabs(null_weight) > tolerance) {
        const Real both = hypot(weight, null_weight);
        rotate(weight / both, null_weight / both, length - 1, half - 1);
        weight = both;
      }
      keep(0, fabs(weight) > tolerance ? weight : tolerance, half - 1);
    }
    Real held_value = 0, held_weight = 0;
    int held = -1;
    in_turn(rank, count, [&](int next) PK_LAMBDA {
      Real value = sorted_values()[next], weight = sorted_weights()[next];
      const int column = sorted_columns()[next];
      if (!is_joined || strength * fabs(weight) <= tolerance) return set_aside(value, column);
      if (held >= 0) {
        const Real unit = is_symmetric ? 1 : 1 / scale, p = held_weight * unit, q = weight * unit;
        const Real square = p * p + q * q, distance = value - held_value;
        if (is_symmetric ? fabs(distance * p * q) <= tolerance * square
                         : value - fmax(held_value, tolerance) <= tolerance) {
          const Real both = sqrt(square), sine = p / both, shift = is_symmetric ? distance * sine * sine : 0;
          rotate(q / both, sine, held, column);
          set_aside(held_value + shift, held);
          value -= shift, weight = both / unit;
        } else {
          keep(held_value, held_weight, held);
        }
      }
      held_value = value, held_weight = weight, held = column;
    });
    if (held >= 0) keep(held_value, held_weight, held);
    kept() = front, rotations() = turns, norm() = scale;
  }

  PK_INLINE void find_root(int slot) const {
    const Root root = SecularEquation{poles(), weights(), kept()}.solve(slot);
    if (!leads()) return;
    const Real origin = poles()[root.origin];
    origins()[slot] = origin;
    offsets()[slot] = root.offset;
    results()[slot] = (is_symmetric ? origin + root.offset : sqrt(origin * origin + root.offset)) * norm();
  }

  // The weight for which the rounded roots are exact. With such weights, the vectors are orthogonal.
  PK_INLINE void find_weight(int slot) const {
    const Real pole = poles()[slot];
    Real product = 1;
    spread(0, kept(), [&](auto j) PK_LAMBDA {
      product *= (offsets()[j] - gap(pole, origins()[j])) / (j == slot ? Real(1) : gap(poles()[j], pole));
    });
    product = combine_over<team>(product, [](Real p, Real q) PK_LAMBDA { return p * q; });
    if (leads()) weights()[slot] = copysign(sqrt(fabs(product)), weights()[slot]);
  }

  PK_INLINE void build_vector(int slot, bool is_left, Real* vector) const {
    spread(0, length, [&](auto i) PK_LAMBDA { vector[i] = 0; });
    sync();
    if (slot >= kept()) {
      if (leads()) vector[slot < count ? columns()[slot] : slot] = 1;
    } else {
      // The factor keeps the squares in range.
      const Real origin = origins()[slot], offset = offsets()[slot], factor = is_left && origin == 0 ? 1 : fabs(offset);
      const auto element = [&](auto i) PK_LAMBDA {
        const Real of_right = weights()[i] * (factor / (gap(poles()[i], origin) - offset));
        return !is_left ? of_right : i == 0 ? -factor : poles()[i] * of_right;
      };
      Real sum = 0;
      spread(0, kept(), [&](auto i) PK_LAMBDA { sum += squared(element(i)); });
      const Real inverse = 1 / sqrt(sum_over<team>(sum));
      spread(0, kept(), [&](auto i) PK_LAMBDA { vector[columns()[i]] = element(i) * inverse; });
    }
    sync();
    if (!leads()) return;
    for (int turn = rotations() - 1; turn >= 0; --turn) {
      const int giver = givers()[turn], taker = takers()[turn];
      if (is_left && giver >= count) continue;
      const Real p = vector[giver], q = vector[taker];
      vector[giver] = cosines()[turn] * p + sines()[turn] * q;
      vector[taker] = cosines()[turn] * q - sines()[turn] * p;
    }
  }

  PK_INLINE int place_of(int slot) const {
    if (slot >= count) return slot;
    const Real own = results()[slot];
    int rank = 0;
    spread(0, count, [&](auto i) PK_LAMBDA { rank += (results()[i] < own) | ((results()[i] == own) & (i < slot)); });
    rank = sum_over<team>(rank);
    return !is_symmetric && is_whole ? count - 1 - rank : rank;
  }
};

// `vectors` are the pieces', as iterate.cu leaves them. `factors` has the shape [sides, all_pairs, length, length], and
// each of its matrices is column-major. A job is a pair while deflating, and otherwise one of its columns.
__global__ __launch_bounds__(threads) void merge(MergeArguments arguments, const Real* bands, const Real* scales,
                                                 const Real* vectors, Real* values, Real* factors, Real* reals,
                                                 int* integers) {
  const int length = arguments.length, half = length / 2, size = arguments.size;
  each_job(arguments.teams, [&](int64_t job) PK_LAMBDA {
    const int64_t number = arguments.phase == MergePhase::deflate ? job : job / length;
    const int64_t matrix = number / arguments.pairs;
    const int start = number % arguments.pairs * length, index = job % length;
    const bool is_open = !is_symmetric && start + length < size, is_joined = start + half < size;
    const Pair pair{length,
                    is_joined ? half : length + 1,
                    is_open ? length - 1 : std::max(least(length, size - start), 0),
                    is_open,
                    arguments.pairs == 1,
                    reals + number * merge_real_vectors * length,
                    integers + number * merge_integer_vectors * length};
    Real* const own_values = values + matrix * size + start;
    const Real* const joint = bands + matrix * 2 * size + start + half - 1;
    const Real diagonal = is_joined && !is_symmetric ? joint[0] : 0, beside = is_joined ? joint[size] : 0;
    switch (arguments.phase) {
      case MergePhase::sort: {
        // The last row of the first piece's vectors and the first of the second's are neighbours in memory.
        const Real element = vectors[(2 * number + 1) * half * half - half + index];
        const Real first = is_symmetric ? sqrt(Real(0.5)) : diagonal,
                   second = is_symmetric ? copysign(first, beside) : beside;
        return pair.sort(index, own_values, element * (index < half ? first : second));
      }
      case MergePhase::deflate:
        if (leads()) pair.deflate(is_symmetric ? 2 * fabs(beside) : fmax(fabs(diagonal), fabs(beside)), is_joined);
        return;
      case MergePhase::find_roots:
        if (index < pair.kept()) pair.find_root(index);
        return;
      case MergePhase::find_weights:
        if (index < pair.kept()) pair.find_weight(index);
        return;
      case MergePhase::build_vectors: {
        const int place = pair.place_of(index);
        if (leads() && index < pair.count)
          own_values[place] = pair.results()[index] * (pair.is_whole ? scales[matrix] : 1);
        in_turn(0, sides, [&](int side) PK_LAMBDA {
          pair.build_vector(index, side == 1,
                            factors + ((side * arguments.all_pairs + number) * length + place) * length);
        });
      }
    }
  });
}

}  // namespace pk::array::linalg
