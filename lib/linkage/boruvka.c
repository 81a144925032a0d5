/* Single linkage of points in few dimensions, by Borůvka's method: in each round every component
 * ("part") finds its nearest other component in a k-d tree. Points are indexed in the tree's
 * order. */
#include "core/disjoint_sets.h"
#include "linkage/joins.h"
#include "neighbors/searches.h"

enum { NOBODY = -1 };

typedef struct forest {
    kd_tree tree;
    int32_t *parent;
    int32_t *part;      /* each point's root, as the round began */
    int32_t *node_part; /* that of all the node's points, or NOBODY */
    int32_t *nearest;   /* the nearest point of another part, the first of a tie, or NOBODY */
    double *square;     /* the squared distance to it; without it, a lower bound */
    double *bound;      /* for a root: the least `square` in its part so far */
} forest;

static double read_bound(const forest *all, int64_t point)
{
    double bound;
    __atomic_load(&all->bound[all->part[point]], &bound, __ATOMIC_RELAXED);
    return bound;
}

static void lower_bound(const forest *all, int64_t point)
{
    double known = read_bound(all, point);
    while (all->square[point] < known &&
           !__atomic_compare_exchange(&all->bound[all->part[point]], &known, &all->square[point],
                                      false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static void find_parts(void *job, int64_t begin, int64_t end, int worker)
{
    const forest *all = job;
    (void)worker;
    for (int32_t point = (int32_t)begin; point < end; point++) {
        all->part[point] = sets_find(all->parent, point);
        all->bound[point] = INFINITY;
    }
}

static void keep_nearest(void *job, int64_t begin, int64_t end, int worker)
{
    const forest *all = job;
    (void)worker;
    for (int64_t point = begin; point < end; point++)
        if (all->nearest[point] != NOBODY && all->part[all->nearest[point]] != all->part[point])
            lower_bound(all, point);
        else
            all->nearest[point] = NOBODY;
}

static int32_t label_node(const forest *all, int32_t node)
{
    const tree_node *at = &all->tree.node[node];
    int32_t part = all->part[at->begin];
    if (at->children) {
        int32_t left = label_node(all, at->children);
        part = left == label_node(all, at->children + 1) ? left : NOBODY;
    }
    for (int32_t point = at->begin; !at->children && point < at->end; point++)
        part = all->part[point] == part ? part : NOBODY;
    return all->node_part[node] = part;
}

/* The squared distance to a box. A point is passed as a box too, so both round alike, and no box is
 * farther than a point in it. */
static double box_square(const double *x, const double *least, const double *most, int64_t columns)
{
    double sum = 0;
    for (int64_t c = 0; c < columns; c++) {
        double inside = MIN(x[c], most[c]);
        double gap = x[c] - MAX(inside, least[c]);
        sum += gap * gap;
    }
    return sum;
}

typedef struct cross_search {
    const forest *all;
    const double *x;
    int32_t part;
    int32_t nearest;
    double square;
} cross_search;

static void search_node(cross_search *search, int32_t node)
{
    const forest *all = search->all;
    const tree_node *at = &all->tree.node[node];
    int64_t columns = all->tree.columns;
    if (!at->children) {
        for (int32_t point = at->begin; point < at->end; point++) {
            const double *y = all->tree.coordinates + point * columns;
            double square = box_square(search->x, y, y, columns);
            if (square <= search->square && all->part[point] != search->part &&
                (square < search->square || (uint32_t)point < (uint32_t)search->nearest)) {
                search->nearest = point;
                search->square = square;
            }
        }
        return;
    }
    double squares[2];
    for (int side = 0; side < 2; side++) {
        const double *box = all->tree.box + 2 * columns * (at->children + side);
        squares[side] = box_square(search->x, box, box + columns, columns);
    }
    for (int turn = 0, side = squares[1] < squares[0]; turn < 2; turn++, side ^= 1) {
        int32_t child = at->children + side;
        bool may_win = squares[side] < search->square ||
                       (squares[side] == search->square &&
                        (uint32_t)all->tree.node[child].begin < (uint32_t)search->nearest);
        if (may_win && all->node_part[child] != search->part)
            search_node(search, child);
    }
}

/* A point is skipped if it cannot beat its part's bound. Which points are skipped depends on the
 * threads' timing, but the part's nearest pair never is. */
static void search_points(void *job, int64_t begin, int64_t end, int worker)
{
    const forest *all = job;
    (void)worker;
    for (int64_t point = begin; point < end; point++) {
        cross_search search = {all, all->tree.coordinates + point * all->tree.columns,
                               all->part[point], NOBODY, read_bound(all, point)};
        if (all->nearest[point] != NOBODY || all->square[point] > search.square)
            continue;
        search_node(&search, 0);
        all->nearest[point] = search.nearest;
        all->square[point] = search.square;
        lower_bound(all, point);
    }
}

/* Each part adds its one shortest edge. Edges that would close a cycle all have the same length, so
 * any of them may be dropped. */
static spectral_status join_parts(spectral_context *ctx, const forest *all, const int32_t *rows,
                                  double scale, join *joins, int64_t *made)
{
    spectral_status status = SPECTRAL_OK;
    for (int32_t point = 0; !status && point < all->tree.count; point++) {
        int32_t other = all->nearest[point];
        status = checkpoint_at(ctx, point);
        if (other == NOBODY || all->square[point] != all->bound[all->part[point]])
            continue;
        all->bound[all->part[point]] = -1;
        if (sets_join(all->parent, point, other))
            joins[(*made)++] = (join){{rows[all->tree.row[point]], rows[all->tree.row[other]]},
                                      sqrt(all->square[point]) / scale};
    }
    return status;
}

static spectral_status build_forest(pool *owner, const spectral_matrix *data, leaf_list leaves,
                                    double scale, forest *all)
{
    OWNED spectral_matrix *points = NULL;
    int64_t n = leaves.count;
    spectral_status status =
        matrix_select_rows(owner->ctx, data, leaves.rows, n, data->type, &points);
    if (!status)
        status = tree_build(owner->ctx, &(scaled_rows){points, .scale = scale}, owner, &all->tree);
    if (status)
        return status;
    all->parent = pool_array(owner, n, sizeof *all->parent);
    all->part = pool_array(owner, n, sizeof *all->part);
    all->node_part = pool_array(owner, all->tree.nodes, sizeof *all->node_part);
    all->nearest = pool_array(owner, n, sizeof *all->nearest);
    all->square = pool_zeros(owner, n, sizeof *all->square);
    all->bound = pool_array(owner, n, sizeof *all->bound);
    if (!all->parent || !all->part || !all->node_part || !all->nearest || !all->square ||
        !all->bound)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t point = 0; !status && point < n; point++) {
        all->parent[point] = point;
        all->nearest[point] = NOBODY;
        status = checkpoint_at(owner->ctx, point);
    }
    return status;
}

/* A search takes about twice the steps with each further column. */
bool suits_boruvka(const spectral_matrix *data, spectral_metric distance, int64_t leaves)
{
    return distance == SPECTRAL_METRIC_EUCLIDEAN && !data->start &&
           data->columns <= TREE_MOST_COLUMNS && leaves >= INT64_C(512) << data->columns;
}

spectral_status joins_by_boruvka(spectral_context *ctx, const spectral_matrix *data,
                                 leaf_list leaves, join *joins)
{
    SCOPED pool scratch = scratch_open(ctx);
    double largest = 0;
    forest all;
    spectral_status status = matrix_largest(ctx, data, &largest);
    double scale = distance_scale(largest, SPECTRAL_FLOAT64);
    if (!status)
        status = build_forest(&scratch, data, leaves, scale, &all);
    if (status)
        return status;
    double search_nanos = (double)(INT64_C(100) << data->columns);
    for (int64_t made = 0; !status && made < leaves.count - 1;) {
        status = parallel_for(ctx, leaves.count, 4, find_parts, &all);
        if (!status)
            status = parallel_for(ctx, leaves.count, 4, keep_nearest, &all);
        if (status)
            return status;
        label_node(&all, 0);
        status = parallel_for(ctx, leaves.count, search_nanos, search_points, &all);
        if (!status)
            status = join_parts(ctx, &all, leaves.rows, scale, joins, &made);
    }
    return status;
}
