/* Building a k-d tree. The top levels are cut at the medians of a sample, so that one parallel pass
 * deals the rows into buckets. Each bucket then fits in the cache, and is one task. */
#include "core/sort.h"
#include "metrics/labels.h"
#include "neighbors/searches.h"

enum { BUCKET_ROWS = 2048, SAMPLE_PER_BUCKET = 24, SPREAD_SAMPLE = 32 };

/* Rows go right if their coordinate, and then their number, is at least this. */
typedef struct cut {
    double value;
    int32_t column;
    int32_t row;
} cut;

typedef struct tree_builder {
    const scaled_rows *rows;
    kd_tree *tree;
    int64_t buckets; /* a power of two; node i above them has the children 2i + 1 and 2i + 2 */
    cut *cuts;
    int32_t *bucket_of_row;
    int64_t *bucket_start;
    int64_t *bucket_nodes; /* the first node below each bucket's root */
    int64_t largest_bucket;
    double *gathered; /* for each worker */
    ranked *items;    /* for each worker */
} tree_builder;

static void gather_rows(const scaled_rows *rows, const int32_t *listed, int64_t count,
                        double *gathered, ranked *items)
{
    enum { AHEAD = 32 };
    const spectral_matrix *matrix = rows->matrix;
    for (int64_t i = 0; i < count; i++) {
        __builtin_prefetch(row_values(matrix, listed[MIN(i + AHEAD, count - 1)]));
        const void *values = row_values(matrix, listed[i]);
        double factor = row_factor(rows, listed[i]);
        for (int64_t c = 0; c < matrix->columns; c++)
            gathered[i * matrix->columns + c] = real_at(values, matrix->type, c) * factor;
        items[i].index = i;
    }
}

/* The column of the greatest variance among some of the items. */
static int32_t widest_column(const double *gathered, int64_t columns, const ranked *items,
                             int64_t count)
{
    int64_t sample = MIN(count, SPREAD_SAMPLE);
    int64_t step = count / sample;
    int32_t widest = 0;
    double widest_spread = 0;
    for (int32_t c = 0; c < columns; c++) {
        double origin = gathered[items[0].index * columns + c];
        double sum = 0;
        double squares = 0;
        for (int64_t i = 1; i < sample; i++) {
            double x = gathered[items[i * step].index * columns + c] - origin;
            sum += x;
            squares += x * x;
        }
        double spread = squares - sum / (double)sample * sum;
        widest = spread > widest_spread ? c : widest;
        widest_spread = MAX(spread, widest_spread);
    }
    return widest;
}

/* Puts the `left` lowest items along a wide column first, and returns that column. */
static int32_t split_items(const double *gathered, int64_t columns, ranked *items, int64_t count,
                           int64_t left)
{
    int32_t column = widest_column(gathered, columns, items, count);
    for (int64_t i = 0; i < count; i++)
        items[i].key = gathered[items[i].index * columns + column];
    select_ranked(items, count, left);
    return column;
}

typedef struct cut_level {
    const tree_builder *builder;
    const int32_t *sample;
    const double *gathered;
    ranked *items;
    int64_t nodes;
} cut_level;

static void cut_nodes(void *job, int64_t begin, int64_t end, int worker)
{
    const cut_level *level = job;
    int64_t count = level->builder->buckets / level->nodes * SAMPLE_PER_BUCKET;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        ranked *items = level->items + i * count;
        int32_t column =
            split_items(level->gathered, level->builder->tree->columns, items, count, count / 2);
        level->builder->cuts[level->nodes - 1 + i] =
            (cut){items[count / 2].key, column, level->sample[items[count / 2].index]};
    }
}

static spectral_status choose_cuts(spectral_context *ctx, const tree_builder *builder)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = builder->buckets * SAMPLE_PER_BUCKET;
    double *gathered = pool_array(&scratch, count * builder->tree->columns, sizeof *gathered);
    cut_level level = {builder, spread_sample(&scratch, builder->tree->count, count, 0), gathered,
                       pool_array(&scratch, count, sizeof(ranked)), 1};
    if (!gathered || !level.sample || !level.items)
        return SPECTRAL_ERR_MEMORY;
    gather_rows(builder->rows, level.sample, count, gathered, level.items);
    spectral_status status = SPECTRAL_OK;
    for (; !status && level.nodes < builder->buckets; level.nodes *= 2)
        status = parallel_for(ctx, level.nodes, 8 * (double)count / (double)level.nodes, cut_nodes,
                              &level);
    return status;
}

/* Level by level, so that the rows' chains of loads overlap. */
static void deal_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const tree_builder *builder = job;
    const spectral_matrix matrix = {.values = builder->rows->matrix->values,
                                    .stride = builder->rows->matrix->stride,
                                    .type = builder->rows->matrix->type};
    const scaled_rows rows = *builder->rows;
    int32_t *restrict node = builder->bucket_of_row;
    (void)worker;
    memset(node + begin, 0, (size_t)(end - begin) * sizeof *node);
    for (int64_t nodes = 1; nodes < builder->buckets; nodes *= 2) {
        const cut *cuts = builder->cuts + nodes - 1;
        for (int64_t row = begin; row < end; row++) {
            const cut *at = &cuts[node[row]];
            double x = real_at(matrix.values, matrix.type, row * matrix.stride + at->column) *
                       row_factor(&rows, row);
            node[row] = 2 * node[row] + (x == at->value ? row >= at->row : x > at->value);
        }
    }
}

static void join_children(const kd_tree *tree, int64_t node, int64_t left)
{
    int64_t columns = tree->columns;
    const tree_node *child = &tree->node[left];
    tree->node[node] = (tree_node){child[0].begin, child[1].end, (int32_t)left,
                                   MIN(child[0].least_row, child[1].least_row)};
    double *box = tree->box + 2 * columns * node;
    const double *a = tree->box + 2 * columns * left;
    const double *b = a + 2 * columns;
    for (int64_t c = 0; c < columns; c++) {
        box[c] = MIN(a[c], b[c]);
        box[columns + c] = MAX(a[columns + c], b[columns + c]);
    }
}

typedef struct bucket {
    const kd_tree *tree;
    const double *gathered;
    const int32_t *rows;
    int64_t next_node;
} bucket;

static void fill_leaf(const bucket *from, int64_t node, const ranked *items, int64_t begin,
                      int64_t count)
{
    const kd_tree *tree = from->tree;
    int64_t columns = tree->columns;
    int32_t least_row = INT32_MAX;
    for (int64_t i = 0; i < count; i++) {
        tree->row[begin + i] = from->rows[items[i].index];
        least_row = MIN(least_row, tree->row[begin + i]);
    }
    for (int64_t c = 0; c < columns; c++) {
        double least = INFINITY;
        double most = -INFINITY;
        for (int64_t i = 0; i < count; i++) {
            double x = from->gathered[items[i].index * columns + c];
            tree->coordinates[(begin + i) * columns + c] = x;
            least = MIN(least, x);
            most = MAX(most, x);
        }
        tree->box[2 * columns * node + c] = least;
        tree->box[2 * columns * node + columns + c] = most;
    }
    tree->node[node] = (tree_node){(int32_t)begin, (int32_t)(begin + count), 0, least_row};
}

/* Every leaf but a bucket's last is full. */
static void grow(bucket *from, int64_t node, ranked *items, int64_t begin, int64_t count)
{
    if (count <= TREE_LEAF) {
        fill_leaf(from, node, items, begin, count);
        return;
    }
    int64_t left = divide_up(count, TREE_LEAF) / 2 * TREE_LEAF;
    int64_t children = from->next_node;
    from->next_node += 2;
    split_items(from->gathered, from->tree->columns, items, count, left);
    grow(from, children, items, begin, left);
    grow(from, children + 1, items + left, begin + left, count - left);
    join_children(from->tree, node, children);
}

static void grow_buckets(void *job, int64_t begin, int64_t end, int worker)
{
    const tree_builder *builder = job;
    double *gathered =
        builder->gathered + worker * builder->largest_bucket * builder->tree->columns;
    ranked *items = builder->items + worker * builder->largest_bucket;
    for (int64_t b = begin; b < end; b++) {
        int64_t first = builder->bucket_start[b];
        int64_t count = builder->bucket_start[b + 1] - first;
        /* The rows' buckets are no longer needed, which leaves room for a copy of the rows. */
        int32_t *rows = builder->bucket_of_row + first;
        memcpy(rows, builder->tree->row + first, (size_t)count * sizeof *rows);
        gather_rows(builder->rows, rows, count, gathered, items);
        bucket from = {builder->tree, gathered, rows, builder->bucket_nodes[b]};
        grow(&from, builder->buckets - 1 + b, items, first, count);
    }
}

static spectral_status allocate_nodes(spectral_context *ctx, tree_builder *builder, pool *scratch,
                                      pool *owner)
{
    kd_tree *tree = builder->tree;
    int64_t nodes = 2 * builder->buckets - 1;
    for (int64_t b = 0; b < builder->buckets; b++) {
        int64_t count = builder->bucket_start[b + 1] - builder->bucket_start[b];
        builder->largest_bucket = MAX(builder->largest_bucket, count);
        builder->bucket_nodes[b] = nodes;
        nodes += 2 * (divide_up(count, TREE_LEAF) - 1);
    }
    int64_t held = parallel_workers(ctx) * builder->largest_bucket;
    builder->gathered = pool_array(scratch, held * tree->columns, sizeof(double));
    builder->items = pool_array(scratch, held, sizeof(ranked));
    tree->nodes = nodes;
    tree->node = pool_array(owner, nodes, sizeof *tree->node);
    tree->box = pool_array(owner, nodes * 2 * tree->columns, sizeof *tree->box);
    tree->coordinates = pool_array(owner, tree->count * tree->columns, sizeof *tree->coordinates);
    return builder->gathered && builder->items && tree->node && tree->box && tree->coordinates
               ? SPECTRAL_OK
               : SPECTRAL_ERR_MEMORY;
}

spectral_status tree_build(spectral_context *ctx, const scaled_rows *rows, pool *owner,
                           kd_tree *tree)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = rows->matrix->rows;
    *tree =
        (kd_tree){rows->matrix->columns, count, .row = pool_array(owner, count, sizeof *tree->row)};
    tree_builder builder = {.rows = rows, .tree = tree, .buckets = 1};
    while (builder.buckets * BUCKET_ROWS < count)
        builder.buckets *= 2;
    builder.cuts = pool_array(&scratch, builder.buckets, sizeof *builder.cuts);
    builder.bucket_of_row = pool_array(&scratch, count, sizeof *builder.bucket_of_row);
    builder.bucket_start = pool_array(&scratch, builder.buckets + 1, sizeof(int64_t));
    builder.bucket_nodes = pool_array(&scratch, builder.buckets, sizeof(int64_t));
    if (!tree->row || !builder.cuts || !builder.bucket_of_row || !builder.bucket_start ||
        !builder.bucket_nodes)
        return SPECTRAL_ERR_MEMORY;

    spectral_status status = builder.buckets > 1 ? choose_cuts(ctx, &builder) : SPECTRAL_OK;
    if (!status)
        status = parallel_ranges(ctx, count, 1024, 12, deal_rows, &builder);
    if (status)
        return status;
    labels_group(builder.bucket_of_row, count, builder.buckets, builder.bucket_start, tree->row);
    double bucket_nanos =
        (double)count / (double)builder.buckets * (60 + 8 * (double)tree->columns);
    status = allocate_nodes(ctx, &builder, &scratch, owner);
    if (!status)
        status = parallel_for(ctx, builder.buckets, bucket_nanos, grow_buckets, &builder);
    if (status)
        return status;
    for (int64_t node = builder.buckets - 1; node-- > 0;)
        join_children(tree, node, 2 * node + 1);
    return SPECTRAL_OK;
}
