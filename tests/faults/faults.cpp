// Each of a driver's calls fails in turn. The result is an error that says why, or the right answer; never a leak
// or a hang.
#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "faulty_plugin.hpp"
#include "support/harness.hpp"
#include "support/process.hpp"
#include "workload.hpp"

namespace pk::test {
namespace {

using Length = Fault::Length;

constexpr uint64_t mib = 1 << 20;

// A backend starts once in a process, so each fault in its start needs a copy of the plugin.
FaultyDriver& driver_of(const std::string& name) {
  static const ScratchDirectory folder;
  static std::map<std::string, FaultyDriver*> drivers;
  if (drivers.empty()) {
    for (const std::string copy : {"faulty", "stillborn", "nameless"}) {
      void* plugin = dlopen(folder.write("libpolykern_" + copy + ".so", read_file(FAULTY_PLUGIN)).c_str(), RTLD_NOW);
      drivers[copy] = *static_cast<FaultyDriver**>(dlsym(plugin, "faulty_driver"));
    }
    setenv("POLYKERN_PLUGIN_PATH", folder.path().c_str(), 1);
  }
  return *drivers.at(name);
}

// Runs `visit` under the driver's lock.
template <class Visit>
auto with_driver(Visit visit, const std::string& name = "faulty") {
  FaultyDriver& driver = driver_of(name);
  const std::lock_guard lock(driver.mutex);
  return visit(driver);
}

// Returns whether the fault before it has struck.
bool plant(const Fault& fault, const std::string& name = "faulty") {
  return with_driver(
      [&](FaultyDriver& driver) {
        driver.fault = fault;
        driver.thread = std::this_thread::get_id();
        driver.calls = 0;
        return std::exchange(driver.has_struck, false);
      },
      name);
}

Owned<pk_device> open(const char* selector) {
  driver_of("faulty");
  pk_device opened = nullptr;
  ok(pk_device_open(selector, &opened));
  return {opened, pk_device_release};
}

bool must_succeed(const std::function<pk_status()>& call) {
  ok(call());
  return true;
}

// The core keeps some events, and one queue for its own copies.
bool is_all_freed() {
  return with_driver([](FaultyDriver& driver) {
    const auto is_kept = [](const auto& live) {
      return live.second <= (live.first == "event" ? 64 : live.first == "queue" ? 1 : 0);
    };
    return std::ranges::all_of(driver.live, is_kept);
  });
}

void check_nothing_leaked(pk_device device) {
  // A callback's thread holds its queue a little longer.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  do {
    ok(pk_device_trim_pool(device));
    pk_device_wait(device);
  } while (!is_all_freed() && std::chrono::steady_clock::now() < deadline);
  with_driver([](FaultyDriver& driver) {
    std::string live;
    for (const auto& [kind, count] : driver.live) live += kind + ": " + std::to_string(count) + " ";
    REQUIRE_MESSAGE(is_all_freed(), live);
    for (const std::string& rule : std::exchange(driver.broken_rules, {})) FAIL_CHECK(rule);
  });
  pk_pool_info pool{.struct_size = sizeof pool};
  ok(pk_device_get_pool_info(device, &pool));
  CHECK((pool.used_size == 0 && pool.idle_size == 0));
}

void check_goes_on(pk_device device) {
  const uint32_t written = 77;
  uint32_t read = 0;
  pk_queue queue = nullptr;
  pk_buffer buffer = nullptr;
  ok(pk_queue_create(device, &queue));
  ok(pk_buffer_create(device, PK_MEMORY_DEVICE, 4, &buffer));
  ok(pk_buffer_write(queue, buffer, 0, &written, 4));
  ok(pk_buffer_read(queue, buffer, 0, &read, 4));
  CHECK(read == written);
  ok(pk_buffer_release(buffer));
  ok(pk_queue_release(queue));
}

// The core makes an event only when it has none to spare. This takes the timed ones.
std::vector<Owned<pk_event>> take_spare_events(pk_device device) {
  std::vector<Owned<pk_event>> taken;
  pk_queue queue = nullptr;
  ok(pk_queue_create(device, &queue));
  plant({PK_ERROR_DRIVER, Length::once, "event_create"});
  for (pk_event event = nullptr; pk_event_record(queue, &event) == PK_OK;) taken.emplace_back(event, pk_event_release);
  ok(pk_queue_release(queue));
  return taken;
}

enum class Outcome { not_reached, absorbed, reported };

// After a fault that passes, the failed call is made again, and all results must be right.
Outcome run_with(const Fault& fault) {
  INFO("call ", fault.position, " of ", fault.entry);
  const auto device = open("faulty:0");
  const auto sibling = open("faulty:1");
  int failures = 0;
  const Attempt attempt = [&](const std::function<pk_status()>& call) {
    pk_status status = call();
    if (status == PK_OK) return true;
    // Later calls may get the null handle of one that failed.
    if (failures++ == 0 || pk_status_code(status) != PK_ERROR_INVALID_HANDLE) {
      fails(status, fault.code, {"faulty: a planted fault in"});
    }
    return fault.length == Length::once && must_succeed(call);
  };
  bool has_struck = false;
  std::vector<Owned<pk_event>> hoard;
  if (fault.entry == "event_create") hoard = take_spare_events(device.get());
  plant(fault);
  run_workload(device.get(), sibling.get(), attempt, [&] {
    hoard.clear();
    check_goes_on(sibling.get());
    check_goes_on(open("cpu").get());
    // A lost device has no work left. After any other failure, only the driver can tell.
    if (fault.code == PK_ERROR_DEVICE_LOST) check_nothing_leaked(device.get());
    has_struck = plant({});
    check_nothing_leaked(device.get());
  });
  return failures != 0 ? Outcome::reported : has_struck ? Outcome::absorbed : Outcome::not_reached;
}

// Plants the fault in each call of the entry in turn. Returns how often it was reported.
int sweep(pk_code code, Length length, const std::string& entry) {
  int reports = 0;
  for (int position = 0;; ++position) {
    const Outcome outcome = run_with({code, length, entry, position});
    if (outcome == Outcome::not_reached) return reports;
    reports += outcome == Outcome::reported ? 1 : 0;
  }
}

// These are all that can fail on an open device.
constexpr std::array making_entries{"event_create",  "graph_create", "graph_launch", "kernel_create",
                                    "memory_create", "module_load",  "queue_copy",   "queue_create",
                                    "queue_fill",    "queue_import", "queue_launch", "queue_write"};
constexpr std::array other_entries{
    "device_get_native",    "device_import",       "event_elapsed",    "event_query",         "event_record",
    "event_record_all",     "event_wait",          "graph_update",     "kernel_suggest_size", "memory_import",
    "module_find_variable", "module_list_kernels", "queue_get_stream", "queue_query",         "queue_wait_event",
    "queue_wait_stream",    "stream_wait_event"};

void sweep_all(pk_code code, Length length) {
  for (const std::string entry : making_entries) CHECK_MESSAGE(sweep(code, length, entry) > 0, entry);
  for (const std::string entry : other_entries) CHECK_MESSAGE(sweep(code, length, entry) > 0, entry);
}

}  // namespace

TEST_CASE("a driver that fails as it starts is reported, and the next backend runs") {
  plant({PK_ERROR_DRIVER, Length::once, "start"}, "stillborn");
  plant({PK_ERROR_DRIVER, Length::once, "device_describe", 1}, "nameless");
  plant({PK_ERROR_OUT_OF_MEMORY, Length::lasting, "device_open"});
  pk_device none = nullptr;
  fails(pk_device_open("stillborn,nameless,faulty:0", &none), PK_ERROR_UNAVAILABLE,
        {"stillborn: a planted fault in start", "nameless: a planted fault in device_describe",
         "faulty: a planted fault in device_open"});
  check_goes_on(open("stillborn,nameless,faulty:0,faulty:1").get());
  plant({});
  check_goes_on(open("faulty:0").get());
}

TEST_CASE("any call may fail once, and then be made again") { sweep_all(PK_ERROR_DRIVER, Length::once); }
TEST_CASE("the driver may fail from any call on, and recover later") { sweep_all(PK_ERROR_DRIVER, Length::lasting); }
TEST_CASE("the device may be lost in any call") { sweep_all(PK_ERROR_DEVICE_LOST, Length::lasting); }

TEST_CASE("memory may run out in any call that makes something") {
  for (const std::string entry : making_entries) {
    CHECK_MESSAGE(sweep(PK_ERROR_OUT_OF_MEMORY, Length::lasting, entry) > 0, entry);
  }
  CHECK(sweep(PK_ERROR_OUT_OF_MEMORY, Length::once, "memory_create") == 0);
}

TEST_CASE("calls may fail on the library's own threads") {
  const auto device = open("faulty:0");
  for (const int position : {0, 1}) {
    plant({PK_ERROR_DRIVER, Length::on_other_threads, "", position});
    run_workload(device.get(), open("cpu").get(), must_succeed, [] {
      while (with_driver([](FaultyDriver& driver) { return driver.calls < 2; })) std::this_thread::yield();
    });
    CHECK(plant({}));
    check_nothing_leaked(device.get());
  }
}

TEST_CASE("idle memory goes back before a queue, a module, a kernel or a wrapping is refused for want of it") {
  const auto device = open("faulty:0");
  const auto set_free_size = [](uint64_t size) { with_driver([&](FaultyDriver& driver) { driver.free_size = size; }); };
  const auto on_full_card = [&](const std::function<pk_status()>& call) {
    pk_buffer idle = nullptr;
    ok(pk_buffer_create(device.get(), PK_MEMORY_DEVICE, 8 * mib, &idle));
    ok(pk_buffer_release(idle));
    set_free_size(0);
    pk_status status = call();
    set_free_size(uint64_t{1} << 40);
    ok(status);
  };
  pk_queue queue = nullptr;
  pk_module module = nullptr;
  pk_kernel kernel = nullptr;
  pk_buffer wrapped = nullptr;
  uint32_t word = 0;
  on_full_card([&] { return pk_queue_create(device.get(), &queue); });
  on_full_card([&] { return pk_module_from_source(device.get(), "__global__ void idle() {}", nullptr, &module); });
  on_full_card([&] { return pk_module_get_kernel(module, "idle", &kernel); });
  on_full_card([&] { return pk_buffer_wrap(device.get(), &word, sizeof word, &wrapped); });
  for (pk_status status :
       {pk_buffer_release(wrapped), pk_kernel_release(kernel), pk_module_release(module), pk_queue_release(queue)}) {
    ok(status);
  }
  check_nothing_leaked(device.get());
}

}  // namespace pk::test
