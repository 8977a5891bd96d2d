// Neither launch may compile: each would hand a kernel the address of host memory.
#include <polykern/polykern.hpp>

void launch(const pk::Queue& queue, const pk::Kernel& kernel, std::vector<float>& values) {
  queue.launch(kernel, {1, 1}, values.data());
  queue.launch(kernel, {1, 1}, values);
}
