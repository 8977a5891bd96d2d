#include "core/launch/debug.hpp"

#include "support/process.hpp"

namespace pk::core {
namespace {

using detail::Extent;

Extent whole(const Buffer& buffer) { return {buffer.memory.address, buffer.memory.address + buffer.size}; }

}  // namespace

bool debugging() {
  static const bool enabled = is_switched_on("POLYKERN_DEBUG");
  return enabled;
}

std::vector<Extent> extents_of(const PackedArguments& packed, std::span<const pk_arg> args) {
  std::vector<Extent> extents;
  for (const pk_arg& arg : args) {
    if (arg.kind != PK_ARG_BUFFER) continue;
    const Extent buffer = whole(*packed.buffers()[extents.size()]);
    const uint64_t start = buffer.start + arg.offset;
    extents.push_back(arg.size == PK_WHOLE_SIZE || arg.size == 0 ? buffer : Extent{start, start + arg.size});
  }
  return extents;
}

}  // namespace pk::core
