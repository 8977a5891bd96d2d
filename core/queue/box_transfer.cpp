// The public functions that copy and fill boxes. Ordinary host memory goes through packed rows in pinned memory.
#include "core/queue/box_steps.hpp"
#include "core/queue/transfer.hpp"
#include "support/caller.hpp"

namespace pk::core {
namespace {

constexpr uint64_t piece_size = uint64_t{4} << 20;
constexpr size_t pieces_in_flight = 4;

// A row of this size keeps the bus busy alone.
constexpr uint64_t smallest_plain_row = piece_size;

struct HostRows {
  std::byte* first;
  uint64_t pitch;
};

void copy_rows(Queue& queue, HostRows destination, HostRows source, uint64_t width, uint64_t count) {
  CopyTeam& team = queue.device().copy_team();
  if (destination.pitch == width && source.pitch == width && team.is_worthwhile(width * count)) {
    return team.copy(destination.first, source.first, width * count, CopyTeam::Method::shared);
  }
  for (uint64_t row = 0; row < count; ++row) {
    std::memmove(destination.first + row * destination.pitch, source.first + row * source.pitch, width);
  }
}

// A box that moves between a buffer and the caller's memory, in pieces of whole rows of one layer.
class HostTransfer {
 public:
  struct Piece {
    uint64_t offset;  // in the buffer's span
    HostRows host;
    uint64_t rows;
  };

  HostTransfer(const BoxRange& range, const void* host, const pk_box_layout* layout, const char* what) : range_(range) {
    if (span_of(range.box, *required(layout, "layout"), what) == 0) return;
    host_ = static_cast<std::byte*>(const_cast<void*>(required(host, what))) + layout->offset;
    const BoxShape shape = BoxShape{range.box, range.pitches, {layout->row_pitch, layout->layer_pitch}}.simplified();
    box_ = shape.box;
    buffer_pitches_ = shape.destination;
    host_pitches_ = shape.source;
  }

  void write(Queue& queue) const {
    if (is_plain()) {
      return for_each_piece(1, [&](Piece piece) { upload(queue, row_of(piece), piece.host.first); });
    }
    if (range_.span.buffer.is_on_host() && range_.span.size > largest_staged_on_host) {
      acquire(queue, range_.writing());
      return for_each_piece(box_.rows, [&](Piece piece) { copy(queue, in_buffer(piece), piece.host, piece); });
    }
    for_each_piece(piece_size / box_.width, [&](Piece piece) {
      const Pool::Lease staged = stage(queue, piece);
      copy(queue, packed(staged), piece.host, piece);
      const std::array accesses = {range_.writing(), Access{&staged->usage, true}};
      uint64_t backlog = 0;
      {
        Submission submission(queue, accesses);
        submission.copy_rows({{row_of(piece).memory, staged->memory, box_.width}, piece.rows, pitch(), box_.width},
                             "upload");
        backlog = submission.count_staged(piece.rows * box_.width);
      }
      // Given up, the write would be half done.
      queue.wait(backlog, never);
    });
  }

  void read(Queue& queue) const {
    if (box_.rows == 0) return acquire(queue, range_.span.reading());
    if (is_plain()) {
      return for_each_piece(1, [&](Piece piece) { download(queue, piece.host.first, row_of(piece)); });
    }
    if (range_.span.buffer.is_on_host()) {
      acquire(queue, range_.span.reading());
      return for_each_piece(box_.rows, [&](Piece piece) { copy(queue, piece.host, in_buffer(piece), piece); });
    }
    read_staged(queue);
  }

 private:
  struct InFlight {
    Piece piece;
    Pool::Lease staged;
    uint64_t ticket;
  };

  void read_staged(Queue& queue) const {
    std::deque<InFlight> in_flight;
    const auto finish_oldest = [&] {
      const auto& [piece, staged, ticket] = in_flight.front();
      queue.wait_interruptibly(ticket);
      copy(queue, piece.host, packed(staged), piece);
      in_flight.pop_front();
    };
    for_each_piece(piece_size / box_.width, [&](Piece piece) {
      if (in_flight.size() == pieces_in_flight) finish_oldest();
      Pool::Lease staged = stage(queue, piece);
      const std::array accesses = {range_.span.reading(), Access{&staged->usage, true}};
      const pk_plugin_copy first{staged->memory, row_of(piece).memory, box_.width};
      Submission submission(queue, accesses);
      submission.copy_rows({first, piece.rows, box_.width, pitch()}, "download");
      submission.record_progress();
      in_flight.push_back({piece, std::move(staged), submission.ticket()});
    });
    while (!in_flight.empty()) finish_oldest();
  }

  template <class Visit>
  void for_each_piece(uint64_t most_rows, Visit visit) const {
    for (uint64_t layer = 0; layer < box_.layers; ++layer) {
      for (uint64_t row = 0; row < box_.rows; row += most_rows) {
        visit(Piece{buffer_pitches_.offset(row, layer),
                    {host_ + host_pitches_.offset(row, layer), host_pitches_.row},
                    std::min(most_rows, box_.rows - row)});
      }
    }
  }

  bool is_plain() const { return box_.rows <= 1 || box_.width >= smallest_plain_row; }
  uint64_t pitch() const { return buffer_pitches_.row; }
  Range row_of(Piece piece) const { return range_.span.part(piece.offset, box_.width); }
  HostRows in_buffer(Piece piece) const { return {static_cast<std::byte*>(row_of(piece).memory.host), pitch()}; }
  HostRows packed(const Pool::Lease& staged) const {
    return {static_cast<std::byte*>(staged->memory.host), box_.width};
  }

  Pool::Lease stage(Queue& queue, Piece piece) const {
    return queue.device().pool().take(PK_MEMORY_PINNED, piece.rows * box_.width, Pool::Purpose::quiet);
  }

  void copy(Queue& queue, HostRows destination, HostRows source, Piece piece) const {
    copy_rows(queue, destination, source, box_.width, piece.rows);
  }

  BoxRange range_;
  std::byte* host_ = nullptr;
  pk_box box_{};
  Pitches buffer_pitches_{};
  Pitches host_pitches_{};
};

}  // namespace
}  // namespace pk::core

using namespace pk::core;

pk_status pk_buffer_copy_box(pk_queue queue, pk_buffer destination, const pk_box_layout* destination_layout,
                             pk_buffer source, const pk_box_layout* source_layout, const pk_box* box) {
  return guard(__func__, [&] {
    const Pin<Queue> pinned(queue);
    const Pin<Buffer> written(destination);
    const Pin<Buffer> read(source);
    require_same_device(written->device, "destination", pinned->device());
    require_same_device(read->device, "source", pinned->device());
    run(*pinned, BoxCopyPlan(BoxRange::of(*written, destination_layout, box, "destination"),
                             BoxRange::of(*read, source_layout, box, "source")));
  });
}

pk_status pk_buffer_fill_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, const pk_box* box,
                             const void* pattern, uint32_t pattern_size) {
  return guard(__func__, [&] {
    const Pin<Queue> writer(queue);
    const Pin<Buffer> pinned(buffer);
    require_same_device(pinned->device, "buffer", writer->device());
    run(*writer, BoxFillPlan(BoxRange::of(*pinned, layout, box), pattern, pattern_size));
  });
}

pk_status pk_buffer_write_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, const void* source,
                              const pk_box_layout* source_layout, const pk_box* box) {
  return guard(__func__, [&] {
    const Pin<Queue> writer(queue);
    const Pin<Buffer> pinned(buffer);
    require_same_device(pinned->device, "buffer", writer->device());
    const HostSpan span("write");
    HostTransfer(BoxRange::of(*pinned, layout, box), source, source_layout, "source").write(*writer);
  });
}

pk_status pk_buffer_read_box(pk_queue queue, pk_buffer buffer, const pk_box_layout* layout, void* destination,
                             const pk_box_layout* destination_layout, const pk_box* box) {
  return guard(__func__, [&] {
    const Pin reader = flushed(queue);
    const Pin<Buffer> pinned(buffer);
    require_same_device(pinned->device, "buffer", reader->device());
    const HostSpan span("read");
    const std::shared_ptr<Provenance> contents = pinned->usage.current_provenance();
    HostTransfer(BoxRange::of(*pinned, layout, box), destination, destination_layout, "destination").read(*reader);
    reader->finish_read(contents);
  });
}
