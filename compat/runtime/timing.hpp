// The synchronous and the asynchronous form of a copy or a fill.
#pragma once

#include "compat/runtime/capture.hpp"

namespace pk::cudart {

// The stream of an asynchronous call, or none.
struct Timing {
  bool is_asynchronous;
  cudaStream_t stream;
};

constexpr Timing synchronous{false, nullptr};
inline Timing on(cudaStream_t stream) { return {true, stream}; }

// As in CUDA, even a synchronous call does not wait for work that the host can't observe.
inline void perform(const StreamRef& stream, Operation operation, Timing timing, bool touches_host) {
  if (timing.is_asynchronous || !touches_host) return submit(stream, std::move(operation));
  forbid_capture(*stream);
  run(stream, operation);
  stream->synchronize();
}

inline void perform(const StreamRef& stream, const Copy& work, Timing timing) {
  if (!is_empty(work.box)) perform(stream, work, timing, work.destination.is_on_host() || work.source.is_on_host());
}

}  // namespace pk::cudart
