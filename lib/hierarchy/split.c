#include "hierarchy/split.h"

#include "core/sort.h"
#include "eigen/dense.h"
#include "embed/plan.h"
#include "kmeans/kmeans.h"
#include "metrics/geometry.h"
#include "metrics/labels.h"

/* The tree is cut into this many coarse cells for each cluster, within these bounds. */
enum {
    CELLS_A_CLUSTER = 6,
    FEWEST_CELLS = 300,
    SPECTRUM_CELLS = 128,
    MOST_MORE_CELLS = CELLS_A_CLUSTER * MOST_SPLITS
};

/* Some coarse cells, and the lowest pairs of their graph. */
typedef struct block_pairs {
    const int32_t *members;
    int64_t size;
    int64_t count;
    double *values;
    double *vectors; /* size x size */
    int64_t clusters;
} block_pairs;

static int64_t vectors_for(int64_t clusters)
{
    return 2 * clusters + 12;
}

/* Fills in I - D^-½ W D^-½, where W holds the cells' inner weights and the borders among them. A
 * lone cell that hangs on weakly would have an eigenvector to itself, so with `evens`, its borders
 * are scaled up to its own width. */
static spectral_status write_laplacian(spectral_context *ctx, const cell_graph *coarse, bool evens,
                                       const block_pairs *part)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t size = part->size;
    double *matrix = part->vectors;
    int32_t *place = pool_zeros(&scratch, coarse->count, sizeof *place);
    double *scale = pool_array(&scratch, size, sizeof *scale);
    if (!place || !scale)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < size; i++)
        place[part->members[i]] = i + 1;
    for (int64_t i = 0; i < size; i++) {
        int32_t member = part->members[i];
        double cut = 0;
        for (int64_t e = coarse->links.start[member]; e < coarse->links.start[member + 1]; e++) {
            int32_t other = place[coarse->links.column[e]] - 1;
            if (other < 0)
                continue;
            matrix[i * size + other] = -sparse_value(&coarse->links, e);
            cut -= matrix[i * size + other];
        }
        scale[i] = evens && cut > 0 ? CLAMP(0.5 * coarse->cells[member].width / cut, 1, 1e30) : 1;
    }
    for (int64_t i = 0; i < size; i++) {
        double cut = 0;
        for (int64_t j = 0; j < size; j++) {
            matrix[i * size + j] *= MAX(scale[i], scale[j]);
            cut -= matrix[i * size + j];
        }
        matrix[i * size + i] = cut;
    }
    for (int64_t i = 0; i < size; i++) {
        double volume = matrix[i * size + i] + coarse->cells[part->members[i]].inner;
        scale[i] = volume > 0 ? 1 / sqrt(volume) : 0;
    }
    for (int64_t i = 0; i < size; i++)
        for (int64_t j = 0; j < size; j++)
            matrix[i * size + j] = matrix[i * size + j] * scale[i] * scale[j];
    return SPECTRAL_OK;
}

/* Only the vectors for labels come from evened borders. */
typedef enum solve_purpose { FOR_LABELS, FOR_EMBEDDING, FOR_VALUES } solve_purpose;

static spectral_status solve_block(pool *owner, const cell_graph *coarse, int64_t count,
                                   solve_purpose purpose, block_pairs *part)
{
    int64_t size = part->size;
    part->count = MIN(count, size);
    part->values = pool_array(owner, part->count, sizeof(double));
    part->vectors = pool_zeros(owner, size * size, sizeof(double));
    spectral_status status = part->values && part->vectors
                                 ? write_laplacian(owner->ctx, coarse, purpose == FOR_LABELS, part)
                                 : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    status =
        purpose != FOR_VALUES
            ? dense_eigenpairs(owner->ctx, part->vectors, size, size, part->count, part->values,
                               part->vectors, size)
            : dense_eigenvalues(owner->ctx, part->vectors, size, size, part->count, part->values);
    for (int64_t j = 0; !status && j < part->count; j++)
        part->values[j] = part->values[j] > 1e-14 ? part->values[j] : 0;
    return status;
}

/* The block's unit rows, weighed for its number of clusters. */
static spectral_status embed_block(spectral_context *ctx, const block_pairs *part,
                                   spectral_matrix **out)
{
    OWNED spectral_matrix *rows = NULL;
    int64_t columns = MIN(vectors_for(part->clusters), part->count);
    spectral_status status = matrix_allocate(ctx, part->size, columns, SPECTRAL_FLOAT64, &rows);
    for (int64_t j = 0; !status && j < columns; j++) {
        double weight = heat_weight(part->values, columns, part->clusters, j);
        for (int64_t i = 0; i < part->size; i++)
            ((double *)row_values(rows, i))[j] = weight * part->vectors[i * part->size + j];
    }
    return status ? status : matrix_unit_rows(ctx, rows, NULL, rows->rows, rows->type, out);
}

/* Labels the block's coarse cells from `first` on. */
static spectral_status label_block(spectral_context *ctx, const cell_graph *coarse,
                                   const block_pairs *part, const spectral_options *options,
                                   int32_t first, int32_t *labels)
{
    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_kmeans *fit = NULL;
    if (part->clusters == 1 || part->clusters == part->size) {
        for (int32_t i = 0; i < part->size; i++)
            labels[part->members[i]] = first + (part->clusters > 1 ? i : 0);
        return SPECTRAL_OK;
    }
    spectral_status status = embed_block(ctx, part, &rows);
    if (status)
        return status;
    double *masses = pool_array(&rows->handle.pool, part->size, sizeof *masses);
    if (!masses)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < part->size; i++)
        masses[i] = coarse->cells[part->members[i]].mass;
    rows->weights = masses;
    kmeans_request request = kmeans_request_from(ctx, rows, part->clusters, options);
    mute_begin(ctx);
    status = kmeans_fit(ctx, &request, &fit);
    mute_end(ctx);
    for (int64_t i = 0; !status && i < part->size; i++)
        labels[part->members[i]] = first + fit->labels[i];
    return status;
}

/* λ² / λ', for the block's next eigenvalue λ and the one after it. It is low where a cut is cheap,
 * and lower where that cut stands out from the next, as a neck does and the middle of a long shape
 * does not. */
static double split_cost(const block_pairs *part)
{
    double value = part->values[part->clusters];
    double after = part->values[MIN(part->clusters + 1, part->count - 1)];
    return after > 0 ? value * (value / after) : 0;
}

static void share_clusters(block_pairs *each, int64_t blocks, int64_t k)
{
    for (int64_t given = blocks; given < k; given++) {
        block_pairs *best = NULL;
        for (block_pairs *part = each; part < each + blocks; part++)
            if (part->clusters < part->count && (!best || split_cost(part) < split_cost(best)))
                best = part;
        if (best)
            best->clusters++;
    }
}

spectral_status split_blocks(spectral_context *ctx, const cell_graph *cells, const merge_tree *tree,
                             int64_t blocks, int64_t k, const spectral_options *options,
                             int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *coarse = NULL;
    int64_t count =
        MIN(MAX(FEWEST_CELLS, CELLS_A_CLUSTER * k), MIN(tree->leaves, blocks + MOST_MORE_CELLS));
    int32_t *block_of_cell = pool_array(&scratch, cells->count, sizeof(int32_t));
    int32_t *coarse_labels = pool_array(&scratch, count, sizeof(int32_t));
    int32_t *members = pool_array(&scratch, count, sizeof *members);
    int64_t *starts = pool_array(&scratch, blocks + 1, sizeof *starts);
    block_pairs *each = pool_array(&scratch, blocks, sizeof *each);
    if (!block_of_cell || !coarse_labels || !members || !starts || !each)
        return SPECTRAL_ERR_MEMORY;
    merge_tree_cut(tree, count, labels);
    merge_tree_cut(tree, blocks, block_of_cell);
    for (int64_t index = 0; index < cells->count; index++)
        coarse_labels[labels[index]] = block_of_cell[index];
    labels_group(coarse_labels, count, blocks, starts, members);

    spectral_status status = contract_cells(ctx, cells, labels, count, &coarse);
    for (int64_t b = 0; !status && b < blocks; b++) {
        each[b] = (block_pairs){members + starts[b], starts[b + 1] - starts[b], .clusters = 1};
        status = solve_block(&scratch, coarse, vectors_for(k - blocks + 1), FOR_LABELS, &each[b]);
    }
    if (status)
        return status;
    share_clusters(each, blocks, k);
    for (int64_t b = 0, first = 0; !status && b < blocks; first += each[b++].clusters)
        status = label_block(ctx, coarse, &each[b], options, (int32_t)first, coarse_labels);
    labels_compose(labels, cells->count, coarse_labels);
    return status;
}

spectral_status find_cell_spectrum(pool *owner, const cell_graph *cells, const merge_tree *tree,
                                   int64_t k, bool with_vectors, cell_spectrum *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *coarse = NULL;
    OWNED spectral_matrix *rows = NULL;
    k = MIN(k, MOST_SPLITS);
    int64_t count = MIN(MAX(SPECTRUM_CELLS, vectors_for(k)), tree->leaves);
    int32_t *coarse_cell = pool_array(&scratch, cells->count, sizeof *coarse_cell);
    int32_t *members = pool_array(&scratch, count, sizeof *members);
    if (!coarse_cell || !members)
        return SPECTRAL_ERR_MEMORY;
    merge_tree_cut(tree, count, coarse_cell);
    for (int32_t i = 0; i < count; i++)
        members[i] = i;
    block_pairs whole = {members, count, .clusters = k};
    spectral_status status = contract_cells(ctx, cells, coarse_cell, count, &coarse);
    if (!status)
        status = solve_block(&scratch, coarse, vectors_for(k),
                             with_vectors ? FOR_EMBEDDING : FOR_VALUES, &whole);
    if (status)
        return status;
    *out = (cell_spectrum){.count = whole.count, .values = pool_adopt(owner, whole.values)};
    if (!with_vectors)
        return SPECTRAL_OK;
    status = embed_block(ctx, &whole, &rows);
    return status ? status
                  : matrix_spread_rows(ctx, rows, coarse_cell, cells->count, &out->vectors);
}
