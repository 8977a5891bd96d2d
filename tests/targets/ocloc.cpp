// Intel's own compiler takes the SPIR-V, with the traits and options that the plugin would use there.
#include "level_zero/kernels.hpp"
#include "targets/images.hpp"

namespace pk::test {
namespace {

// Known failures. Version 1.0.12504 of Intel's compiler crashes on these two for pvc, where they switch on
// a 64-bit remainder. They are valid, build for skl, and give the right results on the rig.
bool crashes_compiler(const std::string& gpu, const std::string& kernel) {
  return gpu == "pvc" && (kernel == "call_switches" || kernel == "call_state_machine");
}

void build_for(const std::string& gpu, const std::string& traits, size_t share) {
  const std::string ocloc = intel_prefix() + "/bin/ocloc";
  for_each_image(
      "level_zero:" + traits,
      [&](const format::Image& image) {
        for (const format::Kernel& kernel : image.kernels) {
          INFO(kernel.names.front());
          std::vector<std::string> command{
              ocloc,   "compile",  "-spirv_input",
              "-file", "{}",       "-device",
              gpu,     "-options", "-ze-opt-greater-than-4GB-buffer-required -cl-fp32-correctly-rounded-divide-sqrt"};
          // A known failure must still fail, so that the list can't go stale.
          if (crashes_compiler(gpu, kernel.names.front()))
            command.insert(command.begin(), {"sh", "-c", "! \"$@\"", "sh"});
          command.insert(command.begin(), intel_library_path());
          run_checker(command, image.codes.at(kernel.code));
        }
      },
      {share, 4});
}

TEST_CASE("the test kernels build for a data-centre GPU") {
  build_for("pvc", "subgroup32,fma32,fma64,exact32,exact64,add32,add64", 0);
}

TEST_CASE("the test kernels build for an integrated GPU") {
  build_for("skl", "subgroup32,fma32,fma64,exact32,exact64", 1);
}

}  // namespace
}  // namespace pk::test
