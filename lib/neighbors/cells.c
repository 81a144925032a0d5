/* Partitioning the sketches into cells by k-means, and packing each cell for the screen. */
#include "neighbors/cells.h"

#include "kmeans/kmeans.h"
#include "metrics/labels.h"

/* Cells are formed on this many principal directions; further ones hardly change them. */
enum { PARTITION_COLUMNS = 32, LARGEST_TO_MEAN = 4 };

/* More cells cost more to rank, and fewer cost more to scan. */
int64_t cells_for(int64_t points)
{
    return (int64_t)CLAMP(1.5 * sqrt((double)points), 1, (double)divide_up(points, 4 * PANEL));
}

static spectral_status leading_columns(spectral_context *ctx, const spectral_matrix *matrix,
                                       int64_t columns, spectral_matrix **out)
{
    spectral_status status = matrix_alias(ctx, matrix, out);
    if (!status)
        (*out)->columns = MIN(columns, matrix->columns);
    return status;
}

/* Numbers the clusters in the order of a tree over their centres, and groups rows by that. */
static spectral_status group_in_order(spectral_context *ctx, const spectral_matrix *centers,
                                      int32_t *labels, int64_t rows, int64_t *starts,
                                      int32_t *members)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *leading = NULL;
    kd_tree tree;
    int32_t *place = pool_array(&scratch, centers->rows, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = leading_columns(ctx, centers, TREE_MOST_COLUMNS, &leading);
    if (!status)
        status = tree_build(ctx, &(scaled_rows){leading, .scale = 1}, &scratch, &tree);
    if (status)
        return status;
    for (int32_t i = 0; i < centers->rows; i++)
        place[tree.row[i]] = i;
    for (int64_t row = 0; row < rows; row++)
        labels[row] = place[labels[row]];
    labels_group(labels, rows, centers->rows, starts, members);
    return SPECTRAL_OK;
}

static spectral_status order_queries(spectral_context *ctx, cell_index *index,
                                     const spectral_matrix *centers)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *leading = NULL;
    int64_t rows = index->sketch.queries->rows;
    int32_t *labels = pool_array(&scratch, rows, sizeof *labels);
    int64_t *starts = pool_array(&scratch, centers->rows + 1, sizeof *starts);
    int32_t *order = pool_array(&index->handle.pool, rows, sizeof *order);
    if (!labels || !starts || !order)
        return SPECTRAL_ERR_MEMORY;
    index->query_order = order;
    spectral_status status =
        leading_columns(ctx, index->sketch.queries, centers->columns, &leading);
    if (!status)
        status = kmeans_assign(ctx, leading, centers, false, labels, NULL, NULL);
    if (status)
        return status;
    return group_in_order(ctx, centers, labels, rows, starts, order);
}

/* A cluster that is far too large, as of equal rows, becomes several cells. */
static spectral_status cut_cells(cell_index *index, const int64_t *starts, int64_t clusters)
{
    int64_t points = starts[clusters];
    int64_t largest = round_up(LARGEST_TO_MEAN * points / cells_for(points), PANEL);
    int64_t most = clusters + points / largest + 1;
    index->first_member = pool_array(&index->handle.pool, most, sizeof *index->first_member);
    index->first_slot = pool_array(&index->handle.pool, most, sizeof *index->first_slot);
    if (!index->first_member || !index->first_slot)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t cluster = 0; cluster < clusters; cluster++)
        for (int64_t first = starts[cluster]; first < starts[cluster + 1]; first += largest) {
            index->first_member[index->count] = first;
            index->first_slot[index->count++] =
                round_up(MIN(largest, starts[cluster + 1] - first), PANEL);
        }
    index->first_member[index->count] = points;
    index->longest = MAX(largest, round_up(index->count, PANEL));
    counts_to_starts(index->first_slot, index->count);
    return SPECTRAL_OK;
}

static spectral_status partition(const metric_space *space, cell_index *index, uint64_t seed)
{
    spectral_context *ctx = space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *leading = NULL;
    OWNED spectral_kmeans *fit = NULL;
    int64_t points = index->sketch.points->rows;
    int64_t width = index->sketch.width;
    int64_t columns = width < space->columns ? MAX(PARTITION_COLUMNS, width / 4) : width;
    spectral_status status = leading_columns(ctx, index->sketch.points, columns, &leading);
    if (status)
        return status;
    mute_begin(ctx);
    status =
        kmeans_fit(ctx, &(kmeans_request){leading, cells_for(points), seed, .rough = true}, &fit);
    mute_end(ctx);
    if (status)
        return status;
    int64_t *starts = pool_array(&scratch, fit->count + 1, sizeof *starts);
    index->members = pool_array(&index->handle.pool, points, sizeof *index->members);
    if (!starts || !index->members)
        return SPECTRAL_ERR_MEMORY;
    index->query_order = index->members;
    status = group_in_order(ctx, fit->centers, fit->labels, points, starts, index->members);
    if (!status && !space->same_rows)
        status = order_queries(ctx, index, fit->centers);
    if (status)
        return status;
    return cut_cells(index, starts, fit->count);
}

typedef struct cell_packing {
    const metric_space *space;
    const cell_index *index;
    float *means;
} cell_packing;

static void pack_cell(const cell_packing *packing, int64_t cell)
{
    const cell_index *index = packing->index;
    const int32_t *members = index->members + index->first_member[cell];
    int64_t size = index->first_member[cell + 1] - index->first_member[cell];
    int64_t width = index->sketch.width;
    float *restrict mean = packing->means + cell * width;
    for (int64_t first = 0; first < size; first += PANEL) {
        int64_t slot = index->first_slot[cell] + first;
        const float *rows[PANEL];
        for (int64_t i = 0; i < PANEL; i++) {
            int32_t row = members[MIN(first + i, size - 1)];
            rows[i] = row_values(index->sketch.points, row);
            index->row_of_slot[slot + i] = row;
            index->points.offset[slot + i] =
                first + i < size ? index->sketch.offset[row] : INFINITY;
        }
        packing->space->kernels->pack(&index->points, slot, rows, -2);
        for (int64_t i = 0; i < MIN(PANEL, size - first); i++)
            for (int64_t c = 0; c < width; c++)
                mean[c] += rows[i][c];
    }
    float square = 0;
    for (int64_t c = 0; c < width; c++) {
        mean[c] /= (float)size;
        square += mean[c] * mean[c];
    }
    index->centers.offset[cell] = packing->space->metric == SPECTRAL_METRIC_DOT ? 0 : square;
    double offsets = 0;
    for (int64_t i = 0; i < size; i++)
        offsets += index->sketch.offset[members[i]];
    index->other_offset[cell] = (float)(offsets / (double)size);
}

static void pack_cells(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    for (int64_t cell = begin; cell < end; cell++)
        pack_cell(job, cell);
}

static bool allocate_panels(pool *owner, int64_t slots, int64_t depth, panels *out)
{
    *out = (panels){pool_array(owner, slots * depth, sizeof(float)),
                    pool_array(owner, slots, sizeof(float)), depth};
    return out->values && out->offset;
}

static spectral_status pack_index(const metric_space *space, cell_index *index)
{
    SCOPED pool scratch = scratch_open(space->ctx);
    pool *owner = &index->handle.pool;
    int64_t width = index->sketch.width;
    int64_t slots = index->first_slot[index->count];
    int64_t center_slots = round_up(index->count, PANEL);
    cell_packing packing = {space, index,
                            pool_zeros(&scratch, center_slots * width, sizeof(float))};
    index->row_of_slot = pool_array(owner, slots, sizeof *index->row_of_slot);
    index->other_offset = pool_array(owner, center_slots, sizeof *index->other_offset);
    if (!packing.means || !index->row_of_slot || !index->other_offset ||
        !allocate_panels(owner, slots, width, &index->points) ||
        !allocate_panels(owner, center_slots, width, &index->centers))
        return SPECTRAL_ERR_MEMORY;
    double cell_nanos = (double)slots / (double)index->count * (30 + 0.5 * (double)width);
    spectral_status status =
        parallel_for(space->ctx, index->count, cell_nanos, pack_cells, &packing);
    for (int64_t slot = index->count; slot < center_slots; slot++)
        index->centers.offset[slot] = index->other_offset[slot] = INFINITY;
    for (int64_t slot = 0; !status && slot < center_slots; slot += PANEL) {
        const float *rows[PANEL];
        for (int64_t i = 0; i < PANEL; i++)
            rows[i] = packing.means + (slot + i) * width;
        space->kernels->pack(&index->centers, slot, rows, -2);
    }
    return status;
}

spectral_status cell_index_build(const metric_space *space, int64_t width, uint64_t seed,
                                 cell_index **out)
{
    OWNED cell_index *index = handle_create(space->ctx, sizeof *index);
    if (!index)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = sketch_rows(space, width, seed, &index->handle, &index->sketch);
    if (!status)
        status = partition(space, index, seed);
    if (!status)
        status = pack_index(space, index);
    if (status)
        return status;
    *out = handle_retain(index);
    return SPECTRAL_OK;
}
