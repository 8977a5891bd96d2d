// A block's share of a product: one tile of the result over one span of the inner axis, and the way out for its sums.
#pragma once

#include "array/kernels/operands.cuh"
#include "array/ops/matmul/interface.hpp"
#include "array/ops/matmul/scaling.cuh"

namespace pk::array {

using Sums = Wide<StoredSums>;

constexpr ProductSettings settings = settings_as<ProductSettings>;
constexpr unsigned rank = settings.rank;
constexpr unsigned slab = settings.tile.slab;
constexpr bool is_scaled = settings.is_scaled;
constexpr bool is_chained = settings.is_chained;
constexpr ResultPart result_part = ResultPart(settings.part);

template <class T>
PK_INLINE T add_product(T sum, T a, T b) {
  if constexpr (Complex<T>) {
    return {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
  } else {
    return add(sum, multiply(a, b));
  }
}

// A CPU's vectors need no alignment.
template <unsigned count, class T>
PK_INLINE Pack<T, count> load_neighbours(const T* address) {
  if constexpr (!serial) return Pack<T, count>::load(address);
  Pack<T, count> pack;
#pragma unroll
  for (unsigned item = 0; item < count; ++item) pack.items[item] = address[item];
  return pack;
}

template <unsigned count, class T>
PK_INLINE void store_neighbours(T* address, const Pack<T, count>& pack) {
  if constexpr (!serial) return pack.store(address);
#pragma unroll
  for (unsigned item = 0; item < count; ++item) address[item] = pack.items[item];
}

// A factor from a tile's corner on.
template <FactorSettings given>
struct Factor {
  static constexpr bool along_inner = given.along_inner, is_ragged = given.is_ragged, conjugates = given.conjugates;
  static constexpr unsigned width = given.width;

  const Stored* corner;
  MatrixStrides<Count> strides;
  unsigned outer_length;  // within the tile

  PK_INLINE const Stored* at(Index outer, Index inner) const {
    return corner + (outer * (width > 1 && !along_inner ? 1 : strides.outer) +
                     inner * (width > 1 && along_inner ? 1 : strides.inner));
  }

  PK_INLINE Sums value(Index outer, Index inner) const {
    const Sums stored = convert<Sums>(*at(outer, inner));
    return conjugates ? conjugate(stored) : stored;
  }
};

using LeftFactor = Factor<settings.left>;
using RightFactor = Factor<settings.right>;

struct Destination {
  Output0* result;
  Operand2::Parameter addend;
  MatrixStrides<Count> result_strides, addend_strides;
  Sums alpha, beta;
  Count first_row, first_column;
  unsigned rows, columns;  // within the tile
  bool continues;          // an earlier chain's value is in the result

  PK_INLINE bool has(unsigned row, unsigned column) const {
    const bool is_in_part = result_part == ResultPart::lower   ? first_row + row >= first_column + column
                            : result_part == ResultPart::upper ? first_row + row <= first_column + column
                                                               : true;
    return row < rows && column < columns && is_in_part;
  }

  PK_INLINE bool is_empty() const { return !has(rows - 1, 0) && !has(0, columns - 1); }

  // Takes the sums of `count` neighbours in a row of the tile. `column` is a multiple of that count.
  template <unsigned count>
  PK_INLINE void put(unsigned row, unsigned column, const Sums* sums) const {
    if (count <= unsigned{settings.result_width} && has(row, column) && has(row, column + count - 1))
      return put_whole<count>(row, column, sums);
    PK_UNROLL_OR_KEEP
    for (unsigned item = 0; item < count; ++item) {
      if (has(row, column + item)) put_whole<1>(row, column + item, sums + item);
    }
  }

  // A warp hands over the sums that it has just put in shared memory, and may overwrite them afterwards.
  template <unsigned height, unsigned width, class Total>
  PK_INLINE void put_strip(unsigned top, unsigned left, const Total* strip) const {
    constexpr unsigned run = SlabLayout::run_length(sizeof(Total)), row_runs = width / run;
    const unsigned column = lane() % row_runs * run;
    const auto move = [&](unsigned first, auto is_whole) PK_LAMBDA {
      const unsigned row = first + lane() / row_runs;
      const auto totals = Pack<Total, run>::load(strip + row * (width + strip_padding) + column);
      Sums sums[run];
#pragma unroll
      for (unsigned item = 0; item < run; ++item) sums[item] = convert<Sums>(totals.items[item]);
      is_whole ? put_whole<run>(top + row, left + column, sums) : put<run>(top + row, left + column, sums);
    };
    __syncwarp();
    if (run <= settings.result_width && has(top + height - 1, left) && has(top, left + width - 1)) {
#pragma unroll
      for (unsigned first = 0; first < height; first += lanes / row_runs) move(first, std::true_type());
    } else {
#pragma nounroll
      for (unsigned first = 0; first < height; first += lanes / row_runs) move(first, std::false_type());
    }
    __syncwarp();
  }

 private:
  template <unsigned width, class T>
  PK_INLINE T* place(T* base, const MatrixStrides<Count>& strides, unsigned row, unsigned column) const {
    return base +
           (Index(first_row + row) * strides.outer + Index(first_column + column) * (width > 1 ? 1 : strides.inner));
  }

  template <unsigned count>
  PK_INLINE void put_whole(unsigned row, unsigned column, const Sums* sums) const {
    Output0* const target = place<settings.result_width>(result, result_strides, row, column);
    Sums values[count];
#pragma unroll
    for (unsigned item = 0; item < count; ++item) values[item] = is_scaled ? scale(alpha, sums[item]) : sums[item];
    if (is_chained && continues) {
      const auto earlier = load_neighbours<count>(target);
#pragma unroll
      for (unsigned item = 0; item < count; ++item)
        values[item] = add(values[item], convert<Sums>(earlier.items[item]));
    } else if (is_scaled && !(beta == Sums(0))) {
      constexpr unsigned width = count <= settings.addend_width ? count : 1;
#pragma unroll
      for (unsigned first = 0; first < count; first += width) {
        const auto terms =
            load_neighbours<width>(place<settings.addend_width>(addend, addend_strides, row, column + first));
#pragma unroll
        for (unsigned item = 0; item < width; ++item)
          values[first + item] = add(values[first + item], scale(beta, convert<Sums>(terms.items[item])));
      }
    }
    Pack<Output0, count> pack;
#pragma unroll
    for (unsigned item = 0; item < count; ++item) pack.items[item] = convert<Output0>(values[item]);
    store_neighbours(target, pack);
  }
};

struct Work {
  LeftFactor left;
  RightFactor right;
  Destination destination;
  Count depth, chain_length;
};

// The tile at `row` and `column` of the matrix whose slots have the offsets `start`.
struct Place {
  Offsets start;
  Count row, column;
  unsigned span;
};

PK_INLINE Work work_at(const ProductArguments<Count>& arguments, const Source& source, Output0* result,
                       const Place& place) {
  const auto [start, row, column, span] = place;
  const unsigned rows = least<Count>(arguments.tile_rows, arguments.rows - row);
  const unsigned columns = least<Count>(arguments.tile_columns, arguments.columns - column);
  const Count begin = span * arguments.span;
  const auto corner = [&](const Stored* matrix, const MatrixStrides<Count>& strides, Count outer)
                          PK_LAMBDA { return matrix + (Index(outer) * strides.outer + Index(begin) * strides.inner); };
  return {
      {corner(source.operand0.base + start.of[0], arguments.left, row), arguments.left, rows},
      {corner(source.operand1.base + start.of[1], arguments.right, column), arguments.right, columns},
      {result + (start.of[operand_count] + Index(span) * arguments.span_stride), source.operand2.base + start.of[2],
       arguments.result, arguments.addend, source.operand3.at(0), source.operand4.at(0), row, column, rows, columns},
      least(arguments.span, arguments.depth - begin),
      arguments.chain_length};
}

PK_INLINE Place place_of(const ProductArguments<Count>& arguments, const IterationSpace<rank>& batch, unsigned number) {
  const unsigned span = number / arguments.span_blocks;
  const unsigned block = number % arguments.span_blocks;
  const unsigned tiles = arguments.tiles_down * arguments.tiles_across;
  const Offsets start = batch.locate<1, false>(block / tiles).at;

  // Blocks that run together go down a band of tiles first, so that they share rows and columns in the cache.
  constexpr unsigned band_height = 8;
  const unsigned band = block % tiles / arguments.tiles_across / band_height;
  const unsigned in_band = block % tiles - band * band_height * arguments.tiles_across;
  const unsigned height = least(band_height, arguments.tiles_down - band * band_height);
  const Count row = Count(band * band_height + in_band % height) * arguments.tile_rows;
  const Count column = Count(in_band / height) * arguments.tile_columns;
  return {start, row, column, span};
}

PK_INLINE Work work_of_block(const ProductArguments<Count>& arguments, const IterationSpace<rank>& batch,
                             const Source& source, Output0* result) {
  return work_at(arguments, source, result, place_of(arguments, batch, blockIdx.x));
}

// Calls function(first, depth, destination) for each chain, where destination() says where its sums go.
PK_INLINE void for_each_chain(const Work& work, const auto& function) {
  Count first = 0;
  do {
    const Count depth = is_chained ? least(work.chain_length, work.depth - first) : work.depth;
    function(first, depth, [&]() PK_LAMBDA {
      Destination destination = work.destination;
      destination.continues = first != 0;
      // The compiler can't tell that this adds 0. It would otherwise keep every sum's address across the chains.
      if constexpr (is_chained)
        destination.first_row += first / work.depth, destination.first_column += first / work.depth;
      return destination;
    });
    first += depth;
  } while (is_chained && first < work.depth);
}

}  // namespace pk::array
