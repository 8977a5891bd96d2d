#include "core/queue/queue.hpp"

#include <sys/random.h>

#include "core/host/wait_callback.hpp"

namespace pk::core {
namespace {

uint64_t random_seed() {
  auto seed = static_cast<uint64_t>(Clock::now().time_since_epoch().count());
  uint64_t entropy = 0;
  return getrandom(&entropy, sizeof entropy, GRND_NONBLOCK) > 0 ? entropy : seed;
}

}  // namespace

void Queue::open(const pk_queue_options& options, std::optional<int64_t> imported_stream) {
  Stream::open(options.flags & stream_flags, imported_stream);
  const std::lock_guard lock(mutex_);
  options_ = options;
  abandoned_ = false;
  is_imported_ = imported_stream.has_value();
  barrier_version_ = 0;
  seed_ = random_seed();
  if (tracing()) trace_ = std::make_unique<QueueTrace>(device_, native_.get());
}

void Queue::abandon() {
  abandoned_ = true;
  deferrals_.clear();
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
  const uint64_t ticket = end().ticket;
  faults_.settle(ticket);
  Output output = collect_output(ticket);
  if (has_messages()) leftovers_.keep(std::move(output), faults_.owed());
  has_messages_ = false;
  faults_.owed().clear();
  printed_ = {};
  faults_.adopt(nullptr);
  if (trace_ != nullptr) guard("a queue's trace", [&] { trace_->flush(ticket); });
  trace_.reset();
  Stream::close();
}

Output Queue::collect_output(uint64_t completed) {
  const bool keeps_callback = !abandoned_ || (options_.flags & PK_QUEUE_LASTING_OUTPUT) != 0;
  return {printed_.collect(completed), keeps_callback ? options_.output : nullptr, options_.output_user_data};
}

bool Queue::flush(Deadline deadline) {
  device_.require_usable();
  uint64_t ticket = end().ticket;
  const bool has_messages = has_messages_.load(std::memory_order_acquire);
  std::shared_ptr<const void> seal;
  if (has_messages) {
    const auto lock = lock_until(mutex_, deadline);
    if (!lock) return false;
    ticket = end().ticket;
    seal = printed_.seal();
  }
  if (!wait_interruptibly(ticket, deadline)) return false;
  device_.wrapped_memory_reaper().collect();
  leftovers_.deliver_output();
  if (!has_messages) return true;

  auto lock = lock_until(mutex_, deadline);
  if (!lock) return false;
  const uint64_t completed = completed_.load(std::memory_order_acquire);
  faults_.settle(completed);
  const Output output = collect_output(completed);
  seal.reset();
  const Fence sources = faults_.owed().unsettled_work();
  if (faults_.is_empty() && !printed_.pending()) has_messages_.store(false, std::memory_order_release);
  lock.unlock();
  output.deliver();
  return examine(sources, deadline);
}

bool Queue::finish(Deadline deadline) {
  if (!flush(deadline)) return false;
  FaultReport report(FaultReport::Occasion::wait);
  add_owed_faults(report);
  accept_known_faults();
  report.raise();
  return true;
}

void Queue::finish_read(const std::shared_ptr<Provenance>& data) {
  flush(never);
  FaultReport report(FaultReport::Occasion::read);
  if (data != nullptr && !data->is_sound()) {
    examine(unsettled_work_behind(*data), never);
    report.add_data(*data);
  }
  add_owed_faults(report);
  report.raise();
}

void Queue::add_owed_faults(FaultReport& report) {
  if (has_messages_.load(std::memory_order_acquire)) report.add_owed(faults_.owed());
}

void Queue::raise_faults_before(uint64_t ticket, FaultReport::Occasion occasion) {
  FaultReport report(occasion);
  if (has_messages()) {
    std::unique_lock lock(mutex_);
    faults_.settle(ticket);
    lock.unlock();
    examine(faults_.owed().unsettled_work(), never);
    report.add_owed(faults_.owed(), {this, ticket});
  }
  examine(leftovers_.faults().unsettled_work(), never);
  report.add_owed(leftovers_.faults(), {this, ticket});
  report.raise();
}

bool Queue::has_fault() {
  if (!has_messages()) return false;
  FaultReport report(FaultReport::Occasion::preview);
  const std::lock_guard lock(mutex_);
  faults_.settle(completed_.load(std::memory_order_acquire));
  report.add_owed(faults_.owed());
  return report.message() || faults_.foresees_fault();
}

bool Queue::examine(const Fence& work, Deadline deadline) {
  return std::ranges::all_of(work.points(), [&](Point point) {
    Queue& queue = of(point);
    const auto lock = lock_until(queue.mutex_, deadline);
    if (!lock) return false;
    queue.ask_driver(point.ticket);
    queue.faults_.settle(queue.completed_.load(std::memory_order_acquire));
    return true;
  });
}

// A plugin blocks a thread that is about a thousand commands ahead of the device, and nothing can end that. So a
// thread with a wait callback is held back here first.
[[gnu::noinline]] void Queue::pass_milestone() {
  constexpr uint64_t most_ahead = 5 * milestone_distance;
  const uint64_t ticket = submitted_.load(std::memory_order_acquire);
  const bool is_paced = has_wait_callback();
  if (is_paced && ticket > most_ahead) wait_interruptibly(ticket - most_ahead);
  const std::lock_guard lock(mutex_);
  next_milestone_.store(ticket + milestone_distance, std::memory_order_relaxed);
  // Markers also show which work is done, and so keep the list of unsettled work short in a program that never waits.
  if (is_paced || faults_.unsettled_count() >= 2 * milestone_distance) record_marker(false);
  faults_.settle(completed_.load(std::memory_order_acquire));
}

void Queue::start_anew_in_child() {
  seed_ = random_seed();
  callbacks_.forget();
  // They are the parent's to deliver.
  has_messages_ = false;
}

void Queue::flush_trace(Deadline deadline) {
  if (!tracing()) return;
  wait(end().ticket, deadline);
  if (const auto lock = lock_until(mutex_, deadline); lock && trace_ != nullptr) trace_->flush(completed_);
}

}  // namespace pk::core
