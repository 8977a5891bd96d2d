// The copies that count a CUDA array's rows in bytes. Those that count texels are cudaMemcpy3D's.
#include <algorithm>

#include "compat/runtime/array.hpp"
#include "compat/runtime/timing.hpp"

using namespace pk::cudart;

namespace {

// One end of a copy: a place in an array, or a pointer.
struct End {
  bool is_array;
  cudaArray_const_t array;
  size_t x, y;
  const void* pointer;
  size_t pitch;
};

End in_array(cudaArray_const_t array, size_t x, size_t y) { return {.is_array = true, .array = array, .x = x, .y = y}; }
End at(const void* pointer, size_t pitch = 0) { return {.pointer = pointer, .pitch = pitch}; }

void check_ends(const End& to, const End& from, cudaMemcpyKind kind) {
  for (const auto& [end, usual] : {std::pair(to, cudaMemcpyHostToDevice), std::pair(from, cudaMemcpyDeviceToHost)}) {
    if (!end.is_array) continue;
    require(end.array != nullptr, "the array is null", cudaErrorInvalidResourceHandle);
    require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
            "the direction puts the array on the host", cudaErrorInvalidMemcpyDirection);
  }
}

Copy rows_between(const End& to, const End& from, size_t width, size_t height, cudaMemcpyKind kind,
                  const Device& device) {
  return {{.srcArray = const_cast<cudaArray_t>(from.array),
           .srcPos = {from.x, from.y, 0},
           .srcPtr = {const_cast<void*>(from.pointer), from.pitch, width, height},
           .dstArray = const_cast<cudaArray_t>(to.array),
           .dstPos = {to.x, to.y, 0},
           .dstPtr = {const_cast<void*>(to.pointer), to.pitch, width, height},
           .extent = {width, height, 1},
           .kind = kind},
          device,
          device,
          Copy::Unit::bytes};
}

cudaError_t copy_rows(const End& to, const End& from, size_t width, size_t height, cudaMemcpyKind kind, Timing timing) {
  return api([&] {
    const StreamRef stream = find_stream(timing.stream);
    if (width == 0 || height == 0) return;
    check_ends(to, from, kind);
    perform(stream, rows_between(to, from, width, height, kind, stream->device), timing);
  });
}

// Walks through an array row after row, or through memory.
struct Cursor : End {
  explicit Cursor(const End& start) : End(start), row_size(is_array ? find_array(array)->row_size() : 0) {
    require(!is_array || x < row_size, "the copy starts outside its array");
  }

  size_t room() const { return is_array ? row_size - x : SIZE_MAX; }
  bool has_rows_of(size_t width) const { return !is_array || width == row_size; }

  void advance(size_t size) {
    if (is_array) {
      y += (x + size) / row_size;
      x = (x + size) % row_size;
    } else {
      pointer = static_cast<const char*>(pointer) + size;
    }
  }

  size_t row_size;
};

// Nothing is copied unless all the pieces are sound.
cudaError_t copy_run(const End& destination, const End& source, size_t size, cudaMemcpyKind kind, Timing timing) {
  return api([&] {
    const StreamRef stream = find_stream(timing.stream);
    if (size == 0) return;
    check_ends(destination, source, kind);
    std::vector<Copy> pieces;
    for (Cursor to(destination), from(source); size != 0;) {
      const size_t width = to.pitch = from.pitch = std::min({size, to.room(), from.room()});
      const size_t height = to.has_rows_of(width) && from.has_rows_of(width) ? size / width : 1;
      pieces.push_back(rows_between(to, from, width, height, kind, stream->device));
      to.advance(width * height);
      from.advance(width * height);
      size -= width * height;
    }
    for (const Copy& piece : pieces) perform(stream, piece, timing);
  });
}

}  // namespace

cudaError_t cudaMemcpy2DToArray(cudaArray_t destination, size_t x, size_t y, const void* source, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_array(destination, x, y), at(source, pitch), width, height, kind, synchronous);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t destination, size_t x, size_t y, const void* source, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(in_array(destination, x, y), at(source, pitch), width, height, kind, on(stream));
}

cudaError_t cudaMemcpy2DFromArray(void* destination, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(at(destination, pitch), in_array(source, x, y), width, height, kind, synchronous);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* destination, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(at(destination, pitch), in_array(source, x, y), width, height, kind, on(stream));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t destination, size_t destination_x, size_t destination_y,
                                     cudaArray_const_t source, size_t source_x, size_t source_y, size_t width,
                                     size_t height, cudaMemcpyKind kind) {
  return copy_rows(in_array(destination, destination_x, destination_y), in_array(source, source_x, source_y), width,
                   height, kind, synchronous);
}

cudaError_t cudaMemcpyToArray(cudaArray_t destination, size_t x, size_t y, const void* source, size_t size,
                              cudaMemcpyKind kind) {
  return copy_run(in_array(destination, x, y), at(source), size, kind, synchronous);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t destination, size_t x, size_t y, const void* source, size_t size,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(in_array(destination, x, y), at(source), size, kind, on(stream));
}

cudaError_t cudaMemcpyFromArray(void* destination, cudaArray_const_t source, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind) {
  return copy_run(at(destination), in_array(source, x, y), size, kind, synchronous);
}

cudaError_t cudaMemcpyFromArrayAsync(void* destination, cudaArray_const_t source, size_t x, size_t y, size_t size,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_run(at(destination), in_array(source, x, y), size, kind, on(stream));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t destination, size_t destination_x, size_t destination_y,
                                   cudaArray_const_t source, size_t source_x, size_t source_y, size_t size,
                                   cudaMemcpyKind kind) {
  return copy_run(in_array(destination, destination_x, destination_y), in_array(source, source_x, source_y), size, kind,
                  synchronous);
}
