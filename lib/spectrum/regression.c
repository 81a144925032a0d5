#include "spectrum/regression.h"

#include "kernels/gemm.h"
#include "spectrum/panel_cholesky.h"

/* Each pair of these is tried. */
static const double SUBTREE_SHARES[] = {0, 0.5};
static const double RIDGES[] = {0.1, 1};
/* A graph is unlike every class at this multiple of the reach, or of 1 if that is more. */
static const double NONE_REACH = 2;
enum { BATCH_ROWS = 512 };

/* Replaces scores s by the distances |s - e_c|. */
static void scores_to_distances(double *scores, int64_t class_count)
{
    double square = 1;
    for (int64_t c = 0; c < class_count; c++)
        square += scores[c] * scores[c];
    for (int64_t c = 0; c < class_count; c++)
        scores[c] = sqrt(fabs(square - 2 * scores[c]));
}

/* A = Y (K + ridge I)⁻¹, for the indicators Y. The kernel is overwritten as panel_cholesky() says.
 */
static spectral_status solve_exactly(spectral_context *ctx, const examples *known, double ridge,
                                     double *kernel, bool invert, double *coefficients)
{
    const int64_t n = known->count, stride = invert ? 2 * n : n;
    memset(coefficients, 0, (size_t)(known->class_count * n) * sizeof *coefficients);
    for (int64_t i = 0; i < n; i++) {
        kernel[i * stride + i] += ridge;
        coefficients[known->labels[i] * n + i] = 1;
    }
    spectral_status status = panel_cholesky(ctx, kernel, n, stride, invert);
    return status ? status
                  : cholesky_solve_rows(ctx, kernel, n, stride, coefficients, known->class_count);
}

typedef struct tuning {
    examples known;
    int32_t *class_sizes;
    double *kernel; /* with room for the inverse factor */
    double *coefficients;
    double *inverse_diagonal;
    held_out_distances tried;
} tuning;

/* Without example i, its scores would be yᵢ - aᵢ / ((K + ridge I)⁻¹)ᵢᵢ. Returns their squared
 * error. */
static double leave_each_out(tuning *work)
{
    const int64_t n = work->known.count, class_count = work->known.class_count;
    held_out_distances *tried = &work->tried;
    memset(work->inverse_diagonal, 0, (size_t)n * sizeof(double));
    for (int64_t row = 0; row < n; row++) {
        const double *inverse = work->kernel + 2 * n * row + n;
        for (int64_t i = 0; i <= row; i++)
            work->inverse_diagonal[i] += inverse[i] * inverse[i];
    }
    double error = 0;
    tried->count = 0;
    for (int64_t i = 0; i < n; i++) {
        const int32_t label = work->known.labels[i];
        if (work->class_sizes[label] < 2)
            continue;
        double *scores = tried->distances + tried->count * class_count;
        for (int64_t c = 0; c < class_count; c++)
            scores[c] = (c == label) - work->coefficients[c * n + i] / work->inverse_diagonal[i];
        scores_to_distances(scores, class_count);
        error += scores[label] * scores[label];
        tried->labels[tried->count++] = label;
    }
    return error;
}

static spectral_status try_settings(spectral_context *ctx, tuning *work,
                                    const descriptor_scales *scales, double subtree_share,
                                    double ridge, double *error)
{
    SCOPED pool scratch = scratch_open(ctx);
    const examples *known = &work->known;
    kernel_centers centers;
    spectral_status status = kernel_centers_prepare(&scratch, scales, subtree_share,
                                                    known->descriptors, known->count, &centers);
    if (!status)
        status = kernel_fill(ctx, &centers, known->descriptors, known->count, work->kernel,
                             2 * known->count);
    if (!status)
        status = solve_exactly(ctx, known, ridge, work->kernel, true, work->coefficients);
    if (!status)
        *error = leave_each_out(work);
    return status;
}

/* The standard error of the difference between two settings' total squared errors. */
static double standard_error(const held_out_distances *a, const held_out_distances *b,
                             int64_t class_count)
{
    double sum = 0, square = 0;
    for (int64_t i = 0; i < a->count; i++) {
        const int64_t own = i * class_count + a->labels[i];
        const double gap = pow(a->distances[own], 2) - pow(b->distances[own], 2);
        sum += gap;
        square += gap * gap;
    }
    return sqrt(fabs(square - sum * sum / (double)MAX(a->count, 1)));
}

/* Takes the settings whose leave-one-out scores err least. The subtrees, which can be mostly noise,
 * must gain more than a standard error. */
static spectral_status tune(pool *owner, const examples *all, const descriptor_scales *scales,
                            double *subtree_share, double *ridge, held_out_distances *best)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    const int64_t n = MIN(all->count, MOST_TUNING_EXAMPLES), class_count = all->class_count;
    tuning work = {.known = {n, class_count, all->descriptors, all->labels}};
    work.class_sizes = pool_zeros(&scratch, class_count, sizeof *work.class_sizes);
    work.kernel = pool_array(&scratch, n * (2 * n + class_count + 1), sizeof(double));
    int32_t *labels = pool_array(owner, n, sizeof *labels);
    double *distances = pool_array(owner, 2 * n * class_count, sizeof *distances);
    if (!work.class_sizes || !work.kernel || !labels || !distances)
        return SPECTRAL_ERR_MEMORY;
    work.inverse_diagonal = work.kernel + 2 * n * n;
    work.coefficients = work.inverse_diagonal + n;
    work.tried = (held_out_distances){0, labels, distances};
    *best = (held_out_distances){0, labels, distances + n * class_count};
    for (int64_t i = 0; i < n; i++)
        work.class_sizes[all->labels[i]]++;

    double least = INFINITY;
    for (int i = 0; i < COUNT_OF(SUBTREE_SHARES); i++)
        for (int j = 0; j < COUNT_OF(RIDGES); j++) {
            double error = 0;
            spectral_status status =
                try_settings(owner->ctx, &work, scales, SUBTREE_SHARES[i], RIDGES[j], &error);
            if (status)
                return status;
            double needed_gain = 1e-6; /* rounding must not decide */
            if (SUBTREE_SHARES[i] > *subtree_share)
                needed_gain += standard_error(&work.tried, best, class_count);
            if (error < least - needed_gain) {
                least = error;
                *subtree_share = SUBTREE_SHARES[i];
                *ridge = RIDGES[j];
                SWAP(*best, work.tried);
            }
        }
    return SPECTRAL_OK;
}

/* Adds BᵀB to the upper triangle of a matrix, for `rows` rows B of the kernel. */
static spectral_status add_products(spectral_context *ctx, const double *batch, int64_t rows,
                                    int64_t m, double *normal)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t first = 0; first < m && !status; first += BATCH_ROWS)
        status = gemm_parallel(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, MIN(m - first, BATCH_ROWS),
                                            m - first, rows, 1, batch + first, m, batch + first, m,
                                            1, normal + first * (m + 1), m});
    return status;
}

/* With more examples than centres (the subset of regressors): A = Y B (BᵀB + ridge K)⁻¹, where B is
 * the kernel between all examples and the centres, and K that among the centres. */
static spectral_status solve_on_centers(spectral_context *ctx, const examples *all, double ridge,
                                        double *kernel, regression *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t m = model->centers.count;
    double *batch = pool_array(&scratch, BATCH_ROWS * m, sizeof *batch);
    spectral_status status = batch ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < m && !status; i++) {
        for (int64_t j = i; j < m; j++)
            kernel[i * m + j] *= ridge;
        kernel[i * m + i] +=
            1e-13 * (double)all->count * (double)m; /* equal graphs make K singular */
        status = checkpoint(ctx);
    }
    for (int64_t first = 0; first < all->count && !status; first += BATCH_ROWS) {
        const int64_t rows = MIN(all->count - first, BATCH_ROWS);
        status = kernel_fill(ctx, &model->centers, all->descriptors + first * DESCRIPTOR_LENGTH,
                             rows, batch, m);
        for (int64_t i = 0; i < rows && !status; i++) {
            double *sums = model->coefficients + all->labels[first + i] * m;
            for (int64_t j = 0; j < m; j++)
                sums[j] += batch[i * m + j];
        }
        if (!status)
            status = add_products(ctx, batch, rows, m, kernel);
        if (!status)
            status = stage_progress(ctx, (double)(first + rows) / (double)all->count);
    }
    if (!status)
        status = panel_cholesky(ctx, kernel, m, m, false);
    return status ? status
                  : cholesky_solve_rows(ctx, kernel, m, m, model->coefficients, all->class_count);
}

spectral_status regression_fit(pool *owner, pool *scratch, const examples *all,
                               const descriptor_scales *scales, regression *out,
                               held_out_distances *held_out)
{
    spectral_context *ctx = owner->ctx;
    const int64_t m = MIN(all->count, MOST_CENTERS);
    double ridge = RIDGES[0];
    *out = (regression){0};
    spectral_status status = tune(scratch, all, scales, &out->subtree_share, &ridge, held_out);
    if (!status)
        status = kernel_centers_prepare(owner, scales, out->subtree_share, all->descriptors, m,
                                        &out->centers);
    if (status)
        return status;
    note_number(ctx, "subtree_share", out->subtree_share);
    note_number(ctx, "ridge", ridge);
    SCOPED pool room = scratch_open(ctx);
    double *kernel = pool_array(&room, m * m, sizeof *kernel);
    out->coefficients = pool_zeros(owner, all->class_count * m, sizeof *out->coefficients);
    if (!kernel || !out->coefficients)
        return SPECTRAL_ERR_MEMORY;
    status = kernel_fill(ctx, &out->centers, all->descriptors, m, kernel, m);
    for (int64_t i = 0; i < m && !status; i++) {
        const double distance = nearest_center_distance(kernel + i * m, m, i);
        out->reach = MAX(out->reach, distance);
        status = checkpoint(ctx);
    }
    if (status)
        return status;
    return m == all->count ? solve_exactly(ctx, all, ridge, kernel, false, out->coefficients)
                           : solve_on_centers(ctx, all, ridge, kernel, out);
}

typedef struct batch_job {
    const regression *model;
    const inquiry *asked;
    const double *kernel;
    int64_t first; /* the batch's first sample */
} batch_job;

static void score_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const batch_job *work = job;
    const int64_t m = work->model->centers.count;
    spectral_verdicts *verdicts = work->asked->verdicts[SPECTRAL_CLASSIFIER_CALIBRATED];
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const int64_t place = inquiry_place(work->asked, work->first + i);
        const double *row = work->kernel + i * m;
        double *scores = verdict_distances(verdicts, place);
        for (int64_t c = 0; c < verdicts->class_count; c++) {
            const double *coefficients = work->model->coefficients + c * m;
            double score = 0;
            for (int64_t j = 0; j < m; j++)
                score += coefficients[j] * row[j];
            scores[c] = score;
        }
        scores_to_distances(scores, verdicts->class_count);
        const bool far =
            nearest_center_distance(row, m, -1) > NONE_REACH * MAX(work->model->reach, 1);
        verdicts->flags[place] = far ? SPECTRAL_VERDICT_NONE : 0;
        verdicts->certainties[place] = SPECTRAL_VERDICT_EXACT;
    }
}

spectral_status regression_compare(spectral_context *ctx, const regression *model,
                                   const float *descriptors, const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t m = model->centers.count, count = asked->samples.count;
    const int64_t class_count = asked->verdicts[SPECTRAL_CLASSIFIER_CALIBRATED]->class_count;
    double *kernel = pool_array(&scratch, MIN(count, BATCH_ROWS) * m, sizeof *kernel);
    spectral_status status = kernel ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t first = 0; first < count && !status; first += BATCH_ROWS) {
        const int64_t rows = MIN(count - first, BATCH_ROWS);
        status = kernel_fill(ctx, &model->centers, descriptors + first * DESCRIPTOR_LENGTH, rows,
                             kernel, m);
        if (!status)
            status = parallel_for(ctx, rows, (double)(m * (class_count + 1)), score_rows,
                                  &(batch_job){model, asked, kernel, first});
    }
    return status;
}
