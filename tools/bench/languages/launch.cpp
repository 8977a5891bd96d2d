#include <polykern/polykern.hpp>

#include "measure.h"

namespace {

struct Job {
  pk::Device device;
  pk::Queue queue{device};
  pk::Kernel kernel = pk::Module::from_source(device, measured_source()).kernel("saxpy");
  pk::Buffer<float> x{device, 32}, y{device, 32};
};

void batch(void* data, int32_t count) {
  Job& job = *static_cast<Job*>(data);
  for (int32_t index = 0; index < count; ++index) job.queue.launch(job.kernel, {1, 32}, 2.0F, job.x, job.y, 32);
}

}  // namespace

int main() {
  Job job;
  job.queue.fill(job.x, 0.0F);
  job.queue.fill(job.y, 0.0F);
  measure("C++", job.queue.get(), batch, &job);
}
