// Runs a kernel from the bundle that CMake built into this program.
#include <cstdio>
#include <polykern/polykern.hpp>

#include "kernels.h"

int main() try {
  const pk::Device device;
  const pk::Queue queue(device);
  const auto module = pk::Module::from_bundle(device, kernels_data, kernels_size);

  const auto pixels = queue.upload(std::vector<unsigned char>{0, 60, 120, 180});
  queue.launch(module.kernel("brighten<unsigned char>"), {1, 32}, pixels);

  std::printf("%s:", device.info().backend);
  for (const int pixel : queue.read(pixels)) std::printf(" %d", pixel);
  std::printf("\n");
} catch (const pk::Error& error) {
  std::fprintf(stderr, "brighten: %s\n", error.what());
  return 1;
}
