/* Bringing labels back to the ranks that gave the rows, and numbering the clusters. */
#include "mpi/subjects.h"

spectral_status clustering_return(const route *way, const spectral_clustering *inner,
                                  const int32_t *source, spectral_clustering **out)
{
    spectral_context *ctx = way->all->ctx;
    OWNED spectral_clustering *made = NULL;
    OWNED spectral_matrix *embedding = NULL;
    count_request counts = clustering_counts(inner);
    spectral_status status = clustering_create(ctx, way->sent, &counts, &made);
    if (status || (status = route_answer(way, inner->strays, source, 1, made->strays)))
        return status;
    for (int64_t layer = 0; !status && layer < inner->layers; layer++)
        status = route_answer(way, layer_labels(inner, layer), source, sizeof(int32_t),
                              layer_labels(made, layer));
    const spectral_matrix *rows = inner->embedding;
    if (status ||
        (rows &&
         ((status = matrix_allocate(ctx, way->sent, rows->columns, rows->type, &embedding)) ||
          (status = route_answer(way, rows->values, source, rows->columns * type_size(rows->type),
                                 embedding->values)) ||
          (status = matrix_inspect(ctx, embedding, false)))))
        return status;
    made->embedding = handle_hold(&made->handle, embedding);
    made->found = handle_hold(&made->handle, inner->found);
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

/* By first appearance in the rows of all ranks. Returns how many clusters there are in `count`. */
static spectral_status renumber(const halo *rows, int32_t *labels, int64_t *count)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    int64_t bound = *count;
    double *first = pool_array(&scratch, bound, sizeof *first);
    ranked *order = pool_array(&scratch, bound, sizeof *order);
    int32_t *renamed = pool_array(&scratch, bound, sizeof *renamed);
    if (!first || !order || !renamed)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t label = 0; label < bound; label++)
        first[label] = INFINITY;
    for (int64_t row = rows->own - 1; row >= 0; row--)
        first[labels[row]] = halo_number(rows, row);
    spectral_status status = team_reduce(rows->all, MPI_MIN, first, bound);
    *count = 0;
    for (int64_t label = 0; label < bound; label++) {
        order[label] = (ranked){first[label], label};
        *count += isfinite(first[label]);
    }
    sort_ranked(order, bound);
    for (int32_t place = 0; place < bound; place++)
        renamed[order[place].index] = place;
    for (int64_t row = 0; row < rows->own; row++)
        labels[row] = renamed[labels[row]];
    return status;
}

spectral_status clustering_finish_shares(const halo *rows, const spectral_options *options,
                                         spectral_clustering *result)
{
    spectral_context *ctx = rows->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    spectral_status status = SPECTRAL_OK;
    for (int64_t layer = result->layers - 1; !status && layer >= 0; layer--) {
        int64_t count = layer_count(result, layer);
        status = renumber(rows, layer_labels(result, layer), layer ? &count : &result->count);
    }
    if (status)
        return status;
    /* Each cluster's rows, and then the strays. */
    double *sums = pool_zeros(&scratch, result->count + 1, sizeof *sums);
    result->sizes = pool_array(&result->handle.pool, result->count, sizeof *result->sizes);
    if (!sums || !result->sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows->own; row++) {
        sums[result->labels[row]]++;
        sums[result->count] += result->strays[row];
    }
    if ((status = team_reduce(rows->all, MPI_SUM, sums, result->count + 1)) ||
        (status = team_conclude(rows->all, options, EVERY_TOPIC)))
        return status;
    for (int64_t cluster = 0; cluster < result->count; cluster++)
        result->sizes[cluster] = (int64_t)sums[cluster];
    note_number(ctx, "clusters", (double)result->count);
    if (sums[result->count] > 0)
        note_number(ctx, "strays", sums[result->count]);
    result->notes = notes_keep(&result->handle.pool);
    return result->notes ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
