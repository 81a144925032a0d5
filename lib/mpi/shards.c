/* Making shards of a graph, and of its parts. */
#include "graph/rows.h"
#include "mpi/halo.h"

/* Searches across ranks take one exchange a hop. A ball that needs more than these is slow. */
enum { MOST_HOPS = 48, MOST_ARCS = 1 << 16 };

static spectral_status pool_totals(team *all, spectral_graph *graph)
{
    graph_summarize(graph);
    double sums[] = {graph->volume, graph->total_mass, graph->product_nanos};
    double most[] = {graph->greatest_degree, graph->volume > 0 ? -graph->least_degree : -INFINITY};
    spectral_status status = team_reduce(all, MPI_SUM, sums, COUNT_OF(sums));
    if (status || (status = team_reduce(all, MPI_MAX, most, COUNT_OF(most))))
        return status;
    graph->volume = sums[0];
    graph->total_mass = sums[1];
    graph->product_nanos = sums[2];
    graph->greatest_degree = most[0];
    graph->least_degree = MIN(-most[1], most[0]);
    return SPECTRAL_OK;
}

/* Finishes a graph whose columns are numbers in the whole. Each row has its own vertices first, so
 * it is sorted once they are renumbered. */
static spectral_status finish_shard(const halo *ranges, spectral_graph *graph)
{
    spectral_context *ctx = ranges->all->ctx;
    pool *owner = &graph->handle.pool;
    halo *around = pool_array(owner, 1, sizeof *around);
    double *degree = pool_zeros(owner, graph->n, sizeof *degree);
    int32_t *component = pool_array(owner, graph->n, sizeof *component);
    if (!around || !degree || !component)
        return SPECTRAL_ERR_MEMORY;
    graph->shard = &around->shard;
    graph->degree = degree;
    graph->component = component;
    spectral_status status = halo_reach(owner, ranges, (int32_t *)graph->edges.column,
                                        graph->edges.start[graph->n], around);
    if (status || (status = graph->form->sum_degrees(ctx, graph, degree)) ||
        (status = pool_totals(ranges->all, graph)))
        return status;
    return shard_components(graph, 0, component, &graph->component_count);
}

/* Which edges a new shard takes from an old one's rows. */
typedef struct edge_choice {
    const sparse_rows *edges;
    const int32_t *vertices; /* the rows, or NULL for the first ones */
    const int32_t *number;   /* each old column's in the new whole, or -1 */
    const spectral_graph *degrees;
    double share; /* of these degrees, below which an edge is left out */
} edge_choice;

static void choose_row(const void *job, int64_t row, int worker, row_writer *out)
{
    const edge_choice *choice = job;
    int64_t vertex = choice->vertices ? choice->vertices[row] : row;
    graph_row edges = sparse_row(choice->edges, vertex);
    (void)worker;
    for (int64_t e = 0; e < edges.count; e++) {
        int32_t other = edges.column[e];
        double weight = edge_weight(&edges, e);
        if (choice->number[other] >= 0 &&
            !is_weak(choice->degrees, vertex, other, weight, choice->share))
            edge_put(out, choice->number[other], weight);
    }
}

static spectral_status build_shard(const halo *ranges, const edge_choice *choice,
                                   const double *mass, spectral_graph **out)
{
    spectral_context *ctx = ranges->all->ctx;
    OWNED spectral_graph *graph = NULL;
    spectral_status status = graph_create(ctx, ranges->own, mass, choice->vertices, &graph);
    if (status)
        return status;
    graph->type = choice->edges->type;
    const sparse_rows *edges = choice->edges;
    double row_nanos = 5 + 3 * (double)edges->start[edges->rows] / (double)MAX(edges->rows, 1);
    sparse_plan plan = {choose_row, choice, row_nanos, .unweighted = !edges->values};
    if (!(status = sparse_build(ctx, &plan, graph)) && !(status = finish_shard(ranges, graph)))
        *out = handle_retain(graph);
    return status;
}

/* NULL is SPECTRAL_ERR_MEMORY. */
static int32_t *list_numbers(pool *owner, const halo *around)
{
    int32_t *number = pool_array(owner, around->own + around->shard.ghosts, sizeof *number);
    for (int64_t vertex = 0; number && vertex < around->own + around->shard.ghosts; vertex++)
        number[vertex] = halo_number(around, vertex);
    return number;
}

spectral_status shard_graph(const halo *around, const sparse_rows *edges, const double *mass,
                            spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(around->all->ctx);
    edge_choice choice = {edges, .number = list_numbers(&scratch, around)};
    return choice.number ? build_shard(around, &choice, mass, out) : SPECTRAL_ERR_MEMORY;
}

spectral_status shard_without_weak_edges(const spectral_graph *graph, double share,
                                         spectral_graph **out)
{
    const halo *around = halo_of(graph);
    SCOPED pool scratch = scratch_open(around->all->ctx);
    spectral_graph degrees = {
        .degree = shard_extend(&scratch, graph->shard, graph->degree, sizeof(double))};
    edge_choice choice = {&graph->edges, NULL, list_numbers(&scratch, around), &degrees, share};
    return degrees.degree && choice.number ? build_shard(around, &choice, graph->mass, out)
                                           : SPECTRAL_ERR_MEMORY;
}

spectral_status shard_subgraph(const spectral_graph *graph, const int32_t *vertices, int64_t count,
                               spectral_graph **out)
{
    const halo *around = halo_of(graph);
    SCOPED pool scratch = scratch_open(around->all->ctx);
    halo ranges;
    int32_t *number = pool_array(&scratch, graph->n + around->shard.ghosts, sizeof *number);
    spectral_status status =
        number ? halo_open(&scratch, around->all, count, &ranges) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    memset(number, -1, (size_t)graph->n * sizeof *number);
    for (int64_t i = 0; i < count; i++)
        number[vertices[i]] = halo_number(&ranges, i);
    if ((status = halo_fill(around, number, sizeof *number)))
        return status;
    return build_shard(&ranges, &(edge_choice){&graph->edges, vertices, .number = number},
                       graph->mass, out);
}

/* Lists the neighbours of the frontier, as numbers in the whole, and returns how many. */
static int64_t list_arcs(const spectral_graph *graph, const int32_t *frontier, int64_t count,
                         int32_t *heads)
{
    int64_t arcs = 0;
    for (int64_t i = 0; i < count; i++) {
        graph_row row = sparse_row(&graph->edges, frontier[i]);
        for (int64_t e = 0; e < row.count && arcs < MOST_ARCS; e++)
            heads[arcs++] = halo_number(halo_of(graph), row.column[e]);
    }
    return arcs;
}

spectral_status shard_grow_ball(const spectral_graph *graph, int64_t seed, int64_t largest,
                                int32_t *size, int64_t *hops)
{
    const halo *around = halo_of(graph);
    SCOPED pool scratch = scratch_open(around->all->ctx);
    bool *seen = pool_zeros(&scratch, graph->n, sizeof *seen);
    int32_t *heads = pool_array(&scratch, MOST_ARCS, sizeof *heads);
    if (!seen || !heads)
        return SPECTRAL_ERR_MEMORY;
    heads[0] = (int32_t)seed;
    int64_t arcs = around->all->rank == 0;
    for (int64_t hop = 0, reached = 0; hop <= MOST_HOPS && reached < largest; hop++) {
        SCOPED pool step = scratch_open(around->all->ctx);
        route way;
        int32_t *frontier = NULL;
        spectral_status status =
            route_to_owners(&step, around->all, around->starts, heads, arcs, &way, &frontier);
        if (status)
            return status;
        int64_t count = 0;
        for (int64_t i = 0; i < way.received; i++)
            if (!seen[frontier[i]]) {
                seen[frontier[i]] = true;
                frontier[count++] = frontier[i];
            }
        double added = (double)count;
        if ((status = team_reduce(around->all, MPI_SUM, &added, 1)) || added == 0)
            return status;
        reached = MIN(reached + (int64_t)added, largest);
        size[hop] = (int32_t)reached;
        *hops = hop;
        arcs = list_arcs(graph, frontier, count, heads);
    }
    return SPECTRAL_OK;
}
