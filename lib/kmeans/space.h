/* Distances from rows to centres: the one place where dense and sparse rows differ.
 *
 * Everything here is in scaled units, the rows times `scale`, and every distance is squared. */
#ifndef KMEANS_SPACE_H
#define KMEANS_SPACE_H

#include "metrics/geometry.h"

typedef struct row_space {
    spectral_context *ctx;
    const spectral_matrix *points;
    spectral_type type; /* of tiles and prepared centres: the points' working type */
    double scale;
    bool spherical; /* centres are kept at the length `scale` */
    const tile_functions *kernels;
    int64_t tiles;
    int64_t tile_bytes; /* 0 for rows that are sparse, or too long to be worth packing */
    char *gathered;     /* a tile for each task that can run at once */
    char *packed;       /* every tile, or NULL */
} row_space;

/* A sum and what rounding took from it. */
typedef struct long_sum {
    double high;
    double low;
} long_sum;

typedef struct center_set {
    int64_t count;
    double *values;  /* row after row */
    void *prepared;  /* for dense rows the same in their type, for sparse rows transposed */
    long_sum *norms; /* squared; for sparse rows alone */
} center_set;

spectral_status space_open(pool *owner, const spectral_matrix *points, double scale, bool spherical,
                           row_space *space);

/* Keeps a copy of the rows in tiles, if they have any, for a space that is read many times.
 * Compact rows get none, as it would be larger than they are. */
spectral_status space_pack(pool *owner, row_space *space);

/* Room for `capacity` centres; there are none yet. */
spectral_status centers_allocate(pool *owner, const row_space *space, int64_t capacity,
                                 center_set *centers);

/* Moves a centre to the nearest place that it may have: on the sphere, and in the rows' type. */
void center_round(const row_space *space, double *center);

/* Follows any change of the values or the count. */
spectral_status centers_prepare(const row_space *space, center_set *centers);

/* Replaces the centres by the rows of a dense matrix, or by another set's, and prepares them. */
spectral_status centers_load(const row_space *space, const spectral_matrix *from,
                             center_set *centers);
spectral_status centers_copy(const row_space *space, const center_set *from, center_set *centers);

static inline double *center_at(const row_space *space, const center_set *centers, int64_t index)
{
    return centers->values + index * space->points->columns;
}

/* Whether a distance is so small beside the largest value that float may have lost it, as it does
 * beside an outlier near FLT_MAX. The work is then done again in double. */
static inline bool space_underflows(const row_space *space, double distance)
{
    return !space->points->start && space->type == SPECTRAL_FLOAT32 && distance < 1e-25;
}

long_sum center_norm(const row_space *space, const double *center);

void space_read_row(const row_space *space, int64_t row, double *center);

/* For a loop over listed rows, whose order no prefetcher foresees: fetches the start of the sparse
 * row some places after this one. */
static inline __attribute__((always_inline)) void
space_look_ahead(const row_space *space, const int32_t *rows, int64_t place, int64_t end)
{
    const spectral_matrix *points = space->points;
    if (!points->start)
        return;
    int64_t row = rows[MIN(place + 4, end - 1)];
    __builtin_prefetch(points->start + rows[MIN(place + 8, end - 1)]);
    for (int64_t byte = 0; byte < 128; byte += 64) {
        __builtin_prefetch((const char *)(points->column + points->start[row]) + byte);
        __builtin_prefetch((const char *)row_values(points, row) + byte);
    }
}

/* The distance of one row, to full precision. `sums` may be NULL. It gains `weight` times a dense
 * row's offset from the centre, or times a sparse row itself. */
double space_offset(const row_space *space, int64_t row, const double *center, const long_sum *norm,
                    double weight, double *sums);

double space_dot(const row_space *space, int64_t row, const double *vector);

/* The time that a tile takes against this many centres, and that of space_offset(). */
double space_tile_nanos(const row_space *space, int64_t centers);
double space_row_nanos(const row_space *space);

/* Which of MIN(items, workers) pieces of scratch memory is a task's own. */
static inline int64_t task_place(const row_space *space, int64_t items, int64_t begin, int worker)
{
    return items <= parallel_workers(space->ctx) ? begin : worker;
}

/* The place where a task of a loop over tiles may gather rows. */
void *space_workspace(const row_space *space, int64_t first_tile, int worker);

static inline int64_t space_tile_rows(const row_space *space, int64_t tile)
{
    return MIN(TILE_ROWS, space->points->rows - tile * TILE_ROWS);
}

/* Ranks the centres for up to TILE_ROWS listed rows, or for one tile. */
void space_rank(const row_space *space, const center_set *centers, const int32_t *rows,
                int64_t count, void *workspace, tile_ranking *out);
void space_rank_tile(const row_space *space, const center_set *centers, int64_t tile,
                     void *workspace, tile_ranking *out);

/* As space_rank() for rows that have tiles, among some listed centres. A label is a place in the
 * list. */
void space_rank_listed(const row_space *space, const center_set *centers, const int32_t *listed,
                       int64_t candidates, const int32_t *rows, int64_t count, void *workspace,
                       tile_ranking *out);

/* Centre c's distances to a tile's rows go to out + c * stride. */
void space_measure(const row_space *space, const center_set *centers, int64_t tile, void *workspace,
                   double *out, int64_t stride);

/* Gives each row its nearest centre. `nearest` and `second` may be NULL; they get distances that
 * are not squared, times `unit`. */
spectral_status space_assign(const row_space *space, const center_set *centers, double unit,
                             int32_t *labels, double *nearest, double *second);

#endif
