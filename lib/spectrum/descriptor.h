/* A graph as a vector of fixed length. Saved classifiers hold descriptors, so a change to any of
 * these numbers needs a new model format.
 *
 * The moments Tₖ(M)ᵥᵥ are those of the local density of states (Dong, Benson and Bindel 2019). The
 * subtrees are those of Shervashidze et al. 2011, hashed with signs. */
#ifndef SPECTRUM_DESCRIPTOR_H
#define SPECTRUM_DESCRIPTOR_H

#include "spectrum/graph_groups.h"

/* The features of a vertex. */
enum { MOMENTS = 15, RADII = 6 }; /* both are numbered from 2 */
enum {
    VERTEX_DEGREE,
    VERTEX_NEIGHBOR_DEGREE,
    VERTEX_NEIGHBOR_SPREAD,
    VERTEX_CLUSTERING,
    VERTEX_WEIGHT,
    VERTEX_MOMENTS,
    VERTEX_REACH = VERTEX_MOMENTS + MOMENTS,
    VERTEX_FEATURES = VERTEX_REACH + RADII
};

/* Where each part of a descriptor starts. */
enum { DEGREE_BINS = 12, CLUSTERING_BINS = 7, SUBTREE_BUCKETS = 128 };
enum {
    DESCRIPTOR_SIZES = 0, /* vertices, edges, mean degree, components, independent cycles */
    DESCRIPTOR_MEANS = 5, /* of each vertex feature, as are the next three */
    DESCRIPTOR_DEVIATIONS = DESCRIPTOR_MEANS + VERTEX_FEATURES,
    DESCRIPTOR_MINIMA = DESCRIPTOR_DEVIATIONS + VERTEX_FEATURES,
    DESCRIPTOR_MAXIMA = DESCRIPTOR_MINIMA + VERTEX_FEATURES,
    DESCRIPTOR_DEGREES = DESCRIPTOR_MAXIMA + VERTEX_FEATURES,
    DESCRIPTOR_CLUSTERING = DESCRIPTOR_DEGREES + DEGREE_BINS,
    DESCRIPTOR_SUBTREES = DESCRIPTOR_CLUSTERING + CLUSTERING_BINS,
    DESCRIPTOR_LENGTH = DESCRIPTOR_SUBTREES + SUBTREE_BUCKETS
};
_Static_assert((int)DESCRIPTOR_LENGTH == SPECTRAL_DESCRIPTOR_LENGTH, "the public length");
/* No number is larger: the logarithm of the least double is -745. */
enum { LARGEST_DESCRIPTOR_VALUE = 1000 };

/* The greatest degree of each bin but the last. */
static const int DEGREE_BIN_ENDS[DEGREE_BINS - 1] = {1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32};

/* DESCRIPTOR_LENGTH numbers for the graph of each sample, which must be a whole group. */
spectral_status descriptors_find(spectral_context *ctx, const spectral_groups *groups,
                                 sample_list graphs, float *descriptors);

#endif
