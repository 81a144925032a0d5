/* Roots are a maximal independent set along strong edges, found in rounds from hashed priorities
 * so that threads cannot change it. Every other vertex joins the root that it is tied to most. */
#include "eigen/aggregate.h"

#include "metrics/labels.h"

/* An edge is strong if it has this share of the heaviest edge at both of its ends. */
static const double STRONG_SHARE = 0.2;

/* A dozen rounds decide any graph but one that is numbered against the hash. Its open vertices then
 * stay alone until the next level. */
enum { MOST_ROUNDS = 64 };

enum { OPEN, ROOT, COVERED, LONER };

typedef struct election {
    const eigenproblem *fine;
    sparse_rows edges;
    double loner_ratio;
    double *least_strong;
    uint8_t *state;
    uint8_t round;
    uint8_t *wins; /* the round in which each vertex won, or 0 */
    int32_t *root;
    uint8_t *has_company;
} election;

static bool is_strong(const election *vote, int64_t i, int64_t e)
{
    return !vote->edges.values ||
           sparse_value(&vote->edges, e) >=
               MAX(vote->least_strong[i], vote->least_strong[vote->edges.column[e]]);
}

static uint32_t priority(int64_t vertex)
{
    uint32_t bits = (uint32_t)vertex * 0x9E3779B1U;
    return (bits ^ bits >> 15) * 0x85EBCA6BU;
}

static void open_vertices(void *job, int64_t begin, int64_t end, int worker)
{
    const election vote = *(const election *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double heaviest = 0;
        for (int64_t e = vote.edges.start[i]; vote.edges.values && e < vote.edges.start[i + 1]; e++)
            heaviest = MAX(heaviest, sparse_value(&vote.edges, e));
        vote.least_strong[i] = STRONG_SHARE * heaviest;
        vote.state[i] = vote.fine->degree[i] > vote.loner_ratio * vote.fine->mass[i] ? OPEN : LONER;
    }
}

static void find_winners(void *job, int64_t begin, int64_t end, int worker, double *winners)
{
    const election vote = *(const election *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        if (vote.state[i] != OPEN)
            continue;
        uint32_t own = priority(i);
        int64_t e = vote.edges.start[i];
        for (; e < vote.edges.start[i + 1]; e++) {
            int32_t j = vote.edges.column[e];
            if ((vote.state[j] == OPEN) & (priority(j) > own) && is_strong(&vote, i, e))
                break;
        }
        vote.wins[i] = e == vote.edges.start[i + 1] ? vote.round : 0;
        *winners += vote.wins[i] != 0;
    }
}

static void crown_winners(void *job, int64_t begin, int64_t end, int worker)
{
    const election vote = *(const election *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        if (vote.wins[i] != vote.round)
            continue;
        vote.state[i] = ROOT;
        for (int64_t e = vote.edges.start[i]; e < vote.edges.start[i + 1]; e++) {
            int32_t j = vote.edges.column[e];
            if (!vote.wins[j] && __atomic_load_n(&vote.state[j], __ATOMIC_RELAXED) == OPEN &&
                is_strong(&vote, i, e))
                __atomic_store_n(&vote.state[j], COVERED, __ATOMIC_RELAXED);
        }
    }
}

/* The neighbour in this state with the heaviest edge, or the vertex itself. */
static int32_t closest_in_state(const election *vote, int64_t i, uint8_t state)
{
    int32_t closest = (int32_t)i;
    double heaviest = 0;
    for (int64_t e = vote->edges.start[i]; e < vote->edges.start[i + 1]; e++) {
        int32_t j = vote->edges.column[e];
        double weight = sparse_value(&vote->edges, e) * (vote->state[j] == state);
        closest = weight > heaviest ? j : closest;
        heaviest = MAX(weight, heaviest);
    }
    return closest;
}

static void join_roots(void *job, int64_t begin, int64_t end, int worker)
{
    const election vote = *(const election *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        vote.root[i] = vote.state[i] == COVERED ? closest_in_state(&vote, i, ROOT) : (int32_t)i;
        if (vote.root[i] != i)
            __atomic_store_n(&vote.has_company[vote.root[i]], 1, __ATOMIC_RELAXED);
    }
}

/* A root that nobody joined goes where its closest settled neighbour is, if that is close. */
static void adopt_single_roots(void *job, int64_t begin, int64_t end, int worker)
{
    const election vote = *(const election *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        if (vote.state[i] != ROOT || vote.has_company[i])
            continue;
        double heaviest = vote.least_strong[i];
        for (int64_t e = vote.edges.start[i]; e < vote.edges.start[i + 1]; e++) {
            int32_t j = vote.edges.column[e];
            if ((vote.state[j] == COVERED || vote.has_company[j]) &&
                sparse_value(&vote.edges, e) > heaviest) {
                heaviest = sparse_value(&vote.edges, e);
                vote.root[i] = vote.root[j];
            }
        }
    }
}

/* Numbers the groups in the order of their roots, which keeps the vertices' locality. */
static spectral_status list_groups(pool *owner, int64_t n, int32_t *root, grouping *groups)
{
    int32_t *members = pool_array(owner, n, sizeof *members);
    if (!members)
        return SPECTRAL_ERR_MEMORY;
    int32_t count = 0;
    for (int64_t i = 0; i < n; i++) {
        members[i] = count;
        count += root[i] == i;
    }
    int64_t *start = pool_array(owner, count + 1, sizeof *start);
    if (!start)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < n; i++)
        root[i] = members[root[i]];
    labels_group(root, n, count, start, members);
    *groups = (grouping){root, {.rows = count, .start = start, .column = members}};
    return SPECTRAL_OK;
}

spectral_status aggregate(pool *owner, const eigenproblem *fine, double loner_ratio,
                          grouping *groups)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t n = fine->n;
    election vote = {.fine = fine,
                     .edges = fine->edges,
                     .loner_ratio = loner_ratio,
                     .least_strong = pool_array(&scratch, n, sizeof(double)),
                     .state = pool_array(&scratch, n, 1),
                     .wins = pool_zeros(&scratch, n, 1),
                     .has_company = pool_zeros(&scratch, n, 1),
                     .root = pool_array(owner, n, sizeof(int32_t))};
    if (!vote.least_strong || !vote.state || !vote.wins || !vote.has_company || !vote.root)
        return SPECTRAL_ERR_MEMORY;
    double row_nanos = 3 + 1.5 * (double)fine->edges.start[n] / (double)n;

    spectral_status status = parallel_for(ctx, n, row_nanos, open_vertices, &vote);
    if (status)
        return status;
    for (double winners = 1; winners > 0 && vote.round++ < MOST_ROUNDS;) {
        status = parallel_sum(ctx, n, row_nanos / 2, find_winners, &vote, 1, &winners);
        if (!status)
            status = parallel_for(ctx, n, row_nanos / 4, crown_winners, &vote);
        if (status)
            return status;
    }
    status = parallel_for(ctx, n, row_nanos, join_roots, &vote);
    if (!status)
        status = parallel_for(ctx, n, 2, adopt_single_roots, &vote);
    if (status)
        return status;
    return list_groups(owner, n, vote.root, groups);
}
