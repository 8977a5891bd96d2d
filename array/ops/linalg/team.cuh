// Loops over one matrix by a team of threads. An algorithm that is written with them runs in one thread's registers,
// in a block's shared memory or scratch memory, and as plain vectorised loops on the CPU.
#pragma once

#include "array/kernels/threads.cuh"
#include "array/ops/linalg/interface.hpp"
#include "array/ops/linalg/scalars.cuh"

namespace pk::array::linalg {

constexpr TeamSettings settings = settings_as<TeamSettings>;
constexpr int team = settings.team;
constexpr int group = settings.group;
constexpr bool in_registers = settings.rows != 0;
constexpr bool in_shared = settings.shared_cells != 0;

constexpr int teams_in_block = threads / team;

PK_INLINE int member() { return teams_in_block > 1 || team == 1 ? thread() % team : threadIdx.x; }
PK_INLINE bool leads() { return member() == 0; }

// The lanes of the caller's warp that are in its team.
PK_INLINE unsigned team_mask() { return team >= 32 ? ~0U : ((1U << team % 32) - 1) << (lane() - member()); }

// On Vulkan, a block's barrier under a condition that comes from the data slows the whole kernel several times. A
// warp's does not.
PK_INLINE void sync() {
  if constexpr (team > 32) {
    __syncthreads();
  } else if constexpr (team > 1) {
    __syncwarp(team_mask());
  }
}

// A column-major matrix in the team's workspace.
struct Work {
  Scalar* cells;
  int pitch;

  using Offset = std::conditional_t<in_registers || (in_shared && !serial), int, int64_t>;
  PK_INLINE Scalar* column(int index) const { return cells + Offset(index) * pitch; }
  PK_INLINE Scalar& operator()(auto row, int index) const { return column(index)[row]; }
  PK_INLINE Work from_column(int index) const { return {column(index), pitch}; }
};

// One matrix of a batch in the device's memory.
template <class T>
struct Strided {
  T* first;
  Layout layout;

  PK_INLINE Strided(T* batch, const Layout& layout, int64_t matrix)
      : first(batch + matrix * layout.matrix), layout(layout) {}
  PK_INLINE T& operator()(int row, int column) const { return first[row * layout.row + column * layout.column]; }
  PK_INLINE bool is_row_major() const { return abs(layout.column) < abs(layout.row); }
};

PK_INLINE int rows_of(const Teams& teams) { return in_registers ? settings.rows : teams.rows; }
PK_INLINE int columns_of(const Teams& teams) { return in_registers ? settings.columns : teams.columns; }

// body(job) for each of the caller's jobs.
template <class Body>
PK_INLINE void each_job(const Teams& teams, const Body& body) {
  const int64_t first =
      (int64_t(blockIdx.x) * teams_in_block + (teams_in_block > 1 ? thread() / team : 0)) * teams.span;
#pragma clang loop unroll(disable) vectorize(disable)
  for (int64_t job = first; job < least(first + teams.span, teams.jobs); ++job) {
    body(job);
    sync();
  }
}

// body(job, workspace).
template <class Body>
PK_INLINE void each_job(const Teams& teams, Scalar* scratch, const Body& body) {
  each_job(teams, [&](int64_t job) PK_LAMBDA {
    if constexpr (in_registers) {
      Scalar cells[in_registers ? settings.rows * settings.columns : 1];
      body(job, Work{cells, settings.rows});
    } else if constexpr (in_shared) {
      __shared__ __align__(64) Scalar cells[in_shared ? settings.shared_cells : 1];
      body(job, Work{cells, teams.pitch});
    } else {
      body(job, Work{scratch + blockIdx.x * teams.cells, teams.pitch});
    }
  });
}

// Every thread takes each index in turn. Registers need every index as a constant.
template <class Body>
PK_INLINE void in_turn(int begin, int end, const Body& body) {
  if constexpr (in_registers) {
#pragma unroll
    for (int index = 0; index < std::max(settings.rows, settings.columns); ++index) {
      if (index >= begin && index < end) body(index);
    }
  } else {
#pragma clang loop unroll(disable) vectorize(disable)
    for (int index = begin; index < end; ++index) body(index);
  }
}

// Runs of `width` threads share the indices. The rounds must be independent, apart from sums.
template <int width, class Body>
PK_INLINE void share(int begin, int end, const Body& body) {
  if constexpr (in_registers) {
    in_turn(begin, end, body);
  } else if constexpr (serial) {
    // Masked stores are slow on many processors, so the last few rounds stay scalar.
#pragma clang loop vectorize(assume_safety) interleave_count(2) unroll(disable)
    for (int64_t index = begin; index < end; ++index) body(index);
  } else {
#pragma unroll 4
    for (int index = begin + member() % width; index < end; index += width) body(index);
  }
}

// The team shares the indices, which lie along a column.
template <class Body>
PK_INLINE void spread(int begin, int end, const Body& body) {
  share<team>(begin, end, body);
}

// The same in any direction, and for rounds that are long or have branches.
template <class Body>
PK_INLINE void deal(int begin, int end, const Body& body) {
  if constexpr (team == 1) {
    in_turn(begin, end, body);
  } else {
#pragma nounroll
    for (int index = begin + member(); index < end; index += team) body(index);
  }
}

// Each group takes some columns with `across`, and its threads share the rows of one with `down`.
template <class Body>
PK_INLINE void down(int begin, int end, const Body& body) {
  share<group>(begin, end, body);
}

template <class Body>
PK_INLINE void across(int begin, int end, const Body& body) {
  if constexpr (team == 1) {
    in_turn(begin, end, body);
  } else {
#pragma nounroll
    for (int index = begin + member() / group; index < end; index += team / group) body(index);
  }
}

// body(row, column) for a whole matrix, in the order that suits the device's memory.
template <class Body>
PK_INLINE void each_cell(int rows, int columns, bool is_row_major, const Body& body) {
  if constexpr (team == 1) {
    if (in_registers || is_row_major) {
      in_turn(0, rows,
              [&](int row) PK_LAMBDA { in_turn(0, columns, [&](int column) PK_LAMBDA { body(row, column); }); });
    } else {
      in_turn(0, columns,
              [&](int column) PK_LAMBDA { in_turn(0, rows, [&](int row) PK_LAMBDA { body(row, column); }); });
    }
  } else {
    const unsigned length = std::max(is_row_major ? columns : rows, 1), lines = is_row_major ? rows : columns;
    if (rows == 0 || columns == 0) return;
    const unsigned whole_lines = team / length, rest = team % length;
    for (unsigned line = member() / length, place = member() % length; line < lines;) {
      body(is_row_major ? line : place, is_row_major ? place : line);
      place += rest;
      line += whole_lines + (place >= length);
      place -= place >= length ? length : 0;
    }
  }
}

PK_INLINE void load(Work work, Strided<const Scalar> source, int rows, int columns) {
  each_cell(rows, columns, source.is_row_major(), [&](int i, int j) PK_LAMBDA { work(i, j) = source(i, j); });
}

PK_INLINE void store(Strided<Scalar> target, Work work, int rows, int columns) {
  each_cell(rows, columns, target.is_row_major(), [&](int i, int j) PK_LAMBDA { target(i, j) = work(i, j); });
}

// Combines the values of each run of `width` threads, and gives them all the same bits. The whole team calls it.
template <int width, class T, class Combine>
PK_INLINE T combine_over(T value, const Combine& combine) {
  const auto among_lanes = [&](int count) PK_LAMBDA {
#pragma unroll
    for (int distance = 1; distance < count; distance *= 2)
      value = combine(value, __shfl_xor_sync(team_mask(), value, distance));
  };
  if constexpr (width > 1) among_lanes(least(width, 32));
  if constexpr (width > 32) {
    constexpr int run = width / 32;
    __shared__ T of_warps[team / 32];
    if (lane() == 0) of_warps[warp()] = value;
    sync();
    value = of_warps[warp() / run * run + lane() % run];
    sync();
    among_lanes(run);
  }
  return value;
}

template <int width, class T>
PK_INLINE T sum_over(T value) {
  return combine_over<width>(value, [](T a, T b) PK_LAMBDA { return a + b; });
}

// As `across`: finish(column, sum) follows part(column), with the sum of that over the column's group.
template <class Part, class Finish>
PK_INLINE void across_with_sums(int begin, int end, const Part& part, const Finish& finish) {
  if constexpr (team == 1) {
    in_turn(begin, end, [&](int column) PK_LAMBDA { finish(column, part(column)); });
  } else {
#pragma nounroll
    for (int first = begin; first < end; first += team / group) {
      const int column = first + member() / group;
      const Scalar sum = sum_over<group>(column < end ? part(column) : Scalar(0));
      if (column < end) finish(column, sum);
    }
  }
}

// Where a kernel reports a matrix that it can't handle. A code is LAPACK's `info`, and the first one stays.
struct Report {
  int* code;
  int64_t* any_failed;

  PK_INLINE void set(int found, bool is_first_launch) const {
    if (is_first_launch || (found != 0 && *code == 0)) *code = found;
    if (found != 0 && any_failed != nullptr) *any_failed = 1;
  }
};

}  // namespace pk::array::linalg
