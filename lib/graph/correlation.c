/* Pairwise-complete correlation as matrix products. With x the values (0 in a gap) and m a mask of
 * the observed ones, every sum over a pair's common rows is an entry of xᵀx, xᵀm, (x²)ᵀm or mᵀm.
 * Without gaps, the mask is a single column of ones. */
#include "graph/correlation.h"

#include "core/sort.h"
#include "kernels/gemm.h"
#include "metrics/geometry.h"

enum { CHUNK_ROWS = 64, WIDE_CHUNK_ROWS = 256, ORIGIN_SAMPLE = 15 };
/* Up to this many columns, tasks split the rows. With more, all threads share each matrix
 * product. */
enum { NARROW_COLUMNS = 128 };
/* A variance below this share of the squares is rounding noise. */
static const double CONSTANT_SHARE = 1e-13;

typedef struct correlation_job {
    spectral_context *ctx;
    const spectral_matrix *data;
    const int32_t *rows;
    int64_t count;
    int64_t p; /* the columns */
    int64_t q; /* the mask's columns */
    double unit;
    double *origin; /* times `unit` */
    /* For each worker a chunk of rows [x | m | x²], and then one that is weighted. */
    double *chunks;
    int64_t stride;
    int64_t chunk_size;

    const double *sums;
    double *correlation;
    double *overlap;
} correlation_job;

static int64_t listed_row(const correlation_job *work, int64_t i)
{
    return work->rows ? work->rows[i] : i;
}

/* The median of a few values is near enough to the mean to keep the sums from cancelling. It is
 * also one of the values, so whole numbers stay whole and a constant column becomes 0. */
static void choose_origins(void *job, int64_t begin, int64_t end, int worker)
{
    const correlation_job *work = job;
    (void)worker;
    for (int64_t column = begin; column < end; column++) {
        double sample[ORIGIN_SAMPLE] = {0};
        int64_t found = 0;
        for (int64_t i = 0; i < work->count && found < ORIGIN_SAMPLE; i++) {
            sample[found] = spectral_matrix_at(work->data, listed_row(work, i), column);
            found += !isnan(sample[found]);
        }
        sort_double(sample, found);
        work->origin[column] = found ? sample[found / 2] * work->unit : 0;
    }
}

static void expand_row(const correlation_job *work, int64_t row, double *restrict x)
{
    int64_t p = work->p;
    const double *restrict origin = work->origin;
    double *restrict mask = x + p;
    double *restrict square = mask + work->q;
    double unit = work->unit;
    matrix_read_row(work->data, row, SPECTRAL_FLOAT64, square);
    mask[0] = 1;
    if (work->data->has_gaps)
        for (int64_t j = 0; j < p; j++)
            mask[j] = square[j] == square[j] ? 1 : 0;
    for (int64_t j = 0; j < p; j++) {
        double value = square[j] * unit - origin[j];
        x[j] = value == value ? value : 0;
        square[j] = x[j] * x[j];
    }
}

/* The sums are xᵀ[x | m] and then [m | x²]ᵀm. */
static void describe_products(const correlation_job *work, int64_t begin, int64_t end, int worker,
                              double *sums, gemm product[2])
{
    int64_t p = work->p;
    int64_t q = work->q;
    double *plain = work->chunks + 2 * work->chunk_size * worker;
    double *weighted = work->data->weights ? plain + work->chunk_size : plain;
    for (int64_t i = 0; i < end - begin; i++) {
        int64_t row = listed_row(work, begin + i);
        expand_row(work, row, plain + i * work->stride);
        for (int64_t j = 0; weighted != plain && j < 2 * p + q; j++)
            weighted[i * work->stride + j] = plain[i * work->stride + j] * work->data->weights[row];
    }
    product[0] = (gemm){
        SPECTRAL_FLOAT64, GEMM_TN, p,    p + q, end - begin, 1, weighted, work->stride, plain,
        work->stride,     1,       sums, p + q};
    product[1] =
        (gemm){SPECTRAL_FLOAT64, GEMM_TN,   q + p,        q, end - begin,        1, weighted + p,
               work->stride,     plain + p, work->stride, 1, sums + p * (p + q), q};
}

static void add_narrow_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const correlation_job *work = job;
    for (int64_t first = begin; first < end; first += CHUNK_ROWS) {
        gemm product[2];
        describe_products(work, first, MIN(first + CHUNK_ROWS, end), worker, sums, product);
        gemm_serial(work->ctx, &product[0]);
        gemm_serial(work->ctx, &product[1]);
    }
}

static spectral_status add_wide_rows(const correlation_job *work, double *sums)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t first = 0; !status && first < work->count; first += WIDE_CHUNK_ROWS) {
        gemm product[2];
        describe_products(work, first, MIN(first + WIDE_CHUNK_ROWS, work->count), 0, sums, product);
        status = gemm_parallel(work->ctx, &product[0]);
        status = status ? status : gemm_parallel(work->ctx, &product[1]);
    }
    return status;
}

/* Sets a column's sum over the rows that it shares with another. Returns the root of its sum of
 * squared deviations there, or 0 if it is constant. */
static double spread_of(const correlation_job *work, int64_t column, int64_t other, double weight,
                        double *sum)
{
    int64_t p = work->p;
    int64_t q = work->q;
    int64_t mask = q > 1 ? other : 0;
    *sum = work->sums[column * (p + q) + p + mask];
    double squares = work->sums[p * (p + q) + (q + column) * q + mask];
    double variance = weight > 0 ? squares - *sum * *sum / weight : 0;
    return variance > CONSTANT_SHARE * squares ? sqrt(variance) : 0;
}

static void finish_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const correlation_job *work = job;
    int64_t p = work->p;
    int64_t q = work->q;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t j = i; j < p; j++) {
            double weight = work->sums[p * (p + q) + (q > 1 ? i * q + j : 0)];
            double sum_i, sum_j;
            double spread =
                spread_of(work, i, j, weight, &sum_i) * spread_of(work, j, i, weight, &sum_j);
            double r =
                spread > 0 ? (work->sums[i * (p + q) + j] - sum_i * sum_j / weight) / spread : 0;
            work->correlation[i * p + j] = work->correlation[j * p + i] = CLAMP(r, -1, 1);
            if (work->overlap)
                work->overlap[i * p + j] = work->overlap[j * p + i] = weight;
        }
}

spectral_status correlate_columns(spectral_context *ctx, const spectral_matrix *data,
                                  const int32_t *rows, int64_t count, double *correlation,
                                  double *overlap)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t p = data->columns;
    int64_t q = data->has_gaps ? p : 1;
    bool narrow = p <= NARROW_COLUMNS;
    spectral_status status = memory_require(ctx, 8 * (double)(p + q) * (double)(p + q),
                                            "the correlation of %" PRId64 " columns", p);
    double largest = data->largest;
    if (!status && !data->has_gaps)
        status = matrix_largest(ctx, data, &largest);
    if (status)
        return status;
    correlation_job work = {ctx,
                            data,
                            rows,
                            count,
                            p,
                            q,
                            distance_scale(largest, SPECTRAL_FLOAT64),
                            .stride = round_up(2 * p + q, 8),
                            .correlation = correlation,
                            .overlap = overlap};
    work.chunk_size = work.stride * MIN(count, narrow ? CHUNK_ROWS : WIDE_CHUNK_ROWS);
    work.chunks = pool_array(&scratch, 2 * work.chunk_size * (narrow ? parallel_workers(ctx) : 1),
                             sizeof *work.chunks);
    work.origin = pool_array(&scratch, p, sizeof *work.origin);
    int64_t width = (p + q) * (p + q);
    double *sums = pool_zeros(&scratch, width, sizeof *sums);
    if (!work.chunks || !work.origin || !sums)
        return SPECTRAL_ERR_MEMORY;
    work.sums = sums;
    status = parallel_for(ctx, p, 300, choose_origins, &work);
    if (!status)
        status = narrow ? parallel_sum(ctx, count, (double)p + 0.02 * (double)width,
                                       add_narrow_rows, &work, width, sums)
                        : add_wide_rows(&work, sums);
    return status ? status : parallel_for(ctx, p, 8 * (double)p, finish_rows, &work);
}
