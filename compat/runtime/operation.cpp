#include "compat/runtime/operation.hpp"

#include <cstring>

#include "compat/runtime/array.hpp"
#include "compat/runtime/properties.hpp"

namespace pk::cudart {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
  uint64_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result), "a size overflows");
  return result;
}

bool is_linear(const pk_box& box) { return box.rows == 1 && box.layers == 1; }

// Calls `copy` with the offsets of each row in the destination and in the source.
template <class CopyRow>
void for_each_row(const Copy& work, CopyRow copy) {
  const auto offset = [](const pk_box_layout& layout, uint64_t row, uint64_t layer) {
    return layout.offset + row * layout.row_pitch + layer * layout.layer_pitch;
  };
  for (uint64_t layer = 0; layer < work.box.layers; ++layer) {
    for (uint64_t row = 0; row < work.box.rows; ++row) {
      copy(offset(work.destination.layout, row, layer), offset(work.source.layout, row, layer));
    }
  }
}

// Work on another device's memory goes through that device's default stream, and the host waits on both sides of it.
template <class Add>
void enqueue_on(Device& device, Stream& stream, Add add) {
  if (&device == &stream.device) return stream.enqueue(add);
  stream.synchronize();
  device.require_sound();
  legacy_stream(device)->enqueue(add);
  legacy_stream(device)->synchronize();
}

void run_copy(Stream& stream, const Copy& copy) {
  const auto& [given, box, to, from] = copy;
  if (is_empty(box)) return;
  if (to.is_pageable() && from.is_pageable()) {
    stream.synchronize();
    return for_each_row(copy, [&](uint64_t into, uint64_t out_of) {
      std::memmove(copy.destination.host + into, copy.source.host + out_of, copy.box.width);
    });
  }
  Device& device = (to.is_pageable() ? from : to).allocation->device;
  const bool is_between_devices = !from.is_pageable() && !from.is_of(device);
  if (is_between_devices) {
    stream.synchronize();
    if (!from.is_of(stream.device)) legacy_stream(from.allocation->device)->synchronize();
  }
  enqueue_on(device, stream, [&copy, is_between_devices](pk_queue queue) {
    const auto& [given, box, to, from] = copy;
    if (is_between_devices) {
      pk_status status = PK_OK;
      for_each_row(copy, [&](uint64_t into, uint64_t out_of) {
        if (status != PK_OK) return;
        status = pk_buffer_copy(queue, copy.destination.buffer(), into, copy.source.buffer(), out_of, copy.box.width);
      });
      return status;
    }
    if (from.is_pageable()) {
      return is_linear(box)
                 ? pk_buffer_write(queue, to.buffer(), to.layout.offset, from.host + from.layout.offset, box.width)
                 : pk_buffer_write_box(queue, to.buffer(), &to.layout, from.host, &from.layout, &box);
    }
    if (to.is_pageable()) {
      return is_linear(box)
                 ? pk_buffer_read(queue, from.buffer(), from.layout.offset, to.host + to.layout.offset, box.width)
                 : pk_buffer_read_box(queue, from.buffer(), &from.layout, to.host, &to.layout, &box);
    }
    return is_linear(box)
               ? pk_buffer_copy(queue, to.buffer(), to.layout.offset, from.buffer(), from.layout.offset, box.width)
               : pk_buffer_copy_box(queue, to.buffer(), &to.layout, from.buffer(), &from.layout, &box);
  });
}

void run_fill(Stream& stream, const Fill& fill) {
  if (is_empty(fill.box)) return;
  const Place& to = fill.destination;
  enqueue_on(to.allocation->device, stream, [&](pk_queue queue) {
    const cudaMemsetParams& given = fill.given;
    return is_linear(fill.box)
               ? pk_buffer_fill(queue, to.buffer(), to.layout.offset, fill.box.width, &given.value, given.elementSize)
               : pk_buffer_fill_box(queue, to.buffer(), &to.layout, &fill.box, &given.value, given.elementSize);
  });
}

void require_arguments(const Kernel& kernel, void** arguments) {
  for (uint32_t index = 0; index < kernel.info.parameter_count; ++index) {
    require(arguments != nullptr && arguments[index] != nullptr, "the pointer to a kernel's argument is null");
  }
}

[[noreturn]] void refuse_block(const Kernel& kernel, uint64_t threads) {
  constexpr uint64_t block_registers = 64 << 10;
  pk_kernel_resources resources{.struct_size = sizeof resources};
  kernel.device.check(pk_kernel_get_resources(kernel.handle.get(), &resources));
  require(threads * ((resources.registers + 7) / 8 * 8) <= block_registers, "the block needs too many registers",
          cudaErrorLaunchOutOfResources);
  fail(cudaErrorInvalidValue, "the block has more threads than the kernel's __launch_bounds__ allow");
}

Launch launch_for(const cudaKernelNodeParams& given, Device& device) {
  require(given.extra == nullptr, "`extra` is not supported; pass `kernelParams`", cudaErrorNotSupported);
  const std::shared_ptr<Kernel> kernel = find_kernel(given.func, device);
  return {kernel, configure(*kernel, given.gridDim, given.blockDim, given.sharedMemBytes), given.kernelParams};
}

}  // namespace

pk_launch_config configure(const Kernel& kernel, dim3 grid, dim3 block, size_t shared_size) {
  const pk_launch_config config{.struct_size = sizeof config,
                                .grid = {grid.x, grid.y, grid.z},
                                .block = {block.x, block.y, block.z},
                                .dynamic_shared_size = static_cast<uint32_t>(shared_size)};
  const pk_device_info& limits = kernel.device.info;
  for (int axis = 0; axis < 3; ++axis) {
    require(config.grid[axis] - 1 < limits.max_grid[axis], "a size of the grid is 0 or past the device's limit");
    require(config.block[axis] - 1 < limits.max_block[axis], "a size of the block is 0 or past the device's limit");
  }
  const uint64_t threads = uint64_t{block.x} * block.y * block.z;
  require(threads <= limits.max_block_threads, "the block has more threads than the device allows");
  if (threads > kernel.info.max_block_threads) refuse_block(kernel, threads);
  require(shared_size <= kernel.dynamic_shared_limit.load(std::memory_order_relaxed),
          "the dynamic shared memory is past the kernel's limit, which cudaFuncSetAttribute can raise");
  return config;
}

void set_cooperative(const Kernel& kernel, pk_launch_config& config, bool is_cooperative) {
  if (is_cooperative) {
    uint32_t limit = 0;
    kernel.device.check(pk_kernel_get_cooperative_blocks(
        kernel.handle.get(), config.block[0] * config.block[1] * config.block[2], config.dynamic_shared_size, &limit));
    require(uint64_t{config.grid[0]} * config.grid[1] * config.grid[2] <= limit,
            "the device can't run all the blocks at once; size the grid by the kernel's occupancy",
            cudaErrorCooperativeLaunchTooLarge);
  }
  config.flags = is_cooperative ? PK_LAUNCH_COOPERATIVE : 0;
}

void launch(Stream& stream, const Kernel& kernel, const pk_launch_config& config, void** arguments) {
  require_arguments(kernel, arguments);
  stream.enqueue([&](pk_queue queue) { return pk_launch_raw(queue, kernel.handle.get(), &config, arguments); });
  // CUDA makes such atomics on managed memory atomic against the host's. Here only taking turns does.
  if (kernel.races_with_host && kernel.device.has_managed_memory) stream.synchronize();
}

Launch::Launch(std::shared_ptr<Kernel> function, const pk_launch_config& shape, void** arguments)
    : kernel(std::move(function)), config(shape), values(std::make_shared<Values>()) {
  require_arguments(*kernel, arguments);
  for (uint32_t index = 0; index < kernel->info.parameter_count; ++index) {
    values->bytes.emplace_back(static_cast<const char*>(arguments[index]), kernel->info.parameters[index].type->size);
  }
  for (std::string& value : values->bytes) values->pointers.push_back(value.data());
}

Launch::Launch(const cudaKernelNodeParams& given, Device& device) : Launch(launch_for(given, device)) {}

cudaKernelNodeParams Launch::describe() const {
  return {.func = const_cast<void*>(kernel->stub),
          .gridDim = {config.grid[0], config.grid[1], config.grid[2]},
          .blockDim = {config.block[0], config.block[1], config.block[2]},
          .sharedMemBytes = config.dynamic_shared_size,
          .kernelParams = values->pointers.data()};
}

std::vector<pk_arg> Launch::as_args() const {
  std::vector<pk_arg> args;
  for (const std::string& value : values->bytes) args.push_back(pk_arg_bytes(value.data(), value.size()));
  return args;
}

Place::Place(const cudaPitchedPtr& pointer, const cudaPos& position, const pk_box& box, Side side,
             const Device& preferred) {
  require(pointer.ptr != nullptr, "the pointer is null");
  const uint64_t right = multiply_add(1, position.x, box.width);
  const uint64_t bottom = multiply_add(1, position.y, box.rows);
  const bool has_layers = box.layers > 1 || position.z > 0;
  if (bottom > 1 || has_layers) {
    require(box.width <= pointer.pitch && pointer.pitch <= largest_pitch, "the pitch is under the width, or too large",
            cudaErrorInvalidPitchValue);
    require(right <= pointer.pitch && (!has_layers || bottom <= pointer.ysize), "the box leaves its row or its layer");
  }
  layout = {.row_pitch = pointer.pitch, .layer_pitch = has_layers ? multiply_add(pointer.pitch, pointer.ysize, 0) : 0};
  const auto offset_of = [&](uint64_t x, uint64_t y, uint64_t z) {
    return multiply_add(z, layout.layer_pitch, multiply_add(y, layout.row_pitch, x));
  };
  const uint64_t end = offset_of(right, bottom - 1, multiply_add(1, position.z, box.layers - 1));

  Located found = locate(pointer.ptr, side, preferred);
  if (found.allocation != nullptr) {
    require(end <= found.allocation->size - found.offset, "the range goes past the end of its allocation");
  } else {
    require(side == Side::host || (side == Side::unknown && can_host_read(pointer.ptr)),
            "the pointer is not in a live allocation");
    host = static_cast<char*>(pointer.ptr);
  }
  allocation = std::move(found.allocation);
  layout.offset = found.offset + offset_of(position.x, position.y, position.z);
}

Place::Place(const Array& array, const cudaPos& position, const pk_box& box)
    : allocation(array.memory),
      layout{.row_pitch = array.row_pitch(), .layer_pitch = array.row_pitch() * array.rows()} {
  require(multiply_add(1, position.x, box.width) <= array.row_size() &&
              multiply_add(1, position.y, box.rows) <= array.rows() &&
              multiply_add(1, position.z, box.layers) <= array.layers(),
          "the box leaves its array");
  layout.offset = position.z * layout.layer_pitch + position.y * layout.row_pitch + position.x;
}

Copy::Copy(const cudaMemcpy3DParms& parameters, const Device& destination_device, const Device& source_device,
           Unit unit)
    : given(parameters), box{given.extent.width, given.extent.height, given.extent.depth} {
  const cudaMemcpyKind kind = given.kind;
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, "there is no such direction",
          cudaErrorInvalidMemcpyDirection);
  if (is_empty(box)) return;
  const auto array_of = [](cudaArray_t array, const cudaPitchedPtr& pointer) {
    require(array == nullptr || pointer.ptr == nullptr, "one side of the copy has both an array and a pointer");
    return array != nullptr ? find_array(array) : nullptr;
  };
  const std::shared_ptr<Array> to = array_of(given.dstArray, given.dstPtr),
                               from = array_of(given.srcArray, given.srcPtr);
  const size_t texel_size = to != nullptr ? to->texel_size() : from != nullptr ? from->texel_size() : 1;
  require(unit == Unit::bytes || from == nullptr || from->texel_size() == texel_size,
          "the arrays' texels differ in size");
  if (unit == Unit::texels) box.width = multiply_add(box.width, texel_size, 0);
  given.extent.width = box.width / texel_size;

  const auto place = [&](const Array* array, const cudaPitchedPtr& pointer, cudaPos& position,
                         cudaMemcpyKind device_here, const Device& device) {
    if (array != nullptr) {
      const size_t x = unit == Unit::texels ? multiply_add(position.x, texel_size, 0) : position.x;
      position.x = x / texel_size;
      return Place(*array, {x, position.y, position.z}, box);
    }
    const bool is_on_device = kind == device_here || kind == cudaMemcpyDeviceToDevice;
    return Place(pointer, position, box,
                 kind == cudaMemcpyDefault ? Side::unknown
                 : is_on_device            ? Side::device
                                           : Side::host,
                 device);
  };
  source = place(from.get(), given.srcPtr, given.srcPos, cudaMemcpyDeviceToHost, source_device);
  destination = place(to.get(), given.dstPtr, given.dstPos, cudaMemcpyHostToDevice, destination_device);
}

cudaMemcpy3DParms linear_copy(void* destination, const void* source, size_t size, cudaMemcpyKind kind) {
  return {.srcPtr = {const_cast<void*>(source), size, size, 1},
          .dstPtr = {destination, size, size, 1},
          .extent = {size, 1, 1},
          .kind = kind};
}

Fill::Fill(const cudaPitchedPtr& pointer, const cudaExtent& extent, unsigned value, unsigned size, const Device& device)
    : given{pointer.ptr, pointer.pitch, value, size, extent.width, extent.height},
      box{multiply_add(extent.width, size, 0), extent.height, extent.depth} {
  require(size == 1 || size == 2 || size == 4, "an element has 1, 2 or 4 bytes");
  if (is_empty(box)) return;
  require(is_linear(box) || box.width <= pointer.pitch, "the pitch is under the width");
  destination = Place(pointer, {}, box, Side::device, device);
}

Fill::Fill(const cudaMemsetParams& parameters, const Device& device)
    : Fill({parameters.dst, parameters.pitch, parameters.width, parameters.height},
           {parameters.width, parameters.height, 1}, parameters.value, parameters.elementSize, device) {}

Call::Call(const cudaHostNodeParams& parameters) : given(parameters) {
  require(given.fn != nullptr, "the host function is null");
}

cudaGraphNodeType type_of(const Operation& operation) {
  return std::visit(
      Overloaded{
          [](const Nothing&) { return cudaGraphNodeTypeEmpty; }, [](const Launch&) { return cudaGraphNodeTypeKernel; },
          [](const Copy&) { return cudaGraphNodeTypeMemcpy; }, [](const Fill&) { return cudaGraphNodeTypeMemset; },
          [](const Call&) { return cudaGraphNodeTypeHost; }, [](const Child&) { return cudaGraphNodeTypeGraph; },
          [](const Conditional&) { return cudaGraphNodeTypeConditional; },
          [](const WaitForEvent&) { return cudaGraphNodeTypeWaitEvent; },
          [](const RecordEvent&) { return cudaGraphNodeTypeEventRecord; },
          [](const Allocate&) { return cudaGraphNodeTypeMemAlloc; },
          [](const Free&) { return cudaGraphNodeTypeMemFree; }},
      operation);
}

void run(const StreamRef& stream, const Operation& operation) {
  std::visit(
      Overloaded{[](const Nothing&) {}, [](const Child&) {}, [](const Conditional&) {},
                 [&](const Launch& work) {
                   enqueue_on(work.kernel->device, *stream, [&](pk_queue queue) {
                     return pk_launch_raw(queue, work.kernel->handle.get(), &work.config, work.values->pointers.data());
                   });
                 },
                 [&](const Copy& copy) { run_copy(*stream, copy); }, [&](const Fill& fill) { run_fill(*stream, fill); },
                 [&](const Call& call) {
                   stream->enqueue(
                       [&](pk_queue queue) { return pk_queue_call(queue, call.given.fn, call.given.userData); });
                 },
                 [&](const WaitForEvent& wait) { wait.event->hold_up(*stream); },
                 [&](const RecordEvent& work) { work.event->record(stream); },
                 [](const Allocate& work) { publish(work.allocation); },
                 // The core's pool keeps the memory until the work so far on every queue is done.
                 [](const Free& work) { withdraw(*work.allocation); }},
      operation);
}

bool is_recordable(const Operation& operation, const Device& device) {
  return std::visit(
      Overloaded{[&](const Launch& work) { return &work.kernel->device == &device; },
                 [&](const Copy& copy) { return copy.destination.is_of(device) && copy.source.is_of(device); },
                 [&](const Fill& fill) { return fill.destination.is_of(device); }, [](const Call&) { return true; },
                 [](const auto&) { return false; }},
      operation);
}

void record(pk_graph graph, const Operation& operation, Device& device) {
  if (const auto* work = std::get_if<Launch>(&operation)) {
    const std::vector<pk_arg> args = work->as_args();
    device.check(
        pk_graph_add_launch(graph, work->kernel->handle.get(), &work->config, args.data(), args.size(), nullptr));
  } else if (const auto* copy = std::get_if<Copy>(&operation)) {
    const auto& [given, box, to, from] = *copy;
    device.check(pk_graph_add_copy_box(graph, to.buffer(), &to.layout, from.buffer(), &from.layout, &box));
  } else if (const auto* fill = std::get_if<Fill>(&operation)) {
    const auto& [given, box, to] = *fill;
    device.check(pk_graph_add_fill_box(graph, to.buffer(), &to.layout, &box, &given.value, given.elementSize));
  } else {
    const cudaHostNodeParams& call = std::get<Call>(operation).given;
    device.check(pk_graph_add_call(graph, call.fn, call.userData));
  }
}

}  // namespace pk::cudart
