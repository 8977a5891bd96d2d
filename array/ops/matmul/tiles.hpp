// Planning and launching a product in tiles.
#pragma once

#include "array/ops/matmul/product.hpp"

namespace pk::array {

// How blocks share a product. interface.hpp explains the names.
struct Tiling {
  InnerLoop inner_loop;
  TileSettings tile;
  int64_t rows, columns;  // of a tile
  int64_t spans, span, chain_length;
  int64_t share = 1;
  int64_t shared_size = 0, vector_size = 0;
  bool copies_asynchronously = false, reserves_shared = false, knows_lanes = false;

  bool is_chained() const { return chain_length < span; }
};

// Nothing where a reduction is faster.
std::optional<InnerLoop> choose_inner_loop(const Context& context, const Product& product);
Tiling choose_tiling(const Context& context, const Product& product, InnerLoop loop);

// Both factors have the type `stored`. Each span has a result, `span_stride` elements after the one before.
void launch_tiles(Context& context, const Product& product, const Tiling& tiling, int64_t span_stride);

// Of the last two, the one with the shorter steps.
size_t shortest_axis(const Array& matrices);

// Whether its lines along `axis` have no gaps, and start at multiples of `alignment` bytes.
bool is_aligned_for(const Array& array, size_t axis, int64_t alignment);

}  // namespace pk::array
