#include "mpi/kind.h"

#include "core/random.h"
#include "graph/mesh.h"
#include "graph/rows.h"

/* A breadth-first search takes one exchange for each hop. A ball that needs more than MOST_HOPS
 * counts as growing slowly. */
enum { MOST_HOPS = 48, MOST_ARCS = 1 << 16 };

/* Lists the neighbours of the frontier, as global indices, and returns how many. */
static int64_t list_arcs(const shard *part, const int32_t *frontier, int64_t count, int32_t *heads)
{
    int64_t arcs = 0;
    for (int64_t i = 0; i < count; i++) {
        graph_row row = sparse_row(&part->own->edges, frontier[i]);
        for (int64_t e = 0; e < row.count && arcs < MOST_ARCS; e++)
            heads[arcs++] = halo_global_index(&part->map, row.column[e]);
    }
    return arcs;
}

static spectral_status grow_ball(const shard *part, int64_t seed, int32_t *size, int64_t *hops)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    bool *seen = pool_zeros(&scratch, map->own, sizeof *seen);
    int32_t *heads = pool_array(&scratch, MOST_ARCS, sizeof *heads);
    if (!seen || !heads)
        return SPECTRAL_ERR_MEMORY;
    heads[0] = (int32_t)seed;
    int64_t arcs = map->all->rank == 0;
    for (int64_t hop = 0, reached = 0; hop <= MOST_HOPS && reached < LARGEST_BALL; hop++) {
        SCOPED pool step = scratch_open(map->all->ctx);
        route way;
        int32_t *frontier = NULL;
        spectral_status status =
            route_to_owners(&step, map->all, map->starts, heads, arcs, &way, &frontier);
        if (status)
            return status;
        int64_t count = 0;
        for (int64_t i = 0; i < way.received; i++)
            if (!seen[frontier[i]]) {
                seen[frontier[i]] = true;
                frontier[count++] = frontier[i];
            }
        double added = (double)count;
        status = team_allreduce(map->all, MPI_SUM, &added, 1);
        if (status || added == 0)
            return status;
        reached = MIN(reached + (int64_t)added, LARGEST_BALL);
        size[hop] = (int32_t)reached;
        *hops = hop;
        arcs = list_arcs(part, frontier, count, heads);
    }
    return SPECTRAL_OK;
}

spectral_status shard_is_mesh_like(const shard *part, bool *mesh_like)
{
    random_stream stream = random_open(0, 0);
    int voters = 0;
    int slow = 0;
    for (int attempt = 0; attempt < 8 * SEEDS && voters < SEEDS; attempt++) {
        int32_t size[MOST_HOPS + 1] = {0};
        int64_t hops = 0;
        int64_t seed = random_below(&stream, part->map.total);
        spectral_status status = grow_ball(part, seed, size, &hops);
        if (status)
            return status;
        if (size[hops] < LEAST_BALL)
            continue;
        voters++;
        slow += ball_grows_slowly(size, hops);
    }
    *mesh_like = 2 * slow > voters;
    return SPECTRAL_OK;
}

spectral_status shard_find_kind(const shard *part, graph_kind *kind)
{
    team *all = part->map.all;
    *kind = KIND_MESH;
    if (part->points)
        return SPECTRAL_OK;
    if (part->entries <= GATHERED_LINKS) {
        OWNED spectral_graph *whole = NULL;
        spectral_status status = shard_allgather(part, &whole);
        return status ? status : graph_find_kind(all->ctx, whole, kind);
    }
    shape_sums own = measure_shape(part->own);
    double sums[] = {own.linked, own.edges, own.squares, own.pairs, own.joined};
    bool mesh_like = false;
    spectral_status status = team_allreduce(all, MPI_SUM, sums, COUNT_OF(sums));
    if (!status && may_be_mesh((shape_sums){sums[0], sums[1], sums[2], sums[3], sums[4]}))
        status = shard_is_mesh_like(part, &mesh_like);
    *kind = mesh_like ? KIND_MESH : KIND_NETWORK;
    return status;
}
