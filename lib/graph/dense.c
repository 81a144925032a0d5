/* The dense form, whose storage is a matrix. */
#include "graph/rows.h"
#include "graph/tiles.h"

static void read_row(const spectral_graph *graph, int64_t row, double *weights)
{
    matrix_read_row(graph->storage, row, SPECTRAL_FLOAT64, weights);
    weights[row] = 0;
}

static void read_strip(const spectral_graph *graph, strip_place place,
                       const typed_strip_kernels *kernels, spectral_type type, void *strip)
{
    const spectral_matrix *matrix = graph->storage;
    const char *row = row_values(matrix, place.row);
    (void)type;
    kernels->copy_strip(row + place.column * type_size(matrix->type), matrix->type, matrix->stride,
                        place.rows, place.columns, strip);
}

typedef struct selection {
    const spectral_matrix *from;
    const int32_t *vertices;
    const spectral_matrix *to;
} selection;

static void select_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const selection *choice = job;
    spectral_type type = choice->to->type;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const void *from = row_values(choice->from, choice->vertices[i]);
        void *to = row_values(choice->to, i);
        for (int64_t j = 0; j < choice->to->columns; j++)
            real_put(to, type, j, real_at(from, type, choice->vertices[j]));
    }
}

static spectral_status select_vertices(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *vertices, spectral_graph *part)
{
    OWNED spectral_matrix *weights = NULL;
    spectral_status status = allocate_dense_weights(ctx, part->n, graph->type, &weights);
    if (status)
        return status;
    graph_set_dense(part, weights);
    return parallel_for(ctx, part->n, (double)part->n, select_rows,
                        &(selection){graph->storage, vertices, weights});
}

static const graph_form DENSE_FORM =
    TILED_FORM(SPECTRAL_FORM_DENSE, read_row, read_strip, select_vertices);

void graph_set_dense(spectral_graph *graph, const spectral_matrix *weights)
{
    double n = (double)graph->n;
    graph->form = &DENSE_FORM;
    graph->storage = handle_hold(&graph->handle, weights);
    graph->type = weights->type;
    graph->row_nanos = n;
    graph->product_nanos = (0.15 + 0.03 * (double)type_size(weights->type)) * n * n;
}

spectral_status require_dense_weights(spectral_context *ctx, int64_t n, spectral_type type)
{
    return memory_require(ctx, (double)n * (double)n * (double)type_size(type),
                          "a dense graph of %" PRId64 " vertices", n);
}

spectral_status allocate_dense_weights(spectral_context *ctx, int64_t n, spectral_type type,
                                       spectral_matrix **out)
{
    spectral_status status = require_dense_weights(ctx, n, type);
    return status ? status : matrix_allocate(ctx, n, n, type, out);
}

spectral_status tiles_store(spectral_context *ctx, const spectral_graph *graph,
                            spectral_graph **out)
{
    OWNED spectral_matrix *weights = NULL;
    spectral_status status = allocate_dense_weights(ctx, graph->n, graph->type, &weights);
    if (!status)
        status = parallel_touch(ctx, weights->values, graph->n * graph->n * type_size(graph->type));
    if (!status)
        status = tiles_fill(ctx, graph, weights);
    if (!status)
        status = graph_create_like(ctx, graph, NULL, graph->n, out);
    if (!status)
        graph_set_dense(*out, weights);
    return status;
}
