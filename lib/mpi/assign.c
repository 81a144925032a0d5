#include "mpi/assign.h"

#include "embed/labels.h"
#include "hierarchy/mixture.h"
#include "metrics/labels.h"
#include "mpi/eigen.h"
#include "mpi/kmeans.h"
#include "mpi/moves.h"
#include "mpi/refine.h"

static spectral_status refine_by_moves(const shard_level *vertices, const assignment *task,
                                       int32_t *labels)
{
    const halo *map = &vertices->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    const int32_t *before = pool_copy(&scratch, labels, map->own, sizeof *labels);
    if (!before)
        return SPECTRAL_ERR_MEMORY;
    move_request request = refining_moves(&vertices->cells->traits, task->seed);
    /* A rank cannot tell whether its last member of a cluster is the last one anywhere. So clusters
     * may empty, and are restored below. */
    request.keeps_groups = false;
    partition clusters = {.label = labels};
    spectral_status status = halo_open_on_root(&scratch, map->all, task->k, &clusters.ranges);
    if (!status)
        status = move_across(vertices, &request, &clusters);
    return status ? status : restore_lost_across(map, labels, before, task->k);
}

static spectral_status refine_labels(const shard *part, const shard_level *vertices,
                                     const assignment *task, const int32_t *cell_labels,
                                     int32_t *labels)
{
    spectral_context *ctx = part->map.all->ctx;
    OWNED mixture *model = NULL;
    const cell_graph *cells = task->segments->kept->cells;
    stage_begin(ctx, "refinement");
    spectral_status status = fit_refining_mixture(ctx, cells, cell_labels, task->k, &model);
    double fits = model != NULL;
    if (!status)
        status = team_allreduce(part->map.all, MPI_MIN, &fits, 1);
    if (status)
        return status;
    if (fits > 0) {
        note_text(ctx, "refinement", "Gaussian mixture");
        return mixture_assign(ctx, model, &(geometry){.points = part->points}, part->map.own,
                              labels);
    }
    bool softly = refines_softly(&cells->traits, task->k);
    note_text(ctx, "refinement", softly ? "planted partition" : "local moves");
    return softly ? refine_softly_across(part, task->k, labels)
                  : refine_by_moves(vertices, task, labels);
}

/* The embedding is smoothed along the edges, except at vertices of degree 0. Ghosts get that degree
 * here, which keeps them fixed. */
static spectral_status describe_own_spectrum(const shard *part, assignment task,
                                             pipeline_report *report, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(part->map.all->ctx);
    spectral_graph fixed_ghosts = {0};
    handle_copy_fields(&fixed_ghosts, part->ghosted, sizeof fixed_ghosts);
    double *degree = pool_zeros(&scratch, part->ghosted->n, sizeof *degree);
    if (!degree)
        return SPECTRAL_ERR_MEMORY;
    fixed_ghosts.degree = memcpy(degree, part->own->degree, (size_t)part->own->n * sizeof *degree);
    task.graph = &fixed_ghosts;
    return describe_spectrum(scratch.ctx, &task, report, result);
}

spectral_status assign_by_cells_across(const shard *part, const shard_level *vertices,
                                       const assignment *task, pipeline_report *report,
                                       spectral_clustering *result)
{
    spectral_context *ctx = part->map.all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const grouping *kept = task->segments->kept;
    int32_t *cell_labels = pool_array(&scratch, kept->cells->count, sizeof *cell_labels);
    if (!cell_labels)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "labels");
    note_number(ctx, "cells", (double)kept->cells->count);
    spectral_status status =
        label_cells(ctx, task->segments, task->k, &task->embedding->options, cell_labels);
    if (!status)
        status = team_broadcast(part->map.all, cell_labels,
                                kept->cells->count * (int64_t)sizeof *cell_labels);
    if (status)
        return status;
    memcpy(result->labels, kept->cell, (size_t)kept->items * sizeof *result->labels);
    labels_compose(result->labels, kept->items, cell_labels);
    if (task->refine && task->k > 1)
        status = refine_labels(part, vertices, task, cell_labels, result->labels);
    return status ? status : describe_own_spectrum(part, *task, report, result);
}

static spectral_status label_core(const shard *core, const assignment *task,
                                  const spectral_matrix *embedding, int32_t *labels)
{
    spectral_context *ctx = core->map.all->ctx;
    OWNED spectral_kmeans *fit = NULL;
    kmeans_request request =
        kmeans_request_from(ctx, embedding, task->k, &task->embedding->options);
    spectral_status status = kmeans_across(core->map.all, &request, &fit);
    if (status)
        return status;
    memcpy(labels, fit->labels, (size_t)embedding->rows * sizeof *labels);
    /* is_worth_refining() reads only the graph's totals. */
    spectral_graph whole = {0};
    handle_copy_fields(&whole, core->own, sizeof whole);
    whole.n = core->map.total;
    if (!is_worth_refining(task, &whole, fit->inertia / whole.total_mass))
        return SPECTRAL_OK;
    stage_begin(ctx, "refinement");
    note_text(ctx, "refinement", "planted partition");
    return refine_softly_across(core, task->k, labels);
}

spectral_status assign_by_eigenvectors_across(const shard *part, const assignment *task,
                                              pipeline_report *report, spectral_clustering *result)
{
    spectral_context *ctx = part->map.all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED shard *core = NULL;
    OWNED solution *solved = NULL;
    OWNED spectral_matrix *embedding = NULL;
    OWNED spectral_matrix *placed = NULL;
    bool by_components = task->k <= task->segments->components;
    if (by_components && !task->keep_embedding)
        return label_components(&scratch, task, result);

    int32_t *place = pool_copy(&scratch, task->segments->kept->cell, result->rows, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    memset(place + part->map.own, -1, (size_t)part->map.ghosts * sizeof *place);
    spectral_status status = shard_subgraph(part, place, &core);
    if (!status)
        status = solve_across(core, task->embedding, task->k, false, &solved);
    if (!status)
        status = record_pairs(task, solved, report);
    if (!status)
        status = embed_for_labels(ctx, solved, task->embedding, task->k, &embedding);
    if (!status)
        status = by_components ? label_components(&scratch, task, result)
                               : label_core(core, task, embedding, result->labels);
    if (!status && !by_components)
        expand_core_results(place, result);
    if (!status && task->keep_embedding)
        status = matrix_spread_rows(ctx, embedding, place, result->rows, &placed);
    result->embedding = handle_hold(&result->handle, placed);
    return status;
}
