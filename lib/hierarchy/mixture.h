/* A Gaussian mixture, started from the clusters. Where round or elliptic clusters overlap, it draws
 * better borders than any graph. It is used only if it describes the points about as well as their
 * own density does, which rules out every other shape. */
#ifndef HIERARCHY_MIXTURE_H
#define HIERARCHY_MIXTURE_H

#include "hierarchy/cell_graph.h"

typedef struct mixture mixture;

/* Fits the sampled points, from a label for each cell. `*out` is not set unless the mixture's
 * divergence from the points' density is below `tolerance`, in nats. */
spectral_status mixture_fit(spectral_context *ctx, const cell_graph *cells, const int32_t *labels,
                            int64_t k, double tolerance, mixture **out);

/* The mean log-likelihood of a point and its component, less the Bayesian information criterion's
 * penalty: the integrated completed likelihood (Biernacki, Celeux and Govaert 2000). It is relative
 * to one Gaussian. */
double mixture_score(const mixture *model);

/* Whether the components lie so far apart that valleys should part them, and the points show none.
 * They are then pieces of one curved shape, laid end to end. */
bool mixture_tiles_one_shape(const mixture *model);

/* Moves each vertex from the label of its cell to its likeliest component. Labels of -1 stay. */
spectral_status mixture_assign(spectral_context *ctx, const mixture *model, const geometry *shape,
                               int64_t vertices, int32_t *labels);

#endif
