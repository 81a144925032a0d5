/* What becomes of the vertices that the solve left out. */
#include "cluster/count.h"
#include "cluster/features.h"
#include "neighbors/neighbors.h"

enum { ADOPTER_VALUES = 1 << 21, FEWEST_ADOPTERS = 2048, MOST_ADOPTERS = 32768 };
/* Fewer vertices than this are outliers, wherever they lie. */
enum { FEWEST_IN_CLUSTER = 5 };

static spectral_status select_points(spectral_context *ctx, const subject *of,
                                     const int32_t *vertices, int64_t count, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *rows = pool_array(&scratch, count, sizeof *rows);
    if (!rows)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        rows[i] = of->point ? of->point[vertices[i]] : vertices[i];
    return matrix_select_rows(ctx, of->points, rows, count, of->points->type, out);
}

/* Strays lie far from the rest, so a sample of the rest finds their nearest cluster. */
static spectral_status adopt_by_distance(spectral_context *ctx, const subject *of,
                                         int64_t stray_count, double all_labelled, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = of->graph->n;
    double length = of->points->start ? mean_row_length(of->points) : (double)of->points->columns;
    int64_t affordable = (int64_t)(ADOPTER_VALUES / MAX(length, 1));
    double wanted = (double)CLAMP(affordable, FEWEST_ADOPTERS, MOST_ADOPTERS);
    int64_t count =
        MIN(n - stray_count, (int64_t)ceil(wanted * (double)(n - stray_count) / all_labelled));
    int32_t *adopters = spread_sample(&scratch, n - stray_count, count, 0);
    int32_t *strays = pool_array(&scratch, n, sizeof *strays);
    if (!adopters || !strays)
        return SPECTRAL_ERR_MEMORY;
    int32_t *labelled = strays + stray_count;
    for (int32_t vertex = 0, found = 0; vertex < n; vertex++)
        *(labels[vertex] < 0 ? strays + found++ : labelled + vertex - found) = vertex;
    for (int64_t i = 0; i < count; i++)
        adopters[i] = labelled[adopters[i]];

    OWNED spectral_matrix *points = NULL;
    OWNED spectral_matrix *queries = NULL;
    OWNED spectral_neighbors *nearest = NULL;
    spectral_status status = select_points(ctx, of, adopters, count, &points);
    if (status || (status = select_points(ctx, of, strays, stray_count, &queries)) ||
        (status = shard_join_rows(ctx, of->graph->shard, &points)))
        return status;
    for (int64_t i = 0; i < count; i++)
        adopters[i] = labels[adopters[i]];
    const int32_t *offered =
        shard_join(&scratch, of->graph->shard, adopters, &count, sizeof *offered);
    if (!offered)
        return SPECTRAL_ERR_MEMORY;
    mute_begin(ctx);
    status = neighbors_search(ctx, &(neighbor_request){points, queries, of->metric, .count = 1},
                              NULL, &nearest);
    mute_end(ctx);
    for (int64_t i = 0; !status && i < stray_count; i++)
        labels[strays[i]] = offered[nearest->index[i]];
    return status;
}

spectral_status adopt_strays(spectral_context *ctx, const subject *of, int64_t count,
                             int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = of->graph->n;
    int64_t strays = 0;
    for (int64_t vertex = 0; vertex < n; vertex++)
        strays += labels[vertex] < 0;
    double labelled = (double)(n - strays);
    spectral_status status = shard_sum(of->graph->shard, &labelled, 1);
    if (status || labelled == (double)graph_total(of->graph))
        return status;
    if (of->points && labelled > 0)
        return adopt_by_distance(ctx, of, strays, labelled, labels);

    double *mass = pool_zeros(&scratch, count, sizeof *mass);
    if (!mass)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < n; vertex++)
        if (labels[vertex] >= 0)
            mass[labels[vertex]] += vertex_mass(of->graph, vertex);
    if ((status = shard_sum(of->graph->shard, mass, count)))
        return status;
    int32_t largest = 0;
    for (int32_t label = 1; label < count; label++)
        largest = mass[label] > mass[largest] ? label : largest;
    for (int64_t vertex = 0; vertex < n; vertex++)
        labels[vertex] = labels[vertex] < 0 ? largest : labels[vertex];
    return SPECTRAL_OK;
}

/* The groups that the strays form among themselves; none if they are too few for a cluster. */
static spectral_status group_strays(pool *owner, const spectral_graph *graph, const uint8_t *strays,
                                    part **parts, ranked **order, int64_t *count)
{
    OWNED spectral_graph *among = NULL;
    int64_t size = 0;
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        size += strays[vertex];
    double total = (double)size;
    spectral_status status = shard_sum(graph->shard, &total, 1);
    if (status || total < FEWEST_IN_CLUSTER)
        return status;
    int32_t *members = pool_array(owner, size + 1, sizeof *members);
    if (!members)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0, found = 0; vertex < graph->n; found += strays[vertex++])
        members[found] = vertex;
    if ((status = graph_subgraph(owner->ctx, graph, members, size, &among)))
        return status;
    *count = among->component_count;
    *parts = measure_parts(owner, among, among->component, *count);
    return rank_parts(owner, *parts, *count, order);
}

spectral_status find_small_clusters(spectral_context *ctx, const solution *solved, int64_t k,
                                    const int32_t *labels, const uint8_t *strays, double *sure_mass)
{
    SCOPED pool scratch = scratch_open(ctx);
    part *parts = NULL;
    ranked *order = NULL;
    int64_t count = 0;
    spectral_status status =
        group_strays(&scratch, solved->of->graph, strays, &parts, &order, &count);
    for (int64_t small = 1; !status && small <= MIN(count, k - separate_parts(solved)); small++) {
        const part *last = parts + order[small - 1].index;
        if (last->size < FEWEST_IN_CLUSTER)
            break;
        if (small < count && -order[small].key > last->mass / 2)
            continue;
        bool fewer = k - small == separate_parts(solved);
        bool as_many = false;
        if (!fewer)
            status = count_stands_out(ctx, solved, k - small, NULL, &fewer);
        if (status || !fewer)
            continue;
        status = count_stands_out(ctx, solved, k, labels, &as_many);
        /* A speck's mass is judged by its vector, which makes it seem less. */
        *sure_mass = as_many ? 0 : 0.51 * last->mass;
        break;
    }
    return status;
}
