#include "kernels/ball_tree.h"
#include "kernels/simd.h"

enum { CLOSED = INT32_MAX, MOST_VISITS = 2 * MOST_PATIENCE / BRANCHES + 2 * BALL_TREE_DEPTH };

enum { CACHED_BYTES = 2 << 20, PREFETCHED_BYTES = 4096 };

/* A fork whose centres have been measured. A child's key is CLOSED once it is searched. */
typedef struct visit {
    int32_t key[BRANCHES];
    const ball_fork *fork;
} visit;

typedef struct walk {
    visit visits[MOST_VISITS];
    int32_t best[MOST_VISITS]; /* each visit's least key */
    int count;
    float reach; /* the distance of the last row that is wanted, so far */
} walk;

typedef int32_t four_ints __attribute__((vector_size(16)));

INLINE ints load_keys(const int32_t *from)
{
    ints keys;
    memcpy(&keys, from, sizeof keys);
    return keys;
}

INLINE int32_t least_key(const int32_t keys[BRANCHES])
{
    four_ints part[BRANCHES / 4];
    memcpy(part, keys, sizeof part);
    UNROLL
    for (int i = 1; i < BRANCHES / 4; i++) {
        four_ints is_less = part[i] < part[0];
        part[0] = (is_less & part[i]) | (~is_less & part[0]);
    }
    int32_t low = MIN(part[0][0], part[0][1]);
    int32_t high = MIN(part[0][2], part[0][3]);
    return MIN(low, high);
}

/* Keys from squared distances, with CLOSED in the lanes that are not in use. */
INLINE void make_keys(const ball_fork *fork, const float squares[BRANCHES], int32_t keys[BRANCHES])
{
    UNROLL
    for (int lane = 0; lane < BRANCHES; lane += FLOAT_LANES) {
        ints unused = load_floats(fork->radius + lane) < 0;
        ints made = ((ints)load_floats(squares + lane) & -BRANCHES) | (lane_numbers() + lane) |
                    (unused & CLOSED);
        memcpy(keys + lane, &made, sizeof made);
    }
}

/* Closes the child with the key `taken`, and those whose balls lie out of reach. The margins cover
 * rounding and underflow. */
INLINE void close_children(walk *state, int index, int32_t taken)
{
    visit *at = &state->visits[index];
    int32_t left[BRANCHES];
    UNROLL
    for (int lane = 0; lane < BRANCHES; lane += FLOAT_LANES) {
        ints keys = load_keys(at->key + lane);
        floats bound = (load_floats(at->fork->radius + lane) + state->reach) * 1.001F + 1e-15F;
        keys |= (((floats)keys > bound * bound) | (keys == taken)) & CLOSED;
        memcpy(left + lane, &keys, sizeof keys);
    }
    memcpy(at->key, left, sizeof left);
    state->best[index] = least_key(left);
}

INLINE int nearest_visit(const walk *state)
{
    int64_t least = INT64_MAX;
    for (int i = 0; i < state->count; i++)
        least = MIN(least, (int64_t)state->best[i] << 32 | i);
    return (int)(least & INT32_MAX);
}

/* The visit with the nearest centre that is still worth searching, or -1. */
INLINE int choose_visit(walk *state)
{
    for (;;) {
        int index = nearest_visit(state);
        int32_t key = state->best[index];
        if (key == CLOSED)
            return -1;
        close_children(state, index, CLOSED);
        if (state->best[index] == key)
            return index;
    }
}

/* Fetches the start of the child that will probably be searched after the present leaf. */
INLINE void prefetch_next(const ball_tree *tree, const walk *state, int64_t value_bytes)
{
    int index = nearest_visit(state);
    if (state->best[index] == CLOSED)
        return;
    const ball_fork *fork = state->visits[index].fork;
    int lane = key_lane(state->best[index]);
    int64_t row_bytes = tree->rows.stride * value_bytes;
    const char *start = fork->rows[lane]
                            ? (const char *)tree->rows.values + fork->place[lane] * row_bytes
                            : tree->forks + fork->place[lane] * tree->fork_bytes;
    int64_t bytes = fork->rows[lane] ? fork->rows[lane] * row_bytes : tree->fork_bytes;
    for (int64_t offset = 0; offset < MIN(bytes, PREFETCHED_BYTES); offset += 64)
        __builtin_prefetch(start + offset, 0, 2);
}

/* The nearest rows so far, in order. An entry is the bits of a squared distance in double, with the
 * row in place of the lowest, so that entries are ranked without a branch. */
typedef struct ranking {
    uint64_t entry[MOST_NEAREST];
    uint64_t row_mask;
    int wanted;
} ranking;

INLINE void ranking_open(ranking *best, int64_t rows, int wanted)
{
    for (int i = 0; i < MOST_NEAREST; i++)
        best->entry[i] = UINT64_MAX;
    best->row_mask = UINT64_MAX >> __builtin_clzll((uint64_t)rows);
    best->wanted = wanted;
}

INLINE uint64_t entry_of(double square, uint64_t row_mask, int64_t row)
{
    uint64_t bits;
    memcpy(&bits, &square, sizeof bits);
    return (bits & ~row_mask) | (uint64_t)row;
}

INLINE double entry_square(const ranking *best, int rank)
{
    double square;
    memcpy(&square, &(uint64_t){best->entry[rank] & ~best->row_mask}, sizeof square);
    return best->entry[rank] == UINT64_MAX ? INFINITY : square;
}

INLINE void admit(ranking *best, const uint64_t *entries, int count)
{
    uint64_t kept[MOST_NEAREST];
    UNROLL
    for (int rank = 0; rank < MOST_NEAREST; rank++)
        kept[rank] = best->entry[rank];
    for (int i = 0; i < count; i++) {
        uint64_t entry = entries[i];
        UNROLL
        for (int rank = 0; rank < MOST_NEAREST; rank++) {
            uint64_t lesser = MIN(kept[rank], entry);
            entry ^= kept[rank] ^ lesser;
            kept[rank] = lesser;
        }
    }
    UNROLL
    for (int rank = 0; rank < MOST_NEAREST; rank++)
        best->entry[rank] = kept[rank];
}

INLINE void ranking_read(const ranking *best, ball_hits *hits)
{
    int count = 0;
    for (; count < best->wanted && best->entry[count] != UINT64_MAX; count++) {
        hits->row[count] = (int32_t)(best->entry[count] & best->row_mask);
        hits->square[count] = entry_square(best, count);
    }
    hits->count = count;
}

#define REAL_TEMPLATE "kernels/ball_tree.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(ball_kernels) = {
    {pack_float, assign_float, accumulate_float, search_float, blend_float},
    {pack_double, assign_double, accumulate_double, search_double, blend_double}};
