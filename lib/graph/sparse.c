/* The sparse form. */
#include "core/disjoint_sets.h"
#include "graph/rows.h"
#include "kernels/adjacency.h"

static spectral_status multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                                const block *y)
{
    return sparse_multiply(ctx, &graph->edges, x, y);
}

typedef struct sparse_pass {
    const spectral_graph *graph;
    double *degree;
    double share;
    int32_t *parent;
} sparse_pass;

static void sum_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const sparse_pass *pass = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = sparse_row(&pass->graph->edges, i);
        double sum = row.values ? 0 : (double)row.count;
        for (int64_t e = 0; row.values && e < row.count; e++)
            sum += edge_weight(&row, e);
        pass->degree[i] = sum;
    }
}

static spectral_status sum_degrees(spectral_context *ctx, const spectral_graph *graph,
                                   double *degree)
{
    return parallel_for(ctx, graph->n, graph->edges.values ? graph->row_nanos / 2 : 1, sum_rows,
                        &(sparse_pass){graph, .degree = degree});
}

/* Joins each vertex to its first neighbour, which builds trees around the low vertices, and to its
 * last, which links those trees. */
static void join_ends(void *job, int64_t begin, int64_t end, int worker)
{
    const sparse_pass *pass = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = sparse_row(&pass->graph->edges, i);
        for (int64_t e = 0; e < row.count; e += MAX(row.count - 1, 1))
            if (!is_weak(pass->graph, i, row.column[e], edge_weight(&row, e), pass->share))
                sets_join(pass->parent, (int32_t)i, row.column[e]);
    }
}

static spectral_status join_some(spectral_context *ctx, const spectral_graph *graph, double share,
                                 int32_t *parent)
{
    return parallel_for(ctx, graph->n, 20, join_ends,
                        &(sparse_pass){graph, .share = share, .parent = parent});
}

typedef struct selection {
    const sparse_rows *edges;
    const int32_t *vertices;
    const int32_t *number; /* one more than each vertex's new number; 0 if it is left out */
} selection;

static void select_row(const void *job, int64_t vertex, int worker, row_writer *out)
{
    const selection *choice = job;
    graph_row row = sparse_row(choice->edges, choice->vertices[vertex]);
    (void)worker;
    for (int64_t e = 0; e < row.count; e++)
        if (choice->number[row.column[e]])
            edge_put(out, choice->number[row.column[e]] - 1, edge_weight(&row, e));
}

static spectral_status select_vertices(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *vertices, spectral_graph *part)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *number = pool_zeros(&scratch, graph->n, sizeof *number);
    if (!number)
        return SPECTRAL_ERR_MEMORY;
    selection choice = {&graph->edges, vertices, number};
    sparse_plan plan = {select_row, &choice, graph->row_nanos, .unweighted = !graph->edges.values};
    for (int64_t i = 0; i < part->n; i++) {
        number[vertices[i]] = (int32_t)i + 1;
        plan.unsorted |= i > 0 && vertices[i] < vertices[i - 1];
    }
    return sparse_build(ctx, &plan, part);
}

static const graph_form SPARSE_FORM = {.id = SPECTRAL_FORM_SPARSE,
                                       .multiply = multiply,
                                       .sum_degrees = sum_degrees,
                                       .join_some = join_some,
                                       .select = select_vertices};

void graph_set_sparse(spectral_graph *graph, sparse_rows edges)
{
    double entries = (double)edges.start[graph->n];
    graph->form = &SPARSE_FORM;
    graph->edges = edges;
    graph->type = edges.type;
    graph->row_nanos = 5 + 1.5 * entries / (double)MAX(graph->n, 1);
    graph->product_nanos = 3 * (double)graph->n + 2 * entries;
}

spectral_status sparse_allocate(spectral_graph *graph, int64_t *lengths, bool weighted,
                                row_writer *all)
{
    pool *owner = &graph->handle.pool;
    int64_t entries = counts_to_starts(lengths, graph->n);
    int64_t weight_size = weighted ? type_size(graph->type) : 0;
    spectral_status status = memory_require(owner->ctx, (double)entries * (double)(4 + weight_size),
                                            "a sparse graph of %" PRId64 " edges", entries / 2);
    if (status)
        return status;
    *all = (row_writer){entries, pool_array(owner, entries, sizeof(int32_t)),
                        weighted ? pool_array(owner, entries, weight_size) : NULL, graph->type};
    if (!all->column || (weighted && !all->values))
        return SPECTRAL_ERR_MEMORY;
    graph_set_sparse(graph, (sparse_rows){graph->n, lengths, all->column, all->values, all->type});
    /* Edges may be written all over the arrays. */
    status = parallel_touch(owner->ctx, all->column, entries * 4);
    return status ? status : parallel_touch(owner->ctx, all->values, entries * weight_size);
}

typedef struct sorting {
    const adjacency_kernels *kernels;
    const int64_t *start;
    const row_writer *all;
} sorting;

static void sort_some_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const sorting *sort = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        row_writer row = writer_at(sort->all, sort->start[i]);
        sort->kernels->sort_row(row.column, row.values, row.values ? type_size(row.type) : 0,
                                sort->start[i + 1] - sort->start[i]);
    }
}

spectral_status sort_rows(spectral_context *ctx, int64_t rows, const int64_t *start,
                          const row_writer *all)
{
    return parallel_for(ctx, rows, 10 + 3 * (double)start[rows] / (double)rows, sort_some_rows,
                        &(sorting){adjacency_kernels_for(ctx), start, all});
}

typedef struct building {
    const sparse_plan *plan;
    int64_t *start;
    row_writer all;
} building;

static void count_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const building *build = job;
    for (int64_t i = begin; i < end; i++) {
        row_writer row = {0};
        build->plan->source(build->plan->job, i, worker, &row);
        build->start[i] = row.count;
    }
}

static void write_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const building *build = job;
    for (int64_t i = begin; i < end; i++) {
        row_writer row = writer_at(&build->all, build->start[i]);
        build->plan->source(build->plan->job, i, worker, &row);
    }
}

spectral_status sparse_build(spectral_context *ctx, const sparse_plan *plan, spectral_graph *graph)
{
    building build = {plan,
                      .start = pool_array(&graph->handle.pool, graph->n + 1, sizeof(int64_t))};
    if (!build.start)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(ctx, graph->n, plan->row_nanos, count_rows, &build);
    if (!status)
        status = sparse_allocate(graph, build.start, !plan->unweighted, &build.all);
    if (!status)
        status = parallel_for(ctx, graph->n, plan->row_nanos, write_rows, &build);
    if (status)
        return status;
    return plan->unsorted ? sort_rows(ctx, graph->n, build.start, &build.all) : SPECTRAL_OK;
}
