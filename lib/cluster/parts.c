/* Components: which are strays, and how the rest are grouped. */
#include "cluster/features.h"
#include "cluster/subject.h"

/* An edge below this share of its lesser end's degree holds nothing together. */
static const double WEAK_EDGE = 1e-9;
/* What takes the place of STRAY_SHARE for a lone vertex, and for a component past the kth. */
static const double LONE_SHARE = 0.2;

part *measure_parts(pool *owner, const spectral_graph *graph, const int32_t *component,
                    int64_t count)
{
    part *parts = pool_zeros(owner, count, sizeof *parts);
    for (int64_t vertex = 0; parts && vertex < graph->n; vertex++) {
        parts[component[vertex]].mass += vertex_mass(graph, vertex);
        parts[component[vertex]].size++;
    }
    return parts && !shard_sum(graph->shard, &parts->mass, 2 * count) ? parts : NULL;
}

spectral_status rank_parts(pool *owner, const part *parts, int64_t count, ranked **order)
{
    if (!parts || !(*order = pool_array(owner, count, sizeof **order)))
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int64_t c = 0; c < count && !(status = checkpoint_at(owner->ctx, c)); c++)
        (*order)[c] = (ranked){-parts[c].mass, c};
    return status ? status : parallel_sort_ranked(owner->ctx, *order, count);
}

/* The least mass of a component that is no stray. */
static double stray_limit(const ranked *order, int64_t count, int64_t k)
{
    double limit = STRAY_SHARE * -order[0].key / (double)k;
    if (count < k)
        return limit;
    double last = -order[k - 1].key;
    if (last >= limit)
        return MAX(limit, LONE_SHARE * last);
    /* Components near the limit count if they make up just the number that was asked for. */
    bool exact = last >= limit / 2 && (count == k || -order[k].key < last / 2);
    return exact ? last : limit;
}

/* The same while k is open: a component counts if it would for some k that it helps to make up. */
static double open_stray_limit(const ranked *order, int64_t count)
{
    double limit = STRAY_SHARE * -order[0].key / USUAL_COUNT;
    for (int64_t k = 2; k <= MIN(count, FIRST_WINDOW); k++)
        if (stray_limit(order, count, k) == -order[k - 1].key)
            limit = MIN(limit, -order[k - 1].key);
    return limit;
}

/* Marks the components that are no strays, and counts them. */
static spectral_status choose_parts(spectral_context *ctx, const spectral_graph *graph,
                                    const int32_t *component, int64_t count,
                                    const count_request *counts, bool *kept, int64_t *kept_count)
{
    SCOPED pool scratch = scratch_open(ctx);
    const part *parts = measure_parts(&scratch, graph, component, count);
    ranked *order = NULL;
    spectral_status status = rank_parts(&scratch, parts, count, &order);
    if (status)
        return status;
    bool choosing = counts->k == SPECTRAL_AUTO;
    double limit = choosing ? open_stray_limit(order, count) : stray_limit(order, count, counts->k);
    limit = below_sure(limit, counts->sure_mass);
    double lone_limit =
        -order[0].key * (choosing ? 1.0 / USUAL_COUNT : LONE_SHARE / (double)counts->k);
    if (!choosing && count > counts->k)
        lone_limit = MAX(lone_limit, -order[counts->k - 1].key / 2);
    int64_t wanted = MAX(count_request_greatest(counts), counts->least);
    double vertices = 0;
    *kept_count = 0;
    for (int64_t c = 0; c < count; c++) {
        bool lone = parts[c].size <= (choosing ? 2 : 1);
        kept[c] = parts[c].mass >= (lone ? MAX(limit, lone_limit) : limit);
        vertices += kept[c] ? parts[c].size : 0;
        *kept_count += kept[c];
    }
    for (int64_t rank = 0; rank < count && vertices < (double)wanted; rank++) {
        int64_t c = order[rank].index;
        vertices += kept[c] ? 0 : parts[c].size;
        *kept_count += !kept[c];
        kept[c] = true;
    }
    return SPECTRAL_OK;
}

/* Drops the weak edges if that leaves enough components to need no solve, which could not tell
 * such small eigenvalues apart. */
static spectral_status settle_weak_edges(spectral_context *ctx, const subject *of,
                                         const count_request *counts, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_graph *graph = of->graph;
    if (of->kind == SUBJECT_POINTS || of->kind == SUBJECT_NETWORK) {
        int32_t *component = pool_array(&scratch, graph->n, sizeof *component);
        if (!component)
            return SPECTRAL_ERR_MEMORY;
        int64_t count = 0;
        int64_t strong = 0;
        spectral_status status = graph_strong_components(ctx, graph, WEAK_EDGE, component, &count);
        if (!status && count > graph->component_count) {
            bool *kept = pool_array(&scratch, count, sizeof *kept);
            status = kept ? choose_parts(ctx, graph, component, count, counts, kept, &strong)
                          : SPECTRAL_ERR_MEMORY;
        }
        if (status)
            return status;
        if (strong >= MAX(counts->k, 2))
            return graph_without_weak_edges(ctx, graph, WEAK_EDGE, out);
    }
    *out = handle_retain(graph);
    return SPECTRAL_OK;
}

spectral_status keep_parts(pool *owner, const spectral_graph *graph, const int32_t *component,
                           const bool *kept, int32_t **place, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int32_t *members = pool_array(&scratch, graph->n, sizeof *members);
    *place = pool_array(owner, graph->n, sizeof **place);
    if (!members || !*place)
        return SPECTRAL_ERR_MEMORY;
    int32_t size = 0;
    for (int32_t vertex = 0; vertex < graph->n; vertex++) {
        members[size] = vertex;
        (*place)[vertex] = kept[component[vertex]] ? size++ : -1;
    }
    return graph_subgraph(owner->ctx, graph, members, size, out);
}

spectral_status find_core(pool *owner, const subject *of, const count_request *counts,
                          const spectral_options *options, int32_t **place, spectral_graph **core)
{
    *place = NULL;
    if (option_is_set(options, SPECTRAL_OPT_PRESET)) {
        *core = handle_retain(of->graph);
        return SPECTRAL_OK;
    }
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_graph *graph = NULL;
    stage_begin(ctx, "components");
    spectral_status status = settle_weak_edges(ctx, of, counts, &graph);
    if (status)
        return status;
    int64_t count = graph->component_count;
    int64_t kept_count = 1;
    bool *kept = pool_array(&scratch, count, sizeof *kept);
    if (!kept)
        return SPECTRAL_ERR_MEMORY;
    if (count > 1 &&
        (status = choose_parts(ctx, graph, graph->component, count, counts, kept, &kept_count)))
        return status;
    note_number(ctx, "components", (double)count);
    if (kept_count == count) {
        *core = handle_retain(graph);
        return SPECTRAL_OK;
    }
    return keep_parts(owner, graph, graph->component, kept, place, core);
}

/* Turns the means of a shard's own points into those of the whole components. */
static spectral_status pool_centers(const spectral_graph *core, const part *parts, double *own_mass,
                                    const spectral_matrix *centers)
{
    memset(own_mass, 0, (size_t)centers->rows * sizeof *own_mass);
    for (int64_t vertex = 0; vertex < core->n; vertex++)
        own_mass[core->component[vertex]] += vertex_mass(core, vertex);
    double *values = centers->values;
    for (int64_t i = 0; i < centers->rows * centers->columns; i++)
        values[i] *= own_mass[i / centers->columns] / parts[i / centers->columns].mass;
    return shard_sum(core->shard, values, centers->rows * centers->columns);
}

/* Ward's linkage of the components' centres. */
static spectral_status group_by_centers(spectral_context *ctx, const subject *of,
                                        const spectral_graph *core, const int32_t *place,
                                        const part *parts, int64_t k, int32_t *group)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *centers = NULL;
    OWNED spectral_dendrogram *dendrogram = NULL;
    int32_t count = (int32_t)core->component_count;
    int32_t *component = pool_array(&scratch, of->graph->n, sizeof *component);
    double *masses = pool_array(&scratch, count, sizeof *masses);
    if (!component || !masses)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < of->graph->n; vertex++) {
        int32_t inner = place ? place[vertex] : vertex;
        component[of->point ? of->point[vertex] : vertex] =
            inner < 0 ? count : core->component[inner];
    }
    spectral_status status = cluster_means(ctx, of->points, component, count + 1, NULL, &centers);
    if (status)
        return status;
    centers->rows = count; /* The last row was the strays'. */
    if (core->shard && ((status = pool_centers(core, parts, masses, centers)) ||
                        (status = matrix_inspect(ctx, centers, false))))
        return status;
    for (int64_t c = 0; c < count; c++)
        masses[c] = parts[c].mass;
    centers->weights = masses;
    mute_begin(ctx);
    status = spectral_dendrogram_create(ctx, centers, SPECTRAL_LINKAGE_WARD, NULL, &dendrogram);
    if (!status)
        status = spectral_dendrogram_cut(ctx, dendrogram, k, group);
    mute_end(ctx);
    return status;
}

spectral_status group_parts(spectral_context *ctx, const subject *of, const spectral_graph *core,
                            const int32_t *place, int64_t k, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = core->component_count;
    const part *parts = measure_parts(&scratch, core, core->component, count);
    int32_t *group = pool_zeros(&scratch, count, sizeof *group);
    ranked *order = NULL;
    spectral_status status =
        group ? rank_parts(&scratch, parts, count, &order) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    bool choice = k > 1 && count > k;
    bool by_centers = choice && of->points && !of->points->start;
    if (choice)
        warn(ctx,
             "the graph has %" PRId64 " separate parts for %" PRId64 " clusters, so its grouping "
             "of them is arbitrary; they were %s",
             count, k,
             by_centers ? "joined by the distances of their centres" : "dealt out by size");
    /* Dealing back and forth evens out the sizes. */
    for (int64_t rank = 0; rank < count && !(status = checkpoint_at(ctx, rank)); rank++)
        group[order[rank].index] = (int32_t)(rank / k % 2 ? k - 1 - rank % k : rank % k);
    if (!status && by_centers)
        status = group_by_centers(ctx, of, core, place, parts, k, group);
    for (int64_t vertex = 0; !status && vertex < core->n; status = checkpoint_at(ctx, vertex++))
        labels[vertex] = group[core->component[vertex]];
    return status;
}
