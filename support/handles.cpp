#include "support/handles.hpp"

namespace pk::support::handles {
namespace {

// A stack of free slots: a count of changes, which tells a top that came back from one that
// stayed, above the top's index plus one.
constinit std::atomic<uint64_t> free_slots{0};
constinit std::atomic<uint64_t> slot_count{0};

uint64_t with_top(uint64_t stack, uint32_t top) { return ((stack >> 32) + 1) << 32 | top; }

[[gnu::noinline]] Slot& new_slot() {
  const uint64_t index = slot_count++;
  if (index > index_mask)
    fail(PK_ERROR_OUT_OF_RANGE, "{} handles are live, which is the limit; release some", index_mask);
  std::atomic<Slot*>& chunk = chunks.at(index >> chunk_bits);
  if (chunk == nullptr) {
    Slot* absent = nullptr;
    auto* created = new Slot[size_t{1} << chunk_bits];
    if (!chunk.compare_exchange_strong(absent, created)) delete[] created;
  }
  Slot& slot = *slot_at(index);
  slot.index = static_cast<uint32_t>(index);
  return slot;
}

void push_free(Slot& slot) {
  uint64_t stack = free_slots.load(std::memory_order_relaxed);
  do {
    slot.next_free.store(static_cast<uint32_t>(stack), std::memory_order_relaxed);
  } while (!free_slots.compare_exchange_weak(stack, with_top(stack, slot.index + 1)));
}

// Each thread keeps one slot back, so that a release and the next creation touch nothing shared.
thread_local constinit struct {
  Slot* slot = nullptr;
  bool is_watched = false;
} spare;

// A slot that a later destructor leaves here is lost, which does no harm.
[[gnu::noinline]] void return_spare_at_thread_exit() {
  thread_local const std::unique_ptr<Slot*, void (*)(Slot**)> watcher(&spare.slot, [](Slot** kept) {
    if (*kept != nullptr) push_free(*std::exchange(*kept, nullptr));
  });
  spare.is_watched = true;
}

Slot& take_slot() {
  if (Slot* kept = std::exchange(spare.slot, nullptr)) return *kept;
  for (uint64_t stack = free_slots.load(std::memory_order_acquire); static_cast<uint32_t>(stack) != 0;) {
    Slot& top = *slot_at(static_cast<uint32_t>(stack) - 1);
    if (free_slots.compare_exchange_weak(stack, with_top(stack, top.next_free.load(std::memory_order_relaxed)))) {
      return top;
    }
  }
  return new_slot();
}

const char* name_of(uint64_t kind) {
  static constexpr std::array names = {"device", "queue", "event", "buffer", "module", "kernel",
                                       "graph",  "blob",  "array", "layout", "texture"};
  return kind - 1 < names.size() ? names.at(kind - 1) : nullptr;
}

}  // namespace

[[gnu::flatten]] void* create(Kind kind, std::shared_ptr<void>&& object) {
  Slot& slot = take_slot();
  slot.address.store(object.get(), std::memory_order_release);
  slot.object = std::move(object);
  const uint64_t next_generation = (slot.state.load(std::memory_order_relaxed) | kind_mask | index_mask) + 1;
  const uint64_t state = next_generation | static_cast<uint64_t>(kind) << index_bits;
  slot.state.store(state, std::memory_order_release);
  return reinterpret_cast<void*>(state | slot.index);
}

[[gnu::flatten]] void release(const void* handle, Kind kind) {
  if (handle == nullptr) return;
  uint64_t pins = 0;
  Slot* slot = update(handle, kind, [&](uint64_t state) {
    pins = state & index_mask;
    return state & ~kind_mask;
  });
  if (slot == nullptr) fail_invalid(handle, kind);
  if (pins == 0) empty(*slot);
}

void empty(Slot& slot) {
  const std::shared_ptr<void> object = std::move(slot.object);
  if (!spare.is_watched) return_spare_at_thread_exit();
  if (Slot* older = std::exchange(spare.slot, &slot)) push_free(*older);
}

std::string describe_invalid(const void* handle, Kind kind) {
  const auto bits = reinterpret_cast<uintptr_t>(handle);
  const char* wanted = name_of(static_cast<uint64_t>(kind));
  const char* given = name_of((bits & kind_mask) >> index_bits);
  const Slot* slot = slot_at(bits & index_mask);
  if (handle == nullptr) return text("the {} handle is null", wanted);
  if (given == nullptr || slot == nullptr || (slot->state | kind_mask | index_mask) < bits) {
    return text("the {} handle {} did not come from Polykern", wanted, handle);
  }
  if (given != wanted)
    return text("the {} handle is that of a{} {}", wanted, *given == 'a' || *given == 'e' ? "n" : "", given);
  return text("the {} handle was released", wanted);
}

void fail_invalid(const void* handle, Kind kind) {
  throw CallError(PK_ERROR_INVALID_HANDLE, describe_invalid(handle, kind));
}

}  // namespace pk::support::handles
