#include "neighbors/center_tree.h"

#include "kmeans/kmeans.h"
#include "metrics/labels.h"

/* A narrower beam loses the rows of small clusters that straddle several branches. */
enum { LARGEST_ROOT = 256, BRANCHES = 16, BEAM = 12 };

/* Orders the centres by their nearest mean. A mean that gets none keeps an empty cell. */
static spectral_status group_centers(spectral_context *ctx, const spectral_matrix *means,
                                     spectral_matrix *centers, int64_t *first_item)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t row_bytes = centers->columns * (int64_t)sizeof(float);
    int32_t *labels = pool_array(&scratch, centers->rows, sizeof *labels);
    int32_t *order = pool_array(&scratch, centers->rows, sizeof *order);
    const char *former = pool_copy(&scratch, centers->values, centers->rows, row_bytes);
    if (!labels || !order || !former)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = kmeans_assign(ctx, centers, means, false, labels, NULL, NULL);
    if (status)
        return status;
    labels_group(labels, centers->rows, means->rows, first_item, order);
    for (int64_t i = 0; i < centers->rows; i++)
        memcpy(row_values(centers, i), former + order[i] * row_bytes, (size_t)row_bytes);
    return SPECTRAL_OK;
}

/* Builds the levels above the centres, and cuts those into its cells. */
static spectral_status add_parent(pool *owner, spectral_matrix *centers, int64_t width,
                                  uint64_t seed, center_tree *tree)
{
    spectral_context *ctx = owner->ctx;
    OWNED spectral_kmeans *fit = NULL;
    OWNED spectral_matrix *means = NULL;
    center_tree *parent = pool_array(owner, 1, sizeof *parent);
    if (!parent)
        return SPECTRAL_ERR_MEMORY;
    kmeans_request request = {centers, centers->rows / BRANCHES, seed, .rough = true};
    mute_begin(ctx);
    spectral_status status = kmeans_fit(ctx, &request, &fit);
    mute_end(ctx);
    if (status)
        return status;
    status = matrix_select_rows(ctx, fit->centers, NULL, fit->count, SPECTRAL_FLOAT32, &means);
    if (status)
        return status;
    status = center_tree_build(owner, means, width, seed, parent);
    if (status)
        return status;
    tree->parent = parent;
    tree->cells.count = means->rows;
    return group_centers(ctx, means, centers, tree->cells.first_item);
}

static spectral_status pack_centers(pool *owner, const spectral_matrix *centers, int64_t width,
                                    packed_cells *cells)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    float *absent = pool_array(&scratch, width, sizeof *absent);
    if (!absent)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t column = 0; column < width; column++)
        absent[column] = INFINITY;
    spectral_status status =
        packed_cells_allocate(owner, PANEL, PANEL * width * (int64_t)sizeof(float), cells);
    for (int64_t cell = 0; !status && cell < cells->count; cell++) {
        panels packed = {cell_panel(cells, cell, 0), .depth = width};
        for (int64_t slot = 0; slot < cell_size(cells, cell); slot += PANEL) {
            const float *rows[PANEL];
            for (int64_t i = 0; i < PANEL; i++)
                rows[i] = slot + i < cell_size(cells, cell)
                              ? row_values(centers, cells->first_item[cell] + slot + i)
                              : absent;
            screen_kernels_for(owner->ctx)->pack(&packed, slot, rows, 1);
        }
        status = checkpoint_at(owner->ctx, cell);
    }
    return status;
}

spectral_status center_tree_build(pool *owner, spectral_matrix *centers, int64_t width,
                                  uint64_t seed, center_tree *tree)
{
    int64_t *first_item = pool_zeros(owner, centers->rows / BRANCHES + 2, sizeof *first_item);
    if (!first_item)
        return SPECTRAL_ERR_MEMORY;
    first_item[1] = centers->rows;
    *tree = (center_tree){.cells = {.count = 1, .first_item = first_item}};
    if (centers->rows > LARGEST_ROOT) {
        spectral_status status = add_parent(owner, centers, width, seed, tree);
        if (status)
            return status;
    }
    return pack_centers(owner, centers, width, &tree->cells);
}

void center_tree_search(const center_tree *tree, const cell_batch *batch, int64_t wanted)
{
    if (tree->parent)
        center_tree_search(tree->parent, batch, BEAM);
    else
        for (int64_t query = 0; query < batch->count; query++)
            batch->choices[query] = (cell_choice){.count = 1};
    batch_scan(batch, &tree->cells);
    for (int64_t query = 0; query < batch->count; query++) {
        cell_choice nearest = {0};
        nearest.count = batch_nearest(batch, &tree->cells, query, wanted, nearest.cell);
        /* Where the beam held only empty cells, the first centre stands in. */
        nearest.count = MAX(nearest.count, 1);
        batch->choices[query] = nearest;
    }
}
