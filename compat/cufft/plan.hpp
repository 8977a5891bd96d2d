// What a cuFFT plan describes: the types and the layouts of a batch of transforms.
#pragma once

#include <cufft.h>

#include <optional>

#include "compat/libraries/layer.hpp"

namespace pk::cufft {

struct Types {
  cufftType key;
  pk_dtype input, output;
};

Types types_of(cufftType type);
cufftType type_between(cudaDataType input, cudaDataType output, cudaDataType execution);

// In elements of that side's type.
struct Layout {
  Shape extents;
  int64_t stride = 1, distance = 0;
};

class Plan {
 public:
  // Without layouts, the signals are contiguous.
  Plan(cufftType type, Shape lengths, int64_t batch, std::optional<std::pair<Layout, Layout>> layouts = {});

  cufftType type() const { return types_.key; }
  void run(cudaStream_t stream, const void* input, void* output, int direction) const;

 private:
  Shape shape_of(pk_dtype side) const;
  Array array_of(const Queue& queue, const void* pointer, pk_dtype side, const Layout* layout, bool in_place) const;

  Types types_;
  Shape lengths_;
  int64_t batch_;
  std::optional<std::pair<Layout, Layout>> layouts_;
};

}  // namespace pk::cufft
