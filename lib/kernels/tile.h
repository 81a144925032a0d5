/* Squared Euclidean distances from a tile of rows to a list of targets.
 *
 * A tile holds TILE_ROWS rows column by column, so each lane serves one row, and no minimum or sum
 * crosses lanes. Distances come from differences, which cannot cancel far from the origin. Rows
 * have the type of the functions' table, and tiles and targets its working type. Targets follow
 * each other without padding. */
#ifndef KERNELS_TILE_H
#define KERNELS_TILE_H

#include "kernels/dispatch.h"
#include "kernels/elements.h"

enum { TILE_ROWS = 32, PANEL_GROUP = 8 };

/* For each row of a tile, its nearest target (the first of a tie) and two squared distances. */
typedef struct tile_ranking {
    int32_t label[TILE_ROWS];
    double nearest[TILE_ROWS];
    double second[TILE_ROWS];
} tile_ranking;

typedef struct sparse_entries {
    const void *values;
    const int32_t *column;
    int64_t length;
    int64_t readable; /* with those of the rows that follow, for which the panel is prefetched */
} sparse_entries;

typedef struct tile_functions {
    /* Makes a tile of the rows at these addresses, times `scale`. */
    void (*pack)(const void *const rows[TILE_ROWS], int64_t columns, double scale, void *tile);
    /* Target t's TILE_ROWS distances go to out + t * stride. */
    void (*measure)(const void *tile, int64_t columns, const void *targets, int64_t count,
                    double *out, int64_t stride);
    /* Ranks the `listed` targets, or the first `count` if that is NULL. A label is a place among
     * those. */
    void (*rank)(const void *tile, int64_t columns, const void *targets, const int32_t *listed,
                 int64_t count, tile_ranking *out);
    /* As `measure`, for rows that are not packed: each lane then serves some columns. It may go
     * on up to TILE_ROWS rows. */
    void (*measure_rows)(const void *const *rows, int64_t row_count, int64_t columns, double scale,
                         const void *targets, int64_t count, double *out, int64_t stride);
    /* With v = scale * row - center in double: returns ‖v‖², and adds weight * v to `sums` unless
     * that is NULL. */
    double (*offset)(const void *row, int64_t columns, double scale, const double *center,
                     double weight, double *sums);
    /* A sparse row, times `scale`, times the first `width` columns of a panel of doubles. `width`
     * is a multiple of PANEL_GROUP. Returns the row's squared length. */
    double (*sparse_dots)(sparse_entries row, double scale, const double *panel, int64_t stride,
                          int64_t width, double *out);
} tile_functions;

typedef struct tile_kernels {
    tile_functions of_type[ELEMENT_TYPES];
    /* Replaces each value by its minimum with the limit, and returns their weighted sum. NULL
     * weights are ones; `count` is a multiple of TILE_ROWS. */
    double (*cap)(double *values, const double *limits, const double *weights, int64_t count);
} tile_kernels;
KERNEL_FAMILY(tile_kernels)

static inline const tile_functions *tile_functions_for(const spectral_context *ctx,
                                                       spectral_type type)
{
    return &tile_kernels_for(ctx)->of_type[type];
}

#endif
