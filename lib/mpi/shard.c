#include "mpi/shard.h"

#include "graph/rows.h"
#include "mpi/components.h"

static spectral_status reduce_totals(shard *part)
{
    team *all = part->map.all;
    spectral_graph *graph = part->own;
    graph_summarize(graph);
    double sums[] = {graph->volume, graph->total_mass, graph->product_nanos,
                     (double)graph->edges.start[graph->n]};
    double most[] = {graph->greatest_degree, graph->volume > 0 ? -graph->least_degree : -INFINITY};
    spectral_status status = team_allreduce(all, MPI_SUM, sums, COUNT_OF(sums));
    if (!status)
        status = team_allreduce(all, MPI_MAX, most, COUNT_OF(most));
    graph->volume = sums[0];
    graph->total_mass = sums[1];
    graph->product_nanos = sums[2];
    part->entries = (int64_t)sums[3];
    graph->greatest_degree = most[0];
    graph->least_degree = MIN(-most[1], most[0]);
    return status;
}

/* Fills in `part->own`. Its arrays have room for the ghosts, so that `part->ghosted` can share
 * them. */
static spectral_status fill_own_view(shard *part, sparse_rows edges, const double *mass)
{
    const halo *map = &part->map;
    spectral_graph *graph = part->own;
    pool *owner = &graph->handle.pool;
    int64_t size = halo_size(map);
    int64_t *start = pool_array(owner, size + 1, sizeof *start);
    double *degree = pool_zeros(owner, size, sizeof *degree);
    int32_t *component = pool_array(owner, size, sizeof *component);
    if (!start || !degree || !component)
        return SPECTRAL_ERR_MEMORY;
    graph->mass = mass ? halo_extend(owner, map, mass, sizeof *mass) : NULL;
    if (mass && !graph->mass)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex <= size; vertex++)
        start[vertex] = edges.start[MIN(vertex, map->own)];
    edges.rows = map->own;
    edges.start = start;
    graph_set_sparse(graph, edges);
    graph->degree = degree;
    graph->component = component;
    spectral_status status = graph->form->sum_degrees(map->all->ctx, graph, degree);
    if (!status)
        status = halo_update(map, degree, sizeof *degree);
    if (!status)
        status = reduce_totals(part);
    return status ? status : find_components_across(map, graph, component, &graph->component_count);
}

spectral_status shard_create(const halo *map, const spectral_graph *source, const double *mass,
                             shard **out)
{
    spectral_context *ctx = map->all->ctx;
    OWNED shard *part = handle_create(ctx, sizeof *part);
    OWNED spectral_graph *own = handle_create(ctx, sizeof *own);
    OWNED spectral_graph *ghosted = handle_create(ctx, sizeof *ghosted);
    if (!part || !own || !ghosted)
        return SPECTRAL_ERR_MEMORY;
    part->map = *map;
    part->own = handle_hold(&part->handle, own);
    part->ghosted = handle_hold(&part->handle, ghosted);
    handle_hold(&own->handle, source);
    handle_hold(&ghosted->handle, own);
    own->n = map->own;
    spectral_status status = fill_own_view(part, source->edges, mass);
    if (status)
        return status;
    handle_copy_fields(ghosted, own, sizeof *own);
    ghosted->n = ghosted->edges.rows = halo_size(map);
    *out = handle_retain(part);
    return SPECTRAL_OK;
}

/* Which edges a new shard takes from an old one's rows. */
typedef struct edge_choice {
    const spectral_graph *graph;
    const int32_t *vertices; /* the rows, or NULL for all */
    const int32_t *number;   /* each old column's new global index, or -1 */
    const double *factor;    /* NULL, or each end's in the new weight */
} edge_choice;

static void choose_row(const void *job, int64_t row, int worker, row_writer *out)
{
    const edge_choice *choice = job;
    int64_t vertex = choice->vertices ? choice->vertices[row] : row;
    graph_row edges = sparse_row(&choice->graph->edges, vertex);
    (void)worker;
    for (int64_t e = 0; e < edges.count; e++) {
        int32_t other = edges.column[e];
        double weight = edge_weight(&edges, e);
        if (choice->factor)
            weight = MAX(weight * (choice->factor[vertex] * choice->factor[other]), 1e-20);
        if (choice->number[other] >= 0)
            edge_put(out, choice->number[other], weight);
    }
}

/* Each row has its own vertices first, so it is sorted once they are renumbered. */
static spectral_status build_shard(const halo *ranges, const edge_choice *choice, shard **out)
{
    spectral_context *ctx = ranges->all->ctx;
    OWNED spectral_graph *rows = NULL;
    const spectral_graph *old = choice->graph;
    spectral_status status = graph_create(ctx, ranges->own, old->mass, choice->vertices, &rows);
    if (status)
        return status;
    rows->type = choice->factor ? SPECTRAL_FLOAT32 : old->edges.type;
    sparse_plan plan = {choose_row, choice, 2 * old->row_nanos, .unweighted = !old->edges.values};
    halo map;
    status = sparse_build(ctx, &plan, rows);
    if (!status)
        status = halo_add_ghosts(&rows->handle.pool, ranges, (int32_t *)rows->edges.column,
                                 rows->edges.start[rows->n], &map);
    return status ? status : shard_create(&map, rows, rows->mass, out);
}

spectral_status shard_normalize_weights(const shard *part, shard **out)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    double *factor = pool_array(&scratch, halo_size(map), sizeof *factor);
    edge_choice choice = {part->own, NULL, halo_global_indices(&scratch, map), factor};
    if (!factor || !choice.number)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        factor[vertex] = graph_weight_factor(part->own, vertex);
    spectral_status status = halo_update(map, factor, sizeof *factor);
    return status ? status : build_shard(map, &choice, out);
}

spectral_status shard_subgraph(const shard *part, int32_t *place, shard **out)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    int32_t *vertices = pool_array(&scratch, map->own, sizeof *vertices);
    int32_t *number = pool_array(&scratch, halo_size(map), sizeof *number);
    if (!vertices || !number)
        return SPECTRAL_ERR_MEMORY;
    int32_t count = 0;
    for (int32_t vertex = 0; vertex < map->own; vertex++) {
        vertices[count] = vertex;
        place[vertex] = place[vertex] < 0 ? -1 : count++;
    }
    halo ranges;
    spectral_status status = halo_open(&scratch, map->all, count, &ranges);
    if (status)
        return status;
    if (ranges.total == map->total) {
        *out = handle_retain(part);
        return SPECTRAL_OK;
    }
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        number[vertex] = place[vertex] < 0 ? -1 : halo_global_index(&ranges, place[vertex]);
    status = halo_update(map, number, sizeof *number);
    edge_choice choice = {part->own, vertices, number, NULL};
    return status ? status : build_shard(&ranges, &choice, out);
}

spectral_status shard_allgather(const shard *part, spectral_graph **out)
{
    team *all = part->map.all;
    OWNED spectral_graph *whole = NULL;
    spectral_status status = graph_create(all->ctx, part->map.total, NULL, NULL, &whole);
    if (status)
        return status;
    sparse_rows edges;
    status = halo_allgather_rows(&whole->handle.pool, &part->map, &part->own->edges, &edges);
    if (status)
        return status;
    graph_set_sparse(whole, edges);
    row_writer rows = {0, (int32_t *)edges.column, (void *)edges.values, edges.type};
    status = sort_rows(all->ctx, whole->n, edges.start, &rows);
    if (!status)
        status = graph_finish(all->ctx, whole);
    if (!status)
        *out = handle_retain(whole);
    return status;
}

void note_shard(const shard *part)
{
    spectral_context *ctx = part->map.all->ctx;
    note_number(ctx, "edges", (double)part->entries / 2);
    note_number(ctx, "components", (double)part->own->component_count);
}
