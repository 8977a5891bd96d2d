// Loads of 16-bit matrices on Vulkan, where the lanes hold them as PTX's manual says. The primitive's own loads would
// make the warp meet in the inner loop.
#pragma once

#include "array/ops/matmul/tiles.cuh"

namespace pk::array {

// A lane's part of an operand. One of `half` has its four words twice.
template <class Matrix>
using Words = Pack<unsigned, sizeof(Matrix) / 4>;

// From a slab whose lines lie along the inner axis.
template <class Slabs, bool is_left, class Matrix>
PK_INLINE void load_words(Matrix& matrix, const Stored* corner) {
  constexpr unsigned outer_bit = is_left ? 1 : 2, inner_bit = is_left ? 2 : 1;
  const Stored* const first = corner + Slabs::offset(lane() / 4, lane() % 4 * 2);
  Words<Matrix> words;
#pragma unroll
  for (unsigned word = 0; word < sizeof(Matrix) / 4; ++word) {
    const unsigned offset = Slabs::offset((word & outer_bit) != 0 ? 8 : 0, (word & inner_bit) != 0 ? 8 : 0);
    words.items[word] = *reinterpret_cast<const unsigned*>(first + offset);
  }
  matrix = __builtin_bit_cast(Matrix, words);
}

// A lane's word of the right operand has two neighbours along the inner axis. Where the slab's lines lie across that,
// the primitive reads each element alone. So this deals a warp's columns out to its
// `count` matrices such that a lane's columns are neighbours.
template <unsigned count>
struct DealtColumns {
  static constexpr unsigned lane_columns = 2 * count;

  template <class Slabs, class Matrix>
  static PK_INLINE void load(Matrix (&matrices)[count], const Stored* corner) {
    const auto line = [&](unsigned inner) PK_LAMBDA {
      const Stored* const run = corner + Slabs::offset(lane() / 4 * lane_columns, lane() % 4 * 2 + inner);
      return Pack<unsigned, count>::load(reinterpret_cast<const unsigned*>(run));
    };
    const Pack<unsigned, count> lines[2][2] = {{line(0), line(1)}, {line(8), line(9)}};
#pragma unroll
    for (unsigned matrix = 0; matrix < count; ++matrix) {
      Words<Matrix> words;
#pragma unroll
      for (unsigned word = 0; word < sizeof(Matrix) / 4; ++word) {
        const unsigned even = lines[word % 2][0].items[matrix], odd = lines[word % 2][1].items[matrix];
        words.items[word] = word % 4 < 2 ? (even & 0xffff) | odd << 16 : even >> 16 | (odd & 0xffff0000);
      }
      matrices[matrix] = __builtin_bit_cast(Matrix, words);
    }
  }

  // Puts the columns of the sums back in order.
  template <class Matrix>
  static PK_INLINE void store(float* corner, unsigned pitch, const Matrix (&matrices)[count]) {
#pragma unroll
    for (unsigned item = 0; item < 4; ++item) {
      Pack<float, lane_columns> run;
#pragma unroll
      for (unsigned column = 0; column < lane_columns; ++column)
        run.items[column] = matrices[column / 2].x[column % 2 * 4 + item];
      run.store(corner + (lane() / 4 + item / 2 * 8) * pitch + (lane() % 4 * 2 + item % 2) * lane_columns);
    }
  }
};

}  // namespace pk::array
