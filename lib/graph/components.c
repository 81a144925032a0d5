/* Connected components, by union-find. A few cheap edges gather most vertices into one giant set.
 * That set's rows need not be read, because each edge that leaves it is seen from its other end. */
#include "core/disjoint_sets.h"
#include "core/random.h"
#include "core/sort.h"
#include "graph/rows.h"
#include "graph/tiles.h"

enum { SAMPLE = 31 };

typedef struct joining {
    row_reader reader;
    double share;
    int32_t *parent;
    int32_t giant; /* a member of the largest set */
} joining;

static void join_row(const joining *join, int64_t vertex, int worker)
{
    graph_row row = row_read(&join->reader, vertex, worker);
    for (int64_t e = 0; e < row.count; e++)
        if (!is_weak(join->reader.graph, vertex, row.column[e], edge_weight(&row, e), join->share))
            sets_join(join->parent, (int32_t)vertex, row.column[e]);
}

spectral_status join_around_hub(spectral_context *ctx, const spectral_graph *graph, double share,
                                int32_t *parent)
{
    SCOPED pool scratch = scratch_open(ctx);
    joining join = {.share = share, .parent = parent};
    spectral_status status = row_reader_open(&scratch, graph, &join.reader);
    int64_t hub = 0;
    while (graph->degree[hub] < graph->greatest_degree)
        hub++;
    if (!status)
        join_row(&join, hub, 0);
    return status;
}

static void join_rows_outside_giant(void *job, int64_t begin, int64_t end, int worker)
{
    const joining *join = job;
    const double *degree = join->reader.graph->degree;
    for (int64_t i = begin; i < end; i++)
        if (degree[i] > 0 &&
            sets_find(join->parent, (int32_t)i) != sets_find(join->parent, join->giant))
            join_row(join, i, worker);
}

/* The median of a sample's roots is the root of any set that holds most of the sample. */
static int32_t find_giant(int32_t *parent, int64_t n)
{
    random_stream stream = random_open(0, 0);
    int32_t root[SAMPLE];
    for (int i = 0; i < SAMPLE; i++)
        root[i] = sets_find(parent, (int32_t)random_below(&stream, n));
    select_int32(root, SAMPLE, SAMPLE / 2);
    return root[SAMPLE / 2];
}

int64_t number_sets(int32_t *parent, int64_t n)
{
    int32_t count = 0;
    for (int64_t i = 0; i < n; i++)
        parent[i] = parent[i] == i ? count++ : parent[parent[i]];
    return count;
}

/* Whether the sets so far are known to be the components. */
static bool is_complete(const spectral_graph *graph, double share, const int32_t *parent)
{
    if (share == 0 && graph->form->id == SPECTRAL_FORM_FACTORED)
        return true;
    int64_t sets = 0;
    for (int64_t i = 0; i < graph->n; i++)
        sets += parent[i] == i;
    return sets <= MAX(graph->component_count, 1);
}

/* Reads the rows outside the largest set or, where that is cheaper, every tile. */
static spectral_status join_rest(spectral_context *ctx, const spectral_graph *graph, double share,
                                 int32_t *parent)
{
    SCOPED pool scratch = scratch_open(ctx);
    joining join = {.share = share, .parent = parent, .giant = find_giant(parent, graph->n)};
    if (graph->form->read_strip) {
        double outsiders = 0;
        for (int64_t i = 0; i < graph->n; i++)
            outsiders += graph->degree[i] > 0 && sets_find(parent, (int32_t)i) != join.giant;
        if (outsiders * graph->row_nanos > graph->product_nanos)
            return tiles_join(ctx, graph, share, parent);
    }
    spectral_status status = row_reader_open(&scratch, graph, &join.reader);
    return status ? status
                  : parallel_for(ctx, graph->n, graph->row_nanos, join_rows_outside_giant, &join);
}

spectral_status graph_strong_components(spectral_context *ctx, const spectral_graph *graph,
                                        double share, int32_t *component, int64_t *count)
{
    for (int64_t i = 0; i < graph->n; i++)
        component[i] = (int32_t)i;
    spectral_status status = graph->form->join_some(ctx, graph, share, component);
    if (!status && !is_complete(graph, share, component))
        status = join_rest(ctx, graph, share, component);
    *count = number_sets(component, graph->n);
    return status;
}
