// Runs a queue's host functions in order, for a driver that can only be made to wait for the host.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <polykern/plugin.hpp>

#include "support/threads.hpp"

namespace pk::plugin {

class HostCalls {
 public:
  struct Call {
    std::function<void()> wait_for_earlier_work;
    pk_host_function function;
    void* user_data;
    std::function<void()> release_later_work;  // after which the queue may be destroyed
  };

  void add(Call call) {
    const std::lock_guard lock(state_->mutex);
    if (state_->calls.empty()) support::start_thread("polykern-call", [state = state_] { run(*state); });
    state_->calls.push_back(std::move(call));
  }

 private:
  // It has a thread for as long as it has calls.
  struct State {
    std::mutex mutex;
    std::deque<Call> calls;
  };

  // These fail only if the device is lost, which the queue reports too.
  static bool attempt(const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const std::exception& error) {
      host->log(error.what());
      return false;
    }
  }

  static void run(State& state) {
    for (bool has_more = true; has_more;) {
      std::unique_lock lock(state.mutex);
      const Call call = std::move(state.calls.front());
      lock.unlock();
      if (attempt(call.wait_for_earlier_work)) call.function(call.user_data);
      lock.lock();
      state.calls.pop_front();
      has_more = !state.calls.empty();
      lock.unlock();
      attempt(call.release_later_work);
    }
  }

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace pk::plugin
