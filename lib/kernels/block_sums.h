/* Sums of blocks of vectors, and sums down their columns. Rows are whole cache lines. */
#ifndef KERNELS_BLOCK_SUMS_H
#define KERNELS_BLOCK_SUMS_H

#include "kernels/dispatch.h"

enum { MOST_TERMS = 4 };

/* Entry (i, j) is factor * by_row[i] / over_row[i] * by_column[j] * values[row_map[i]][j]. Every
 * array but `values` may be NULL. */
typedef struct block_term {
    const void *values;
    double factor;
    const double *by_row;
    const double *over_row;
    const double *by_column;
    const int32_t *row_map;
} block_term;

typedef struct block_sum_kernels {
    /* Sets the rows [begin, end), the first of them at `to`, to the sum of the terms. A term may
     * be the target itself. Rows of `to` are `stride` apart. */
    void (*add_terms)(const block_term *terms, int count, int64_t width, int64_t begin, int64_t end,
                      void *to, int64_t stride);
    /* sums[group[i]][j] += by_row[i] x[i][j] y[i][j]; `by_row`, `y` and `group` may be NULL. */
    void (*add_columns)(const void *x, const void *y, const double *by_row, const int32_t *group,
                        int64_t width, int64_t begin, int64_t end, double *sums);
    /* Fills a row with numbers from -scale to scale, as a function of the key and the column. */
    void (*fill_random)(uint64_t key, double scale, int64_t from, int64_t width, void *row);
} block_sum_kernels;

typedef struct block_kernels {
    block_sum_kernels in_float;
    block_sum_kernels in_double;
    /* Between rows of `width` doubles and rows of floats that are padded to whole lines:
     * floats = factors doubles, and doubles = factors doubles + floats, where NULL means zeros. */
    void (*narrow)(const double *from, const double *factors, int64_t rows, int64_t width,
                   float *to);
    void (*widen)(const float *from, const double *factors, int64_t rows, int64_t width,
                  double *to);
} block_kernels;
KERNEL_FAMILY(block_kernels)

#endif
