// The barrier of cuda_awbarrier_primitives.h, as a class.
#pragma once

#include <cuda_awbarrier_primitives.h>

namespace nvcuda::experimental {

class awbarrier {
 public:
  class arrival_token {
    friend awbarrier;
    __mbarrier_token_t token_;
  };

  awbarrier() = default;
  awbarrier(const awbarrier&) = delete;
  awbarrier& operator=(const awbarrier&) = delete;

  friend __PK_BUILTIN void init(awbarrier* barrier, uint32_t expected) { __mbarrier_init(&barrier->state_, expected); }
  friend __PK_BUILTIN void inval(awbarrier* barrier) { __mbarrier_inval(&barrier->state_); }
  static __host__ __PK_BUILTIN constexpr uint32_t max() { return __mbarrier_maximum_count(); }

  __PK_BUILTIN arrival_token arrive() { return wrap(__mbarrier_arrive(&state_)); }
  __PK_BUILTIN arrival_token arrive_and_drop() { return wrap(__mbarrier_arrive_and_drop(&state_)); }
  __PK_BUILTIN void arrive_and_wait() { wait(arrive()); }

  __PK_BUILTIN void wait(arrival_token token) {
    while (!try_wait(token, 0)) {
    }
  }

  __PK_BUILTIN bool try_wait(arrival_token token, uint32_t time) {
    return __mbarrier_try_wait(&state_, token.token_, time);
  }
  __PK_BUILTIN bool try_wait_parity(bool phase, uint32_t time) {
    return __mbarrier_try_wait_parity(&state_, phase, time);
  }
  __PK_BUILTIN bool timed_wait(arrival_token token, uint32_t time) { return try_wait(token, time); }
  __PK_BUILTIN bool timed_wait_parity(bool phase, uint32_t time) { return try_wait_parity(phase, time); }

 private:
  friend class pipeline;

  static __PK_BUILTIN arrival_token wrap(__mbarrier_token_t token) {
    arrival_token wrapped;
    wrapped.token_ = token;
    return wrapped;
  }

  __mbarrier_t state_;
};

__device__ void init(awbarrier* barrier, uint32_t expected);
__device__ void inval(awbarrier* barrier);

}  // namespace nvcuda::experimental
