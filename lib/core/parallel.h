/* The library's one parallel loop.
 *
 * A loop is cut into ranges by its size and cost alone, never by the thread count, so results can
 * be the same on any count. `item_nanos` is a rough time for one item: it sets the ranges' length,
 * and keeps small jobs on the calling thread. A loop fails only by cancellation, which is seen
 * between ranges; what it was writing is then incomplete.
 *
 * A task must not use the context, allocate or call BLAS. `worker` is below parallel_workers(), and
 * no two running tasks share it, so it can index scratch memory. */
#ifndef CORE_PARALLEL_H
#define CORE_PARALLEL_H

#include "core/memory.h"

#define MUST_CHECK __attribute__((warn_unused_result))

typedef void range_task(void *job, int64_t begin, int64_t end, int worker);

MUST_CHECK spectral_status parallel_for(spectral_context *ctx, int64_t count, double item_nanos,
                                        range_task *task, void *job);

/* The same with ranges of `grain` items, so that begin / grain numbers the range. */
MUST_CHECK spectral_status parallel_ranges(spectral_context *ctx, int64_t count, int64_t grain,
                                           double item_nanos, range_task *task, void *job);

/* Each range adds into its own `width` zeroed sums; they are added up in a fixed order. This loop
 * can also fail for memory. */
typedef void sum_task(void *job, int64_t begin, int64_t end, int worker, double *sums);

MUST_CHECK spectral_status parallel_sum(spectral_context *ctx, int64_t count, double item_nanos,
                                        sum_task *task, void *job, int64_t width, double *total);

/* Sets `first` to the least item that `task` finds, or to `count`. A task returns the first match
 * in its range, or `end`. Tasks cannot set errors, so the caller examines that item again. */
typedef int64_t search_task(void *job, int64_t begin, int64_t end, int worker);

MUST_CHECK spectral_status parallel_find(spectral_context *ctx, int64_t count, double item_nanos,
                                         search_task *task, void *job, int64_t *first);

/* Touches each page of a new array, in parallel; it may overwrite the contents. Otherwise a loop
 * with scattered writes would take all page faults in its first range, on one thread and without a
 * poll. */
MUST_CHECK spectral_status parallel_touch(spectral_context *ctx, void *array, int64_t bytes);

/* memcpy for an array that may be as large as the input. */
MUST_CHECK spectral_status parallel_copy(spectral_context *ctx, void *to, const void *from,
                                         int64_t bytes);

int parallel_workers(const spectral_context *ctx);
int parallel_default_threads(void);

/* A BLAS that is built on OpenMP would hang in a forked child too. Declare this before calling it:
 *     BLAS_GUARD int guard = parallel_enter_blas(); */
#define BLAS_GUARD __attribute__((cleanup(parallel_leave_blas), unused))
int parallel_enter_blas(void);
void parallel_leave_blas(const int *guard);

/* Turns counts[0..count) into starts[0..count] in place, and returns the total. */
int64_t counts_to_starts(int64_t *counts, int64_t count);

#endif
