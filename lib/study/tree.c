#include "study/tree.h"

#include "core/sort.h"

/* The defaults of R's rpart, which the paper used. */
enum { LEAST_SPLIT = 20, LEAST_LEAF = 7, MOST_DEPTH = 30 };

typedef struct split {
    double purity; /* Σ count² / size over both sides, which rises as Gini's impurity falls */
    double threshold;
} split;

typedef struct growing {
    const tree_request *request;
    double split_cost; /* in errors */
    row_list node;
    int64_t *counts; /* the node's, by class */
    split *best;     /* for each column */
    int64_t capacity;
    ranked *orders; /* `capacity` for each worker */
    int64_t *lefts; /* `classes` for each worker */
} growing;

static double coordinate(const growing *tree, int64_t row, int64_t column)
{
    const spectral_matrix *points = tree->request->points;
    return real_at(row_values(points, row), points->type, column);
}

static split best_split(const growing *tree, const ranked *order, int64_t *left)
{
    int64_t n = tree->node.count;
    int64_t left_squares = 0;
    int64_t right_squares = 0;
    for (int64_t c = 0; c < tree->request->classes; c++) {
        left[c] = 0;
        right_squares += tree->counts[c] * tree->counts[c];
    }
    split best = {0};
    for (int64_t size = 1; size <= n - LEAST_LEAF; size++) {
        int32_t c = tree->request->truth[order[size - 1].index];
        right_squares -= 2 * (tree->counts[c] - left[c]) - 1;
        left_squares += 2 * left[c]++ + 1;
        double purity =
            (double)left_squares / (double)size + (double)right_squares / (double)(n - size);
        double middle = order[size - 1].key / 2 + order[size].key / 2;
        if (size >= LEAST_LEAF && order[size - 1].key < middle && purity > best.purity)
            best = (split){purity, middle};
    }
    return best;
}

static void try_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const growing *tree = job;
    ranked *order = tree->orders + worker * tree->capacity;
    for (int64_t column = begin; column < end; column++) {
        for (int64_t i = 0; i < tree->node.count; i++)
            order[i] = (ranked){coordinate(tree, tree->node.rows[i], column), tree->node.rows[i]};
        sort_ranked(order, tree->node.count);
        tree->best[column] = best_split(tree, order, tree->lefts + worker * tree->request->classes);
    }
}

/* Leaves in `list` the rows at or above the column's threshold, and returns the others. */
static row_list take_left(const growing *tree, int64_t column, row_list *list)
{
    int64_t count = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (coordinate(tree, list->rows[i], column) < tree->best[column].threshold) {
            SWAP(list->rows[count], list->rows[i]);
            count++;
        }
    row_list left = {list->rows, count};
    *list = (row_list){list->rows + count, list->count - count};
    return left;
}

/* Makes these rows the node, and returns their commonest class. */
static int32_t enter_node(growing *tree, row_list train)
{
    tree->node = train;
    memset(tree->counts, 0, (size_t)tree->request->classes * sizeof *tree->counts);
    for (int64_t i = 0; i < train.count; i++)
        tree->counts[tree->request->truth[train.rows[i]]]++;
    int32_t commonest = 0;
    for (int32_t c = 1; c < tree->request->classes; c++)
        commonest = tree->counts[c] > tree->counts[commonest] ? c : commonest;
    return commonest;
}

/* `cost` gets the pruned subtree's training errors, plus the cost of its splits. */
static spectral_status grow(spectral_context *ctx, growing *tree, row_list train, row_list test,
                            int depth, double *cost)
{
    int32_t commonest = enter_node(tree, train);
    double errors = (double)(train.count - tree->counts[commonest]);
    double branched = INFINITY;
    spectral_status status = SPECTRAL_OK;
    if (train.count >= LEAST_SPLIT && depth < MOST_DEPTH && errors > tree->split_cost) {
        int64_t columns = tree->request->points->columns;
        if ((status = parallel_for(ctx, columns, 50 * (double)train.count, try_columns, tree)))
            return status;
        int64_t column = 0;
        for (int64_t j = 1; j < columns; j++)
            column = tree->best[j].purity > tree->best[column].purity ? j : column;
        if (tree->best[column].purity > 0) {
            row_list right_test = test;
            row_list left_train = take_left(tree, column, &train);
            row_list left_test = take_left(tree, column, &right_test);
            double left = 0;
            double right = 0;
            if (!(status = grow(ctx, tree, left_train, left_test, depth + 1, &left)))
                status = grow(ctx, tree, train, right_test, depth + 1, &right);
            branched = left + right + tree->split_cost;
        }
    }
    for (int64_t i = 0; errors <= branched && i < test.count; i++)
        tree->request->predicted[test.rows[i]] = commonest;
    *cost = MIN(errors, branched);
    return status;
}

spectral_status tree_classify(spectral_context *ctx, const tree_request *request, row_list train,
                              row_list test)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t workers = parallel_workers(ctx);
    growing tree = {.request = request,
                    .counts = pool_array(&scratch, request->classes, sizeof(int64_t)),
                    .best = pool_array(&scratch, request->points->columns, sizeof(split)),
                    .capacity = train.count,
                    .orders = pool_array(&scratch, workers * train.count, sizeof(ranked)),
                    .lefts = pool_array(&scratch, workers * request->classes, sizeof(int64_t))};
    if (!tree.counts || !tree.best || !tree.orders || !tree.lefts)
        return SPECTRAL_ERR_MEMORY;
    int32_t commonest = enter_node(&tree, train);
    tree.split_cost = request->complexity * (double)(train.count - tree.counts[commonest]);
    double cost = 0;
    return grow(ctx, &tree, train, test, 0, &cost);
}
