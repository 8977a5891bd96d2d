// Intel's own compiler takes the SPIR-V, with the traits and options that the plugin would use there.
#include "level_zero/kernels.hpp"
#include "targets/images.hpp"

namespace pk::test {
namespace {

void build_for(const std::string& gpu, const std::string& traits) {
  const std::string ocloc = intel_prefix() + "/bin/ocloc";
  for_each_image("level_zero:" + traits, [&](const format::Image& image) {
    for (const format::Kernel& kernel : image.kernels) {
      INFO(kernel.names.front());
      run_checker({intel_library_path(), ocloc, "compile", "-spirv_input", "-file", "{}", "-device", gpu, "-options",
                   "-ze-opt-greater-than-4GB-buffer-required -cl-fp32-correctly-rounded-divide-sqrt"},
                  image.codes.at(kernel.code));
    }
  });
}

TEST_CASE("every test kernel builds for a data-centre GPU") {
  build_for("pvc", "subgroup32,fma32,fma64,exact32,exact64,add32,add64");
}

TEST_CASE("every test kernel builds for an integrated GPU") {
  build_for("skl", "subgroup32,fma32,fma64,exact32,exact64");
}

}  // namespace
}  // namespace pk::test
