#include "cluster/clustering.h"

#include "metrics/labels.h"
#include "model/model.h"

spectral_status check_labels(spectral_context *ctx, const int32_t *labels, int64_t rows,
                             int64_t count)
{
    if (count < 1 || count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there cannot be %" PRId64 " clusters", count);
    for (int64_t row = 0; row < rows; row++)
        if (labels[row] < 0 || labels[row] >= count)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "row %" PRId64 " has the label %d, but labels go from 0 to %" PRId64, row,
                        labels[row], count - 1);
    return SPECTRAL_OK;
}

spectral_status clustering_create(spectral_context *ctx, int64_t rows, const count_request *counts,
                                  spectral_clustering **out)
{
    OWNED spectral_clustering *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->rows = rows;
    made->count = counts->k;
    made->first_count = counts->least;
    made->layers = counts->each ? counts->most - counts->least + 2 : 1;
    made->labels = pool_zeros(&made->handle.pool, made->layers, rows * (int64_t)sizeof(int32_t));
    made->strays = pool_zeros(&made->handle.pool, rows, 1);
    if (!made->labels || !made->strays)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

typedef struct label_spread {
    const spectral_clustering *from;
    const int32_t *source;
    spectral_clustering *to;
} label_spread;

static void spread_label_range(void *job, int64_t begin, int64_t end, int worker)
{
    const label_spread *spread = job;
    const spectral_clustering *from = spread->from;
    spectral_clustering *to = spread->to;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t source = spread->source ? spread->source[row] : row;
        for (int64_t layer = 0; layer < to->layers; layer++)
            layer_labels(to, layer)[row] = layer_labels(from, layer)[source];
        to->strays[row] = from->strays[source];
        if (to->confidences)
            to->confidences[row] = from->confidences[source];
        if (to->vertices)
            to->vertices[row] = from->vertices ? from->vertices[source] : (int32_t)source;
    }
}

spectral_status clustering_spread(spectral_context *ctx, const spectral_clustering *inner,
                                  const int32_t *source, int64_t rows, spectral_clustering **out)
{
    OWNED spectral_clustering *made = NULL;
    OWNED spectral_matrix *embedding = NULL;
    count_request counts = clustering_counts(inner);
    spectral_status status = clustering_create(ctx, rows, &counts, &made);
    if (!status && inner->embedding)
        status = matrix_spread_rows(ctx, inner->embedding, source, rows, &embedding);
    if (status)
        return status;
    made->embedding = handle_hold(&made->handle, embedding);
    made->report = handle_hold(&made->handle, inner->report);
    made->dendrogram = handle_hold(&made->handle, inner->dendrogram);
    made->graph = handle_hold(&made->handle, inner->graph);
    made->model = handle_hold(&made->handle, inner->model);
    made->levels = handle_hold(&made->handle, inner->levels);
    made->is_part = inner->is_part;
    bool has_vertices = made->graph || made->levels;
    if (has_vertices)
        made->vertices = pool_array(&made->handle.pool, rows, sizeof *made->vertices);
    if (inner->confidences)
        made->confidences = pool_array(&made->handle.pool, rows, sizeof *made->confidences);
    if ((has_vertices && !made->vertices) || (inner->confidences && !made->confidences))
        return SPECTRAL_ERR_MEMORY;
    status = parallel_for(ctx, rows, 3 * (double)made->layers, spread_label_range,
                          &(label_spread){inner, source, made});
    if (!status)
        *out = handle_retain(made);
    return status;
}

spectral_status clustering_count_sizes(spectral_clustering *clustering)
{
    clustering->sizes = pool_zeros(&clustering->handle.pool, clustering->count, sizeof(int64_t));
    if (!clustering->sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < clustering->rows; row++)
        clustering->sizes[clustering->labels[row]]++;
    return SPECTRAL_OK;
}

spectral_status clustering_finish(spectral_context *ctx, spectral_clustering *clustering)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t bound = MAX(clustering->count, layer_count(clustering, clustering->layers - 1));
    int32_t *renamed = pool_array(&scratch, bound, sizeof *renamed);
    if (!renamed)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t layer = 1; layer < clustering->layers; layer++)
        labels_renumber(layer_labels(clustering, layer), clustering->rows, renamed, bound);
    clustering->count = labels_renumber(clustering->labels, clustering->rows, renamed, bound);
    if (clustering->model)
        model_renumber(clustering->model, renamed, clustering->count);

    int64_t strays = 0;
    for (int64_t row = 0; row < clustering->rows; row++)
        strays += clustering->strays[row];
    note_number(ctx, "clusters", (double)clustering->count);
    if (strays)
        note_number(ctx, "strays", (double)strays);
    clustering->notes = notes_keep(&clustering->handle.pool);
    return clustering->notes ? clustering_count_sizes(clustering) : SPECTRAL_ERR_MEMORY;
}
