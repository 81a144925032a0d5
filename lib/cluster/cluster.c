/* The steps of a clustering call: make the features, run a method, and finish the result. */
#include "cluster/cluster.h"

#include "cluster/graphs.h"
#include "cluster/layouts.h"
#include "cluster/methods.h"
#include "cluster/pipeline.h"
#include "cluster/stability.h"
#include "embed/plan.h"
#include "features/counted.h"
#include "model/model.h"

#include <spectral/kmeans.h>

static cluster_method *const methods[] = {[SPECTRAL_METHOD_SPECTRAL] = cluster_spectrally,
                                          [SPECTRAL_METHOD_KMEANS] = cluster_by_kmeans,
                                          [SPECTRAL_METHOD_KASP] = cluster_by_kasp,
                                          [SPECTRAL_METHOD_NYSTROM] = cluster_by_nystrom,
                                          [SPECTRAL_METHOD_SINGLE] = cluster_by_linkage,
                                          [SPECTRAL_METHOD_COMPLETE] = cluster_by_linkage,
                                          [SPECTRAL_METHOD_AVERAGE] = cluster_by_linkage,
                                          [SPECTRAL_METHOD_WARD] = cluster_by_linkage,
                                          [SPECTRAL_METHOD_CHUNKED] = NULL};

static bool needs_no_graph(int32_t method)
{
    return methods[method] == cluster_by_kmeans || methods[method] == cluster_by_linkage;
}

/* Fills in the method and the counts, and `derived` with what they imply. */
static spectral_status request_open(spectral_context *ctx, int64_t rows, int64_t k,
                                    const spectral_options *options, spectral_options *derived,
                                    method_request *request)
{
    *request = (method_request){.method = (int32_t)option_int(ctx, options, SPECTRAL_OPT_METHOD),
                                .options = derived};
    note_text(ctx, "method", "%s", spectral_option_choice(SPECTRAL_OPT_METHOD, request->method));
    if (needs_no_graph(request->method)) {
        *derived = options_derive(options);
        option_suggest(derived, SPECTRAL_OPT_SCALING, SPECTRAL_SCALING_NONE);
    } else {
        *derived = options_under_preset(ctx, options);
    }
    return count_request_read(ctx, k, rows, options, &request->counts);
}

static spectral_status refuse_method(spectral_context *ctx, int32_t method, const char *input)
{
    return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the method %s needs rows with features, not %s",
                spectral_option_choice(SPECTRAL_OPT_METHOD, method), input);
}

static spectral_status refuse_model(spectral_context *ctx, const spectral_options *options,
                                    const char *input)
{
    if (!option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL))
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                "a model labels new rows by their features, so %s can have none", input);
}

static spectral_status note_silhouette(spectral_context *ctx, const method_request *request,
                                       spectral_metric distance, const spectral_clustering *result)
{
    if (!option_int(ctx, request->options, SPECTRAL_OPT_SCORES))
        return SPECTRAL_OK;
    double value = 0;
    stage_begin(ctx, "scores");
    mute_begin(ctx);
    spectral_status status = spectral_labels_silhouette(ctx, request->rows, distance,
                                                        result->labels, request->options, &value);
    mute_end(ctx);
    note_number(ctx, "silhouette", value);
    return status;
}

static spectral_status finish_result(spectral_context *ctx, const cluster_input *given,
                                     spectral_clustering *result, const spectral_options *options,
                                     spectral_clustering **out)
{
    spectral_status status = clustering_finish(ctx, result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_KEEP_LAYOUT))
        status = keep_layout(ctx, given, result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_STABILITY))
        status = measure_stability(ctx, given, result);
    if (status)
        return status;
    /* A model may have needed the embedding. */
    if (result->embedding && !option_int(ctx, options, SPECTRAL_OPT_KEEP_EMBEDDING))
        result->embedding = NULL;
    options_warn_unused(ctx, options, EVERY_TOPIC);
    result->notes = notes_keep(&result->handle.pool);
    if (!result->notes)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

static spectral_status cluster_features(spectral_context *ctx, const features *data,
                                        const int32_t *counted, method_request *request,
                                        const spectral_options *options, spectral_clustering **out)
{
    OWNED spectral_clustering *result = NULL;
    request->data = data;
    request->rows = data->rows;
    request->by_cosine = data->by_cosine;
    spectral_status status = methods[request->method](ctx, request, &result);
    if (!status && result->model)
        status = model_set_map(ctx, result->model, data->map,
                               option_int(ctx, options, SPECTRAL_OPT_KEEP_TRAINING_ROWS));
    if (status)
        return status;
    bool by_cosine = data->by_cosine;
    if (methods[request->method] == cluster_by_linkage)
        by_cosine = option_int(ctx, request->options, SPECTRAL_OPT_LINKAGE_DISTANCE) ==
                    SPECTRAL_METRIC_COSINE;
    status = note_silhouette(
        ctx, request, by_cosine ? SPECTRAL_METRIC_COSINE : SPECTRAL_METRIC_EUCLIDEAN, result);
    OWNED spectral_clustering *spread = NULL;
    if (!status && data->stand_in)
        status = clustering_spread(ctx, result, data->stand_in, data->given_rows, &spread);
    cluster_input given = {
        .method = methods[request->method], .request = *request, .counted = counted};
    given.request.by_cosine = by_cosine;
    return status ? status : finish_result(ctx, &given, spread ? spread : result, options, out);
}

bool points_are_distances(spectral_context *ctx, const spectral_options *options)
{
    return option_is_set(options, SPECTRAL_OPT_LINKAGE_DISTANCE) &&
           option_int(ctx, options, SPECTRAL_OPT_LINKAGE_DISTANCE) == SPECTRAL_METRIC_GIVEN;
}

spectral_status cluster_points_at_once(spectral_context *ctx, const spectral_matrix *points,
                                       int64_t k, const spectral_options *options,
                                       spectral_clustering **out)
{
    if (points_are_distances(ctx, options))
        return spectral_cluster_distances(ctx, points, k, options, out);
    OWNED features *data = NULL;
    spectral_options derived;
    method_request request;
    spectral_status status =
        request_open(ctx, counted_rows(points), k, options, &derived, &request);
    /* A graph may keep its points, which must then not be the caller's. */
    OWNED spectral_matrix *copy = NULL;
    if (!status && option_is_set(options, SPECTRAL_OPT_KEEP_GRAPH) && !points->by_weight)
        status = matrix_copy_rows(ctx, points, NULL, points->rows, &copy);
    if (!status)
        status = features_of_counted_rows(ctx, copy ? copy : points, &derived, &data);
    return status ? status : cluster_features(ctx, data, points->by_weight, &request, options, out);
}

spectral_status cluster_texts_at_once(spectral_context *ctx, const spectral_texts *texts, int64_t k,
                                      const spectral_options *options, spectral_clustering **out)
{
    OWNED features *data = NULL;
    spectral_options derived;
    method_request request;
    spectral_status status = request_open(ctx, texts->count, k, options, &derived, &request);
    if (!status)
        status = features_of_texts(ctx, texts, &derived, &data);
    if (status)
        return status;
    if (request.method == SPECTRAL_METHOD_KMEANS)
        option_suggest(&derived, SPECTRAL_OPT_SPHERICAL, 1);
    option_suggest(&derived, SPECTRAL_OPT_LINKAGE_DISTANCE, SPECTRAL_METRIC_COSINE);
    if (methods[request.method] == cluster_by_linkage &&
        option_int(ctx, &derived, SPECTRAL_OPT_LINKAGE_DISTANCE) == SPECTRAL_METRIC_GIVEN)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "texts are not given distances");
    return cluster_features(ctx, data, NULL, &request, options, out);
}

spectral_status spectral_cluster_graph(spectral_context *ctx, const spectral_graph *graph,
                                       int64_t k, const spectral_options *options,
                                       spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *result = NULL;
    spectral_options derived;
    method_request request;
    status = request_open(ctx, graph->n, k, options, &derived, &request);
    if (!status)
        status = refuse_model(ctx, options, "a graph");
    if (status)
        return status;
    if (request.method != SPECTRAL_METHOD_SPECTRAL)
        return refuse_method(ctx, request.method, "a graph");
    if (option_is_set(&derived, SPECTRAL_OPT_SVD) && !option_is_set(options, SPECTRAL_OPT_SVD))
        warn(ctx, "a graph has no data matrix, so the preset's SVD is left out");
    const spectral_graph *ordered = graph->reordered ? graph->reordered : graph;
    const int32_t *vertex = NULL;
    status = cluster_vertices(ctx, ordered, NULL, &request.counts, &derived, &inner);
    if (!status)
        status = find_row_vertices(&scratch, ordered, NULL, graph->n, &vertex);
    if (!status && (vertex || inner->graph))
        status = clustering_spread(ctx, inner, vertex, graph->n, &result);
    cluster_input given = {graph, .request = request};
    return status ? status : finish_result(ctx, &given, result ? result : inner, options, out);
}

spectral_status spectral_cluster_distances(spectral_context *ctx, const spectral_matrix *distances,
                                           int64_t k, const spectral_options *options,
                                           spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, distances);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_clustering *result = NULL;
    spectral_options derived;
    method_request request;
    if (distances->rows != distances->columns)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "a matrix of distances must be square, not %" PRId64 " x %" PRId64,
                    distances->rows, distances->columns);
    status = request_open(ctx, distances->rows, k, options, &derived, &request);
    if (!status)
        status = refuse_model(ctx, options, "a matrix of distances");
    if (status)
        return status;
    request.rows = distances;
    option_int(ctx, options, SPECTRAL_OPT_DISTANCES); /* Marks the option as used. */
    option_force(&derived, SPECTRAL_OPT_LINKAGE_DISTANCE, SPECTRAL_METRIC_GIVEN);
    cluster_input given = {.method = methods[request.method], .request = request};
    if (request.method == SPECTRAL_METHOD_SPECTRAL)
        given.method = cluster_distances_spectrally;
    else if (given.method != cluster_by_linkage)
        return refuse_method(ctx, request.method, "distances");
    status = given.method(ctx, &request, &result);
    if (!status && !distances->start)
        status = note_silhouette(ctx, &request, SPECTRAL_METRIC_GIVEN, result);
    return status ? status : finish_result(ctx, &given, result, options, out);
}
