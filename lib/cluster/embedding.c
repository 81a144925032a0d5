/* The public embedding: the exact eigenvectors of the graph that clustering would use. */
#include "cluster/graphs.h"
#include "cluster/segmentation.h"
#include "embed/coordinates.h"
#include "features/counted.h"

/* Each row's vertex in the graph without strays, or -1. NULL is SPECTRAL_ERR_MEMORY. */
static int32_t *place_rows(pool *owner, int64_t rows, const int32_t *vertex, const int32_t *place)
{
    int32_t *source = pool_array(owner, rows, sizeof *source);
    int64_t strays = 0;
    for (int32_t row = 0; source && row < rows; row++) {
        source[row] = vertex ? vertex[row] : row;
        source[row] = place ? place[source[row]] : source[row];
        strays += source[row] < 0;
    }
    if (strays) {
        note_number(owner->ctx, "strays", (double)strays);
        warn(owner->ctx, "%" PRId64 " rows are not joined to the rest, and are put at the origin",
             strays);
    }
    return source;
}

/* Drops the first pair, and gives the vectors one row for each of `source`. */
static spectral_status present_pairs(spectral_context *ctx, const solution *solved,
                                     const embedding_plan *plan, const int32_t *source,
                                     int64_t rows, spectral_eigenpairs **out)
{
    OWNED spectral_matrix *embedding = NULL;
    OWNED spectral_matrix *spread = NULL;
    const spectral_eigenpairs *pairs = solved->pairs;
    OWNED spectral_eigenpairs *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        embed_vertices(ctx, solved, plan, pairs->count, pairs->count, false, &embedding);
    if (status)
        return status;
    embedding->values = (char *)embedding->values + type_size(embedding->type);
    embedding->columns--;
    status = matrix_spread_rows(ctx, embedding, source, rows, &spread);
    if (status)
        return status;

    pool *owner = &made->handle.pool;
    made->count = pairs->count - 1;
    made->converged = pairs->converged;
    made->vectors = handle_hold(&made->handle, spread);
    made->values = pool_copy(owner, pairs->values + 1, made->count, sizeof(double));
    made->residuals = pool_copy(owner, pairs->residuals + 1, made->count, sizeof(double));
    if (!made->values || !made->residuals)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

/* `vertex` is each of `rows` rows' vertex, or NULL where they are the same. */
static spectral_status embed_rows(spectral_context *ctx, const spectral_graph *graph,
                                  const int32_t *vertex, int64_t rows, int64_t dimensions,
                                  const spectral_options *options, spectral_eigenpairs **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *vertices = NULL;
    OWNED segmentation *parts = NULL;
    OWNED spectral_graph *core = NULL;
    OWNED solution *solved = NULL;
    if (dimensions >= graph->n)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "%" PRId64 " dimensions need more than the %" PRId64 " distinct rows",
                    dimensions, graph->n);
    graph_kind kind =
        spectral_graph_form(graph) == SPECTRAL_FORM_FACTORED ? KIND_DOCUMENTS : KIND_MESH;
    count_request counts = {.k = dimensions + 1};
    embedding_plan plan;
    int32_t *place = NULL;
    spectral_status status = plan_embedding(ctx, kind, false, options, &plan);
    if (!status)
        status = cells_of_vertices(ctx, graph, kind, &vertices);
    if (!status)
        status = segment_components(
            ctx, vertices, option_is_set(options, SPECTRAL_OPT_PRESET) ? NULL : &counts, &parts);
    if (!status)
        status = graph_without_strays(&scratch, graph, parts->kept, &place, &core);
    if (!status)
        status = solve_precisely(ctx, core, &plan, dimensions + 1, &solved);
    if (status)
        return status;
    const int32_t *source = place_rows(&scratch, rows, vertex, place);
    return source ? present_pairs(ctx, solved, &plan, source, rows, out) : SPECTRAL_ERR_MEMORY;
}

/* One of the three inputs is set. */
typedef struct embedding_input {
    const spectral_matrix *points;
    const spectral_texts *texts;
    const spectral_graph *graph;
} embedding_input;

static spectral_status embed_features(spectral_context *ctx, embedding_input input,
                                      int64_t dimensions, const spectral_options *options,
                                      spectral_eigenpairs **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED features *data = NULL;
    OWNED spectral_graph *graph = NULL;
    const int32_t *vertex = NULL;
    spectral_status status = input.points
                                 ? features_of_counted_rows(ctx, input.points, options, &data)
                                 : features_of_texts(ctx, input.texts, options, &data);
    if (!status)
        status = require_solve_memory(ctx, data->points->rows, dimensions + 1, SPECTRAL_FLOAT64,
                                      options);
    if (!status)
        status = graph_of_features(ctx, data, options, &graph);
    if (!status)
        status = find_row_vertices(&scratch, graph, data->point, data->rows->rows, &vertex);
    if (status)
        return status;
    vertex = spread_to_given_rows(&scratch, data, vertex);
    return vertex ? embed_rows(ctx, graph, vertex, given_rows(data), dimensions, options, out)
                  : SPECTRAL_ERR_MEMORY;
}

static spectral_status embed(spectral_context *ctx, embedding_input input, int64_t dimensions,
                             const spectral_options *options, spectral_eigenpairs **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_eigenpairs *pairs = NULL;
    if (dimensions < 1)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there must be at least 1 dimension, not %" PRId64,
                    dimensions);
    spectral_options derived = options_under_preset(ctx, options);
    spectral_status status =
        input.graph
            ? embed_rows(ctx, input.graph, NULL, input.graph->n, dimensions, &derived, &pairs)
            : embed_features(ctx, input, MIN(dimensions, INT32_MAX), &derived, &pairs);
    if (status)
        return status;
    options_warn_unused(ctx, options, EVERY_TOPIC);
    pairs->notes = notes_keep(&pairs->handle.pool);
    if (!pairs->notes)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(pairs);
    return SPECTRAL_OK;
}

spectral_status spectral_embed_points(spectral_context *ctx, const spectral_matrix *points,
                                      int64_t dimensions, const spectral_options *options,
                                      spectral_eigenpairs **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    return status ? status
                  : embed(ctx, (embedding_input){.points = points}, dimensions, options, out);
}

spectral_status spectral_embed_texts(spectral_context *ctx, const spectral_texts *texts,
                                     int64_t dimensions, const spectral_options *options,
                                     spectral_eigenpairs **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, texts);
    return status ? status
                  : embed(ctx, (embedding_input){.texts = texts}, dimensions, options, out);
}

spectral_status spectral_embed_graph(spectral_context *ctx, const spectral_graph *graph,
                                     int64_t dimensions, const spectral_options *options,
                                     spectral_eigenpairs **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    return status ? status
                  : embed(ctx, (embedding_input){.graph = graph}, dimensions, options, out);
}
