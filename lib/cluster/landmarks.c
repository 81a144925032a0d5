/* The two approximate methods, KASP and Nyström, which cluster only a few representatives. */
#include "cluster/attach_model.h"
#include "cluster/methods.h"
#include "kmeans/kmeans.h"

/* The default numbers of representatives: at least, and for each cluster. A k-means centre
 * summarizes many rows, so KASP needs fewer than Nyström's random sample. */
enum { KASP_CENTERS = 1000, KASP_CENTERS_EACH = 30, LANDMARKS = 5000, LANDMARKS_EACH = 150 };

static spectral_status count_representatives(spectral_context *ctx, const method_request *request,
                                             int64_t usual, int64_t each, int64_t *count)
{
    int64_t greatest = MAX(count_request_greatest(&request->counts), request->counts.least);
    *count = option_int(ctx, request->options, SPECTRAL_OPT_REPRESENTATIVES);
    if (*count && *count < greatest)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"representatives\" is %" PRId64 ", too few for %" PRId64
                    " clusters",
                    *count, greatest);
    *count = MIN(*count ? *count : MAX(usual, each * greatest), request->rows->rows);
    note_number(ctx, "representatives", (double)*count);
    stage_begin(ctx, "representatives");
    return require_vector_memory(ctx, request, *count, false);
}

static spectral_status find_centers(spectral_context *ctx, const method_request *request,
                                    spectral_kmeans **out)
{
    kmeans_request quantizer = {.points = request->rows,
                                .seed = option_seed(ctx, request->options),
                                .spherical = request->by_cosine,
                                .rough = true};
    spectral_status status =
        count_representatives(ctx, request, KASP_CENTERS, KASP_CENTERS_EACH, &quantizer.clusters);
    mute_begin(ctx);
    if (!status)
        status = kmeans_fit(ctx, &quantizer, out);
    mute_end(ctx);
    return status;
}

spectral_status cluster_by_kasp(spectral_context *ctx, const method_request *request,
                                spectral_clustering **out)
{
    OWNED spectral_kmeans *cells = NULL;
    OWNED spectral_matrix *centers = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *result = NULL;
    spectral_status status = find_centers(ctx, request, &cells);
    if (!status)
        status = matrix_select_rows(ctx, cells->centers, NULL, cells->count, request->rows->type,
                                    &centers);
    if (!status)
        status = matrix_inspect(ctx, centers, false);
    if (status)
        return status;
    centers->weights = cells->masses;
    spectral_options derived = options_derive(request->options);
    option_force(&derived, SPECTRAL_OPT_KEEP_TRAINING_ROWS, 1);
    status = cluster_representatives(ctx, request, centers, &derived, &inner);
    if (!status)
        status = clustering_spread(ctx, inner, cells->labels, request->rows->rows, &result);
    if (status)
        return status;
    if (result->model)
        result->model->nearest_decides = true;
    status = summarize_representatives(ctx, request->options, request->rows, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}

/* A search of all rows at once is faster than the model's index, which takes them one by one. */
static spectral_status extend_to_rows(spectral_context *ctx, const spectral_cluster_model *model,
                                      const spectral_matrix *rows, bool embed,
                                      spectral_prediction **out)
{
    OWNED spectral_cluster_model *copy = NULL;
    spectral_status status = model_copy(ctx, model, &copy);
    if (status)
        return status;
    copy->index = NULL;
    return predict_rows(ctx, copy, rows, embed, out);
}

spectral_status cluster_by_nystrom(spectral_context *ctx, const method_request *request,
                                   spectral_clustering **out)
{
    OWNED spectral_matrix *landmarks = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_prediction *extended = NULL;
    OWNED spectral_clustering *result = NULL;
    const spectral_options *options = request->options;
    if (request->counts.each)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"each-count\" does not go with the method nystrom");
    spectral_options derived = options_derive(options);
    option_force(&derived, SPECTRAL_OPT_KEEP_MODEL, 1);
    option_force(&derived, SPECTRAL_OPT_KEEP_TRAINING_ROWS, 1);
    option_unset(&derived, SPECTRAL_OPT_KEEP_GRAPH);
    option_unset(&derived, SPECTRAL_OPT_KEEP_HIERARCHY);
    int64_t count = 0;
    spectral_status status = count_representatives(ctx, request, LANDMARKS, LANDMARKS_EACH, &count);
    if (!status)
        status = sample_matrix(ctx, request->rows, count, option_seed(ctx, options), &landmarks);
    if (!status)
        status = cluster_representatives(ctx, request, landmarks, &derived, &inner);
    if (status)
        return status;

    stage_begin(ctx, "extension");
    bool wants_model = option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL);
    bool embed = option_int(ctx, options, SPECTRAL_OPT_KEEP_EMBEDDING) || wants_model;
    count_request counts = {.k = inner->count};
    status = extend_to_rows(ctx, inner->model, request->rows, embed, &extended);
    if (!status)
        status = clustering_create(ctx, request->rows->rows, &counts, &result);
    if (status)
        return status;
    memcpy(result->labels, extended->labels, (size_t)result->rows * sizeof(int32_t));
    memcpy(result->strays, extended->outliers, (size_t)result->rows);
    result->confidences = pool_adopt(&result->handle.pool, extended->confidences);
    result->embedding = handle_hold(&result->handle, extended->embedding);
    result->report = handle_hold(&result->handle, inner->report);
    if (wants_model)
        result->model = handle_hold(&result->handle, inner->model);
    status = summarize_representatives(ctx, options, request->rows, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}
