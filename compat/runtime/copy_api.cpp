// Copies and fills, of symbols too.
#include "compat/runtime/timing.hpp"

using namespace pk::cudart;

namespace {

// `describe` gets the stream's device, and gives the Copy.
template <class Describe>
cudaError_t copy_as(Timing timing, Describe describe) {
  return api([&] {
    const StreamRef stream = find_stream(timing.stream);
    perform(stream, describe(stream->device), timing);
  });
}

cudaError_t copy_box(const cudaMemcpy3DParms* parameters, Timing timing) {
  return copy_as(timing, [&](Device& device) { return Copy(required(parameters), device); });
}

cudaError_t copy_bytes(void* destination, const void* source, size_t size, cudaMemcpyKind kind, Timing timing) {
  return copy_as(timing, [&](Device& device) { return Copy(linear_copy(destination, source, size, kind), device); });
}

cudaError_t copy_rows(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                      size_t width, size_t height, cudaMemcpyKind kind, Timing timing) {
  const cudaMemcpy3DParms parameters{.srcPtr = {const_cast<void*>(source), source_pitch, width, height},
                                     .dstPtr = {destination, destination_pitch, width, height},
                                     .extent = {width, height, 1},
                                     .kind = kind};
  return copy_box(&parameters, timing);
}

cudaError_t copy_box_of_peer(const cudaMemcpy3DPeerParms* peers, Timing timing) {
  return copy_as(timing, [&](Device& /*device*/) {
    const auto& [source_array, source_position, source, from, array, position, destination, to, extent] =
        required(peers);
    Copy work({source_array, source_position, source, array, position, destination, extent, cudaMemcpyDeviceToDevice},
              device_at(to), device_at(from));
    // The synchronous form comes after all the work of both devices.
    if (!timing.is_asynchronous && from != to) {
      synchronize(device_at(from));
      synchronize(device_at(to));
    }
    return work;
  });
}

cudaError_t copy_bytes_of_peer(void* destination, int to, const void* source, int from, size_t size, Timing timing) {
  const cudaMemcpy3DParms line = linear_copy(destination, source, size, cudaMemcpyDeviceToDevice);
  const cudaMemcpy3DPeerParms peers{
      .srcPtr = line.srcPtr, .srcDevice = from, .dstPtr = line.dstPtr, .dstDevice = to, .extent = line.extent};
  return copy_box_of_peer(&peers, timing);
}

void* inside(const void* symbol, size_t size, size_t offset, Device& device) {
  const AllocationRef variable = find_variable(symbol, device);
  require(offset <= variable->size && size <= variable->size - offset, "the range goes past the variable's end");
  return as_pointer(variable->address + offset);
}

void require_direction(cudaMemcpyKind kind, cudaMemcpyKind usual) {
  require(kind == usual || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault,
          "the direction puts the variable on the host", cudaErrorInvalidMemcpyDirection);
}

cudaError_t copy_to_symbol(const void* symbol, const void* source, size_t size, size_t offset, cudaMemcpyKind kind,
                           Timing timing) {
  return copy_as(timing, [&](Device& device) {
    void* destination = inside(symbol, size, offset, device);
    require_direction(kind, cudaMemcpyHostToDevice);
    return Copy(linear_copy(destination, source, size, kind), device);
  });
}

cudaError_t copy_from_symbol(void* destination, const void* symbol, size_t size, size_t offset, cudaMemcpyKind kind,
                             Timing timing) {
  return copy_as(timing, [&](Device& device) {
    const void* source = inside(symbol, size, offset, device);
    require_direction(kind, cudaMemcpyDeviceToHost);
    return Copy(linear_copy(destination, source, size, kind), device);
  });
}

cudaError_t fill(const cudaPitchedPtr& pointer, int value, const cudaExtent& extent, Timing timing) {
  return api([&] {
    const StreamRef stream = find_stream(timing.stream);
    const Fill work(pointer, extent, static_cast<unsigned char>(value), 1, stream->device);
    if (!is_empty(work.box)) perform(stream, work, timing, work.destination.is_on_host());
  });
}

}  // namespace

cudaError_t cudaMemcpy(void* destination, const void* source, size_t size, cudaMemcpyKind kind) {
  return copy_bytes(destination, source, size, kind, synchronous);
}

cudaError_t cudaMemcpyAsync(void* destination, const void* source, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy_bytes(destination, source, size, kind, on(stream));
}

cudaError_t cudaMemcpy2D(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return copy_rows(destination, destination_pitch, source, source_pitch, width, height, kind, synchronous);
}

cudaError_t cudaMemcpy2DAsync(void* destination, size_t destination_pitch, const void* source, size_t source_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_rows(destination, destination_pitch, source, source_pitch, width, height, kind, on(stream));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return copy_box(copy, synchronous); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) { return copy_box(copy, on(stream)); }

cudaError_t cudaMemcpyPeer(void* destination, int destination_device, const void* source, int source_device,
                           size_t size) {
  return copy_bytes_of_peer(destination, destination_device, source, source_device, size, synchronous);
}

cudaError_t cudaMemcpyPeerAsync(void* destination, int destination_device, const void* source, int source_device,
                                size_t size, cudaStream_t stream) {
  return copy_bytes_of_peer(destination, destination_device, source, source_device, size, on(stream));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy) { return copy_box_of_peer(copy, synchronous); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, cudaStream_t stream) {
  return copy_box_of_peer(copy, on(stream));
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return copy_to_symbol(symbol, source, size, offset, kind, synchronous);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t size, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_to_symbol(symbol, source, size, offset, kind, on(stream));
}

cudaError_t cudaMemcpyFromSymbol(void* destination, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return copy_from_symbol(destination, symbol, size, offset, kind, synchronous);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* destination, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return copy_from_symbol(destination, symbol, size, offset, kind, on(stream));
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api([&] { required(pointer) = inside(symbol, 0, 0, current_device()); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api([&] { required(size) = find_variable(symbol, current_device())->size; });
}

cudaError_t cudaMemset(void* pointer, int value, size_t size) {
  return fill({pointer, size, size, 1}, value, {size, 1, 1}, synchronous);
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t size, cudaStream_t stream) {
  return fill({pointer, size, size, 1}, value, {size, 1, 1}, on(stream));
}

cudaError_t cudaMemset2D(void* pointer, size_t pitch, int value, size_t width, size_t height) {
  return fill({pointer, pitch, width, height}, value, {width, height, 1}, synchronous);
}

cudaError_t cudaMemset2DAsync(void* pointer, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return fill({pointer, pitch, width, height}, value, {width, height, 1}, on(stream));
}

cudaError_t cudaMemset3D(cudaPitchedPtr pointer, int value, cudaExtent extent) {
  return fill(pointer, value, extent, synchronous);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pointer, int value, cudaExtent extent, cudaStream_t stream) {
  return fill(pointer, value, extent, on(stream));
}
