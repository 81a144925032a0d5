#include "neighbors/space.h"

#include "core/random.h"
#include "core/sort.h"
#include "metrics/geometry.h"

int32_t *spread_sample(pool *owner, int64_t count, int64_t sample, uint64_t seed)
{
    int32_t *rows = pool_array(owner, sample, sizeof *rows);
    random_stream stream = random_open(seed, (uint64_t)count);
    for (int64_t i = 0; rows && i < sample; i++) {
        int64_t first = i * count / sample;
        rows[i] = (int32_t)(first + random_below(&stream, (i + 1) * count / sample - first));
    }
    return rows;
}

typedef struct length_job {
    const scaled_rows *rows;
    double *factor;
    const double *zeros;
} length_job;

static void invert_lengths(void *job, int64_t begin, int64_t end, int worker, double *zero_rows)
{
    const length_job *lengths = job;
    const spectral_matrix *matrix = lengths->rows->matrix;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double scale = 1;
        double square = 0;
        /* Where the plain sum overflows or underflows, the row is measured again at a scale. */
        for (int attempt = 0; attempt < 2 && !(square > 1e-280 && square < 1e280); attempt++) {
            scale = attempt == 0 ? 1 : square > 1 ? 0x1p-600 : 0x1p600;
            square = lengths->rows->functions->squared_distance(
                row_values(matrix, row), scale, lengths->zeros, row_length(matrix, row));
        }
        double factor = square > 0 ? scale / sqrt(square) : 0;
        /* A row too short for its length to be inverted counts as zero. */
        lengths->factor[row] = isfinite(factor) ? factor : 0;
        *zero_rows += lengths->factor[row] == 0;
    }
}

static spectral_status find_factors(spectral_context *ctx, scaled_rows *rows, pool *owner)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *matrix = rows->matrix;
    int64_t longest = 0;
    for (int64_t row = 0; row < (matrix->start ? matrix->rows : 1); row++)
        longest = MAX(longest, row_length(matrix, row));
    length_job job = {rows, pool_array(owner, matrix->rows, sizeof(double)),
                      pool_zeros(&scratch, longest, sizeof(double))};
    if (!job.factor || !job.zeros)
        return SPECTRAL_ERR_MEMORY;
    double zero_rows = 0;
    spectral_status status = parallel_sum(ctx, matrix->rows, 10 + 0.2 * mean_row_length(matrix),
                                          invert_lengths, &job, 1, &zero_rows);
    rows->factor = job.factor;
    rows->has_zero_row = zero_rows > 0;
    return status;
}

static scaled_rows scaled_rows_of(const screen_kernels *kernels, const spectral_matrix *matrix)
{
    return (scaled_rows){matrix, &kernels->of_type[matrix->type], .scale = 1};
}

static spectral_status choose_scale(metric_space *space)
{
    spectral_context *ctx = space->ctx;
    double of_points, of_queries;
    spectral_status status = matrix_largest(ctx, space->points.matrix, &of_points);
    if (!status)
        status = matrix_largest(ctx, space->queries.matrix, &of_queries);
    if (status)
        return status;
    double largest = MAX(of_points, of_queries);
    double columns = (double)space->columns;
    bool dot = space->metric == SPECTRAL_METRIC_DOT;
    if (isinf(dot ? of_points * of_queries * columns : 2 * largest * sqrt(columns)))
        return fail(ctx, SPECTRAL_ERR_DATA, "values up to %g are too large: their %s overflow",
                    largest, dot ? "dot products" : "distances");
    space->points.scale = space->queries.scale = distance_scale(largest, SPECTRAL_FLOAT64);
    /* Far enough below the largest float for sums of squares, and for k-means on them. */
    int exponent;
    frexp(largest * space->points.scale, &exponent);
    space->narrowing = largest > 0 ? ldexp(1, 30 - exponent) : 1;
    space->narrowing = MIN(space->narrowing, 0x1p1000 / space->points.scale);
    return SPECTRAL_OK;
}

spectral_status metric_space_open(spectral_context *ctx, const neighbor_request *request,
                                  pool *owner, metric_space *space)
{
    const screen_kernels *kernels = screen_kernels_for(ctx);
    *space = (metric_space){
        .ctx = ctx,
        .kernels = kernels,
        .metric = request->metric,
        .columns = request->points->columns,
        .points = scaled_rows_of(kernels, request->points),
        .queries = scaled_rows_of(kernels, request->queries ? request->queries : request->points),
        .same_rows = !request->queries,
        .narrowing = 1};
    if (request->metric != SPECTRAL_METRIC_COSINE)
        return choose_scale(space);
    spectral_status status = find_factors(ctx, &space->points, owner);
    if (status || request->queries)
        return status ? status : find_factors(ctx, &space->queries, owner);
    space->queries = space->points;
    return SPECTRAL_OK;
}

/* The median of a few rows: unlike the mean, no outlier can drag it away from the data. */
enum { CENTER_SAMPLE = 15 };

typedef struct center_job {
    const metric_space *space;
    const int32_t *rows;
    int64_t count;
    double *center;
} center_job;

static void find_medians(void *job, int64_t begin, int64_t end, int worker)
{
    const center_job *sample = job;
    const scaled_rows *points = &sample->space->points;
    (void)worker;
    for (int64_t column = begin; column < end; column++) {
        double values[CENTER_SAMPLE];
        for (int64_t i = 0; i < sample->count; i++)
            values[i] =
                row_factor(points, sample->rows[i]) *
                real_at(row_values(points->matrix, sample->rows[i]), points->matrix->type, column);
        sort_double(values, sample->count);
        sample->center[column] = values[sample->count / 2] * sample->space->narrowing;
    }
}

spectral_status metric_space_center(metric_space *space, uint64_t seed, pool *owner)
{
    int64_t rows = space->points.matrix->rows;
    int64_t count = MIN(rows, CENTER_SAMPLE);
    center_job job = {space, spread_sample(owner, rows, count, seed), count,
                      pool_zeros(owner, space->columns, sizeof(double))};
    if (!job.rows || !job.center)
        return SPECTRAL_ERR_MEMORY;
    space->center = job.center;
    if (space->metric == SPECTRAL_METRIC_DOT)
        return SPECTRAL_OK;
    return parallel_for(space->ctx, space->columns, 150, find_medians, &job);
}

double narrow_row(const metric_space *space, const scaled_rows *rows, int64_t row, float *out)
{
    double factor = row_factor(rows, row);
    return (factor == 0) + rows->functions->narrow(row_values(rows->matrix, row),
                                                   factor * space->narrowing, space->center,
                                                   space->columns, out);
}

/* Orders doubles of either sign as integers, and is its own inverse. */
static int64_t flip_negative(int64_t bits)
{
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static double double_of_rank(int64_t rank)
{
    int64_t bits = flip_negative(rank);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* By bisection, so that it agrees with distance_of_key() to the last bit. */
double key_of_radius(const metric_space *space, double radius)
{
    const int64_t infinite = INT64_C(0x7FF) << 52;
    int64_t inside = space->metric == SPECTRAL_METRIC_DOT ? ~infinite : 0;
    int64_t outside = infinite;
    while (inside + 1 < outside) {
        int64_t middle = (inside >> 1) + (outside >> 1) + (inside & outside & 1);
        if (distance_of_key(space, double_of_rank(middle)) <= radius)
            inside = middle;
        else
            outside = middle;
    }
    return double_of_rank(inside);
}
