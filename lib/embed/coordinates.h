/* From a graph to its eigenvectors, and from those to coordinates. */
#ifndef EMBED_COORDINATES_H
#define EMBED_COORDINATES_H

#include "eigen/eigen.h"
#include "embed/plan.h"
#include "laplacian/laplacian.h"

typedef struct solution {
    handle handle;
    const spectral_laplacian *laplacian;
    const spectral_eigenpairs *pairs;
} solution;

/* Refuses, before there is a graph, a solve that cannot fit under a limit of the caller's. */
spectral_status require_solve_memory(spectral_context *ctx, int64_t rows, int64_t vectors,
                                     spectral_type type, const spectral_options *options);

/* `count` pairs to the solver's full tolerance. */
spectral_status solve_precisely(spectral_context *ctx, const spectral_graph *graph,
                                const embedding_plan *plan, int64_t count, solution **out);

/* The pairs for `k` clusters, just as close as labels need them. */
spectral_status solve_for_labels(spectral_context *ctx, const spectral_graph *graph,
                                 const embedding_plan *plan, int64_t k, solution **out);

/* The rows of the first `columns` vectors, weighed for `k` clusters, with the graph's masses. */
spectral_status embed_vertices(spectral_context *ctx, const solution *solved,
                               const embedding_plan *plan, int64_t k, int64_t columns,
                               bool unit_rows, spectral_matrix **out);

#endif
