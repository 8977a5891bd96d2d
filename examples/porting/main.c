/* The host code of smooth.cu, ported. docs/porting.md explains each step. */
#include <polykern/polykern.h>
#include <stdio.h>
#include <stdlib.h>

enum { count = 1000, threads = 256 };

static void check(pk_status status) {
  if (status == PK_OK) return;
  fprintf(stderr, "%s\n", pk_status_message(status));
  exit(1);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s PATH/smooth.cu\n", argv[0]);
    return 2;
  }
  const float binomial[3] = {0.25f, 0.5f, 0.25f};
  float samples[count];
  for (int i = 0; i < count; ++i) samples[i] = (float)(i * i);

  pk_device device;
  pk_queue queue;
  check(pk_device_open(NULL, &device));
  check(pk_queue_create(device, &queue));

  const char* name = "smooth<float>";
  const pk_compile_options options = {.struct_size = sizeof options, .instantiations = &name, .instantiation_count = 1};
  pk_module module;
  pk_kernel smooth;
  check(pk_module_from_file(device, argv[1], &options, &module));
  check(pk_module_get_kernel(module, name, &smooth));

  pk_buffer in, out, weights;
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, sizeof samples, &in));
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, sizeof samples, &out));
  check(pk_buffer_write(queue, in, 0, samples, sizeof samples));
  check(pk_module_get_variable(module, "weights", &weights));
  check(pk_buffer_write(queue, weights, 0, binomial, sizeof binomial));

  pk_launch_config config = pk_launch_config_1d((count + threads - 1) / threads, threads);
  config.dynamic_shared_size = (threads + 2) * sizeof(float);
  const pk_arg args[] = {pk_arg_buffer(in), pk_arg_buffer(out), pk_arg_i32(count)};
  check(pk_launch(queue, smooth, &config, args, 3));

  check(pk_buffer_read(queue, out, 0, samples, sizeof samples));
  printf("%.2f %.2f %.2f\n", samples[0], samples[256], samples[count - 1]);

  pk_buffer_release(weights);
  pk_buffer_release(out);
  pk_buffer_release(in);
  pk_kernel_release(smooth);
  pk_module_release(module);
  pk_queue_release(queue);
  pk_device_release(device);
  return 0;
}
