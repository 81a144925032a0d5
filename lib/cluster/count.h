/* Choosing the number of clusters. */
#ifndef CLUSTER_COUNT_H
#define CLUSTER_COUNT_H

#include "cluster/recipe.h"

/* Solves for as many pairs as the choice needs, and ranks the counts into `found`. */
spectral_status choose_count(spectral_context *ctx, const count_request *counts, solution *solved,
                             findings *found);

/* Whether the pairs speak for `k` clusters. With their `labels` it asks less: only that those are
 * no arbitrary cuts. */
spectral_status count_stands_out(spectral_context *ctx, const solution *solved, int64_t k,
                                 const int32_t *labels, bool *stands_out);

/* Sets `sure_mass` if the largest groups of strays are clusters: that is, if the core has no `k`
 * clusters, but just so many that those groups make up the count. `labels` are the core's, and
 * `strays` the whole graph's. */
spectral_status find_small_clusters(spectral_context *ctx, const solution *solved, int64_t k,
                                    const int32_t *labels, const uint8_t *strays,
                                    double *sure_mass);

/* The counts from `least` to `most`, ranked by one of the two rules below. */
typedef struct count_window {
    int64_t least;
    int64_t most;
    ranked *ranking; /* the key is the evidence, negated; there is room for each count */
    int64_t candidates;
    bool settled; /* one stands out so far that greater counts need no look */
} count_window;

/* For graphs that follow a shape: a jump of the eigenvalues by a large factor. `earlier` is the
 * narrower window that was ranked before, which may be empty. */
spectral_status rank_by_ratio(spectral_context *ctx, const solution *solved,
                              const count_window *earlier, count_window *window);
/* Classes that overlap leave no jump, so where none is sure the modes are counted too. More of
 * those than the ranking's first count take its place. */
spectral_status rank_modes(spectral_context *ctx, const solution *solved, count_window *window);
/* Over 1 speaks for `k` clusters. `labels` is as for count_stands_out(). */
spectral_status shape_evidence(spectral_context *ctx, const solution *solved, int64_t k,
                               const int32_t *labels, double *evidence);

/* For well-mixed graphs: a gap among the eigenvalues that lie below the noise. */
spectral_status rank_by_gap(spectral_context *ctx, const solution *solved, count_window *window);
spectral_status clears_noise(spectral_context *ctx, const solution *solved, int64_t k,
                             bool *clears);
/* About how many eigenvalues come before a wide gap that lies past the first `most`; 0 if no such
 * gap shows. */
spectral_status estimate_far_count(spectral_context *ctx, const solution *solved, int64_t most,
                                   double *count);

/* How many of the `k` clusters are left when those are joined whose border chance may have made.
 * That is judged by the points themselves, and by the logarithm of the graph's evidence. Labels of
 * -1 are left out. */
spectral_status count_beyond_chance(spectral_context *ctx, const solution *solved,
                                    const int32_t *labels, int64_t k, double log_evidence,
                                    int64_t *count);
/* The same for `k` small cells, by the points alone: the modes of data in several dimensions. It
 * is 0 where that cannot be told. */
spectral_status count_modes(spectral_context *ctx, const solution *solved, int64_t k,
                            int64_t *count);

/* The log-likelihood of the deepest valley between the `left` first numbers, which are mostly the
 * lower, and the `right` next. Each group has two or more. It sorts them. */
double deepest_valley(double *numbers, int64_t left, int64_t right);

#endif
