#include "kernels/walks.h"
#include "kernels/simd.h"

enum { MOST_VECTORS = WALK_LANES / FLOAT_LANES, FEW_VECTORS = NARROW_WALK_LANES / FLOAT_LANES };

/* -1 in the lanes of vector `v` whose bit is set, and 0 in the others. */
INLINE ints lanes_of(uint32_t bits, int v)
{
    const ints lane_bits = ((ints){0} + 1) << lane_numbers();
    return (lane_bits & (int32_t)(bits >> v * FLOAT_LANES)) != 0;
}

INLINE void add_lanes(double *sums, floats values)
{
    float lanes[FLOAT_LANES];
    store_floats(lanes, values);
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        sums[lane] += lanes[lane];
}

/* Tₖ₊₁(M) = 2 M Tₖ(M) - Tₖ₋₁(M). */
INLINE void step_vectors(const walk state, int64_t begin, int64_t end, int vectors, walk_sums *sums)
{
    const int64_t lanes = vectors * FLOAT_LANES;
    const int64_t origin = state.start[0];
    floats product[MOST_VECTORS] = {0}, square[MOST_VECTORS] = {0};
    ints reached[MOST_VECTORS] = {0};
    int64_t entry = state.start[begin] - origin;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        floats sum[MOST_VECTORS] = {0};
        uint32_t bits = state.reached[vertex];
        for (const int64_t stop = state.start[vertex + 1] - origin; entry < stop; entry++) {
            const int64_t other = state.column[entry];
            bits |= state.reached[other];
            UNROLL
            for (int v = 0; v < vectors; v++)
                sum[v] += state.weight[entry] *
                          load_floats(state.current + other * lanes + v * FLOAT_LANES);
        }
        state.next_reached[vertex] = bits;
        UNROLL
        for (int v = 0; v < vectors; v++) {
            const int64_t place = vertex * lanes + v * FLOAT_LANES;
            const floats next = 2 * sum[v] - load_floats(state.previous + place);
            store_floats(state.previous + place, next);
            product[v] += next * load_floats(state.current + place);
            square[v] += next * next;
            reached[v] -= lanes_of(bits, v);
        }
    }
    UNROLL
    for (int v = 0; v < vectors; v++) {
        add_lanes(sums->product + v * FLOAT_LANES, product[v]);
        add_lanes(sums->square + v * FLOAT_LANES, square[v]);
        add_lanes(sums->reached + v * FLOAT_LANES, __builtin_convertvector(reached[v], floats));
    }
}

static void step(const walk *state, int64_t begin, int64_t end, walk_sums *sums)
{
    if (state->lanes == WALK_LANES)
        step_vectors(*state, begin, end, MOST_VECTORS, sums);
    else
        step_vectors(*state, begin, end, FEW_VECTORS, sums);
}

static void count_closed_pairs(const walk *state, int64_t begin, int64_t end, double *counts)
{
    const int64_t origin = state->start[0];
    ints closed[MOST_VECTORS] = {0};
    for (int64_t entry = state->start[begin] - origin; entry < state->start[end] - origin;
         entry++) {
        const uint32_t both =
            state->reached[state->row[entry]] & state->reached[state->column[entry]];
        UNROLL
        for (int v = 0; v < MOST_VECTORS; v++)
            closed[v] -= lanes_of(both, v);
    }
    for (int v = 0; v < MOST_VECTORS; v++)
        for (int lane = 0; lane < FLOAT_LANES; lane++)
            counts[v * FLOAT_LANES + lane] += closed[v][lane];
}

static void pool_rows(const float *restrict rows, int64_t count, feature_pool *restrict pooled)
{
    for (int64_t i = 0; i < count; i++, rows += POOLED_FEATURES)
        for (int j = 0; j < POOLED_FEATURES; j++) {
            pooled->sum[j] += rows[j];
            pooled->square[j] += (double)rows[j] * rows[j];
            pooled->least[j] = MIN(pooled->least[j], rows[j]);
            pooled->most[j] = MAX(pooled->most[j], rows[j]);
        }
}

KERNEL_TABLE(walk_kernels) = {step, count_closed_pairs, pool_rows};
