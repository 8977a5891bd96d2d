// AMD's code object manager reads each kernel's argument layout, as the HIP runtime has it do.
#include <amd_comgr/amd_comgr.h>

#include <algorithm>
#include <map>

#include "targets/images.hpp"

namespace {

void succeed(amd_comgr_status_t status) { REQUIRE(status == AMD_COMGR_STATUS_SUCCESS); }

class Node {
 public:
  template <class Find, class... Arguments>
  explicit Node(Find find, Arguments... arguments) : exists_(find(arguments..., &node_) == AMD_COMGR_STATUS_SUCCESS) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() {
    if (exists_) amd_comgr_destroy_metadata(node_);
  }

  Node member(const char* key) const { return Node(amd_comgr_metadata_lookup, node_, key); }
  Node element(size_t index) const { return Node(amd_comgr_index_list_metadata, node_, index); }
  uint64_t number() const { return std::stoull(text()); }

  size_t length() const {
    size_t length = 0;
    if (exists_) succeed(amd_comgr_get_metadata_list_size(node_, &length));
    return length;
  }

  std::string text() const {
    size_t size = 0;
    succeed(amd_comgr_get_metadata_string(node_, &size, nullptr));
    std::string result(size - 1, '\0');
    succeed(amd_comgr_get_metadata_string(node_, &size, result.data()));
    return result;
  }

 private:
  amd_comgr_metadata_node_t node_{};
  bool exists_;
};

// Sizes by offset.
using Layout = std::map<uint64_t, uint64_t>;

Layout reflected_layout(const pk::format::Image& image, const pk::format::Kernel& kernel) {
  Layout layout;
  for (const auto& parameter : kernel.parameters) layout[parameter.offset] = image.types[parameter.type].size;
  for (const uint32_t offset : kernel.launch_fields) {
    if (offset != pk::format::none) layout[offset] = sizeof(uint64_t);
  }
  return layout;
}

void check_kernel(const Node& described, const pk::format::Image& image, const pk::format::Kernel& kernel) {
  CAPTURE(kernel.symbol);
  const Node arguments = described.member(".args");
  Layout layout;
  for (size_t index = 0; index < arguments.length(); ++index) {
    const Node argument = arguments.element(index);
    if (argument.member(".value_kind").text().starts_with("hidden_")) continue;
    const uint64_t offset = argument.member(".offset").number();
    layout[offset] = argument.member(".size").number();
    CHECK(offset + layout[offset] <= kernel.argument_size);
  }
  CHECK(layout == reflected_layout(image, kernel));
}

void check_image(const pk::format::Image& image, const std::string& architecture, uint64_t wave_size) {
  amd_comgr_data_t data{};
  succeed(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data));
  succeed(amd_comgr_set_data(data, image.codes.at(0).size(), image.codes[0].data()));
  const Node metadata(amd_comgr_get_data_metadata, data);
  CHECK(metadata.member("amdhsa.target").text() == "amdgcn-amd-amdhsa--" + architecture);
  const Node kernels = metadata.member("amdhsa.kernels");
  CHECK(kernels.length() == image.kernels.size());
  for (size_t index = 0; index < kernels.length(); ++index) {
    const Node described = kernels.element(index);
    const auto kernel = std::ranges::find(image.kernels, described.member(".name").text(), &pk::format::Kernel::symbol);
    REQUIRE(kernel != image.kernels.end());
    CHECK(described.member(".wavefront_size").number() == wave_size);
    check_kernel(described, image, *kernel);
  }
  succeed(amd_comgr_release_data(data));
}

void check_architecture(const std::string& architecture, uint64_t wave_size, size_t share) {
  pk::test::for_each_image("hip:" + architecture,
                           [&](const pk::format::Image& image) { check_image(image, architecture, wave_size); },
                           {share, 4});
}

}  // namespace

TEST_CASE("comgr agrees with the reflection for gfx90a") { check_architecture("gfx90a", 64, 0); }
TEST_CASE("comgr agrees with the reflection for gfx942") { check_architecture("gfx942", 64, 1); }
TEST_CASE("comgr agrees with the reflection for gfx1100") { check_architecture("gfx1100", 32, 2); }
TEST_CASE("comgr agrees with the reflection for gfx1201") { check_architecture("gfx1201", 32, 3); }
