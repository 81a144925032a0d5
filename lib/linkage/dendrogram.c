/* Laying merges out as a dendrogram, and cutting it. */
#include "core/disjoint_sets.h"
#include "core/sort.h"
#include "linkage/joins.h"
#include "metrics/labels.h"
#include "neighbors/neighbors.h"

enum { MERGE_FIRST, MERGE_SECOND, MERGE_HEIGHT, MERGE_SIZE, MERGE_COLUMNS };

struct spectral_dendrogram {
    handle handle;
    spectral_matrix *merges;
};

static double *merge_at(const spectral_matrix *merges, int64_t index)
{
    return row_values(merges, index);
}

static spectral_status write_merges(pool *scratch, const join *joins, spectral_matrix *merges)
{
    int64_t leaves = merges->rows + 1;
    ranked *order = pool_array(scratch, merges->rows, sizeof *order);
    int32_t *parent = pool_array(scratch, leaves, sizeof *parent);
    int64_t *cluster_of = pool_array(scratch, leaves, sizeof *cluster_of); /* for a set's root */
    if (!order || !parent || !cluster_of)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < merges->rows; i++)
        order[i] = (ranked){joins[i].height, i};
    spectral_status status = parallel_sort_ranked(scratch->ctx, order, merges->rows);
    if (status)
        return status;
    for (int32_t leaf = 0; leaf < leaves; leaf++)
        cluster_of[leaf] = parent[leaf] = leaf;

    for (int64_t i = 0; i < merges->rows; i++) {
        status = checkpoint_at(scratch->ctx, i);
        if (status)
            return status;
        const join *next = &joins[order[i].index];
        int64_t a = cluster_of[sets_find(parent, next->leaves[0])];
        int64_t b = cluster_of[sets_find(parent, next->leaves[1])];
        double *merge = merge_at(merges, i);
        merge[MERGE_FIRST] = (double)MIN(a, b);
        merge[MERGE_SECOND] = (double)MAX(a, b);
        merge[MERGE_HEIGHT] = next->height;
        merge[MERGE_SIZE] = (a < leaves ? 1 : merge_at(merges, a - leaves)[MERGE_SIZE]) +
                            (b < leaves ? 1 : merge_at(merges, b - leaves)[MERGE_SIZE]);
        sets_join(parent, next->leaves[0], next->leaves[1]);
        cluster_of[sets_find(parent, next->leaves[0])] = leaves + i;
    }
    if (merges->rows > 0 && isinf(order[merges->rows - 1].key))
        return fail(scratch->ctx, SPECTRAL_ERR_DATA,
                    "the values are so large that a merge's height is past the range of double");
    return matrix_inspect(scratch->ctx, merges, false);
}

/* Equal rows merge first, at the height 0, and then count as one item with all of their weight. */
static spectral_status join_copies(pool *owner, const spectral_matrix *data, int64_t items,
                                   spectral_metric distance, spectral_linkage linkage, join *joins,
                                   leaf_list *left)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    duplicate_rows copies = {0};
    spectral_status status = distance == SPECTRAL_METRIC_GIVEN
                                 ? SPECTRAL_OK
                                 : find_duplicate_rows(owner->ctx, data, &scratch, &copies);
    if (status)
        return status;
    *left = (leaf_list){0, pool_array(owner, items, sizeof(int32_t)),
                        pool_array(owner, items, sizeof(double))};
    if (!left->rows || !left->masses)
        return SPECTRAL_ERR_MEMORY;
    bool zeros_differ = distance == SPECTRAL_METRIC_COSINE && linkage != SPECTRAL_LINKAGE_WARD;
    for (int32_t row = 0; row < items; row++) {
        bool alone = !copies.group || (zeros_differ && row_is_zero(data, row));
        int32_t first = alone ? row : copies.first[copies.group[row]];
        if (first != row) {
            *joins++ = (join){{first, row}, 0};
            continue;
        }
        left->rows[left->count] = row;
        left->masses[left->count++] =
            alone ? item_weight(data, items, row) : copies.weight[copies.group[row]];
    }
    return SPECTRAL_OK;
}

static spectral_status find_joins(spectral_context *ctx, const spectral_matrix *data, int64_t items,
                                  spectral_metric distance, spectral_linkage linkage, join *joins)
{
    OWNED handle *owner = handle_create(ctx, sizeof *owner);
    if (!owner)
        return SPECTRAL_ERR_MEMORY;
    leaf_list left;
    line_store store;
    spectral_status status =
        join_copies(&owner->pool, data, items, distance, linkage, joins, &left);
    if (status)
        return status;
    joins += items - left.count;
    if (linkage == SPECTRAL_LINKAGE_SINGLE && suits_boruvka(data, distance, left.count))
        return joins_by_boruvka(ctx, data, left, joins);
    status = lines_open(owner, data, left, distance, linkage, &store);
    if (status)
        return status;
    return linkage == SPECTRAL_LINKAGE_SINGLE ? joins_by_prim(&store, joins)
                                              : joins_by_chains(&store, joins);
}

spectral_status spectral_dendrogram_create(spectral_context *ctx, const spectral_matrix *data,
                                           spectral_linkage linkage,
                                           const spectral_options *options,
                                           spectral_dendrogram **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, data);
    if (status)
        return status;
    if (linkage < SPECTRAL_LINKAGE_SINGLE || linkage > SPECTRAL_LINKAGE_WARD)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no linkage %d", linkage);
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "linkage");
    spectral_metric distance =
        (spectral_metric)option_int(ctx, options, SPECTRAL_OPT_LINKAGE_DISTANCE);
    int64_t leaves = 0;
    OWNED spectral_matrix *merges = NULL;
    status = distances_check(ctx, data, distance, &leaves);
    if (!status)
        status = matrix_allocate(ctx, leaves - 1, MERGE_COLUMNS, SPECTRAL_FLOAT64, &merges);
    if (status)
        return status;
    OWNED spectral_dendrogram *dendrogram = handle_create(ctx, sizeof *dendrogram);
    join *joins = pool_array(&scratch, leaves - 1, sizeof *joins);
    if (!dendrogram || !joins)
        return SPECTRAL_ERR_MEMORY;
    status = find_joins(ctx, data, leaves, distance, linkage, joins);
    if (!status)
        status = write_merges(&scratch, joins, merges);
    if (status)
        return status;
    dendrogram->merges = handle_hold(&dendrogram->handle, merges);
    options_warn_unused(ctx, options, TOPIC(LINKAGE));
    *out = handle_retain(dendrogram);
    return SPECTRAL_OK;
}

void spectral_dendrogram_free(spectral_dendrogram *dendrogram)
{
    handle_release(dendrogram);
}

int64_t spectral_dendrogram_leaves(const spectral_dendrogram *dendrogram)
{
    return dendrogram->merges->rows + 1;
}

const spectral_matrix *spectral_dendrogram_merges(const spectral_dendrogram *dendrogram)
{
    return dendrogram->merges;
}

/* Labels the clusters from the last merge down. One that has no label yet is a cluster of the cut,
 * and its children inherit its label. */
static void propagate_labels(const spectral_matrix *merges, int64_t made, int32_t *labels)
{
    int64_t leaves = merges->rows + 1;
    int32_t count = 0;
    memset(labels, -1, (size_t)(leaves + made) * sizeof *labels);
    for (int64_t cluster = leaves + made - 1; cluster >= 0; cluster--) {
        if (labels[cluster] < 0)
            labels[cluster] = count++;
        for (int side = MERGE_FIRST; cluster >= leaves && side <= MERGE_SECOND; side++)
            labels[(int64_t)merge_at(merges, cluster - leaves)[side]] = labels[cluster];
    }
}

spectral_status spectral_dendrogram_cut(spectral_context *ctx,
                                        const spectral_dendrogram *dendrogram, int64_t k,
                                        int32_t *labels)
{
    spectral_status status = CHECK_POINTERS(ctx, dendrogram, labels);
    if (status)
        return status;
    const spectral_matrix *merges = dendrogram->merges;
    int64_t leaves = merges->rows + 1;
    if (k < 1 || k > leaves)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "k is %" PRId64 ", but must be from 1 to the number of rows, %" PRId64, k,
                    leaves);
    SCOPED pool scratch = scratch_open(ctx);
    int64_t made = leaves - k;
    int32_t *all = pool_array(&scratch, leaves + made, sizeof *all);
    int32_t *renamed = pool_array(&scratch, k, sizeof *renamed);
    if (!all || !renamed)
        return SPECTRAL_ERR_MEMORY;
    propagate_labels(merges, made, all);
    memcpy(labels, all, (size_t)leaves * sizeof *labels);
    labels_renumber(labels, leaves, renamed, k);

    double next = k > 1 ? merge_at(merges, made)[MERGE_HEIGHT] : INFINITY;
    if (next == 0)
        warn(ctx, "a cut into %" PRId64 " clusters parts equal rows: only %" PRId64 " are distinct",
             k, spectral_dendrogram_count_at(dendrogram, 0));
    else if (made > 0 && merge_at(merges, made - 1)[MERGE_HEIGHT] == next)
        warn(ctx,
             "the cut into %" PRId64 " clusters is one of several: merges tie at the height %g", k,
             next);
    return SPECTRAL_OK;
}

int64_t spectral_dendrogram_count_at(const spectral_dendrogram *dendrogram, double height)
{
    const spectral_matrix *merges = dendrogram->merges;
    int64_t low = 0;
    int64_t high = merges->rows;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (merge_at(merges, middle)[MERGE_HEIGHT] <= height)
            low = middle + 1;
        else
            high = middle;
    }
    return merges->rows + 1 - low;
}
