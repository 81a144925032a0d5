#include "kernels/agglomerate.h"

#include "kernels/simd.h"

static void take_roots(double *restrict to, const double *restrict from, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = sqrt(from[i]);
}

enum { CHAINS = 4, STEP = CHAINS * DOUBLE_LANES, BLOCK = 8 * STEP };

static double least_of_block(const double *values, int64_t count)
{
    doubles low[CHAINS];
    UNROLL
    for (int v = 0; v < CHAINS; v++)
        low[v] = splat_doubles(INFINITY);
    int64_t i = 0;
    for (; i + STEP <= count; i += STEP) {
        UNROLL
        for (int v = 0; v < CHAINS; v++)
            low[v] = min_doubles(low[v], load_doubles(values + i + v * DOUBLE_LANES));
    }
    doubles all = min_doubles(min_doubles(low[0], low[1]), min_doubles(low[2], low[3]));
    double value = all[0];
    for (int lane = 1; lane < DOUBLE_LANES; lane++)
        value = MIN(value, all[lane]);
    for (; i < count; i++)
        value = MIN(value, values[i]);
    return value;
}

static int64_t least(const double *values, int64_t count)
{
    double lowest = values[0];
    int64_t place = 0;
    for (int64_t i = 0; i < count; i += BLOCK) {
        double value = least_of_block(values + i, MIN(BLOCK, count - i));
        place = value < lowest ? i : place;
        lowest = MIN(lowest, value);
    }
    while (values[place] > lowest)
        place++;
    return place;
}

static void relax(double *restrict keys, int64_t *restrict sources,
                  const double *restrict distances, int64_t source, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        double key = keys[i];
        int64_t old = sources[i];
        sources[i] = distances[i] < key ? source : old;
        keys[i] = MIN(distances[i], key);
    }
}

static void weigh_for_ward(double *restrict distances, double mass, const double *restrict masses,
                           int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        distances[i] *= 2 * mass * masses[i] / (mass + masses[i]);
}

static void combine(const merging_pair *pair, double *restrict first, const double *restrict second,
                    const double *restrict masses, int64_t count)
{
    double a = pair->mass[0];
    double b = pair->mass[1];
    double distance = pair->distance;
    double first_share = a / (a + b);
    double second_share = b / (a + b);
    if (pair->linkage == SPECTRAL_LINKAGE_COMPLETE)
        for (int64_t i = 0; i < count; i++)
            first[i] = MAX(first[i], second[i]);
    else if (pair->linkage == SPECTRAL_LINKAGE_AVERAGE)
        /* The mean of two equal distances is exactly that distance. */
        for (int64_t i = 0; i < count; i++)
            first[i] = first[i] == second[i] ? first[i]
                                             : first_share * first[i] + second_share * second[i];
    else
        for (int64_t i = 0; i < count; i++)
            first[i] =
                ((a + masses[i]) * first[i] + (b + masses[i]) * second[i] - masses[i] * distance) /
                (a + b + masses[i]);
}

KERNEL_TABLE(agglomerate_kernels) = {take_roots, least, relax, weigh_for_ward, combine};
