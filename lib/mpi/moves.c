/* A pass has two steps. In each, a random half of the cells choose a group with move_cells(), and
 * the ranks then exchange the ghosts' labels and the groups' sizes. If all cells chose at once,
 * neighbours on two ranks could swap their groups for ever. */
#include "mpi/moves.h"

#include "core/random.h"
#include "metrics/labels.h"

/* Passes end once fewer than this share of the cells move. */
static const double SETTLED_SHARE = 0.002;

typedef struct moving {
    const shard_level *level;
    const move_request *request;
    const partition *groups;
    int32_t *before; /* the labels at the start of a step */
    uint8_t *active; /* a neighbour has moved since the cell last chose */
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
    for (int64_t index = 0; index < work->level->map.own; index++)
        if (group[index] >= 0)
            sizes[group[index]] += size_of(cells, request, index);
    return halo_sum(reached, sizes);
}

static void pick_choosers(const moving *work, int step)
{
    const halo *map = &work->level->map;
    uint64_t salt = work->request->seed + ((uint64_t)(step / 2) << 32);
    for (int64_t index = 0; index < map->own; index++) {
        uint64_t half = mix_bits(salt + (uint64_t)(map->first + index)) + (uint64_t)step;
        work->choosers[index] = work->active[index] & half & 1;
        work->active[index] &= !work->choosers[index];
    }
}

/* A cell may not join a group that is smaller than itself. Otherwise two large cells on different
 * ranks could join the same small group at once, and would never separate. The small group's
 * members can still move to them. */
static bool may_join(const cell_graph *cells, const move_request *request, int64_t index,
                     int32_t group)
{
    return cells->graph || !request->sizes ||
           request->sizes[group] >= size_of(cells, request, index);
}

/* Adds the number of own cells that moved to `moved`. */
static spectral_status take_step(const moving *work, int step, double *moved)
{
    const halo *map = &work->level->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    int32_t *label = work->groups->label;
    int32_t *group = pool_copy(&scratch, label, halo_size(map), sizeof *group);
    if (!group)
        return SPECTRAL_ERR_MEMORY;
    memcpy(work->before, label, (size_t)halo_size(map) * sizeof *label);
    pick_choosers(work, step);
    move_request request = *work->request;
    request.passes = 1;
    request.choosers = work->choosers;
    halo reached;
    spectral_status status =
        halo_add_ghosts(&scratch, &work->groups->ranges, group, halo_size(map), &reached);
    if (!status && request.resolution > 0)
        status = measure_groups(&scratch, work, &reached, group, &request);
    if (!status && map->own > 0)
        status = move_cells(scratch.ctx, work->level->cells, &request, group, halo_size(&reached));
    if (status)
        return status;
    for (int64_t index = 0; index < map->own; index++) {
        if (group[index] >= 0 && may_join(work->level->cells, &request, index, group[index]))
            label[index] = halo_global_index(&reached, group[index]);
        *moved += label[index] != work->before[index];
    }
    return halo_update(map, label, sizeof *label);
}

static void activate_range(void *job, int64_t begin, int64_t end, int worker)
{
    const moving work = *(const moving *)job;
    const sparse_rows links = work.level->cells->links;
    (void)worker;
    for (int64_t index = begin; index < end; index++) {
        uint8_t active = work.active[index];
        for (int64_t e = links.start[index]; !active && e < links.start[index + 1]; e++)
            active = work.choosers[links.column[e]];
        work.active[index] = active;
    }
}

/* Marks the neighbours of the cells that moved. It uses `choosers` as a buffer. */
static spectral_status activate_neighbors(const moving *work)
{
    const halo *map = &work->level->map;
    for (int64_t index = 0; index < halo_size(map); index++)
        work->choosers[index] = work->groups->label[index] != work->before[index];
    double nanos = 2 + (double)work->level->links / (double)map->total;
    spectral_status status =
        parallel_for(map->all->ctx, map->own, nanos, activate_range, (void *)work);
    memset(work->choosers + map->own, 0, (size_t)map->ghosts);
    return status;
}

spectral_status move_across(const shard_level *level, const move_request *request,
                            const partition *groups)
{
    const halo *map = &level->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    moving work = {level,
                   request,
                   groups,
                   pool_array(&scratch, halo_size(map), sizeof(int32_t)),
                   pool_array(&scratch, map->own, 1),
                   pool_zeros(&scratch, halo_size(map), 1)};
    if (!work.before || !work.active || !work.choosers)
        return SPECTRAL_ERR_MEMORY;
    memset(work.active, 1, (size_t)map->own);
    double settled = request->resolution > 0 ? SETTLED_SHARE * (double)map->total : 0;
    spectral_status status = SPECTRAL_OK;
    double moved = INFINITY;
    for (int pass = 0; !status && pass < request->passes && moved > settled; pass++) {
        moved = 0;
        for (int half = 0; !status && half < 2; half++) {
            status = take_step(&work, 2 * pass + half, &moved);
            if (!status)
                status = activate_neighbors(&work);
        }
        if (!status)
            status = team_allreduce(map->all, MPI_SUM, &moved, 1);
    }
    return status;
}

spectral_status gather_across(pool *owner, const shard_level *level, const move_request *request,
                              partition *out)
{
    *out = (partition){level->map, halo_global_indices(owner, &level->map)};
    spectral_status status = out->label ? move_across(level, request, out) : SPECTRAL_ERR_MEMORY;
    return status ? status : close_gaps_across(owner, &level->map, out);
}

spectral_status gather_within(pool *owner, const shard_level *level, const move_request *request,
                              partition *out)
{
    out->label = pool_array(owner, halo_size(&level->map), sizeof *out->label);
    spectral_status status = out->label ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    if (!status && level->map.own > 0)
        status = gather_cells(owner->ctx, level->cells, request, out->label, &(int64_t){0});
    return status ? status : number_own_groups(owner, &level->map, out);
}
