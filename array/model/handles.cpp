#include "array/model/handles.hpp"

#include <pthread.h>

#include <deque>
#include <vector>

namespace pk::array {
namespace {

// A handle is a generation, a tag that no other kind of handle has, and a slot's index.
constexpr uint64_t index_mask = (uint64_t{1} << 24) - 1;
constexpr uint64_t tag = uint64_t{15} << 24;
constexpr uint64_t generation_step = uint64_t{1} << 28;

struct Table {
  struct Slot {
    uint64_t handle;
    Array array;
  };
  std::deque<Slot> slots;  // which never move, since pk_array_info points into them
  std::vector<uint32_t> unused;
};

// It is never destroyed, so that static objects may release their arrays.
Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

// Call it under the lock.
Table::Slot& slot_of(pk_array handle, const char* name) {
  const auto bits = reinterpret_cast<uintptr_t>(handle);
  auto& slots = table().slots;
  if ((bits & index_mask) < slots.size()) {
    Table::Slot& slot = slots[bits & index_mask];
    if (slot.handle == bits && slot.array.storage != nullptr) return slot;
    if ((bits & tag) == tag && bits < slot.handle) fail(PK_ERROR_INVALID_HANDLE, "the handle `{}` was released", name);
  }
  fail(PK_ERROR_INVALID_HANDLE, "the handle `{}` is {}", name, handle == nullptr ? "null" : "not that of an array");
}

}  // namespace

[[gnu::hot]] std::mutex& tables_mutex() {
  static auto* const mutex = [] {
    const auto unlock = [] { tables_mutex().unlock(); };
    pthread_atfork([] { tables_mutex().lock(); }, unlock, unlock);
    return new std::mutex;
  }();
  return *mutex;
}

pk_array make_handle(const Array& array) {
  if (array.rank() > PK_MAX_RANK) {
    fail(PK_ERROR_INVALID_ARGUMENT, "the shape {} is past the limit of {} axes", describe(array.shape), +PK_MAX_RANK);
  }
  const std::lock_guard lock(tables_mutex());
  auto& [slots, unused] = table();
  if (unused.empty()) {
    if (slots.size() > index_mask)
      fail(PK_ERROR_OUT_OF_RANGE, "{} arrays are live, which is the limit; release some", slots.size());
    slots.push_back({tag | slots.size(), {}});
    unused.push_back(slots.size() - 1);
  }
  Table::Slot& slot = slots[unused.back()];
  slot.array = array;
  unused.pop_back();
  return reinterpret_cast<pk_array>(slot.handle);
}

[[gnu::hot, gnu::flatten]] const Array& locked_array(pk_array handle, const char* name) {
  return slot_of(handle, name).array;
}

Array array_of(pk_array handle, const char* name) {
  const std::lock_guard lock(tables_mutex());
  return slot_of(handle, name).array;
}

}  // namespace pk::array

using namespace pk::array;

pk_status pk_array_get_info(pk_array array, pk_array_info* info) {
  return entry(__func__, [&] {
    export_to(info);
    const std::lock_guard lock(tables_mutex());
    const Array& held = slot_of(array, "array").array;
    export_to(info, {.dtype = held.dtype,
                     .rank = static_cast<uint32_t>(held.rank()),
                     .size = held.size(),
                     .shape = held.shape.data(),
                     .strides = held.strides.data(),
                     .contiguous = held.is_contiguous() ? 1U : 0U,
                     .read_only = held.read_only || held.broadcast_axis() ? 1U : 0U});
  });
}

pk_status pk_array_release(pk_array array) {
  return entry(__func__, [&] {
    if (array == nullptr) return;
    std::shared_ptr<Storage> dropped_after_the_lock;
    const std::lock_guard lock(tables_mutex());
    Table::Slot& slot = slot_of(array, "array");
    table().unused.push_back(slot.handle & index_mask);
    slot.handle += generation_step;
    dropped_after_the_lock = std::move(slot.array.storage);
  });
}
