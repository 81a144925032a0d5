#include "mpi/partition.h"

#include "metrics/labels.h"
#include "mpi/samples.h"

spectral_status number_own_groups(pool *owner, const halo *map, partition *groups)
{
    int64_t count = 0;
    for (int64_t index = 0; index < map->own; index++)
        count = MAX(count, groups->label[index] + 1);
    spectral_status status = halo_open(owner, map->all, count, &groups->ranges);
    if (status)
        return status;
    for (int64_t index = 0; index < map->own; index++)
        groups->label[index] += groups->label[index] < 0 ? 0 : (int32_t)groups->ranges.first;
    return halo_update(map, groups->label, sizeof *groups->label);
}

spectral_status close_gaps_across(pool *owner, const halo *map, partition *groups)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t size = halo_size(map);
    halo reached;
    spectral_status status =
        halo_add_ghosts(&scratch, &groups->ranges, groups->label, size, &reached);
    if (status)
        return status;
    int32_t *number = pool_zeros(&scratch, halo_size(&reached), sizeof *number);
    if (!number)
        return SPECTRAL_ERR_MEMORY;
    /* A group has members if another rank asks for it. */
    for (int64_t i = 0; i < reached.way.received; i++)
        number[reached.wanted[i]] = 1;
    for (int64_t index = 0; index < size; index++)
        if (groups->label[index] >= 0)
            number[groups->label[index]] = 1;
    int32_t count = 0;
    for (int64_t g = 0; g < reached.own; g++)
        number[g] = number[g] ? count++ : -1;
    status = halo_open(owner, reached.all, count, &groups->ranges);
    if (status)
        return status;
    for (int64_t g = 0; g < reached.own; g++)
        number[g] += (int32_t)groups->ranges.first;
    status = halo_update(&reached, number, sizeof *number);
    if (!status)
        labels_compose(groups->label, size, number);
    return status;
}

/* Each rank finds its own distinct pairs of labels. Those are gathered, and every rank numbers them
 * alike. */
spectral_status intersect_across(pool *owner, const halo *map, const int32_t *labels,
                                 const int32_t *others, int64_t other_bound, partition *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *pair = out->label = pool_array(owner, halo_size(map), sizeof *pair);
    int32_t *member = pool_array(&scratch, map->own, sizeof *member);
    if (!pair || !member)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    halo pairs;
    spectral_status status = labels_compact(ctx, labels, map->own, pair, &count);
    if (!status)
        status = labels_intersect(ctx, pair, map->own, &count, others, other_bound);
    if (!status)
        status = halo_open(&scratch, map->all, count, &pairs);
    if (status)
        return status;
    for (int32_t item = 0; item < map->own; item++)
        if (pair[item] >= 0)
            member[pair[item]] = item;
    int32_t *first = allgather_listed(&scratch, map->all, labels, sizeof *labels, member, count);
    if (!first)
        return SPECTRAL_ERR_MEMORY;
    int32_t *second = allgather_listed(&scratch, map->all, others, sizeof *others, member, count);
    status = second ? labels_compact(ctx, first, pairs.total, first, &count) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = labels_intersect(ctx, first, pairs.total, &count, second, other_bound);
    if (status)
        return status;
    labels_compose(pair, map->own, first + pairs.first);
    status = halo_update(map, pair, sizeof *pair);
    return status ? status : halo_open_on_root(owner, map->all, count, &out->ranges);
}

spectral_status label_groups(const halo *map, const partition *groups, const int32_t *labels,
                             int32_t *of_group)
{
    SCOPED pool scratch = scratch_open(map->all->ctx);
    int64_t count = groups->ranges.total;
    double *known = pool_zeros(&scratch, count, sizeof *known);
    if (!known)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t item = 0; item < map->own; item++)
        if (groups->label[item] >= 0)
            known[groups->label[item]] = labels[item] + 1;
    spectral_status status = team_allreduce(map->all, MPI_MAX, known, count);
    for (int64_t g = 0; g < count; g++)
        of_group[g] = (int32_t)known[g] - 1;
    return status;
}

double *count_labels_across(pool *owner, const halo *map, const int32_t *labels, int64_t bound)
{
    double *sizes = pool_zeros(owner, bound, sizeof *sizes);
    if (!sizes)
        return NULL;
    for (int64_t item = 0; item < map->own; item++)
        if (labels[item] >= 0)
            sizes[labels[item]]++;
    return team_allreduce(map->all, MPI_SUM, sizes, bound) ? NULL : sizes;
}

static int64_t next_unused(const double *sizes, int64_t label, int64_t bound)
{
    while (label < bound && sizes[label] > 0)
        label++;
    return label;
}

/* The ranks take turns to fill the unused labels. Usually the first rank is enough. */
spectral_status fill_up_across(const halo *map, int32_t *labels, int64_t wanted)
{
    for (int turn = 0; turn < map->all->size; turn++) {
        SCOPED pool scratch = scratch_open(map->all->ctx);
        double *sizes = count_labels_across(&scratch, map, labels, wanted);
        if (!sizes)
            return SPECTRAL_ERR_MEMORY;
        int64_t unused = next_unused(sizes, 0, wanted);
        if (unused == wanted)
            break;
        int64_t own = turn == map->all->rank ? map->own : 0;
        for (int64_t item = 0; item < own && unused < wanted; item++) {
            if (labels[item] < 0 || sizes[labels[item]] < 2)
                continue;
            sizes[labels[item]]--;
            labels[item] = (int32_t)unused;
            unused = next_unused(sizes, unused + 1, wanted);
        }
    }
    return SPECTRAL_OK;
}

spectral_status restore_lost_across(const halo *map, int32_t *labels, const int32_t *before,
                                    int64_t bound)
{
    spectral_status status = SPECTRAL_OK;
    for (double restored = 1; !status && restored > 0;) {
        SCOPED pool scratch = scratch_open(map->all->ctx);
        const double *sizes = count_labels_across(&scratch, map, labels, bound);
        if (!sizes)
            return SPECTRAL_ERR_MEMORY;
        restored = 0;
        for (int64_t item = 0; item < map->own; item++)
            if (before[item] >= 0 && sizes[before[item]] == 0) {
                labels[item] = before[item];
                restored++;
            }
        status = team_allreduce(map->all, MPI_SUM, &restored, 1);
    }
    return status;
}
