#include "cluster/assign.h"
#include "hierarchy/gaussian.h"
#include "hierarchy/mixture.h"
#include "hierarchy/moves.h"
#include "hierarchy/refine.h"
#include "hierarchy/split.h"
#include "metrics/geometry.h"
#include "metrics/labels.h"

enum {
    MAJORITY_PASSES = 5,
    SOFT_PASSES = 10,
    MOST_SOFT_CLUSTERS = 128,
    SMOOTHING_STEPS = 2,
    MOST_MIXTURE_COMPONENTS = 5
};
/* How far the data may diverge from a Gaussian mixture, if that is to refine the borders or to set
 * the count. */
static const double REFINING_TOLERANCE = 0.3;
static const double COUNTING_TOLERANCE = 0.1;
/* A mixture must raise the log-likelihood by this many nats a point. Fitting a single skewed or
 * heavy-tailed cluster gains less. */
static const double LEAST_MIXTURE_GAIN = 0.4;
/* Soft memberships are kept for at most this many vertices x clusters. */
static const double MOST_MEMBERSHIPS = 1 << 22;

spectral_status record_eigenvalues(pipeline_report *report, const double *values, int64_t columns,
                                   int64_t k)
{
    pool *owner = &report->handle.pool;
    report->count = MIN(k + 1, columns);
    report->eigenvalues = pool_copy(owner, values, columns, sizeof *values);
    report->residuals = pool_zeros(owner, columns, sizeof(double));
    report->gain = pool_array(owner, columns, sizeof(double));
    for (int64_t j = 0; report->gain && j < columns; j++)
        report->gain[j] = 1;
    return report->eigenvalues && report->residuals && report->gain ? SPECTRAL_OK
                                                                    : SPECTRAL_ERR_MEMORY;
}

spectral_status label_cells(spectral_context *ctx, const segmentation *segments, int64_t k,
                            const spectral_options *options, int32_t *labels)
{
    const merge_tree *tree = segments->tree;
    int64_t groups = segments->kept->groups;
    bool splits = k > groups && k - groups <= MOST_SPLITS && k < tree->leaves;
    if (splits)
        return split_blocks(ctx, segments->kept->cells, tree, groups, k, options, labels);
    merge_tree_cut(tree, MIN(k, tree->leaves), labels);
    return SPECTRAL_OK;
}

spectral_status count_by_mixture(spectral_context *ctx, const segmentation *segments,
                                 const spectral_options *options, int64_t *count)
{
    SCOPED pool scratch = scratch_open(ctx);
    const cell_graph *cells = segments->kept->cells;
    int32_t *labels = pool_array(&scratch, cells->count, sizeof *labels);
    spectral_status status = labels ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    double best = LEAST_MIXTURE_GAIN;
    *count = 1;
    for (int64_t k = 2;
         !status && suits_gaussians(cells) && k <= MIN(MOST_MIXTURE_COMPONENTS, cells->count);
         k++) {
        OWNED mixture *model = NULL;
        status = label_cells(ctx, segments, k, options, labels);
        if (!status)
            status = mixture_fit(ctx, cells, labels, k, COUNTING_TOLERANCE, &model);
        if (model && mixture_score(model) > best) {
            best = mixture_score(model);
            *count = mixture_tiles_one_shape(model) ? 1 : k;
        }
    }
    return status;
}

spectral_status fit_refining_mixture(spectral_context *ctx, const cell_graph *cells,
                                     const int32_t *cell_labels, int64_t k, mixture **out)
{
    return mixture_fit(ctx, cells, cell_labels, k, REFINING_TOLERANCE, out);
}

bool refines_softly(const graph_traits *traits, int64_t k)
{
    return is_well_mixed(traits) && k <= MOST_SOFT_CLUSTERS &&
           traits->vertices * (double)k <= MOST_MEMBERSHIPS;
}

move_request refining_moves(const graph_traits *traits, uint64_t seed)
{
    bool network = is_well_mixed(traits);
    return (move_request){network ? 1 / traits->volume : 0, network, MAJORITY_PASSES,
                          .keeps_groups = true, .seed = seed};
}

static spectral_status refine_labels(spectral_context *ctx, const assignment *task,
                                     const int32_t *cell_labels, int32_t *labels)
{
    OWNED mixture *model = NULL;
    const spectral_graph *graph = task->graph;
    const cell_graph *cells = task->segments->kept->cells;
    stage_begin(ctx, "refinement");
    spectral_status status = fit_refining_mixture(ctx, cells, cell_labels, task->k, &model);
    if (status)
        return status;
    bool softly = refines_softly(&cells->traits, task->k);
    note_text(ctx, "refinement",
              model    ? "Gaussian mixture"
              : softly ? "planted partition"
                       : "local moves");
    if (model)
        return mixture_assign(ctx, model, graph->geometry, graph->n, labels);
    if (softly)
        return refine_softly(ctx, graph, KIND_NETWORK, task->k, SOFT_PASSES, labels, NULL);
    move_request request = refining_moves(&cells->traits, task->seed);
    return move_cells(ctx, task->segments->finest, &request, labels, task->k);
}

/* Embeds the vertices: each gets its cell's coordinates, which are then smoothed by a few
 * random-walk steps. */
static spectral_status embed_by_cells(spectral_context *ctx, const assignment *task,
                                      const spectral_matrix *of_cells, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = task->graph;
    spectral_type type = graph_takes_float(graph) ? SPECTRAL_FLOAT32 : SPECTRAL_FLOAT64;
    block rows = block_allocate(&scratch, graph->n, of_cells->columns, type);
    block sums = block_allocate(&scratch, graph->n, of_cells->columns, type);
    if (!rows.values || !sums.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t vertex = 0; !status && vertex < graph->n; status = checkpoint_at(ctx, vertex++))
        if (task->segments->kept->cell[vertex] >= 0)
            matrix_read_row(of_cells, task->segments->kept->cell[vertex], type,
                            block_row(&rows, vertex));
    for (int step = 0; !status && step < SMOOTHING_STEPS; step++) {
        status = graph_multiply(ctx, graph, &rows, &sums);
        for (int64_t vertex = 0; !status && vertex < graph->n;
             status = checkpoint_at(ctx, vertex++))
            for (int64_t j = 0; graph->degree[vertex] > 0 && j < of_cells->columns; j++)
                real_put(block_row(&rows, vertex), type, j,
                         real_at(block_row(&sums, vertex), type, j) / graph->degree[vertex]);
    }
    OWNED spectral_matrix *smooth = NULL;
    if (!status)
        status = block_to_matrix(ctx, &rows, of_cells->columns, &smooth);
    return status ? status : matrix_unit_rows(ctx, smooth, NULL, smooth->rows, type, out);
}

static spectral_status keep_cell_embedding(spectral_context *ctx, const grouping *kept,
                                           const spectral_matrix *of_cells, pipeline_report *report)
{
    OWNED spectral_matrix *unit = NULL;
    report->vertex_cell = pool_copy(&report->handle.pool, kept->cell, kept->items, sizeof(int32_t));
    if (!report->vertex_cell)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        matrix_unit_rows(ctx, of_cells, NULL, of_cells->rows, of_cells->type, &unit);
    report->cell_embedding = handle_hold(&report->handle, unit);
    return status;
}

spectral_status describe_spectrum(spectral_context *ctx, const assignment *task,
                                  pipeline_report *report, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *embedding = NULL;
    cell_spectrum spectrum = {0};
    stage_begin(ctx, "eigenvalues");
    note_text(ctx, "eigenvalues_of", "cells");
    spectral_status status =
        find_cell_spectrum(&scratch, task->segments->kept->cells, task->segments->tree, task->k,
                           task->keep_embedding, &spectrum);
    OWNED spectral_matrix *of_cells = spectrum.vectors;
    if (!status)
        status =
            record_eigenvalues(report, spectrum.values, spectrum.count, MIN(task->k, MOST_SPLITS));
    if (!status && of_cells && task->embeds_cells)
        status = keep_cell_embedding(ctx, task->segments->kept, of_cells, report);
    else if (!status && of_cells)
        status = embed_by_cells(ctx, task, of_cells, &embedding);
    report->unit_rows = true;
    result->embedding = handle_hold(&result->handle, embedding);
    return status;
}

spectral_status assign_by_cells(spectral_context *ctx, const assignment *task,
                                pipeline_report *report, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    const grouping *kept = task->segments->kept;
    int32_t *cell_labels = pool_array(&scratch, kept->cells->count, sizeof *cell_labels);
    if (!cell_labels)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "labels");
    note_number(ctx, "cells", (double)kept->cells->count);
    spectral_status status =
        label_cells(ctx, task->segments, task->k, &task->embedding->options, cell_labels);
    if (status)
        return status;
    for (int64_t vertex = 0; vertex < kept->items; vertex++)
        result->labels[vertex] = kept->cell[vertex] < 0 ? -1 : cell_labels[kept->cell[vertex]];
    if (task->refine && task->k > 1)
        status = refine_labels(ctx, task, cell_labels, result->labels);
    return status ? status : describe_spectrum(ctx, task, report, result);
}
