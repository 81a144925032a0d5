#include "mpi/cuts.h"

#include "mpi/eigen.h"
#include "mpi/kmeans.h"

spectral_status cut_scores_across(const shard *part, const int32_t *labels, int64_t k,
                                  cut_scores *scores, double *least_mass)
{
    team *all = part->map.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    const spectral_graph *graph = part->own;
    double *cut = pool_zeros(&scratch, 3 * k, sizeof *cut);
    const int32_t *extended =
        cut ? halo_extend(&scratch, &part->map, labels, sizeof *labels) : NULL;
    spectral_status status =
        extended ? graph_sum_cuts(all->ctx, graph, extended, k, cut) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    double *volume = cut + k;
    double *mass = volume + k;
    for (int64_t vertex = 0; vertex < graph->n; vertex++) {
        volume[labels[vertex]] += graph->degree[vertex];
        mass[labels[vertex]] += vertex_mass(graph, vertex);
    }
    status = team_allreduce(all, MPI_SUM, cut, 3 * k);
    score_cuts(graph, cut, volume, mass, k, scores);
    *least_mass = INFINITY;
    for (int64_t cluster = 0; cluster < k; cluster++)
        *least_mass = MIN(*least_mass, mass[cluster]);
    return status;
}

spectral_status lower_normalized_cut_across(const shard *part, const assignment *task,
                                            int32_t *labels)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    OWNED shard *core = NULL;
    OWNED solution *solved = NULL;
    OWNED spectral_kmeans *fit = NULL;
    embedding_plan plan = plan_normalized_cut(task->seed, task->k);
    int32_t *place = pool_copy(&scratch, labels, map->own, sizeof *place);
    int32_t *own = pool_array(&scratch, map->own, sizeof *own);
    if (!place || !own)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0, count = 0; vertex < map->own; vertex++)
        if (labels[vertex] >= 0)
            own[count++] = labels[vertex];
    mute_begin(scratch.ctx);
    spectral_status status = shard_subgraph(part, place, &core);
    if (!status)
        status = solve_across(core, &plan, task->k, true, &solved);
    if (!status && solved)
        status = label_solution_across(map->all, solved, &plan, task->k, &fit);
    mute_end(scratch.ctx);
    if (status || !fit)
        return status;
    cut_scores before = {0};
    cut_scores after = {0};
    double least_mass = 0;
    status = cut_scores_across(core, own, task->k, &before, &least_mass);
    if (!status)
        status = cut_scores_across(core, fit->labels, task->k, &after, &least_mass);
    if (status || is_tiny_cluster(core->own, least_mass, task->k) ||
        after.normalized >= before.normalized)
        return status;
    note_text(scratch.ctx, "refinement", "normalized cut");
    for (int64_t vertex = 0; vertex < map->own; vertex++)
        if (place[vertex] >= 0)
            labels[vertex] = fit->labels[place[vertex]];
    return SPECTRAL_OK;
}
