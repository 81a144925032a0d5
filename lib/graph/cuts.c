/* Scores of a partition. Each cluster's cut is summed from the edges that leave it, never taken as
 * a difference, so that a tiny cut keeps its digits. */
#include "graph/rows.h"

enum { CLUSTERS_AT_ONCE = 32 };

typedef struct cut_job {
    row_reader reader;
    const int32_t *labels;
    /* For cut_by_products(): the block's first cluster, and each vertex's weight to the block's
     * clusters. */
    int64_t first;
    block to_cluster;
} cut_job;

static void add_rows(void *job, int64_t begin, int64_t end, int worker, double *cut)
{
    const cut_job *work = job;
    const int32_t *labels = work->labels;
    for (int64_t i = begin; i < end; i++) {
        graph_row row = row_read(&work->reader, i, worker);
        int32_t own = labels[i];
        double leaving = 0;
        for (int64_t e = 0; e < row.count; e++)
            leaving += edge_weight(&row, e) * (double)(labels[row.column[e]] != own);
        cut[own] += leaving;
    }
}

static void add_cluster_weights(void *job, int64_t begin, int64_t end, int worker, double *cut)
{
    const cut_job *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (int64_t c = 0; c < work->to_cluster.width; c++)
            if (work->first + c != work->labels[i])
                cut[c] += real_at(block_row(&work->to_cluster, i), work->to_cluster.type, c);
}

/* `cut` has room for a whole number of blocks. */
static spectral_status cut_by_products(pool *scratch, const spectral_graph *graph, cut_job *work,
                                       int64_t clusters, double *cut)
{
    int64_t columns = MIN(clusters, CLUSTERS_AT_ONCE);
    spectral_type type = graph_takes_float(graph) ? graph->type : SPECTRAL_FLOAT64;
    block members = block_allocate(scratch, graph->n, columns, type);
    work->to_cluster = block_allocate(scratch, graph->n, columns, type);
    spectral_status status =
        members.values && work->to_cluster.values ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (; !status && work->first < clusters; work->first += members.width) {
        memset(members.values, 0, (size_t)(graph->n * members.width * type_size(members.type)));
        for (int64_t i = 0; i < graph->n; i++)
            if (work->labels[i] >= work->first && work->labels[i] < work->first + members.width)
                real_put(block_row(&members, i), members.type, work->labels[i] - work->first, 1);
        status = graph_multiply(scratch->ctx, graph, &members, &work->to_cluster);
        if (!status)
            status = parallel_sum(scratch->ctx, graph->n, (double)members.width,
                                  add_cluster_weights, work, members.width, cut + work->first);
    }
    return status;
}

spectral_status graph_sum_cuts(spectral_context *ctx, const spectral_graph *graph,
                               const int32_t *labels, int64_t clusters, double *cut)
{
    SCOPED pool scratch = scratch_open(ctx);
    cut_job work = {.labels = labels};
    double products = (double)divide_up(clusters * type_size(graph->type), 64);
    if (!graph->edges.start &&
        products * graph->product_nanos < (double)graph->n * graph->row_nanos)
        return cut_by_products(&scratch, graph, &work, clusters, cut);
    spectral_status status = row_reader_open(&scratch, graph, &work.reader);
    return status ? status
                  : parallel_sum(ctx, graph->n, graph->row_nanos, add_rows, &work, clusters, cut);
}

static double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

void score_cuts(const spectral_graph *graph, const double *cut, const double *volume,
                const double *size, int64_t clusters, cut_scores *scores)
{
    *scores = (cut_scores){0};
    for (int64_t c = 0; c < clusters; c++) {
        double share = share_of(volume[c], graph->volume);
        scores->weight += cut[c] / 2;
        scores->ratio += share_of(cut[c], size[c]);
        scores->normalized += share_of(cut[c], volume[c]);
        scores->modularity += share_of(volume[c] - cut[c], graph->volume) - share * share;
        /* Conductance divides by min(vol(A), vol(rest)). If A has over half the volume, then cut(A)
         * / vol(rest) is at most the worst conductance of the other clusters. So dividing by vol(A)
         * gives the same maximum. */
        scores->conductance = MAX(scores->conductance, share_of(cut[c], volume[c]));
    }
}

spectral_status graph_cut_scores(spectral_context *ctx, const spectral_graph *graph,
                                 const int32_t *labels, int64_t clusters, cut_scores *scores)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *cut = pool_array(&scratch, round_up(clusters, CLUSTERS_AT_ONCE), sizeof *cut);
    double *volume = pool_zeros(&scratch, clusters, sizeof *volume);
    double *size = pool_zeros(&scratch, clusters, sizeof *size);
    if (!cut || !volume || !size)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = graph_sum_cuts(ctx, graph, labels, clusters, cut);
    if (status)
        return status;
    for (int64_t i = 0; i < graph->n; i++) {
        volume[labels[i]] += graph->degree[i];
        size[labels[i]] += vertex_mass(graph, i);
    }
    score_cuts(graph, cut, volume, size, clusters, scores);
    return SPECTRAL_OK;
}

spectral_status spectral_graph_score(spectral_context *ctx, const spectral_graph *graph,
                                     const int32_t *labels, spectral_cut kind, double *score)
{
    spectral_status status = CHECK_POINTERS(ctx, graph, labels, score);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (kind < SPECTRAL_CUT_WEIGHT || kind > SPECTRAL_CUT_CONDUCTANCE)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "%d is not a kind of cut", kind);
    int64_t clusters = 1;
    for (int64_t i = 0; i < graph->n; i++) {
        if (labels[i] < 0 || labels[i] >= graph->n)
            return fail(ctx, SPECTRAL_ERR_DATA,
                        "vertex %" PRId64 " has the label %d, but labels are from 0 to %" PRId64, i,
                        labels[i], graph->n - 1);
        clusters = MAX(clusters, labels[i] + 1);
    }
    cut_scores all = {0};
    status = graph_cut_scores(ctx, graph, labels, clusters, &all);
    const double by_kind[] = {all.weight, all.ratio, all.normalized, all.modularity,
                              all.conductance};
    *score = by_kind[kind - SPECTRAL_CUT_WEIGHT];
    return status;
}
