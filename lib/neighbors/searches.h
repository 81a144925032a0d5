/* The ways to search. Each fills the collector's lists. Their costs are estimates in nanoseconds of
 * one thread for one query, the same on every machine so that the choice is too. */
#ifndef NEIGHBORS_SEARCHES_H
#define NEIGHBORS_SEARCHES_H

#include "kernels/tree_walk.h"
#include "neighbors/recall.h"

/* A tree over rows of at most TREE_MOST_COLUMNS columns. */
spectral_status tree_build(spectral_context *ctx, const scaled_rows *rows, pool *owner,
                           kd_tree *tree);

/* Gives up, with *done false, if trial queries show that it would cost more than `rival_nanos`. */
spectral_status search_tree(collector *into, bool may_renumber, double rival_nanos, bool *done);

/* Exact, over all pairs. The space needs its centre. */
spectral_status search_tiles(collector *into);

/* The cost of screening one point. */
static inline double screen_nanos(int64_t depth)
{
    return 0.06 + (double)depth / 100;
}

/* Approximate, for the nearest alone. The space needs its centre. Gives up, with *done false, if
 * reaching the recall would take too long. */
spectral_status search_cells(collector *into, bool may_renumber, const leeway *allowed, bool *done);

/* What search_cells() costs on data that suits it. */
double cells_nanos(const collector *into);

typedef spectral_status group_search(spectral_context *ctx, const neighbor_request *request,
                                     const spectral_options *options, spectral_neighbors **out);

/* Searches each of several distant groups by itself, with `search`. The space needs its centre.
 * Leaves *done false where it finds no such groups. */
spectral_status search_groups(collector *into, const neighbor_request *request,
                              const spectral_options *options, group_search *search, uint64_t seed,
                              bool *done);

/* Approximate and cheaper still, for clustering or a low recall. The space needs its centre. Gives
 * up, with *done false, if the rows that it finds are not near enough. */
spectral_status search_quantized(collector *into, bool may_renumber, const leeway *allowed,
                                 bool *done);
bool suits_quantized(const collector *into);
double quantized_nanos(const collector *into);

#endif
