#include "mpi/mesh.h"

#include "hierarchy/cells.h"
#include "mpi/moves.h"

/* With at most this many ghosts for each cell, each rank finds a mesh's cells without
 * communication. */
static const double THIN_BORDER = 0.1;

static spectral_status find_mesh_cells(pool *owner, const shard_level *level,
                                       const move_request *request, partition *out)
{
    double ghosts = (double)level->map.ghosts;
    spectral_status status = team_allreduce(level->map.all, MPI_SUM, &ghosts, 1);
    if (status)
        return status;
    bool thin = ghosts <= THIN_BORDER * (double)level->map.total;
    return (thin ? gather_within : gather_across)(owner, level, request, out);
}

spectral_status contract_mesh(const shard_level *vertices, int64_t fewest, uint64_t seed,
                              int32_t *cell, shard_level **out)
{
    OWNED shard_level *level = handle_retain(vertices);
    const graph_traits *traits = &vertices->cells->traits;
    double least_resolution = mesh_cell_moves(0, seed).resolution / traits->vertices;
    for (int depth = 0; !depth || cells_are_too_many(traits, level->map.total, level->links);
         depth++) {
        SCOPED pool scratch = scratch_open(vertices->map.all->ctx);
        OWNED shard_level *coarser = NULL;
        move_request request = mesh_cell_moves(depth, seed);
        if (request.resolution <= least_resolution)
            break;
        partition groups;
        spectral_status status = find_mesh_cells(&scratch, level, &request, &groups);
        if (status)
            return status;
        if (groups.ranges.total < fewest)
            break;
        status = level_contract(level, &groups, &coarser);
        if (!status)
            status = halo_compose(&level->map, cell, vertices->cells->count, groups.label);
        if (status)
            return status;
        SWAP(level, coarser);
    }
    if (level == vertices)
        return level_contract(vertices, &(partition){vertices->map, cell}, out);
    *out = handle_retain(level);
    return SPECTRAL_OK;
}
