#ifndef GRAPH_SYMMETRY_H
#define GRAPH_SYMMETRY_H

#include "graph/form.h"

typedef struct matrix_policy {
    int32_t asymmetry;
    int32_t negatives;
    /* If set, 0 is a real value, and an entry that a sparse matrix stores in one direction counts
     * for both. */
    bool distances;
} matrix_policy;

/* The unfinished graph of a square matrix, shared if it needs no change. */
spectral_status graph_of_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                matrix_policy policy, spectral_graph **out);

#endif
