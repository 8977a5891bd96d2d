/* cuBLAS, cuSOLVER and cuFFT on Polykern's buffers and queue. Our kernels make the inputs and the libraries work on
 * them in the same stream, so nothing is copied and nothing waits until a result is read.
 *
 * Usage: cuda_libraries [cuda:INDEX] */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <math.h>
#include <polykern/interop.h>
#include <stdio.h>
#include <stdlib.h>

enum { order = 256, samples = 4096, frequency = 5, block_threads = 256 };

static const char* source =
    "__global__ void make_system(double* matrix, double* x) {\n"
    "  const int column = blockIdx.x, row = threadIdx.x;\n"
    "  matrix[column * blockDim.x + row] = (row == column ? 10 : 0) + 1.0 / (1 + row + 2 * column);\n"
    "  if (column == 0) x[row] = row + 1;\n"
    "}\n"
    "__global__ void make_wave(double* wave, int frequency) {\n"
    "  const int at = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  wave[at] = cospi(2.0 * frequency * at / (gridDim.x * blockDim.x));\n"
    "}\n"
    "__global__ void magnitude(const double* spectrum, double* out) {\n"
    "  const int at = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  out[at] = hypot(spectrum[2 * at], spectrum[2 * at + 1]);\n"
    "}\n";

static pk_device device;
static pk_queue queue;
static pk_module module;
static cudaStream_t stream;

static void check(pk_status status) {
  if (status == PK_OK) return;
  fprintf(stderr, "%s\n", pk_status_message(status));
  exit(1);
}

/* Success is 0 in all of NVIDIA's libraries. */
static void check_nvidia(int status, const char* call) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with %d\n", call, status);
  exit(1);
}
#define NVIDIA(call) check_nvidia((int)(call), #call)

static pk_buffer create(uint64_t size) {
  pk_buffer buffer;
  check(pk_buffer_create(device, PK_MEMORY_DEVICE, size, &buffer));
  return buffer;
}

static void* pointer_to(pk_buffer buffer) {
  uint64_t address;
  check(pk_buffer_get_address(buffer, &address));
  return (void*)(uintptr_t)address;
}

static void launch(const char* name, uint32_t blocks, pk_arg first, pk_arg second) {
  const pk_launch_config config = pk_launch_config_1d(blocks, block_threads);
  const pk_arg args[] = {first, second};
  pk_kernel kernel;
  check(pk_module_get_kernel(module, name, &kernel));
  check(pk_launch(queue, kernel, &config, args, 2));
  pk_kernel_release(kernel);
}

static int report(const char* name, const double* values, int count, double (*expected)(int)) {
  int wrong = 0;
  for (int at = 0; at < count; ++at) wrong += !(fabs(values[at] - expected(at)) < 1e-9);
  printf("%s: %d of %d values are right\n", name, count - wrong, count);
  return wrong;
}

static double solution(int row) { return row + 1; }

static double product(int row) {
  double sum = 10 * solution(row);
  for (int column = 0; column < order; ++column) sum += solution(column) / (1 + row + 2 * column);
  return sum;
}

static double spectrum_of_wave(int bin) { return bin == frequency ? samples / 2.0 : 0; }

/* b = A x */
static int multiply(pk_buffer matrix, pk_buffer x, pk_buffer b) {
  const double one = 1;
  const double zero = 0;
  double values[order];
  cublasHandle_t blas;
  NVIDIA(cublasCreate(&blas));
  NVIDIA(cublasSetStream(blas, stream));
  launch("make_system", order, pk_arg_buffer(matrix), pk_arg_buffer(x));
  NVIDIA(cublasDgemv(blas, CUBLAS_OP_N, order, order, &one, pointer_to(matrix), order, pointer_to(x), 1, &zero,
                     pointer_to(b), 1));
  check(pk_buffer_read(queue, b, 0, values, sizeof values));
  NVIDIA(cublasDestroy(blas));
  return report("cuBLAS", values, order, product);
}

/* Turns b back into x. */
static int solve(pk_buffer matrix, pk_buffer b) {
  int work_length;
  double values[order];
  cusolverDnHandle_t solver;
  NVIDIA(cusolverDnCreate(&solver));
  NVIDIA(cusolverDnSetStream(solver, stream));
  NVIDIA(cusolverDnDgetrf_bufferSize(solver, order, order, pointer_to(matrix), order, &work_length));
  pk_buffer work = create(work_length * sizeof(double));
  pk_buffer pivots = create(order * sizeof(int));
  pk_buffer info = create(sizeof(int));
  NVIDIA(cusolverDnDgetrf(solver, order, order, pointer_to(matrix), order, pointer_to(work), pointer_to(pivots),
                          pointer_to(info)));
  NVIDIA(cusolverDnDgetrs(solver, CUBLAS_OP_N, order, 1, pointer_to(matrix), order, pointer_to(pivots), pointer_to(b),
                          order, pointer_to(info)));
  /* cuSOLVER is still using these. The pool keeps them until its work is done. */
  pk_buffer_release(work);
  pk_buffer_release(pivots);
  pk_buffer_release(info);
  check(pk_buffer_read(queue, b, 0, values, sizeof values));
  NVIDIA(cusolverDnDestroy(solver));
  return report("cuSOLVER", values, order, solution);
}

static int transform(void) {
  double values[samples / 2];
  pk_buffer wave = create(samples * sizeof(double));
  pk_buffer spectrum = create((samples / 2 + 1) * sizeof(cufftDoubleComplex));
  cufftHandle plan;
  NVIDIA(cufftPlan1d(&plan, samples, CUFFT_D2Z, 1));
  NVIDIA(cufftSetStream(plan, stream));
  launch("make_wave", samples / block_threads, pk_arg_buffer(wave), pk_arg_i32(frequency));
  NVIDIA(cufftExecD2Z(plan, pointer_to(wave), pointer_to(spectrum)));
  launch("magnitude", samples / 2 / block_threads, pk_arg_buffer(spectrum), pk_arg_buffer(wave));
  check(pk_buffer_read(queue, wave, 0, values, sizeof values));
  NVIDIA(cufftDestroy(plan));
  pk_buffer_release(wave);
  pk_buffer_release(spectrum);
  return report("cuFFT", values, samples / 2, spectrum_of_wave);
}

int main(int argc, char** argv) {
  pk_native_device native = {.struct_size = sizeof native};
  pk_stream shared;
  check(pk_device_open(argc > 1 ? argv[1] : "cuda", &device));
  check(pk_queue_create(device, &queue));
  check(pk_module_from_source(device, source, NULL, &module));
  check(pk_device_get_native(device, &native));
  check(pk_queue_get_stream(queue, &shared));
  NVIDIA(cudaSetDevice((int)native.device));
  stream = (cudaStream_t)shared;

  pk_buffer matrix = create(sizeof(double) * order * order);
  pk_buffer x = create(sizeof(double) * order);
  pk_buffer b = create(sizeof(double) * order);
  int wrong = multiply(matrix, x, b);
  wrong += solve(matrix, b);
  wrong += transform();

  pk_buffer_release(matrix);
  pk_buffer_release(x);
  pk_buffer_release(b);
  pk_module_release(module);
  pk_queue_release(queue);
  pk_device_release(device);
  return wrong != 0;
}
