/* k-means for the library's own stages. These calls begin no stage; mute them to drop the notes. */
#ifndef KMEANS_KMEANS_H
#define KMEANS_KMEANS_H

#include "data/matrix.h"

#include <spectral/kmeans.h>

/* Zero is the default of each field but the first two. */
typedef struct kmeans_request {
    const spectral_matrix *points; /* dense or sparse, with or without weights */
    int64_t clusters;
    uint64_t seed;
    int64_t restarts;
    int64_t passes;       /* the most in the final run */
    int64_t trial_passes; /* the most in each run that looks for its start; by default `passes` */
    bool spherical;
    /* Speed matters, not the least inertia: one cheap seeding and a few passes on a
     * sample, then one pass to label every row. For quantizers and partitioners. */
    bool rough;
    /* Either of these replaces seeding and restarts. A negative label is no cluster's. */
    const spectral_matrix *start_centers;
    const int32_t *start_labels;
    bool keeps_start_order; /* clusters are numbered as the start's centres */
    int64_t seeding;        /* a SPECTRAL_SEEDING_ choice selects the textbook method */
    int64_t run;            /* which of that method's restarts this is */
    /* The final run ends on this shift of the centres, and not on a small gain. */
    bool ends_on_shift;
    double shift_tolerance;
} kmeans_request;

struct spectral_kmeans {
    handle handle;
    int64_t count; /* below the request's where few rows differ */
    int32_t *labels;
    spectral_matrix *centers; /* dense doubles, `count` rows */
    double *masses;           /* each cluster's total weight */
    double inertia;
    bool spherical;
};

/* A request with the seed and the caller's k-means options. */
kmeans_request kmeans_request_from(spectral_context *ctx, const spectral_matrix *points,
                                   int64_t clusters, const spectral_options *options);

spectral_status kmeans_fit(spectral_context *ctx, const kmeans_request *request,
                           spectral_kmeans **out);

/* As spectral_kmeans_assign(), for any dense centres. */
spectral_status kmeans_assign(spectral_context *ctx, const spectral_matrix *points,
                              const spectral_matrix *centers, bool spherical, int32_t *labels,
                              double *nearest, double *second);

/* One pass over one share of the rows. `totals` has a row of columns + 2 values for each centre:
 * the weighted sum of its rows, their weight, and their inertia. Shares' totals add up. */
spectral_status kmeans_assign_and_sum(spectral_context *ctx, const spectral_matrix *points,
                                      const spectral_matrix *centers, int32_t *labels,
                                      double *totals);

#endif
