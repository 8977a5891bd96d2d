// The array library works on a CUDA program's memory and streams, and the program on an array's.
#include <polykern/array.h>
#include <polykern_cuda.h>

#include <string>

#include "check.h"

__global__ void count_up(int* values) { values[threadIdx.x] = threadIdx.x; }

int main() {
  int* values = device_array<int>(8);
  cudaStream_t stream = nullptr;
  OK(cudaStreamCreate(&stream));
  pk_queue queue = nullptr;
  pk_buffer buffer = nullptr;
  OK(pk_cuda_get_queue(stream, &queue));
  OK(pk_cuda_get_buffer(values + 4, PK_WHOLE_SIZE, &buffer));
  const int64_t length = 4;
  pk_array tail = nullptr, sums = nullptr;
  HOLDS(pk_array_wrap(buffer, 0, PK_DTYPE_INT32, &length, nullptr, 1, &tail) == PK_OK);
  pk_buffer_release(buffer);

  delay(stream);
  count_up<<<1, 8, 0, stream>>>(values);
  const pk_value operands[] = {pk_value_array(tail), pk_value_array(tail)};
  HOLDS(pk_array_apply(queue, PK_FUNCTION_ADD, operands, 2, nullptr, &sums) == PK_OK);

  // The default stream waits for what the array library has put on the other.
  uint64_t address = 0, offset = 0;
  HOLDS(pk_array_get_buffer(sums, &buffer, &offset) == PK_OK);
  HOLDS(pk_buffer_get_address(buffer, &address) == PK_OK);
  int* last = reinterpret_cast<int*>(address + offset) + 3;
  append_digit<<<1, 1>>>(last, 5);
  EQUAL(value_at(last), 145);

  FAILS(cudaFree(reinterpret_cast<void*>(address)), cudaErrorInvalidValue);
  FAILS(pk_cuda_get_buffer(values, 33, &buffer), cudaErrorInvalidValue);
  FAILS(pk_cuda_get_buffer(&address, 8, &buffer), cudaErrorInvalidValue);
  HOLDS(std::string(pk_cuda_get_error_message()) == "the pointer is not in a live allocation");
  return finish();
}
