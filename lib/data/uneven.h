/* A parallel loop over items of unequal length: sparse rows, or texts. */
#ifndef DATA_UNEVEN_H
#define DATA_UNEVEN_H

#include "core/parallel.h"

/* As parallel_for(), where item i costs `unit_nanos` for each of its start[i + 1] - start[i] units,
 * plus a small constant. So a run of long items is split among threads, and can be cancelled, like
 * any other. */
MUST_CHECK spectral_status parallel_uneven(spectral_context *ctx, const int64_t *start,
                                           int64_t count, double unit_nanos, range_task *task,
                                           void *job);

/* The item that holds a unit, which is below start[count]. */
int64_t item_holding(const int64_t *start, int64_t count, int64_t unit);

#endif
