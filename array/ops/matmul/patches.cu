// The inner loop without matrix units: each thread has the sums of one patch of the tile.
#include "array/ops/matmul/tiles.cuh"

namespace pk::array {

// A patch's rows and columns come in runs, spread over its warp's so that the lanes' reads don't collide.
template <unsigned warp_side, unsigned lane_count>
struct PatchSide {
  static constexpr unsigned length = warp_side / lane_count;
  static constexpr unsigned longest_run = SlabLayout::run_length(sizeof(Sums));
  static constexpr unsigned run = length < longest_run ? length : longest_run;

  Sums values[length];

  static PK_INLINE unsigned spread(unsigned lane, unsigned item) {
    return (item / run * lane_count + lane) * run + item % run;
  }

  static PK_INLINE PatchSide read(const Sums* cells, unsigned lane, bool conjugates) {
    PatchSide side;
#pragma unroll
    for (unsigned first = 0; first < length; first += run) {
      const auto pack = Pack<Sums, run>::load(cells + spread(lane, first));
#pragma unroll
      for (unsigned item = 0; item < run; ++item)
        side.values[first + item] = conjugates ? conjugate(pack.items[item]) : pack.items[item];
    }
    return side;
  }
};

class Patches {
  // 4 by 8 lanes need the fewest distinct reads.
  static constexpr unsigned lanes_across = warp_columns >= warp_rows ? 8 : 4;
  using Rows = PatchSide<warp_rows, lanes / lanes_across>;
  using Columns = PatchSide<warp_columns, lanes_across>;

 public:
  using Cell = Sums;
  static constexpr unsigned step = 1;

  struct Operands {
    Rows left;
    Columns right;
  };

  static PK_INLINE Operands read(const Cell* left, const Cell* right, unsigned inner) {
    return {
        Rows::read(left + LeftSlabs<Cell>::offset(warp_row(), inner), lane() / lanes_across, LeftFactor::conjugates),
        Columns::read(right + RightSlabs<Cell>::offset(warp_column(), inner), lane() % lanes_across,
                      RightFactor::conjugates)};
  }

  PK_INLINE void multiply(const Operands& operands) {
#pragma unroll
    for (unsigned row = 0; row < Rows::length; ++row) {
#pragma unroll
      for (unsigned item = 0; item < Columns::length; ++item) {
        // To and fro, each product shares an operand with the one before it.
        const unsigned column = row % 2 == 0 ? item : Columns::length - 1 - item;
        sums_[row][column] = add_product(sums_[row][column], operands.left.values[row], operands.right.values[column]);
      }
    }
  }

  PK_INLINE void store(const Destination& destination, void* /*shared*/) const {
#pragma unroll
    for (unsigned row = 0; row < Rows::length; ++row) {
#pragma unroll
      for (unsigned column = 0; column < Columns::length; column += Columns::run) {
        // Sums that are stored as they are must lie in neighbouring registers, and then share their banks with the
        // right operands. Adding 0 frees NVIDIA's assembler from that.
        Sums run[Columns::run];
#pragma unroll
        for (unsigned item = 0; item < Columns::run; ++item) run[item] = add(sums_[row][column + item], Sums(0));
        destination.put<Columns::run>(warp_row() + Rows::spread(lane() / lanes_across, row),
                                      warp_column() + Columns::spread(lane() % lanes_across, column), run);
      }
    }
  }

 private:
  Sums sums_[Rows::length][Columns::length] = {};
};

__global__ __launch_bounds__(threads, blocks_per_unit) void matmul_patches(ProductArguments<Count> arguments,
                                                                           IterationSpace<rank> batch PK_PARAMETERS) {
  multiply_tile<Patches>(work_of_block(arguments, batch, PK_SOURCE, output0));
}

}  // namespace pk::array
