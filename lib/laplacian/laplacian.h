#ifndef LAPLACIAN_LAPLACIAN_H
#define LAPLACIAN_LAPLACIAN_H

#include "graph/graph.h"
#include "laplacian/operator.h"

/* Every kind is the pencil (D + ground - S) u = λ mass u, with diagonal ground and mass. The
 * operator is its symmetric form: diagonal - scale S scale, with scale = mass^-½. */
struct spectral_laplacian {
    spectral_operator op;
    const spectral_graph *graph;
    int32_t kind;
    double tau;
    double unit;        /* the mass of one row, unless the kind is normalized */
    double lower_bound; /* no eigenvalue is under it, unless some weight is negative */
    double *ground;     /* NULL if τ is 0, and then each component has a constant null vector */
    double *mass;
    double *scale;
    double *diagonal;
};

/* `tau` is absolute, and counts for the regularized kind alone. */
spectral_status laplacian_create(spectral_context *ctx, const spectral_graph *graph, int32_t kind,
                                 double tau, spectral_laplacian **out);

/* Whether the mass is the degree, so that the diagonal is 1 and the spectrum lies in [0, 2]. */
static inline bool laplacian_is_normalized(const spectral_laplacian *laplacian)
{
    return laplacian->kind != SPECTRAL_LAPLACIAN_COMBINATORIAL &&
           laplacian->kind != SPECTRAL_LAPLACIAN_KAMVAR;
}

/* The factor from an entry of the pencil's eigenvector to that of the kind's own. */
double laplacian_vector_factor(const spectral_laplacian *laplacian, int64_t vertex);

/* The symmetric form's product and entries. */
operator_map laplacian_multiply;
operator_fill laplacian_fill;

#endif
