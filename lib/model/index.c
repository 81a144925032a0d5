#include "model/index.h"

enum { LEAF_ROWS = 20, LEAST_LEAF_ROWS = 4 };
/* A query's value is cut off here, at about a million times the references' largest. */
static const double LARGEST_QUERY_VALUE = 0x1p45;

typedef struct packing {
    const reference_index *index;
    const ball_functions *kernels;
    const int32_t *fork_of_node;
    char *forks;
} packing;

static void pack_forks(void *job, int64_t begin, int64_t end, int worker)
{
    const packing *work = job;
    const row_tree *shape = work->index->shape;
    const ball_tree *tree = &work->index->tree;
    (void)worker;
    for (int64_t number = begin; number < end; number++) {
        const row_node *node = &shape->node[number];
        if (!node->children)
            continue;
        ball_fork *fork =
            (ball_fork *)(work->forks + work->fork_of_node[number] * tree->fork_bytes);
        ball_rows centers = ball_rows_from(shape->centers, node->first_child, tree->rows.scale);
        work->kernels->pack(&centers, node->children, fork);
        for (int lane = 0; lane < BRANCHES; lane++) {
            int32_t child = node->first_child + MIN(lane, node->children - 1);
            const row_node *ball = &shape->node[child];
            bool in_use = lane < node->children && ball->rows > 0;
            fork->radius[lane] = in_use ? (float)MIN(ball->radius * tree->rows.scale, 1e30) : -1;
            fork->rows[lane] = ball->children ? 0 : ball->rows;
            fork->place[lane] = ball->children ? work->fork_of_node[child] : ball->begin;
        }
    }
}

static spectral_status make_forks(spectral_context *ctx, reference_index *index)
{
    SCOPED pool scratch = scratch_open(ctx);
    const row_tree *shape = index->shape;
    int32_t *fork_of_node = pool_array(&scratch, shape->count, sizeof *fork_of_node);
    if (!fork_of_node)
        return SPECTRAL_ERR_MEMORY;
    int32_t count = 0;
    for (int64_t number = 0; number < shape->count; number++) {
        fork_of_node[number] = count;
        count += shape->node[number].children > 0;
    }
    packing work = {index, ball_functions_for(ctx, index->references->type), fork_of_node,
                    pool_array(&index->handle.pool, count, index->tree.fork_bytes)};
    if (!work.forks)
        return SPECTRAL_ERR_MEMORY;
    index->tree.forks = work.forks;
    return parallel_for(ctx, shape->count, 10 + (double)index->references->columns, pack_forks,
                        &work);
}

static spectral_status index_open(spectral_context *ctx, const spectral_matrix *references,
                                  const row_tree *shape, int64_t patience, reference_index **out)
{
    OWNED reference_index *index = handle_create(ctx, sizeof *index);
    if (!index)
        return SPECTRAL_ERR_MEMORY;
    index->references = handle_hold(&index->handle, references);
    index->shape = handle_hold(&index->handle, shape);
    index->tree = (ball_tree){ball_rows_from(references, 0, ball_scale(references)),
                              references->rows, NULL, ball_fork_bytes(references), patience};
    spectral_status status =
        shape && shape->node[0].children ? make_forks(ctx, index) : SPECTRAL_OK;
    if (!status)
        *out = handle_retain(index);
    return status;
}

spectral_status index_without_tree(spectral_context *ctx, const spectral_matrix *references,
                                   reference_index **out)
{
    return index_open(ctx, references, NULL, MOST_PATIENCE, out);
}

spectral_status index_build(spectral_context *ctx, const spectral_matrix *rows, int64_t patience,
                            reference_index **out)
{
    OWNED row_tree *shape = NULL;
    OWNED spectral_matrix *ordered = NULL;
    row_node root = {.rows = (int32_t)rows->rows, .quota = (int32_t)(rows->rows / LEAF_ROWS)};
    split_request request = {rows, .least = LEAST_LEAF_ROWS, .roots = 1, .root = &root};
    spectral_status status = split_rows(ctx, &request, &shape);
    if (!status)
        status = matrix_select_rows(ctx, rows, shape->order, rows->rows, rows->type, &ordered);
    return status ? status : index_open(ctx, ordered, shape, patience, out);
}

void index_search(const spectral_context *ctx, const reference_index *index,
                  const spectral_matrix *rows, int64_t row, int wanted, double *workspace,
                  nearest_references *out)
{
    const spectral_type type = index->references->type;
    const int64_t columns = rows->columns;
    const double scale = index->tree.rows.scale;
    matrix_read_row(rows, row, SPECTRAL_FLOAT64, workspace);
    for (int64_t j = 0; j < columns; j++)
        workspace[j] = CLAMP(workspace[j] * scale, -LARGEST_QUERY_VALUE, LARGEST_QUERY_VALUE);
    convert_reals(workspace + columns, type, workspace, SPECTRAL_FLOAT64, columns);
    ball_hits hits;
    ball_functions_for(ctx, type)->search(&index->tree, workspace + columns, wanted, &hits);
    const double unit = 1 / scale;
    out->count = hits.count;
    for (int i = 0; i < hits.count; i++) {
        out->reference[i] = hits.row[i];
        out->distance[i] = sqrt(hits.square[i]) * unit;
    }
}

double index_search_nanos(const reference_index *index)
{
    const ball_tree *tree = &index->tree;
    int64_t measured = tree->forks ? MIN(2 * tree->patience, 60 * tree->rows.columns) : tree->count;
    return 200 + (double)measured * (2 + 0.05 * (double)tree->rows.columns);
}

void index_put(archive_writer *to, const reference_index *index)
{
    const row_tree *shape = index ? index->shape : NULL;
    archive_put_int(to, shape ? index->tree.patience : 0);
    if (!shape)
        return;
    archive_put_matrix(to, shape->centers);
    for (const row_node *node = shape->node; node < shape->node + shape->count; node++) {
        archive_put_int(to, (int64_t)node->rows * (BRANCHES + 1) + node->children);
        archive_put_real(to, node->radius);
    }
}

/* Gives each node its rows' place and its children's. False unless the nodes form one tree, within
 * the depth, in which children share out their parent's rows. */
static bool link_nodes(row_tree *shape, int64_t rows)
{
    int64_t next = 1;
    int64_t level_end = 1;
    int depth = 0;
    for (int64_t number = 0; number < next; number++) {
        row_node *node = &shape->node[number];
        if (number == level_end) {
            level_end = next;
            depth++;
        }
        if (!node->children)
            continue;
        if (next + node->children > shape->count || depth >= BALL_TREE_DEPTH || node->rows == 0)
            return false;
        node->first_child = (int32_t)next;
        int64_t place = node->begin;
        for (; next < node->first_child + node->children; next++) {
            shape->node[next].begin = (int32_t)place;
            place += shape->node[next].rows;
        }
        if (place != (int64_t)node->begin + node->rows)
            return false;
    }
    return next == shape->count && shape->node[0].rows == rows;
}

static bool centers_fit(const spectral_matrix *centers, const spectral_matrix *references)
{
    return centers && !centers->start && !references->start && centers->rows > 0 &&
           centers->columns == references->columns && centers->type == references->type;
}

static void get_shape(archive_reader *from, const spectral_matrix *references, row_tree *shape)
{
    shape->centers = archive_get_matrix(from, &shape->handle);
    if (!archive_expect(from, centers_fit(shape->centers, references),
                        "its index does not fit its references"))
        return;
    shape->count = shape->centers->rows;
    shape->node = pool_zeros(&shape->handle.pool, shape->count, sizeof *shape->node);
    if (!shape->node) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    for (int64_t number = 0; !from->status && number < shape->count; number++) {
        int64_t both = archive_get_int(from, 0, (references->rows + 1) * (BRANCHES + 1) - 1);
        shape->node[number] = (row_node){.rows = (int32_t)(both / (BRANCHES + 1)),
                                         .children = (int32_t)(both % (BRANCHES + 1)),
                                         .radius = archive_get_real(from, 0, DBL_MAX)};
    }
    (void)archive_expect(from, link_nodes(shape, references->rows), "its index is no tree");
}

const reference_index *index_get(archive_reader *from, handle *owner,
                                 const spectral_matrix *references)
{
    int64_t patience = archive_get_int(from, 0, MOST_PATIENCE);
    if (patience == 0)
        return NULL;
    OWNED reference_index *index = NULL;
    OWNED row_tree *shape = handle_create(from->ctx, sizeof *shape);
    if (shape)
        get_shape(from, references, shape);
    else
        from->status = SPECTRAL_ERR_MEMORY;
    if (!from->status)
        from->status = index_open(from->ctx, references, shape, patience, &index);
    return handle_hold(owner, index);
}
