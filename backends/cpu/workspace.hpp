// The memory that a thread needs to run kernels.
#pragma once

#include <polykern/cpu_kernel.h>

#include <cstddef>
#include <functional>

namespace pk::cpu {

inline constexpr size_t kernel_stack_size = PK_CPU_STACK_SIZE;

// Pages that take up memory only once they are touched.
class Pages {
 public:
  Pages() = default;
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  // Makes room for `size` bytes, and may drop the contents. Null if memory has run out.
  std::byte* reserve(size_t size);

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

// Calls `body` as a worker would run it: on a large stack, in the default floating-point mode. The
// host's thread may have neither.
void run_as_worker(const std::function<void(Pages& workspace)>& body);

}  // namespace pk::cpu
