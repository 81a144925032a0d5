/* Building the index: k-means on a sample places the centres, each row finds its nearest few, and
 * it is encoded as an offset from the first of them. */
#include "neighbors/quantized_index.h"

#include "core/random.h"
#include "metrics/labels.h"
#include "neighbors/center_tree.h"

enum { SAMPLE_PER_CENTER = 24, TRAINING_PASSES = 3 };
/* A centre with fewer rows of the sample is mostly their noise, and would get few others. */
enum { LEAST_SAMPLE_ROWS = 3 };
enum { BATCH_FLOATS = 1 << 15, MOST_BATCH_ROWS = 512, FETCHED_AHEAD = 6 };

static void read_rows(const quantized_index *index, const int32_t *rows, int64_t count, float *out)
{
    const metric_space *space = index->space;
    const spectral_matrix *source = index->projected ? index->projected : space->points.matrix;
    for (int64_t i = 0; i < count; i++, out += padded_width(index->width)) {
        prefetch_row(source, rows[MIN(i + FETCHED_AHEAD, count - 1)], 0, ROW_HEAD);
        if (index->projected)
            memcpy(out, row_values(source, rows[i]), (size_t)index->width * sizeof *out);
        else
            narrow_row(space, &space->points, rows[i], out);
    }
}

cell_batch *load_batch(const quantized_index *index, int worker, const int32_t *rows, int64_t count)
{
    cell_batch *batch = &index->batches[worker];
    batch->count = count;
    read_rows(index, rows, count, batch->rows);
    return batch;
}

/* Rows, and the centres that they are nearest to. */
typedef struct assignment {
    const quantized_index *index;
    center_tree tree;
    const int32_t *rows; /* NULL for all, whose nearest centres the index then keeps */
    int64_t count;
    int32_t *labels;
    int64_t *starts;  /* for each centre, and one more */
    int32_t *members; /* the rows, centre by centre */
} assignment;

static void assign_batch(void *job, int64_t begin, int64_t end, int worker)
{
    const assignment *work = job;
    int32_t rows[MOST_BATCH_ROWS] = {0};
    for (int64_t i = begin; i < end; i++)
        rows[i - begin] = work->rows ? work->rows[i] : (int32_t)i;
    const cell_batch *batch = load_batch(work->index, worker, rows, end - begin);
    center_tree_search(&work->tree, batch, work->rows ? 1 : MOST_VISITS);
    for (int64_t i = begin; i < end; i++) {
        work->labels[i] = batch->choices[i - begin].cell[0];
        if (!work->rows)
            work->index->nearest_centers[i] = batch->choices[i - begin];
    }
}

/* Reorders the index's centres. `owner` holds the starts and the members. */
static spectral_status assign_rows(pool *owner, uint64_t seed, assignment *work)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const quantized_index *index = work->index;
    work->labels = pool_array(&scratch, work->count, sizeof *work->labels);
    work->starts = pool_array(owner, index->centers->rows + 1, sizeof *work->starts);
    work->members = pool_array(owner, work->count, sizeof *work->members);
    if (!work->labels || !work->starts || !work->members)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        center_tree_build(&scratch, index->centers, index->width, seed, &work->tree);
    if (status)
        return status;
    status = parallel_ranges(ctx, work->count, index->batch_rows, 200 + 8 * (double)index->width,
                             assign_batch, work);
    if (status)
        return status;
    labels_group(work->labels, work->count, index->centers->rows, work->starts, work->members);
    for (int64_t i = 0; work->rows && i < work->count; i++)
        work->members[i] = work->rows[work->members[i]];
    return SPECTRAL_OK;
}

/* Rows past a batch would hardly change a mean. */
static void move_to_means(void *job, int64_t begin, int64_t end, int worker)
{
    const assignment *work = job;
    const quantized_index *index = work->index;
    for (int64_t c = begin; c < end; c++) {
        int64_t count = MIN(work->starts[c + 1] - work->starts[c], index->batch_rows);
        const cell_batch *batch = load_batch(index, worker, work->members + work->starts[c], count);
        float *restrict center = row_values(index->centers, c);
        memset(center, 0, (size_t)index->centers->columns * sizeof *center);
        for (int64_t i = 0; i < count; i++)
            for (int64_t column = 0; column < index->width; column++)
                center[column] += batch_row(batch, i)[column] * (1 / (float)count);
    }
}

static spectral_status training_pass(quantized_index *index, int64_t sample, uint64_t seed)
{
    spectral_context *ctx = index->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    spectral_matrix *centers = index->centers;
    assignment work = {index, .count = sample};
    work.rows = spread_sample(&scratch, index->space->points.matrix->rows, sample, seed);
    if (!work.rows)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = assign_rows(&scratch, seed, &work);
    if (status)
        return status;
    status = parallel_for(ctx, centers->rows, SAMPLE_PER_CENTER * (50 + (double)index->width),
                          move_to_means, &work);
    if (status)
        return status;
    int64_t kept = 0;
    for (int64_t c = 0; c < centers->rows; c++)
        if (work.starts[c + 1] - work.starts[c] >= MIN(LEAST_SAMPLE_ROWS, sample))
            memmove(row_values(centers, kept++), row_values(centers, c),
                    (size_t)centers->columns * sizeof(float));
    centers->rows = kept;
    centers->largest = NAN;
    return SPECTRAL_OK;
}

/* Lloyd's iteration from random rows, with a new sample for each pass. */
static spectral_status train_centers(quantized_index *index, int64_t count, uint64_t seed)
{
    spectral_context *ctx = index->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t rows = index->space->points.matrix->rows;
    OWNED spectral_matrix *centers = NULL;
    const int32_t *first = spread_sample(&scratch, rows, count, seed);
    if (!first)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        matrix_allocate(ctx, count, padded_width(index->width), SPECTRAL_FLOAT32, &centers);
    if (status)
        return status;
    index->centers = handle_hold(&index->handle, centers);
    memset(centers->values, 0, (size_t)(count * centers->columns) * sizeof(float));
    read_rows(index, first, count, centers->values);
    for (int pass = 1; !status && pass <= TRAINING_PASSES; pass++)
        status = training_pass(index, MIN(SAMPLE_PER_CENTER * count, rows), seed + pass);
    return status;
}

/* A centre with more rows than a scan can take, as of equal rows, gets several equal cells. */
static spectral_status cut_into_cells(quantized_index *index, const int64_t *starts)
{
    pool *owner = &index->handle.pool;
    packed_cells *cells = &index->cells;
    int64_t centers = index->centers->rows;
    int64_t most = centers + starts[centers] / MOST_SLOTS + 1;
    index->first_cell = pool_array(owner, centers + 1, sizeof *index->first_cell);
    cells->first_item = pool_array(owner, most, sizeof *cells->first_item);
    cells->origins = pool_array(owner, most, sizeof *cells->origins);
    if (!index->first_cell || !cells->first_item || !cells->origins)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < centers; c++) {
        int64_t size = starts[c + 1] - starts[c];
        int64_t parts = divide_up(size, MOST_SLOTS);
        index->first_cell[c] = cells->count;
        for (int64_t part = 0; part < parts; part++) {
            cells->origins[cells->count] = row_values(index->centers, c);
            cells->first_item[cells->count++] = starts[c] + part * size / parts;
        }
    }
    index->first_cell[centers] = cells->count;
    cells->first_item[cells->count] = starts[centers];
    return packed_cells_allocate(owner, SCAN_BINS, code_panel_bytes(index->width), cells);
}

/* A pattern in the order of the rows must not decide which of them share a bin or a cell. */
static void shuffle_members(void *job, int64_t begin, int64_t end, int worker)
{
    const assignment *work = job;
    (void)worker;
    for (int64_t c = begin; c < end; c++) {
        random_stream random = random_open(0, (uint64_t)c);
        int64_t size = work->starts[c + 1] - work->starts[c];
        random_shuffle(&random, work->members + work->starts[c], size, size);
    }
}

static void encode_cells(void *job, int64_t begin, int64_t end, int worker)
{
    const quantized_index *index = job;
    const packed_cells *cells = &index->cells;
    for (int64_t cell = begin; cell < end; cell++)
        for (int64_t slot = 0; slot < cell_size(cells, cell); slot += SCAN_BINS) {
            const cell_batch *batch =
                load_batch(index, worker, index->members + cells->first_item[cell] + slot,
                           MIN(SCAN_BINS, cell_size(cells, cell) - slot));
            batch->kernels->encode(batch->rows, batch->count, cells->origins[cell], index->width,
                                   cell_panel(cells, cell, slot / SCAN_BINS));
        }
}

static spectral_status fill_cells(quantized_index *index, uint64_t seed)
{
    spectral_context *ctx = index->space->ctx;
    pool *owner = &index->handle.pool;
    assignment work = {index, .count = index->space->points.matrix->rows};
    index->nearest_centers = pool_array(owner, work.count, sizeof *index->nearest_centers);
    if (!index->nearest_centers)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = assign_rows(owner, seed, &work);
    if (status)
        return status;
    index->members = work.members;
    status = parallel_for(ctx, index->centers->rows, 3 * MEAN_CELL, shuffle_members, &work);
    if (status)
        return status;
    status = cut_into_cells(index, work.starts);
    if (status)
        return status;
    return parallel_for(ctx, index->cells.count, MEAN_CELL * (50 + 2 * (double)index->width),
                        encode_cells, index);
}

spectral_status quantized_index_build(const metric_space *space, const spectral_matrix *projected,
                                      uint64_t seed, quantized_index **out)
{
    OWNED quantized_index *index = handle_create(space->ctx, sizeof *index);
    if (!index)
        return SPECTRAL_ERR_MEMORY;
    int64_t rows = space->points.matrix->rows;
    int64_t centers = divide_up(rows, MEAN_CELL);
    index->space = space;
    index->projected = projected;
    index->width = projected ? projected->columns : space->columns;
    index->batch_rows = CLAMP(BATCH_FLOATS / index->width, 2 * SCAN_BINS, MOST_BATCH_ROWS);
    index->batches = batches_allocate(&index->handle.pool, index->batch_rows, index->width,
                                      centers + rows / MOST_SLOTS);
    if (!index->batches)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = train_centers(index, centers, seed);
    if (status)
        return status;
    status = fill_cells(index, seed);
    if (!status)
        *out = handle_retain(index);
    return status;
}
