/* The rows of a search, and how they are measured.
 *
 * Searches order candidates by a key, which is safe from overflow and cheap: the squared distance
 * between scaled rows, which for the cosine are unit rows, or -2 x·y for the dot product. */
#ifndef NEIGHBORS_SPACE_H
#define NEIGHBORS_SPACE_H

#include "kernels/screen.h"
#include "neighbors/neighbors.h"

typedef struct scaled_rows {
    const spectral_matrix *matrix;
    const row_functions *functions;
    double scale;         /* a power of two */
    const double *factor; /* for the cosine, in place of `scale`: 1 / length, or 0 */
    bool has_zero_row;    /* known for the cosine alone */
} scaled_rows;

typedef struct metric_space {
    spectral_context *ctx;
    const screen_kernels *kernels;
    spectral_metric metric;
    int64_t columns;
    scaled_rows points;
    scaled_rows queries;
    bool same_rows; /* the queries are the points, and none is its own neighbour */

    /* Rows are screened in float, as narrowing * (scaled row) - center. */
    double narrowing;
    const double *center;
} metric_space;

/* The key of two unit rows at a right angle. */
#define UNRELATED_KEY 2.0

static inline double row_factor(const scaled_rows *rows, int64_t row)
{
    return rows->factor ? rows->factor[row] : rows->scale;
}

/* Sets all but the centre. */
spectral_status metric_space_open(spectral_context *ctx, const neighbor_request *request,
                                  pool *owner, metric_space *space);
spectral_status metric_space_center(metric_space *space, uint64_t seed, pool *owner);

/* The greatest key whose distance is at most `radius`. */
double key_of_radius(const metric_space *space, double radius);

/* Removes the rounding noise from the keys of parallel and of perpendicular unit rows. */
static inline double settle_cosine_key(double key)
{
    return key < 1e-30 ? 0 : fabs(key - UNRELATED_KEY) < 8 * DBL_EPSILON ? UNRELATED_KEY : key;
}

static inline double distance_of_key(const metric_space *space, double key)
{
    double unit = 1 / space->points.scale;
    if (space->metric == SPECTRAL_METRIC_EUCLIDEAN)
        return sqrt(key) * unit;
    if (space->metric == SPECTRAL_METRIC_COSINE)
        return MIN(0.5 * settle_cosine_key(key), 2);
    return 0.5 * key * unit * unit;
}

/* The rest is for dense rows. */

/* Writes a row as it is screened, and returns its squared length. Under the cosine, a zero row
 * counts as a unit vector along an axis of its own. */
double narrow_row(const metric_space *space, const scaled_rows *rows, int64_t row, float *out);

/* Writes a query as exact_key() wants it. */
static inline void widen_query(const metric_space *space, int64_t query, double *out)
{
    const scaled_rows *queries = &space->queries;
    queries->functions->widen(row_values(queries->matrix, query), row_factor(queries, query),
                              space->columns, out);
}

static inline double exact_key(const metric_space *space, int64_t query, const double *widened,
                               int64_t point)
{
    const scaled_rows *points = &space->points;
    const void *row = row_values(points->matrix, point);
    double factor = row_factor(points, point);
    if (space->metric == SPECTRAL_METRIC_DOT)
        return -2 * points->functions->product(row, factor, widened, space->columns);
    if (factor == 0 || row_factor(&space->queries, query) == 0)
        return UNRELATED_KEY;
    double key = points->functions->squared_distance(row, factor, widened, space->columns);
    return space->metric == SPECTRAL_METRIC_COSINE ? settle_cosine_key(key) : key;
}

#endif
