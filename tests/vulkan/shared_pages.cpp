// The second mapping under unified memory, which lavapipe never needs: its addresses are the host's.
#include "vulkan/shared_pages.hpp"

#include <doctest/doctest.h>

namespace pk::vulkan {
namespace {

TEST_CASE("shared pages appear at a free address, and leave a taken one alone") {
  constexpr uint64_t size = 1 << 20;
  void* const place = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(place != MAP_FAILED);
  const auto address = reinterpret_cast<uintptr_t>(place);
  auto* const second = static_cast<volatile std::byte*>(place);
  second[0] = std::byte{1};

  auto pages = std::make_unique<SharedPages>(size);
  volatile std::byte* const first = pages->data();
  CHECK(!pages->appear_at(address));
  CHECK(!pages->appear_at(0xffff'8001'0000'0000));
  CHECK((second[0] == std::byte{1}));

  munmap(place, size);
  REQUIRE(pages->appear_at(address));
  first[0] = std::byte{2};
  second[size - 1] = std::byte{3};
  CHECK((second[0] == std::byte{2}));
  CHECK((first[size - 1] == std::byte{3}));

  pages.reset();
  CHECK(msync(place, size, MS_ASYNC) != 0);
}

}  // namespace
}  // namespace pk::vulkan
