/* Row-by-row operations on a graph of any form: reading, filtering and copying. */
#include "graph/rows.h"

typedef struct filter {
    row_reader reader;
    edge_test *keep;
    double limit;
} filter;

static void filter_row(const void *job, int64_t vertex, int worker, row_writer *out)
{
    const filter *rule = job;
    graph_row row = row_read(&rule->reader, vertex, worker);
    for (int64_t e = 0; e < row.count; e++) {
        double weight = edge_weight(&row, e);
        if (!rule->keep ||
            rule->keep(rule->reader.graph, vertex, row.column[e], weight, rule->limit))
            edge_put(out, row.column[e], weight);
    }
}

spectral_status graph_filter(spectral_context *ctx, const spectral_graph *graph, edge_test *keep,
                             double limit, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *kept = NULL;
    filter rule = {.keep = keep, .limit = limit};
    sparse_plan plan = {filter_row, &rule, 2 * graph->row_nanos,
                        .unweighted = graph->edges.start && !graph->edges.values};
    spectral_status status = row_reader_open(&scratch, graph, &rule.reader);
    if (!status)
        status = graph_create_like(ctx, graph, NULL, graph->n, &kept);
    if (!status)
        status = sparse_build(ctx, &plan, kept);
    if (status)
        return status;
    *out = handle_retain(kept);
    return SPECTRAL_OK;
}

typedef struct fill_job {
    const spectral_graph *graph;
    void *weights;
    spectral_type type;
    int64_t stride;
    row_reader reader; /* only a buffer for rows that are converted */
} fill_job;

static void fill_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const fill_job *fill = job;
    const spectral_graph *graph = fill->graph;
    for (int64_t i = begin; i < end; i++) {
        void *to = (char *)fill->weights + i * fill->stride * type_size(fill->type);
        if (graph->edges.start) {
            graph_row row = sparse_row(&graph->edges, i);
            memset(to, 0, (size_t)(graph->n * type_size(fill->type)));
            for (int64_t e = 0; e < row.count; e++)
                real_put(to, fill->type, row.column[e], edge_weight(&row, e));
        } else if (fill->type == SPECTRAL_FLOAT64) {
            graph->form->read_row(graph, i, to);
        } else {
            double *row = fill->reader.values + worker * graph->n;
            graph->form->read_row(graph, i, row);
            convert_reals(to, fill->type, row, SPECTRAL_FLOAT64, graph->n);
        }
    }
}

static spectral_status run_filling(spectral_context *ctx, fill_job *fill)
{
    const spectral_graph *graph = fill->graph;
    return parallel_for(ctx, graph->n, graph->row_nanos + 0.3 * (double)graph->n, fill_rows, fill);
}

spectral_status graph_fill(spectral_context *ctx, const spectral_graph *graph, double *weights,
                           int64_t stride)
{
    return run_filling(ctx, &(fill_job){graph, weights, SPECTRAL_FLOAT64, .stride = stride});
}

spectral_status graph_densify(spectral_context *ctx, const spectral_graph *graph,
                              spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *weights = NULL;
    spectral_status status = allocate_dense_weights(ctx, graph->n, graph->type, &weights);
    if (status)
        return status;
    fill_job fill = {graph, weights->values, graph->type, .stride = weights->stride};
    status = row_reader_open(&scratch, graph, &fill.reader);
    if (!status)
        status = run_filling(ctx, &fill);
    if (!status)
        status = graph_create_like(ctx, graph, NULL, graph->n, out);
    if (status)
        return status;
    graph_set_dense(*out, weights);
    return SPECTRAL_OK;
}

static const float *make_ones(pool *owner, int64_t count)
{
    float *ones = pool_array(owner, count, sizeof *ones);
    for (int64_t i = 0; ones && i < count; i++)
        ones[i] = 1;
    return ones;
}

spectral_status spectral_graph_to_matrix(spectral_context *ctx, const spectral_graph *graph,
                                         spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *copy = NULL;
    if (!graph->edges.start)
        status = graph_filter(ctx, graph, NULL, 0, &copy);
    if (status)
        return status;
    graph = copy ? copy : graph;

    const sparse_rows *edges = &graph->edges;
    OWNED spectral_matrix *matrix = NULL;
    status = matrix_shell(ctx, graph->n, graph->n, edges->values ? edges->type : SPECTRAL_FLOAT32,
                          &matrix);
    if (status)
        return status;
    handle_hold(&matrix->handle, graph);
    matrix->start = (int64_t *)edges->start;
    matrix->column = (int32_t *)edges->column;
    matrix->values =
        (void *)(edges->values ? edges->values
                               : make_ones(&matrix->handle.pool, edges->start[graph->n]));
    if (!matrix->values)
        return SPECTRAL_ERR_MEMORY;
    status = matrix_inspect(ctx, matrix, false);
    if (!status)
        *out = handle_retain(matrix);
    return status;
}
