/* Lloyd's iteration cannot carry a centre from a group that has two to a pair of groups that share
 * one. An exchange does: it splits a cluster and merges two, where Ward's formula says that
 * the split gains more than the merge costs. */
#include "core/sort.h"
#include "kmeans/steps.h"
#include "metrics/labels.h"

enum { SPLIT_PASSES = 3 };

/* Comparing all centres may cost this many passes over the rows. Only very sparse rows exceed it.
 */
static const double MOST_COMPARISON = 20;

/* An exchange must gain this share more than it costs. */
static const double LEAST_PROFIT = 0.01;

/* A member takes the second half only if that is nearer by this share of the halves' distance, all
 * squared. Rounding would otherwise decide for the many sparse rows that share nothing with either.
 */
static const double TIE = 1e-6;

typedef struct exchange {
    partition *part;
    uint64_t seed;
    ranked *merges; /* each cluster's cheapest */
    int32_t *partners;
    ranked *splits; /* keyed by minus the gain */
    double cheapest;
    int64_t *starts;
    int32_t *members;
    bool *sides;    /* member by member: whether it is in the second half */
    double *halves; /* two centres for each cluster */
    double *spare;  /* two rows for each task that can run at once */
    double *half_masses;
} exchange;

static double mass_of(const partition *part, int64_t cluster)
{
    return partition_totals(part, cluster)[TOTAL_MASS];
}

/* The inertia that merging two clusters adds. */
static double ward_cost(const row_space *space, const double *a, double mass_a, const double *b,
                        double mass_b)
{
    double gap = tile_functions_for(space->ctx, SPECTRAL_FLOAT64)
                     ->offset(a, space->points->columns, 1, b, 0, NULL);
    return mass_a * mass_b / (mass_a + mass_b) * gap;
}

static void find_partners(void *job, int64_t begin, int64_t end, int worker)
{
    const exchange *trade = job;
    const partition *part = trade->part;
    const row_space *space = part->space;
    (void)worker;
    for (int64_t a = begin; a < end; a++) {
        trade->merges[a] = (ranked){INFINITY, a};
        for (int64_t b = 0; b < part->centers.count; b++) {
            double cost = ward_cost(space, center_at(space, &part->centers, a), mass_of(part, a),
                                    center_at(space, &part->centers, b), mass_of(part, b));
            if (b != a && cost < trade->merges[a].key) {
                trade->merges[a].key = cost;
                trade->partners[a] = (int32_t)b;
            }
        }
    }
}

static double *half_at(const exchange *trade, int64_t cluster, int64_t half)
{
    return trade->halves + (2 * cluster + half) * trade->part->space->points->columns;
}

/* Reads the member farthest from `from` or, given a stream, one drawn as k-means++ would. */
static void read_far_member(const exchange *trade, int64_t cluster, const double *from,
                            random_stream *random, double *center)
{
    const row_space *space = trade->part->space;
    long_sum norm = center_norm(space, from);
    int64_t chosen = trade->members[trade->starts[cluster]];
    double level = 0;
    for (int64_t m = trade->starts[cluster]; m < trade->starts[cluster + 1]; m++) {
        int64_t row = trade->members[m];
        space_look_ahead(space, trade->members, m, trade->starts[cluster + 1]);
        double gap = space_offset(space, row, from, &norm, 0, NULL);
        if (random) {
            gap *= row_weight(space->points, row);
            level += gap;
            chosen = random_uniform(random) * level < gap ? row : chosen;
        } else if (gap > level) {
            level = gap;
            chosen = row;
        }
    }
    space_read_row(space, chosen, center);
}

/* Gives each member the nearer half, by the side of the plane between them, and sums the second
 * half as the cluster's totals are: only members that change their side are read twice. */
static void choose_sides(const exchange *trade, int64_t cluster, double *sums, double mass[2])
{
    const row_space *space = trade->part->space;
    const center_set *centers = &trade->part->centers;
    const double *half[2] = {half_at(trade, cluster, 0), half_at(trade, cluster, 1)};
    double *step = sums + space->points->columns;
    double middle = 0;
    double gap = 0;
    for (int64_t j = 0; j < space->points->columns; j++) {
        step[j] = half[1][j] - half[0][j];
        gap += step[j] * step[j];
        middle += step[j] * (half[0][j] + half[1][j]);
    }
    mass[0] = mass[1] = 0;
    for (int64_t m = trade->starts[cluster]; m < trade->starts[cluster + 1]; m++) {
        int64_t row = trade->members[m];
        space_look_ahead(space, trade->members, m, trade->starts[cluster + 1]);
        double weight = row_weight(space->points, row);
        bool side = 2 * space_dot(space, row, step) - middle > TIE * gap;
        if (side != trade->sides[m])
            space_offset(space, row, center_at(space, centers, cluster), &centers->norms[cluster],
                         side ? weight : -weight, sums);
        trade->sides[m] = side;
        mass[side] += weight;
    }
}

/* One pass of 2-means within a cluster. Returns the inertia that the halves save. */
static double move_halves(const exchange *trade, int64_t cluster, double *second)
{
    const row_space *space = trade->part->space;
    double *mass = trade->half_masses + 2 * cluster;
    choose_sides(trade, cluster, second, mass);
    if (mass[0] == 0 || mass[1] == 0)
        return 0;
    double *half[2] = {half_at(trade, cluster, 0), half_at(trade, cluster, 1)};
    const double *all = partition_totals(trade->part, cluster) + TOTAL_SUMS;
    const double *center = center_at(space, &trade->part->centers, cluster);
    const double shares[2] = {1 / mass[0], 1 / mass[1]};
    double origin = space->points->start ? 0 : 1;
    for (int64_t j = 0; j < space->points->columns; j++) {
        half[0][j] = origin * center[j] + (all[j] - second[j]) * shares[0];
        half[1][j] = origin * center[j] + second[j] * shares[1];
    }
    return ward_cost(space, half[0], mass[0], half[1], mass[1]);
}

/* The farthest row finds a small group beside a large one, but it may be a mere outlier. */
static double split_cluster(const exchange *trade, int64_t cluster, random_stream *random,
                            double *spare)
{
    const partition *part = trade->part;
    double *first = half_at(trade, cluster, 0);
    read_far_member(trade, cluster, center_at(part->space, &part->centers, cluster), random, first);
    read_far_member(trade, cluster, first, random, half_at(trade, cluster, 1));
    int64_t start = trade->starts[cluster];
    memset(trade->sides + start, 0, (size_t)(trade->starts[cluster + 1] - start));
    memset(spare, 0, (size_t)part->space->points->columns * sizeof *first);
    double gain = move_halves(trade, cluster, spare);
    for (int pass = 1; pass < SPLIT_PASSES && gain > 0; pass++)
        gain = move_halves(trade, cluster, spare);
    return gain;
}

static bool may_pay(const exchange *trade, int64_t cluster)
{
    return partition_totals(trade->part, cluster)[TOTAL_INERTIA] > trade->cheapest;
}

static void split_clusters(void *job, int64_t begin, int64_t end, int worker)
{
    const exchange *trade = job;
    const row_space *space = trade->part->space;
    double *spare = trade->spare + 2 * space->points->columns *
                                       task_place(space, trade->part->centers.count, begin, worker);
    for (int64_t c = begin; c < end; c++) {
        double gain = may_pay(trade, c) ? split_cluster(trade, c, NULL, spare) : 0;
        if (may_pay(trade, c) && gain <= trade->cheapest) {
            random_stream random = random_open(trade->seed, (uint64_t)c);
            gain = split_cluster(trade, c, &random, spare);
        }
        trade->splits[c] = (ranked){-gain, c};
    }
}

static spectral_status find_splits(pool *scratch, exchange *trade)
{
    const partition *part = trade->part;
    const spectral_matrix *points = part->space->points;
    int64_t count = part->centers.count;
    trade->splits = pool_array(scratch, count, sizeof *trade->splits);
    trade->starts = pool_array(scratch, count + 1, sizeof *trade->starts);
    trade->members = pool_array(scratch, points->rows, sizeof *trade->members);
    trade->sides = pool_array(scratch, points->rows, sizeof *trade->sides);
    trade->halves = pool_zeros(scratch, count * points->columns, 2 * sizeof(double));
    trade->spare = pool_zeros(scratch, MIN(count, parallel_workers(scratch->ctx)) * points->columns,
                              2 * sizeof(double));
    trade->half_masses = pool_array(scratch, 2 * count, sizeof *trade->half_masses);
    if (!trade->splits || !trade->starts || !trade->members || !trade->sides || !trade->halves ||
        !trade->spare || !trade->half_masses)
        return SPECTRAL_ERR_MEMORY;
    labels_group(part->labels, points->rows, count, trade->starts, trade->members);
    double nanos = 20 * ((double)points->rows / (double)count * space_row_nanos(part->space) +
                         (double)points->columns);
    return parallel_for(scratch->ctx, count, nanos, split_clusters, trade);
}

static void place_center(const partition *part, int64_t cluster, const double *values)
{
    double *center = center_at(part->space, &part->centers, cluster);
    memcpy(center, values, (size_t)part->space->points->columns * sizeof *center);
    center_round(part->space, center);
}

/* Merges a group with this centre and mass into a cluster, if that costs less than `gain`. */
static bool absorb(const partition *part, int64_t cluster, const double *group, double mass,
                   double gain)
{
    const row_space *space = part->space;
    double *center = center_at(space, &part->centers, cluster);
    if (gain <= (1 + LEAST_PROFIT) * ward_cost(space, center, mass_of(part, cluster), group, mass))
        return false;
    double share = mass / (mass_of(part, cluster) + mass);
    for (int64_t j = 0; j < space->points->columns; j++)
        center[j] += share * (group[j] - center[j]);
    center_round(space, center);
    return true;
}

/* Merges a and b, and splits c. If c is one of the two, then only a half of it merges. */
static bool try_exchange(const exchange *trade, int64_t a, int64_t b, int64_t c, double gain)
{
    const partition *part = trade->part;
    if (c != a && c != b) {
        if (!absorb(part, a, center_at(part->space, &part->centers, b), mass_of(part, b), gain))
            return false;
        place_center(part, b, half_at(trade, c, 0));
        place_center(part, c, half_at(trade, c, 1));
        return true;
    }
    for (int64_t half = 0; half < 2; half++)
        if (absorb(part, a + b - c, half_at(trade, c, half), trade->half_masses[2 * c + half],
                   gain)) {
            place_center(part, c, half_at(trade, c, 1 - half));
            return true;
        }
    return false;
}

/* Pairs the cheapest merges with the best splits; no cluster takes part twice. */
static int64_t apply_all(const exchange *trade, bool *used)
{
    int64_t count = trade->part->centers.count;
    int64_t exchanges = 0;
    int64_t best = 0;
    for (int64_t m = 0; m < count; m++) {
        int64_t a = trade->merges[m].index;
        int64_t b = trade->partners[a];
        if (used[a] || used[b])
            continue;
        while (best < count && used[trade->splits[best].index])
            best++;
        for (int64_t s = best; s < count; s++) {
            int64_t c = trade->splits[s].index;
            double gain = -trade->splits[s].key;
            if (gain <= (1 + LEAST_PROFIT) * trade->merges[m].key)
                break;
            if (used[c] || !try_exchange(trade, a, b, c, gain))
                continue;
            used[a] = used[b] = used[c] = true;
            exchanges++;
            break;
        }
    }
    return exchanges;
}

spectral_status exchange_centers(partition *part, random_stream *random, int64_t *exchanges)
{
    const row_space *space = part->space;
    int64_t count = part->centers.count;
    double comparison = (double)count * (double)space->points->columns;
    *exchanges = 0;
    if (count < 2 || comparison > MOST_COMPARISON * (double)spectral_matrix_entries(space->points))
        return SPECTRAL_OK;

    SCOPED pool scratch = scratch_open(space->ctx);
    exchange trade = {.part = part, .seed = random_bits(random)};
    trade.merges = pool_array(&scratch, count, sizeof *trade.merges);
    trade.partners = pool_zeros(&scratch, count, sizeof *trade.partners);
    bool *used = pool_zeros(&scratch, count, sizeof *used);
    if (!trade.merges || !trade.partners || !used)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(space->ctx, count, 4 * (double)count + 0.15 * comparison,
                                          find_partners, &trade);
    if (status)
        return status;
    sort_ranked(trade.merges, count);
    trade.cheapest = trade.merges[0].key;
    if (part->inertia <= trade.cheapest)
        return SPECTRAL_OK;
    if ((status = find_splits(&scratch, &trade)))
        return status;
    sort_ranked(trade.splits, count);
    *exchanges = apply_all(&trade, used);
    return *exchanges ? centers_prepare(space, &part->centers) : SPECTRAL_OK;
}
