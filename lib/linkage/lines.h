/* The distances between the clusters that are left, as one line for each cluster that needs one.
 *
 * A line that can be measured again is only cached. One that cannot, a merged cluster's, is pinned.
 * So the table of all pairs is never built, and each pair of leaves is measured about once. */
#ifndef LINKAGE_LINES_H
#define LINKAGE_LINES_H

#include "kernels/agglomerate.h"
#include "metrics/distances.h"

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

    line *lines; /* those in use come first; the rest keep their memory */
    int64_t used;
    int64_t cached;
    int64_t most_cached;
    int64_t batch;
    int64_t clock;
} line_store;

/* Puts each of the `items` of checked data into the slot of its number. */
spectral_status lines_open(handle *owner, const spectral_matrix *data, int64_t items,
                           spectral_distance kind, spectral_linkage linkage, line_store *store);

/* A slot's distances. They stay valid during the next call of this too. If they must be measured,
 * so are those of the slots with the least `hints`, which may be NULL, as the likely next ones. */
spectral_status lines_fetch(line_store *store, int64_t slot, const double *hints,
                            double **distances);

/* Makes the cluster in `kept` the union with that in `other`. Both lines have just been fetched. */
spectral_status lines_merge(line_store *store, int64_t kept, int64_t other);

/* Moves the last slot's cluster into `slot`. */
spectral_status lines_remove(line_store *store, int64_t slot);

/* What a distance of the store is in the data's own units. */
double lines_height(const line_store *store, double distance);

#endif
