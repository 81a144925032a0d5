/* Distances among the rows of a matrix, in double, measured on demand for a few rows at a time.
 * The rows sit in slots, which can be emptied one by one. */
#ifndef METRICS_DISTANCES_H
#define METRICS_DISTANCES_H

#include "metrics/geometry.h"

#include <spectral/metrics.h>

/* So many dense points are measured in one pass; sparse ones go PANEL_GROUP at a time. */
enum { DISTANCE_BATCH = 4 * PANEL_GROUP };

typedef struct distance_source {
    spectral_context *ctx;
    const spectral_matrix *data;
    spectral_metric kind;
    bool squared;
    int64_t count; /* of the slots */
    int32_t *rows; /* the row of `data` in each slot */
    double scale;  /* a measured distance is the true one times this */

    double *tiles;   /* dense points, slot by slot */
    double *norms;   /* sparse points' squared lengths, row by row */
    bool *is_zero;   /* row by row; only for a cosine of which some rows are zero */
    double *targets; /* the batch: dense points row by row, or a panel of sparse ones */
} distance_source;

/* Checks the data, and counts the items that it speaks of. */
spectral_status distances_check(spectral_context *ctx, const spectral_matrix *data,
                                spectral_metric kind, int64_t *items);

/* An item's weight. Condensed distances have none. */
static inline double item_weight(const spectral_matrix *data, int64_t items, int64_t item)
{
    return data->rows == items ? row_weight(data, item) : 1;
}

/* Fills the slots with the `count` listed items of checked data. `squared` distances by cosine are
 * the squared Euclidean ones of the unit rows. */
spectral_status distances_open(handle *owner, const spectral_matrix *data, spectral_metric kind,
                               bool squared, const int32_t *rows, int64_t count,
                               distance_source *source);

/* A parallel loop over the slots, in whole tiles. Each worker keeps to the same stretch of them as
 * far as it can, because what one core wrote is slow to reach another. So the ranges depend on the
 * thread count, and no result may. */
MUST_CHECK spectral_status distances_share(const distance_source *source, double slot_nanos,
                                           range_task *task, void *job);

/* Writes the distances from each of `count` slots to every slot. The value for a slot
 * and itself means nothing. */
spectral_status distances_measure(const distance_source *source, const int32_t *slots,
                                  int64_t count, double *const *out);

/* Moves the last slot's item into `slot`. */
void distances_remove(distance_source *source, int64_t slot);

/* Moves a dense point by this share of the way to another. */
void distances_blend(distance_source *source, int64_t slot, int64_t other, double share);

#endif
