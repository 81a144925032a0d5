/* Improving labels on the graph. An embedding drops most of what the graph knows about each single
 * vertex; this lets each one choose again, by its weight to each cluster. Memberships are soft,
 * so that vertices in doubt neither sway their neighbours nor flip to and fro. */
#include "hierarchy/refine.h"

#include "data/uneven.h"
#include "hierarchy/planted.h"

/* Passes end once fewer than this share of the vertices move. */
static const double SETTLED_SHARE = 0.002;
/* The share of its old membership that a vertex of a network keeps in each pass. */
static const double INERTIA = 0.3;

void start_memberships(void *job, int64_t begin, int64_t end, int worker)
{
    const refining *work = job;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++)
        if (work->labels[vertex] >= 0)
            ((float *)block_row(&work->member, vertex))[work->labels[vertex]] = 1;
}

/* Each cluster's inner weight, and then each one's volume. */
void sum_clusters(void *job, int64_t begin, int64_t end, int worker, double *restrict sums)
{
    const refining *work = job;
    int64_t k = work->k;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        const float *member = block_row(&work->member, vertex);
        const float *pull = block_row(&work->pull, vertex);
        for (int64_t c = 0; c < k; c++) {
            sums[c] += member[c] * pull[c];
            sums[k + c] += pull[c];
        }
    }
}

/* The log-likelihood of a degree-corrected planted partition, whose two rates are fitted to the
 * labels so far. False if the clusters hold no more weight than chance would give them. */
bool price_communities(refining *work, const double *sums)
{
    const spectral_graph *graph = work->graph;
    double inner = 0;
    double expected = 0;
    for (int64_t c = 0; c < work->k; c++) {
        inner += sums[c] / graph->volume;
        expected += sums[work->k + c] / graph->volume * (sums[work->k + c] / graph->volume);
    }
    if (inner <= expected)
        return false;
    planted_rates rates = fit_planted_rates(inner, expected);
    double edge_weight = graph->volume / work->edges;
    for (int64_t c = 0; c < work->k; c++) {
        work->gain[c] = log(rates.within / rates.between) / edge_weight;
        work->cost[c] =
            (rates.within - rates.between) * sums[work->k + c] / graph->volume / edge_weight;
    }
    return true;
}

/* The cosine with each cluster's centre, as the other documents make it. */
static bool price_topics(refining *work, const double *sums)
{
    for (int64_t c = 0; c < work->k; c++)
        work->gain[c] = sums[c] > 0 ? 1 / sqrt(sums[c]) : 0;
    return true;
}

/* Turns scores into shares that are 1 at the best: likelihoods, or cosines to the eighth power. */
static float soften(const refining *work, float *score, float best)
{
    float total = 0;
    if (work->kind == KIND_DOCUMENTS) {
        for (int64_t c = 0; c < work->k; c++) {
            float share = score[c] * (1 / best);
            float fourth = share > 1e-2F ? (share * share) * (share * share) : 0;
            score[c] = fourth * fourth;
        }
    } else {
        for (int64_t c = 0; c < work->k; c++)
            score[c] = score[c] - best > -10 ? expf(score[c] - best) : 0;
    }
    for (int64_t c = 0; c < work->k; c++)
        total += score[c];
    return total;
}

void choose_memberships(void *job, int64_t begin, int64_t end, int worker, double *moved)
{
    const refining work = *(const refining *)job;
    float kept = work.kind == KIND_DOCUMENTS ? 0 : (float)INERTIA;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        float *member = block_row(&work.member, vertex);
        float *score = block_row(&work.pull, vertex);
        double degree = work.graph->degree[vertex];
        float best = work.kind == KIND_DOCUMENTS ? FLT_MIN : -FLT_MAX;
        int32_t label = -1;
        /* A vertex joins no cluster that it has no edge to, so components stay apart. */
        for (int32_t c = 0; c < work.k; c++) {
            score[c] =
                score[c] > 0 ? (float)(work.gain[c] * score[c] - work.cost[c] * degree) : -FLT_MAX;
            label = score[c] > best ? c : label;
            best = MAX(best, score[c]);
        }
        if (label < 0)
            continue;
        float share = (1 - kept) / soften(&work, score, best);
        for (int64_t c = 0; c < work.k; c++)
            member[c] = kept * member[c] + share * score[c];
        *moved += label != work.labels[vertex];
        work.labels[vertex] = label;
    }
}

/* A cluster that lost all its vertices gets its first ones back. */
static spectral_status restore_lost(pool *scratch, const refining *work, const int32_t *before)
{
    double *sizes = pool_array(scratch, work->k, sizeof *sizes);
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t restored = 1; !status && restored > 0; status = checkpoint(scratch->ctx)) {
        memset(sizes, 0, (size_t)work->k * sizeof *sizes);
        for (int64_t vertex = 0; vertex < work->graph->n; vertex++)
            if (work->labels[vertex] >= 0)
                sizes[work->labels[vertex]]++;
        restored = 0;
        for (int64_t vertex = 0; vertex < work->graph->n; vertex++)
            if (before[vertex] >= 0 && sizes[before[vertex]] == 0) {
                work->labels[vertex] = before[vertex];
                restored++;
            }
    }
    return status;
}

spectral_status refine_softly(spectral_context *ctx, const spectral_graph *graph, graph_kind kind,
                              int64_t k, int passes, int32_t *labels, double *confidence)
{
    SCOPED pool scratch = scratch_open(ctx);
    if (!graph_takes_float(graph) || graph->volume == 0)
        return SPECTRAL_OK;
    refining work = {graph,
                     kind,
                     k,
                     block_allocate(&scratch, graph->n, k, SPECTRAL_FLOAT32),
                     block_allocate(&scratch, graph->n, k, SPECTRAL_FLOAT32),
                     pool_zeros(&scratch, k, sizeof(double)),
                     pool_zeros(&scratch, k, sizeof(double)),
                     labels,
                     graph->edges.start ? (double)graph->edges.start[graph->n]
                                        : (double)graph->n * (double)graph->n};
    double *sums = pool_array(&scratch, 2 * k, sizeof *sums);
    const int32_t *before = pool_copy(&scratch, labels, graph->n, sizeof *labels);
    if (!work.member.values || !work.pull.values || !work.gain || !work.cost || !sums || !before)
        return SPECTRAL_ERR_MEMORY;

    spectral_status status = parallel_for(ctx, graph->n, 5, start_memberships, &work);
    double moved = INFINITY;
    for (int pass = 0; !status && pass < passes && moved > SETTLED_SHARE * (double)graph->n;
         pass++) {
        status = graph_multiply(ctx, graph, &work.member, &work.pull);
        if (!status)
            status = parallel_sum(ctx, graph->n, (double)k, sum_clusters, &work, 2 * k, sums);
        if (status || !(kind == KIND_DOCUMENTS ? price_topics : price_communities)(&work, sums))
            break;
        status =
            parallel_sum(ctx, graph->n, 10 + 3 * (double)k, choose_memberships, &work, 1, &moved);
    }
    if (!status)
        status = restore_lost(&scratch, &work, before);
    for (int64_t vertex = 0; !status && confidence && vertex < graph->n; vertex++)
        confidence[vertex] = MIN(((float *)block_row(&work.member, vertex))[labels[vertex]], 1);
    return status;
}

typedef struct agreeing {
    const spectral_graph *graph;
    const int32_t *labels;
    double *confidence;
} agreeing;

static void agree_range(void *job, int64_t begin, int64_t end, int worker)
{
    const agreeing work = *(const agreeing *)job;
    const sparse_rows edges = work.graph->edges;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        int32_t own = work.labels[vertex];
        int64_t others = 0;
        for (int64_t e = edges.start[vertex]; e < edges.start[vertex + 1]; e++)
            others += work.labels[edges.column[e]] != own;
        double outside = edges.values ? 0 : (double)others;
        for (int64_t e = edges.start[vertex]; edges.values && others && e < edges.start[vertex + 1];
             e++)
            outside += work.labels[edges.column[e]] != own ? sparse_value(&edges, e) : 0;
        work.confidence[vertex] = others ? MAX(1 - outside / work.graph->degree[vertex], 0) : 1;
    }
}

spectral_status measure_agreement(spectral_context *ctx, const spectral_graph *graph,
                                  const int32_t *labels, double *confidence)
{
    return parallel_uneven(ctx, graph->edges.start, graph->n, 1, agree_range,
                           &(agreeing){graph, labels, confidence});
}
