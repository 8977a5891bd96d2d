// A peer whose kernels are loops in this process, which OpenMP spreads over the cores.
#pragma once

#include <cstring>
#include <map>

#include "runtime.hpp"

namespace pk::bench {

class HostArguments {
 public:
  explicit HostArguments(std::vector<Argument> arguments) : arguments_(std::move(arguments)) {}

  template <class Scalar = int>
  Scalar value(size_t index) const {
    Scalar result;
    std::memcpy(&result, arguments_[index].bytes(), sizeof result);
    return result;
  }

  template <class Element = float>
  Element* array(size_t index) const {
    return static_cast<Element*>(arguments_[index].memory.get());
  }

 private:
  std::vector<Argument> arguments_;
};

// By the kernels' names.
using HostLoops = std::map<std::string, void (*)(const HostArguments&)>;

std::unique_ptr<Runtime> open_host_loops(std::string name, HostLoops loops);

// Calls `work(first, end)` for each span of [0, count), on whichever core is free.
void share_out(int count, int span, const std::function<void(int, int)>& work);

}  // namespace pk::bench
