#include "core/host/wait_callback.hpp"

#include "support/caller.hpp"

namespace pk::core {
namespace {

thread_local constinit struct {
  pk_wait_callback function = nullptr;
  void* user_data = nullptr;
} wait_callback;

}  // namespace

bool has_wait_callback() { return wait_callback.function != nullptr; }

bool wait_callback_gives_up() { return has_wait_callback() && wait_callback.function(wait_callback.user_data) != 0; }

}  // namespace pk::core

using namespace pk::core;

pk_status pk_thread_set_wait_callback(pk_wait_callback callback, void* user_data) {
  wait_callback = {callback, user_data};
  return PK_OK;
}

pk_status pk_thread_get_wait_callback(pk_wait_callback* callback, void** user_data) {
  return guard(__func__, [&] {
    clear(callback, user_data);
    required(callback, "callback");
    *required(user_data, "user_data") = wait_callback.user_data;
    *callback = wait_callback.function;
  });
}
