#ifndef LAPLACIAN_LAPLACIAN_H
#define LAPLACIAN_LAPLACIAN_H

#include "graph/graph.h"
#include "laplacian/operator.h"

/* Every kind is the pencil (D + shift - S) u = λ B u with diagonal shift and B. The operator is its
 * symmetric form: diagonal - scale S scale, with scale = B^-½. */
struct spectral_laplacian {
    spectral_operator op;
    const spectral_graph *graph;
    int32_t kind;
    double tau;
    const double *diagonal;
    const double *scale;
    /* What turns the symmetric form's eigenvectors into the kind's own, or NULL. */
    const double *vector_scale;
};

/* `tau` is absolute, and counts for the regularized kind alone. */
spectral_status laplacian_create(spectral_context *ctx, const spectral_graph *graph, int32_t kind,
                                 double tau, spectral_laplacian **out);

#endif
