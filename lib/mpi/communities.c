/* The Louvain method, in the order of hierarchy/communities.c. Local moving and contraction are
 * distributed until a level is small. It is then gathered, and the serial code takes over. */
#include "mpi/communities.h"

#include "hierarchy/communities.h"
#include "hierarchy/louvain.h"
#include "hierarchy/tree.h"
#include "metrics/labels.h"
#include "mpi/large_communities.h"
#include "mpi/mesh.h"
#include "mpi/moves.h"

/* A level of cells with more links than this is not gathered for a merge tree. */
enum { TREE_LINKS = 1 << 20 };

static spectral_status louvain_across(pool *owner, const shard_level *level,
                                      const move_request *request, partition *out);

static spectral_status louvain_gathered(pool *owner, const shard_level *level,
                                        const move_request *request, partition *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    OWNED cell_graph *whole = NULL;
    const halo *map = &level->map;
    int32_t *group = pool_array(&scratch, map->total, sizeof *group);
    out->label = halo_global_indices(owner, map);
    spectral_status status =
        group && out->label ? level_allgather(level, &whole) : SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    if (!status)
        status = louvain(owner->ctx, whole, request, group, &count);
    if (status)
        return status;
    labels_compose(out->label, halo_size(map), group);
    return halo_open_on_root(owner, map->all, count, &out->ranges);
}

/* Merges the groups as `joined` says, and then runs local moving on the cells again. */
static spectral_status join_groups_across(pool *owner, const shard_level *level,
                                          const partition *joined, const move_request *request,
                                          partition *groups)
{
    spectral_status status =
        halo_compose(&groups->ranges, groups->label, halo_size(&level->map), joined->label);
    if (status)
        return status;
    groups->ranges = joined->ranges;
    status = move_across(level, request, groups);
    return status ? status : close_gaps_across(owner, &level->map, groups);
}

static spectral_status louvain_across(pool *owner, const shard_level *level,
                                      const move_request *request, partition *out)
{
    if (level->links <= GATHERED_LINKS)
        return louvain_gathered(owner, level, request, out);
    SCOPED pool scratch = scratch_open(owner->ctx);
    OWNED shard_level *coarser = NULL;
    partition joined;
    spectral_status status = gather_across(owner, level, request, out);
    if (status || 20 * out->ranges.total > 19 * level->map.total)
        return status;
    status = level_contract(level, out, &coarser);
    if (!status)
        status = louvain_across(&scratch, coarser, request, &joined);
    return status ? status : join_groups_across(owner, level, &joined, request, out);
}

/* Gives each vertex its community. `out` is the graph of the communities, on every rank. */
static spectral_status find_communities(const shard_level *vertices, const partition *fine,
                                        const shard_level *cells, uint64_t seed, int32_t *community,
                                        cell_graph **out)
{
    double resolution = 1;
    for (int round = 0;; round++) {
        SCOPED pool scratch = scratch_open(vertices->map.all->ctx);
        OWNED cell_graph *found = NULL;
        move_request request = at_resolution(vertices->cells, resolution, seed);
        partition joined;
        spectral_status status = louvain_across(&scratch, cells, &request, &joined);
        if (!status)
            status = level_allgather_groups(cells, &joined, &found);
        if (status)
            return status;
        if (refit_resolution(found, round, &resolution))
            continue;
        partition groups = {fine->ranges, community};
        memcpy(community, fine->label, (size_t)vertices->cells->count * sizeof *community);
        status = join_groups_across(&scratch, vertices, &joined, &request, &groups);
        return status ? status : level_allgather_groups(vertices, &groups, out);
    }
}

/* Merges the communities whose border is not significant. `out` is the graph of the result. */
static spectral_status merge_communities(const shard *part, cell_graph *communities, int32_t *group,
                                         cell_graph **out)
{
    spectral_context *ctx = part->map.all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *merged = pool_array(&scratch, communities->count, sizeof *merged);
    int64_t count = 0;
    spectral_status status = merged ? attach_sample(part, group, communities) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = merge_weak_borders(ctx, communities, merged, &count);
    if (status)
        return status;
    labels_compose(group, halo_size(&part->map), merged);
    return contract_cells(ctx, communities, merged, count, out);
}

/* The cells, split along the groups' borders. */
static spectral_status keep_cut_cells(const shard *part, const shard_level *vertices,
                                      const int32_t *cell, const int32_t *group, int64_t groups,
                                      grouping **out)
{
    const halo *map = &vertices->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    OWNED cell_graph *cells = NULL;
    OWNED grouping *made = NULL;
    partition cut;
    spectral_status status = intersect_across(&scratch, map, cell, group, groups, &cut);
    if (!status)
        status = level_allgather_groups(vertices, &cut, &cells);
    if (!status)
        status = attach_sample(part, cut.label, cells);
    if (!status)
        status = grouping_of_cells(scratch.ctx, cells, cut.label, halo_size(map), &made);
    if (!status)
        status = label_groups(map, &cut, group, made->group);
    if (status)
        return status;
    made->groups = groups;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

/* For points whose first cells are too many to gather: contracts them as a mesh instead. */
static spectral_status keep_mesh_cells(const shard *part, const shard_level *vertices,
                                       int64_t fewest, uint64_t seed, const int32_t *group,
                                       int64_t groups, grouping **out)
{
    SCOPED pool scratch = scratch_open(part->map.all->ctx);
    OWNED shard_level *coarsest = NULL;
    int32_t *cell = halo_global_indices(&scratch, &part->map);
    spectral_status status =
        cell ? contract_mesh(vertices, fewest, seed, cell, &coarsest) : SPECTRAL_ERR_MEMORY;
    return status ? status : keep_cut_cells(part, vertices, cell, group, groups, out);
}

spectral_status group_network_across(const shard *part, const shard_level *vertices, int64_t fewest,
                                     uint64_t seed, grouping **out)
{
    spectral_context *ctx = part->map.all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED shard_level *cells = NULL;
    OWNED cell_graph *communities = NULL;
    OWNED cell_graph *groups = NULL;
    int32_t *group = pool_array(&scratch, halo_size(&part->map), sizeof *group);
    move_request request = network_cell_moves(vertices->cells, seed);
    partition fine;
    spectral_status status =
        group ? gather_across(&scratch, vertices, &request, &fine) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = level_contract(vertices, &fine, &cells);
    if (!status)
        status = find_communities(vertices, &fine, cells, seed, group, &communities);
    if (!status)
        status = merge_communities(part, communities, group, &groups);
    if (!status)
        status = try_large_communities(part, vertices, seed, group, &groups);
    if (status)
        return status;
    if (cells->links <= TREE_LINKS && cells->map.total >= fewest)
        return keep_cut_cells(part, vertices, fine.label, group, groups->count, out);
    if (groups->count >= fewest)
        return grouping_of_cells(ctx, groups, group, halo_size(&part->map), out);
    return part->points ? keep_mesh_cells(part, vertices, fewest, seed, group, groups->count, out)
                        : SPECTRAL_OK;
}
