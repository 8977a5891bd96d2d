// The handles through which callers hold arrays.
#pragma once

#include <mutex>

#include "array/model/array.hpp"

namespace pk::array {

// Guards the library's tables of arrays, queues and kernels, for the moment that a look-up takes.
std::mutex& tables_mutex();

pk_array make_handle(const Array& array);
Array array_of(pk_array handle, const char* name = "array");

// The same without a copy, for a caller that holds tables_mutex().
const Array& locked_array(pk_array handle, const char* name);

// The `into` and `result` of a public function.
class Destination {
 public:
  Destination(pk_array into, pk_array* result) : result_(result) {
    if (into == nullptr || result != nullptr) output(result, "result");
    if (into != nullptr) into_ = array_of(into, "into");
  }

  const Array* into() const { return into_ ? &*into_ : nullptr; }

  void deliver(const Array& array) const {
    if (!into_) *result_ = make_handle(array);
  }

 private:
  std::optional<Array> into_;
  pk_array* result_;
};

// The body of a public function that makes one array.
template <class Body>
pk_status make_array(const char* function, pk_array* result, const Body& body) {
  return entry(function, [&] {
    pk_array& handle = output(result, "result");
    handle = make_handle(body());
  });
}

}  // namespace pk::array
