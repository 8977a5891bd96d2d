// Breaks a strided copy or fill on one device into the steps that plugins take.
#pragma once

#include "core/queue/memory_steps.hpp"

namespace pk::core {

struct Pitches {
  static Pitches packed(const pk_box& box) { return {box.width, box.width * box.rows}; }

  uint64_t offset(uint64_t row_index, uint64_t layer_index) const { return row_index * row + layer_index * layer; }

  uint64_t row;
  uint64_t layer;
};

// A box that is copied from one layout to another.
struct BoxShape {
  // The same bytes in the fewest and longest rows, with no more layers than rows.
  BoxShape simplified() const;

  pk_box box;
  Pitches destination;
  Pitches source;
};

// The bytes from a box's first to its last. It fails if rows or layers overlap. `what` names the side in an error.
uint64_t span_of(const pk_box& box, const pk_box_layout& layout, const char* what);

// A checked box in a buffer.
struct BoxRange {
  static BoxRange of(const Buffer& buffer, const pk_box_layout* layout, const pk_box* box, const char* what = "buffer");

  Access writing() const;

  pk_box box;
  Pitches pitches;
  Range span;  // empty if the box is
};

class BoxCopyPlan {
 public:
  BoxCopyPlan(const BoxRange& destination, const BoxRange& source);

  std::span<const Access> accesses() const { return {accesses_.data(), access_count_}; }
  void emit(const StepSink& sink) const;

  // What boxes that may overlap go through. It must be kept while the steps may be enqueued.
  Pool::Lease scratch;

 private:
  BoxShape shape_;
  pk_plugin_memory destination_;
  pk_plugin_memory source_;
  std::array<Access, 3> accesses_;
  size_t access_count_ = 2;
};

class BoxFillPlan {
 public:
  BoxFillPlan(const BoxRange& destination, const void* pattern, uint32_t pattern_size);

  std::span<const Access> accesses() const { return {&access_, first_row_.accesses().size()}; }
  void emit(const StepSink& sink) const;

 private:
  BoxShape shape_;
  pk_plugin_memory destination_;
  Access access_;
  FillPlan first_row_;
};

}  // namespace pk::core
