#include "kernels/tree_walk.h"

#include "kernels/simd.h"

/* Lanes in which (square, tag) comes before (other_square, other_tag). */
#ifdef __AVX512F__
typedef __mmask8 lane_mask;

INLINE lane_mask precedes(doubles square, doubles tag, doubles other_square, doubles other_tag)
{
    /* Doubles that are not negative order as integers, which adding 1 turns from < into <=. */
    lane_mask wins_tie = _mm512_cmp_pd_mask(tag, other_tag, _CMP_LT_OQ);
    __m512i limit = _mm512_mask_add_epi64((__m512i)other_square, wins_tie, (__m512i)other_square,
                                          _mm512_set1_epi64(1));
    return _mm512_cmplt_epi64_mask((__m512i)square, limit);
}

INLINE doubles choose(lane_mask mask, doubles yes, doubles no)
{
    return _mm512_mask_blend_pd(mask, no, yes);
}

INLINE unsigned mask_bits(lane_mask mask)
{
    return mask;
}
#else
typedef longs lane_mask;

INLINE lane_mask precedes(doubles square, doubles tag, doubles other_square, doubles other_tag)
{
    return (square < other_square) | ((square == other_square) & (tag < other_tag));
}

INLINE doubles choose(lane_mask mask, doubles yes, doubles no)
{
    return pick_doubles(mask, yes, no);
}

INLINE unsigned mask_bits(lane_mask mask)
{
#ifdef X86
    return (unsigned)X86(movemask_pd)((doubles)mask);
#else
    return (unsigned)((mask[0] & 1) | (mask[1] & 2));
#endif
}
#endif

INLINE doubles tag_of(int32_t row, int32_t place)
{
    return (doubles)((longs){0} + ((INT64_C(1) << 52) + ((int64_t)row << 31) + place));
}

typedef struct walk {
    doubles query[TREE_MOST_COLUMNS];
    doubles own_place;
    doubles limit_square;
    doubles limit_tag;
    const kd_tree *tree;
    int64_t count; /* 0 in a search by radius */
    double *squares;
    double *tags;
    int64_t filled;
    unsigned lanes_used;
    int64_t first;
    pair_found *found;
    void *job;
} walk;

/* This and the distance to a point round alike, so no box is farther than a point in it. */
INLINE doubles box_square(const walk *state, int64_t columns, int32_t node)
{
    const double *box = state->tree->box + 2 * columns * node;
    doubles sum = {0};
    for (int64_t c = 0; c < columns; c++) {
        doubles inside = min_doubles(state->query[c], splat_doubles(box[columns + c]));
        doubles gap = state->query[c] - max_doubles(inside, splat_doubles(box[c]));
        sum += gap * gap;
    }
    return sum;
}

INLINE doubles point_square(const walk *state, int64_t columns, int32_t place)
{
    const double *point = state->tree->coordinates + columns * place;
    doubles sum = {0};
    for (int64_t c = 0; c < columns; c++) {
        doubles gap = state->query[c] - point[c];
        sum += gap * gap;
    }
    return pick_doubles(state->own_place == place, splat_doubles(INFINITY), sum);
}

/* Moves each lane's later entries up by one, and puts the point where it belongs. */
INLINE void insert(walk *state, doubles square, doubles tag)
{
    double *squares = state->squares;
    double *tags = state->tags;
    int64_t at = MIN(state->filled, state->count - 1) * DOUBLE_LANES;
    state->filled++;
    doubles upper_square = load_doubles(squares + at);
    doubles upper_tag = load_doubles(tags + at);
    lane_mask moves = precedes(square, tag, upper_square, upper_tag);
    _Pragma("GCC unroll 4") for (; at > 0; at -= DOUBLE_LANES)
    {
        doubles lower_square = load_doubles(squares + at - DOUBLE_LANES);
        doubles lower_tag = load_doubles(tags + at - DOUBLE_LANES);
        lane_mask passes = precedes(square, tag, lower_square, lower_tag);
        store_doubles(squares + at, max_doubles(lower_square, min_doubles(square, upper_square)));
        store_doubles(tags + at, choose(passes, lower_tag, choose(moves, tag, upper_tag)));
        upper_square = lower_square;
        upper_tag = lower_tag;
        moves = passes;
    }
    store_doubles(squares, min_doubles(square, upper_square));
    store_doubles(tags, choose(moves, tag, upper_tag));
}

INLINE unsigned lanes_within(const walk *state, doubles square, doubles tag)
{
    return mask_bits(precedes(square, tag, state->limit_square, state->limit_tag));
}

INLINE void visit_leaf(walk *state, int64_t columns, const tree_node *leaf)
{
    const int32_t *row = state->tree->row;
    doubles square[TREE_LEAF];
    int32_t place[TREE_LEAF];
    int passed = 0;
    for (int32_t p = leaf->begin; p < leaf->end; p++) {
        square[passed] = point_square(state, columns, p);
        place[passed] = p;
        passed += lanes_within(state, square[passed], tag_of(row[p], p)) != 0;
    }
    if (state->count == 0) {
        for (int i = 0; i < passed; i++) {
            unsigned bits = lanes_within(state, square[i], (doubles){0}) & state->lanes_used;
            for (; bits; bits &= bits - 1)
                state->found(state->job, state->first + __builtin_ctz(bits), place[i],
                             square[i][__builtin_ctz(bits)]);
        }
        return;
    }
    for (int i = 0; i < passed; i++) {
        doubles tag = tag_of(row[place[i]], place[i]);
        if (!lanes_within(state, square[i], tag))
            continue;
        insert(state, square[i], tag);
        state->limit_square = load_doubles(state->squares + (state->count - 1) * DOUBLE_LANES);
        state->limit_tag = load_doubles(state->tags + (state->count - 1) * DOUBLE_LANES);
    }
}

/* Depth first, the nearer child first. Among equal points the lowest rows come first, and then
 * rule out the others' boxes. */
INLINE int64_t descend(walk *state, int64_t columns)
{
    const tree_node *nodes = state->tree->node;
    doubles waiting_square[TREE_MOST_DEPTH];
    int32_t waiting[TREE_MOST_DEPTH];
    int64_t measured = 0;
    waiting_square[0] = (doubles){0};
    waiting[0] = 0;
    for (int depth = 1; depth > 0;) {
        const tree_node *node = &nodes[waiting[--depth]];
        if (!lanes_within(state, waiting_square[depth], tag_of(node->least_row, 0)))
            continue;
        int32_t left = node->children;
        if (!left) {
            visit_leaf(state, columns, node);
            measured += TREE_LEAF;
            continue;
        }
        doubles left_square = box_square(state, columns, left);
        doubles right_square = box_square(state, columns, left + 1);
        double lead = sum_doubles(right_square - left_square);
        bool left_first =
            lead > 0 || (lead == 0 && nodes[left].least_row < nodes[left + 1].least_row);
        waiting[depth] = left_first ? left + 1 : left;
        waiting_square[depth++] = left_first ? right_square : left_square;
        waiting[depth] = left_first ? left : left + 1;
        waiting_square[depth++] = left_first ? left_square : right_square;
        measured += 4;
    }
    return measured;
}

/* Spare lanes repeat the last query. */
static int64_t run(walk *state, const packet *queries)
{
    int64_t columns = state->tree->columns;
    for (int lane = 0; lane < DOUBLE_LANES; lane++) {
        int64_t query = MIN(lane, queries->count - 1);
        for (int64_t c = 0; c < columns; c++)
            state->query[c][lane] = queries->coordinates[query * columns + c];
        state->own_place[lane] = queries->own_place < 0 ? -1 : (double)(queries->own_place + query);
    }
    state->limit_tag = splat_doubles(INFINITY);
    return columns == 2   ? descend(state, 2)
           : columns == 3 ? descend(state, 3)
                          : descend(state, columns);
}

static int64_t nearest(const kd_tree *tree, const packet *queries, int64_t count, double *squares,
                       uint64_t *tags)
{
    walk state;
    state.tree = tree;
    state.count = count;
    state.squares = squares;
    state.tags = (double *)tags;
    state.filled = 0;
    state.limit_square = splat_doubles(INFINITY);
    for (int64_t j = 0; j < count; j++) {
        store_doubles(squares + j * DOUBLE_LANES, splat_doubles(INFINITY));
        store_doubles(state.tags + j * DOUBLE_LANES, splat_doubles(INFINITY));
    }
    return run(&state, queries);
}

static void within(const kd_tree *tree, const packet *queries, double reach, int64_t first,
                   pair_found *found, void *job)
{
    walk state;
    state.tree = tree;
    state.count = 0;
    state.lanes_used = (1U << queries->count) - 1;
    state.first = first;
    state.found = found;
    state.job = job;
    state.limit_square = splat_doubles(MIN(reach, DBL_MAX));
    run(&state, queries);
}

KERNEL_TABLE(tree_kernels) = {DOUBLE_LANES, nearest, within};
