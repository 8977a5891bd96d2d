// The copies of cuda_pipeline_primitives.h, through a class.
#pragma once

#include <cuda_awbarrier.h>
#include <cuda_pipeline_primitives.h>

namespace nvcuda::experimental {

class pipeline {
 public:
  pipeline() = default;
  pipeline(const pipeline&) = delete;
  pipeline& operator=(const pipeline&) = delete;

  // Gives the batch's number.
  __PK_BUILTIN size_t commit() {
    __pipeline_commit();
    return batches_++;
  }

  __PK_BUILTIN void commit_and_wait() { wait(commit()); }
  __PK_BUILTIN void wait(size_t batch) { __pipeline_wait_prior(batch < batches_ ? batches_ - 1 - batch : 0); }
  __PK_BUILTIN void arrive_on(awbarrier& barrier) { __pipeline_arrive_on(&barrier.state_); }

  template <unsigned unfinished>
  __PK_BUILTIN void wait_prior() {
    __pipeline_wait_prior(unfinished);
  }

 private:
  size_t batches_ = 0;
};

template <size_t count, class T>
__PK_BUILTIN auto segment(T* first) {
  return reinterpret_cast<T(*)[count]>(first);
}

// Elements that `to` has beyond those of `from` are cleared. What no instruction can copy is copied at once.
template <class T, size_t to_count, size_t from_count>
__PK_BUILTIN void memcpy_async(T (*to)[to_count], const T (*from)[from_count], pipeline&) {
  static_assert(from_count <= to_count);
  constexpr size_t size = sizeof *to;
  const bool is_aligned = (reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) % size == 0;
  if (__is_trivially_copyable(T) && (size == 4 || size == 8 || size == 16) && is_aligned)
    return __pipeline_memcpy_async(to, from, size, size - sizeof *from);
  for (size_t index = 0; index < to_count; ++index) (*to)[index] = index < from_count ? (*from)[index] : T();
}

template <class T>
__PK_BUILTIN void memcpy_async(T& to, const T& from, pipeline& batch) {
  memcpy_async(segment<1>(&to), segment<1>(&from), batch);
}

}  // namespace nvcuda::experimental
