// Moves lines between an array and the CPU's vectors, which hold one line in each lane.
#pragma once

#include "array/ops/fft/pass.cuh"

namespace pk::array::fft {

constexpr unsigned width = vector_bytes / sizeof(Part);
using Vector = Part __attribute__((ext_vector_type(width)));
using Item = Pair<Vector>;

PK_INLINE Vector load_vector(const Part* address) {
  Vector vector;
  __builtin_memcpy(&vector, address, sizeof vector);
  return vector;
}

PK_INLINE void store_vector(Part* address, const Vector& vector) { __builtin_memcpy(address, &vector, sizeof vector); }

template <auto source, size_t... lane>
PK_INLINE Vector shuffled(const Vector& first, const Vector& second, std::index_sequence<lane...>) {
  return __builtin_shufflevector(first, second, source(lane)...);
}

// Lane i of the result is number source(i) among the lanes of both.
template <auto source>
PK_INLINE Vector shuffled(const Vector& first, const Vector& second) {
  return shuffled<source>(first, second, std::make_index_sequence<width>());
}

template <unsigned block = 1>
PK_INLINE void transpose(Vector (&rows)[width]) {
#pragma unroll
  for (unsigned row = 0; row < width; ++row) {
    if ((row & block) != 0) continue;
    const Vector upper = rows[row], lower = rows[row + block];
    rows[row] = shuffled<[](size_t lane) { return lane & block ? width + lane - block : lane; }>(upper, lower);
    rows[row + block] = shuffled<[](size_t lane) { return lane & block ? width + lane : lane + block; }>(upper, lower);
  }
  if constexpr (2 * block < width) transpose<2 * block>(rows);
}

// One side of `width` lines. Lanes may name the same line.
struct Lanes {
  Index starts[width];
  Index stride, part_stride;
  bool is_real;

  PK_INLINE unsigned parts() const { return is_real ? 1 : 2; }
  PK_INLINE bool is_dense() const { return stride == parts() && (is_real || part_stride == 1); }

  PK_INLINE bool are_neighbours() const {
    bool holds = is_real || part_stride == 1;
    PK_UNROLL_OR_KEEP
    for (unsigned lane = 1; lane < width; ++lane) holds = holds && starts[lane] == starts[0] + lane * parts();
    return holds;
  }

  // Multiplies the imaginary parts by `sign`.
  PK_INLINE void read(const Part* array, Item* __restrict__ items, unsigned count, Part sign) const {
    unsigned index = 0;
    if (is_dense()) {
      PK_UNROLL_OR_KEEP
      for (const unsigned step = width / parts(); index + step <= count; index += step) {
        Vector rows[width];
#pragma unroll
        for (unsigned lane = 0; lane < width; ++lane) rows[lane] = load_vector(array + starts[lane] + index * stride);
        transpose(rows);
        if (is_real) {
#pragma unroll
          for (unsigned row = 0; row < width; ++row) items[index + row] = {rows[row], 0};
        } else {
#pragma unroll
          for (unsigned row = 0; row < width; row += 2) items[index + row / 2] = {rows[row], rows[row + 1] * sign};
        }
      }
    } else if (are_neighbours()) {
      PK_UNROLL_OR_KEEP
      for (const Part* at = array + starts[0]; index < count; ++index, at += stride) {
        const Vector first = load_vector(at), second = load_vector(is_real ? at : at + width);
        items[index] = is_real ? Item{first, 0}
                               : Item{shuffled<[](size_t lane) { return 2 * lane; }>(first, second),
                                      shuffled<[](size_t lane) { return 2 * lane + 1; }>(first, second) * sign};
      }
    }
    PK_UNROLL_OR_KEEP
    for (; index < count; ++index) {
      const Part* at = array + index * stride;
      Item item;
#pragma unroll
      for (unsigned lane = 0; lane < width; ++lane) {
        item.re[lane] = at[starts[lane]];
        item.im[lane] = at[starts[lane] + part_stride];
      }
      items[index] = {item.re, is_real ? 0 : item.im * sign};
    }
  }

  PK_INLINE void write(Part* array, const Item* __restrict__ items, unsigned count, Value scale) const {
    unsigned index = 0;
    if (is_dense()) {
      const Part odd_scale = is_real ? scale.re : scale.im;
      const unsigned row_step = is_real ? 2 : 1;
      PK_UNROLL_OR_KEEP
      for (const unsigned step = width / parts(); index + step <= count; index += step) {
        const Vector* first = reinterpret_cast<const Vector*>(items + index);
        Vector rows[width];
#pragma unroll
        for (unsigned row = 0; row < width; ++row) rows[row] = first[row * row_step] * (row % 2 ? odd_scale : scale.re);
        transpose(rows);
#pragma unroll
        for (unsigned lane = 0; lane < width; ++lane) store_vector(array + starts[lane] + index * stride, rows[lane]);
      }
    } else if (are_neighbours()) {
      PK_UNROLL_OR_KEEP
      for (Part* at = array + starts[0]; index < count; ++index, at += stride) {
        const Vector re = items[index].re * scale.re, im = items[index].im * scale.im;
        if (is_real) {
          store_vector(at, re);
        } else {
          store_vector(at, shuffled<[](size_t lane) { return lane / 2 + lane % 2 * width; }>(re, im));
          store_vector(at + width, shuffled<[](size_t lane) { return (width + lane) / 2 + lane % 2 * width; }>(re, im));
        }
      }
    }
    PK_UNROLL_OR_KEEP
    for (; index < count; ++index) {
      Part* at = array + index * stride;
      const Vector re = items[index].re * scale.re, im = items[index].im * scale.im;
      // A real line's part_stride is 0, so there the second store replaces the first.
#pragma unroll
      for (unsigned lane = 0; lane < width; ++lane) {
        at[starts[lane] + part_stride] = im[lane];
        at[starts[lane]] = re[lane];
      }
    }
  }
};

}  // namespace pk::array::fft
