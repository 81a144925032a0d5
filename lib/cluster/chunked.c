/* Feeds the rows to a stream through its public calls, as any caller would. */
#include "cluster/chunked.h"

#include "cluster/clustering.h"
#include "cluster/records.h"

#include <spectral/chunked.h>

/* Feeds each chunk or, on the second pass, labels it by the stream's model. */
static spectral_status pass_over(spectral_context *ctx, spectral_chunked *stream,
                                 const records *all, int64_t size, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_cluster_model *model = spectral_chunked_model(stream);
    int32_t *rows = pool_array(&scratch, MIN(size, all->count), sizeof *rows);
    spectral_status status = rows ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t first = 0; !status && first < all->count; first += size) {
        OWNED records *chunk = NULL;
        int64_t count = MIN(size, all->count - first);
        for (int64_t i = 0; i < count; i++)
            rows[i] = (int32_t)(first + i);
        status = records_select(ctx, all, rows, count, &chunk);
        if (status)
            return status;
        int32_t *labels = result->labels + first;
        uint8_t *strays = result->strays + first;
        if (model)
            status = records_predict(ctx, model, chunk, labels, strays);
        else if (chunk->texts)
            status = spectral_chunked_feed_texts(ctx, stream, chunk->texts, labels, strays);
        else
            status = spectral_chunked_feed_points(ctx, stream, chunk->points, labels, strays);
    }
    return status;
}

static spectral_status label_rows(spectral_context *ctx, spectral_chunked *stream,
                                  const records *all, int64_t size, spectral_clustering *result)
{
    spectral_status status = pass_over(ctx, stream, all, size, result);
    if (!status)
        status = spectral_chunked_flush(ctx, stream);
    if (status)
        return status;
    result->count = spectral_chunked_count(stream);
    bool stale = spectral_chunked_is_stale(stream);
    note_number(ctx, "chunks", (double)divide_up(all->count, size));
    note_number(ctx, "passes", 1 + stale);
    return stale ? pass_over(ctx, stream, all, size, result) : SPECTRAL_OK;
}

spectral_status cluster_in_chunks(spectral_context *ctx, const spectral_texts *texts,
                                  const spectral_matrix *points, int64_t k,
                                  const spectral_options *options, spectral_clustering **out)
{
    OWNED records *all = NULL;
    OWNED spectral_chunked *stream = NULL;
    OWNED spectral_clustering *result = NULL;
    OWNED spectral_cluster_model *model = NULL;
    int64_t size = option_int(ctx, options, SPECTRAL_OPT_CHUNK_SIZE);
    count_request counts;
    spectral_status status = records_create(ctx, texts, points, &all);
    if (!status)
        status = count_request_read(ctx, k, all->count, options, &counts);
    if (!status)
        status = spectral_chunked_create(ctx, k, options, &stream);
    if (!status)
        status = clustering_create(ctx, all->count, &(count_request){.k = 1}, &result);
    if (!status)
        status = label_rows(ctx, stream, all, size, result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL))
        status = model_copy(ctx, spectral_chunked_model(stream), &model);
    if (!status && model && !option_int(ctx, options, SPECTRAL_OPT_KEEP_TRAINING_ROWS))
        status = model_warn_of_missing_clusters(ctx, model);
    if (status)
        return status;
    result->model = handle_hold(&result->handle, model);
    options_warn_unused(ctx, options, EVERY_TOPIC);
    status = clustering_finish(ctx, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}
