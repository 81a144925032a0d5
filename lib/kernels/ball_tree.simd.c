#include "kernels/ball_tree.h"
#include "kernels/simd.h"

enum { CLOSED = INT32_MAX, MOST_VISITS = MOST_MEASURED / BRANCHES + 2 * BALL_TREE_DEPTH };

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

INLINE int32_t least_key(const int32_t *keys, int count)
{
    int32_t least = CLOSED;
    for (int i = 0; i < count; i++)
        least = MIN(least, keys[i]);
    return least;
}

/* Closes the child with the key `taken`, and those whose balls lie out of reach. The margins cover
 * rounding and underflow. */
INLINE void close_children(walk *state, int index, int32_t taken)
{
    visit *at = &state->visits[index];
    float radius[BRANCHES];
    float square[BRANCHES];
    memcpy(radius, at->fork->radius, sizeof radius);
    memcpy(square, at->key, sizeof square);
    int32_t least = CLOSED;
#pragma GCC unroll 1
    for (int lane = 0; lane < BRANCHES; lane++) {
        float bound = (radius[lane] + state->reach) * 1.001F + 1e-15F;
        bool closes = (square[lane] > bound * bound) | (at->key[lane] == taken);
        at->key[lane] = closes ? CLOSED : at->key[lane];
        least = MIN(least, at->key[lane]);
    }
    state->best[index] = least;
}

/* The visit with the nearest centre that is still worth searching, or -1. */
INLINE int choose_visit(walk *state)
{
    for (;;) {
        int32_t least = least_key(state->best, state->count);
        if (least == CLOSED)
            return -1;
        int index = state->count - 1;
        while (state->best[index] != least)
            index--;
        close_children(state, index, CLOSED);
        if (state->best[index] == least)
            return index;
    }
}

INLINE void admit(ball_hits *hits, int wanted, int32_t row, double square)
{
    int place = MIN(hits->count, wanted - 1);
    for (; place > 0 && hits->square[place - 1] > square; place--) {
        hits->square[place] = hits->square[place - 1];
        hits->row[place] = hits->row[place - 1];
    }
    hits->square[place] = square;
    hits->row[place] = row;
    hits->count += hits->count < wanted;
}

#define REAL_TEMPLATE "kernels/ball_tree.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(ball_kernels) = {{pack_float, assign_float, accumulate_float, search_float},
                              {pack_double, assign_double, accumulate_double, search_double}};
