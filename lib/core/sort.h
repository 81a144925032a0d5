/* Sorting in place. NaN is not allowed. */
#ifndef CORE_SORT_H
#define CORE_SORT_H

#include "core/parallel.h"

/* Ordered by key, then by index. */
typedef struct ranked {
    double key;
    int64_t index;
} ranked;

/* These neither allocate nor poll, so tasks may use them. */
void sort_int32(int32_t *items, int64_t count);
void sort_uint64(uint64_t *items, int64_t count);
void sort_double(double *items, int64_t count);
void sort_ranked(ranked *items, int64_t count);

/* For the calling thread, and arrays as long as the input: the same order, but on all threads, and
 * they can be cancelled. */
MUST_CHECK spectral_status parallel_sort_int32(spectral_context *ctx, int32_t *items,
                                               int64_t count);
MUST_CHECK spectral_status parallel_sort_uint64(spectral_context *ctx, uint64_t *items,
                                                int64_t count);
MUST_CHECK spectral_status parallel_sort_double(spectral_context *ctx, double *items,
                                                int64_t count);
MUST_CHECK spectral_status parallel_sort_ranked(spectral_context *ctx, ranked *items,
                                                int64_t count);

/* Puts the item of rank `nth` in its place, with none greater before it and none less after. */
void select_int32(int32_t *items, int64_t count, int64_t nth);
void select_uint64(uint64_t *items, int64_t count, int64_t nth);
void select_double(double *items, int64_t count, int64_t nth);
void select_ranked(ranked *items, int64_t count, int64_t nth);

#endif
