// Fork, exit, the log and the trace.
#include <sys/resource.h>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "child.hpp"

namespace pk::test {
namespace {

using namespace runtime;

bool counts_up(pk_queue on) {
  constexpr uint32_t count = 64'000;
  const auto buffer = make_buffer(count * sizeof(uint32_t));
  enqueue(on, kernels().kernel("iota").get(), {count / 256, 256}, buffer.get());
  // Polling leaves the work to the plugin's threads.
  while (pk_queue_wait_for(on, 1'000'000) != PK_OK) {
  }
  return read_word(on, buffer.get(), count - 1) == count - 1;
}

bool fails_with(pk_status status, std::string_view part) { return contains(pk_status_message(status), part); }

}  // namespace

TEST_CASE("the CPU works in a forked child, on the parent's objects and on new ones") {
  CHECK(counts_up(queue()));
  const Buffer<uint32_t> out(1);
  enqueue(queue(), "slow_set", out, 3U, slow);
  CHECK(holds_after_fork([&] {
    const Module module(kernel_source);
    return out.read()[0] == 3 && counts_up(queue()) && counts_up(make_queue().get()) &&
           pk_device_trim_pool(device()) == PK_OK;
  }));
  CHECK(counts_up(queue()));
}

TEST_CASE("a fork while other threads launch leaves no lock held") {
  kernels();
  std::atomic<bool> forking = true;
  on_threads(3, [&](uint32_t thread) {
    while (thread != 0 && forking) CHECK(counts_up(make_queue().get()));
    for (int round = 0; thread == 0 && round < 20; ++round) {
      CHECK(holds_after_fork([] { return counts_up(make_queue().get()) && pk_device_wait(device()) == PK_OK; }));
    }
    forking = false;
  });
}

TEST_CASE("a child that was forked in the middle of a kernel gets an error") {
  const auto held = make_buffer(4);
  Gate gate;
  gate.close(queue(), held.get());
  CHECK(holds_after_fork([] { return fails_with(pk_queue_wait(queue()), "forked"); }));
}

TEST_CASE("a forked child gets a prompt error from a GPU, and may release its objects") {
  if (passed_with_plugins({{"gpu", ""}})) return;
  CHECK(counts_up(queue()));
  auto buffer = make_buffer(4);
  CHECK(holds_after_fork([&] {
    state_of("gpu")->shut_down = true;
    pk_device unopened = nullptr;
    pk_buffer unmade = nullptr;
    return fails_with(pk_queue_wait(queue()), "forked") && fails_with(pk_device_open("gpu", &unopened), "forked") &&
           fails_with(pk_buffer_create(device(), PK_MEMORY_DEVICE, 4, &unmade), "forked") &&
           pk_buffer_release(buffer.release()) == PK_OK && pk_queue_release(queue()) == PK_OK;
  }));
  CHECK(counts_up(queue()));
}

TEST_CASE("exit keeps its status while threads and static objects release and work is in flight") {
  constexpr int status = 7;
  if (!is_child()) {
    const ScratchDirectory folder;
    folder.write("libpolykern_gpu.so", read_file(TEST_PLUGIN));
    for (const std::string backend : {"cpu", "gpu", "gpu", "gpu"}) {
      CHECK(run_child({"POLYKERN_PLUGIN_PATH=" + folder.path(), "POLYKERN_BACKEND=" + backend}).status == status);
    }
    return;
  }
  // Made before the driver starts, so destroyed after it has shut down.
  static struct Static {
    ~Static() {
      buffer.reset();
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    Owned<pk_buffer> buffer{nullptr, pk_buffer_release};
  } late;
  ok(pk_device_set_pool_limit(device(), 0));
  late.buffer = make_buffer(1 << 20);
  enqueue(queue(), "slow_set", late.buffer.get(), 1U, slow);
  for (int thread = 0; thread < 3; ++thread) {
    std::thread([own = open_device(nullptr).release()] {
      for (pk_buffer buffer = nullptr; pk_buffer_create(own, PK_MEMORY_DEVICE, 1 << 20, &buffer) == PK_OK;) {
        pk_buffer_release(buffer);
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
      pk_device_release(own);
    }).detach();
  }
  std::exit(status);
}

TEST_CASE("the library prints only a kernel's output, unless it is asked for a log") {
  if (is_child()) {
    const auto own = make_queue();
    enqueue(own.get(), "say", 1234U);
    ok(pk_queue_wait(own.get()));
    return fails(pk_queue_wait(nullptr), PK_ERROR_INVALID_HANDLE);
  }
  const ProcessResult quiet = run_child({"POLYKERN_LOG="});
  CHECK(contains(quiet.output, "1234;"));
  CHECK(quiet.errors.empty());
  const ProcessResult logged = run_child({"POLYKERN_LOG=1"});
  CHECK(contains(logged.errors, "polykern: cpu:0: opened"));
  CHECK(contains(logged.errors, "pk_queue_wait failed"));
}

TEST_CASE("a trace has compiles, copies and kernels by name") {
  const std::string name = "odd \"name\"\\\xff.cu";
  if (is_child()) {
    const pk_source source{name.c_str(), kernel_source};
    pk_module handle = nullptr;
    ok(pk_module_link(device(), &source, 1, nullptr, &handle));
    const Module module(handle);
    const Buffer<uint32_t> out(25);
    const auto graph = make_graph();
    ok(pk_graph_add_copy(graph.get(), out.get(), 0, out.get(), 8, 8));
    ok(pk_graph_launch(queue(), graph.get()));
    for (int round = 0; round < 200; ++round) enqueue(queue(), module.kernel("add").get(), {1, 1}, out, 1U);
    enqueue(make_queue().get(), module.kernel("slow_set").get(), {1, 1}, out, 1U, slow);
    return;
  }
  const ScratchDirectory folder;
  passed_in_child({"POLYKERN_TRACE=" + folder.path() + "/trace.json", "POLYKERN_CACHE_DIR=" + folder.path()});
  std::map<std::string, std::vector<nlohmann::json>> events;
  for (const auto& event : nlohmann::json::parse(folder.read("trace.json"))) events[event.at("name")].push_back(event);
  REQUIRE(events["add"].size() == 200);
  REQUIRE(events["slow_set"].size() == 1);
  CHECK(events["compile odd \"name\"\\\uFFFD.cu"].size() == 1);
  CHECK(events["upload"].at(0)["args"]["bytes"] == 100);
  CHECK(events["copy"].size() == 1);
  CHECK(events["thread_name"].size() == 2);
  CHECK(events["slow_set"][0]["dur"] > 0);
  CHECK(events["slow_set"][0]["tid"] != events["add"][0]["tid"]);
  CHECK(events["add"].back()["ts"] > events["add"].front()["ts"]);
}

TEST_CASE("a trace replaces an older file only if it is written whole") {
  if (is_child()) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{std::stoul(std::getenv("LIMIT")), RLIM_INFINITY};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    for (int round = 0; round < 1000; ++round) ok(pk_queue_wait(queue()));
    return;
  }
  const ScratchDirectory folder;
  const auto trace = [&](const std::string& limit) {
    passed_in_child({"POLYKERN_TRACE=" + folder.path() + "/trace.json", "LIMIT=" + limit});
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
    return folder.read("trace.json");
  };
  CHECK(nlohmann::json::parse(trace("20000")).size() < 1000);
  const std::string whole = trace("10000000");
  CHECK(nlohmann::json::parse(whole).size() >= 1000);
  CHECK((trace("20000") == whole));
}

}  // namespace pk::test
