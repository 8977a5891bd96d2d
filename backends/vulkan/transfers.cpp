#include "transfers.hpp"

#include <numeric>

namespace pk::vulkan {
namespace {

using spirv::max_transfer;

constexpr uint64_t min_shader_copy = 4096;
// A row this long is worth a command of its own.
constexpr uint64_t min_lone_row = 1 << 20;
constexpr uint64_t max_regions = 4096;

Place place_at(const pk_plugin_memory& memory, uint64_t offset) {
  return Memory::place_of({memory.handle, memory.address + offset});
}

}  // namespace

Transfers::Transfers(const Context& context) : context_(context), byte_table_(context, upload_memory, 256) {
  auto* bytes = static_cast<uint8_t*>(byte_table_.at(0).host);
  std::iota(bytes, bytes + 256, uint8_t{0});
}

void Transfers::add_copy(const pk_plugin_copy& copy, const std::function<void(const Command&)>& add) {
  // Within an H100, a shader copies 3 times faster than the copy engine, and 50 times if unaligned.
  const bool suits_shader = copy.size >= min_shader_copy && !copy.destination.host && !copy.source.host;
  const uint64_t max_blocks = context_.adapter.limits().maxComputeWorkGroupCount[0];
  for (uint64_t done = 0, size = 0; done < copy.size; done += size) {
    const uint64_t destination = copy.destination.address + done;
    const uint64_t source = copy.source.address + done;
    size = std::min(max_transfer, copy.size - done);
    if (suits_shader && destination % 16 == 0 && size >= 16) {
      const uint64_t count = std::min(size / 16, max_blocks * OwnShader::block_threads);
      const std::array arguments{destination, source, count};
      add(Dispatch(context_, copy_shader(source).launch((count - 1) / OwnShader::block_threads + 1, arguments), 0));
      size = count * 16;
    } else {
      if (suits_shader) size = std::min(size, 16 - destination % 16);
      add(Copy{place_at(copy.destination, done), place_at(copy.source, done), size});
    }
  }
}

void Transfers::add_rows(const pk_plugin_rows& rows, const std::function<void(const Command&)>& add) {
  const auto& [destination, source, width] = rows.first;
  if (width >= min_lone_row) return plugin::for_each_row(rows, [&](const auto& row) { add_copy(row, add); });
  const uint64_t low_bits = destination.address | source.address | width | rows.destination_pitch | rows.source_pitch;
  const uint32_t unit = low_bits % 16 == 0 ? 16 : 4;
  // The copy engine takes each row as a region, which pays only for long rows that cross the bus.
  const bool suits_shader = low_bits % 4 == 0 && (width < min_shader_copy || (!destination.host && !source.host));
  const uint64_t max_threads =
      uint64_t{context_.adapter.limits().maxComputeWorkGroupCount[0]} * OwnShader::block_threads;
  const uint64_t max_rows = std::min(max_transfer / width, suits_shader ? max_threads / (width / unit) : max_regions);
  for (uint64_t row = 0; row < rows.count; row += max_rows) {
    const uint64_t count = std::min(max_rows, rows.count - row);
    const uint64_t to = row * rows.destination_pitch;
    const uint64_t from = row * rows.source_pitch;
    if (suits_shader) {
      const uint64_t threads = width / unit * count;
      const std::array arguments{destination.address + to, source.address + from, threads, width / unit,
                                 rows.destination_pitch,   rows.source_pitch};
      add(Dispatch(context_, rows_shader(unit).launch((threads - 1) / OwnShader::block_threads + 1, arguments), 0));
    } else {
      add(Copy{place_at(destination, to), place_at(source, from), width, count, rows.destination_pitch,
               rows.source_pitch});
    }
  }
}

void Transfers::add_fill(const pk_plugin_fill& fill, const std::function<void(const Command&)>& add) {
  const auto byte_at = [&](uint64_t index) { return fill.pattern >> (index % fill.pattern_size * 8) & 0xFF; };
  for (uint64_t done = 0, size = 0; done < fill.size; done += size) {
    const Place place = place_at(fill.destination, done);
    // Vulkan fills only whole words, so the bytes beside them are copied.
    size = place.offset % 4 == 0 && fill.size - done >= 4 ? std::min(max_transfer, (fill.size - done) / 4 * 4) : 1;
    if (size == 1) {
      add(Copy{place, place_at(byte_table_.at(0), byte_at(done)), 1});
    } else {
      add(Fill{place, size,
               byte_at(done) | byte_at(done + 1) << 8 | byte_at(done + 2) << 16 | byte_at(done + 3) << 24});
    }
  }
}

OwnShader& Transfers::copy_shader(uint64_t source_address) {
  const uint32_t alignment = source_address % 16 == 0 ? 16 : source_address % 4 == 0 ? 4 : 1;
  const std::scoped_lock lock(mutex_);
  const auto found = copy_shaders_.find(alignment);
  if (found != copy_shaders_.end()) return found->second;
  return copy_shaders_.try_emplace(alignment, context_, copy_assembly(alignment)).first->second;
}

OwnShader& Transfers::rows_shader(uint32_t unit) {
  const std::scoped_lock lock(mutex_);
  const auto found = rows_shaders_.find(unit);
  if (found != rows_shaders_.end()) return found->second;
  return rows_shaders_.try_emplace(unit, context_, rows_assembly(unit)).first->second;
}

}  // namespace pk::vulkan
