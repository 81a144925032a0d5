#include "cluster/clustering.h"

#include "cluster/model.h"
#include "metrics/labels.h"

enum { USUAL_LAST_LAYER = 10 };

spectral_status count_request_read(spectral_context *ctx, int64_t k, int64_t rows,
                                   const spectral_options *options, count_request *out)
{
    if (rows == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "the data has no rows");
    if (k != SPECTRAL_AUTO && (k < 1 || k > rows))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "k is %" PRId64 ", but must be from 1 to the number of rows, %" PRId64, k,
                    rows);
    *out = (count_request){k, 1, .each = option_int(ctx, options, SPECTRAL_OPT_EACH_COUNT)};
    if (k != SPECTRAL_AUTO && !out->each)
        return SPECTRAL_OK;

    out->least = option_int(ctx, options, SPECTRAL_OPT_MIN_CLUSTERS);
    out->most = option_int(ctx, options, SPECTRAL_OPT_MAX_CLUSTERS);
    if (out->least > rows)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "min-clusters is %" PRId64 ", but there are only %" PRId64 " rows", out->least,
                    rows);
    if (out->most && out->least > out->most)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "min-clusters is %" PRId64 ", above max-clusters, %" PRId64, out->least,
                    out->most);
    if (out->each && !out->most)
        out->most = MAX(MAX(k, out->least), USUAL_LAST_LAYER);
    out->most = MIN(out->most, rows);
    return SPECTRAL_OK;
}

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

typedef struct row_spread {
    const spectral_matrix *from;
    const int32_t *source;
    spectral_matrix *to;
} row_spread;

static void spread_row_range(void *job, int64_t begin, int64_t end, int worker)
{
    const row_spread *spread = job;
    size_t bytes = (size_t)(spread->to->columns * type_size(spread->to->type));
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t source = spread->source ? spread->source[row] : row;
        if (source < 0)
            memset(row_values(spread->to, row), 0, bytes);
        else
            memcpy(row_values(spread->to, row), row_values(spread->from, source), bytes);
    }
}

spectral_status spread_rows(spectral_context *ctx, const spectral_matrix *matrix,
                            const int32_t *source, int64_t rows, spectral_matrix **out)
{
    OWNED spectral_matrix *made = NULL;
    spectral_status status = matrix_allocate(ctx, rows, matrix->columns, matrix->type, &made);
    if (!status)
        status = parallel_for(ctx, rows, 10 + (double)matrix->columns, spread_row_range,
                              &(row_spread){matrix, source, made});
    if (status || (status = matrix_inspect(ctx, made, false)))
        return status;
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
            layer_labels(to, layer)[row] = source < 0 ? -1 : layer_labels(from, layer)[source];
        to->strays[row] = source < 0 || from->strays[source];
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
        status = spread_rows(ctx, inner->embedding, source, rows, &embedding);
    if (status)
        return status;
    made->embedding = handle_hold(&made->handle, embedding);
    made->found = handle_hold(&made->handle, inner->found);
    made->dendrogram = handle_hold(&made->handle, inner->dendrogram);
    made->graph = handle_hold(&made->handle, inner->graph);
    made->model = handle_hold(&made->handle, inner->model);
    if (made->graph && !(made->vertices = pool_array(&made->handle.pool, rows, sizeof(int32_t))))
        return SPECTRAL_ERR_MEMORY;
    status = parallel_for(ctx, rows, 3 * (double)made->layers, spread_label_range,
                          &(label_spread){inner, source, made});
    if (!status)
        *out = handle_retain(made);
    return status;
}

static spectral_status count_sizes(spectral_clustering *clustering)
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
    return clustering->notes ? count_sizes(clustering) : SPECTRAL_ERR_MEMORY;
}

/* Gives each cluster the earlier number that it overlaps most, or a new one, and returns the
 * bound of the numbers in `count`. */
static spectral_status match_numbers(spectral_context *ctx, const spectral_clustering *clustering,
                                     const int32_t *earlier, int32_t *renamed, int64_t *count)
{
    OWNED spectral_matrix *overlap = NULL;
    if (*count > INT32_MAX - clustering->count)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "there are too many earlier clusters");
    spectral_status status = labels_tabulate(ctx, clustering->rows, clustering->labels,
                                             clustering->count, earlier, *count, &overlap);
    if (status || (status = match_best(ctx, overlap, renamed)))
        return status;
    for (int64_t cluster = 0; cluster < clustering->count; cluster++)
        if (renamed[cluster] < 0 && clustering->sizes[cluster])
            renamed[cluster] = (int32_t)(*count)++;
    return SPECTRAL_OK;
}

spectral_status spectral_clustering_renumber(spectral_context *ctx,
                                             const spectral_clustering *clustering,
                                             const int32_t *earlier, int64_t earlier_count,
                                             spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, clustering, earlier);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_clustering *copy = NULL;
    OWNED spectral_cluster_model *model = NULL;
    int32_t *renamed = pool_array(&scratch, clustering->count, sizeof *renamed);
    if (!renamed)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = earlier_count;
    if ((status = check_labels(ctx, earlier, clustering->rows, count)) ||
        (status = match_numbers(ctx, clustering, earlier, renamed, &count)) ||
        (status = clustering_spread(ctx, clustering, NULL, clustering->rows, &copy)) ||
        (clustering->model && (status = model_copy(ctx, clustering->model, &model))))
        return status;

    copy->count = count;
    for (int64_t row = 0; row < copy->rows; row++)
        copy->labels[row] = renamed[copy->labels[row]];
    if (model)
        model_renumber(model, renamed, count);
    copy->model = handle_hold(&copy->handle, model);
    copy->notes = notes_copy(&copy->handle.pool, clustering->notes);
    if (!copy->notes || count_sizes(copy))
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(copy);
    return SPECTRAL_OK;
}

void spectral_clustering_free(spectral_clustering *clustering)
{
    handle_release(clustering);
}

int64_t spectral_clustering_rows(const spectral_clustering *clustering)
{
    return clustering->rows;
}

int64_t spectral_clustering_count(const spectral_clustering *clustering)
{
    return clustering->count;
}

const int32_t *spectral_clustering_labels(const spectral_clustering *clustering)
{
    return clustering->labels;
}

const uint8_t *spectral_clustering_strays(const spectral_clustering *clustering)
{
    return clustering->strays;
}

const int64_t *spectral_clustering_sizes(const spectral_clustering *clustering)
{
    return clustering->sizes;
}

int64_t spectral_clustering_eigenvalue_count(const spectral_clustering *clustering)
{
    return clustering->found ? clustering->found->count : 0;
}

const double *spectral_clustering_eigenvalues(const spectral_clustering *clustering)
{
    return clustering->found ? clustering->found->eigenvalues : NULL;
}

const double *spectral_clustering_residuals(const spectral_clustering *clustering)
{
    return clustering->found ? clustering->found->residuals : NULL;
}

static ranked candidate_at(const spectral_clustering *clustering, int64_t rank)
{
    const findings *found = clustering->found;
    return found && rank >= 0 && rank < found->candidates ? found->ranking[rank] : (ranked){NAN, 0};
}

int64_t spectral_clustering_candidate(const spectral_clustering *clustering, int64_t rank)
{
    return candidate_at(clustering, rank).index;
}

double spectral_clustering_evidence(const spectral_clustering *clustering, int64_t rank)
{
    return 0 - candidate_at(clustering, rank).key;
}

const int32_t *spectral_clustering_labels_for(const spectral_clustering *clustering, int64_t k)
{
    if (k < clustering->first_count || k - clustering->first_count + 1 >= clustering->layers)
        return NULL;
    return layer_labels(clustering, k - clustering->first_count + 1);
}

const spectral_matrix *spectral_clustering_embedding(const spectral_clustering *clustering)
{
    return clustering->embedding;
}

const spectral_dendrogram *spectral_clustering_dendrogram(const spectral_clustering *clustering)
{
    return clustering->dendrogram;
}

const spectral_graph *spectral_clustering_graph(const spectral_clustering *clustering)
{
    return clustering->graph;
}

const int32_t *spectral_clustering_row_vertices(const spectral_clustering *clustering)
{
    return clustering->vertices;
}

const spectral_cluster_model *spectral_clustering_model(const spectral_clustering *clustering)
{
    return clustering->model;
}

const spectral_notes *spectral_clustering_notes(const spectral_clustering *clustering)
{
    return clustering->notes;
}
