/* Builds a shard from neighbour lists. The serial code weighs the lists. Each entry that names a
 * ghost is then sent to the ghost's owner, where it becomes an entry in the list of one of that
 * rank's ghosts. With those lists, the serial constructor gives each owned vertex its whole row. */
#include "mpi/lists.h"

#include "graph/rows.h"
#include "graph/weighing.h"
#include "mpi/samples.h"

typedef struct arc {
    int32_t tail;
    int32_t head;
    float weight;
} arc;

static spectral_status fit_kernel_across(const halo *rows, int64_t columns, weighing *work)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    const spectral_neighbors *lists = work->lists;
    spectral_neighbors sample = {
        .rows = MIN(KERNEL_SAMPLE, rows->total), .count = lists->count, .metric = lists->metric};
    int64_t count = 0;
    const int32_t *listed = sample_share(&scratch, rows, sample.rows, 0, &count);
    if (!listed)
        return SPECTRAL_ERR_MEMORY;
    sample.distance = allgather_listed(&scratch, rows->all, lists->distance,
                                       lists->count * (int64_t)sizeof(double), listed, count);
    if (!sample.distance)
        return SPECTRAL_ERR_MEMORY;
    work->lists = &sample;
    fit_kernel(work, rows->total, columns);
    work->lists = lists;
    return SPECTRAL_OK;
}

static spectral_status fetch_masses(pool *owner, const halo *map, const double *mass,
                                    weighing *work)
{
    work->mass = halo_extend(owner, map, mass, sizeof *mass);
    if (!work->mass)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        work->mean_mass += mass[vertex] / (double)map->total;
    return team_allreduce(map->all, MPI_SUM, &work->mean_mass, 1);
}

static spectral_status run_passes(const halo *map, weighing *work)
{
    spectral_context *ctx = map->all->ctx;
    double count = (double)work->lists->count;
    spectral_status status = parallel_for(ctx, map->own, 5, find_second_nearest, work);
    if (!status)
        status = halo_update(map, work->second, sizeof(float));
    if (!status)
        status = parallel_for(ctx, map->own, 10 + count, smooth_widths, work);
    if (!status)
        status = halo_update(map, work->inverse_width, sizeof(float));
    if (!status)
        status = halo_update(map, work->edge_factor, sizeof(float));
    return status ? status : parallel_for(ctx, map->own, 20 + 5 * count, weigh_edges, work);
}

static spectral_status weigh_lists(const halo *rows, const spectral_matrix *points, weighing work)
{
    SCOPED pool scratch = scratch_open(rows->all->ctx);
    const spectral_neighbors *lists = work.lists;
    int64_t entries = lists->rows * lists->count;
    halo map;
    spectral_status status = halo_add_ghosts(&scratch, rows, lists->index, entries, &map);
    if (!status)
        status = weighing_allocate(&scratch, &work, halo_size(&map));
    if (!status && points->weights)
        status = fetch_masses(&scratch, &map, points->weights, &work);
    if (!status)
        status = fit_kernel_across(rows, points->columns, &work);
    if (!status)
        status = run_passes(&map, &work);
    for (int64_t entry = 0; !status && entry < entries; entry++)
        lists->index[entry] = halo_global_index(&map, lists->index[entry]);
    return status;
}

static spectral_status exchange_arcs(pool *owner, const halo *rows, const spectral_neighbors *lists,
                                     const float *weights, arc **arrived, int64_t *count)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t entries = lists->rows * lists->count;
    int64_t leaving = 0;
    for (int64_t entry = 0; entry < entries; entry++)
        leaving += !halo_owns(rows, lists->index[entry]);
    arc *arcs = pool_array(&scratch, leaving, sizeof *arcs);
    int32_t *destination = pool_array(&scratch, leaving, sizeof *destination);
    if (!arcs || !destination)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t entry = 0, next = 0; entry < entries; entry++) {
        int32_t head = lists->index[entry];
        if (halo_owns(rows, head))
            continue;
        arcs[next] = (arc){halo_global_index(rows, entry / lists->count), head, weights[entry]};
        destination[next++] = owner_of(rows->starts, rows->all->size, head);
    }
    route way;
    spectral_status status = route_open(&scratch, rows->all, destination, leaving, &way);
    if (status)
        return status;
    *count = way.received;
    *arrived = route_send(owner, &way, arcs, NULL, sizeof *arcs, sizeof *arcs);
    return *arrived ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* The arcs come in the order of their tails, which is the order of the ghosts. `map` goes
 * into `owner`, and all else into the lists' pool. */
static spectral_status add_ghost_lists(pool *owner, const halo *rows, spectral_neighbors *lists,
                                       float **weights, halo *map)
{
    pool *list_pool = &lists->handle.pool;
    int64_t entries = lists->rows * lists->count;
    arc *arcs = NULL;
    int64_t count = 0;
    spectral_status status = exchange_arcs(list_pool, rows, lists, *weights, &arcs, &count);
    if (status)
        return status;
    lists->index = pool_resize(list_pool, lists->index, entries + count, sizeof(int32_t));
    *weights = pool_resize(list_pool, *weights, entries + count, sizeof(float));
    if (!lists->index || !*weights)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        lists->index[entries + i] = arcs[i].tail;
    status = halo_add_ghosts(owner, rows, lists->index, entries + count, map);
    if (status)
        return status;
    lists->rows += map->ghosts;
    lists->start = pool_zeros(list_pool, lists->rows + 1, sizeof *lists->start);
    if (!lists->start)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows->own; row++)
        lists->start[row] = lists->count;
    for (int64_t i = 0; i < count; i++) {
        lists->start[lists->index[entries + i]]++;
        lists->index[entries + i] = arcs[i].head - (int32_t)rows->first;
        (*weights)[entries + i] = arcs[i].weight;
    }
    counts_to_starts(lists->start, lists->rows);
    return SPECTRAL_OK;
}

/* Gives `graph` the rows of the owned vertices and the ghosts, and fills in `shape`. */
static spectral_status join_weighed_lists(const halo *rows, const spectral_matrix *points,
                                          spectral_neighbors *lists, geometry *shape, halo *map,
                                          spectral_graph *graph)
{
    static const int64_t no_rows[2];
    float *weights = pool_array(&lists->handle.pool, lists->rows * lists->count, sizeof *weights);
    shape->around = pool_zeros(&shape->handle.pool, rows->own, sizeof *shape->around);
    if (!weights || !shape->around)
        return SPECTRAL_ERR_MEMORY;
    weighing work = {lists, .shape = shape, .weights = weights};
    spectral_status status = lists->count > 0 ? weigh_lists(rows, points, work) : SPECTRAL_OK;
    pool_drop(lists->distance);
    lists->distance = NULL;
    if (!status)
        status = add_ghost_lists(&graph->handle.pool, rows, lists, &weights, map);
    if (status)
        return status;
    graph->n = lists->rows;
    graph->type = SPECTRAL_FLOAT32;
    /* A rank without vertices must still have a weighted graph. */
    graph->edges = (sparse_rows){0, no_rows, NULL, no_rows, SPECTRAL_FLOAT32};
    if (graph->n == 0)
        return SPECTRAL_OK;
    status = join_lists(rows->all->ctx, lists, weights, SPECTRAL_ASYMMETRY_MEAN, graph);
    pool_drop(lists->index);
    pool_drop(lists->start);
    pool_drop(weights);
    return status;
}

static spectral_status draw_sample(shard *part, const geometry *shape)
{
    team *all = part->map.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_matrix *points = NULL;
    OWNED point_sample *sample = handle_create(all->ctx, sizeof *sample);
    int64_t count = 0;
    part->sampled = sample_share(&part->handle.pool, &part->map,
                                 point_sample_size(part->points->columns), 0, &count);
    part->sampled_count = count;
    float *spacing = pool_array(&scratch, count, sizeof *spacing);
    if (!sample || !part->sampled || !spacing)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        spacing[i] = shape->around[part->sampled[i]].near_spacing;
    spectral_status status = allgather_points(all, part->points, part->sampled, count, &points);
    if (status)
        return status;
    sample->points = handle_hold(&sample->handle, points);
    sample->near_spacing =
        team_allgather(&sample->handle.pool, all, spacing, &count, sizeof *spacing);
    part->sample = handle_hold(&part->handle, sample);
    return sample->near_spacing ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status shard_of_lists(const halo *rows, const spectral_matrix *points,
                               spectral_neighbors *lists, shard **out)
{
    spectral_context *ctx = rows->all->ctx;
    OWNED shard *part = NULL;
    OWNED spectral_graph *graph = handle_create(ctx, sizeof *graph);
    OWNED geometry *shape = handle_create(ctx, sizeof *shape);
    if (!graph || !shape)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "graph");
    note_text(ctx, "graph", "knn");
    note_text(ctx, "similarity", "adaptive");
    note_number(ctx, "neighbors", (double)MAX(lists->count, 1));
    shape->unit = shape->dimension = 1;
    halo map;
    spectral_status status = join_weighed_lists(rows, points, lists, shape, &map, graph);
    if (!status)
        status = shard_create(&map, graph, points->weights, &part);
    if (status)
        return status;
    shape->around =
        pool_resize(&shape->handle.pool, shape->around, halo_size(&map), sizeof *shape->around);
    if (!shape->around)
        return SPECTRAL_ERR_MEMORY;
    memset(shape->around + map.own, 0, (size_t)map.ghosts * sizeof *shape->around);
    part->ghosted->geometry = handle_hold(&part->ghosted->handle, shape);
    part->points = handle_hold(&part->handle, points);
    status = draw_sample(part, shape);
    if (!status)
        *out = handle_retain(part);
    return status;
}
