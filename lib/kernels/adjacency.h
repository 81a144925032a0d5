/* Sorting and searching the short rows of vertex numbers that graphs are made of. The numbers are
 * not negative. */
#ifndef KERNELS_ADJACENCY_H
#define KERNELS_ADJACENCY_H

#include "kernels/dispatch.h"

enum { LONGEST_SCANNED_LIST = 63 };

typedef struct adjacency_kernels {
    /* Sorts different numbers, each with a value of 0, 4 or 8 bytes. */
    void (*sort_row)(int32_t *column, void *values, int64_t value_size, int64_t count);
    /* Sorts numbers and drops the repeats. Returns how many are left. */
    int64_t (*sort_distinct)(int32_t *column, int64_t count);
    /* For each entry of the lists `begin` to `end` - 1: how far into that entry's own list the row
     * stands, or -1. Lists begin at `start`, or if that is NULL are all `length` long. None is
     * longer than LONGEST_SCANNED_LIST, and the last has MEMORY_SLACK after it. */
    void (*find_replies)(const int32_t *index, const int64_t *start, int64_t length, int64_t begin,
                         int64_t end, int8_t *place);
} adjacency_kernels;
KERNEL_FAMILY(adjacency_kernels)

#endif
