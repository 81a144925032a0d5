/* A sparse matrix W times a block of vectors, fused with what solvers do next. */
#ifndef KERNELS_SPARSE_PRODUCT_H
#define KERNELS_SPARSE_PRODUCT_H

#include "kernels/dispatch.h"

/* K x is Σj Wij (xi - xj) + (ground + sigma mass) xi. Differences are exact for the nearly constant
 * vectors that matter, where degree xi - Σj Wij xj would cancel. */
typedef enum sparse_step_kind {
    SPARSE_MULTIPLY,   /* y = W x */
    SPARSE_RECURRENCE, /* y = alpha K x / mass + beta x + gamma y */
    SPARSE_RELAX,      /* y = x + alpha (y - K x) / diagonal of K */
    SPARSE_SMOOTH,     /* y = x - alpha K x / diagonal of K, or x where that diagonal is 0 */
    SPARSE_RESTRICT    /* coarse[group] += y - K x, for the rows members[begin..end) */
} sparse_step_kind;

typedef struct sparse_step {
    sparse_step_kind kind;
    int64_t rows;
    const int64_t *start;
    const int32_t *column;
    const void *values; /* NULL for ones */
    spectral_type value_type;

    int64_t width; /* whole cache lines */
    const void *x;
    void *y;
    bool prefetch; /* x is too large for the cache */

    const double *mass;
    const double *ground; /* may be NULL */
    const double *degree;
    double sigma, alpha, beta, gamma;
    const void *source; /* may be NULL; a block that is added, each column times its factor */
    const void *source_factors;

    const int32_t *members;
    const int32_t *group;
    void *coarse;
} sparse_step;

typedef struct sparse_kernels {
    void (*step_float)(const sparse_step *step, int64_t begin, int64_t end);
    void (*step_double)(const sparse_step *step, int64_t begin, int64_t end);
} sparse_kernels;
KERNEL_FAMILY(sparse_kernels)

#endif
