/* Giving rows to centres that are known. */
#include "kmeans/steps.h"

int32_t heaviest_cluster(const double *masses, int64_t count)
{
    int32_t heaviest = 0;
    for (int32_t c = 1; c < count; c++)
        heaviest = masses[c] > masses[heaviest] ? c : heaviest;
    return heaviest;
}

spectral_status shared_scale(spectral_context *ctx, const spectral_matrix *points,
                             const spectral_matrix *centers, double *scale)
{
    if (centers && centers->columns != points->columns)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the rows have %" PRId64 " columns, but the centres have %" PRId64,
                    points->columns, centers->columns);
    double largest[2] = {0};
    spectral_status status = matrix_largest(ctx, points, &largest[0]);
    if (!status && centers)
        status = matrix_largest(ctx, centers, &largest[1]);
    *scale = distance_scale(MAX(largest[0], largest[1]),
                            points->start ? SPECTRAL_FLOAT64 : points->type);
    return status;
}

/* The least squared length of a centre off the origin. */
static double shortest_center(const row_space *space, const center_set *centers)
{
    double shortest = INFINITY;
    for (int64_t c = 0; c < centers->count; c++) {
        double square = 0;
        for (int64_t j = 0; j < space->points->columns; j++)
            square += center_at(space, centers, c)[j] * center_at(space, centers, c)[j];
        shortest = square > 0 ? MIN(shortest, square) : shortest;
    }
    return shortest;
}

static spectral_status assign_plain(spectral_context *ctx, const spectral_matrix *points,
                                    const spectral_matrix *centers, int32_t *labels,
                                    double *nearest, double *second)
{
    SCOPED pool scratch = scratch_open(ctx);
    double scale = 1;
    row_space space;
    center_set set;
    spectral_status status = shared_scale(ctx, points, centers, &scale);
    if (!status)
        status = space_open(&scratch, points, scale, false, &space);
    if (!status)
        status = centers_allocate(&scratch, &space, centers->rows, &set);
    if (!status)
        status = centers_load(&space, centers, &set);
    if (status)
        return status;
    if (space_underflows(&space, shortest_center(&space, &set) * FLT_EPSILON)) {
        OWNED spectral_matrix *wide = NULL;
        status = matrix_select_rows(ctx, points, NULL, points->rows, SPECTRAL_FLOAT64, &wide);
        return status ? status : assign_plain(ctx, wide, centers, labels, nearest, second);
    }
    return space_assign(&space, &set, 1 / scale, labels, nearest, second);
}

static spectral_status assign_directions(spectral_context *ctx, const spectral_matrix *points,
                                         const spectral_matrix *centers, int32_t label_of_zero,
                                         int32_t *labels, double *nearest, double *second)
{
    OWNED spectral_matrix *unit = NULL;
    spectral_status status = matrix_unit_rows(ctx, points, NULL, points->rows, points->type, &unit);
    if (!status)
        status = assign_plain(ctx, unit, centers, labels, nearest, second);
    if (status)
        return status;
    for (int64_t row = 0; row < unit->rows; row++)
        if (row_is_zero(unit, row))
            labels[row] = label_of_zero;
    return SPECTRAL_OK;
}

spectral_status kmeans_assign(spectral_context *ctx, const spectral_matrix *points,
                              const spectral_matrix *centers, bool spherical, int32_t *labels,
                              double *nearest, double *second)
{
    return spherical ? assign_directions(ctx, points, centers, 0, labels, nearest, second)
                     : assign_plain(ctx, points, centers, labels, nearest, second);
}

spectral_status spectral_kmeans_assign(spectral_context *ctx, const spectral_kmeans *kmeans,
                                       const spectral_matrix *points, int32_t *labels,
                                       double *nearest, double *second)
{
    spectral_status status = CHECK_POINTERS(ctx, kmeans, points, labels);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if ((status = matrix_check_complete(ctx, points)))
        return status;
    if (!kmeans->spherical)
        return kmeans_assign(ctx, points, kmeans->centers, false, labels, nearest, second);
    return assign_directions(ctx, points, kmeans->centers,
                             heaviest_cluster(kmeans->masses, kmeans->count), labels, nearest,
                             second);
}

spectral_status kmeans_assign_and_sum(spectral_context *ctx, const spectral_matrix *points,
                                      const spectral_matrix *centers, int32_t *labels,
                                      double *totals)
{
    SCOPED pool scratch = scratch_open(ctx);
    double scale = 1;
    row_space space;
    partition part;
    spectral_status status = shared_scale(ctx, points, centers, &scale);
    if (!status)
        status = space_open(&scratch, points, scale, false, &space);
    if (!status)
        status = partition_allocate(&scratch, &space, centers->rows, &part);
    if (!status)
        status = centers_load(&space, centers, &part.centers);
    if (!status)
        status = partition_assign(&part);
    if (status)
        return status;
    memcpy(labels, part.labels, (size_t)points->rows * sizeof *labels);
    for (int64_t c = 0; c < centers->rows; c++) {
        const double *center = center_at(&space, &part.centers, c);
        double mass = partition_totals(&part, c)[TOTAL_MASS];
        for (int64_t j = 0; j < points->columns; j++)
            *totals++ = (partition_residual(&part, c, j) + mass * center[j]) / scale;
        *totals++ = mass;
        *totals++ = partition_totals(&part, c)[TOTAL_INERTIA] / scale / scale;
    }
    return SPECTRAL_OK;
}
