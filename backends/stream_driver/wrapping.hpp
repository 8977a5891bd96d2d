// The caller's own memory, made visible to kernels.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {

// A driver pins each byte once only, and refuses a transfer that runs from one pinned range into
// the next. So wrappings that overlap share their common ranges, and transfers are cut at the seams.
class Wrapping {
 public:
  // `context` is current.
  Wrapping(const std::shared_ptr<const Context>& context, void* host, uint64_t size);
  Wrapping(const Wrapping&) = delete;
  Wrapping& operator=(const Wrapping&) = delete;
  ~Wrapping();

  uint64_t address() const { return address_; }

  // The bytes from `memory` to its next seam, or UINT64_MAX.
  static uint64_t reach(const pk_plugin_memory& memory) {
    return memory.handle == nullptr ? UINT64_MAX : static_cast<Wrapping*>(memory.handle)->reach(memory.address);
  }

 private:
  uint64_t reach(uint64_t address) const;
  void attach(const std::shared_ptr<const Context>& context, std::byte* host, uint64_t size);
  void detach() noexcept;

  uint64_t address_ = 0;
  std::vector<uint64_t> seams_;     // as device addresses, ascending
  std::vector<std::byte*> ranges_;  // the starts of the pinned ranges that it uses
};

// These call `visit` with pieces of at most `longest` bytes that cross no seam. Only addresses advance.
template <class Visit>
void for_each_piece(pk_plugin_copy rest, uint64_t longest, Visit visit) {
  while (rest.size != 0) {
    pk_plugin_copy piece = rest;
    piece.size = std::min({rest.size, longest, Wrapping::reach(rest.destination), Wrapping::reach(rest.source)});
    visit(piece);
    rest.destination.address += piece.size;
    rest.source.address += piece.size;
    rest.size -= piece.size;
  }
}

template <class Visit>
void for_each_piece(pk_plugin_fill rest, uint64_t longest, Visit visit) {
  while (rest.size != 0) {
    pk_plugin_fill piece = rest;
    piece.size = std::min({rest.size, longest, Wrapping::reach(rest.destination)});
    // An element that a seam cuts is written a byte at a time.
    const uint64_t phase = rest.destination.address % rest.pattern_size;
    if (phase != 0 || piece.size < rest.pattern_size) {
      piece = {rest.destination, 1, rest.pattern >> (8 * phase) & 0xFF, 1};
    }
    piece.size -= piece.size % piece.pattern_size;
    visit(piece);
    rest.destination.address += piece.size;
    rest.size -= piece.size;
  }
}

}  // namespace pk::stream_driver
