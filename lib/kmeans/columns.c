/* Centres are dense, so sparse rows are fitted without the columns that none of them uses: hashed
 * features leave most of theirs empty. */
#include "kmeans/steps.h"

typedef struct renaming {
    const spectral_matrix *points;
    int32_t *place; /* of each column among those in use, plus 1; or 0 */
    int32_t *renamed;
} renaming;

static void mark_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const renaming *work = job;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        __atomic_store_n(&work->place[work->points->column[e]], 1, __ATOMIC_RELAXED);
}

static void rename_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const renaming *work = job;
    (void)worker;
    for (int64_t e = begin; e < end; e++)
        work->renamed[e] = work->place[work->points->column[e]] - 1;
}

spectral_status drop_unused_columns(pool *owner, const spectral_matrix *points, int32_t **used,
                                    spectral_matrix **out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t entries = points->start[points->rows];
    renaming work = {points, pool_zeros(&scratch, points->columns, sizeof(int32_t)),
                     pool_array(owner, entries, sizeof(int32_t))};
    *used = pool_array(owner, entries + 1, sizeof **used);
    if (!work.place || !work.renamed || !*used)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, entries, 5, mark_columns, &work);
    if (status)
        return status;
    int32_t count = 0;
    for (int32_t column = 0; !status && column < points->columns; column++) {
        (*used)[count] = work.place[column] ? column : 0;
        work.place[column] = work.place[column] ? ++count : 0;
        status = checkpoint_at(ctx, column);
    }
    if (!status)
        status = parallel_for(ctx, entries, 5, rename_columns, &work);
    if (!status)
        status = matrix_alias(ctx, points, out);
    if (status)
        return status;
    (*out)->column = work.renamed;
    (*out)->columns = MAX(count, 1);
    (*out)->names = NULL;
    return SPECTRAL_OK;
}

typedef struct widening {
    const spectral_matrix *narrow;
    const spectral_matrix *wide;
    const int32_t *used;
} widening;

static void widen_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const widening *work = job;
    (void)worker;
    for (int64_t c = begin; c < end; c++)
        for (int64_t j = 0; j < work->narrow->columns; j++)
            ((double *)row_values(work->wide, c))[work->used[j]] =
                ((const double *)row_values(work->narrow, c))[j];
}

spectral_status restore_columns(spectral_context *ctx, const spectral_matrix *points,
                                const int32_t *used, spectral_kmeans *result)
{
    const spectral_matrix *narrow = result->centers;
    OWNED spectral_matrix *wide = NULL;
    spectral_status status =
        matrix_shell(ctx, narrow->rows, points->columns, SPECTRAL_FLOAT64, &wide);
    if (status)
        return status;
    int64_t size = wide->rows * wide->columns;
    if (!(wide->values = pool_zeros(&wide->handle.pool, size, sizeof(double))))
        return SPECTRAL_ERR_MEMORY;
    wide->stride = wide->columns;
    wide->largest = narrow->largest;
    wide->names = handle_hold(&wide->handle, points->names);
    result->centers = handle_hold(&result->handle, wide);
    return parallel_for(ctx, wide->rows, 5 * (double)narrow->columns, widen_rows,
                        &(widening){narrow, wide, used});
}
