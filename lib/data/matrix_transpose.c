/* Transposing a dense or sparse matrix. */
#include "data/matrix.h"
#include "data/uneven.h"

/* A sparse transpose is a counting sort. The entries are cut into bands. Each band counts its
 * entries by column, and then writes them from its own offsets. With many columns there are few
 * bands, so they advance BAND_STEP entries at a time, and the call can be cancelled in between. */
typedef struct transposition {
    const spectral_matrix *from;
    const spectral_matrix *to;
    int64_t bands;
    int64_t band; /* its length */
    int64_t done; /* of each band */
    int32_t *place;
} transposition;

enum { BAND_STEP = 1 << 19 };

static int64_t step_end(const transposition *work, int64_t band)
{
    return MIN(band * work->band + MIN(work->done + BAND_STEP, work->band),
               spectral_matrix_entries(work->from));
}

static void count_columns(void *job, int64_t band, int64_t next, int worker)
{
    const transposition *work = job;
    int32_t *count = work->place + band * work->from->columns;
    (void)next;
    (void)worker;
    for (int64_t e = band * work->band + work->done, end = step_end(work, band); e < end; e++)
        count[work->from->column[e]]++;
}

static void place_bands(void *job, int64_t begin, int64_t end, int worker)
{
    const transposition *work = job;
    (void)worker;
    for (int64_t band = 0; band < work->bands; band++)
        for (int64_t column = begin; column < end; column++) {
            int32_t *place = &work->place[band * work->from->columns + column];
            int32_t count = *place;
            *place = (int32_t)work->to->start[column];
            work->to->start[column] += count;
        }
}

static void scatter_columns(void *job, int64_t band, int64_t next, int worker)
{
    const transposition *work = job;
    const spectral_matrix *from = work->from;
    const spectral_matrix *to = work->to;
    int32_t *place = work->place + band * from->columns;
    int64_t e = band * work->band + work->done;
    int64_t end = step_end(work, band);
    (void)next;
    (void)worker;
    for (int64_t row = item_holding(from->start, from->rows, e); e < end; row++)
        for (int64_t stop = MIN(end, from->start[row + 1]); e < stop; e++) {
            int64_t target = to->start[from->column[e]] + place[from->column[e]]++;
            to->column[target] = (int32_t)row;
            real_put(to->values, to->type, target, float_or_double_at(from->values, from->type, e));
        }
}

static spectral_status advance_bands(spectral_context *ctx, transposition *work, double entry_nanos,
                                     range_task *task)
{
    spectral_status status = SPECTRAL_OK;
    double nanos = entry_nanos * (double)MIN(work->band, BAND_STEP);
    for (work->done = 0; !status && work->done < work->band; work->done += BAND_STEP)
        status = parallel_ranges(ctx, work->bands, 1, nanos, task, work);
    return status;
}

static spectral_status transpose_sparse(spectral_context *ctx, const spectral_matrix *from,
                                        spectral_matrix *to)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t entries = spectral_matrix_entries(from);
    int64_t bands = CLAMP(entries / (2 * from->columns + 20000), 1, 256);
    transposition work = {from, to, bands, .band = divide_up(entries, bands)};
    work.place = pool_zeros(&scratch, bands * from->columns, sizeof *work.place);
    if (!work.place)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = advance_bands(ctx, &work, 2, count_columns);
    if (!status)
        status = parallel_for(ctx, from->columns, (double)bands, place_bands, &work);
    if (!status)
        status = matrix_allocate_entries(to);
    if (!status)
        status = parallel_touch(ctx, to->column, entries * (int64_t)sizeof(int32_t));
    if (!status)
        status = parallel_touch(ctx, to->values, entries * type_size(to->type));
    if (status)
        return status;
    return advance_bands(ctx, &work, 4, scatter_columns);
}

enum { TILE = 32 };

static void transpose_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const transposition *work = job;
    const spectral_matrix *from = work->from;
    int64_t across = divide_up(from->columns, TILE);
    (void)worker;
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t top = tile / across * TILE;
        int64_t left = tile % across * TILE;
        for (int64_t j = left; j < MIN(left + TILE, from->columns); j++)
            for (int64_t i = top; i < MIN(top + TILE, from->rows); i++)
                real_put(work->to->values, work->to->type, j * from->rows + i,
                         real_at(from->values, from->type, i * from->stride + j));
    }
}

spectral_status matrix_transpose(spectral_context *ctx, const spectral_matrix *matrix,
                                 spectral_matrix **out)
{
    OWNED spectral_matrix *transposed = NULL;
    spectral_status status = (matrix->start ? matrix_allocate_sparse : matrix_allocate)(
        ctx, matrix->columns, matrix->rows, matrix->type, &transposed);
    if (status)
        return status;
    if (matrix->start) {
        status = transpose_sparse(ctx, matrix, transposed);
    } else {
        transposition work = {.from = matrix, .to = transposed};
        int64_t tiles = divide_up(matrix->rows, TILE) * divide_up(matrix->columns, TILE);
        status = parallel_for(ctx, tiles, TILE * TILE, transpose_tiles, &work);
    }
    if (status)
        return status;
    transposed->has_gaps = matrix->has_gaps;
    transposed->largest = matrix->largest;
    *out = handle_retain(transposed);
    return SPECTRAL_OK;
}
