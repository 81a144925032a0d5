#include "model/split.h"

#include "core/random.h"

/* A node's centres are trained on this many of its rows for each, by this many passes. */
enum { ROWS_A_CENTER = 24, MOST_TRAINED = ROWS_A_CENTER * BRANCHES, PASSES = 2 };
/* A node gets fewer children where those would have fewer leaves than this, so forks stay full. */
enum { LEAVES_A_FORK = 10 };
enum { PIECE_ROWS = 1024 };

/* Some of the rows of a node that is too large to be trained on all. */
typedef struct piece {
    int32_t node;
    int32_t begin;
} piece;

typedef struct splitting {
    const split_request *request;
    const ball_functions *kernels;
    ball_rows rows;
    row_tree *tree;
    spectral_matrix *centers;
    int64_t first; /* the level's first node */
    int32_t *keys; /* for each place in the order */
    int32_t *spare;
    piece *pieces;
    char *forks; /* for each worker */
    double *sums;
} splitting;

double ball_scale(const spectral_matrix *rows)
{
    int most = (rows->type == SPECTRAL_FLOAT32 ? FLT_MAX_EXP : DBL_MAX_EXP) - 2;
    return rows->largest > 0 ? ldexp(1, MIN(24 - ilogb(rows->largest), most)) : 1;
}

static int64_t copies_of(const splitting *work, int32_t row)
{
    return work->request->copies ? work->request->copies[row] : 1;
}

static bool is_sampled(const row_node *node)
{
    return node->rows > ROWS_A_CENTER * node->children;
}

/* While a level is split, a child with a negative radius takes no rows. */
static ball_fork *pack_children(const splitting *work, const row_node *node, int worker)
{
    ball_fork *fork = (ball_fork *)(work->forks + worker * ball_fork_bytes(work->centers));
    ball_rows centers = ball_rows_from(work->centers, node->first_child, work->rows.scale);
    work->kernels->pack(&centers, node->children, fork);
    for (int lane = 0; lane < BRANCHES; lane++)
        fork->radius[lane] =
            lane < node->children ? (float)work->tree->node[node->first_child + lane].radius : -1;
    return fork;
}

/* One of each `count / wanted` consecutive rows. */
static void draw_rows(random_stream *random, const int32_t *rows, int64_t count, int64_t wanted,
                      int32_t *drawn)
{
    for (int64_t i = 0; i < wanted; i++) {
        int64_t first = i * count / wanted;
        drawn[i] = rows[first + random_below(random, (i + 1) * count / wanted - first)];
    }
}

static void move_centers(const splitting *work, const row_node *node, const int32_t *listed,
                         int64_t count, const int32_t *keys, int worker)
{
    const int64_t columns = work->rows.columns;
    double *sums = work->sums + (int64_t)worker * BRANCHES * columns;
    int64_t members[BRANCHES] = {0};
    memset(sums, 0, (size_t)(node->children * columns) * sizeof *sums);
    work->kernels->accumulate(&work->rows, listed, count, keys, sums);
    for (int64_t i = 0; i < count; i++)
        members[key_lane(keys[i])]++;
    for (int lane = 0; lane < node->children; lane++, sums += columns) {
        if (!members[lane])
            continue;
        double share = 1 / (double)members[lane];
        double unit = 1 / work->rows.scale;
        double limit = work->request->rows->largest;
        for (int64_t j = 0; j < columns; j++)
            sums[j] = CLAMP(sums[j] * share * unit, -limit, limit);
        convert_reals(row_values(work->centers, node->first_child + lane), work->centers->type,
                      sums, SPECTRAL_FLOAT64, columns);
    }
}

/* Gives up the smallest child until each has enough rows. The others can only gain by that. */
static void drop_small_children(const splitting *work, const row_node *node, ball_fork *fork,
                                const int32_t *listed, int64_t count, int32_t *keys)
{
    int64_t members[BRANCHES] = {0};
    for (int64_t i = 0; i < count; i++)
        members[key_lane(keys[i])] += copies_of(work, listed[i]);
    for (int left = node->children; left > 1; left--) {
        int smallest = -1;
        for (int lane = 0; lane < node->children; lane++)
            if (fork->radius[lane] >= 0 && (smallest < 0 || members[lane] < members[smallest]))
                smallest = lane;
        if (members[smallest] >= work->request->least)
            return;
        fork->radius[smallest] = -1;
        work->tree->node[node->first_child + smallest].radius = -1;
        for (int64_t i = 0; i < count; i++)
            if (key_lane(keys[i]) == smallest) {
                work->kernels->assign(fork, &work->rows, listed + i, 1, keys + i);
                members[key_lane(keys[i])] += copies_of(work, listed[i]);
            }
    }
}

static void train_node(const splitting *work, int64_t number, int worker)
{
    const row_node *node = &work->tree->node[number];
    random_stream random = random_open(0, (uint64_t)number);
    int32_t sample[MOST_TRAINED];
    int32_t seeds[BRANCHES];
    const int32_t *listed = work->tree->order + node->begin;
    int32_t *keys = work->keys + node->begin;
    int64_t count = MIN(node->rows, ROWS_A_CENTER * node->children);
    if (is_sampled(node)) {
        draw_rows(&random, listed, node->rows, count, sample);
        listed = sample;
    }
    draw_rows(&random, listed, count, node->children, seeds);
    for (int lane = 0; lane < node->children; lane++)
        matrix_read_row(work->request->rows, seeds[lane], work->centers->type,
                        row_values(work->centers, node->first_child + lane));
    for (int pass = 0; pass <= PASSES; pass++) {
        ball_fork *fork = pack_children(work, node, worker);
        work->kernels->assign(fork, &work->rows, listed, count, keys);
        if (pass < PASSES)
            move_centers(work, node, listed, count, keys, worker);
        else
            drop_small_children(work, node, fork, listed, count, keys);
    }
}

static void train_nodes(void *job, int64_t begin, int64_t end, int worker)
{
    const splitting *work = job;
    for (int64_t number = work->first + begin; number < work->first + end; number++)
        if (work->tree->node[number].children)
            train_node(work, number, worker);
}

static void assign_pieces(void *job, int64_t begin, int64_t end, int worker)
{
    const splitting *work = job;
    for (const piece *part = work->pieces + begin; part < work->pieces + end; part++) {
        const row_node *node = &work->tree->node[part->node];
        work->kernels->assign(
            pack_children(work, node, worker), &work->rows, work->tree->order + part->begin,
            MIN(PIECE_ROWS, node->begin + node->rows - part->begin), work->keys + part->begin);
    }
}

/* Each child with rows gets one leaf. The rest go to those that have more than one leaf's rows. */
static void share_quota(const row_node *node, row_node *children)
{
    double leaf_rows = (double)node->rows / node->quota;
    double excess = 0;
    int32_t rest = node->quota;
    for (int lane = 0; lane < node->children; lane++) {
        excess += MAX(children[lane].rows - leaf_rows, 0);
        rest -= children[lane].rows > 0;
    }
    double passed = 0;
    int32_t given = 0;
    for (int lane = 0; lane < node->children; lane++) {
        passed += MAX(children[lane].rows - leaf_rows, 0);
        int32_t due = excess > 0 ? (int32_t)(rest * passed / excess + 0.5) : 0;
        /* Rows that stayed together would do so again. */
        children[lane].quota = children[lane].rows < node->rows ? 1 + due - given : 1;
        given = due;
    }
}

static void sort_node(const splitting *work, const row_node *node)
{
    row_node *children = &work->tree->node[node->first_child];
    int32_t *order = work->tree->order;
    const int32_t end = node->begin + node->rows;
    int32_t next[BRANCHES] = {0};
    int32_t farthest[BRANCHES] = {0};
    for (int32_t place = node->begin; place < end; place++) {
        int32_t key = work->keys[place];
        next[key_lane(key)]++;
        farthest[key_lane(key)] = MAX(farthest[key_lane(key)], key);
    }
    for (int32_t lane = 0, begin = node->begin; lane < node->children; lane++) {
        double radius = sqrt((double)key_square(farthest[lane] & -BRANCHES)) / work->rows.scale;
        children[lane] = (row_node){begin, next[lane], .radius = MIN(radius, DBL_MAX)};
        next[lane] = begin;
        begin += children[lane].rows;
    }
    for (int32_t place = node->begin; place < end; place++)
        work->spare[next[key_lane(work->keys[place])]++] = order[place];
    memcpy(order + node->begin, work->spare + node->begin, (size_t)node->rows * sizeof *order);
    share_quota(node, children);
}

static void sort_nodes(void *job, int64_t begin, int64_t end, int worker)
{
    const splitting *work = job;
    (void)worker;
    for (int64_t number = work->first + begin; number < work->first + end; number++)
        if (work->tree->node[number].children)
            sort_node(work, &work->tree->node[number]);
}

static int32_t count_children(const splitting *work, const row_node *node)
{
    int64_t most = work->request->copies ? node->rows : node->rows / work->request->least;
    int64_t leaves = MIN(node->quota, most);
    if (leaves > BRANCHES)
        return (int32_t)MIN(divide_up(leaves, LEAVES_A_FORK), BRANCHES);
    return leaves > 1 ? (int32_t)leaves : 0;
}

/* Makes room for `count` nodes. The new ones are cleared. */
static spectral_status grow_tree(splitting *work, int64_t count)
{
    row_tree *tree = work->tree;
    int64_t row_bytes = work->centers->columns * type_size(work->centers->type);
    row_node *nodes = pool_resize(&tree->handle.pool, tree->node, count, sizeof *nodes);
    if (!nodes)
        return SPECTRAL_ERR_MEMORY;
    tree->node = nodes;
    char *values =
        pool_resize(&work->centers->handle.pool, work->centers->values, count, row_bytes);
    if (!values)
        return SPECTRAL_ERR_MEMORY;
    memset(nodes + tree->count, 0, (size_t)(count - tree->count) * sizeof *nodes);
    memset(values + tree->count * row_bytes, 0, (size_t)((count - tree->count) * row_bytes));
    work->centers->values = values;
    work->centers->rows = count;
    tree->count = count;
    return SPECTRAL_OK;
}

/* Splits the nodes from `first` on. Their children are the next level. */
static spectral_status split_level(spectral_context *ctx, splitting *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    row_tree *tree = work->tree;
    const int64_t nodes = tree->count - work->first;
    int64_t count = tree->count;
    int64_t pieces = 0;
    double rows = 0;
    work->pieces =
        pool_array(&scratch, nodes + work->request->rows->rows / PIECE_ROWS, sizeof(piece));
    if (!work->pieces)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t number = work->first; number < tree->count; number++) {
        row_node *node = &tree->node[number];
        node->first_child = (int32_t)count;
        node->children = count_children(work, node);
        count += node->children;
        rows += node->children ? node->rows : 0;
        for (int64_t done = 0; node->children && is_sampled(node) && done < node->rows;
             done += PIECE_ROWS)
            work->pieces[pieces++] = (piece){(int32_t)number, node->begin + (int32_t)done};
    }
    if (count == tree->count)
        return SPECTRAL_OK;
    double row_nanos = 3 + 0.4 * (double)work->rows.columns;
    double trained = MIN(rows, ROWS_A_CENTER * (double)(count - tree->count)) / (double)nodes;
    spectral_status status = grow_tree(work, count);
    if (!status)
        status = parallel_for(ctx, nodes, 2 * PASSES * trained * row_nanos, train_nodes, work);
    if (!status)
        status = parallel_for(ctx, pieces, PIECE_ROWS * row_nanos, assign_pieces, work);
    return status ? status : parallel_for(ctx, nodes, 4 * rows / (double)nodes, sort_nodes, work);
}

static spectral_status split_levels(spectral_context *ctx, splitting *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *rows = work->request->rows;
    work->keys = pool_array(&scratch, rows->rows, sizeof *work->keys);
    work->spare = pool_array(&scratch, rows->rows, sizeof *work->spare);
    work->forks = pool_array(&scratch, parallel_workers(ctx), ball_fork_bytes(rows));
    work->sums =
        pool_array(&scratch, parallel_workers(ctx) * rows->columns, BRANCHES * sizeof(double));
    if (!work->keys || !work->spare || !work->forks || !work->sums)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    for (int depth = 0; !status && depth < BALL_TREE_DEPTH && work->first < work->tree->count;
         depth++) {
        int64_t next = work->tree->count;
        status = split_level(ctx, work);
        work->first = next;
    }
    return status;
}

spectral_status split_rows(spectral_context *ctx, const split_request *request, row_tree **out)
{
    const spectral_matrix *rows = request->rows;
    OWNED spectral_matrix *centers = NULL;
    OWNED row_tree *tree = handle_create(ctx, sizeof *tree);
    if (!tree)
        return SPECTRAL_ERR_MEMORY;
    tree->order = pool_array(&tree->handle.pool, rows->rows, sizeof *tree->order);
    if (!tree->order)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t row = 0; row < rows->rows; row++)
        tree->order[row] = row;
    spectral_status status = matrix_allocate(ctx, 0, rows->columns, rows->type, &centers);
    if (status)
        return status;
    tree->centers = handle_hold(&tree->handle, centers);
    splitting work = {request, ball_functions_for(ctx, rows->type),
                      ball_rows_from(rows, 0, ball_scale(rows)), tree, .centers = centers};
    status = grow_tree(&work, request->roots);
    if (status)
        return status;
    memcpy(tree->node, request->root, (size_t)request->roots * sizeof *tree->node);
    status = split_levels(ctx, &work);
    if (!status)
        *out = handle_retain(tree);
    return status;
}

int64_t number_leaves(const row_tree *tree, int32_t *leaf_of_row)
{
    int32_t count = 0;
    for (const row_node *node = tree->node; node < tree->node + tree->count; node++) {
        if (node->children || node->rows == 0)
            continue;
        for (int32_t i = 0; i < node->rows; i++)
            leaf_of_row[tree->order[node->begin + i]] = count;
        count++;
    }
    return count;
}
