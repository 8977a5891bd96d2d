#include "core/queue/queue.hpp"

#include <sys/random.h>

#include <cstdio>
#include <thread>

#include "core/event_wait.hpp"

namespace pk::core {
namespace {

using namespace std::chrono_literals;
using system::Clock;

// A sleeping thread takes tens of microseconds to wake, which stops mattering about here. The CPU
// plugin puts a waiting thread to work, and a software device needs the core that polling would use.
Clock::duration polling_time(const Device& device) {
  if (device.is_host()) return 0us;
  return device.info().kind == PK_DEVICE_SOFTWARE ? 50us : 2000us;
}

uint64_t random_seed() {
  auto seed = static_cast<uint64_t>(Clock::now().time_since_epoch().count());
  uint64_t entropy = 0;
  return getrandom(&entropy, sizeof entropy, GRND_NONBLOCK) > 0 ? entropy : seed;
}

}  // namespace

std::unique_lock<std::mutex> lock_until(std::mutex& mutex, Deadline deadline) {
  if (deadline == never) return std::unique_lock(mutex);
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock && Clock::now() < deadline && !lock.try_lock()) std::this_thread::sleep_for(20us);
  return lock;
}

void Queue::open(const pk_queue_options& options, std::optional<int64_t> imported_stream) {
  pk_plugin_queue created = nullptr;
  if (imported_stream) {
    device_.call(&pk_plugin::queue_import, device_.native(), *imported_stream, &created);
  } else {
    device_.pool().make_room_for([&] { device_.call(&pk_plugin::queue_create, device_.native(), &created); });
  }
  const std::lock_guard lock(mutex_);
  native_.reset(created, [&device = device_](pk_plugin_queue dropped) {
    guard("a queue's release", [&] {
      device.reaper().retire({}, [&device, dropped] { device.destroy(&pk_plugin::queue_destroy, dropped); });
    });
  });
  has_stream_ = true;
  options_ = options;
  abandoned_ = false;
  is_imported_ = imported_stream.has_value();
  barrier_version_ = 0;
  seed_ = random_seed();
  awaited_.clear();
  if (tracing()) trace_ = std::make_unique<QueueTrace>(device_, created);
}

void Queue::retire() {
  Fence work;
  work.add(end());
  device_.reaper().retire(std::move(work), [this] { close(); });
}

void Queue::share() {
  is_shared_ = true;
  if (native_ != nullptr) hold_back_others(device_.barrier());
}

int64_t Queue::stream() {
  device_.require_usable();
  share();
  int64_t result = 0;
  const std::lock_guard lock(mutex_);
  device_.call(&pk_plugin::queue_get_stream, native_.get(), &result);
  return result;
}

void Queue::hold_back_others(const Fence& fence) {
  for (const Point point : fence.points()) {
    if (!is_shared_ || point.queue == this) continue;
    const std::shared_ptr<Marker> marker = point.queue->marker_for(point.ticket);
    const std::lock_guard lock(mutex_);
    if (marker != nullptr && is_shared_) wait_for(*marker);
  }
}

// Issues the ticket that end() may have named.
void Queue::stop_sharing() {
  if (is_shared_.exchange(false)) submitted_.fetch_add(1, std::memory_order_release);
}

// Behind a last marker, nothing needs the stream again. If that fails, the work of all streams stands in for it.
void Queue::leave_imported_stream() {
  device_.require_usable();
  const std::lock_guard lock(mutex_);
  stop_sharing();
  guard("pk_queue_release", [&] { record_marker(false); });
  has_stream_ = false;
}

void Queue::abandon() {
  abandoned_ = true;
  if (is_imported_.exchange(false)) guard("pk_queue_release", [&] { leave_imported_stream(); });
  using Entry = std::unique_ptr<ReleaseCallback>;
  for (Entry entry(release_callbacks_.exchange(nullptr)); entry != nullptr; entry.reset(entry->next)) {
    entry->function(entry->user_data);
  }
}

void Queue::on_release(pk_release_callback callback, void* user_data) {
  auto* entry = new ReleaseCallback{callback, user_data, release_callbacks_};
  while (!release_callbacks_.compare_exchange_weak(entry->next, entry)) {
  }
}

void Queue::close() {
  const std::lock_guard lock(mutex_);
  stop_sharing();
  advance(end().ticket);
  const Messages::Report report = messages_.collect(end().ticket);
  if (options_.output == nullptr) deliver(report.output, options_);
  device_.keep_fault(report.fault);
  messages_ = {};
  has_messages_ = false;
  if (trace_ != nullptr) guard("a queue's trace", [&] { trace_->flush(end().ticket); });
  trace_.reset();
  markers_.clear();
  native_.reset();
  claimed_ = false;
}

void Queue::advance(uint64_t ticket) {
  uint64_t known = completed_.load(std::memory_order_relaxed);
  while (known < ticket && !completed_.compare_exchange_weak(known, ticket, std::memory_order_release)) {
  }
}

bool Queue::poll(uint64_t ticket) {
  if (has_done(ticket)) return true;
  device_.require_usable();
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || has_done(ticket)) return has_done(ticket);
  if (const auto marker = find_marker(ticket)) return check(*marker);
  const bool is_first_poll = issue(ticket);
  if (!has_stream_) return check(*record_marker(false));
  uint32_t idle = 0;
  device_.call(&pk_plugin::queue_query, native_.get(), &idle);
  if (idle != 0) {
    advance(submitted_.load(std::memory_order_relaxed));
    return true;
  }
  // With later work behind this ticket, the queue may never be idle. Each query of a shared queue has
  // a ticket of its own, and markers for all those would fill the stream.
  if (ticket != end().ticket && !is_first_poll) record_marker(false);
  return false;
}

// False if it was issued already.
bool Queue::issue(uint64_t ticket) {
  if (ticket <= submitted_.load(std::memory_order_relaxed)) return false;
  submitted_.store(ticket, std::memory_order_release);
  return true;
}

bool Queue::wait(uint64_t ticket, Deadline deadline) {
  if (has_done(ticket)) return true;
  const Clock::time_point start = Clock::now();
  const Clock::duration patience =
      deadline == never ? polling_time(device_) : std::max<Clock::duration>(polling_time(device_), 50us);
  for (system::Spin spin(std::min(patience, deadline - start)); patience != 0us;) {
    if (poll(ticket)) return true;
    if (!spin.next()) break;
  }
  if (deadline == never) {
    if (const auto marker = marker_for(ticket)) {
      wait_for_event(device_, marker->event.get());
      advance(marker->point.ticket);
    }
    return true;
  }
  // A plugin's wait has no timeout. Sleeping for a share of the time so far bounds what is lost.
  for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
    std::this_thread::sleep_for(std::min<Clock::duration>({(now - start) / 16, 1ms, deadline - now}));
    if (poll(ticket)) return true;
  }
  return false;
}

bool Queue::finish(Deadline deadline) {
  device_.require_usable();
  uint64_t ticket = end().ticket;
  const bool has_messages = has_messages_.load(std::memory_order_acquire);
  std::shared_ptr<const void> seal;
  if (has_messages) {
    const auto lock = lock_until(mutex_, deadline);
    if (!lock) return false;
    ticket = end().ticket;
    seal = messages_.seal();
  }
  if (!wait(ticket, deadline)) return false;
  device_.unwrapper().collect();
  if (!has_messages) return true;

  auto lock = lock_until(mutex_, deadline);
  if (!lock) return false;
  const Messages::Report report = messages_.collect(completed_.load(std::memory_order_acquire));
  has_messages_.store(messages_.pending(), std::memory_order_release);
  seal.reset();
  const pk_queue_options options = options_;
  const bool abandoned = abandoned_;
  lock.unlock();
  if (options.output == nullptr || !abandoned) deliver(report.output, options);
  if (!report.fault.empty()) throw Error(PK_ERROR_KERNEL_FAULT, report.fault);
  return true;
}

void Queue::deliver(const std::string& output, const pk_queue_options& options) {
  if (output.empty()) return;
  if (options.output != nullptr) {
    options.output(options.output_user_data, output.c_str(), output.size());
  } else {
    std::fwrite(output.data(), 1, output.size(), stdout);
    std::fflush(stdout);
  }
}

std::shared_ptr<Marker> Queue::marker_for(uint64_t ticket) {
  device_.require_usable();
  const std::lock_guard lock(mutex_);
  if (has_done(ticket)) return nullptr;
  issue(ticket);
  const std::shared_ptr<Marker> found = find_marker(ticket);
  return found != nullptr ? found : record_marker(false);
}

std::shared_ptr<Marker> Queue::find_marker(uint64_t ticket) const {
  const auto found =
      std::ranges::lower_bound(markers_, ticket, {}, [](const auto& each) { return each->point.ticket; });
  return found != markers_.end() ? *found : nullptr;
}

std::shared_ptr<Marker> Queue::record_marker(bool timed) {
  // A few are let be, so that a program that waits now and then pays for no queries here.
  constexpr size_t unchecked = 16;
  while (!markers_.empty() &&
         (has_done(markers_.front()->point.ticket) || (markers_.size() > unchecked && check(*markers_.front())))) {
    markers_.pop_front();
  }
  const Point point{this, submitted_.load(std::memory_order_relaxed)};
  auto marker = std::make_shared<Marker>(Marker{point, native_, device_.take_event(timed)});
  if (has_stream_) {
    device_.call(&pk_plugin::event_record, native_.get(), marker->event.get());
  } else {
    device_.call(&pk_plugin::event_record_all, device_.native(), marker->event.get());
  }
  return markers_.emplace_back(std::move(marker));
}

bool Queue::check(const Marker& marker) {
  uint32_t reached = 0;
  device_.call(&pk_plugin::event_query, marker.event.get(), &reached);
  if (reached != 0) advance(marker.point.ticket);
  return reached != 0;
}

bool Queue::is_after(Point point) const {
  if (point.queue == this || point.queue->has_done(point.ticket)) return true;
  const auto awaited = std::ranges::find(awaited_, point.queue, &Point::queue);
  return awaited != awaited_.end() && awaited->ticket >= point.ticket;
}

void Queue::wait_for(const Marker& marker) {
  if (is_after(marker.point)) return;
  submitted_.fetch_add(1, std::memory_order_release);
  device_.call(&pk_plugin::queue_wait_event, native_.get(), marker.event.get());
  std::erase_if(awaited_, [&](Point old) { return old.queue == marker.point.queue; });
  awaited_.push_back(marker.point);
}

void Queue::start_anew_in_child() {
  seed_ = random_seed();
  callbacks_.forget();
}

void Queue::flush_trace(Deadline deadline) {
  if (!tracing()) return;
  wait(end().ticket, deadline);
  if (const auto lock = lock_until(mutex_, deadline); lock && trace_ != nullptr) trace_->flush(completed_);
}

}  // namespace pk::core
