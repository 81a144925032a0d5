#include "mpi/large_communities.h"

#include "hierarchy/communities.h"
#include "mpi/eigen.h"
#include "mpi/kmeans.h"
#include "mpi/refine.h"

/* If the solver breaks down, the labels stay as they are. */
static spectral_status label_by_eigenvectors(const shard *part, uint64_t seed, int32_t *labels)
{
    team *all = part->map.all;
    OWNED solution *solved = NULL;
    OWNED spectral_kmeans *fit = NULL;
    embedding_plan plan = plan_trial(KIND_NETWORK, seed);
    spectral_status status = solve_across(part, &plan, LARGE_COMMUNITIES, true, &solved);
    if (status || !solved)
        return status;
    int64_t count = count_before_gap(solved->pairs);
    status = team_broadcast(all, &count, sizeof count);
    if (!status)
        status = label_solution_across(all, solved, &plan, count, &fit);
    if (status)
        return status;
    memcpy(labels, fit->labels, (size_t)part->map.own * sizeof *labels);
    return refine_softly_across(part, count, labels);
}

/* The vertices of the largest component get new groups, from `first` on. */
static spectral_status regroup_largest(const shard *part, const cell_graph *components,
                                       uint64_t seed, int64_t first, int32_t *group)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    OWNED shard *largest = NULL;
    int32_t *place = pool_array(&scratch, map->own, sizeof *place);
    int32_t *labels = pool_zeros(&scratch, map->own, sizeof *labels);
    if (!place || !labels)
        return SPECTRAL_ERR_MEMORY;
    int64_t best = 0;
    for (int64_t c = 1; c < components->count; c++)
        best = components->cells[c].size > components->cells[best].size ? c : best;
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        place[vertex] = part->own->component[vertex] == best ? 0 : -1;
    spectral_status status = shard_subgraph(part, place, &largest);
    mute_begin(scratch.ctx);
    if (!status)
        status = label_by_eigenvectors(largest, seed, labels);
    mute_end(scratch.ctx);
    if (status)
        return status;
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        if (place[vertex] >= 0)
            group[vertex] = (int32_t)first + labels[place[vertex]];
    return halo_update(map, group, sizeof *group);
}

spectral_status try_large_communities(const shard *part, const shard_level *vertices, uint64_t seed,
                                      int32_t *group, cell_graph **groups)
{
    const halo *map = &part->map;
    if (!saves_little(&vertices->cells->traits, describe_communities(*groups)))
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    OWNED cell_graph *components = NULL;
    OWNED cell_graph *communities = NULL;
    int64_t count = (*groups)->count;
    partition large = {.label = pool_copy(&scratch, group, halo_size(map), sizeof *group)};
    spectral_status status =
        large.label ? allgather_components(part, vertices, &components) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = regroup_largest(part, components, seed, count, large.label);
    /* The spare eigenvectors may show more communities than were looked for. */
    embedding_plan plan = plan_trial(KIND_NETWORK, seed);
    count += used_vectors(&plan, LARGE_COMMUNITIES);
    if (!status)
        status = halo_open_on_root(&scratch, map->all, count, &large.ranges);
    if (!status)
        status = close_gaps_across(&scratch, map, &large);
    if (!status)
        status = level_allgather_groups(vertices, &large, &communities);
    if (status)
        return status;
    grouping_choice choice =
        choose_grouping(describe_communities(*groups), describe_communities(communities),
                        describe_communities(components));
    if (choice == KEEP_LOUVAIN)
        return SPECTRAL_OK;
    memcpy(group, choice == TAKE_LARGE ? large.label : part->own->component,
           (size_t)halo_size(map) * sizeof *group);
    handle_release(*groups);
    *groups = handle_retain(choice == TAKE_LARGE ? communities : components);
    return SPECTRAL_OK;
}
