#include "kernels/gemm.h"
#include "kernels/gram_schmidt.h"
#include "neighbors/cells.h"

enum { SAMPLE_PER_DIRECTION = 12, POWER_STEPS = 2, BATCH = 48 };
enum { LEAST_PROJECTED = 32, MOST_PROJECTED = 128 };

typedef struct sketcher {
    const metric_space *space;
    const scaled_rows *rows;
    const int32_t *listed; /* NULL for all rows */
    const panels *basis;   /* NULL to keep rows whole */
    const spectral_matrix *to;
    float *offset;   /* or NULL */
    float *narrowed; /* for each worker */
} sketcher;

static float sum_of_products(const float *a, const float *b, int64_t count)
{
    float sum[8] = {0};
    int64_t i = 0;
    for (; i + 8 <= count; i += 8)
        for (int lane = 0; lane < 8; lane++)
            sum[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum[0] += a[i] * b[i];
    return ((sum[0] + sum[1]) + (sum[2] + sum[3])) + ((sum[4] + sum[5]) + (sum[6] + sum[7]));
}

/* What a sketch leaves out of two neighbours is neither alike nor independent, so half of its
 * squared length counts. */
static void sketch_batch(void *job, int64_t begin, int64_t end, int worker)
{
    const sketcher *work = job;
    const metric_space *space = work->space;
    int64_t width = work->to->columns;
    const float *rows[BATCH];
    double square[BATCH];
    for (int64_t i = begin; i < end; i++) {
        float *row = work->basis ? work->narrowed + (worker * BATCH + i - begin) * space->columns
                                 : row_values(work->to, i);
        square[i - begin] = narrow_row(space, work->rows, work->listed ? work->listed[i] : i, row);
        rows[i - begin] = row;
    }
    if (work->basis)
        space->kernels->score(work->basis, 0, width, rows, end - begin,
                              row_values(work->to, begin));
    for (int64_t i = begin; work->offset && i < end; i++) {
        const float *sketch = row_values(work->to, i);
        double kept = work->basis ? sum_of_products(sketch, sketch, width) : square[i - begin];
        work->offset[i] =
            space->metric == SPECTRAL_METRIC_DOT ? 0 : (float)(0.5 * (kept + square[i - begin]));
    }
}

static spectral_status run_sketcher(sketcher work, int64_t rows, int64_t width, handle *owner,
                                    const spectral_matrix **out)
{
    spectral_context *ctx = work.space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t columns = work.space->columns;
    OWNED spectral_matrix *to = NULL;
    spectral_status status = matrix_allocate(ctx, rows, width, SPECTRAL_FLOAT32, &to);
    if (status)
        return status;
    work.to = *out = handle_hold(owner, to);
    work.narrowed = pool_array(&scratch, work.basis ? parallel_workers(ctx) * BATCH * columns : 0,
                               sizeof(float));
    if (!work.narrowed)
        return SPECTRAL_ERR_MEMORY;
    double nanos = 10 + (double)columns * (0.3 + (work.basis ? screen_nanos(width) : 0));
    return parallel_ranges(ctx, rows, BATCH, nanos, sketch_batch, &work);
}

/* A direction that lies in the span of the earlier ones, but for rounding, becomes zero. `basis` is
 * workspace: a row for each direction, padded with zeros to a multiple of 8. */
static spectral_status orthonormalize(spectral_context *ctx, float *directions, int64_t count,
                                      int64_t columns, double *basis)
{
    const gram_schmidt_kernels *kernels = gram_schmidt_kernels_for(ctx);
    const int64_t length = round_up(columns, 8);
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; !status && i < count; i++) {
        double *row = basis + i * length;
        convert_reals(row, SPECTRAL_FLOAT64, directions + i * columns, SPECTRAL_FLOAT32, columns);
        kernels->orthonormalize(row, basis, 0, length);
        if (kernels->orthonormalize(row, basis, i, length) < 1e-4)
            memset(row, 0, (size_t)length * sizeof *row);
        convert_reals(directions + i * columns, SPECTRAL_FLOAT32, row, SPECTRAL_FLOAT64, columns);
        status = checkpoint(ctx);
    }
    return status;
}

/* Subspace iteration on a sample, started from some of its rows. The directions come out roughly
 * by falling variance. Unlike truncated_svd() it takes no Rayleigh-Ritz steps: only the span
 * matters, and in the same time this captures more of the variance. */
static spectral_status find_directions(spectral_context *ctx, const spectral_matrix *sample,
                                       int64_t width, float *directions)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t rows = sample->rows;
    int64_t columns = sample->columns;
    float *along = pool_array(&scratch, rows * width, sizeof *along);
    double *basis = pool_zeros(&scratch, width * round_up(columns, 8), sizeof *basis);
    if (!along || !basis)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < width; i++)
        matrix_read_row(sample, i * rows / width, SPECTRAL_FLOAT32, directions + i * columns);
    gemm project = {SPECTRAL_FLOAT32, GEMM_NT,    rows,    width, columns, 1,    sample->values,
                    columns,          directions, columns, 0,     along,   width};
    gemm combine = {SPECTRAL_FLOAT32, GEMM_TN, width, columns,    rows,   1, along, width,
                    sample->values,   columns, 0,     directions, columns};
    spectral_status status = orthonormalize(ctx, directions, width, columns, basis);
    for (int step = 0; !status && step < POWER_STEPS; step++) {
        status = gemm_parallel(ctx, &project);
        if (!status)
            status = gemm_parallel(ctx, &combine);
        if (!status)
            status = orthonormalize(ctx, directions, width, columns, basis);
    }
    return status;
}

static void subtract_means(const spectral_matrix *sample)
{
    float *values = sample->values;
    for (int64_t column = 0; column < sample->columns; column++) {
        double sum = 0;
        for (int64_t i = 0; i < sample->rows; i++)
            sum += values[i * sample->stride + column];
        for (int64_t i = 0; i < sample->rows; i++)
            values[i * sample->stride + column] -= (float)(sum / (double)sample->rows);
    }
}

/* Lowers *width to the fewest panels of the basis that hold `share` of the sample's variance. Where
 * none do and the rows are short, it becomes their columns. */
static spectral_status trim_basis(const metric_space *space, const panels *basis,
                                  const spectral_matrix *sample, double share, int64_t *width)
{
    subtract_means(sample);
    double total = 0;
    for (int64_t i = 0; i < sample->rows; i++)
        total += sum_of_products(row_values(sample, i), row_values(sample, i), sample->columns);
    double held = 0;
    int64_t kept = 0;
    for (; kept < *width && (kept < LEAST_PROJECTED || held < share * total); kept += PANEL) {
        for (int64_t i = 0; i < sample->rows; i++) {
            const float *row = row_values(sample, i);
            float along[PANEL];
            space->kernels->score(basis, kept, PANEL, &row, 1, along);
            held += sum_of_products(along, along, PANEL);
        }
        spectral_status status = checkpoint(space->ctx);
        if (status)
            return status;
    }
    *width = held < share * total && space->columns <= 2 * MOST_PROJECTED ? space->columns : kept;
    return SPECTRAL_OK;
}

/* Finds *kept directions. With a `share` below 1, it keeps only as many as trim_basis() does. */
static spectral_status find_basis(const metric_space *space, double share, uint64_t seed,
                                  pool *owner, panels *basis, int64_t *kept)
{
    spectral_context *ctx = space->ctx;
    int64_t width = *kept;
    OWNED handle *holder = handle_create(ctx, sizeof *holder);
    if (!holder)
        return SPECTRAL_ERR_MEMORY;
    int64_t columns = space->columns;
    int64_t points = space->points.matrix->rows;
    int64_t count = MIN(points, SAMPLE_PER_DIRECTION * width);
    const int32_t *listed = spread_sample(&holder->pool, points, count, seed);
    float *directions = pool_array(&holder->pool, width * columns, sizeof *directions);
    *basis = (panels){pool_array(owner, width * columns, sizeof(float)),
                      pool_zeros(owner, width, sizeof(float)), columns};
    if (!listed || !directions || !basis->values || !basis->offset)
        return SPECTRAL_ERR_MEMORY;
    const spectral_matrix *sample;
    spectral_status status = run_sketcher((sketcher){space, &space->points, .listed = listed},
                                          count, columns, holder, &sample);
    if (!status)
        status = find_directions(ctx, sample, width, directions);
    if (status)
        return status;
    for (int64_t slot = 0; slot < width; slot += PANEL) {
        const float *rows[PANEL];
        for (int64_t i = 0; i < PANEL; i++)
            rows[i] = directions + (slot + i) * columns;
        space->kernels->pack(basis, slot, rows, 1);
    }
    return share < 1 ? trim_basis(space, basis, sample, share, kept) : SPECTRAL_OK;
}

spectral_status project_points(const metric_space *space, double share, uint64_t seed,
                               handle *owner, const spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    int64_t points = space->points.matrix->rows;
    int64_t width = MIN(MOST_PROJECTED, space->columns / 2 / PANEL * PANEL);
    if (width <= LEAST_PROJECTED || points < SAMPLE_PER_DIRECTION * width)
        return SPECTRAL_OK;
    panels basis;
    spectral_status status = find_basis(space, share, seed, &scratch, &basis, &width);
    if (status || width == space->columns)
        return status;
    return run_sketcher((sketcher){space, &space->points, .basis = &basis}, points, width, owner,
                        out);
}

spectral_status sketch_rows(const metric_space *space, int64_t width, uint64_t seed, handle *owner,
                            sketches *out)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    panels basis;
    int64_t points = space->points.matrix->rows;
    sketcher work = {space, &space->points, .basis = width < space->columns ? &basis : NULL,
                     .offset = pool_array(&owner->pool, points, sizeof(float))};
    if (!work.offset)
        return SPECTRAL_ERR_MEMORY;
    *out = (sketches){width, .offset = work.offset};
    spectral_status status =
        work.basis ? find_basis(space, 1, seed, &scratch, &basis, &width) : SPECTRAL_OK;
    if (!status)
        status = run_sketcher(work, points, width, owner, &out->points);
    if (status)
        return status;
    out->queries = out->points;
    if (space->same_rows)
        return SPECTRAL_OK;
    work.rows = &space->queries;
    work.offset = NULL;
    return run_sketcher(work, space->queries.matrix->rows, width, owner, &out->queries);
}
