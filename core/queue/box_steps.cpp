#include "core/queue/box_steps.hpp"

#include "support/caller.hpp"

namespace pk::core {
namespace {

bool is_empty(const pk_box& box) { return box.width == 0 || box.rows == 0 || box.layers == 0; }

// For a box whose span is known to fit.
uint64_t volume_of(const pk_box& box) { return box.width * box.rows * box.layers; }

// The span of `count` items that are `size` long and `pitch` apart.
uint64_t repeated(uint64_t size, uint64_t count, uint64_t pitch, const char* item, const char* what) {
  if (count > 1 && pitch < size) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the {}'s {} pitch of {} is less than a {}'s {} bytes", what, item,
                    pitch, item, size);
  }
  uint64_t span = 0;
  if (__builtin_mul_overflow(count - 1, pitch, &span) || !fits(span, size, INT64_MAX)) {
    fail<CallError>(PK_ERROR_OUT_OF_RANGE, "{} {}s of {} bytes, {} apart, are outside the {}", count, item, size, pitch,
                    what);
  }
  return span + size;
}

void emit_copy(const pk_plugin_memory& destination, const pk_plugin_memory& source, const BoxShape& shape,
               const StepSink& sink) {
  const auto [box, to, from] = shape.simplified();
  for (uint64_t layer = 0; layer < box.layers; ++layer) {
    const pk_plugin_copy first{destination + layer * to.layer, source + layer * from.layer, box.width};
    sink(box.rows == 1 ? MemoryStep(first) : pk_plugin_rows{first, box.rows, to.row, from.row});
  }
}

BoxShape shape_to_fill(const BoxRange& range) {
  return is_empty(range.box) ? BoxShape{} : BoxShape{range.box, range.pitches, range.pitches}.simplified();
}

}  // namespace

BoxShape BoxShape::simplified() const {
  BoxShape shape = *this;
  auto& [size, to, from] = shape;
  const auto swap_rows_and_layers = [&shape] {
    std::swap(shape.box.rows, shape.box.layers);
    std::swap(shape.destination.row, shape.destination.layer);
    std::swap(shape.source.row, shape.source.layer);
  };
  if (size.rows > 1 && to.layer == size.rows * to.row && from.layer == size.rows * from.row) {
    size.rows *= std::exchange(size.layers, 1);
  }
  for (int dimension = 0; dimension < 2; ++dimension) {
    if (to.row == size.width && from.row == size.width) size.width *= std::exchange(size.rows, 1);
    if (size.rows == 1) swap_rows_and_layers();
  }
  if (size.layers > size.rows) swap_rows_and_layers();
  return shape;
}

uint64_t span_of(const pk_box& box, const pk_box_layout& layout, const char* what) {
  if (is_empty(box)) return 0;
  return repeated(repeated(box.width, box.rows, layout.row_pitch, "row", what), box.layers, layout.layer_pitch, "layer",
                  what);
}

BoxRange BoxRange::of(const Buffer& buffer, const pk_box_layout* layout, const pk_box* box, const char* what) {
  const uint64_t span = span_of(*required(box, "box"), *required(layout, "layout"), what);
  return {*box, {layout->row_pitch, layout->layer_pitch}, Range::of(buffer, layout->offset, span, what)};
}

Access BoxRange::writing() const {
  Access access = span.writing();
  access.replaces = access.replaces && volume_of(box) == span.size;
  return access;
}

BoxCopyPlan::BoxCopyPlan(const BoxRange& destination, const BoxRange& source)
    : shape_{source.box, destination.pitches, source.pitches},
      destination_(destination.span.memory),
      source_(source.span.memory),
      accesses_{destination.writing(), source.span.reading()} {
  if (is_empty(shape_.box)) {
    access_count_ = 0;
  } else if (destination_.address < source_.address + source.span.size &&
             source_.address < destination_.address + destination.span.size) {
    scratch = source.span.buffer.device.pool().take(PK_MEMORY_DEVICE, volume_of(shape_.box), Pool::Purpose::scratch);
    accesses_.at(access_count_++) = {&scratch->usage, true};
  }
}

void BoxCopyPlan::emit(const StepSink& sink) const {
  if (access_count_ == 0) return;
  if (scratch == nullptr) return emit_copy(destination_, source_, shape_, sink);
  const Pitches packed = Pitches::packed(shape_.box);
  emit_copy(scratch->memory, source_, {shape_.box, packed, shape_.source}, sink);
  emit_copy(destination_, scratch->memory, {shape_.box, shape_.destination, packed}, sink);
}

BoxFillPlan::BoxFillPlan(const BoxRange& destination, const void* pattern, uint32_t pattern_size)
    : shape_(shape_to_fill(destination)),
      destination_(destination.span.memory),
      access_(destination.writing()),
      first_row_(destination.span.part(0, shape_.box.width), pattern, pattern_size) {
  if (destination.box.width % pattern_size != 0) {
    fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the width {} is not a multiple of the pattern's {} bytes",
                    destination.box.width, pattern_size);
  }
}

// The first row is filled, and then doubled by copies: into a layer, and that into the box.
void BoxFillPlan::emit(const StepSink& sink) const {
  first_row_.emit(sink);
  const auto [width, rows, layers] = shape_.box;
  const Pitches pitches = shape_.destination;
  for (uint64_t done = 1; done < rows; done *= 2) {
    emit_copy(destination_ + done * pitches.row, destination_,
              {{width, std::min(done, rows - done), 1}, pitches, pitches}, sink);
  }
  for (uint64_t done = 1; done < layers; done *= 2) {
    emit_copy(destination_ + done * pitches.layer, destination_,
              {{width, rows, std::min(done, layers - done)}, pitches, pitches}, sink);
  }
}

}  // namespace pk::core
