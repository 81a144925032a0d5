/* The stages of cluster/pipeline.c, in the same order. The ranks contract their rows into cells and
 * gather those. The serial code then decides on the gathered cells, and the ranks refine their own
 * rows. */
#include "mpi/pipeline.h"

#include "cluster/pipeline.h"
#include "hierarchy/refine.h"
#include "mpi/assign.h"
#include "mpi/cuts.h"
#include "mpi/kind.h"
#include "mpi/segmentation.h"
#include "mpi/strays.h"

typedef struct pipeline_run {
    pipeline_plan plan;
    const shard *part; /* with normalized weights, if the plan asks for them */
    const shard_level *vertices;
    pipeline_report *report;
    spectral_clustering *result;
} pipeline_run;

/* The hierarchy's vertices are the cells, cut along the clusters' borders. */
static spectral_status build_hierarchy(const pipeline_run *run, const segmentation *segments)
{
    const halo *map = &run->part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    OWNED cell_graph *finest = NULL;
    OWNED grouping *found = NULL;
    OWNED hierarchy *levels = NULL;
    spectral_clustering *result = run->result;
    partition pieces;
    stage_begin(scratch.ctx, "hierarchy");
    spectral_status status = intersect_across(&result->handle.pool, map, segments->kept->cell,
                                              result->labels, result->count, &pieces);
    if (status)
        return status;
    int64_t count = pieces.ranges.total;
    int32_t *cell = pool_array(&scratch, count, sizeof *cell);
    int32_t *label = pool_array(&scratch, count, sizeof *label);
    status = cell && label ? level_allgather_groups(run->vertices, &pieces, &finest)
                           : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = attach_sample(run->part, pieces.label, finest);
    if (!status)
        status = label_groups(map, &pieces, segments->kept->cell, cell);
    if (!status)
        status = label_groups(map, &pieces, result->labels, label);
    if (!status)
        status = grouping_of_cells(scratch.ctx, segments->kept->cells, cell, count, &found);
    if (!status)
        status = hierarchy_create(scratch.ctx, finest, found, label, result->count, &levels);
    result->levels = handle_hold(&result->handle, levels);
    result->vertices = pieces.label;
    return status;
}

/* `groups` is NULL if they have not been found yet. The hierarchy does not depend on their
 * count. */
static spectral_status add_hierarchy(const pipeline_run *run, const segmentation *groups)
{
    spectral_context *ctx = run->part->map.all->ctx;
    OWNED segmentation *own = NULL;
    count_request any = {SPECTRAL_AUTO, .least = 1};
    mute_begin(ctx);
    spectral_status status =
        groups ? SPECTRAL_OK
               : segment_groups_across(run->part, run->vertices, &any, run->plan.seed, &own);
    mute_end(ctx);
    return status ? status : build_hierarchy(run, groups ? groups : own);
}

/* `groups` is NULL if they were not needed, or were too large to gather. */
static spectral_status label_vertices(const pipeline_run *run, const segmentation *groups)
{
    OWNED segmentation *components = NULL;
    const shard *part = run->part;
    const pipeline_plan *plan = &run->plan;
    spectral_context *ctx = part->map.all->ctx;
    spectral_clustering *result = run->result;
    int64_t k = result->count;
    spectral_status status = SPECTRAL_OK;
    if (!groups || !needs_groups(plan, run->vertices->cells, k))
        status =
            segment_components_across(part, run->vertices, &(count_request){.k = k}, &components);
    if (status)
        return status;
    assignment task = {.segments = components ? components : groups,
                       .graph = part->ghosted,
                       .embedding = &plan->embedding,
                       .k = k,
                       .refine = plan->refine,
                       .keep_embedding = plan->keep_embedding,
                       .seed = plan->seed};
    warn_if_weak(ctx, plan, task.segments, k);
    status = needs_eigenvectors(task.segments, k)
                 ? assign_by_eigenvectors_across(part, &task, run->report, result)
                 : assign_by_cells_across(part, run->vertices, &task, run->report, result);
    if (!status && tries_normalized_cut(&task, run->vertices->cells->traits.kind))
        status = lower_normalized_cut_across(part, &task, result->labels);
    if (!status)
        status = fill_up_across(&part->map, result->labels, k);
    if (!status)
        status = halo_update(&part->map, result->labels, sizeof *result->labels);
    return status ? status : measure_agreement(ctx, part->own, result->labels, result->confidences);
}

static spectral_status label_layer(const pipeline_run *run, const segmentation *groups,
                                   int64_t layer)
{
    const halo *map = &run->part->map;
    spectral_context *ctx = map->all->ctx;
    OWNED spectral_clustering *one = NULL;
    OWNED pipeline_report *report = NULL;
    count_request counts = {.k = MIN(layer_count(run->result, layer), map->total)};
    spectral_status status = create_result(ctx, run->result->rows, &counts, &report, &one);
    pipeline_run alone = {run->plan, run->part, run->vertices, report, one};
    mute_begin(ctx);
    if (!status)
        status = label_vertices(&alone, groups);
    if (!status)
        status = label_strays_across(run->part, one);
    mute_end(ctx);
    if (!status)
        status = fill_up_across(map, one->labels, counts.k);
    if (!status)
        memcpy(layer_labels(run->result, layer), one->labels,
               (size_t)map->own * sizeof *one->labels);
    return status;
}

static spectral_status run_pipeline(const pipeline_run *run)
{
    OWNED segmentation *groups = NULL;
    team *all = run->part->map.all;
    const pipeline_plan *plan = &run->plan;
    const count_request *counts = &plan->counts;
    spectral_clustering *result = run->result;
    bool choosing = counts->k == SPECTRAL_AUTO;
    spectral_status status = SPECTRAL_OK;
    result->count = count_request_fewest(counts);
    if (choosing || needs_groups(plan, run->vertices->cells, count_request_greatest(counts)))
        status = segment_groups_across(run->part, run->vertices, counts, plan->seed, &groups);
    if (!status && choosing && groups)
        status = choose_count(all->ctx, plan, groups, run->report, &result->count);
    if (!status)
        status = team_broadcast(all, &result->count, sizeof result->count);
    if (!status)
        status = label_vertices(run, groups);
    if (!status && plan->keep_hierarchy)
        status = add_hierarchy(run, groups);
    if (!status)
        status = label_strays_across(run->part, result);
    for (int64_t layer = 1; !status && layer < result->layers; layer++)
        status = label_layer(run, groups, layer);
    return status;
}

static spectral_status note_cut_scores(const shard *part, const spectral_clustering *result)
{
    spectral_context *ctx = part->map.all->ctx;
    cut_scores scores = {0};
    stage_begin(ctx, "scores");
    spectral_status status =
        cut_scores_across(part, result->labels, result->count, &scores, &(double){0});
    note_number(ctx, "ncut", scores.normalized);
    note_number(ctx, "modularity", scores.modularity);
    note_number(ctx, "conductance", scores.conductance);
    return status;
}

spectral_status cluster_shard(const shard *part, const count_request *counts,
                              const spectral_options *options, spectral_clustering **out)
{
    spectral_context *ctx = part->map.all->ctx;
    OWNED shard *normalized = NULL;
    OWNED shard_level *vertices = NULL;
    OWNED spectral_clustering *result = NULL;
    OWNED pipeline_report *report = NULL;
    pipeline_plan plan = {part->own, part->points,
                          .counts = count_request_within(ctx, *counts, part->map.total)};
    graph_kind kind = KIND_MESH;
    note_shard(part);
    spectral_status status = shard_find_kind(part, &kind);
    if (!status)
        status = read_pipeline_options(ctx, kind, options, &plan);
    if (!status && plan.normalizes_weights)
        status = shard_normalize_weights(part, &normalized);
    const shard *used = normalized ? normalized : part;
    if (!status)
        status = level_of_vertices(used, kind, &vertices);
    if (!status)
        status = create_result(ctx, used->ghosted->n, &plan.counts, &report, &result);
    if (!status)
        status = run_pipeline(&(pipeline_run){plan, used, vertices, report, result});
    if (!status && option_int(ctx, options, SPECTRAL_OPT_SCORES))
        status = note_cut_scores(part, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}
