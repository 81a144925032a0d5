/* graph → cells → groups → merge tree → count → labels → refinement → strays
 *
 * Labels usually come from the cells, at a cost that hardly depends on k. They come from the full
 * graph's eigenvectors in three cases: an option asks for those; the graph is not sparse; or it is
 * a network and k is small, since a network's cells cross its true borders too often. */
#include "cluster/pipeline.h"

#include "cluster/assign.h"
#include "hierarchy/refine.h"
#include "metrics/labels.h"

#include <spectral/kmeans.h>

/* A network is labelled from its eigenvectors for up to FEW_CLUSTERS clusters. If it also has over
 * MANY_EDGES edges and k is given, the search for groups is skipped. */
enum { FEW_CLUSTERS = 48, MANY_EDGES = 1 << 18 };

spectral_status read_pipeline_options(spectral_context *ctx, graph_kind kind,
                                      const spectral_options *options, pipeline_plan *plan)
{
    spectral_status status = plan_embedding(ctx, kind, true, options, &plan->embedding);
    if (status)
        return status;
    note_text(ctx, "graph_kind",
              kind == KIND_MESH      ? "mesh"
              : kind == KIND_NETWORK ? "network"
                                     : "documents");
    plan->seed = option_seed(ctx, options);
    plan->is_preset = option_is_set(options, SPECTRAL_OPT_PRESET);
    plan->exact = options_ask_eigenvectors(ctx, options);
    plan->refine = option_int(ctx, options, SPECTRAL_OPT_REFINE) && !plan->is_preset &&
                   !plan->embedding.by_pivots && plan->embedding.weighting != WEIGH_BY_KERNEL;
    /* Whether k-means runs depends on the data, so mark its option as used either way. */
    option_int(ctx, options, SPECTRAL_OPT_RESTARTS);
    plan->keep_embedding = option_int(ctx, options, SPECTRAL_OPT_KEEP_EMBEDDING);
    plan->keep_model = option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL);
    plan->keep_hierarchy = option_int(ctx, options, SPECTRAL_OPT_KEEP_HIERARCHY);

    /* The models of a network count edges. Normalize its weights, so that a community with heavier
     * edges does not dominate. */
    plan->normalizes_weights = kind == KIND_NETWORK && plan->given->edges.values && !plan->exact;
    return SPECTRAL_OK;
}

/* Resolves the options, and makes the finest level of cells. */
static spectral_status plan_pipeline(spectral_context *ctx, const spectral_options *options,
                                     pipeline_plan *plan, cell_graph **vertices)
{
    OWNED spectral_graph *normalized = NULL;
    const spectral_graph *graph = plan->given;
    graph_kind kind = KIND_MESH;
    spectral_status status = graph_find_kind(ctx, graph, &kind);
    if (!status)
        status = read_pipeline_options(ctx, kind, options, plan);
    if (!status && plan->normalizes_weights)
        status = graph_normalize_weights(ctx, graph, &normalized);
    return status ? status
                  : cells_of_vertices(ctx, normalized ? normalized : graph, kind, vertices);
}

bool needs_groups(const pipeline_plan *plan, const cell_graph *vertices, int64_t k)
{
    if (plan->exact || !vertices->links.start)
        return false;
    return vertices->traits.kind == KIND_MESH || k > FEW_CLUSTERS ||
           vertices->traits.entries <= 2 * (int64_t)MANY_EDGES;
}

bool needs_eigenvectors(const segmentation *segments, int64_t k)
{
    return segments->components_only ||
           (segments->finest->traits.kind == KIND_NETWORK && k <= FEW_CLUSTERS &&
            k > segments->components && k != segments->kept->groups);
}

/* A mesh without coordinates can only be judged by its cuts. */
bool tries_normalized_cut(const assignment *task, graph_kind kind)
{
    return task->refine && !task->segments->components_only && kind == KIND_MESH &&
           !task->graph->geometry && task->k > task->segments->components &&
           task->k <= FEW_CLUSTERS;
}

void warn_if_weak(spectral_context *ctx, const pipeline_plan *plan, const segmentation *segments,
                  int64_t k)
{
    if (!plan->is_preset && k > 1 && segments->components > k)
        warn(ctx,
             "the graph has %" PRId64 " separate parts for %" PRId64
             " clusters, so its grouping of "
             "them is arbitrary; they were joined by %s",
             segments->components, k,
             segments->kept->cells->sample ? "the distances of their centres" : "size");
    if (!segments->components_only && k > segments->kept->groups)
        warn(ctx,
             "the structure is weak: %" PRId64 " of the %" PRId64 " clusters would stand out from "
             "chance, and the other borders cut through them",
             segments->kept->groups, k);
}

/* Gives each stray the label and the hierarchy's leaf of its donor; see find_donors(). */
static spectral_status label_strays(spectral_context *ctx, const pipeline_plan *plan,
                                    hierarchy *levels, spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    const geometry *shape = plan->given->geometry;
    int32_t *donor = pool_array(&scratch, result->rows, sizeof *donor);
    if (!donor)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        find_donors(ctx, plan->given, shape ? shape->points : plan->points,
                    shape ? shape->point : NULL, result->labels, result->count, donor);
    for (int64_t vertex = 0; !status && vertex < result->rows; vertex++) {
        if (donor[vertex] == vertex)
            continue;
        result->strays[vertex] = 1;
        result->confidences[vertex] = 0;
        result->labels[vertex] = result->labels[donor[vertex]];
        if (levels)
            levels->leaf[vertex] = levels->leaf[donor[vertex]];
    }
    return status;
}

spectral_status choose_count(spectral_context *ctx, const pipeline_plan *plan,
                             const segmentation *groups, pipeline_report *report, int64_t *k)
{
    int64_t natural = groups->kept->groups;
    spectral_status status = natural == 1
                                 ? count_by_mixture(ctx, groups, &plan->embedding.options, &natural)
                                 : SPECTRAL_OK;
    if (!status)
        status = rank_counts(&report->handle.pool, groups->tree, groups->kept->groups, natural,
                             &plan->counts, &report->ranking, &report->candidates);
    if (!status)
        *k = report->ranking[0].index;
    return status;
}

/* Labels the vertices with the result's count of clusters, and strays with -1. `groups` is NULL if
 * that count does not need them. */
static spectral_status label_vertices(spectral_context *ctx, const pipeline_plan *plan,
                                      const cell_graph *vertices, const segmentation *groups,
                                      pipeline_report *report, spectral_clustering *result)
{
    int64_t k = result->count;
    OWNED segmentation *segments = needs_groups(plan, vertices, k) ? handle_retain(groups) : NULL;
    spectral_status status = SPECTRAL_OK;
    if (!segments)
        status = segment_components(ctx, vertices,
                                    plan->is_preset ? NULL : &(count_request){.k = k}, &segments);
    if (status)
        return status;
    assignment task = {segments,         vertices->graph,
                       &plan->embedding, k,
                       plan->refine,     plan->keep_embedding || plan->keep_model,
                       plan->seed,       .embeds_cells = !plan->keep_embedding};
    warn_if_weak(ctx, plan, segments, k);
    status = needs_eigenvectors(segments, k) ? assign_by_eigenvectors(ctx, &task, report, result)
                                             : assign_by_cells(ctx, &task, report, result);
    if (!status && tries_normalized_cut(&task, vertices->traits.kind))
        status = lower_normalized_cut(ctx, &task, result->labels);
    if (!status)
        status = labels_fill_up(ctx, result->labels, result->rows, k);
    if (!status && vertices->links.start)
        status = measure_agreement(ctx, vertices->graph, result->labels, result->confidences);
    return status;
}

spectral_status create_result(spectral_context *ctx, int64_t rows, const count_request *counts,
                              pipeline_report **report, spectral_clustering **out)
{
    spectral_status status = clustering_create(ctx, rows, counts, out);
    if (status)
        return status;
    *report = handle_create(ctx, sizeof **report);
    (*out)->report = handle_hold(&(*out)->handle, *report);
    (*out)->confidences = pool_zeros(&(*out)->handle.pool, rows, sizeof(double));
    return *report && (*out)->confidences ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* Labels one further count for the option "each-count", as if it were the only one. */
static spectral_status label_layer(spectral_context *ctx, const pipeline_plan *plan,
                                   const cell_graph *vertices, const segmentation *groups,
                                   int64_t layer, spectral_clustering *result)
{
    OWNED pipeline_report *report = NULL;
    OWNED spectral_clustering *one = NULL;
    count_request counts = {.k = MIN(layer_count(result, layer), result->rows)};
    mute_begin(ctx);
    spectral_status status = create_result(ctx, result->rows, &counts, &report, &one);
    if (!status)
        status = label_vertices(ctx, plan, vertices, groups, report, one);
    if (!status)
        status = label_strays(ctx, plan, NULL, one);
    mute_end(ctx);
    if (!status)
        status = labels_fill_up(ctx, one->labels, one->rows, counts.k);
    if (!status)
        memcpy(layer_labels(result, layer), one->labels, (size_t)one->rows * sizeof *one->labels);
    return status;
}

static spectral_status run_pipeline(spectral_context *ctx, const pipeline_plan *plan,
                                    const cell_graph *vertices, pipeline_report *report,
                                    spectral_clustering *result)
{
    OWNED segmentation *groups = NULL;
    OWNED hierarchy *levels = NULL;
    const count_request *counts = &plan->counts;
    bool choosing = counts->k == SPECTRAL_AUTO;
    spectral_status status = SPECTRAL_OK;
    int64_t most = count_request_greatest(counts);
    if (choosing || plan->keep_hierarchy || (most > 1 && needs_groups(plan, vertices, most)))
        status = segment_groups(ctx, vertices, counts, plan->seed, &groups);
    if (!status && choosing)
        status = choose_count(ctx, plan, groups, report, &result->count);
    if (!status)
        status = label_vertices(ctx, plan, vertices, groups, report, result);
    if (!status && groups && plan->keep_hierarchy)
        status = hierarchy_create(ctx, groups->finest, groups->kept, result->labels, result->count,
                                  &levels);
    if (!status)
        status = label_strays(ctx, plan, levels, result);
    for (int64_t layer = 1; !status && layer < result->layers; layer++)
        status = label_layer(ctx, plan, vertices, groups, layer, result);
    result->levels = handle_hold(&result->handle, levels);
    return status;
}

static spectral_status note_cut_scores(spectral_context *ctx, const spectral_graph *graph,
                                       const spectral_clustering *result)
{
    cut_scores scores;
    stage_begin(ctx, "scores");
    spectral_status status = graph_cut_scores(ctx, graph, result->labels, result->count, &scores);
    if (status)
        return status;
    note_number(ctx, "ncut", scores.normalized);
    note_number(ctx, "modularity", scores.modularity);
    note_number(ctx, "conductance", scores.conductance);
    return SPECTRAL_OK;
}

spectral_status cluster_vertices(spectral_context *ctx, const spectral_graph *graph,
                                 const spectral_matrix *points, const count_request *counts,
                                 const spectral_options *options, spectral_clustering **out)
{
    OWNED cell_graph *vertices = NULL;
    OWNED spectral_clustering *result = NULL;
    OWNED pipeline_report *report = NULL;
    pipeline_plan plan = {graph, points, .counts = count_request_within(ctx, *counts, graph->n)};
    spectral_status status = plan_pipeline(ctx, options, &plan, &vertices);
    if (!status)
        status = create_result(ctx, graph->n, &plan.counts, &report, &result);
    if (!status)
        status = run_pipeline(ctx, &plan, vertices, report, result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_SCORES))
        status = note_cut_scores(ctx, graph, result);
    if (!status && option_int(ctx, options, SPECTRAL_OPT_KEEP_GRAPH))
        result->graph = handle_hold(&result->handle, graph);
    if (!status)
        *out = handle_retain(result);
    return status;
}
