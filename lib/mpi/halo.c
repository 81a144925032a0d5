#include "mpi/halo.h"

static spectral_status sum(const shard *own, double *values, int64_t count)
{
    return team_reduce(((const halo *)own)->all, MPI_SUM, values, count);
}

static void *join(pool *owner, const shard *own, const void *items, int64_t *count, int64_t size)
{
    return team_join(owner, ((const halo *)own)->all, items, count, size);
}

spectral_status halo_fill(const halo *around, void *values, int64_t size)
{
    return route_answer(&around->way, values, around->wanted, size,
                        (char *)values + around->own * size);
}

static void *extend(pool *owner, const shard *own, const void *values, int64_t size)
{
    const halo *around = (const halo *)own;
    void *extended = pool_array(owner, around->own + own->ghosts, size);
    if (!extended)
        return NULL;
    memcpy(extended, values, (size_t)(around->own * size));
    spectral_status status = halo_fill(around, extended, size);
    if (status)
        team_vote(around->all, status, STEP_END); /* NULL would lose the cause */
    return status ? NULL : extended;
}

static const shard_calls CALLS = {.sum = sum,
                                  .join = join,
                                  .extend = extend,
                                  .strong_components = shard_components,
                                  .without_weak_edges = shard_without_weak_edges,
                                  .subgraph = shard_subgraph,
                                  .grow_ball = shard_grow_ball,
                                  .eigen_solve = shard_eigen_solve,
                                  .kmeans_fit = shard_kmeans_fit};

spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out)
{
    int64_t ranks = 1;
    int64_t *starts = team_join(owner, all, &own, &ranks, sizeof own);
    if (!starts || !(starts = pool_resize(owner, starts, ranks + 1, sizeof own)))
        return SPECTRAL_ERR_MEMORY;
    int64_t total = counts_to_starts(starts, ranks);
    if (total > INT32_MAX)
        return fail(all->ctx, SPECTRAL_ERR_LIMIT,
                    "%" PRId64 " rows or vertices in all are past the limit of %d, which a 32-bit "
                    "PetscInt sets",
                    total, INT32_MAX);
    *out = (halo){{&CALLS, starts[all->rank], total, 0}, all, own, .starts = starts};
    return SPECTRAL_OK;
}

/* One bit for each vertex of the whole finds the ghosts and their order, with no sorting. */
typedef struct ghost_bits {
    uint64_t *bits;
    int32_t *before; /* how many bits are set in the earlier words */
} ghost_bits;

typedef struct renumbering {
    const halo *around;
    ghost_bits set;
    int32_t *numbers;
} renumbering;

static void renumber_range(void *job, int64_t begin, int64_t end, int worker)
{
    const renumbering work = *(const renumbering *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int32_t number = work.numbers[i];
        if (halo_owns(work.around, number)) {
            work.numbers[i] -= (int32_t)work.around->shard.first;
            continue;
        }
        uint64_t lower = work.set.bits[number / 64] & ((UINT64_C(1) << number % 64) - 1);
        work.numbers[i] =
            (int32_t)work.around->own + work.set.before[number / 64] + __builtin_popcountll(lower);
    }
}

spectral_status halo_reach(pool *owner, const halo *ranges, int32_t *numbers, int64_t count,
                           halo *out)
{
    team *all = ranges->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t words = divide_up(ranges->shard.total, 64);
    ghost_bits set = {pool_zeros(&scratch, words, sizeof *set.bits),
                      pool_array(&scratch, words, sizeof *set.before)};
    *out = *ranges;
    out->starts = pool_copy(owner, ranges->starts, all->size + 1, sizeof *ranges->starts);
    if (!set.bits || !set.before || !out->starts)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        if (!halo_owns(ranges, numbers[i]))
            set.bits[numbers[i] / 64] |= UINT64_C(1) << numbers[i] % 64;
    int32_t ghosts = 0;
    for (int64_t word = 0; word < words; word++) {
        set.before[word] = ghosts;
        ghosts += __builtin_popcountll(set.bits[word]);
    }
    out->shard.ghosts = ghosts;
    if (!(out->ghost = pool_array(owner, ghosts, sizeof *out->ghost)))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t word = 0, next = 0; word < words; word++)
        for (uint64_t bits = set.bits[word]; bits; bits &= bits - 1)
            out->ghost[next++] = (int32_t)(64 * word + __builtin_ctzll(bits));
    spectral_status status =
        parallel_for(all->ctx, count, 3, renumber_range, &(renumbering){ranges, set, numbers});
    return status ? status
                  : route_to_owners(owner, all, out->starts, out->ghost, ghosts, &out->way,
                                    &out->wanted);
}
