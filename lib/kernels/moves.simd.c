#include "kernels/moves.h"

#include "kernels/simd.h"

/* A mover's edges, padded to whole vectors with its own group and a share of 0. */
typedef struct edge_lanes {
    int32_t group[LONGEST_MOVER];
    float share[LONGEST_MOVER];
    float penalty[LONGEST_MOVER];
} edge_lanes;

/* `table` has values of four bytes. */
INLINE ints gather(const void *table, ints index)
{
#if defined(__AVX512F__)
    return (ints)_mm512_i32gather_epi32((__m512i)index, table, 4);
#elif defined(__AVX2__)
    return (ints)_mm256_i32gather_epi32(table, (__m256i)index, 4);
#else
    int32_t values[FLOAT_LANES];
    UNROLL
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        memcpy(values + lane, (const int32_t *)table + index[lane], sizeof *values);
    return load_ints(values);
#endif
}

INLINE floats load_shares(const move_tables *tables, const mover *one, int from)
{
    if (!tables->weights)
        return splat_floats((float)one->scale);
    if (!tables->doubles)
        return load_floats((const float *)tables->weights + one->first + from) * (float)one->scale;
    float shares[FLOAT_LANES] = {0};
    const double *weights = (const double *)tables->weights + one->first + from;
    for (int lane = 0; lane < MIN(FLOAT_LANES, one->count - from); lane++)
        shares[lane] = (float)(weights[lane] * one->scale);
    return load_floats(shares);
}

/* Returns the share that leads to other groups, less that to the mover's own. */
INLINE float read_edges(const move_tables *tables, const mover *one, edge_lanes *out)
{
    floats lead = {0};
    for (int i = 0; i < one->count; i += FLOAT_LANES) {
        ints real = lane_numbers() < one->count - i;
        ints column = load_ints(tables->column + one->first + i) & real;
        ints group = pick_ints(real, gather(tables->group, column), one->group + (ints){0});
        floats share = pick_floats(real, load_shares(tables, one, i), (floats){0});
        memcpy(out->group + i, &group, sizeof group);
        store_floats(out->share + i, share);
        lead += pick_floats(group == one->group, -share, share);
    }
    return sum_floats(lead);
}

INLINE void read_penalties(const move_tables *tables, const mover *one, edge_lanes *edges)
{
    for (int i = 0; i < one->count; i += FLOAT_LANES)
        store_floats(edges->penalty + i,
                     (floats)gather(tables->penalty, load_ints(edges->group + i)));
}

/* For each lane, the share of all edges that lead to its group. */
INLINE floats sum_by_group(const edge_lanes *edges, int count, ints group)
{
    floats sums[4] = {0};
    for (int j = 0; j < count; j += 4) {
        UNROLL
        for (int chain = 0; chain < 4; chain++)
            sums[chain] = pick_floats(group == edges->group[j + chain],
                                      sums[chain] + edges->share[j + chain], sums[chain]);
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE int32_t best_group(const mover *one, edge_lanes *edges)
{
    const floats never = splat_floats(-INFINITY);
    floats own_share = {0};
    floats best = never;
    for (int i = 0; i < one->count; i += FLOAT_LANES) {
        ints group = load_ints(edges->group + i);
        ints own = group == one->group;
        floats share = sum_by_group(edges, one->count, group);
        floats gain = pick_floats(own | (share < one->least_share), never,
                                  share - load_floats(edges->penalty + i));
        own_share = max_floats(own_share, pick_floats(own, share, own_share));
        best = max_floats(best, gain);
        store_floats(edges->penalty + i, gain);
    }
    float most = greatest_float(best);
    uint64_t less = 0;
    for (int i = 0; i < one->count; i += FLOAT_LANES)
        less |= (uint64_t)less_bits(load_floats(edges->penalty + i), splat_floats(most)) << i;
    int32_t rival = edges->group[__builtin_ctzll(~less)];
    return most > greatest_float(own_share) - one->own_penalty ? rival : one->group;
}

/* Each step runs over all movers before the next, so that their cache misses overlap. */
static void choose(const move_tables *tables, mover *movers, int count)
{
    edge_lanes edges[MOST_MOVERS];
    float lead[MOST_MOVERS];
    for (int i = 0; i < count; i++)
        lead[i] = read_edges(tables, movers + i, edges + i);
    /* A mover stays if all other groups together could not outbid its own, beyond rounding. */
    int open[MOST_MOVERS] = {0};
    int open_count = 0;
    for (int i = 0; i < count; i++) {
        open[open_count] = i;
        open_count += lead[i] + movers[i].own_penalty > -1e-4F;
    }
    for (int i = 0; i < open_count; i++)
        read_penalties(tables, movers + open[i], edges + open[i]);
    for (int i = 0; i < open_count; i++)
        movers[open[i]].group = best_group(movers + open[i], edges + open[i]);
}

KERNEL_TABLE(move_kernels) = {choose};
