// How kernels tell the host of the matrices that they could not handle.
#pragma once

#include "array/ops/linalg/matrices.hpp"

namespace pk::array::linalg {

enum class Trouble : uint8_t { singular, indefinite, no_spectrum };

class Verdicts {
 public:
  // With `raises`, call finish() before anything else uses the queue's readback memory.
  Verdicts(Context& context, const Batch& batch, bool raises);

  // For team.cuh's Report. The second has no storage unless a failure raises.
  const Array& codes() const { return codes_; }
  const Array& any_failed() const { return any_failed_; }

  // For matrices without elements, which no kernel sees.
  void pass_all() const;

  // Gives the codes in the batch's shape; or waits, and fails for the first that is not 0.
  Array finish(Trouble trouble) const;

 private:
  Context& context_;
  const Batch& batch_;
  Array codes_, any_failed_;
};

}  // namespace pk::array::linalg
