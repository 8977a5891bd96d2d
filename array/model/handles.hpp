// The handles through which callers hold arrays.
#pragma once

#include "array/model/array.hpp"

namespace pk::array {

pk_array handle_for(const Array& array);

[[noreturn, gnu::cold]] void fail_handle(pk_array handle, const char* name);

// A caller's array, for as long as the pin lives. `name` is that of the parameter.
inline Pin<Array> pin_array(pk_array handle, const char* name) {
  Pin<Array> pin;
  if (!pin.try_pin(handle)) fail_handle(handle, name);
  return pin;
}

// A copy, which keeps the storage alive.
Array array_of(pk_array handle, const char* name = "array");

// The `into` and `result` of a public function.
class Destination {
 public:
  Destination(pk_array into, pk_array* result) : result_(result) {
    if (into == nullptr || result != nullptr) cleared(result, "result");
    if (into != nullptr) into_ = array_of(into, "into");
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
