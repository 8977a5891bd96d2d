// The right answers: the kernels' own text, built by the host's compiler, with a fibre for each thread.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "random_kernels/generator.hpp"

namespace pk::test::random {

// Its failures, which are exceptions, are faults of the generator and not of Polykern.
class Reference {
 public:
  // Builds with $CXX, or else c++.
  explicit Reference(const std::string& source);

  // Runs the threads in two orders, and throws if that matters.
  std::vector<uint64_t> run(const Kernel& kernel) const;

 private:
  std::unique_ptr<void, int (*)(void*)> library_;
};

}  // namespace pk::test::random
