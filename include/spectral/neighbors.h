/** @file
 * Nearest neighbours of dense or sparse rows.
 *
 * Each row gets a list, nearest first, with ties in the order of the neighbours' numbers. Listed
 * distances come from direct differences or products, so they are right also for points far from
 * the origin. Row weights play no part.
 */
#ifndef SPECTRAL_NEIGHBORS_H
#define SPECTRAL_NEIGHBORS_H

#include <spectral/options.h>

SPECTRAL_BEGIN_DECLS

/** A list of neighbours for each row. */
typedef struct spectral_neighbors spectral_neighbors;

/** Options for neighbours. */
enum {
    SPECTRAL_OPT_NEIGHBORS = 300, /**< How many neighbours a row gets. */
    SPECTRAL_OPT_SEARCH = 301,    /**< Exact or approximate search; by default the faster. */
    SPECTRAL_OPT_RECALL = 302     /**< The share of true neighbours that a search must find. */
};

/** Values of #SPECTRAL_OPT_SEARCH. */
enum {
    SPECTRAL_SEARCH_EXACT = 1,      /**< A k-d tree, tiles of all pairs, or an inverted index. */
    SPECTRAL_SEARCH_APPROXIMATE = 2 /**< Only near cells, or sparse columns' heaviest entries. */
};

/** Finds the nearest rows of `points`: 10, or #SPECTRAL_OPT_NEIGHBORS, or all if there are fewer.
 *
 * With `queries` NULL, each row of `points` gets a list of other rows. Otherwise each row of
 * `queries` gets a list. The notes name the method and, if it is approximate, the recall that was
 * measured on a sample. The cost is O(n log n) in few dimensions and at most O(n² columns). */
SPECTRAL_API spectral_status spectral_neighbors_find(
    spectral_context *ctx, const spectral_matrix *points, const spectral_matrix *queries,
    spectral_metric metric, const spectral_options *options, spectral_neighbors **out);

/** As spectral_neighbors_find(), but lists every row at a distance of at most `radius`. The search
 * is exact. Lists that would not fit in memory are refused before they are stored. */
SPECTRAL_API spectral_status spectral_neighbors_within(spectral_context *ctx,
                                                       const spectral_matrix *points,
                                                       const spectral_matrix *queries,
                                                       spectral_metric metric, double radius,
                                                       spectral_neighbors **out);

/** Copies lists that were found elsewhere: `count` row numbers and distances for each of `rows`
 * rows, in any order. A row's own number is dropped, and so is -1, with which other libraries pad
 * short lists. A number out of range or listed twice is refused, and so is a distance that
 * `metric` cannot give. */
SPECTRAL_API spectral_status spectral_neighbors_create(spectral_context *ctx, int64_t rows,
                                                       int64_t count, const int32_t *indices,
                                                       const double *distances,
                                                       spectral_metric metric,
                                                       spectral_neighbors **out);

/** Frees lists. */
SPECTRAL_API void spectral_neighbors_free(spectral_neighbors *neighbors);

/** The number of lists. */
SPECTRAL_API int64_t spectral_neighbors_rows(const spectral_neighbors *neighbors);

/** The length of a row's list; 0 for a row that does not exist. */
SPECTRAL_API int64_t spectral_neighbors_count(const spectral_neighbors *neighbors, int64_t row);

/** A row's neighbours; NULL for a row that does not exist. The next row's follow directly. */
SPECTRAL_API const int32_t *spectral_neighbors_indices(const spectral_neighbors *neighbors,
                                                       int64_t row);

/** The distances to a row's neighbours, laid out as the indices are. */
SPECTRAL_API const double *spectral_neighbors_distances(const spectral_neighbors *neighbors,
                                                        int64_t row);

/** The measured share of true neighbours in the lists: 1 after an exact search, and NaN for the
 * caller's own lists. */
SPECTRAL_API double spectral_neighbors_recall(const spectral_neighbors *neighbors);

SPECTRAL_END_DECLS
#endif
