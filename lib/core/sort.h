/* Sorting in place, without allocation, so that tasks may use it. NaN is not allowed. */
#ifndef CORE_SORT_H
#define CORE_SORT_H

#include <stdint.h>

/* Ordered by key, then by index. */
typedef struct ranked {
    double key;
    int64_t index;
} ranked;

void sort_int32(int32_t *items, int64_t count);
void sort_uint64(uint64_t *items, int64_t count);
void sort_double(double *items, int64_t count);
void sort_ranked(ranked *items, int64_t count);

/* Puts the item of rank `nth` in its place, with none greater before it and none less after. */
void select_int32(int32_t *items, int64_t count, int64_t nth);
void select_uint64(uint64_t *items, int64_t count, int64_t nth);
void select_double(double *items, int64_t count, int64_t nth);
void select_ranked(ranked *items, int64_t count, int64_t nth);

#endif
