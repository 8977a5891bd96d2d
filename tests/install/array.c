/* Prints the sum of an array, or why there is none. */
#include <polykern/array.h>
#include <stdio.h>

int main(void) {
  const int32_t values[] = {1, 2, 3, 4};
  const int64_t length = 4;
  pk_device device;
  pk_queue queue;
  pk_array array;
  pk_value sum;
  pk_status status = pk_device_open(NULL, &device);
  if (status == PK_OK) status = pk_queue_create(device, &queue);
  if (status == PK_OK) status = pk_array_from_host(queue, PK_DTYPE_INT32, &length, 1, values, NULL, &array);
  if (status == PK_OK) status = pk_array_reduce_to_host(queue, PK_REDUCE_SUM, array, NULL, &sum, NULL);
  if (status != PK_OK) {
    puts(pk_status_message(status));
    return pk_status_code(status);
  }
  printf("%d\n", (int)sum.integer);
  return 0;
}
