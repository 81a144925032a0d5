/* Normalizing each weight by the mean edge weights at its two ends. */
#include "data/uneven.h"
#include "graph/rows.h"

typedef struct weight_scaling {
    const spectral_graph *graph;
    double *factor;
    float *values;
} weight_scaling;

double graph_weight_factor(const spectral_graph *graph, int64_t vertex)
{
    int64_t edges = graph->edges.start[vertex + 1] - graph->edges.start[vertex];
    return sqrt((double)edges) / sqrt(MAX(graph->degree[vertex], DBL_MIN));
}

static void scale_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const weight_scaling *work = job;
    const sparse_rows *edges = &work->graph->edges;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = edges->start[i]; e < edges->start[i + 1]; e++) {
            double weight =
                sparse_value(edges, e) * (work->factor[i] * work->factor[edges->column[e]]);
            work->values[e] = (float)MAX(weight, 1e-20);
        }
}

spectral_status graph_normalize_weights(spectral_context *ctx, const spectral_graph *graph,
                                        spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *made = NULL;
    sparse_rows edges = graph->edges;
    spectral_status status = graph_create(ctx, graph->n, graph->mass, NULL, &made);
    if (status)
        return status;
    weight_scaling work = {graph, pool_array(&scratch, graph->n, sizeof(double)),
                           pool_array(&made->handle.pool, edges.start[graph->n], sizeof(float))};
    if (!work.factor || !work.values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < graph->n; i++)
        work.factor[i] = graph_weight_factor(graph, i);
    handle_hold(&made->handle, graph);
    made->type = edges.type = SPECTRAL_FLOAT32;
    edges.values = work.values;
    graph_set_sparse(made, edges);
    status = parallel_uneven(ctx, edges.start, graph->n, 2, scale_rows, &work);
    if (!status)
        status = graph_finish(ctx, made);
    if (!status)
        *out = handle_retain(made);
    return status;
}
