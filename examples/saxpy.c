/* The smallest whole program: y = 2 x + y, on the device that POLYKERN_BACKEND names. */
#include <polykern/polykern.h>
#include <stdio.h>
#include <stdlib.h>

static const char* const source =
    "__global__ void saxpy(float a, const float* x, float* y, int n) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i < n) y[i] = a * x[i] + y[i];\n"
    "}\n";

static void check(pk_status status) {
  if (status == PK_OK) return;
  fprintf(stderr, "saxpy: %s\n", pk_status_message(status));
  exit(EXIT_FAILURE);
}

int main(void) {
  float x[4] = {1, 2, 3, 4}, y[4] = {10, 20, 30, 40};

  pk_device device;
  pk_queue queue;
  pk_module module;
  pk_kernel saxpy;
  check(pk_device_open(NULL, &device));
  check(pk_queue_create(device, &queue));
  check(pk_module_from_source(device, source, NULL, &module));
  check(pk_module_get_kernel(module, "saxpy", &saxpy));

  pk_buffer device_x, device_y;
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, sizeof x, &device_x));
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, sizeof y, &device_y));
  check(pk_buffer_write(queue, device_x, 0, x, sizeof x));
  check(pk_buffer_write(queue, device_y, 0, y, sizeof y));

  const pk_launch_config config = pk_launch_config_1d(1, 32);
  const pk_arg args[] = {pk_arg_f32(2), pk_arg_buffer(device_x), pk_arg_buffer(device_y), pk_arg_i32(4)};
  check(pk_launch(queue, saxpy, &config, args, 4));
  check(pk_buffer_read(queue, device_y, 0, y, sizeof y));
  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);

  pk_buffer_release(device_x);
  pk_buffer_release(device_y);
  pk_kernel_release(saxpy);
  pk_module_release(module);
  pk_queue_release(queue);
  pk_device_release(device);
  return EXIT_SUCCESS;
}
