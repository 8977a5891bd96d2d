// A handle is a generation, a kind and the index of a slot. Slots are never freed, so any bits that
// a caller passes can be checked, without a lock.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <utility>

#include "support/error.hpp"

namespace pk::support {

enum class Kind : uint64_t {
  none,
  device,
  queue,
  event,
  buffer,
  module,
  kernel,
  graph,
  blob,
  array,
  layout,
  texture,
  test_call
};

namespace handles {

inline constexpr unsigned index_bits = 24;
inline constexpr unsigned kind_bits = 4;
inline constexpr unsigned chunk_bits = 10;
inline constexpr uint64_t index_mask = (uint64_t{1} << index_bits) - 1;
inline constexpr uint64_t kind_mask = ((uint64_t{1} << kind_bits) - 1) << index_bits;

struct alignas(64) Slot {
  // The handle's generation and kind, with a count of pins in place of the index. A release clears
  // the kind, and the slot is emptied when the count is zero as well.
  std::atomic<uint64_t> state{0};
  std::shared_ptr<void> object;
  std::atomic<void*> address{nullptr};  // of the object, for readers without a pin
  std::atomic<uint32_t> next_free{0};
  uint32_t index = 0;
};

inline constinit std::array<std::atomic<Slot*>, size_t{1} << (index_bits - chunk_bits)> chunks{};

inline Slot* slot_at(uint64_t index) {
  Slot* chunk = chunks[index >> chunk_bits].load(std::memory_order_acquire);
  return chunk != nullptr ? chunk + (index & ((1U << chunk_bits) - 1)) : nullptr;
}

// Null unless the handle names that kind, and a slot that exists.
inline Slot* slot_of(uintptr_t bits, Kind kind) {
  return (bits & kind_mask) >> index_bits == static_cast<uint64_t>(kind) ? slot_at(bits & index_mask) : nullptr;
}

inline bool is_live(uintptr_t bits, uint64_t state) { return (state ^ bits) <= index_mask; }

// Changes the state of a live handle's slot. Null if the handle is not live or not of that kind.
template <class Change>
Slot* update(const void* handle, Kind kind, Change change) {
  const auto bits = reinterpret_cast<uintptr_t>(handle);
  Slot* slot = slot_of(bits, kind);
  if (slot == nullptr) return nullptr;
  for (uint64_t state = slot->state.load(std::memory_order_relaxed); is_live(bits, state);) {
    if (slot->state.compare_exchange_weak(state, change(state), std::memory_order_acq_rel)) return slot;
  }
  return nullptr;
}

void* create(Kind kind, std::shared_ptr<void>&& object);
void release(const void* handle, Kind kind);
void empty(Slot& slot);

// Such as "the buffer handle is null".
std::string describe_invalid(const void* handle, Kind kind);
[[noreturn]] void fail_invalid(const void* handle, Kind kind);

}  // namespace handles

// Keeps a handle's object alive during a call, even if another thread releases the handle.
// T names its `Handle` type and its `handle_kind`.
template <class T>
class Pin {
 public:
  Pin() = default;
  explicit Pin(typename T::Handle handle) {
    if (!try_pin(handle)) handles::fail_invalid(handle, T::handle_kind);
  }
  Pin(Pin&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}

  ~Pin() {
    if (slot_ == nullptr) return;
    const uint64_t state = slot_->state.fetch_sub(1, std::memory_order_acq_rel);
    if ((state & (handles::kind_mask | handles::index_mask)) == 1) handles::empty(*slot_);
  }

  bool try_pin(typename T::Handle handle) {
    slot_ = handles::update(handle, T::handle_kind, [](uint64_t state) { return state + 1; });
    return slot_ != nullptr;
  }

  T* operator->() const { return static_cast<T*>(slot_->object.get()); }
  T& operator*() const { return *operator->(); }
  std::shared_ptr<T> share() const { return std::static_pointer_cast<T>(slot_->object); }

 private:
  handles::Slot* slot_ = nullptr;
};

// For an object that needs no pin, since it is never freed, or not while the caller holds some lock. Null for a bad
// handle.
template <class T>
T* find_immortal(typename T::Handle handle) {
  const auto bits = reinterpret_cast<uintptr_t>(handle);
  const handles::Slot* slot = handles::slot_of(bits, T::handle_kind);
  void* address = slot != nullptr ? slot->address.load(std::memory_order_acquire) : nullptr;
  const bool is_live = address != nullptr && handles::is_live(bits, slot->state.load(std::memory_order_acquire));
  return is_live ? static_cast<T*>(address) : nullptr;
}

template <class T>
T& look_up_immortal(typename T::Handle handle) {
  T* const object = find_immortal<T>(handle);
  if (object == nullptr) handles::fail_invalid(handle, T::handle_kind);
  return *object;
}

template <class T>
typename T::Handle make_handle(std::shared_ptr<T> object) {
  return static_cast<typename T::Handle>(handles::create(T::handle_kind, std::move(object)));
}

template <class T>
pk_status release_handle(const char* function, typename T::Handle handle) {
  return guard(function, [&] { handles::release(handle, T::handle_kind); });
}

}  // namespace pk::support
