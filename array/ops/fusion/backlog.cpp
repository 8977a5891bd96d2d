#include "array/ops/fusion/backlog.hpp"

#include "array/ops/fusion/replay.hpp"

namespace pk::array {
namespace {

// Between the two, a loop's tape is cut at the same point of a round each time, so that its tapes are all alike.
constexpr size_t usual_length = 512, most_length = 1024;

// The memory of released arrays that deferred work may keep alive, beside that of the two largest.
constexpr int64_t most_pinned = 32 << 20;

constexpr size_t most_remembered = 1 << 14;

}  // namespace

bool Backlog::is_full() const {
  return tape_.size() >= usual_length && (phase_ == phase_of_cut_ || tape_.size() >= most_length);
}

void Backlog::prepare(Context& context) {
  if (!is_full()) return;
  phase_of_cut_ = phase_;
  flush(context);
}

void Backlog::add(Context& context, const Request& request, const Array& output) {
  const size_t known = tape_.entries().size();
  tape_.add(context.queue(), request, &output);
  note_operation(request.expression.code, known);
}

void Backlog::repeat(const Context& context, const Tape::Pattern& pattern, std::span<const Array* const> arrays,
                     std::span<const Bytes> numbers) {
  const size_t known = tape_.entries().size();
  tape_.repeat(context.queue(), pattern, arrays, numbers);
  note_operation(pattern.code, known);
}

void Backlog::note_operation(const char* code, size_t first_entry) {
  ++changes_;
  is_empty.store(false, std::memory_order_release);
  constexpr uint64_t golden = 0x9E3779B97F4A7C15;
  phase_ = phase_ << 4 ^ reinterpret_cast<uintptr_t>(code) * golden >> 56;
  note_memory(first_entry);
}

void Backlog::note_memory(size_t first_entry) {
  for (size_t index = first_entry; index < tape_.entries().size(); ++index) {
    const Storage& storage = *tape_.entries()[index].storage;
    if (storage.size < most_pinned / int64_t{most_length} || storage.buffer == nullptr) continue;
    large_entries_.push_back(index);
    held_size_ += storage.size;
  }
  holds_much = held_size_ > most_pinned;
}

bool Backlog::pins_too_much(const Context& context) const {
  int64_t pinned = 0, largest = 0, second = 0;
  for (const size_t index : large_entries_) {
    const std::shared_ptr<Storage>& storage = tape_.entries()[index].storage;
    if (storage.use_count() > 1) continue;
    pinned += storage->size;
    second = std::max(second, std::min(largest, storage->size));
    largest = std::max(largest, storage->size);
  }
  return pinned - largest - second > most_pinned || pinned > context.tuning().memory_size / 8;
}

void Backlog::free_memory(Context& context) {
  if (pins_too_much(context)) flush(context);
}

void Backlog::keep_only(std::span<const size_t> operations) {
  tape_.keep_only(operations);
  changes_ += 2;
  is_empty.store(operations.empty(), std::memory_order_release);
  large_entries_.clear();
  held_size_ = 0;
  note_memory(0);
}

std::shared_ptr<Plan> Backlog::plan_for(const Context& context, const Goal& goal) {
  facts_.clear();
  for (const Tape::Entry& entry : tape_.entries()) {
    const Storage& storage = *entry.storage;
    const bool has_escaped = storage.has_escaped;
    facts_.push_back({.size = storage.size,
                      .is_alive = entry.storage.use_count() > 1,
                      .is_replaceable = !has_escaped && !storage.is_shared_by_threads,
                      .may_stay = goal.wanted != nullptr && goal.wanted != &storage,
                      .has_escaped = has_escaped});
  }
  // A taker's operand is most often a temporary. If it is not, it is stored when it is next used.
  for (size_t slot = 0; goal.taker != nullptr && slot < goal.taker->expression.operands.size(); ++slot) {
    const std::shared_ptr<Storage>& storage = goal.taker->expression.operands[slot].array.storage;
    const Tape::Entry* entry = storage != nullptr ? tape_.find(*storage) : nullptr;
    if (entry != nullptr) facts_[entry - tape_.entries().data()].may_stay = entry->is_written && !entry->was_taken;
  }
  const bool fuses = goal.fuses && context.tuning().fuses;
  const Fingerprint key = tape_.key(facts_, fuses ? 1 : 0);
  auto& [known_key, plan] = plans_[key.first % plans_.size()];
  if (known_key != key) {
    plan = std::make_shared<Plan>(context.tuning(), tape_, facts_, fuses);
    known_key = key;
  }
  return plan;
}

bool Backlog::has_new_code(const Plan& plan) {
  if (known_code_.size() > most_remembered) known_code_.clear();
  const size_t known = known_code_.size();
  for (const PlannedLaunch& launch : plan.launches) {
    const Expression& expression = launch.expression;
    known_code_.insert(expression.graph != nullptr
                           ? expression.graph->key.first
                           : reinterpret_cast<uintptr_t>(expression.code) << 4 | expression.dtype);
  }
  return known_code_.size() != known;
}

// A loop whose count keeps changing would need a kernel for each count. Past a few, each must be earned by as much
// unfused work as a compile takes.
bool Backlog::may_compile(const Plan& plan) {
  constexpr int free_compiles = 12;
  constexpr double compile_cost = 30000;
  if (families_.size() > most_remembered) families_.clear();
  Family& family = families_[plan.family];
  if (family.compiles >= free_compiles) {
    family.unfused_cost += plan.unfused_cost;
    if (family.unfused_cost < compile_cost) return false;
  }
  family = {.compiles = family.compiles + 1};
  return true;
}

// Runs launches until one lacks its kernel, and then lists all that are missing.
std::optional<Expression> Backlog::attempt(Context& context, Plan& plan, std::vector<KernelOrder>& missing) {
  size_t done = 0;
  const auto finish = [&] {
    context.missing_kernels = nullptr;
    keep_only(plan.remaining(done));
  };
  const auto replay_all = [&] {
    for (PlannedLaunch& launch : plan.launches) {
      if (launch.kind != PlannedLaunch::Kind::taken) replay(context, launch, tape_);
      if (missing.empty()) ++done;
    }
  };
  std::optional<Expression> taken;
  try {
    // No callback may find the tape half run, so a long wait ends the attempt.
    std::optional<ScopedWaitCallback> impatient;
    if (WaitCallback::of_thread().function != nullptr)
      impatient.emplace(WaitCallback{[](void*) -> uint32_t { return 1; }});
    context.missing_kernels = &missing;
    // The rest of a tape may get other kernels than the whole, so none runs where some are likely to be missing.
    if (!std::exchange(plan.was_tried, true) && plan.launches.size() > 1 && has_new_code(plan)) {
      missing.emplace_back();
      replay_all();
      missing.erase(missing.begin());
    }
    if (missing.empty()) replay_all();
    if (missing.empty() && plan.taker) taken = take_expression(plan.launches.back(), tape_);
  } catch (...) {
    finish();
    throw;
  }
  finish();
  return taken;
}

std::optional<Expression> Backlog::run(Context& context, Goal goal) {
  // Other threads may add work during each compile, so the lock is kept at last.
  constexpr int most_unlocked_compiles = 3;
  for (int compiles = 0; tape_.size() != 0 || goal.taker != nullptr;) {
    if (goal.taker != nullptr) tape_.add(context.queue(), *goal.taker, nullptr);
    const std::shared_ptr<Plan> plan = plan_for(context, goal);
    std::vector<KernelOrder> missing;
    try {
      std::optional<Expression> taken = attempt(context, *plan, missing);
      if (missing.empty()) return taken;
    } catch (const Error& error) {
      if (error.code == PK_ERROR_OUT_OF_MEMORY)
        fail(error.code, "{} (for a deferred result, which is tried again at each wait until it is released)",
             error.what());
      if (error.code != PK_ERROR_TIMEOUT) throw;
      const Context::Unlocked unlocked(context);
      if (WaitCallback::of_thread().gives_up()) throw;
      continue;
    }
    if (goal.fuses && compiles == 0 && !may_compile(*plan)) {
      goal.fuses = false;
      continue;
    }
    std::optional<Context::Unlocked> unlocked;
    if (++compiles <= most_unlocked_compiles) unlocked.emplace(context);
    compile_all(context.device().handle.get(), missing, context.device().kernels);
  }
  return std::nullopt;
}

}  // namespace pk::array
