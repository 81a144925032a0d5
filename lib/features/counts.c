/* A row's total is the depth to which it was sampled, and says little of its kind. So rows get
 * equal depth, a logarithm evens out the variance, and a truncated SVD drops most of the noise of
 * sampling. What is compared is a row's direction from the mean. */
#include "features/counts.h"

#include "core/sort.h"
#include "data/uneven.h"
#include "features/columns.h"
#include "features/storage.h"
#include "features/svd.h"

enum { DEPTH_SAMPLE = 512 };

static double row_total(const spectral_matrix *rows, int64_t row)
{
    const void *values = row_values(rows, row);
    double total = 0;
    for (int64_t i = 0; i < row_length(rows, row); i++)
        total += fabs(real_at(values, rows->type, i));
    return MIN(total, DBL_MAX);
}

spectral_status median_depth(spectral_context *ctx, const spectral_matrix *rows, double *depth)
{
    OWNED spectral_matrix *sample = NULL;
    double totals[DEPTH_SAMPLE] = {0};
    int64_t count = 0;
    spectral_status status = sample_matrix(ctx, rows, DEPTH_SAMPLE, 0, &sample);
    for (int64_t row = 0; !status && row < sample->rows; row++) {
        totals[count] = row_total(sample, row);
        count += totals[count] > 0;
        status = checkpoint(ctx);
    }
    sort_double(totals, count);
    *depth = totals[count / 2];
    return status;
}

typedef struct normalization {
    spectral_matrix *rows;
    double depth;
} normalization;

static void normalize_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const normalization *work = job;
    spectral_type type = work->rows->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->rows, row);
        double total = MAX(row_total(work->rows, row), DBL_MIN);
        for (int64_t i = 0; i < row_length(work->rows, row); i++) {
            double share = real_at(values, type, i) / total;
            /* The sign is kept, so that a stray negative value does no harm. */
            real_put(values, type, i,
                     work->depth > 0 ? copysign(log1p(work->depth * fabs(share)), share) : share);
        }
        scale_to_unit_length(work->rows, row);
    }
}

spectral_status normalize_counts(spectral_context *ctx, const spectral_matrix *rows, double depth,
                                 spectral_matrix **out)
{
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = copy_nonzeros(ctx, rows, narrowest_type(rows), &copy);
    if (!status)
        status = parallel_uneven(ctx, copy->start, copy->rows, 15, normalize_rows,
                                 &(normalization){copy, depth});
    if (!status)
        status = matrix_inspect(ctx, copy, false);
    if (!status)
        *out = handle_retain(copy);
    return status;
}

static const double DEPTH_CORRELATION = 0.9;

typedef struct shrinking {
    spectral_matrix *basis;
    const double *factors;
    const double *slopes; /* on the first component */
} shrinking;

static void shrink_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const shrinking *work = job;
    spectral_type type = work->basis->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->basis, row);
        double first = real_at(values, type, 0);
        for (int64_t j = 0; j < work->basis->columns; j++)
            real_put(values, type, j,
                     (real_at(values, type, j) - work->slopes[j] * first) * work->factors[j]);
    }
}

/* A singular vector's sign is arbitrary, so its entry of the largest magnitude is made positive. */
static double leading_sign(const spectral_matrix *vectors, int64_t column)
{
    double leading = 0;
    for (int64_t row = 0; row < vectors->rows; row++) {
        double value = real_at(row_values(vectors, row), vectors->type, column);
        leading = fabs(value) > fabs(leading) ? value : leading;
    }
    return leading < 0 ? -1 : 1;
}

/* Shallow rows miss more columns, which no scaling undoes. Where the first component follows the
 * logarithm of the rows' numbers of entries, it measures that, so each component's slope on it is
 * taken out. Otherwise the slopes stay 0. */
static void fit_depth_slopes(const spectral_matrix *normalized, const spectral_matrix *components,
                             const column_moments *moments, double *slopes)
{
    double total = 0;
    double depths = 0;
    double squares = 0;
    double products = 0;
    for (int64_t row = 0; row < components->rows; row++) {
        const void *values = row_values(components, row);
        double weight = row_weight(components, row);
        double first = weight * (real_at(values, components->type, 0) - moments->mean[0]);
        double depth = log1p((double)row_length(normalized, row));
        total += weight;
        depths += weight * depth;
        squares += weight * depth * depth;
        products += first * depth;
        for (int64_t j = 0; j < components->columns; j++)
            slopes[j] += first * (real_at(values, components->type, j) - moments->mean[j]);
    }
    double variance = slopes[0];
    double least = DEPTH_CORRELATION;
    double spread = squares - depths * depths / total;
    bool follows = components->columns > 2 && spread > 1e-6 * total &&
                   products * products > least * least * variance * spread;
    for (int64_t j = 0; j < components->columns; j++)
        slopes[j] = follows ? slopes[j] / variance : 0;
}

/* The last singular value s is taken for the level of the noise, and component j is shrunk by
 * √(1 - s² / s_j²), so that the rank hardly matters. If the rows have no more components than were
 * found, there is no such level. */
spectral_status fit_components(pool *owner, const spectral_matrix *normalized, int64_t rank,
                               uint64_t seed, spectral_matrix **basis, double **center)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *vectors = NULL;
    OWNED spectral_matrix *components = NULL;
    column_moments moments;
    spectral_status status = truncated_svd(ctx, normalized, rank, seed, &vectors);
    if (!status)
        status = project_rows(ctx, normalized, vectors, &components);
    if (!status)
        status = measure_columns(&scratch, components, &moments);
    if (status)
        return status;
    int64_t count = vectors->columns;
    double *factors = pool_array(&scratch, count, sizeof *factors);
    double *slopes = pool_zeros(&scratch, count, sizeof *slopes);
    if (!factors || !slopes)
        return SPECTRAL_ERR_MEMORY;
    fit_depth_slopes(normalized, components, &moments, slopes);
    double first_mean = moments.mean[0];
    bool truncated = count == rank && count >= COUNT_RANK;
    double noise = truncated ? hypot(moments.mean[count - 1], moments.deviation[count - 1]) : 0;
    for (int64_t j = 0; !status && j < count; j++) {
        double ratio = noise / MAX(hypot(moments.mean[j], moments.deviation[j]), DBL_MIN);
        factors[j] = leading_sign(vectors, j) * sqrt(MAX(1 - ratio * ratio, 0));
        moments.mean[j] = (moments.mean[j] - slopes[j] * first_mean) * factors[j];
        status = checkpoint(ctx);
    }
    if (!status)
        status = parallel_for(ctx, vectors->rows, 2 * (double)count, shrink_rows,
                              &(shrinking){vectors, factors, slopes});
    if (status)
        return status;
    *center = pool_adopt(owner, moments.mean);
    *basis = handle_retain(vectors);
    return SPECTRAL_OK;
}

typedef struct centering {
    const double *center;
    spectral_matrix *components;
} centering;

static void center_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const centering *work = job;
    spectral_type type = work->components->type;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(work->components, row);
        for (int64_t j = 0; j < work->components->columns; j++)
            real_put(values, type, j, real_at(values, type, j) - work->center[j]);
        scale_to_unit_length(work->components, row);
    }
}

spectral_status center_components(spectral_context *ctx, const double *center,
                                  spectral_matrix *components)
{
    spectral_status status = parallel_for(ctx, components->rows, 4 * (double)components->columns,
                                          center_rows, &(centering){center, components});
    return status ? status : matrix_inspect(ctx, components, false);
}
