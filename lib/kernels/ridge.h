/* Many small ridge regressions, whose rows are picked from one table. */
#ifndef KERNELS_RIDGE_H
#define KERNELS_RIDGE_H

#include "kernels/dispatch.h"

enum { RIDGE_BATCH = 8 };

/* The rows x and their targets y. The table is a pool's array, so it may be read past its end. */
typedef struct picked_rows {
    const double *table;
    int64_t length;
    const int32_t *picks;
    const double *targets;
    int64_t count;
} picked_rows;

/* Each array has room for `stride` numbers a row, and `gram` for as many rows. The stride is a
 * multiple of 8, and at least the rows' length. */
typedef struct row_moments {
    double *gram;     /* Σ x xᵀ, in the upper triangle */
    double *sums;     /* Σ x */
    double *products; /* Σ y x */
    int64_t stride;
} row_moments;

typedef struct ridge_kernels {
    /* Adds to the moments, or replaces them if `fresh`. */
    void (*add_moments)(const picked_rows *rows, bool fresh, const row_moments *to);

    /* Adds Σ y (x·v) x to `sum`: the product of v with the Gram matrix that has the weights y. */
    void (*add_gram_product)(const picked_rows *rows, const double *v, double *sum);

    /* The upper triangle of X Xᵀ, for rows whose `width` is a multiple of 8. */
    void (*multiply_rows)(const double *x, int64_t count, int64_t width, double *products,
                          int64_t stride);

    /* Solves RIDGE_BATCH positive definite systems, which lie side by side in each entry of all
     * arrays. Row i of `systems` has the upper triangle up to column size - 1, and then the right
     * side; it is spoilt. `work` has `size` entries. A system with a pivot that is not positive
     * gets zeros. */
    void (*solve_batch)(double *systems, int64_t size, int64_t stride, double *solutions,
                        double *work);
} ridge_kernels;
KERNEL_FAMILY(ridge_kernels)

#endif
