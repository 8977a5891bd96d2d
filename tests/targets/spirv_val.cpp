// A target without traits takes each emulated path, and one with all of them each native path.
#include "targets/images.hpp"

namespace pk::test {
namespace {

const std::string common_traits = "subgroup32,fma32,fma64,exact32,exact64,add32,add64,exit";

void validate(const std::string& target, const std::vector<std::string>& command, size_t share) {
  for_each_image(target,
                 [&](const format::Image& image) {
                   for (const format::Kernel& kernel : image.kernels) {
                     INFO(kernel.names.front());
                     run_checker(command, image.codes.at(kernel.code));
                   }
                 },
                 {share, 4});
}

TEST_CASE("the test kernels are valid SPIR-V for Vulkan") {
  const std::string traits =
      common_traits +
      ",push256,reconverge,special16,special32,special64,denormal16,denormal32,denormal64,nearest,shared64"
      ",uniforms,ordered,narrow";
  const std::vector<std::string> command{"spirv-val", "--target-env", "vulkan1.2", "--uniform-buffer-standard-layout",
                                         "{}"};
  validate("vulkan", command, 0);
  validate("vulkan:" + traits, command, 1);
}

TEST_CASE("the test kernels are valid SPIR-V for Level Zero") {
  const std::vector<std::string> command{"spirv-val", "--target-env", "spv1.3", "{}"};
  validate("level_zero", command, 2);
  validate("level_zero:" + common_traits, command, 3);
}

}  // namespace
}  // namespace pk::test
