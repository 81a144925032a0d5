/* The numbers of clusters that the caller asks for, and the choice among them. */
#ifndef CLUSTER_COUNTS_H
#define CLUSTER_COUNTS_H

#include "core/sort.h"
#include "hierarchy/tree.h"

#include <spectral/cluster.h>

typedef struct count_request {
    int64_t k; /* or SPECTRAL_AUTO */
    int64_t least;
    int64_t most; /* 0 for no limit */
    bool each;    /* label for each count from `least` to `most` too */
    double resolution;
} count_request;

/* Checks `k` and the limits on it against the number of rows. */
spectral_status count_request_read(spectral_context *ctx, int64_t k, int64_t rows,
                                   const spectral_options *options, count_request *out);

/* Lowers the request to the number of distinct rows, with a warning if it needed more. */
count_request count_request_within(spectral_context *ctx, count_request counts, int64_t distinct);

/* The fewest clusters that the result may have. */
static inline int64_t count_request_fewest(const count_request *counts)
{
    return counts->k == SPECTRAL_AUTO ? counts->least : counts->k;
}

/* The greatest count that will be labelled; 0 if that is not known yet. */
static inline int64_t count_request_greatest(const count_request *counts)
{
    return MAX(counts->k, counts->each ? counts->most : 0);
}

/* Chooses a count near `natural`, and warns if the choice is weak. `natural` is usually `groups`,
 * the number of clusters with significant borders. The ranking goes into `owner`: the keys are the
 * evidence, negated, and the first index is the choice. */
spectral_status rank_counts(pool *owner, const merge_tree *tree, int64_t groups, int64_t natural,
                            const count_request *counts, ranked **ranking, int64_t *candidates);

#endif
