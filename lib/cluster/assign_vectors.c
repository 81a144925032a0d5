#include "cluster/assign.h"
#include "embed/labels.h"
#include "hierarchy/refine.h"

enum { SOFT_PASSES = 10 };
/* Refinement is skipped if k-means' inertia per unit row is below the first figure, so that little
 * would change, and a product with the graph takes longer than the second. */
static const double SMALL_INERTIA = 0.15;
static const double CHEAP_PRODUCT_NANOS = 5e6;
/* It is also skipped if vertices x clusters is above this. */
static const double MOST_MEMBERSHIPS = 1 << 26;
/* A cluster under this share of the mean mass is only a few outliers, although its cut is small. */
static const double TINY_SHARE = 0.01;
/* The Nyström extension of an eigenvector divides by 1 - λ, but by no less than this. */
static const double LEAST_SIMILARITY = 0.05;

spectral_status record_pairs(const assignment *task, const solution *solved,
                             pipeline_report *report)
{
    const spectral_eigenpairs *pairs = solved->pairs;
    spectral_status status = record_eigenvalues(report, pairs->values, pairs->count,
                                                needed_vectors(task->embedding, task->k));
    for (int64_t j = 0; !status && j < pairs->count; j++) {
        report->residuals[j] = pairs->residuals[j];
        if (laplacian_is_normalized(solved->laplacian))
            report->gain[j] = 1 / MAX(1 - pairs->values[j], LEAST_SIMILARITY);
    }
    report->unit_rows = task->embedding->unit_rows;
    return status;
}

bool is_worth_refining(const assignment *task, const spectral_graph *core, double inertia)
{
    return task->refine && task->segments->finest->traits.kind != KIND_MESH &&
           graph_takes_float(core) && (double)core->n * (double)task->k <= MOST_MEMBERSHIPS &&
           (graph_product_nanos(core) < CHEAP_PRODUCT_NANOS || inertia > SMALL_INERTIA);
}

/* Uses only the eigenvectors that k clusters need, since further ones may not have converged. */
static spectral_status measure_confidence(spectral_context *ctx, const assignment *task,
                                          const solution *solved, const int32_t *labels,
                                          double *confidence)
{
    OWNED spectral_matrix *embedding = NULL;
    embedding_plan plan = *task->embedding;
    plan.weighting = WEIGH_EQUALLY;
    int64_t columns = MIN(needed_vectors(&plan, task->k), solved->pairs->count);
    spectral_status status =
        embed_vertices(ctx, solved, &plan, task->k, columns, plan.unit_rows, &embedding);
    return status ? status : measure_margins(ctx, embedding, labels, task->k, confidence);
}

/* A sparse graph's confidences come later, from its edges. */
static spectral_status label_core(spectral_context *ctx, const assignment *task,
                                  const spectral_graph *core, const solution *solved,
                                  const spectral_matrix *embedding, int32_t *labels,
                                  double *confidence)
{
    double inertia = 0;
    spectral_status status =
        label_embedding(ctx, embedding, task->embedding, task->k, labels, &inertia);
    if (status)
        return status;
    if (!is_worth_refining(task, core, inertia))
        return core->edges.start ? SPECTRAL_OK
                                 : measure_confidence(ctx, task, solved, labels, confidence);
    graph_kind kind = task->segments->finest->traits.kind;
    stage_begin(ctx, "refinement");
    note_text(ctx, "refinement",
              kind == KIND_DOCUMENTS ? "spherical k-means" : "planted partition");
    return refine_softly(ctx, core, kind, task->k, SOFT_PASSES, labels,
                         core->edges.start ? NULL : confidence);
}

/* Labels the vertices by their components, of which there are at least k. */
spectral_status label_components(pool *scratch, const assignment *task, spectral_clustering *result)
{
    const grouping *kept = task->segments->kept;
    int32_t *cell_labels = pool_array(scratch, kept->cells->count, sizeof *cell_labels);
    if (!cell_labels)
        return SPECTRAL_ERR_MEMORY;
    merge_tree_cut(task->segments->tree, task->k, cell_labels);
    for (int64_t vertex = 0; vertex < kept->items; vertex++) {
        result->labels[vertex] = kept->cell[vertex] < 0 ? -1 : cell_labels[kept->cell[vertex]];
        result->confidences[vertex] = 1;
    }
    return SPECTRAL_OK;
}

/* Moves the results from the core's numbering to the full graph's. Strays get the label -1. */
void expand_core_results(const int32_t *place, spectral_clustering *result)
{
    for (int64_t vertex = result->rows - 1; vertex >= 0; vertex--) {
        result->labels[vertex] = place[vertex] < 0 ? -1 : result->labels[place[vertex]];
        result->confidences[vertex] = place[vertex] < 0 ? 0 : result->confidences[place[vertex]];
    }
}

spectral_status assign_by_eigenvectors(spectral_context *ctx, const assignment *task,
                                       pipeline_report *report, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *core = NULL;
    OWNED solution *solved = NULL;
    OWNED spectral_matrix *embedding = NULL;
    OWNED spectral_matrix *placed = NULL;
    bool is_preset = option_is_set(&task->embedding->options, SPECTRAL_OPT_PRESET);
    bool by_components = task->k <= (is_preset ? 1 : task->segments->components);
    if (by_components && !task->keep_embedding)
        return label_components(&scratch, task, result);

    int32_t *place = NULL;
    spectral_status status =
        graph_without_strays(&scratch, task->graph, task->segments->kept, &place, &core);
    if (!status)
        status = solve_for_labels(ctx, core, task->embedding, task->k, &solved);
    if (!status)
        status = record_pairs(task, solved, report);
    if (!status)
        status = embed_for_labels(ctx, solved, task->embedding, task->k, &embedding);
    if (!status)
        status = by_components ? label_components(&scratch, task, result)
                               : label_core(ctx, task, core, solved, embedding, result->labels,
                                            result->confidences);
    if (!status && place && !by_components)
        expand_core_results(place, result);
    if (!status && task->keep_embedding)
        status = matrix_spread_rows(ctx, embedding, place, result->rows, &placed);
    result->embedding = handle_hold(&result->handle, placed);
    return status;
}

bool is_tiny_cluster(const spectral_graph *graph, double mass, int64_t k)
{
    return mass < TINY_SHARE * graph->total_mass / (double)k;
}

static spectral_status has_tiny_cluster(pool *scratch, const spectral_graph *graph,
                                        const int32_t *labels, int64_t k, bool *tiny)
{
    double *mass = pool_zeros(scratch, k, sizeof *mass);
    if (!mass)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        mass[labels[vertex]] += vertex_mass(graph, vertex);
    for (int64_t cluster = 0; cluster < k; cluster++)
        *tiny |= is_tiny_cluster(graph, mass[cluster], k);
    return SPECTRAL_OK;
}

spectral_status lower_normalized_cut(spectral_context *ctx, const assignment *task, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *core = NULL;
    OWNED solution *solved = NULL;
    OWNED spectral_matrix *embedding = NULL;
    embedding_plan plan = plan_normalized_cut(task->seed, task->k);
    int32_t *place = NULL;
    int32_t *own = pool_array(&scratch, task->graph->n, sizeof *own);
    int32_t *other = pool_array(&scratch, task->graph->n, sizeof *other);
    if (!own || !other)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0, count = 0; vertex < task->graph->n; vertex++)
        if (labels[vertex] >= 0)
            own[count++] = labels[vertex];
    cut_scores before = {0};
    cut_scores after = {0};
    bool tiny = false;
    mute_begin(ctx);
    spectral_status status =
        graph_without_strays(&scratch, task->graph, task->segments->kept, &place, &core);
    if (!status)
        status = solve_for_labels(ctx, core, &plan, task->k, &solved);
    if (!status)
        status = embed_for_labels(ctx, solved, &plan, task->k, &embedding);
    if (!status)
        status = label_embedding(ctx, embedding, &plan, task->k, other, &(double){0});
    mute_end(ctx);
    if (!status)
        status = has_tiny_cluster(&scratch, core, other, task->k, &tiny);
    if (!status)
        status = graph_cut_scores(ctx, core, own, task->k, &before);
    if (!status)
        status = graph_cut_scores(ctx, core, other, task->k, &after);
    if (status || tiny || after.normalized >= before.normalized)
        return status;
    note_text(ctx, "refinement", "normalized cut");
    for (int64_t vertex = 0, count = 0; vertex < task->graph->n; vertex++)
        if (labels[vertex] >= 0)
            labels[vertex] = other[count++];
    return SPECTRAL_OK;
}
