/* What the README's example leaves out: its variables, and the buffers. */
#include <polykern/polykern.h>
#include <stdio.h>

enum { n = 4 };

static pk_buffer upload(const float* values) {
  pk_device device;
  pk_queue queue;
  pk_buffer buffer;
  pk_device_open(NULL, &device);
  pk_queue_create(device, &queue);
  pk_buffer_create(device, PK_MEMORY_DEVICE, n * sizeof(float), &buffer);
  pk_buffer_write(queue, buffer, 0, values, n * sizeof(float));
  return buffer;
}

int main(void) {
  pk_device device;
  pk_queue queue;
  pk_module module;
  pk_kernel saxpy;
  pk_buffer x = upload((const float[]){1, 2, 3, 4}), y = upload((const float[]){10, 20, 30, 40});
  float result[n] = {0};
#include "readme.inc"
  printf("%g %g %g %g\n", result[0], result[1], result[2], result[3]);
  return 0;
}
