// The handles through which callers hold arrays.
#pragma once

#include "array/model/array.hpp"
#include "support/handles.hpp"
#include "support/process.hpp"
#include "support/recycling_allocator.hpp"

namespace pk::array {

// What a handle stands for. It never changes or moves.
struct HeldArray : Array {
  using Handle = pk_array;
  static constexpr Kind handle_kind = Kind::array;

  explicit HeldArray(const Array& array) : Array(array) {}
  explicit HeldArray(Array&& array) : Array(std::move(array)) {}

  template <class Source>
  static std::shared_ptr<HeldArray> make(Source&& array) {
    return std::allocate_shared<HeldArray>(RecyclingAllocator<HeldArray, 16>(), std::forward<Source>(array));
  }

  // It waits for the callers of locked_array().
  ~HeldArray() { const std::lock_guard lock(global_mutex(Lock::array_tables)); }
};

pk_array handle_for(Array array);

[[noreturn, gnu::cold]] void fail_handle(pk_array handle, const char* name);

// A caller's array, for as long as the pin lives. `name` is that of the parameter. Its elements may be yet to be
// computed, so it serves for views and for deferred work.
inline Pin<HeldArray> pin_view(pk_array handle, const char* name) {
  Pin<HeldArray> pin;
  if (!pin.try_pin(handle)) fail_handle(handle, name);
  return pin;
}

// The same, with elements that a launch can read.
inline Pin<HeldArray> pin_array(pk_array handle, const char* name) {
  Pin<HeldArray> pin = pin_view(handle, name);
  pin->storage->settle(Storage::Use::read);
  return pin;
}

// For a caller that holds Lock::array_tables, which is quicker than to pin several arrays.
inline const Array& locked_array(pk_array handle) { return look_up_immortal<HeldArray>(handle); }

// Copies of those two, which keep the storage alive.
Array view_of(pk_array handle, const char* name = "array");
Array array_of(pk_array handle, const char* name = "array");

// The `into` and `result` of a public function.
class Destination {
 public:
  Destination(pk_array into, pk_array* result) : result_(result) {
    if (into == nullptr || result != nullptr) cleared(result, "result");
    if (into != nullptr) into_ = view_of(into, "into");
  }

  const Array* into() const { return into_ ? &*into_ : nullptr; }

  void deliver(const Array& array) const {
    if (!into_) *result_ = handle_for(array);
  }

 private:
  std::optional<Array> into_;
  pk_array* result_;
};

// The body of a public function that makes one array.
template <class Body>
pk_status make_array(const char* function, pk_array* result, const Body& body) {
  return named_guard(function, [&] {
    pk_array& handle = cleared(result, "result");
    handle = handle_for(body());
  });
}

}  // namespace pk::array
