/* Eigenvalues alone. A Laplacian is solved component by component, the small ones many at once. */
#include "core/sort.h"
#include "eigen/dense.h"
#include "eigen/direct.h"
#include "eigen/eigen.h"
#include "eigen/strategy.h"
#include "metrics/labels.h"

enum { SERIAL_UP_TO = 300 };

typedef struct splitting {
    const spectral_context *ctx;
    const spectral_laplacian *laplacian;
    const double *whole; /* all entries, if the graph is not sparse */
    int64_t *start;      /* of each component, in `vertices` and in `values` */
    int32_t *vertices;
    int32_t *place; /* each vertex's number within its component */
    double *values;
    double *room;
    int64_t room_size;
} splitting;

static int64_t component_size(const splitting *split, int64_t component)
{
    return split->start[component + 1] - split->start[component];
}

typedef struct filling {
    const splitting *split;
    int64_t component;
    double *entries;
} filling;

/* Writes the lower triangle. */
static void fill_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const filling *work = job;
    const splitting *split = work->split;
    const spectral_laplacian *laplacian = split->laplacian;
    const sparse_rows *edges = &laplacian->graph->edges;
    const int32_t *vertices = split->vertices + split->start[work->component];
    int64_t size = component_size(split, work->component);
    (void)worker;
    for (int64_t a = begin; a < end; a++) {
        int64_t i = vertices[a];
        double *row = work->entries + a * size;
        for (int64_t b = 0; b < a; b++)
            row[b] = split->whole ? split->whole[i * laplacian->op.n + vertices[b]] : 0;
        row[a] = laplacian->diagonal[i];
        if (split->whole)
            continue;
        for (int64_t e = edges->start[i]; e < edges->start[i + 1]; e++)
            row[split->place[edges->column[e]]] =
                -sparse_value(edges, e) *
                (laplacian->scale[i] * laplacian->scale[edges->column[e]]);
    }
}

static int64_t solve_small_components(void *job, int64_t begin, int64_t end, int worker)
{
    const splitting *split = job;
    double *workspace = split->room + worker * split->room_size;
    for (int64_t c = begin; c < end; c++) {
        int64_t size = component_size(split, c);
        if (size > SERIAL_UP_TO)
            continue;
        double *entries = workspace + dense_serial_workspace(size);
        fill_rows(&(filling){split, c, entries}, 0, size, worker);
        if (!dense_eigenvalues_serial(split->ctx, entries, size, size,
                                      split->values + split->start[c], workspace))
            return c;
    }
    return end;
}

static spectral_status solve_large_component(spectral_context *ctx, const splitting *split,
                                             int64_t component)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t size = component_size(split, component);
    double *entries = pool_array(&scratch, size * size, sizeof *entries);
    if (!entries)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, size, (double)size, fill_rows, &(filling){split, component, entries});
    return status ? status
                  : dense_eigenvalues(ctx, entries, size, size, size,
                                      split->values + split->start[component]);
}

static spectral_status require_room(spectral_context *ctx, int64_t size, int64_t whole,
                                    bool by_lapack)
{
    return memory_require(ctx,
                          8 * ((double)size * (double)size + (double)whole * (double)whole) +
                              (by_lapack ? dense_lapack_bytes : dense_eigen_bytes)(size, 0),
                          "solving for all eigenvalues of %" PRId64 " connected rows", size);
}

static spectral_status list_components(pool *owner, splitting *split, int64_t *largest)
{
    const spectral_graph *graph = split->laplacian->graph;
    split->start = pool_array(owner, graph->component_count + 1, sizeof *split->start);
    split->vertices = pool_array(owner, graph->n, sizeof *split->vertices);
    split->place = pool_array(owner, graph->n, sizeof *split->place);
    if (!split->start || !split->vertices || !split->place)
        return SPECTRAL_ERR_MEMORY;
    labels_group(graph->component, graph->n, graph->component_count, split->start, split->vertices);
    for (int64_t listed = 0; listed < graph->n; listed++) {
        int32_t vertex = split->vertices[listed];
        split->place[vertex] = (int32_t)(listed - split->start[graph->component[vertex]]);
        *largest = MAX(*largest, split->place[vertex] + 1);
    }
    return SPECTRAL_OK;
}

static spectral_status solve_components(spectral_context *ctx, const spectral_laplacian *laplacian,
                                        double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = laplacian->graph;
    splitting split = {ctx, laplacian, .values = values};
    int64_t largest = 0;
    double *whole = NULL;
    spectral_status status = list_components(&scratch, &split, &largest);
    if (!status)
        status = require_room(ctx, largest, graph->edges.start ? 0 : graph->n, false);
    if (!status && !graph->edges.start)
        status = direct_entries(&scratch, &laplacian->op, &whole);
    if (status)
        return status;
    split.whole = whole;

    int64_t side = MIN(largest, SERIAL_UP_TO);
    split.room_size = dense_serial_workspace(side) + round_up(side * side, 8);
    split.room = pool_array(&scratch, split.room_size * parallel_workers(ctx), sizeof *split.room);
    if (!split.room)
        return SPECTRAL_ERR_MEMORY;
    double nanos = 0;
    for (int64_t c = 0; c < graph->component_count; c++) {
        int64_t size = component_size(&split, c);
        nanos += size > SERIAL_UP_TO ? 0 : direct_nanos(size, 1);
        if (size > SERIAL_UP_TO && (status = solve_large_component(ctx, &split, c)))
            return status;
    }
    int64_t failed = 0;
    status = parallel_find(ctx, graph->component_count, 1 + nanos / (double)graph->component_count,
                           solve_small_components, &split, &failed);
    if (!status && failed < graph->component_count)
        return fail(ctx, SPECTRAL_ERR_CONVERGENCE,
                    "the eigenvalues of component %" PRId64 " did not converge", failed);
    return status ? status : parallel_sort_double(ctx, values, graph->n);
}

static spectral_status solve_whole(spectral_context *ctx, const spectral_operator *op,
                                   int64_t count, bool by_lapack, double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *entries = NULL;
    spectral_status status = require_room(ctx, op->n, 0, by_lapack);
    if (!status && by_lapack)
        status = dense_lapack_check(ctx, op->n, 0);
    if (!status)
        status = direct_entries(&scratch, op, &entries);
    if (status)
        return status;
    return by_lapack ? dense_lapack(ctx, entries, op->n, count, values, NULL, 0)
                     : dense_eigenvalues(ctx, entries, op->n, op->n, count, values);
}

static spectral_status solve_directly(spectral_context *ctx, const spectral_operator *op,
                                      int64_t count, bool by_lapack, double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_laplacian *laplacian = op->laplacian;
    double *all = pool_array(&scratch, op->n, sizeof *all);
    if (!all)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "eigenvalues");
    note_text(ctx, "solver", by_lapack ? "lapack" : "dense");
    spectral_status status = !by_lapack && laplacian && laplacian->graph->component_count > 1
                                 ? solve_components(ctx, laplacian, all)
                                 : solve_whole(ctx, op, count, by_lapack, all);
    /* What is known of a Laplacian exactly is not left to rounding. */
    int64_t nulls = laplacian && !laplacian->ground ? laplacian->graph->component_count : 0;
    for (int64_t j = 0; !status && j < count; j++)
        values[j] = j < nulls ? 0 : laplacian ? CLAMP(all[j], 0, op->upper_bound) : all[j];
    return status;
}

spectral_status spectral_eigenvalues(spectral_context *ctx, const spectral_operator *op,
                                     int64_t count, const spectral_options *options, double *values)
{
    spectral_status status = CHECK_POINTERS(ctx, op, values);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_eigenpairs *pairs = NULL;
    if ((status = eigen_check_count(ctx, op, count)))
        return status;
    if (strategy_prefers_direct(ctx, op, count, false, options) || 4 * count > op->n)
        status = solve_directly(
            ctx, op, count, option_int(ctx, options, SPECTRAL_OPT_SOLVER) == SPECTRAL_SOLVER_LAPACK,
            values);
    else if (!(status = eigen_solve(ctx, op, count, 0, EIGEN_FOR_VALUES, options, &pairs)))
        memcpy(values, pairs->values, (size_t)count * sizeof *values);
    if (!status)
        options_warn_unused(ctx, options, TOPIC(EIGEN));
    return status;
}
