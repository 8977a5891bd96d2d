/* Heat spreads over a plate whose rows are split between MPI ranks, each with its own GPU. Before each step, a rank
 * gets its neighbours' nearest rows: its halo. The result does not depend on the number of ranks.
 *
 *   mpirun -n 2 polykern-example-halo plate.f32
 */
#include <mpi.h>
#include <polykern/polykern.h>
#include <stdio.h>
#include <stdlib.h>

enum { rows = 101, columns = 200, steps = 60, row_size = columns * sizeof(float), block_threads = 128 };

/* A strip has a halo row above and below its own. Beyond the plate's edge, the temperature is 0. */
static const char* const source =
    "__global__ void heat(float* strip, int first_row, int columns) {\n"
    "  int x = blockIdx.x * blockDim.x + threadIdx.x, y = first_row + blockIdx.y;\n"
    "  if (x < columns) strip[(blockIdx.y + 1) * columns + x] = (x / 16 + y / 16) % 2 * 100;\n"
    "}\n"
    "__global__ void diffuse(const float* before, float* after, int columns) {\n"
    "  int x = blockIdx.x * blockDim.x + threadIdx.x, i = (blockIdx.y + 1) * columns + x;\n"
    "  if (x >= columns) return;\n"
    "  float left = x > 0 ? before[i - 1] : 0, right = x + 1 < columns ? before[i + 1] : 0;\n"
    "  after[i] = 0.25f * ((left + right) + (before[i - columns] + before[i + columns]));\n"
    "}\n";

static void fail(const char* message) {
  fprintf(stderr, "halo: %s\n", message);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void check(pk_status status) {
  if (status != PK_OK) fail(pk_status_message(status));
}

static int first_row_of(int rank, int ranks) { return rank * rows / ranks; }

/* Sends one row to a neighbour, and takes the opposite neighbour's row into the halo. */
static void shift(pk_queue queue, pk_buffer strip, int row, int receiver, int halo_row, int sender) {
  float values[columns];
  check(pk_buffer_read(queue, strip, row * row_size, values, row_size));
  MPI_Sendrecv_replace(values, columns, MPI_FLOAT, receiver, 0, sender, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (sender != MPI_PROC_NULL) check(pk_buffer_write(queue, strip, halo_row * row_size, values, row_size));
}

/* Gathers the strips on rank 0, which writes them to a file as raw floats. */
static void save(pk_queue queue, pk_buffer strip, int height, int rank, int ranks, const char* path) {
  static float own[rows * columns], plate[rows * columns];
  int counts[rows], starts[rows];
  for (int other = 0; other < ranks; ++other) {
    starts[other] = first_row_of(other, ranks) * columns;
    counts[other] = first_row_of(other + 1, ranks) * columns - starts[other];
  }
  check(pk_buffer_read(queue, strip, row_size, own, height * row_size));
  MPI_Gatherv(own, height * columns, MPI_FLOAT, plate, counts, starts, MPI_FLOAT, 0, MPI_COMM_WORLD);
  if (rank != 0) return;
  FILE* file = fopen(path, "wb");
  if (file == NULL || fwrite(plate, sizeof plate, 1, file) != 1 || fclose(file) != 0) fail("the file can't be written");
}

int main(int argc, char** argv) {
  int rank, ranks, threading;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 2) fail("name the file to write");
  if (ranks > rows) fail("there are more ranks than rows");
  const int first_row = first_row_of(rank, ranks), height = first_row_of(rank + 1, ranks) - first_row;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  pk_device device;
  pk_device_info info = {.struct_size = sizeof info};
  check(pk_device_open(getenv("POLYKERN_BACKEND") != NULL ? NULL : "local", &device));
  check(pk_device_get_info(device, &info));
  printf("rank %d has rows %d to %d on %s:%u\n", rank, first_row, first_row + height - 1, info.backend, info.index);

  pk_queue queue;
  pk_module module;
  pk_kernel heat, diffuse;
  check(pk_queue_create(device, &queue));
  check(pk_module_from_source(device, source, NULL, &module));
  check(pk_module_get_kernel(module, "heat", &heat));
  check(pk_module_get_kernel(module, "diffuse", &diffuse));

  pk_buffer strips[2];
  const float zero = 0;
  for (int side = 0; side < 2; ++side) {
    check(pk_buffer_create(device, PK_MEMORY_DEVICE, (height + 2) * row_size, &strips[side]));
    check(pk_buffer_fill(queue, strips[side], 0, PK_WHOLE_SIZE, &zero, sizeof zero));
  }

  pk_launch_config config = pk_launch_config_1d((columns + block_threads - 1) / block_threads, block_threads);
  config.grid[1] = height;
  const pk_arg start[] = {pk_arg_buffer(strips[0]), pk_arg_i32(first_row), pk_arg_i32(columns)};
  check(pk_launch(queue, heat, &config, start, 3));
  for (int step = 0; step < steps; ++step) {
    pk_buffer before = strips[step % 2], after = strips[(step + 1) % 2];
    shift(queue, before, 1, above, height + 1, below);
    shift(queue, before, height, below, 0, above);
    const pk_arg args[] = {pk_arg_buffer(before), pk_arg_buffer(after), pk_arg_i32(columns)};
    check(pk_launch(queue, diffuse, &config, args, 3));
  }
  save(queue, strips[steps % 2], height, rank, ranks, argv[1]);

  pk_buffer_release(strips[0]);
  pk_buffer_release(strips[1]);
  pk_kernel_release(heat);
  pk_kernel_release(diffuse);
  pk_module_release(module);
  pk_queue_release(queue);
  pk_device_release(device);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
