// The inner loop on matrix units: each warp has a grid of small matrices of sums.
#include <mma.h>

#include "array/ops/matmul/known_lanes.cuh"

namespace pk::array {

namespace wmma = nvcuda::wmma;
using Left = LeftSlabs<Stored>;
using Right = RightSlabs<Stored>;

// One product of small matrices, through the matrix primitive. Floats go in as tf32.
template <class Element>
struct Primitive {
  static constexpr bool is_tf32 = __is_same(Element, float);
  static constexpr unsigned rows = sizeof(Element) == 8 ? 8 : 16, columns = rows;
  static constexpr unsigned depth = sizeof(Element) <= 2 ? 16 : 32 / sizeof(Element);

  using Total = std::conditional_t<Integer<Element>, int, Wide<Element>>;
  template <class Use, bool is_row_major>
  using Operand = wmma::fragment<Use, rows, columns, depth, std::conditional_t<is_tf32, wmma::precision::tf32, Element>,
                                 std::conditional_t<is_row_major, wmma::row_major, wmma::col_major>>;
  using A = Operand<wmma::matrix_a, Left::along_inner>;
  using B = Operand<wmma::matrix_b, !Right::along_inner>;
  using C = wmma::fragment<wmma::accumulator, rows, columns, depth, Total>;

  template <class Slabs, class Matrix>
  static PK_INLINE void load(Matrix& matrix, const Element* corner) {
    if constexpr (settings.knows_lanes && Slabs::along_inner)
      return load_words<Slabs, __is_same(Matrix, A)>(matrix, corner);
    wmma::load_matrix_sync(matrix, corner, Slabs::pitch);
    if constexpr (is_tf32) {
#pragma unroll
      for (float& element : matrix.x) element = wmma::__float_to_tf32(element);
    }
  }

  static PK_INLINE void multiply(C& sums, const A& a, const B& b) { wmma::mma_sync(sums, a, b, sums); }

  static PK_INLINE void store(Total* corner, unsigned pitch, const C& sums) {
    wmma::store_matrix_sync(corner, sums, pitch, wmma::mem_row_major);
  }
};

// The same through PTX, with the lanes' layouts of its manual.
template <class Element>
struct WideDoubles {
  static constexpr unsigned rows = 16, columns = 8, depth = 4;

  using Total = Element;
  template <unsigned count>
  struct Matrix {
    Element x[count];
  };
  using A = Matrix<2>;
  using B = Matrix<1>;
  using C = Matrix<4>;

  template <class Slabs, unsigned count>
  static PK_INLINE void load(Matrix<count>& matrix, const Element* corner) {
#pragma unroll
    for (unsigned item = 0; item < count; ++item)
      matrix.x[item] = corner[Slabs::offset(lane() / 4 + 8 * item, lane() % 4)];
  }

  static PK_INLINE void multiply(C& sums, const A& a, const B& b) {
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(sums.x[0]), "+d"(sums.x[1]), "+d"(sums.x[2]), "+d"(sums.x[3])
                 : "d"(a.x[0]), "d"(a.x[1]), "d"(b.x[0]));
  }

  static PK_INLINE void store(Total* corner, unsigned pitch, const C& sums) {
#pragma unroll
    for (unsigned half = 0; half < 2; ++half) {
      Pack<Total, 2>{sums.x[2 * half], sums.x[2 * half + 1]}.store(corner + (lane() / 4 + 8 * half) * pitch +
                                                                   lane() % 4 * 2);
    }
  }
};

template <class Unit>
class Matrices {
  static constexpr unsigned down = warp_rows / Unit::rows, across = warp_columns / Unit::columns;
  static constexpr bool deals_columns = settings.knows_lanes && !Right::along_inner;

 public:
  using Cell = Stored;
  static constexpr unsigned step = Unit::depth;

  struct Operands {
    Unit::A left[down];
    Unit::B right[across];
  };

  static PK_INLINE Operands read(const Cell* left, const Cell* right, unsigned inner) {
    Operands operands;
#pragma unroll
    for (unsigned row = 0; row < down; ++row)
      Unit::template load<Left>(operands.left[row], left + Left::offset(warp_row() + row * Unit::rows, inner));
    if constexpr (deals_columns) {
      DealtColumns<across>::template load<Right>(operands.right, right + Right::offset(warp_column(), inner));
      return operands;
    }
#pragma unroll
    for (unsigned column = 0; column < across; ++column) {
      Unit::template load<Right>(operands.right[column],
                                 right + Right::offset(warp_column() + column * Unit::columns, inner));
    }
    return operands;
  }

  PK_INLINE void multiply(const Operands& operands) {
#pragma unroll
    for (unsigned row = 0; row < down; ++row) {
#pragma unroll
      for (unsigned column = 0; column < across; ++column)
        Unit::multiply(sums_[row][column], operands.left[row], operands.right[column]);
    }
  }

  // Which sums a lane has is the device's secret, so they pass through shared memory, and leave it in whole rows.
  PK_INLINE void store(const Destination& destination, void* shared) const {
    using Total = Unit::Total;
    constexpr unsigned pitch = warp_columns + strip_padding, strip_down = strip_rows / Unit::rows;
    Total* const strip = static_cast<Total*>(shared) + warp() * strip_rows * pitch;
#pragma unroll
    for (unsigned first = 0; first < down; first += strip_down) {
      if constexpr (deals_columns) {
        DealtColumns<across>::store(strip, pitch, sums_[first]);
      } else {
#pragma unroll
        for (unsigned matrix = 0; matrix < strip_down * across; ++matrix) {
          const unsigned row = matrix / across, column = matrix % across;
          Unit::store(strip + row * Unit::rows * pitch + column * Unit::columns, pitch, sums_[first + row][column]);
        }
      }
      destination.put_strip<strip_rows, warp_columns>(warp_row() + first * Unit::rows, warp_column(), strip);
    }
  }

 private:
  Unit::C sums_[down][across] = {};
};

using Unit = std::conditional_t<settings.inner_loop == InnerLoop::wide_doubles, WideDoubles<Stored>, Primitive<Stored>>;

__global__ __launch_bounds__(threads, blocks_per_unit) void matmul_matrices(ProductArguments<Count> arguments,
                                                                            IterationSpace<rank> batch PK_PARAMETERS) {
  multiply_tile<Matrices<Unit>>(work_of_block(arguments, batch, PK_SOURCE, output0));
}

}  // namespace pk::array
