/* A pass has two steps. In each, a random half of the cells choose with the core's code, and the
 * ranks then exchange their borders' labels and the groups' sizes. If all chose at once, neighbours
 * on two ranks would swap their groups for ever. */
#include "mpi/moves.h"

#include "core/random.h"
#include "metrics/labels.h"

/* Passes end once fewer than this share of the cells move. */
static const double SETTLED_SHARE = 0.002;

typedef struct moving {
    const shard_level *level;
    const move_request *request;
    const partition *groups;
    int32_t *before;    /* the labels at the start of a step */
    uint8_t *unsettled; /* a neighbour has moved since the cell last chose */
    uint8_t *choosers;
} moving;

static double size_of(const cell_graph *cells, const move_request *request, int64_t index)
{
    cell_sums member = cell_at(cells, index);
    return request->by_volume ? member.volume : member.size;
}

static spectral_status measure_groups(pool *owner, const moving *work, const halo *reached,
                                      const int32_t *group, move_request *request)
{
    const cell_graph *cells = work->level->cells;
    double *sizes = pool_zeros(owner, halo_size(reached), sizeof *sizes);
    request->sizes = sizes;
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t index = 0; index < work->level->around.own; index++)
        if (group[index] >= 0)
            sizes[group[index]] += size_of(cells, request, index);
    return halo_sum(reached, sizes);
}

static void pick_choosers(const moving *work, int step)
{
    const halo *around = &work->level->around;
    uint64_t salt = work->request->seed + ((uint64_t)(step / 2) << 32);
    for (int64_t index = 0; index < around->own; index++) {
        uint64_t half = mix_bits(salt + (uint64_t)(around->first + index)) + (uint64_t)step;
        work->choosers[index] = work->unsettled[index] & half & 1;
        work->unsettled[index] &= !work->choosers[index];
    }
}

/* No cell joins a group that is smaller than itself. Two large cells on different ranks could join
 * the same small one at once, and would never part. The small one can still come to them. */
static bool may_join(const cell_graph *cells, const move_request *request, int64_t index,
                     int32_t group)
{
    return cells->graph || !request->sizes ||
           request->sizes[group] >= size_of(cells, request, index);
}

/* Adds the number of own cells that moved to `moved`. */
static spectral_status take_step(const moving *work, int step, double *moved)
{
    const halo *around = &work->level->around;
    SCOPED pool scratch = scratch_open(around->all->ctx);
    int32_t *label = work->groups->label;
    int32_t *group = pool_copy(&scratch, label, halo_size(around), sizeof *group);
    if (!group)
        return SPECTRAL_ERR_MEMORY;
    memcpy(work->before, label, (size_t)halo_size(around) * sizeof *label);
    pick_choosers(work, step);
    move_request request = *work->request;
    request.passes = 1;
    request.choosers = work->choosers;
    halo reached;
    spectral_status status =
        halo_reach(&scratch, &work->groups->ranges, group, halo_size(around), &reached);
    if (!status && request.resolution > 0)
        status = measure_groups(&scratch, work, &reached, group, &request);
    if (!status && around->own > 0)
        status = move_cells(scratch.ctx, work->level->cells, &request, group, halo_size(&reached));
    if (status)
        return status;
    for (int64_t index = 0; index < around->own; index++) {
        if (group[index] >= 0 && may_join(work->level->cells, &request, index, group[index]))
            label[index] = halo_number(&reached, group[index]);
        *moved += label[index] != work->before[index];
    }
    return halo_fill(around, label, sizeof *label);
}

static void unsettle_range(void *job, int64_t begin, int64_t end, int worker)
{
    const moving work = *(const moving *)job;
    const sparse_rows links = work.level->cells->links;
    (void)worker;
    for (int64_t index = begin; index < end; index++) {
        uint8_t unsettled = work.unsettled[index];
        for (int64_t e = links.start[index]; !unsettled && e < links.start[index + 1]; e++)
            unsettled = work.choosers[links.column[e]];
        work.unsettled[index] = unsettled;
    }
}

/* It borrows `choosers` to mark the cells that moved. */
static spectral_status unsettle_neighbors(const moving *work)
{
    const halo *around = &work->level->around;
    for (int64_t index = 0; index < halo_size(around); index++)
        work->choosers[index] = work->groups->label[index] != work->before[index];
    double nanos = 2 + (double)work->level->links / (double)around->total;
    spectral_status status =
        parallel_for(around->all->ctx, around->own, nanos, unsettle_range, (void *)work);
    memset(work->choosers + around->own, 0, (size_t)around->ghosts);
    return status;
}

spectral_status move_across(const shard_level *level, const move_request *request,
                            const partition *groups)
{
    const halo *around = &level->around;
    SCOPED pool scratch = scratch_open(around->all->ctx);
    moving work = {level,
                   request,
                   groups,
                   pool_array(&scratch, halo_size(around), sizeof(int32_t)),
                   pool_array(&scratch, around->own, 1),
                   pool_zeros(&scratch, halo_size(around), 1)};
    if (!work.before || !work.unsettled || !work.choosers)
        return SPECTRAL_ERR_MEMORY;
    memset(work.unsettled, 1, (size_t)around->own);
    double settled = request->resolution > 0 ? SETTLED_SHARE * (double)around->total : 0;
    spectral_status status = SPECTRAL_OK;
    double moved = INFINITY;
    for (int pass = 0; !status && pass < request->passes && moved > settled; pass++) {
        moved = 0;
        for (int half = 0; !status && half < 2; half++) {
            status = take_step(&work, 2 * pass + half, &moved);
            if (!status)
                status = unsettle_neighbors(&work);
        }
        if (!status)
            status = team_reduce(around->all, MPI_SUM, &moved, 1);
    }
    return status;
}

spectral_status gather_across(pool *owner, const shard_level *level, const move_request *request,
                              partition *out)
{
    *out = (partition){level->around, halo_numbers(owner, &level->around)};
    spectral_status status = out->label ? move_across(level, request, out) : SPECTRAL_ERR_MEMORY;
    return status ? status : close_gaps_across(owner, &level->around, out);
}

spectral_status gather_within(pool *owner, const shard_level *level, const move_request *request,
                              partition *out)
{
    out->label = pool_array(owner, halo_size(&level->around), sizeof *out->label);
    spectral_status status = out->label ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    if (!status && level->around.own > 0)
        status = gather_cells(owner->ctx, level->cells, request, out->label, &(int64_t){0});
    return status ? status : number_own_groups(owner, &level->around, out);
}
