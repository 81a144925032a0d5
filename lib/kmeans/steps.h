/* The steps that a fit is made of. */
#ifndef KMEANS_STEPS_H
#define KMEANS_STEPS_H

#include "core/random.h"
#include "kmeans/kmeans.h"
#include "kmeans/space.h"

/* A cluster's totals are these, and then a sum for each column, as space_offset() adds it. */
enum { TOTAL_SIZE, TOTAL_MASS, TOTAL_INERTIA, TOTAL_SUMS };

/* Which centres a pass measures a row against. */
typedef enum assign_method {
    ASSIGN_ALL,     /* all, unless the row's margin shows that it stays */
    ASSIGN_BOUNDED, /* those near its last centre that the triangle inequality leaves */
    ASSIGN_NEARBY   /* a fixed number near its last centre, which may miss the nearest */
} assign_method;

/* Centres, and the rows that are nearest to each. */
typedef struct partition {
    const row_space *space;
    center_set centers;
    int32_t *labels;
    double *totals;
    double inertia;
    int64_t passes; /* since it was allocated */
    bool converged;
    bool assigned; /* the next iteration may go on from the labels and totals as they are */

    /* If positive, iteration also ends once the centres' squared shifts add up to at most this
     * share of the columns' mean variance. */
    double shift_tolerance;
    bool shift_is_small;
    int64_t moves; /* of the centres */

    /* If not NULL, the row of the given centres whose place each cluster has. */
    int32_t *start_rows;
    int64_t start_count;

    /* A cluster's drift is the most that moves of the centres can have taken from a row's lead of
     * its own centre over the next. A row keeps its label until the drift reaches its margin. */
    double *margins;
    double *drifts;
    double *shifts;

    /* The other methods keep the centres that the labels were given by; none before the first pass.
     */
    assign_method method;
    center_set anchors;
} partition;

static inline double *partition_totals(const partition *part, int64_t cluster)
{
    return part->totals + cluster * (TOTAL_SUMS + part->space->points->columns);
}

/* lloyd.c */

spectral_status partition_allocate(pool *owner, const row_space *space, int64_t capacity,
                                   partition *part);

/* Gives each row its nearest centre, and adds up the totals anew. */
spectral_status partition_assign(partition *part);

/* Makes `count` centres the means of the rows with their label; those without rows are dropped. */
spectral_status partition_from_labels(partition *part, const int32_t *labels, int64_t count);

/* The weighted sum over a cluster of its rows' offsets from the centre, in one column. */
double partition_residual(const partition *part, int64_t cluster, int64_t column);

/* Lloyd's iteration from the centres. It ends with an assignment: once the moves of the centres
 * have used up `*passes`, after one that gained at most `tolerance` of the inertia, or as soon as a
 * cluster is empty. Empty clusters are dropped. */
spectral_status partition_iterate(partition *part, int64_t *passes, double tolerance);

/* nearby.c */

/* Rows get their first anchors among this many times fewer pivots than there are centres. */
enum { CENTERS_PER_PIVOT = 8 };

/* Labels dense rows that have tiles, by a method that uses anchors. `fresh` says that centres may
 * have jumped. `moved` counts the rows that left theirs. The totals are not touched. */
spectral_status assign_nearby(partition *part, bool fresh, int64_t *moved);

/* seeding.c */

/* Adds centres by k-means++ until there are `wanted`, or every row lies on one. The greedy form
 * takes the best of several draws for each, and costs as many times more. */
spectral_status seed_centers(const row_space *space, int64_t wanted, bool greedy,
                             random_stream *random, center_set *centers);

/* Makes `wanted` rows the centres, each drawn by its weight. A row may come twice. */
spectral_status draw_centers(const row_space *space, int64_t wanted, random_stream *random,
                             center_set *centers);

/* exchange.c */

/* Splits one cluster and merges two, wherever that lowers the inertia, and counts how often.
 * Only the centres change. */
spectral_status exchange_centers(partition *part, random_stream *random, int64_t *exchanges);

/* sample.c */

/* About `size` rows, weighted so that the sample's inertia estimates the whole's for any centres.
 * With `pilot` centres, far rows and those of light clusters are the likelier, and `labels` gets
 * each row's nearest. Without them the chances go by weight. */
spectral_status sample_rows(const row_space *space, const center_set *pilot, int64_t size,
                            random_stream *random, int32_t *labels, spectral_matrix **out);

/* search.c */

/* Fills a partition that has room for the request's clusters. The request's points are not read. */
spectral_status search_partition(const kmeans_request *request, partition *part);

/* textbook.c */

/* As search_partition(), for a request with a seeding. `owner` holds the arrays of `best`. */
spectral_status restart_textbook(pool *owner, const kmeans_request *request, partition *best);

/* columns.c */

/* The sparse points with only the columns that are `used`; they last as long as `owner`. */
spectral_status drop_unused_columns(pool *owner, const spectral_matrix *points, int32_t **used,
                                    spectral_matrix **out);

/* Gives the centres of a fit to those all the columns of the points. */
spectral_status restore_columns(spectral_context *ctx, const spectral_matrix *points,
                                const int32_t *used, spectral_kmeans *result);

/* assign.c */

/* The scale for a space of these points, with room for the centres, which may be NULL. */
spectral_status shared_scale(spectral_context *ctx, const spectral_matrix *points,
                             const spectral_matrix *centers, double *scale);

/* The first of the clusters with the greatest mass. */
int32_t heaviest_cluster(const double *masses, int64_t count);

#endif
