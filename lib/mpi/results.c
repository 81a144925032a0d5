#include "mpi/results.h"

#include "metrics/labels.h"
#include "mpi/partition.h"

static spectral_status return_embedding(const route *way, const spectral_matrix *rows,
                                        const int32_t *source, spectral_clustering *made)
{
    spectral_context *ctx = way->all->ctx;
    OWNED spectral_matrix *embedding = NULL;
    spectral_status status = matrix_allocate(ctx, way->sent, rows->columns, rows->type, &embedding);
    if (!status)
        status = route_answer(way, rows->values, source, rows->columns * type_size(rows->type),
                              embedding->values);
    made->embedding = handle_hold(&made->handle, embedding);
    return status ? status : matrix_inspect(ctx, embedding, false);
}

spectral_status clustering_return(const route *way, const spectral_clustering *inner,
                                  const int32_t *source, spectral_clustering **out)
{
    OWNED spectral_clustering *made = NULL;
    count_request counts = clustering_counts(inner);
    spectral_status status = clustering_create(way->all->ctx, way->sent, &counts, &made);
    if (status)
        return status;
    made->report = handle_hold(&made->handle, inner->report);
    made->levels = handle_hold(&made->handle, inner->levels);
    made->confidences = pool_array(&made->handle.pool, way->sent, sizeof *made->confidences);
    if (inner->levels)
        made->vertices = pool_array(&made->handle.pool, way->sent, sizeof *made->vertices);
    if (!made->confidences || (inner->levels && !made->vertices))
        return SPECTRAL_ERR_MEMORY;

    status = route_answer(way, inner->strays, source, 1, made->strays);
    if (!status)
        status = route_answer(way, inner->confidences, source, sizeof(double), made->confidences);
    if (!status && inner->levels)
        status = route_answer(way, inner->vertices, source, sizeof(int32_t), made->vertices);
    for (int64_t layer = 0; !status && layer < inner->layers; layer++)
        status = route_answer(way, layer_labels(inner, layer), source, sizeof(int32_t),
                              layer_labels(made, layer));
    if (!status && inner->embedding)
        status = return_embedding(way, inner->embedding, source, made);
    if (!status)
        *out = handle_retain(made);
    return status;
}

/* Numbers the labels by first appearance over all ranks. They are below `*count`, which becomes the
 * number of distinct ones. `by_label` is NULL, or has a value for each label, and is permuted to
 * match. */
static spectral_status renumber(const halo *rows, int32_t *labels, int64_t *count,
                                int32_t *by_label)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    int64_t bound = *count;
    double *first = pool_array(&scratch, bound, sizeof *first);
    ranked *order = pool_array(&scratch, bound, sizeof *order);
    int32_t *renamed = pool_array(&scratch, bound, sizeof *renamed);
    const int32_t *old = pool_copy(&scratch, by_label ? by_label : labels, by_label ? bound : 0, 4);
    if (!first || !order || !renamed || !old)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t label = 0; label < bound; label++)
        first[label] = INFINITY;
    for (int64_t row = rows->own - 1; row >= 0; row--)
        first[labels[row]] = halo_global_index(rows, row);
    spectral_status status = team_allreduce(rows->all, MPI_MIN, first, bound);
    *count = 0;
    for (int64_t label = 0; label < bound; label++) {
        order[label] = (ranked){first[label], label};
        *count += isfinite(first[label]);
    }
    sort_ranked(order, bound);
    for (int32_t place = 0; place < bound; place++) {
        renamed[order[place].index] = place;
        if (by_label)
            by_label[place] = old[order[place].index];
    }
    labels_compose(labels, rows->own, renamed);
    return status;
}

static spectral_status count_rows(const halo *rows, spectral_clustering *result)
{
    spectral_context *ctx = rows->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    result->sizes = pool_array(&result->handle.pool, result->count, sizeof *result->sizes);
    const double *sizes =
        result->sizes ? count_labels_across(&scratch, rows, result->labels, result->count) : NULL;
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t cluster = 0; cluster < result->count; cluster++)
        result->sizes[cluster] = (int64_t)sizes[cluster];
    double strays = 0;
    for (int64_t row = 0; row < rows->own; row++)
        strays += result->strays[row];
    spectral_status status = team_allreduce(rows->all, MPI_SUM, &strays, 1);
    note_number(ctx, "clusters", (double)result->count);
    if (strays > 0)
        note_number(ctx, "strays", strays);
    return status;
}

spectral_status clustering_number_shares(const halo *rows, spectral_clustering *result)
{
    spectral_status status = SPECTRAL_OK;
    for (int64_t layer = result->layers - 1; !status && layer >= 0; layer--) {
        int64_t count = layer_count(result, layer);
        status = renumber(rows, layer_labels(result, layer), layer ? &count : &result->count, NULL);
    }
    /* A cut numbers its clusters in the order of the hierarchy's vertices. */
    result->is_part = true;
    if (!status && result->levels)
        status = renumber(rows, result->vertices, &(int64_t){result->levels->vertices},
                          result->levels->leaf);
    return status ? status : count_rows(rows, result);
}

spectral_status clustering_finish_across(team *all, const spectral_options *options,
                                         spectral_clustering *result)
{
    spectral_status status = team_finish(all, options, EVERY_TOPIC);
    if (status)
        return status;
    result->notes = notes_keep(&result->handle.pool);
    return result->notes ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
