#include "metrics/mirror.h"

typedef struct comparison {
    const spectral_matrix *matrix;
    const mirror_kernels *kernels;
    double noise;
    double share;
    mirror_survey *bands;
} comparison;

static const void *address_of(const spectral_matrix *dense, int64_t row, int64_t column)
{
    return (const char *)row_values(dense, row) + column * type_size(dense->type);
}

static void add_survey(mirror_survey *to, mirror_survey more)
{
    *to = (mirror_survey){MIN(to->least, more.least), MAX(to->largest, more.largest),
                          MAX(to->asymmetry, more.asymmetry), to->pairs + more.pairs};
}

static void survey_tile(const comparison *work, int64_t top, int64_t left, mirror_survey *to)
{
    const spectral_matrix *matrix = work->matrix;
    if (left > top && left + MIRROR_TILE <= matrix->rows && !is_compact(matrix->type)) {
        const void *tile = address_of(matrix, top, left);
        const void *image = address_of(matrix, left, top);
        if (matrix->type == SPECTRAL_FLOAT32)
            work->kernels->survey_float(tile, image, matrix->stride, to);
        else
            work->kernels->survey_double(tile, image, matrix->stride, to);
        return;
    }
    for (int64_t j = left; j < MIN(left + MIRROR_TILE, matrix->rows); j++)
        for (int64_t i = top; i < MIN(top + MIRROR_TILE, j); i++) {
            double a = real_at(row_values(matrix, i), matrix->type, j);
            double b = real_at(row_values(matrix, j), matrix->type, i);
            add_survey(to, (mirror_survey){MIN(a, b), MAX(fabs(a), fabs(b)), fabs(a - b),
                                           (a != 0) | (b != 0)});
        }
}

static mirror_survey survey_band(const comparison *work, int64_t band)
{
    mirror_survey found = {0};
    for (int64_t left = band * MIRROR_TILE; left < work->matrix->rows; left += MIRROR_TILE)
        survey_tile(work, band * MIRROR_TILE, left, &found);
    return found;
}

static void survey_bands(void *job, int64_t begin, int64_t end, int worker)
{
    const comparison *work = job;
    (void)worker;
    for (int64_t band = begin; band < end; band++)
        work->bands[band] = survey_band(work, band);
}

static spectral_status survey_each_band(pool *owner, comparison *work)
{
    int64_t bands = divide_up(work->matrix->rows, MIRROR_TILE);
    work->kernels = mirror_kernels_for(owner->ctx);
    if (!(work->bands = pool_array(owner, bands, sizeof *work->bands)))
        return SPECTRAL_ERR_MEMORY;
    return parallel_for(owner->ctx, bands, 0.5 * MIRROR_TILE * (double)work->matrix->rows,
                        survey_bands, work);
}

spectral_status survey_dense_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                    mirror_survey *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    comparison work = {.matrix = matrix};
    spectral_status status = survey_each_band(&scratch, &work);
    *all = (mirror_survey){0};
    for (int64_t band = 0; !status && band * MIRROR_TILE < matrix->rows; band++)
        add_survey(all, work.bands[band]);
    return status;
}

/* The first column at fault, or -1. A dense row is read right of the diagonal, and only if the
 * survey of its band leaves a doubt. */
static int64_t asymmetric_column(const comparison *work, int64_t row)
{
    const spectral_matrix *matrix = work->matrix;
    const mirror_survey *band = work->bands ? &work->bands[row / MIRROR_TILE] : NULL;
    if (band && band->asymmetry <= work->noise + work->share * band->least)
        return -1;
    for (int64_t e = band ? row + 1 : 0; e < row_length(matrix, row); e++) {
        int64_t column = band ? e : matrix->column[matrix->start[row] + e];
        double a = real_at(row_values(matrix, row), matrix->type, e);
        double b = spectral_matrix_at(matrix, column, row);
        if (column != row && fabs(a - b) > work->noise + work->share * a + work->share * b)
            return column;
    }
    return -1;
}

static int64_t check_rows(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && asymmetric_column(job, begin) < 0)
        begin++;
    return begin;
}

spectral_status find_asymmetry(spectral_context *ctx, const spectral_matrix *matrix, double noise,
                               double share, int64_t place[2])
{
    SCOPED pool scratch = scratch_open(ctx);
    comparison work = {matrix, .noise = noise, .share = share};
    int64_t row = 0;
    place[0] = place[1] = -1;
    spectral_status status = matrix->start ? SPECTRAL_OK : survey_each_band(&scratch, &work);
    if (!status)
        status = parallel_find(ctx, matrix->rows, 5 + 5 * mean_row_length(matrix), check_rows,
                               &work, &row);
    if (!status && row < matrix->rows) {
        place[0] = row;
        place[1] = asymmetric_column(&work, row);
    }
    return status;
}
