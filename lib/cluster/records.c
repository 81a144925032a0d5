#include "cluster/records.h"

#include "cluster/cluster.h"

spectral_status records_create(spectral_context *ctx, const spectral_texts *texts,
                               const spectral_matrix *points, records **out)
{
    records *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->count = texts ? texts->count : spectral_matrix_rows(points);
    made->texts = handle_hold(&made->handle, texts);
    made->points = handle_hold(&made->handle, points);
    *out = made;
    return SPECTRAL_OK;
}

spectral_status records_select(spectral_context *ctx, const records *from, const int32_t *rows,
                               int64_t count, records **out)
{
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    spectral_status status = from->texts ? texts_select(ctx, from->texts, rows, count, &texts)
                                         : matrix_select_rows(ctx, from->points, rows, count,
                                                              from->points->type, &points);
    if (!status && points)
        status = matrix_inspect(ctx, points, true);
    return status ? status : records_create(ctx, texts, points, out);
}

static spectral_status join_texts(spectral_context *ctx, const spectral_texts *first,
                                  const spectral_texts *second, spectral_texts **out)
{
    int64_t count = first->count + second->count;
    spectral_status status = texts_allocate(
        ctx, count, first->start[first->count] + second->start[second->count] - count, out);
    for (int64_t i = 0; !status && i < count; i++) {
        const spectral_texts *from = i < first->count ? first : second;
        int64_t index = i < first->count ? i : i - first->count;
        texts_put(*out, i, text_at(from, index), text_length(from, index));
    }
    return status;
}

typedef struct joining {
    const spectral_matrix *first;
    const spectral_matrix *second;
    spectral_matrix *joined;
    double *weights;
} joining;

static void join_range(void *job, int64_t begin, int64_t end, int worker)
{
    const joining *work = job;
    const spectral_matrix *to = work->joined;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        bool in_first = row < work->first->rows;
        const spectral_matrix *from = in_first ? work->first : work->second;
        int64_t own = in_first ? row : row - work->first->rows;
        int64_t length = row_length(from, own);
        if (work->weights)
            work->weights[row] = row_weight(from, own);
        if (!to->start) {
            matrix_read_row(from, own, to->type, row_values(to, row));
        } else if (length > 0) {
            convert_reals(row_values(to, row), to->type, row_values(from, own), from->type, length);
            for (int64_t i = 0; i < length; i++)
                to->column[to->start[row] + i] = (int32_t)entry_column(from, own, i);
        }
    }
}

/* The result is dense or sparse as the first is. */
static spectral_status join_points(spectral_context *ctx, const spectral_matrix *first,
                                   const spectral_matrix *second, spectral_matrix **out)
{
    int64_t rows = first->rows + second->rows;
    spectral_type type = second->type == SPECTRAL_FLOAT64 ? second->type : first->type;
    spectral_status status = (first->start ? matrix_allocate_sparse
                                           : matrix_allocate)(ctx, rows, first->columns, type, out);
    if (status)
        return status;
    joining work = {first, second, *out, NULL};
    for (int64_t row = 0; first->start && row < rows; row++)
        work.joined->start[row] =
            row < first->rows ? row_length(first, row) : row_length(second, row - first->rows);
    status = first->start ? matrix_allocate_entries(work.joined) : SPECTRAL_OK;
    if (status)
        return status;
    if (first->weights || second->weights) {
        work.weights = pool_array(&work.joined->handle.pool, rows, sizeof(double));
        if (!work.weights)
            return SPECTRAL_ERR_MEMORY;
    }
    work.joined->weights = work.weights;
    work.joined->names = handle_hold(&work.joined->handle, first->names);
    status = parallel_for(ctx, rows, 5 + mean_row_length(first), join_range, &work);
    return status ? status : matrix_inspect(ctx, work.joined, !first->start);
}

spectral_status records_join(spectral_context *ctx, const records *first, const records *second,
                             records **out)
{
    OWNED spectral_texts *texts = NULL;
    OWNED spectral_matrix *points = NULL;
    if (!first) {
        *out = handle_retain(second);
        return SPECTRAL_OK;
    }
    if (first->count + second->count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "a chunk and the kept rows are past %d rows",
                    INT32_MAX);
    spectral_status status = first->texts
                                 ? join_texts(ctx, first->texts, second->texts, &texts)
                                 : join_points(ctx, first->points, second->points, &points);
    return status ? status : records_create(ctx, texts, points, out);
}

spectral_status records_align(spectral_context *ctx, const spectral_cluster_model *model,
                              const records *rows, records **out)
{
    OWNED spectral_matrix *aligned = NULL;
    OWNED spectral_matrix *weighted = NULL;
    spectral_status status = feature_map_align(ctx, model->map, rows->points, &aligned);
    if (!status)
        status = matrix_alias(ctx, aligned, &weighted);
    if (status)
        return status;
    weighted->weights = rows->points->weights;
    return records_create(ctx, NULL, weighted, out);
}

spectral_status records_cluster(spectral_context *ctx, const records *rows, int64_t k,
                                const spectral_options *options, spectral_clustering **out)
{
    spectral_options derived = options_derive(options);
    if (k == SPECTRAL_AUTO && option_int(ctx, options, SPECTRAL_OPT_MIN_CLUSTERS) > rows->count)
        option_force(&derived, SPECTRAL_OPT_MIN_CLUSTERS, (double)rows->count);
    k = MIN(k, rows->count);
    return rows->texts ? cluster_texts_at_once(ctx, rows->texts, k, &derived, out)
                       : cluster_points_at_once(ctx, rows->points, k, &derived, out);
}

spectral_status records_predict(spectral_context *ctx, const spectral_cluster_model *model,
                                const records *rows, int32_t *labels, uint8_t *outliers)
{
    OWNED spectral_prediction *answers = NULL;
    mute_begin(ctx);
    spectral_status status = rows->texts
                                 ? spectral_predict_texts(ctx, model, rows->texts, &answers)
                                 : spectral_predict_points(ctx, model, rows->points, &answers);
    mute_end(ctx);
    if (status)
        return status;
    memcpy(labels, answers->labels, (size_t)rows->count * sizeof *labels);
    memcpy(outliers, answers->outliers, (size_t)rows->count);
    return SPECTRAL_OK;
}
