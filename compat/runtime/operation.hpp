// The kinds of work, checked and ready either to run on a stream or to be a graph's node.
#pragma once

#include <variant>

#include "compat/runtime/module.hpp"
#include "compat/runtime/stream.hpp"

namespace pk::cudart {

struct Array;
struct Graph;

// Fails as CUDA does for a shape that the kernel can't run.
pk_launch_config configure(const Kernel& kernel, dim3 grid, dim3 block, size_t shared_size);

// Fails as CUDA does for a cooperative grid whose blocks can't all run at once.
void set_cooperative(const Kernel& kernel, pk_launch_config& config, bool is_cooperative);
inline bool is_cooperative(const pk_launch_config& config) { return (config.flags & PK_LAUNCH_COOPERATIVE) != 0; }

// `arguments` has a pointer to each parameter's value.
void launch(Stream& stream, const Kernel& kernel, const pk_launch_config& config, void** arguments);

// A launch that keeps its own copy of the arguments.
struct Launch {
  Launch(std::shared_ptr<Kernel> function, const pk_launch_config& shape, void** arguments);
  Launch(const cudaKernelNodeParams& given, Device& device);

  // A node keeps its attributes when it gets new parameters.
  void keep_attributes_of(const Launch& before) { set_cooperative(*kernel, config, is_cooperative(before.config)); }
  cudaKernelNodeParams describe() const;
  std::vector<pk_arg> as_args() const;

  struct Values {
    std::vector<std::string> bytes;
    std::vector<void*> pointers;
  };

  std::shared_ptr<Kernel> kernel;
  pk_launch_config config;
  std::shared_ptr<Values> values;
};

// A box of bytes that has been checked against its allocation.
struct Place {
  Place() = default;
  Place(const cudaPitchedPtr& pointer, const cudaPos& position, const pk_box& box, Side side, const Device& preferred);
  Place(const Array& array, const cudaPos& position, const pk_box& box);

  bool is_pageable() const { return allocation == nullptr; }
  bool is_on_host() const { return is_pageable() || allocation->is_on_host(); }
  bool is_of(const Device& device) const { return !is_pageable() && &allocation->device == &device; }
  pk_buffer buffer() const { return allocation->buffer.get(); }

  AllocationRef allocation;
  char* host = nullptr;  // of pageable memory, the start from which the layout counts
  pk_box_layout layout{};
};

struct Copy {
  // What the width, and x in an array, count when a CUDA array takes part.
  enum class Unit { texels, bytes };

  Copy(const cudaMemcpy3DParms& parameters, const Device& destination_device, const Device& source_device,
       Unit unit = Unit::texels);
  Copy(const cudaMemcpy3DParms& parameters, const Device& device) : Copy(parameters, device, device) {}

  cudaMemcpy3DParms given;
  pk_box box;
  Place destination, source;
};

cudaMemcpy3DParms linear_copy(void* destination, const void* source, size_t size, cudaMemcpyKind kind);

struct Fill {
  Fill(const cudaPitchedPtr& pointer, const cudaExtent& extent, unsigned value, unsigned size, const Device& device);
  Fill(const cudaMemsetParams& parameters, const Device& device);

  cudaMemsetParams given;
  pk_box box;
  Place destination;
};

struct Call {
  explicit Call(const cudaHostNodeParams& parameters);

  cudaHostNodeParams given;
};

struct Nothing {};

struct Child {
  std::shared_ptr<Graph> graph;
};

struct Conditional {
  AllocationRef condition;
  cudaGraphConditionalNodeType type;
  std::vector<cudaGraph_t> bodies;  // which the node owns
};

struct WaitForEvent {
  std::shared_ptr<Event> event;
};

struct RecordEvent {
  std::shared_ptr<Event> event;
};

// The graph holds the memory for all its launches. These two only begin and end the pointer's validity.
struct Allocate {
  AllocationRef allocation;
};

struct Free {
  AllocationRef allocation;
};

using Operation =
    std::variant<Nothing, Launch, Copy, Fill, Call, Child, Conditional, WaitForEvent, RecordEvent, Allocate, Free>;

inline bool is_empty(const pk_box& box) { return box.width == 0 || box.rows == 0 || box.layers == 0; }

cudaGraphNodeType type_of(const Operation& operation);

// A node's own graphs are the caller's to run.
void run(const StreamRef& stream, const Operation& operation);

// Whether the core's graphs can hold it.
bool is_recordable(const Operation& operation, const Device& device);
void record(pk_graph graph, const Operation& operation, Device& device);

}  // namespace pk::cudart
