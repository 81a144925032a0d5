#include "hierarchy/tree.h"

#include "core/disjoint_sets.h"
#include "features/features.h"
#include "graph/rows.h"
#include "hierarchy/agglomeration.h"
#include "hierarchy/evidence.h"
#include "metrics/labels.h"

/* How strongly small clusters are merged first: in finding groups, within them, and between them.
 */
enum { FINDING_POWER = 0, WITHIN_POWER = 1, BETWEEN_POWER = 2 };

/* Evidence is measured for up to this many times the groups, and some more. */
enum { JUDGED_FACTOR = 4, JUDGED_MORE = 32, CENTER_NEIGHBORS = 6 };

/* The weight of a link between the nearest centres, in mean degrees. */
static const double CENTER_WEIGHT = 0.03;

/* Borders that are real on their sums alone need no place in the queue. */
static void accept_plain_borders(const agglomeration *work)
{
    for (cluster_pair *pair = work->pairs; pair < work->pairs + work->pair_count; pair++)
        if (pair->end[0] >= 0 && border_evidence(&work->cells->traits, &work->cluster[pair->end[0]],
                                                 &work->cluster[pair->end[1]], pair->between) >= 1)
            agglomeration_accept(work, pair);
}

spectral_status merge_weak_borders(spectral_context *ctx, const cell_graph *cells, int32_t *group,
                                   int64_t *groups)
{
    SCOPED pool scratch = scratch_open(ctx);
    agglomeration work;
    spectral_status status = agglomeration_open(&scratch, cells, &work);
    /* A border that was real may cease to be as its clusters grow, so it is judged again. */
    for (int64_t before = 0; !status && work.count != before;) {
        before = work.count;
        accept_plain_borders(&work);
        agglomeration_queue(&work, FINDING_POWER, NULL);
        double linkage = 0;
        for (int64_t step = 0; !status; step++) {
            cluster_pair *pair = agglomeration_next(&work, &linkage);
            if (!pair)
                break;
            if (agglomeration_evidence(&work, pair) < 1)
                agglomeration_merge(&work, pair);
            else
                agglomeration_accept(&work, pair);
            status = checkpoint_at(ctx, 64 * step + 63);
        }
    }
    if (status)
        return status;
    for (int32_t index = 0; index < cells->count; index++)
        group[index] = sets_find(work.parent, index);
    *groups = cells->count;
    return labels_close_gaps(ctx, group, cells->count, groups);
}

/* The mean of each cluster's sampled points. `named` gets the cluster of each row. */
static spectral_status find_centers(agglomeration *work, int32_t *named, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(work->owner->ctx);
    const cell_graph *cells = work->cells;
    const spectral_matrix *points = cells->sample->points;
    int32_t *labels = pool_array(&scratch, points->rows, sizeof *labels);
    int32_t *row_of = pool_array(&scratch, cells->count, sizeof *row_of);
    if (!labels || !row_of)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < points->rows; i++)
        labels[i] = cells->sample_cell[i] < 0 ? -1 : sets_find(work->parent, cells->sample_cell[i]);
    int64_t count = labels_renumber(labels, points->rows, row_of, cells->count);
    for (int32_t cluster = 0; cluster < cells->count; cluster++)
        if (row_of[cluster] >= 0)
            named[row_of[cluster]] = cluster;
    return count < 2 ? SPECTRAL_OK : cluster_means(scratch.ctx, points, labels, count, NULL, out);
}

/* Links clusters to those with the nearest centres, by (usual distance / distance)⁴ times a
 * share of the mean degree. */
static spectral_status link_by_centers(agglomeration *work)
{
    spectral_context *ctx = work->owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *centers = NULL;
    OWNED spectral_neighbors *lists = NULL;
    int32_t *named = pool_array(&scratch, work->count, sizeof *named);
    spectral_status status = named ? find_centers(work, named, &centers) : SPECTRAL_ERR_MEMORY;
    if (status || !centers)
        return status;
    neighbor_request request = {centers, .metric = SPECTRAL_METRIC_EUCLIDEAN,
                                .count = CENTER_NEIGHBORS};
    mute_begin(ctx);
    status = neighbors_search(ctx, &request, NULL, &lists);
    mute_end(ctx);
    if (!status)
        status = agglomeration_reserve(work, lists->rows * lists->count);
    if (status)
        return status;
    double *nearest = pool_array(&scratch, lists->rows, sizeof *nearest);
    if (!nearest)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < lists->rows; row++)
        nearest[row] = lists->distance[row * lists->count];
    select_double(nearest, lists->rows, lists->rows / 4);
    double usual = nearest[lists->rows / 4];
    for (int64_t e = 0; e < lists->rows * lists->count; e++) {
        int32_t other = lists->index[e];
        double closeness = lists->distance[e] > usual ? usual / lists->distance[e] : 1;
        const cell_sums *own = &work->cluster[named[e / lists->count]];
        border link = {
            .weight = MAX(CENTER_WEIGHT * pow(closeness, 4) * own->volume / own->size, DBL_MIN)};
        agglomeration_link(work, named[e / lists->count], named[other], link);
    }
    return status;
}

/* Links each cluster to the next in size that is of its group. */
static spectral_status link_by_size(agglomeration *work, const int32_t *group)
{
    SCOPED pool scratch = scratch_open(work->owner->ctx);
    ranked *order = pool_array(&scratch, work->count, sizeof *order);
    int32_t *previous = pool_array(&scratch, work->cells->count, sizeof *previous);
    spectral_status status =
        order && previous ? agglomeration_reserve(work, work->count) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    for (int64_t index = 0, count = 0; index < work->cells->count; index++) {
        previous[index] = -1;
        if (work->parent[index] == index)
            order[count++] = (ranked){work->cluster[index].mass, index};
    }
    status = parallel_sort_ranked(scratch.ctx, order, work->count);
    for (int64_t rank = 0; !status && rank < work->count; rank++) {
        int32_t cluster = (int32_t)order[rank].index;
        int32_t *last = &previous[group ? group[cluster] : 0];
        if (*last >= 0)
            agglomeration_link(
                work, *last, cluster,
                (border){.weight = MAX(1e-12 * work->cluster[cluster].volume, DBL_MIN)});
        *last = cluster;
    }
    return status;
}

static spectral_status merge_linked(agglomeration *work, int power, const int32_t *group,
                                    merge_tree *tree)
{
    agglomeration_queue(work, power, group);
    spectral_status status = SPECTRAL_OK;
    double linkage = 0;
    while (!status) {
        cluster_pair *pair = agglomeration_next(work, &linkage);
        if (!pair)
            break;
        cluster_pair real = *pair;
        /* Links between separate parts have a weight for the order alone. */
        if (real.between.edges == 0 && work->cells->traits.kind != KIND_DOCUMENTS)
            real.between.weight = 0;
        double evidence = work->count <= tree->judged ? agglomeration_evidence(work, &real) : NAN;
        tree->merges[tree->leaves - work->count] =
            (merge){{pair->end[0], pair->end[1]}, linkage, evidence};
        agglomeration_merge(work, pair);
        status = checkpoint_at(work->owner->ctx, 64 * work->count + 63);
    }
    return status;
}

/* Merges within the groups, or all cells if `group` is NULL, until `count` clusters are left. */
static spectral_status merge_down_to(agglomeration *work, int power, const int32_t *group,
                                     int64_t count, merge_tree *tree)
{
    spectral_status status = merge_linked(work, power, group, tree);
    bool by_centers = work->cells->sample && !group;
    while (!status && work->count > count) {
        int64_t before = work->count;
        status = by_centers ? link_by_centers(work) : link_by_size(work, group);
        if (!status)
            status = merge_linked(work, power, group, tree);
        by_centers = by_centers && work->count < before;
    }
    return status;
}

spectral_status merge_tree_build(spectral_context *ctx, const cell_graph *cells,
                                 const int32_t *group, int64_t groups, merge_tree **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED merge_tree *tree = handle_create(ctx, sizeof *tree);
    if (!tree)
        return SPECTRAL_ERR_MEMORY;
    tree->leaves = cells->count;
    tree->judged = MIN(JUDGED_FACTOR * groups + JUDGED_MORE, cells->count);
    tree->merges = pool_array(&tree->handle.pool, cells->count - 1, sizeof *tree->merges);
    agglomeration work;
    spectral_status status =
        tree->merges ? agglomeration_open(&scratch, cells, &work) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = merge_down_to(&work, WITHIN_POWER, group, groups, tree);
    /* A small separate part should merge before two large ones that barely touch. */
    if (!status && cells->sample)
        status = link_by_centers(&work);
    if (!status)
        status = merge_down_to(&work, BETWEEN_POWER, NULL, 1, tree);
    if (!status)
        *out = handle_retain(tree);
    return status;
}

void merge_tree_cut(const merge_tree *tree, int64_t count, int32_t *labels)
{
    for (int32_t leaf = 0; leaf < tree->leaves; leaf++)
        labels[leaf] = leaf;
    for (int64_t i = 0; i < tree->leaves - count; i++)
        sets_join(labels, tree->merges[i].cell[0], tree->merges[i].cell[1]);
    number_sets(labels, tree->leaves);
}

int64_t most_persistent_count(const merge_tree *tree, int64_t least, int64_t most)
{
    int64_t best = MIN(least, tree->leaves);
    double longest = 0;
    for (int64_t count = MAX(least, 2); count <= MIN(most, tree->leaves - 1); count++) {
        double fall = merge_from(tree, count + 1)->linkage / merge_from(tree, count)->linkage;
        best = fall > longest ? count : best;
        longest = MAX(longest, fall);
    }
    return best;
}
