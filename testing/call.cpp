#include "testing/call.hpp"

#include <map>

#include "support/process.hpp"

namespace pk::testing {
namespace {

struct Collector {
  pk_queue queue;
  std::vector<std::pair<size_t, View>> watched;
  std::mutex mutex;
  std::vector<Result> results;
};

// The calls whose callbacks are running, under Lock::test_calls. Any other pointer may be stale, and is not followed.
using RunningCalls = std::map<const pk_test_call*, std::shared_ptr<Collector>>;

std::shared_ptr<Collector> collector_of(const pk_test_call* call) {
  const std::lock_guard lock(global_mutex(Lock::test_calls));
  const auto found = immortal<RunningCalls>().find(call);
  if (found == immortal<RunningCalls>().end())
    fail(PK_ERROR_INVALID_HANDLE, "`call` is not running; pass the pointer that the callback got");
  return found->second;
}

class Running {
 public:
  Running(const pk_test_call& call, std::shared_ptr<Collector> collector) : call_(call) {
    const std::lock_guard lock(global_mutex(Lock::test_calls));
    immortal<RunningCalls>()[&call] = std::move(collector);
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() {
    const std::lock_guard lock(global_mutex(Lock::test_calls));
    immortal<RunningCalls>().erase(&call_);
  }

 private:
  const pk_test_call& call_;
};

}  // namespace

std::vector<Result> invoke(pk_test_callback callback, void* user_data, pk_test_call call, const Instance& args,
                           std::span<const pk_value> watched) {
  call.struct_size = sizeof call;
  call.args = args.values.data();
  call.arg_count = static_cast<uint32_t>(args.values.size());
  const auto collector = std::make_shared<Collector>(call.queue);
  for (size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].kind == PK_VALUE_ARRAY) collector->watched.emplace_back(index, View(watched[index].array));
  }

  const Running running(call, collector);
  const pk_status status = callback(user_data, &call);
  // Also after a failure, so that a kernel's fault is not laid to the next call.
  const pk_status late = pk_queue_wait(call.queue);
  if (status != PK_OK || late != PK_OK) throw FinalStatus(status != PK_OK ? status : late);
  const std::lock_guard lock(collector->mutex);
  return std::move(collector->results);
}

std::vector<std::string> names_of(std::span<const pk_test_arg> args) {
  std::vector<std::string> names;
  for (const pk_test_arg& arg : args) {
    names.push_back(arg.name != nullptr ? arg.name : text("argument {}", names.size()));
    if (arg.flags != 0 && arg.flags != PK_TEST_CONSTANT && arg.flags != PK_TEST_WRITTEN) {
      fail(PK_ERROR_INVALID_ARGUMENT, "{} has the flags {}; it may be constant or written", names.back(), arg.flags);
    }
  }
  return names;
}

}  // namespace pk::testing

using namespace pk::testing;

pk_status pk_test_return(const pk_test_call* call, const char* name, const pk_value* value) {
  return named_guard(__func__, [&] {
    const auto collector = collector_of(call);
    Result result{{collector->queue, *required(value, "value")}};
    if (result.is_array() && !collector->watched.empty()) {
      const View view(value->array);
      for (const auto& [index, other] : collector->watched) {
        if (other == view) result.aliases.push_back(index);
      }
    }
    const std::lock_guard lock(collector->mutex);
    result.name = name != nullptr ? name : text("output {}", collector->results.size());
    collector->results.push_back(std::move(result));
  });
}
