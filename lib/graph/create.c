/* A new graph that has no form yet, and the type of its weights. */
#include "graph/form.h"

/* Float weights stay below this, so that their sums and products with vectors do not overflow. */
static const double FLOAT_WEIGHT_LIMIT = 1e25;

static double *copy_listed(spectral_graph *graph, const double *values, const int32_t *rows)
{
    double *copy = pool_array(&graph->handle.pool, graph->n, sizeof *copy);
    for (int64_t i = 0; copy && i < graph->n; i++)
        copy[i] = values[rows ? rows[i] : i];
    return copy;
}

spectral_status graph_create(spectral_context *ctx, int64_t n, const double *mass,
                             const int32_t *rows, spectral_graph **out)
{
    OWNED spectral_graph *graph = handle_create(ctx, sizeof *graph);
    if (!graph)
        return SPECTRAL_ERR_MEMORY;
    graph->n = n;
    graph->type = SPECTRAL_FLOAT64;
    graph->mass = mass ? copy_listed(graph, mass, rows) : NULL;
    if (mass && !graph->mass)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(graph);
    return SPECTRAL_OK;
}

spectral_status graph_copy_ids(spectral_graph *graph, const int64_t *ids, const int32_t *vertices)
{
    if (!ids)
        return SPECTRAL_OK;
    int64_t *copy = pool_array(&graph->handle.pool, graph->n, sizeof *copy);
    for (int64_t i = 0; copy && i < graph->n; i++)
        copy[i] = ids[vertices ? vertices[i] : i];
    graph->ids = copy;
    return copy ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status graph_create_like(spectral_context *ctx, const spectral_graph *source,
                                  const int32_t *vertices, int64_t count, spectral_graph **out)
{
    OWNED spectral_graph *graph = NULL;
    spectral_status status = graph_create(ctx, count, source->mass, vertices, &graph);
    if (!status)
        status = graph_copy_ids(graph, source->ids, vertices);
    if (status)
        return status;
    graph->type = source->type;
    graph->similarity = source->similarity;
    if (source->similarity.scale) {
        graph->similarity.scale = copy_listed(graph, source->similarity.scale, vertices);
        if (!graph->similarity.scale)
            return SPECTRAL_ERR_MEMORY;
    }
    *out = handle_retain(graph);
    return SPECTRAL_OK;
}

spectral_type choose_weight_type(spectral_context *ctx, const spectral_options *options,
                                 spectral_type source, double least, double greatest)
{
    int32_t natural =
        source == SPECTRAL_FLOAT64 ? SPECTRAL_PRECISION_DOUBLE : SPECTRAL_PRECISION_SINGLE;
    int32_t precision = choice_or(ctx, options, SPECTRAL_OPT_GRAPH_PRECISION, natural);
    bool fits = least >= FLT_MIN && greatest <= FLOAT_WEIGHT_LIMIT;
    return precision == SPECTRAL_PRECISION_SINGLE && fits ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
}

spectral_type choose_similarity_type(spectral_context *ctx, const spectral_options *options,
                                     spectral_type source, const spectral_graph *graph,
                                     double greatest)
{
    double lightest = 1;
    double heaviest = 1;
    for (int64_t i = 0; graph->mass && i < graph->n; i++) {
        lightest = MIN(lightest, graph->mass[i]);
        heaviest = MAX(heaviest, graph->mass[i]);
    }
    return choose_weight_type(ctx, options, source,
                              ldexp(greatest * lightest * lightest, LEAST_WEIGHT_EXPONENT),
                              greatest * heaviest * heaviest);
}
