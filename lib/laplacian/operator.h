/* What solvers see. A kind of operator starts its own struct with this one. */
#ifndef LAPLACIAN_OPERATOR_H
#define LAPLACIAN_OPERATOR_H

#include "data/block.h"

#include <spectral/eigen.h>

typedef spectral_status operator_map(spectral_context *ctx, const spectral_operator *op,
                                     const block *x, const block *y);

/* Writes all n x n entries, row by row. */
typedef spectral_status operator_fill(spectral_context *ctx, const spectral_operator *op,
                                      double *entries);

struct spectral_operator {
    handle handle;
    int64_t n;
    operator_map *multiply;
    double product_nanos; /* for 16 float columns on one thread; 0 if unknown */
    bool takes_float;     /* every operator takes double */

    /* Optional. */
    double upper_bound; /* no eigenvalue is above it; NaN if unknown */
    operator_map *precondition;
    operator_fill *fill;
    const spectral_laplacian *laplacian; /* if it is one: solvers then use the graph */
    const spectral_matrix *sparse;       /* if it is one: solvers may take it for a Laplacian */
};

/* For an operator that has no fill of its own. */
operator_fill operator_fill_by_products;

#endif
