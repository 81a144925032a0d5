/* From neighbour lists to a shard. The core weighs the lists. Each entry that names a ghost is then
 * sent to the ghost's owner, where it becomes an entry in a list of that rank's ghost. With those
 * lists, the core's constructor gives each own vertex its whole row. */
#include "mpi/subjects.h"

typedef struct arc {
    int32_t tail;
    int32_t head;
    float weight;
} arc;

static spectral_status weigh_shard(pool *owner, const halo *rows, const spectral_matrix *points,
                                   spectral_neighbors *lists, int64_t k, float **weights)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t entries = lists->rows * lists->count;
    halo around;
    spectral_status status = halo_reach(&scratch, rows, lists->index, entries, &around);
    if (status || (status = weigh_neighbors(owner, &around.shard, points, lists, k, weights,
                                            &(const double *){NULL})))
        return status;
    for (int64_t entry = 0; entry < entries; entry++)
        lists->index[entry] = halo_number(&around, lists->index[entry]);

    return SPECTRAL_OK;
}

static spectral_status trade_arcs(pool *owner, const halo *rows, const spectral_neighbors *lists,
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
        arcs[next] = (arc){halo_number(rows, entry / lists->count), head, weights[entry]};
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

/* The arcs come in the order of their tails, which is the order of the ghosts. */
static spectral_status add_ghost_lists(pool *owner, const halo *rows, spectral_neighbors *lists,
                                       float **weights, halo *around)
{
    pool *keeper = &lists->handle.pool;
    int64_t entries = lists->rows * lists->count;
    arc *arcs = NULL;
    int64_t count = 0;
    spectral_status status = trade_arcs(owner, rows, lists, *weights, &arcs, &count);
    if (status)
        return status;
    if (!(lists->index = pool_resize(keeper, lists->index, entries + count, sizeof(int32_t))) ||
        !(*weights = pool_resize(owner, *weights, entries + count, sizeof(float))))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        lists->index[entries + i] = arcs[i].tail;
    if ((status = halo_reach(owner, rows, lists->index, entries + count, around)))
        return status;
    lists->rows += around->shard.ghosts;
    if (!(lists->start = pool_zeros(keeper, lists->rows + 1, sizeof *lists->start)))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows->own; row++)
        lists->start[row] = lists->count;
    for (int64_t i = 0; i < count; i++) {
        lists->start[lists->index[entries + i]]++;
        lists->index[entries + i] = arcs[i].head - (int32_t)rows->shard.first;
        (*weights)[entries + i] = arcs[i].weight;
    }
    counts_to_starts(lists->start, lists->rows);
    return SPECTRAL_OK;
}

spectral_status shard_of_lists(const halo *rows, const spectral_matrix *points,
                               spectral_neighbors *lists, int64_t k, spectral_graph **out)
{
    spectral_context *ctx = rows->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *reach = NULL;
    float *weights = NULL;
    halo around;
    spectral_status status = weigh_shard(&scratch, rows, points, lists, k, &weights);
    if (status || (status = add_ghost_lists(&scratch, rows, lists, &weights, &around)))
        return status;
    sparse_rows edges = {0, &(int64_t){0}, NULL, weights, SPECTRAL_FLOAT32};
    if (rows->own > 0) {
        mute_begin(ctx);
        status = graph_from_weighted_lists(ctx, lists, weights, NULL, NEIGHBOR_ASYMMETRY, &reach);
        mute_end(ctx);
        if (status)
            return status;
        edges = reach->edges;
    }
    return shard_graph(&around, &edges, points->weights, out);
}
