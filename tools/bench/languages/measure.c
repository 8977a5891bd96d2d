#include "measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#if __has_include(<valgrind/callgrind.h>)
#include <valgrind/callgrind.h>
#endif

/* A batch is short enough that no queue fills, so the device's speed plays no part. */
enum { BATCH = 100, ROUNDS = 2001, WARM_UP = 20, THREADS = 32 };

typedef struct {
  void (*batch)(void* data, int32_t count);
  void* data;
} Side;

typedef struct {
  pk_queue queue;
  pk_kernel kernel;
  pk_buffer x, y;
} Job;

const char* measured_source(void) {
  return "__global__ void saxpy(float a, const float* x, float* y, int n) {"
         "  if (threadIdx.x < n) y[threadIdx.x] += a * x[threadIdx.x];"
         "}";
}

static void check(pk_status status) {
  if (status == PK_OK) return;
  fprintf(stderr, "%s\n", pk_status_message(status));
  exit(1);
}

static Job job_on(pk_queue queue) {
  Job job = {queue};
  pk_device device;
  pk_module module;
  const float zero = 0;
  check(pk_queue_get_device(queue, &device));
  check(pk_module_from_source(device, measured_source(), NULL, &module));
  check(pk_module_get_kernel(module, "saxpy", &job.kernel));
  for (int index = 0; index < 2; ++index) {
    pk_buffer* buffer = index == 0 ? &job.x : &job.y;
    check(pk_buffer_create(device, PK_MEMORY_DEVICE, THREADS * sizeof zero, buffer));
    check(pk_buffer_fill(queue, *buffer, 0, THREADS * sizeof zero, &zero, sizeof zero));
  }
  return job;
}

static void batch_in_c(void* data, int32_t count) {
  const Job* job = data;
  for (int32_t index = 0; index < count; ++index) {
    const pk_launch_config config = pk_launch_config_1d(1, THREADS);
    const pk_arg args[] = {pk_arg_f32(2), pk_arg_buffer(job->x), pk_arg_buffer(job->y), pk_arg_i32(THREADS)};
    check(pk_launch(job->queue, job->kernel, &config, args, 4));
  }
}

static double nanoseconds_a_launch(Side side, pk_queue queue) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  side.batch(side.data, BATCH);
  clock_gettime(CLOCK_MONOTONIC, &end);
  check(pk_queue_wait(queue));
  return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) / BATCH;
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static double median(double* times) {
  qsort(times, ROUNDS, sizeof *times, compare);
  return times[ROUNDS / 2];
}

void measure(const char* language, pk_queue queue, void (*batch)(void* data, int32_t count), void* data) {
  Job job = job_on(queue);
  const Side sides[2] = {{batch_in_c, &job}, {batch, data}};
  for (int round = 0; round < WARM_UP; ++round) nanoseconds_a_launch(sides[round % 2], queue);

#ifdef CALLGRIND_DUMP_STATS
  if (RUNNING_ON_VALGRIND) {
    CALLGRIND_START_INSTRUMENTATION;
    for (int side = 0; side < 2; ++side) {
      CALLGRIND_TOGGLE_COLLECT;
      sides[side].batch(sides[side].data, BATCH);
      CALLGRIND_TOGGLE_COLLECT;
      CALLGRIND_DUMP_STATS;
      check(pk_queue_wait(queue));
    }
    CALLGRIND_STOP_INSTRUMENTATION;
    return;
  }
#endif

  static double times[2][ROUNDS];
  for (int round = 0; round < ROUNDS; ++round) {
    for (int side = 0; side < 2; ++side) times[side][round] = nanoseconds_a_launch(sides[side], queue);
  }
  const double in_c = median(times[0]), in_language = median(times[1]);
  printf("| %s | %.0f ns | %.0f ns | %+.0f ns | %s |\n", language, in_c, in_language, in_language - in_c,
         in_language - in_c <= 200 ? "met" : "MISSED");
}
