/* Times a language's launches beside C's, in one process and on one queue. */
#ifndef POLYKERN_BENCH_MEASURE_H
#define POLYKERN_BENCH_MEASURE_H

#include <polykern/polykern.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The kernel saxpy(float a, const float* x, float* y, int n). */
const char* measured_source(void);

/* `batch` launches it `count` times on `queue`, as one block of 32 threads, with (2, x, y, 32). This prints a row of
 * the table; under callgrind, it dumps the instructions of a batch in C and of one in `language` instead. */
void measure(const char* language, pk_queue queue, void (*batch)(void* data, int32_t count), void* data);

#ifdef __cplusplus
}
#endif

#endif
