/* Clustering each component by itself. Its eigenvectors are zero on all the others, so one solve
 * for many components would spend nearly all of its time and memory on zeros. */
#include "cluster/recipe.h"
#include "metrics/labels.h"

enum { MANY_COMPONENTS = 32, BRANCHES = 16 };

typedef struct piece {
    spectral_graph *graph;
    double *values; /* its lowest eigenvalues after the first */
    int64_t known;
    int64_t further; /* the clusters that it gets beyond its first */
} piece;

typedef struct pieces {
    piece *each;
    int64_t count;
    const solution *whole;
} pieces;

static void release_pieces(const pieces *all)
{
    for (int64_t c = 0; all->each && c < all->count; c++)
        handle_release(all->each[c].graph);
}

bool pays_to_separate(const solution *solved, int64_t k)
{
    const spectral_graph *graph = solved->laplacian->graph;
    return !graph->shard && separate_parts(solved) >= MANY_COMPONENTS &&
           k > graph->component_count && k < graph->n &&
           !option_is_set(&solved->plan->options, SPECTRAL_OPT_START_VECTORS);
}

/* Lists the vertices by component. */
static spectral_status list_members(pool *owner, const spectral_graph *graph, int64_t **starts,
                                    int32_t **members)
{
    *starts = pool_array(owner, graph->component_count + 1, sizeof **starts);
    *members = pool_array(owner, graph->n, sizeof **members);
    if (!*starts || !*members)
        return SPECTRAL_ERR_MEMORY;
    labels_group(graph->component, graph->n, graph->component_count, *starts, *members);
    return SPECTRAL_OK;
}

/* A subgraph costs a pass over all vertices, so the components are parted in stages. */
static spectral_status take_apart(spectral_context *ctx, const spectral_graph *graph, int64_t count,
                                  piece *each)
{
    if (count == 1) {
        each->graph = handle_retain(graph);
        return SPECTRAL_OK;
    }
    if (graph->component_count != count)
        return fail(ctx, SPECTRAL_ERR_DATA, "rounding has changed the components of the graph");
    SCOPED pool scratch = scratch_open(ctx);
    int64_t *starts = NULL;
    int32_t *members = NULL;
    spectral_status status = list_members(&scratch, graph, &starts, &members);
    int64_t step = divide_up(count, BRANCHES);
    for (int64_t first = 0; !status && first < count; first += step) {
        OWNED spectral_graph *branch = NULL;
        int64_t end = MIN(first + step, count);
        if (!(status = graph_subgraph(ctx, graph, members + starts[first],
                                      starts[end] - starts[first], &branch)))
            status = take_apart(ctx, branch, end - first, each + first);
    }
    return status;
}

/* Labels a piece with `k` clusters, or without `labels` finds the `k` - 1 values after its first.
 */
static spectral_status solve_piece(pool *owner, const solution *whole, piece *one, int64_t k,
                                   int32_t *labels, uint8_t *faint)
{
    spectral_context *ctx = owner->ctx;
    OWNED spectral_laplacian *laplacian = NULL;
    spectral_status status = laplacian_create(ctx, one->graph, whole->laplacian->kind,
                                              whole->laplacian->tau, &laplacian);
    if (status)
        return status;
    solution solved = {whole->of, NULL, whole->plan, .laplacian = laplacian};
    status = solve_for_labels(ctx, k - !labels, !labels, &solved);
    OWNED spectral_eigenpairs *pairs = solved.pairs;
    if (status || labels)
        return status ? status : label_vertices(ctx, &solved, k, labels, faint, NULL);
    one->known = k - 1;
    pool_drop(one->values);
    one->values = pool_copy(owner, pairs->values + 1, one->known, sizeof(double));
    return one->values ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* Gives the `extra` clusters to the lowest eigenvalues that are known, and writes those. */
static spectral_status deal_clusters(spectral_context *ctx, const pieces *all, int64_t extra,
                                     double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t known = 0;
    for (int64_t c = 0; c < all->count; c++)
        known += all->each[c].known;
    ranked *order = pool_array(&scratch, known, sizeof *order);
    if (!order)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0, next = 0; c < all->count; c++) {
        all->each[c].further = 0;
        for (int64_t j = 0; j < all->each[c].known; j++)
            order[next++] = (ranked){all->each[c].values[j], c};
    }
    spectral_status status = parallel_sort_ranked(ctx, order, known);
    for (int64_t i = 0; !status && i < MIN(extra, known); i++) {
        all->each[order[i].index].further++;
        values[i] = order[i].key;
    }
    return status;
}

/* Each piece offers a little more than its share of eigenvalues, and more if all were taken. */
static spectral_status share_out(pool *owner, const pieces *all, int64_t extra, double *values)
{
    int64_t n = all->whole->laplacian->graph->n;
    for (int64_t c = 0; c < all->count; c++)
        all->each[c].further = divide_up(extra * all->each[c].graph->n, n);
    spectral_status status = SPECTRAL_OK;
    for (bool learnt = true; !status && learnt;) {
        learnt = false;
        for (piece *one = all->each; !status && one < all->each + all->count; one++) {
            int64_t wanted = MIN(2 * one->further, MIN(one->graph->n - 1, extra));
            if (one->further < one->known || wanted <= one->known)
                continue;
            learnt = true;
            status = solve_piece(owner, all->whole, one, wanted + 1, NULL, NULL);
        }
        if (!status && learnt)
            status = deal_clusters(owner->ctx, all, extra, values);
    }
    return status;
}

static spectral_status label_pieces(pool *owner, const pieces *all, int32_t *labels, uint8_t *faint)
{
    const spectral_graph *graph = all->whole->laplacian->graph;
    int32_t *local = pool_array(owner, graph->n, sizeof *local);
    uint8_t *local_faint = pool_array(owner, graph->n, 1);
    int64_t *starts = NULL;
    int32_t *members = NULL;
    spectral_status status =
        local && local_faint ? list_members(owner, graph, &starts, &members) : SPECTRAL_ERR_MEMORY;
    int32_t first = 0;
    for (int64_t c = 0; !status && c < all->count; c++) {
        piece *one = all->each + c;
        int64_t size = one->graph->n;
        int64_t k = one->further + 1;
        for (int32_t i = 0; i < size; i++) {
            local[i] = k == size ? i : 0;
            local_faint[i] = 0;
        }
        if (k > 1 && k < size)
            status = solve_piece(owner, all->whole, one, k, local, local_faint);
        for (int64_t i = 0; !status && i < size; i++) {
            labels[members[starts[c] + i]] = local[i] < 0 ? -1 : first + local[i];
            faint[members[starts[c] + i]] = local_faint[i];
        }
        first += (int32_t)k;
    }
    return status;
}

spectral_status label_separately(spectral_context *ctx, const solution *solved, int64_t k,
                                 int32_t *labels, uint8_t *faint, double *values)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = solved->laplacian->graph;
    int64_t count = graph->component_count;
    __attribute__((cleanup(release_pieces)))
    const pieces all = {pool_zeros(&scratch, count, sizeof(piece)), count, solved};
    if (!all.each)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "eigenvectors");
    note_text(ctx, "solver", "one for each component");
    mute_begin(ctx);
    spectral_status status = take_apart(ctx, graph, count, all.each);
    if (!status && !(status = share_out(&scratch, &all, k - count, values + count)))
        status = label_pieces(&scratch, &all, labels, faint);
    mute_end(ctx);
    return status;
}
