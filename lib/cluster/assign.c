/* From eigenvectors to labels. No cluster spans two components. */
#include "cluster/count.h"
#include "kmeans/kmeans.h"
#include "metrics/labels.h"

/* Unit rows whose mean squared distance to their centres is below this leave nothing to refine. */
static const double SETTLED_INERTIA = 0.15;
/* Nor does a mesh hide a neck if they are this tight. */
static const double TIGHT_INERTIA = 0.03;
/* Refining a graph whose product takes longer than this needs the reason above. */
static const double CHEAP_PRODUCT_NANOS = 5e6;
/* Nor is it done where the memberships of the rows would be more than this many. */
static const double MOST_MEMBERSHIPS = 1 << 26;
/* A smaller gain says nothing of which labels are the true ones. */
static const double CLEAR_MODULARITY = 0.01;

typedef struct labelling {
    const solution *solved;
    int64_t k;
    bool by_pivots;
    double inertia; /* the greatest of any component's, for a unit of mass */
} labelling;

spectral_status fit_vertices(spectral_context *ctx, const spectral_graph *graph,
                             const kmeans_request *request, spectral_kmeans **out)
{
    const shard *own = graph->shard;
    return own ? own->calls->kmeans_fit(own, request, out) : kmeans_fit(ctx, request, out);
}

static spectral_status label_rows(spectral_context *ctx, labelling *work,
                                  const spectral_matrix *rows, int64_t k, int32_t *labels)
{
    if (work->by_pivots)
        return label_by_pivots(ctx, rows, k, labels);
    OWNED spectral_kmeans *fit = NULL;
    kmeans_request request = kmeans_request_from(ctx, rows, k, &work->solved->plan->options);
    spectral_status status = fit_vertices(ctx, work->solved->laplacian->graph, &request, &fit);
    if (status)
        return status;
    memcpy(labels, fit->labels, (size_t)rows->rows * sizeof *labels);
    double mass = 0;
    for (int64_t cluster = 0; cluster < fit->count; cluster++)
        mass += fit->masses[cluster];
    work->inertia = MAX(work->inertia, fit->inertia / mass);
    return SPECTRAL_OK;
}

/* How much of the first k unit eigenvectors lies on each component. */
static void sum_loads(void *job, int64_t begin, int64_t end, int worker, double *loads)
{
    const labelling *work = job;
    const spectral_laplacian *laplacian = work->solved->laplacian;
    const spectral_matrix *vectors = work->solved->pairs->vectors;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        double factor = unit_vector_factor(laplacian, vertex);
        for (int64_t j = 0; j < MIN(work->k, vectors->columns); j++) {
            double value = real_at(row_values(vectors, vertex), vectors->type, j) * factor;
            loads[laplacian->graph->component[vertex]] += value * value;
        }
    }
}

/* Each component gets one cluster, and the rest go where the lowest eigenvectors are. Component c
 * has the vertices `starts[c]` to `starts[c + 1]` - 1 to share out. */
static spectral_status share_clusters(spectral_context *ctx, labelling *work, int64_t count,
                                      const int64_t *starts, int64_t *share)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = work->solved->laplacian->graph;
    double *loads = pool_zeros(&scratch, 2 * count, sizeof *loads);
    if (!loads)
        return SPECTRAL_ERR_MEMORY;
    double *sizes = loads + count;
    for (int64_t c = 0; c < count; c++) {
        share[c] = 1;
        sizes[c] = (double)(starts[c + 1] - starts[c]);
    }
    spectral_status status = shard_sum(graph->shard, sizes, count);
    if (!status && count > 1)
        status = graph_sum(ctx, graph, 2 * (double)work->k, sum_loads, work, count, loads);
    for (int64_t given = count; !status && given < work->k; given++) {
        int64_t best = -1;
        for (int64_t c = 0; c < count; c++)
            if ((double)share[c] < sizes[c] &&
                (best < 0 || loads[c] - (double)share[c] > loads[best] - (double)share[best]))
                best = c;
        if (best >= 0)
            share[best]++;
        status = checkpoint(ctx);
    }
    return status;
}

static spectral_status label_members(spectral_context *ctx, labelling *work,
                                     const spectral_matrix *embedding, const int32_t *members,
                                     int64_t size, int64_t k, int32_t *labels)
{
    OWNED spectral_matrix *rows = NULL;
    if (k == 1) {
        memset(labels, 0, (size_t)size * sizeof *labels);
        return SPECTRAL_OK;
    }
    spectral_status status =
        matrix_select_rows(ctx, embedding, members, size, embedding->type, &rows);
    return status ? status : label_rows(ctx, work, rows, k, labels);
}

/* A component that is faint all over has no eigenvector, and is one cluster as it stands. */
static spectral_status clear_faint_components(pool *scratch, const spectral_graph *graph,
                                              uint8_t *faint)
{
    double *lit = pool_zeros(scratch, graph->component_count, sizeof *lit);
    if (!lit)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        lit[graph->component[vertex]] += !faint[vertex];
    spectral_status status = shard_sum(graph->shard, lit, graph->component_count);
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        faint[vertex] &= lit[graph->component[vertex]] > 0;
    return status;
}

static spectral_status label_components(spectral_context *ctx, labelling *work,
                                        const spectral_matrix *embedding, uint8_t *faint,
                                        int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = work->solved->laplacian->graph;
    bool whole = work->solved->plan->textbook;
    int64_t count = whole ? 1 : graph->component_count;
    if (count == 1 && !graph->shard && !memchr(faint, 1, (size_t)graph->n))
        return label_rows(ctx, work, embedding, work->k, labels);

    int64_t *starts = pool_array(&scratch, count + 2, sizeof *starts);
    int64_t *share = pool_array(&scratch, count, sizeof *share);
    int32_t *members = pool_array(&scratch, graph->n, sizeof *members);
    int32_t *local = pool_array(&scratch, graph->n, sizeof *local);
    if (!starts || !share || !members || !local || clear_faint_components(&scratch, graph, faint))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < graph->n; vertex++) {
        local[vertex] = faint[vertex] ? (int32_t)count : whole ? 0 : graph->component[vertex];
        labels[vertex] = -1;
    }
    labels_group(local, graph->n, count + 1, starts, members);
    spectral_status status = share_clusters(ctx, work, count, starts, share);
    int32_t first = 0;
    for (int64_t c = 0; !status && c < count; c++) {
        int64_t size = starts[c + 1] - starts[c];
        status = label_members(ctx, work, embedding, members + starts[c], size, share[c], local);
        for (int64_t i = 0; !status && i < size; i++)
            labels[members[starts[c] + i]] = first + local[i];
        first += (int32_t)share[c];
    }
    return status;
}

static bool worth_refining(const labelling *work, const spectral_graph *graph)
{
    const recipe *plan = work->solved->plan;
    if (plan->refinement == REFINE_NOTHING || work->k == 1)
        return false;
    if (plan->refinement == REFINE_NECKS)
        return work->inertia > TIGHT_INERTIA;
    return (double)graph_total(graph) * (double)work->k <= MOST_MEMBERSHIPS &&
           (graph_product_nanos(graph) < CHEAP_PRODUCT_NANOS || work->inertia > SETTLED_INERTIA);
}

/* Cuts need a label for every vertex, and those without one are too few to sway them. */
static void fill_labels(const spectral_graph *graph, int32_t *labels)
{
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        labels[vertex] = MAX(labels[vertex], 0);
}

static spectral_status measure_modularity(pool *scratch, const spectral_graph *graph,
                                          const int32_t *labels, int64_t k, double *modularity)
{
    int32_t *filled = pool_copy(scratch, labels, graph->n, sizeof *labels);
    if (!filled)
        return SPECTRAL_ERR_MEMORY;
    fill_labels(graph, filled);
    cut_scores scores = {0};
    spectral_status status = graph_cut_scores(scratch->ctx, graph, filled, k, &scores);
    *modularity = scores.modularity;
    return status;
}

/* A network's lowest vectors may belong to its tightest communities, and not to its largest. So
 * it is cut into `more` clusters, which are joined again; that is taken if it is clearly better. */
static spectral_status try_joining(spectral_context *ctx, const labelling *work, int64_t more,
                                   const uint8_t *faint, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = work->solved->laplacian->graph;
    labelling finer = {work->solved, more, .by_pivots = false};
    int64_t columns = MIN(used_vectors(work->solved->plan, finer.k), work->solved->pairs->count);
    OWNED spectral_matrix *rows = NULL;
    int32_t *trial = pool_array(&scratch, graph->n, sizeof *trial);
    uint8_t *unplaced = pool_array(&scratch, graph->n, 1);
    if (!trial || !unplaced)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        embed_vertices(ctx, work->solved, finer.k, columns, true, unplaced, &rows);
    if (status || (status = label_components(ctx, &finer, rows, unplaced, trial)) ||
        (status = refine_labels(ctx, graph, REFINE_COMMUNITIES, finer.k, trial)))
        return status;
    unlabel_faint(graph, faint, trial);
    bool joined = false;
    if ((status = join_by_modularity(ctx, graph, finer.k, work->k, trial, &joined)) || !joined)
        return status;
    double before = 0;
    double after = 0;
    if ((status = refine_labels(ctx, graph, REFINE_COMMUNITIES, work->k, trial)) ||
        (status = measure_modularity(&scratch, graph, labels, work->k, &before)) ||
        (status = measure_modularity(&scratch, graph, trial, work->k, &after)))
        return status;
    if (after > before + CLEAR_MODULARITY)
        memcpy(labels, trial, (size_t)graph->n * sizeof *labels);
    return SPECTRAL_OK;
}

static spectral_status refine_communities(spectral_context *ctx, const labelling *work,
                                          const spectral_matrix *embedding, const uint8_t *faint,
                                          int32_t *labels)
{
    const solution *solved = work->solved;
    bool has_more = false;
    spectral_status status =
        refine_labels(ctx, solved->laplacian->graph, REFINE_COMMUNITIES, work->k, labels);
    if (!status && !solved->choosing && laplacian_is_normalized(solved->laplacian) &&
        embedding->columns > work->k && embedding->columns <= MOST_CELLS)
        status = clears_noise(ctx, solved, work->k + 1, &has_more);
    mute_begin(ctx);
    if (!status && has_more)
        status = try_joining(ctx, work, embedding->columns, faint, labels);
    mute_end(ctx);
    return status;
}

static spectral_status refine(spectral_context *ctx, const labelling *work,
                              const spectral_matrix *embedding, const uint8_t *faint,
                              int32_t *labels)
{
    const recipe *plan = work->solved->plan;
    const spectral_graph *graph = work->solved->laplacian->graph;
    stage_begin(ctx, "refinement");
    if (plan->refinement == REFINE_COMMUNITIES)
        return refine_communities(ctx, work, embedding, faint, labels);
    if (plan->refinement == REFINE_TOPICS)
        return refine_labels(ctx, graph, REFINE_TOPICS, work->k, labels);
    fill_labels(graph, labels);
    spectral_status status = cut_at_necks(ctx, graph, embedding, faint, work->k,
                                          option_seed(ctx, &plan->options), labels);
    unlabel_faint(graph, faint, labels);
    return status;
}

spectral_status label_vertices(spectral_context *ctx, const solution *solved, int64_t k,
                               int32_t *labels, uint8_t *faint, spectral_matrix **embedding)
{
    SCOPED pool scratch = scratch_open(ctx);
    const recipe *plan = solved->plan;
    const spectral_graph *graph = solved->laplacian->graph;
    int64_t assign = option_int(ctx, &plan->options, SPECTRAL_OPT_ASSIGN);
    labelling work = {solved, k, assign == SPECTRAL_ASSIGN_QR, 0};
    int64_t columns = work.by_pivots ? needed_vectors(plan, k) : used_vectors(plan, k);
    columns = MIN(columns, solved->pairs->count);
    bool unit_rows = plan->unit_rows && !work.by_pivots;
    stage_begin(ctx, "labels");
    note_number(ctx, "vectors", (double)columns);
    note_text(ctx, "unit_rows", unit_rows ? "yes" : "no");
    note_text(ctx, "assign", "%s", spectral_option_choice(SPECTRAL_OPT_ASSIGN, assign));
    if (!faint && !(faint = pool_array(&scratch, graph->n, 1)))
        return SPECTRAL_ERR_MEMORY;

    OWNED spectral_matrix *rows = NULL;
    spectral_status status = embed_vertices(ctx, solved, k, columns, unit_rows, faint, &rows);
    if (!status && labels && !(status = label_components(ctx, &work, rows, faint, labels)) &&
        worth_refining(&work, graph))
        status = refine(ctx, &work, rows, faint, labels);
    if (!status && embedding)
        *embedding = handle_retain(rows);
    return status;
}
