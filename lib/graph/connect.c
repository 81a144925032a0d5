/* Joining a graph's components by a spanning tree of the nearest pairs, in Borůvka's rounds. */
#include "core/disjoint_sets.h"
#include "graph/pairs.h"
#include "graph/rows.h"
#include "graph/similarity.h"

/* One direction of a new edge, in its vertex's linked list. `next` is an index plus 1, or 0 at the
 * end. */
typedef struct bridge {
    int64_t next;
    int32_t column;
    double weight;
} bridge;

typedef struct bridging {
    const spectral_graph *graph;
    int64_t *first; /* for each vertex */
    bridge *bridges;
    int64_t count;
    int32_t *part; /* for each vertex */
    int64_t parts;
} bridging;

static void add_bridge(bridging *join, int32_t a, int32_t b, double weight)
{
    join->bridges[join->count] = (bridge){join->first[a], b, weight};
    join->first[a] = ++join->count;
}

static void write_row(const void *job, int64_t vertex, int worker, row_writer *out)
{
    const bridging *join = job;
    graph_row row = sparse_row(&join->graph->edges, vertex);
    (void)worker;
    for (int64_t e = 0; e < row.count; e++)
        edge_put(out, row.column[e], edge_weight(&row, e));
    for (int64_t link = join->first[vertex]; link; link = join->bridges[link - 1].next)
        edge_put(out, join->bridges[link - 1].column, join->bridges[link - 1].weight);
}

static int32_t largest_part(const bridging *join, int32_t *size)
{
    int32_t largest = 0;
    for (int64_t i = 0; i < join->graph->n; i++)
        if (++size[join->part[i]] > size[largest])
            largest = join->part[i];
    return largest;
}

/* A Gaussian weight that underflows would join nothing, so it is raised to the least allowed
 * weight. */
static double bridge_weight(const spectral_graph *graph, spectral_metric metric, int32_t a,
                            int32_t b, double distance)
{
    double weight = similarity_at(&graph->similarity, metric, a, b, distance);
    double least = is_gaussian(graph->similarity.kind) ? ldexp(1, LEAST_WEIGHT_EXPONENT) : 0;
    return MAX(weight, least) * pair_mass(graph, a, b);
}

/* One Borůvka round: joins each component but the largest to its nearest. */
static spectral_status run_round(spectral_context *ctx, const pair_source *source, bridging *join)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = join->graph->n;
    cross_search search = {join->part, join->parts, 0, pool_array(&scratch, n, sizeof(int32_t)),
                           pool_array(&scratch, n, sizeof(double))};
    int32_t *best = pool_zeros(&scratch, join->parts, sizeof *best);
    int32_t *parent = pool_zeros(&scratch, join->parts, sizeof *parent);
    if (!search.partner || !search.distance || !best || !parent)
        return SPECTRAL_ERR_MEMORY;
    search.skipped = largest_part(join, parent);
    for (int64_t i = 0; i < n; i++) {
        search.distance[i] = INFINITY;
        best[join->part[i]] = (int32_t)i;
        parent[join->part[i]] = join->part[i];
    }
    spectral_status status = pairs_across_parts(ctx, source, &search);
    if (status)
        return status;
    for (int64_t i = n - 1; i >= 0; i--)
        if (search.distance[i] <= search.distance[best[join->part[i]]])
            best[join->part[i]] = (int32_t)i;

    for (int64_t part = 0; part < join->parts; part++) {
        int32_t a = best[part];
        if (search.distance[a] == INFINITY)
            continue;
        int32_t b = search.partner[a];
        double weight = bridge_weight(join->graph, source->metric, a, b, search.distance[a]);
        if (weight > 0 && sets_join(parent, (int32_t)part, join->part[b])) {
            add_bridge(join, a, b, weight);
            add_bridge(join, b, a, weight);
        }
    }
    join->parts = number_sets(parent, join->parts);
    for (int64_t i = 0; i < n; i++)
        join->part[i] = parent[join->part[i]];
    return SPECTRAL_OK;
}

spectral_status graph_connect(spectral_context *ctx, const spectral_graph *graph,
                              const pair_source *source, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    bridging join = {graph,
                     pool_zeros(&scratch, graph->n, sizeof(int64_t)),
                     pool_array(&scratch, 2 * graph->component_count, sizeof(bridge)),
                     0,
                     pool_copy(&scratch, graph->component, graph->n, sizeof(int32_t)),
                     graph->component_count};
    if (!join.first || !join.bridges || !join.part)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t before = 0; !status && join.parts > 1 && join.parts != before;) {
        before = join.parts;
        status = run_round(ctx, source, &join);
    }
    OWNED spectral_graph *joined = NULL;
    sparse_plan plan = {write_row, &join, 2 * graph->row_nanos, !graph->edges.values, true};
    if (!status)
        status = graph_create_like(ctx, graph, NULL, graph->n, &joined);
    if (!status)
        status = sparse_build(ctx, &plan, joined);
    if (status)
        return status;
    note_number(ctx, "connecting_edges", (double)(graph->component_count - join.parts));
    if (join.parts > 1)
        warn(ctx,
             "the graph stays in %" PRId64 " parts, since nothing in one is similar to another",
             join.parts);
    *out = handle_retain(joined);
    return SPECTRAL_OK;
}
