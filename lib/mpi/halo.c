#include "mpi/halo.h"

#include "metrics/labels.h"

spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out)
{
    int64_t ranks = 1;
    int64_t *starts = team_allgather(owner, all, &own, &ranks, sizeof own);
    starts = starts ? pool_resize(owner, starts, ranks + 1, sizeof own) : NULL;
    if (!starts)
        return SPECTRAL_ERR_MEMORY;
    int64_t total = counts_to_starts(starts, ranks);
    if (total > INT32_MAX)
        return fail(all->ctx, SPECTRAL_ERR_LIMIT,
                    "%" PRId64 " rows or vertices in all are past the limit of %d, which a 32-bit "
                    "PetscInt sets",
                    total, INT32_MAX);
    *out = (halo){all, starts[all->rank], own, 0, total, .starts = starts};
    return SPECTRAL_OK;
}

spectral_status halo_open_on_root(pool *owner, team *all, int64_t total, halo *out)
{
    return halo_open(owner, all, all->rank == 0 ? total : 0, out);
}

/* A bitmap over all vertices finds the ghosts and their order without sorting. */
typedef struct ghost_bits {
    uint64_t *bits;
    int32_t *before; /* how many bits are set in the earlier words */
} ghost_bits;

typedef struct renumbering {
    const halo *map;
    ghost_bits set;
    int32_t *numbers;
} renumbering;

static void renumber_range(void *job, int64_t begin, int64_t end, int worker)
{
    const renumbering work = *(const renumbering *)job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int32_t number = work.numbers[i];
        if (number < 0)
            continue;
        if (halo_owns(work.map, number)) {
            work.numbers[i] -= (int32_t)work.map->first;
            continue;
        }
        uint64_t lower = work.set.bits[number / 64] & ((UINT64_C(1) << number % 64) - 1);
        work.numbers[i] =
            (int32_t)work.map->own + work.set.before[number / 64] + __builtin_popcountll(lower);
    }
}

spectral_status halo_add_ghosts(pool *owner, const halo *ranges, int32_t *numbers, int64_t count,
                                halo *out)
{
    team *all = ranges->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t words = divide_up(ranges->total, 64);
    ghost_bits set = {pool_zeros(&scratch, words, sizeof *set.bits),
                      pool_array(&scratch, words, sizeof *set.before)};
    *out = *ranges;
    out->starts = pool_copy(owner, ranges->starts, all->size + 1, sizeof *ranges->starts);
    if (!set.bits || !set.before || !out->starts)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        if (numbers[i] >= 0 && !halo_owns(ranges, numbers[i]))
            set.bits[numbers[i] / 64] |= UINT64_C(1) << numbers[i] % 64;
    int32_t ghosts = 0;
    for (int64_t word = 0; word < words; word++) {
        set.before[word] = ghosts;
        ghosts += __builtin_popcountll(set.bits[word]);
    }
    out->ghosts = ghosts;
    out->ghost = pool_array(owner, ghosts, sizeof *out->ghost);
    if (!out->ghost)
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

int32_t *halo_global_indices(pool *owner, const halo *map)
{
    int32_t *number = pool_array(owner, halo_size(map), sizeof *number);
    for (int64_t item = 0; number && item < halo_size(map); item++)
        number[item] = halo_global_index(map, item);
    return number;
}

spectral_status halo_update(const halo *map, void *values, int64_t size)
{
    return route_answer(&map->way, values, map->wanted, size, (char *)values + map->own * size);
}

void *halo_extend(pool *owner, const halo *map, const void *values, int64_t size)
{
    void *extended = pool_array(owner, halo_size(map), size);
    if (!extended)
        return NULL;
    memcpy(extended, values, (size_t)(map->own * size));
    spectral_status status = halo_update(map, extended, size);
    if (status)
        team_agree(map->all, status, STEP_END); /* Records the cause, which NULL cannot carry. */
    return status ? NULL : extended;
}

spectral_status halo_sum(const halo *map, double *values)
{
    SCOPED pool scratch = scratch_open(map->all->ctx);
    const double *parts = route_send_runs(&scratch, &map->way, values + map->own, sizeof *values);
    if (!parts)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < map->way.received; i++)
        values[map->wanted[i]] += parts[i];
    return halo_update(map, values, sizeof *values);
}

spectral_status halo_compose(const halo *ranges, int32_t *labels, int64_t count,
                             const int32_t *next)
{
    SCOPED pool scratch = scratch_open(ranges->all->ctx);
    halo reached;
    spectral_status status = halo_add_ghosts(&scratch, ranges, labels, count, &reached);
    if (status)
        return status;
    const int32_t *extended = halo_extend(&scratch, &reached, next, sizeof *next);
    if (!extended)
        return SPECTRAL_ERR_MEMORY;
    labels_compose(labels, count, extended);
    return SPECTRAL_OK;
}

spectral_status halo_allgather_rows(pool *owner, const halo *map, const sparse_rows *own,
                                    sparse_rows *out)
{
    team *all = map->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t entries = own->start[map->own];
    int64_t *lengths = pool_array(&scratch, map->own, sizeof *lengths);
    int32_t *column = pool_array(&scratch, entries, sizeof *column);
    if (!lengths || !column)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < map->own; row++)
        lengths[row] = own->start[row + 1] - own->start[row];
    for (int64_t e = 0; e < entries; e++)
        column[e] = halo_global_index(map, own->column[e]);
    int64_t *start = team_allgather(owner, all, lengths, &(int64_t){map->own}, sizeof *start);
    start = start ? pool_resize(owner, start, map->total + 1, sizeof *start) : NULL;
    if (!start)
        return SPECTRAL_ERR_MEMORY;
    counts_to_starts(start, map->total);
    *out = (sparse_rows){map->total, start, .type = own->type};
    out->column = team_allgather(owner, all, column, &(int64_t){entries}, sizeof *column);
    if (out->column && own->values)
        out->values = team_allgather(owner, all, own->values, &entries, type_size(own->type));
    return out->column && (out->values || !own->values) ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
