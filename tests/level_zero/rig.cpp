// The test driver does show the mistakes that it is there to show.
#include "kernels.hpp"
#include "level_zero/context.hpp"

namespace pk::level_zero {
namespace {

Adapter first_adapter() {
  load_api();
  PK_ZE(zeInit, 0);
  uint32_t count = 1;
  ze_driver_handle_t driver = nullptr;
  ze_device_handle_t device = nullptr;
  PK_ZE(zeDriverGet, &count, &driver);
  PK_ZE(zeDeviceGet, driver, &count, &device);
  return {driver, device};
}

struct Fixture {
  void fill(const Owned<ze_command_list_handle_t>& on, uint32_t value, size_t size = 4) const {
    PK_ZE(zeCommandListAppendMemoryFill, on.get(), word.get(), &value, 4, size, nullptr, 0, nullptr);
  }

  uint32_t finish(const Owned<ze_command_list_handle_t>& on) {
    const auto marker = context.take_marker();
    PK_ZE(zeCommandListAppendBarrier, on.get(), marker->event.get(), 0, nullptr);
    marker->wait();
    return *static_cast<uint32_t*>(word.get());
  }

  Adapter adapter = first_adapter();
  Context context{adapter};
  Allocation word = context.allocate(PK_MEMORY_PINNED, 8);
  Owned<ze_command_list_handle_t> list = context.create_list();
};

TEST_CASE_FIXTURE(Fixture, "the rig runs commands that no barrier orders last to first") {
  // A wait holds both back, however slowly this thread runs.
  const auto gate = context.take_marker();
  ze_event_handle_t event = gate->event.get();
  PK_ZE(zeCommandListAppendWaitOnEvents, list.get(), 1, &event);
  fill(list, 1);
  fill(list, 2);
  const auto other = context.create_list();
  PK_ZE(zeCommandListAppendBarrier, other.get(), event, 0, nullptr);
  CHECK(finish(list) == 1);
}

TEST_CASE_FIXTURE(Fixture, "mistakes" * doctest::skip()) {
  const auto gate = context.take_marker();
  ze_event_handle_t event = gate->event.get();
  PK_ZE(zeCommandListAppendWaitOnEvents, list.get(), 1, &event);
  fill(list, 1);
  CHECK(api.zeMemFree(context.handle(), word.get()) != ZE_RESULT_SUCCESS);
  CHECK(api.zeEventHostReset(event) != ZE_RESULT_SUCCESS);
  CHECK(api.zeCommandListDestroy(list.get()) != ZE_RESULT_SUCCESS);
  CHECK_THROWS(fill(list, 1, 12));
  ze_device_compute_properties_t untyped{};
  CHECK(api.zeDeviceGetComputeProperties(adapter.device, &untyped) != ZE_RESULT_SUCCESS);
  const auto other = context.create_list();
  PK_ZE(zeCommandListAppendBarrier, other.get(), event, 0, nullptr);
  finish(list);
}

TEST_CASE("the rig complains of broken rules") {
  const test::ScratchDirectory scratch;
  test::check_alone("mistakes", {"POLYKERN_RIG_COMPLAINTS=" + scratch.write("complaints", "")});
  const std::string complaints = scratch.read("complaints");
  for (const char* part : {"freed before", "event is reset", "list is destroyed", "not inside", "stype"}) {
    CHECK_MESSAGE(complaints.find(part) != std::string::npos, complaints);
  }
}

}  // namespace
}  // namespace pk::level_zero
