/* The distances between the remaining clusters. A line is one row of their distance matrix, and a
 * slot is a cluster's index in it.
 *
 * A line that can be computed again is only cached. One that cannot, a merged cluster's, is pinned.
 * So the full matrix is never built, and each pair of leaves is computed about once. */
#ifndef LINKAGE_LINES_H
#define LINKAGE_LINES_H

#include "core/sort.h"
#include "kernels/agglomerate.h"
#include "metrics/distances.h"

enum { MOST_FETCHED = 64 };

typedef struct line {
    double *distances; /* slot by slot; infinity in its own */
    int32_t slot;
    bool pinned;
    int64_t last_use;
} line;

typedef struct line_store {
    distance_source source;
    const agglomerate_kernels *kernels;
    spectral_linkage linkage;
    double *masses;   /* slot by slot, as are the next two */
    int32_t *leaves;  /* any one leaf of the cluster */
    int32_t *line_of; /* or -1 */

    double *table;
    int64_t stride;
    int64_t cleared; /* the table's entries whose pages have been touched */
    line *lines;     /* those in use come first; the rest keep their memory */
    int64_t capacity;
    int64_t touched; /* the most that have been in use */
    int64_t half;    /* of a line's length, until the lines are halved */
    int64_t used;
    int64_t cached;
    int64_t most_cached;
    int64_t batch; /* how many lines are worth fetching at once: half of MOST_FETCHED at most */
    int64_t clock;
    ranked *found; /* MOST_FETCHED for each worker */
} line_store;

/* Items of checked data, each with the mass of the rows that it stands for. */
typedef struct leaf_list {
    int64_t count;
    int32_t *rows;
    double *masses;
} leaf_list;

/* Puts the leaves into the slots. The store goes on to change their arrays. */
spectral_status lines_open(handle *owner, const spectral_matrix *data, leaf_list leaves,
                           spectral_metric kind, spectral_linkage linkage, line_store *store);

/* A slot's distances, or NULL if it has no line. */
static inline double *line_at(const line_store *store, int64_t slot)
{
    return store->line_of[slot] < 0 ? NULL : store->lines[store->line_of[slot]].distances;
}

/* Prefetching: if one of the `count` slots must be computed, fills up the batch with the slots of
 * the least `hints`, which are likely to be needed next. `hints` may be NULL. Returns the new
 * count. */
int64_t lines_predict(const line_store *store, const double *hints, int32_t *slots, int64_t count);

/* Computes the missing lines of these distinct slots, of which there are at most two batches. */
spectral_status lines_fetch(line_store *store, const int32_t *slots, int64_t count);

/* Fetches a batch, and finds the first slot at the least distance from each. */
spectral_status lines_nearest(line_store *store, const int32_t *slots, int64_t count,
                              ranked *nearest);

/* Moves the last slot's cluster into `slot`. */
spectral_status lines_remove(line_store *store, int32_t slot);

/* Makes the first cluster of each pair of slots the union of both, and removes the second ones in
 * the order that `freed` gets. */
spectral_status lines_merge(line_store *store, const int32_t *slots, int64_t pairs, int32_t *freed);

/* Reports the progress of a store that began with this many clusters. */
spectral_status lines_report(const line_store *store, int64_t leaves);

/* What a distance of the store is in the data's own units. */
double lines_height(const line_store *store, double distance);

#endif
