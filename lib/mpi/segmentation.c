#include "mpi/segmentation.h"

#include "metrics/labels.h"
#include "mpi/communities.h"
#include "mpi/mesh.h"

/* Groups a gathered level with the serial code. `cell` is each vertex's cell in that level, with
 * ghosts. */
static spectral_status group_gathered(const shard_level *vertices, const cell_graph *joined,
                                      const int32_t *cell, int64_t fewest, uint64_t seed,
                                      grouping **out)
{
    spectral_context *ctx = vertices->map.all->ctx;
    OWNED grouping *found = NULL;
    OWNED grouping *made = NULL;
    spectral_status status = !is_well_mixed(&joined->traits)
                                 ? group_mesh(ctx, joined, fewest, seed, &found)
                                 : group_network(ctx, joined, fewest, seed, &found);
    if (!status)
        status = grouping_of_cells(ctx, found->cells, cell, vertices->cells->count, &made);
    if (status)
        return status;
    labels_compose(made->cell, made->items, found->cell);
    memcpy(made->group, found->group, (size_t)found->cells->count * sizeof *made->group);
    made->groups = found->groups;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

static spectral_status group_small_graph(const shard *part, const shard_level *vertices,
                                         int64_t fewest, uint64_t seed, grouping **out)
{
    SCOPED pool scratch = scratch_open(part->map.all->ctx);
    OWNED spectral_graph *whole = NULL;
    OWNED cell_graph *joined = NULL;
    const int32_t *cell = halo_global_indices(&scratch, &part->map);
    spectral_status status = cell ? shard_allgather(part, &whole) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = cells_of_vertices(scratch.ctx, whole, vertices->cells->traits.kind, &joined);
    return status ? status : group_gathered(vertices, joined, cell, fewest, seed, out);
}

static spectral_status group_mesh_across(const shard *part, const shard_level *vertices,
                                         int64_t fewest, uint64_t seed, grouping **out)
{
    SCOPED pool scratch = scratch_open(part->map.all->ctx);
    OWNED shard_level *coarsest = NULL;
    OWNED cell_graph *joined = NULL;
    int32_t *cell = halo_global_indices(&scratch, &part->map);
    spectral_status status =
        cell ? contract_mesh(vertices, fewest, seed, cell, &coarsest) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = level_allgather(coarsest, &joined);
    if (!status)
        status = attach_sample(part, cell, joined);
    return status ? status : group_gathered(vertices, joined, cell, fewest, seed, out);
}

spectral_status segment_groups_across(const shard *part, const shard_level *vertices,
                                      const count_request *counts, uint64_t seed,
                                      segmentation **out)
{
    spectral_context *ctx = part->map.all->ctx;
    OWNED grouping *found = NULL;
    int64_t fewest = count_request_fewest(counts);
    spectral_status status = SPECTRAL_OK;
    stage_begin(ctx, "cells");
    if (!part->points && part->entries <= GATHERED_LINKS)
        status = group_small_graph(part, vertices, fewest, seed, &found);
    else if (!is_well_mixed(&vertices->cells->traits))
        status = group_mesh_across(part, vertices, fewest, seed, &found);
    else
        status = group_network_across(part, vertices, fewest, seed, &found);
    if (status || !found)
        return status;
    stage_begin(ctx, "tree");
    return segmentation_create(ctx, vertices->cells, found, false, counts, out);
}

spectral_status segment_components_across(const shard *part, const shard_level *vertices,
                                          const count_request *counts, segmentation **out)
{
    team *all = part->map.all;
    OWNED cell_graph *cells = NULL;
    OWNED grouping *found = NULL;
    spectral_status status = allgather_components(part, vertices, &cells);
    if (!status)
        status = grouping_of_cells(all->ctx, cells, part->own->component, part->ghosted->n, &found);
    return status ? status
                  : segmentation_create(all->ctx, vertices->cells, found, true, counts, out);
}
