#include "targets/images.hpp"

namespace pk::test {

TEST_CASE("ptxas assembles every test kernel") {
  for_each_image("cuda:sm_90", [](const format::Image& image) {
    // Its optimiser takes most of its time, and finds no errors.
    run_checker({POLYKERN_PTXAS, "--gpu-name=sm_90", "--opt-level=0", "{}"}, image.codes.at(0));
  });
}

}  // namespace pk::test
