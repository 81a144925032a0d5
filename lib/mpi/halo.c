#include "mpi/halo.h"

#include "metrics/labels.h"

spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out)
{
    int64_t ranks = 1;
    int64_t *starts = team_join(owner, all, &own, &ranks, sizeof own);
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

spectral_status halo_open_few(pool *owner, team *all, int64_t total, halo *out)
{
    return halo_open(owner, all, all->rank == 0 ? total : 0, out);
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
        if (number < 0)
            continue;
        if (halo_owns(work.around, number)) {
            work.numbers[i] -= (int32_t)work.around->first;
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

int32_t *halo_numbers(pool *owner, const halo *around)
{
    int32_t *number = pool_array(owner, halo_size(around), sizeof *number);
    for (int64_t item = 0; number && item < halo_size(around); item++)
        number[item] = halo_number(around, item);
    return number;
}

spectral_status halo_fill(const halo *around, void *values, int64_t size)
{
    return route_answer(&around->way, values, around->wanted, size,
                        (char *)values + around->own * size);
}

void *halo_extend(pool *owner, const halo *around, const void *values, int64_t size)
{
    void *extended = pool_array(owner, halo_size(around), size);
    if (!extended)
        return NULL;
    memcpy(extended, values, (size_t)(around->own * size));
    spectral_status status = halo_fill(around, extended, size);
    if (status)
        team_vote(around->all, status, STEP_END); /* NULL would lose the cause */
    return status ? NULL : extended;
}

spectral_status halo_sum(const halo *around, double *values)
{
    SCOPED pool scratch = scratch_open(around->all->ctx);
    const double *parts =
        route_send_runs(&scratch, &around->way, values + around->own, sizeof *values);
    if (!parts)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < around->way.received; i++)
        values[around->wanted[i]] += parts[i];
    return halo_fill(around, values, sizeof *values);
}

spectral_status halo_compose(const halo *ranges, int32_t *labels, int64_t count,
                             const int32_t *next)
{
    SCOPED pool scratch = scratch_open(ranges->all->ctx);
    halo reached;
    spectral_status status = halo_reach(&scratch, ranges, labels, count, &reached);
    if (status)
        return status;
    const int32_t *extended = halo_extend(&scratch, &reached, next, sizeof *next);
    if (!extended)
        return SPECTRAL_ERR_MEMORY;
    labels_compose(labels, count, extended);
    return SPECTRAL_OK;
}

spectral_status halo_join_rows(pool *owner, const halo *around, const sparse_rows *own,
                               sparse_rows *out)
{
    team *all = around->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t entries = own->start[around->own];
    int64_t *lengths = pool_array(&scratch, around->own, sizeof *lengths);
    int32_t *column = pool_array(&scratch, entries, sizeof *column);
    if (!lengths || !column)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < around->own; row++)
        lengths[row] = own->start[row + 1] - own->start[row];
    for (int64_t e = 0; e < entries; e++)
        column[e] = halo_number(around, own->column[e]);
    int64_t *start = team_join(owner, all, lengths, &(int64_t){around->own}, sizeof *start);
    start = start ? pool_resize(owner, start, around->total + 1, sizeof *start) : NULL;
    if (!start)
        return SPECTRAL_ERR_MEMORY;
    counts_to_starts(start, around->total);
    *out = (sparse_rows){around->total, start, .type = own->type};
    out->column = team_join(owner, all, column, &(int64_t){entries}, sizeof *column);
    if (out->column && own->values)
        out->values = team_join(owner, all, own->values, &entries, type_size(own->type));
    return out->column && (out->values || !own->values) ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}
