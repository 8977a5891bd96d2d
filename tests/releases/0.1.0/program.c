/* A program as release 0.1.0's manual has users write it. It takes a source file or a bundle. */
#include <polykern/array.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition)

static pk_device device;
static pk_queue queue;
static char printed[64];

static void expect(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

static void ok(pk_status status) { expect(status == PK_OK, pk_status_message(status)); }

static void keep_output(void* unused, const char* text, uint64_t size) {
  (void)unused;
  snprintf(printed, sizeof printed, "%.*s", (int)size, text);
}

static pk_buffer buffer_of(const int* values, uint64_t count) {
  pk_buffer buffer = NULL;
  ok(pk_buffer_create(device, PK_MEMORY_DEVICE, count * sizeof *values, &buffer));
  ok(pk_buffer_write(queue, buffer, 0, values, count * sizeof *values));
  return buffer;
}

static void launch_with_struct_slice_and_variable(pk_module module) {
  struct {
    char offset;
    int factor;
    uint64_t extra;
  } scale = {5, 10, 0};
  int values[4] = {1, 2, 3, 4};
  pk_buffer in = buffer_of(values, 4);
  pk_buffer out = buffer_of(values, 4);
  pk_buffer bias = NULL;
  pk_kernel mix = NULL;
  pk_kernel_info info = {.struct_size = sizeof info};
  ok(pk_buffer_get_address(in, &scale.extra));
  ok(pk_module_get_kernel(module, "mix<int>", &mix));
  ok(pk_kernel_get_info(mix, &info));
  EXPECT(info.parameter_count == 3 && info.parameters[0].type->size == sizeof scale);

  pk_launch_config config = pk_launch_config_1d(1, 4);
  config.dynamic_shared_size = sizeof values;
  pk_arg args[] = {pk_arg_bytes(&scale, sizeof scale), pk_arg_buffer(in), pk_arg_buffer(out)};
  ok(pk_launch(queue, mix, &config, args, 3));
  ok(pk_buffer_read(queue, out, 0, values, sizeof values));
  EXPECT(values[0] == 146 && values[3] == 116 && strcmp(printed, "mixed 4\n") == 0);

  /* A wait reports a fault once, and the buffers can then be read. */
  args[1] = pk_arg_buffer_range(in, 0, 3 * sizeof(int));
  ok(pk_launch(queue, mix, &config, args, 3));
  pk_status fault = pk_queue_wait(queue);
  EXPECT(pk_status_code(fault) == PK_ERROR_KERNEL_FAULT);
  EXPECT(strstr(pk_status_message(fault), "index 3 is outside a slice of 3") != NULL);
  ok(pk_queue_wait(queue));
  ok(pk_buffer_read(queue, out, 0, values, sizeof values));

  /* So does a read, and the kernel can then be run again. */
  ok(pk_launch(queue, mix, &config, args, 3));
  EXPECT(pk_status_code(pk_buffer_read(queue, out, 0, values, sizeof values)) == PK_ERROR_KERNEL_FAULT);
  args[1] = pk_arg_buffer(in);
  ok(pk_module_get_variable(module, "bias", &bias));
  ok(pk_buffer_fill(queue, bias, 0, PK_WHOLE_SIZE, "", 1));
  ok(pk_launch(queue, mix, &config, args, 3));
  ok(pk_buffer_read(queue, out, 0, values, sizeof values));
  EXPECT(values[0] == 46 && values[3] == 16);
}

static void replay_graph(pk_module module) {
  int totals[3] = {0, 0, 0};
  const pk_launch_config config = {.struct_size = sizeof config, .grid = {1, 1, 1}, .block = {24, 4, 1}};
  pk_buffer buffer = buffer_of(totals, 3);
  const pk_arg arg = pk_arg_buffer(buffer);
  pk_kernel sum_warps = NULL;
  pk_graph graph = NULL;
  ok(pk_module_get_kernel(module, "sum_warps", &sum_warps));
  ok(pk_graph_create(device, &graph));
  ok(pk_graph_add_launch(graph, sum_warps, &config, &arg, 1, NULL));
  ok(pk_graph_launch(queue, graph));
  ok(pk_graph_launch(queue, graph));
  ok(pk_buffer_read(queue, buffer, 0, totals, sizeof totals));
  for (int warp = 0; warp < 3; ++warp) EXPECT(totals[warp] == 2 * (496 + warp * 32 * 32));
}

/* Results keep their types, since this code has sized its memory for them, and an element stays a view. */
static void use_arrays(void) {
  int16_t data[4] = {3, 1, 4, 2};
  const int64_t length = 4;
  pk_array x = NULL;
  pk_array doubled = NULL;
  pk_array first = NULL;
  ok(pk_array_from_host(queue, PK_DTYPE_INT16, &length, 1, data, NULL, &x));
  const pk_index index = {.kind = PK_INDEX_INTEGER};
  const pk_value seven = pk_value_int(7);
  ok(pk_array_get(queue, x, &index, 1, &first));
  ok(pk_array_assign(queue, first, &seven));

  const pk_value operands[] = {pk_value_array(x), pk_value_int(2)};
  ok(pk_array_apply(queue, PK_FUNCTION_MULTIPLY, operands, 2, NULL, &doubled));
  ok(pk_array_read(queue, doubled, data, NULL));
  EXPECT(data[0] == 14 && data[1] == 2 && data[3] == 4);

  const float weights[4] = {1, 2, 3, 4};
  const pk_expression square = {.struct_size = sizeof square, .code = "x * x"};
  const pk_reduce_options options = {.struct_size = sizeof options, .map = &square};
  pk_value total;
  ok(pk_array_from_host(queue, PK_DTYPE_FLOAT32, &length, 1, weights, NULL, &x));
  ok(pk_array_reduce_to_host(queue, PK_REDUCE_SUM, x, &options, &total, NULL));
  EXPECT(total.dtype == PK_DTYPE_FLOAT32 && total.real == 30);
}

int main(int argc, char** argv) {
  const char* const instantiation = "mix<int>";
  const pk_compile_options options = {
      .struct_size = sizeof options, .instantiations = &instantiation, .instantiation_count = 1};
  const pk_queue_options queue_options = {.struct_size = sizeof queue_options, .output = keep_output};
  pk_module module = NULL;
  EXPECT(argc == 2);
  const int is_bundle = strstr(argv[1], ".pkb") != NULL;
  ok(pk_device_open(NULL, &device));
  ok(pk_queue_create_with(device, &queue_options, &queue));
  ok(is_bundle ? pk_module_from_bundle_file(device, argv[1], &module)
               : pk_module_from_file(device, argv[1], &options, &module));
  launch_with_struct_slice_and_variable(module);
  replay_graph(module);
  if (!is_bundle) use_arrays();
  return 0;
}
