// The settings and arguments of rows.cu and of reduce.cu, which also needs PK_OPERATOR and the type Scale.
#pragma once

#include "array/kernels/interface.hpp"

namespace pk::array {

struct ReduceSettings {
  Setting kept_rank, line_rank;
  Setting width;               // the elements in a run
  Setting rounds;              // the runs that a thread reads at once
  Setting columns;             // runs lie across the lines, and not along them
  Setting ordered;             // the operator does not commute
  Setting has_unaligned_head;  // a line may start between vectors
  Setting runs_are_whole;      // known only for a graph, whose code for a shorter run takes long to compile
  Setting sums_narrow;         // a batch's sum fits in an int
  Setting is_split;            // several blocks share a line
  Setting part_batch;          // the parts of a line that a thread reads at once
  Setting blocks_may_wait, starts_in_order;
  Setting writes_lines;  // in rows.cu, the outputs have an element for each of a line's
};

template <class Count>
struct ReduceArguments {
  Count across, along;
  Count splits, span;  // a line's parts, and the runs in each
  Count tiles, share;  // the groups of results, and how many a block takes
  Count parts;         // for each thread of the block that combines them
  Divisor<Count> fast_threads, fast_blocks;
  unsigned epoch;
  bool has_initial;
};

}  // namespace pk::array
