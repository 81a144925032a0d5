#include "cluster/levels.h"

#include "metrics/labels.h"

/* Each level has from 1.5 to 3 times as many clusters as the one before. */
static void choose_levels(hierarchy *made, int64_t k)
{
    const merge_tree *tree = made->tree;
    int64_t *level = made->level;
    int64_t count = 0;
    for (level[count++] = k; level[count - 1] > 2 && count < MOST_LEVELS - 3; count++)
        level[count] =
            most_persistent_count(tree, MAX(level[count - 1] / 3, 2), 2 * level[count - 1] / 3);
    for (int64_t i = 0; i < count / 2; i++)
        SWAP(level[i], level[count - 1 - i]);
    for (; count < MOST_LEVELS && divide_up(3 * level[count - 1], 2) <= tree->judged; count++)
        level[count] = most_persistent_count(tree, divide_up(3 * level[count - 1], 2),
                                             MIN(3 * level[count - 1], tree->judged));
    made->level_count = count;
}

spectral_status hierarchy_create(spectral_context *ctx, const cell_graph *finest,
                                 const grouping *found, const int32_t *labels, int64_t k,
                                 hierarchy **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *leaves = NULL;
    OWNED merge_tree *tree = NULL;
    OWNED hierarchy *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "hierarchy");
    int64_t n = made->vertices = finest->count;
    int32_t *leaf = made->leaf = pool_array(&made->handle.pool, n, sizeof *leaf);
    int32_t *cluster = pool_array(&scratch, n, sizeof *cluster);
    if (!leaf || !cluster)
        return SPECTRAL_ERR_MEMORY;
    /* Vertices that have a label but no cell go into one extra cell. */
    int64_t count = found->cells->count + 1;
    for (int64_t vertex = 0; vertex < n; vertex++)
        leaf[vertex] = found->cell[vertex] + 1;
    spectral_status status = labels_intersect(ctx, leaf, n, &count, labels, k);
    if (!status)
        status = contract_cells(ctx, finest, leaf, count, &leaves);
    if (status)
        return status;
    for (int64_t vertex = 0; vertex < n; vertex++) {
        if (leaf[vertex] < 0)
            continue;
        cluster[leaf[vertex]] = labels[vertex];
        if (found->cell[vertex] < 0)
            continue;
        /* The cell's own estimate of its width, from stepwise contraction, is the more accurate. */
        cell_sums whole = cell_at(found->cells, found->cell[vertex]);
        cell_sums *part = &leaves->cells[leaf[vertex]];
        part->width = MIN(part->width, whole.width);
    }
    status = merge_tree_build(ctx, leaves, cluster, k, &tree);
    if (status)
        return status;
    made->tree = handle_hold(&made->handle, tree);
    choose_levels(made, k);
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

spectral_status hierarchy_cut(spectral_context *ctx, const hierarchy *levels, int64_t k,
                              int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    const merge_tree *tree = levels->tree;
    int32_t *of_leaf = pool_array(&scratch, tree->leaves, sizeof *of_leaf);
    if (!of_leaf)
        return SPECTRAL_ERR_MEMORY;
    merge_tree_cut(tree, MIN(k, tree->leaves), of_leaf);
    spectral_status status = checkpoint(ctx);
    for (int64_t vertex = 0; !status && vertex < levels->vertices;
         status = checkpoint_at(ctx, vertex++))
        labels[vertex] = of_leaf[levels->leaf[vertex]];
    return status ? status : labels_fill_up(ctx, labels, levels->vertices, k);
}

double hierarchy_evidence(const hierarchy *levels, int64_t count)
{
    return count < 2 || count > levels->tree->judged ? NAN
                                                     : merge_from(levels->tree, count)->evidence;
}
