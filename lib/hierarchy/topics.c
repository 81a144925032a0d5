/* The groups of documents. Their graph lists no edges, so the cells are those of k-means on its
 * eigenvectors. */
#include "embed/labels.h"
#include "hierarchy/cells.h"
#include "hierarchy/evidence.h"
#include "hierarchy/louvain.h"
#include "hierarchy/refine.h"
#include "hierarchy/tree.h"
#include "metrics/labels.h"

enum { FIRST_CELLS = 32, DOCUMENTS_A_CELL = 3 };
/* How far the second eigenvalue must stand out from that of shuffled terms. */
static const double NOISE_MARGIN = 1.1;

/* Parallel analysis (Horn 1965): whether the graph has more structure than one of the same terms in
 * documents at random. */
static spectral_status has_topics(spectral_context *ctx, const solution *solved,
                                  const embedding_plan *plan, uint64_t seed, bool *found)
{
    OWNED spectral_graph *shuffled = NULL;
    OWNED solution *chance = NULL;
    *found = solved->laplacian->graph->component_count > 1;
    if (*found || solved->pairs->count < 2)
        return SPECTRAL_OK;
    spectral_status status = graph_shuffle_terms(ctx, solved->laplacian->graph, seed, &shuffled);
    if (!status)
        status = solve_for_labels(ctx, shuffled, plan, 2, &chance);
    if (!status)
        *found = 1 - solved->pairs->values[1] > NOISE_MARGIN * (1 - chance->pairs->values[1]);
    return status;
}

static spectral_status join_cells(spectral_context *ctx, uint64_t seed, grouping *made)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *topics = NULL;
    int32_t *merged = pool_array(&scratch, made->cells->count, sizeof *merged);
    move_request request = at_resolution(made->cells, TOPIC_RESOLUTION, seed);
    spectral_status status = merged
                                 ? louvain(ctx, made->cells, &request, made->group, &made->groups)
                                 : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = contract_cells(ctx, made->cells, made->group, made->groups, &topics);
    if (!status)
        status = merge_weak_borders(ctx, topics, merged, &made->groups);
    if (!status)
        labels_compose(made->group, made->cells->count, merged);
    return status;
}

static spectral_status group_at_count(spectral_context *ctx, const cell_graph *vertices,
                                      int64_t count, uint64_t seed, grouping **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = vertices->graph;
    OWNED solution *solved = NULL;
    OWNED spectral_matrix *embedding = NULL;
    OWNED grouping *made = NULL;
    embedding_plan plan = plan_trial(KIND_DOCUMENTS, seed);
    plan.vectors = MIN(count, graph->n);
    plan.rough = true;
    bool found = false;
    int32_t *cell = pool_array(&scratch, graph->n, sizeof *cell);
    spectral_status status =
        cell ? solve_for_labels(ctx, graph, &plan, count, &solved) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = embed_for_labels(ctx, solved, &plan, count, &embedding);
    if (!status)
        status = label_embedding(ctx, embedding, &plan, count, cell, &(double){0});
    if (!status)
        status = refine_softly(ctx, graph, KIND_DOCUMENTS, count, 2, cell, NULL);
    if (!status)
        status = labels_close_gaps(ctx, cell, graph->n, &count);
    if (!status)
        status = grouping_create(ctx, vertices, cell, count, &made);
    plan.vectors = 0;
    if (!status)
        status = has_topics(ctx, solved, &plan, seed, &found);
    if (!status && found)
        status = join_cells(ctx, seed, made);
    if (status)
        return status;
    if (!found) {
        memset(made->group, 0, (size_t)count * sizeof *made->group);
        made->groups = 1;
    }
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

spectral_status group_documents(spectral_context *ctx, const cell_graph *vertices, int64_t fewest,
                                uint64_t seed, grouping **out)
{
    int64_t most =
        CLAMP(vertices->count / DOCUMENTS_A_CELL, MIN(fewest, vertices->count), vertices->count);
    most = MAX(most, vertices->graph->component_count);
    int64_t first = MIN(FIRST_CELLS, (int64_t)(2 * sqrt((double)vertices->count)));
    /* Where hardly any cells merge, there may be more topics than cells. */
    for (int64_t count = MIN(MAX(first, fewest), most);; count = MIN(2 * count, most)) {
        OWNED grouping *made = NULL;
        mute_begin(ctx);
        spectral_status status = group_at_count(ctx, vertices, count, seed, &made);
        mute_end(ctx);
        if (status || count == most || 4 * made->groups < 3 * count) {
            *out = handle_retain(made);
            return status;
        }
    }
}
