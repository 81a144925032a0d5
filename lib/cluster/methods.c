/* Spectral clustering of all rows, and the two textbook methods that need no graph. */
#include "cluster/methods.h"

#include "cluster/attach_model.h"
#include "cluster/graphs.h"
#include "cluster/pipeline.h"
#include "embed/coordinates.h"
#include "graph/similarity.h"
#include "kmeans/kmeans.h"
#include "neighbors/neighbors.h"

/* For k-means and the linkages, an automatic k comes from spectral clustering of at most this many
 * rows. */
enum { COUNTING_ROWS = 20000 };

spectral_status require_vector_memory(spectral_context *ctx, const method_request *request,
                                      int64_t points, bool documents)
{
    const spectral_options *options = request->options;
    if (!documents && !options_ask_eigenvectors(ctx, options))
        return SPECTRAL_OK;
    int64_t vectors = option_int(ctx, options, SPECTRAL_OPT_VECTORS);
    return require_solve_memory(ctx, points, vectors ? vectors : request->counts.k,
                                SPECTRAL_FLOAT32, options);
}

spectral_status cluster_spectrally(spectral_context *ctx, const method_request *request,
                                   spectral_clustering **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *graph = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *result = NULL;
    const features *data = request->data;
    spectral_options derived = options_derive(request->options);
    bool wants_model = option_int(ctx, &derived, SPECTRAL_OPT_KEEP_MODEL);
    if (wants_model &&
        (data->rows->start || option_int(ctx, &derived, SPECTRAL_OPT_KEEP_TRAINING_ROWS)))
        option_force(&derived, SPECTRAL_OPT_KEEP_EMBEDDING, 1);
    const spectral_matrix *points = data->by_cosine && data->points->start ? NULL : data->points;
    const int32_t *vertex = NULL;
    spectral_status status = require_vector_memory(ctx, request, data->points->rows, !points);
    if (!status)
        status = graph_of_features(ctx, data, &derived, &graph);
    if (!status)
        status = cluster_vertices(ctx, graph, points, &request->counts, &derived, &inner);
    if (!status)
        status = find_row_vertices(&scratch, graph, data->point, data->rows->rows, &vertex);
    if (!status)
        status = clustering_spread(ctx, inner, vertex, data->rows->rows, &result);
    if (!status && wants_model) {
        bool by_cosine = data->by_cosine || is_product(graph->similarity.kind);
        status = attach_model(
            ctx, request->options,
            (model_source){data->rows, by_cosine, .graph = graph, .vertex = vertex}, result);
    }
    if (!status)
        *out = handle_retain(result);
    return status;
}

spectral_status cluster_representatives(spectral_context *ctx, const method_request *request,
                                        const spectral_matrix *rows,
                                        const spectral_options *options, spectral_clustering **out)
{
    OWNED features *data = NULL;
    spectral_status status = features_of_mapped(ctx, rows, request->by_cosine, &data);
    method_request own = {request->method, data,   rows, request->by_cosine,
                          request->counts, options};
    return status ? status : cluster_spectrally(ctx, &own, out);
}

spectral_status select_distances(spectral_context *ctx, const spectral_matrix *distances,
                                 const int32_t *items, int64_t count, spectral_matrix **out)
{
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *columns = NULL;
    spectral_status status =
        matrix_select_rows(ctx, distances, items, count, distances->type, &rows);
    if (!status)
        status = matrix_transpose(ctx, rows, &columns);
    return status ? status : matrix_select_rows(ctx, columns, items, count, columns->type, out);
}

spectral_status cluster_distances_spectrally(spectral_context *ctx, const method_request *request,
                                             spectral_clustering **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *distinct = NULL;
    OWNED spectral_graph *graph = NULL;
    OWNED spectral_clustering *inner = NULL;
    const spectral_matrix *distances = request->rows;
    spectral_options derived = options_derive(request->options);
    option_force(&derived, SPECTRAL_OPT_DISTANCES, 1);
    bool is_preset = option_is_set(&derived, SPECTRAL_OPT_PRESET);
    if (is_preset && !option_is_set(&derived, SPECTRAL_OPT_SIGMA))
        option_suggest(&derived, SPECTRAL_OPT_SIMILARITY, SPECTRAL_SIMILARITY_LOCAL);
    /* The whole matrix is checked first, so that an error names its own rows. */
    duplicate_rows copies = {0};
    spectral_status status = spectral_graph_from_matrix(ctx, distances, &derived, &graph);
    if (!status && !is_preset && !distances->start)
        status = find_duplicate_rows(ctx, distances, &scratch, &copies);
    if (!status && copies.group) {
        handle_release(graph);
        graph = NULL;
        note_number(ctx, "distinct_rows", (double)copies.distinct);
        status = select_distances(ctx, distances, copies.first, copies.distinct, &distinct);
        if (status)
            return status;
        distinct->weights = copies.weight;
        status = spectral_graph_from_matrix(ctx, distinct, &derived, &graph);
    }
    if (!status)
        status = cluster_vertices(ctx, graph, NULL, &request->counts, &derived, &inner);
    return status ? status : clustering_spread(ctx, inner, copies.group, distances->rows, out);
}

spectral_status start_clustering(spectral_context *ctx, const method_request *request,
                                 spectral_clustering **out)
{
    int64_t n = request->rows->rows;
    if (request->counts.k != SPECTRAL_AUTO)
        return clustering_create(ctx, n, &request->counts, out);

    OWNED spectral_matrix *sample = NULL;
    OWNED spectral_clustering *counted = NULL;
    spectral_options plain = options_derive(NULL);
    option_force(&plain, SPECTRAL_OPT_SEED, (double)option_seed(ctx, request->options));
    method_request trial = *request;
    trial.options = &plain;
    trial.counts.each = false;
    int64_t size = MAX(COUNTING_ROWS, 3 * MAX(trial.counts.least, trial.counts.most));
    spectral_status status = SPECTRAL_OK;
    if (request->data && n > size)
        status = sample_matrix(ctx, request->rows, size, option_seed(ctx, &plain), &sample);
    stage_begin(ctx, "count");
    mute_begin(ctx);
    if (!status)
        status = request->data ? cluster_representatives(
                                     ctx, &trial, sample ? sample : request->rows, &plain, &counted)
                               : cluster_distances_spectrally(ctx, &trial, &counted);
    mute_end(ctx);
    if (status)
        return status;
    count_request counts = request->counts;
    counts.k = counted->count;
    status = clustering_create(ctx, n, &counts, out);
    if (!status)
        (*out)->report = handle_hold(&(*out)->handle, counted->report);
    return status;
}

spectral_status cluster_by_kmeans(spectral_context *ctx, const method_request *request,
                                  spectral_clustering **out)
{
    OWNED spectral_clustering *result = NULL;
    spectral_options derived = options_derive(request->options);
    method_request own = *request;
    const spectral_matrix *start = option_object(ctx, &derived, SPECTRAL_OPT_START_CENTERS);
    /* A clustering is always numbered by first appearance. */
    option_unset(&derived, SPECTRAL_OPT_START_ORDER);
    if (start && own.counts.k == SPECTRAL_AUTO)
        own.counts.k = CLAMP(start->rows, 1, own.rows->rows);
    spectral_status status = start_clustering(ctx, &own, &result);
    for (int64_t layer = 0; !status && layer < result->layers; layer++) {
        OWNED spectral_kmeans *fit = NULL;
        if (layer) {
            option_unset(&derived, SPECTRAL_OPT_START_CENTERS);
            mute_begin(ctx);
        }
        status = spectral_kmeans_fit(ctx, own.rows, layer_count(result, layer), &derived, &fit);
        if (layer)
            mute_end(ctx);
        if (status)
            return status;
        memcpy(layer_labels(result, layer), fit->labels, (size_t)result->rows * sizeof(int32_t));
        if (layer)
            continue;
        result->count = fit->count;
        if (option_int(ctx, &derived, SPECTRAL_OPT_KEEP_MODEL))
            status = attach_model(ctx, request->options,
                                  (model_source){own.rows, fit->spherical, .centers = fit->centers},
                                  result);
    }
    if (!status)
        *out = handle_retain(result);
    return status;
}

spectral_status cluster_by_linkage(spectral_context *ctx, const method_request *request,
                                   spectral_clustering **out)
{
    OWNED spectral_dendrogram *dendrogram = NULL;
    OWNED spectral_clustering *result = NULL;
    const spectral_options *options = request->options;
    method_request own = *request;
    double height = option_real(ctx, options, SPECTRAL_OPT_CUT_HEIGHT);
    int64_t distance = option_int(ctx, options, SPECTRAL_OPT_LINKAGE_DISTANCE);
    if (!isnan(height) && own.counts.k != SPECTRAL_AUTO)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a dendrogram is cut by k or by the option \"cut-height\", not by both");
    spectral_linkage linkage = own.method - SPECTRAL_METHOD_SINGLE + SPECTRAL_LINKAGE_SINGLE;
    spectral_status status =
        spectral_dendrogram_create(ctx, own.rows, linkage, options, &dendrogram);
    if (status)
        return status;
    if (!isnan(height))
        own.counts.k = spectral_dendrogram_count_at(dendrogram, height);
    own.by_cosine = distance == SPECTRAL_METRIC_COSINE;
    status = start_clustering(ctx, &own, &result);
    if (!status)
        status = spectral_dendrogram_cut(ctx, dendrogram, result->count, result->labels);
    if (status)
        return status;
    mute_begin(ctx);
    for (int64_t layer = 1; !status && layer < result->layers; layer++)
        status = spectral_dendrogram_cut(ctx, dendrogram, layer_count(result, layer),
                                         layer_labels(result, layer));
    mute_end(ctx);
    result->dendrogram = handle_hold(&result->handle, dendrogram);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL))
        status = attach_model(ctx, request->options,
                              (model_source){own.rows, .by_cosine = own.by_cosine}, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}
