// Each step gives the same result if it is repeated after it failed halfway.
#include "workload.hpp"

#include <polykern/interop.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "support/harness.hpp"

namespace pk::test {
namespace {

using Words = std::vector<uint32_t>;

constexpr const char* source = R"(
#include <polykern/kernel.h>
__device__ unsigned offset = 5;
__global__ void add(pk::slice<unsigned> out, const unsigned* in, unsigned value) {
  out[0] = *in + value + offset;
  if (value == 1) printf("one");
})";

// Enough for a transfer in several pieces.
constexpr size_t word_count = 80'000;
constexpr uint64_t large_size = word_count * sizeof(uint32_t);

class Workload {
 public:
  Workload(pk_device device, pk_device other, const Attempt& attempt)
      : device_(device), other_(other), attempt_(attempt) {}

  void run() {
    const pk_queue_options options{
        .struct_size = sizeof options,
        .output = [](void* kept, const char* text, uint64_t) { static_cast<std::string*>(kept)->append(text); },
        .output_user_data = &output_};
    first_ = make(pk_queue_release, pk_queue_create_with, device_, &options);
    second_ = make(pk_queue_release, pk_queue_import, device_, PK_STREAM_DEFAULT, nullptr);
    large_ = make(pk_buffer_release, pk_buffer_create, device_, PK_MEMORY_DEVICE, large_size);
    small_ = make(pk_buffer_release, pk_buffer_create, device_, PK_MEMORY_PINNED, 32);
    module_ = make(pk_module_release, pk_module_from_source, device_, source, nullptr);
    add_ = make(pk_kernel_release, pk_module_get_kernel, module_, "add");
    transfer();
    launch();
    replay();
    load_native();
    share();
    step(pk_device_wait, device_);
    launch_add(second_, 9);
    for (const auto& release : releases_) ok(release());
  }

  int callbacks_due() const { return callbacks_due_; }

 private:
  template <class Function, class... Arguments>
  bool step(Function function, Arguments... arguments) {
    const bool succeeded = attempt_([&] { return function(arguments...); });
    is_intact_ = is_intact_ && succeeded;
    return succeeded;
  }

  template <class Handle, class Function, class... Arguments>
  Handle make(pk_status (*release)(Handle), Function function, Arguments... arguments) {
    Handle handle = nullptr;
    const bool succeeded = step(function, arguments..., &handle);
    REQUIRE(succeeded == (handle != nullptr));
    releases_.emplace_back([=] { return release(handle); });
    return handle;
  }

  void expect(pk_queue queue, pk_buffer buffer, const Words& expected) {
    Words found(expected.size());
    step(pk_buffer_read, queue, buffer, 0, found.data(), found.size() * sizeof(uint32_t));
    if (is_intact_) CHECK((found == expected));
  }

  std::array<pk_arg, 3> add_arguments(uint32_t value) const {
    return {pk_arg_buffer(small_), pk_arg_buffer(large_), pk_arg_u32(value)};
  }

  void launch_add(pk_queue queue, uint32_t value) {
    step(pk_launch, queue, add_, &config_, add_arguments(value).data(), 3);
  }

  void transfer() {
    Words words(word_count);
    std::iota(words.begin(), words.end(), 100);
    pk_buffer elsewhere = make(pk_buffer_release, pk_buffer_create, other_, PK_MEMORY_DEVICE, large_size);
    step(pk_buffer_write, first_, large_, 0, words.data(), large_size);
    step(pk_buffer_copy, second_, elsewhere, 0, large_, 0, large_size);
    step(pk_buffer_fill, first_, large_, 0, 64, words.data() + 8, 16);
    step(pk_buffer_copy, second_, large_, 0, elsewhere, 0, large_size);
    expect(first_, large_, words);
    step(pk_buffer_write, second_, large_, 0, words.data() + 100, 4);
  }

  void launch() {
    uint32_t threads = 0;
    uint32_t blocks = 0;
    double seconds = 0;
    step(pk_kernel_suggest_size, add_, 0, &threads, &blocks);
    pk_event start = make(pk_event_release, pk_event_record, first_);
    launch_add(first_, 1);
    pk_event end = make(pk_event_release, pk_event_record, first_);
    const pk_host_callback notify = [](void* due, pk_status) { --*static_cast<std::atomic<int>*>(due); };
    if (step(pk_queue_notify, first_, notify, &callbacks_due_)) ++callbacks_due_;
    step(pk_queue_wait_event, second_, end);
    step(pk_event_elapsed, start, end, &seconds);
    expect(second_, small_, {206});
    step(pk_queue_wait, first_);
    if (is_intact_) CHECK(output_ == "one");
  }

  void replay() {
    const uint32_t pattern = 30;
    uint32_t position = 0;
    pk_graph graph = make(pk_graph_release, pk_graph_create, device_);
    step(pk_graph_add_fill, graph, large_, 0, 4, &pattern, 4);
    step(pk_graph_add_launch, graph, add_, &config_, add_arguments(2).data(), 3, &position);
    step(pk_graph_add_copy, graph, small_, 4, small_, 0, 4);
    step(pk_graph_launch, first_, graph);
    expect(second_, small_, {37, 37});
    if (is_intact_) step(pk_graph_set_args, graph, position, add_arguments(3).data(), 3);
    step(pk_graph_launch, first_, graph);
    step(pk_graph_launch, second_, graph);
    expect(first_, small_, {38, 38});
  }

  void load_native() {
    pk_blob code = make(pk_blob_release, pk_module_get_code, module_, PK_FORMAT_NATIVE);
    const void* data = nullptr;
    uint64_t size = 0;
    step(pk_blob_get_data, code, &data, &size);
    if (data == nullptr) return;
    pk_module native = make(pk_module_release, pk_module_from_native, device_, data, size);
    step([&] {
      pk_buffer absent = nullptr;
      pk_status status = pk_module_get_variable(native, "absent", &absent);
      return pk_status_code(status) == PK_ERROR_NOT_FOUND ? PK_OK : status;
    });
  }

  pk_buffer borrow(uint32_t* word, uint64_t flags) {
    const pk_release_callback release = [](void* due) { --*static_cast<std::atomic<int>*>(due); };
    const pk_borrowed_memory memory{sizeof memory, flags,          reinterpret_cast<uintptr_t>(word), 4,
                                    release,       &callbacks_due_};
    pk_buffer buffer = make(pk_buffer_release, pk_buffer_import, first_, &memory);
    if (buffer != nullptr) ++callbacks_due_;
    return buffer;
  }

  void share() {
    pk_native_device native{.struct_size = sizeof native};
    pk_stream stream = 0;
    uint64_t address = 0;
    step(pk_device_get_native, device_, &native);
    make(pk_device_release, pk_device_import, "faulty", &native);
    step(pk_queue_get_stream, first_, &stream);
    step(pk_queue_wait_stream, second_, stream);
    pk_buffer on_host = borrow(host_.data(), PK_SHARE_HOST);
    pk_buffer on_device = borrow(&host_[1], 0);
    pk_buffer wrapped = make(pk_buffer_release, pk_buffer_wrap, device_, &host_[2], 4);
    launch_add(first_, 4);
    // The first is handed over on the stream. The second may come from a fault, so the host waits for it.
    make(pk_buffer_release, pk_buffer_export, first_, wrapped, stream, 0, &address);
    make(pk_buffer_release, pk_buffer_export, first_, small_, stream, 0, &address);
    step(pk_buffer_copy, second_, on_host, 0, small_, 0, 4);
    step(pk_buffer_copy, first_, on_device, 0, on_host, 0, 4);
    step(pk_buffer_copy, second_, wrapped, 0, on_device, 0, 4);
    expect(first_, wrapped, {39});
  }

  pk_device device_;
  pk_device other_;
  const Attempt& attempt_;
  bool is_intact_ = true;
  std::vector<std::function<pk_status()>> releases_;
  std::atomic<int> callbacks_due_{0};
  std::string output_;
  std::array<uint32_t, 3> host_{};

  pk_launch_config config_ = pk_launch_config_1d(1, 1);
  pk_queue first_ = nullptr;
  pk_queue second_ = nullptr;
  pk_buffer large_ = nullptr;
  pk_buffer small_ = nullptr;
  pk_module module_ = nullptr;
  pk_kernel add_ = nullptr;
};

}  // namespace

void run_workload(pk_device device, pk_device other, const Attempt& attempt, const std::function<void()>& clean_up) {
  Workload workload(device, other, attempt);
  workload.run();
  clean_up();
  while (workload.callbacks_due() > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  CHECK(workload.callbacks_due() == 0);
}

}  // namespace pk::test
