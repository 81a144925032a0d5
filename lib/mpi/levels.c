/* Each rank contracts its own rows with contract_cells(), which gives it a part of each group that
 * it has members of. If any group spans several ranks, the parts are sent to the groups' owners and
 * contracted once more. */
#include "mpi/levels.h"

#include "metrics/labels.h"
#include "mpi/samples.h"

spectral_status level_of_vertices(const shard *part, graph_kind kind, shard_level **out)
{
    spectral_context *ctx = part->map.all->ctx;
    OWNED cell_graph *cells = NULL;
    OWNED shard_level *level = handle_create(ctx, sizeof *level);
    spectral_status status =
        level ? cells_of_vertices(ctx, part->ghosted, kind, &cells) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    cells->traits.vertices = (double)part->map.total;
    cells->traits.mean_mass = part->own->total_mass / cells->traits.vertices;
    cells->traits.entries = part->entries;
    cells->traits.columns = part->points ? part->points->columns : 0;
    handle_hold(&level->handle, part);
    level->map = part->map;
    level->cells = handle_hold(&level->handle, cells);
    level->links = part->entries;
    *out = handle_retain(level);
    return SPECTRAL_OK;
}

/* Recomputes the parts' sums from the owned members alone. The ghosts were counted in, but their
 * owners count them too. */
static void sum_own_members(const shard_level *level, const int32_t *group, cell_graph *parts)
{
    for (int64_t g = 0; g < parts->count; g++) {
        cell_sums *sum = &parts->cells[g];
        *sum = (cell_sums){.inner = sum->inner, sum->width};
    }
    for (int64_t index = 0; index < level->map.own; index++) {
        cell_sums member = cell_at(level->cells, index);
        member.inner = 0;
        if (group[index] >= 0)
            cell_add(&parts->cells[group[index]], &member);
    }
}

/* `reached` numbers the parts. `crosses` says whether any rank has members of a group that another
 * rank owns. */
static spectral_status contract_own_rows(pool *owner, const shard_level *level,
                                         const partition *groups, halo *reached, bool *crosses,
                                         cell_graph **out)
{
    team *all = level->map.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t size = halo_size(&level->map);
    int32_t *group = pool_copy(&scratch, groups->label, size, sizeof *group);
    spectral_status status =
        group ? halo_add_ghosts(owner, &groups->ranges, group, size, reached) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = contract_cells(all->ctx, level->cells, group, halo_size(reached), out);
    if (status)
        return status;
    double foreign = 0;
    for (int64_t index = 0; index < level->map.own; index++)
        foreign += group[index] >= reached->own;
    status = team_allreduce(all, MPI_SUM, &foreign, 1);
    *crosses = foreign > 0;
    if (*crosses)
        sum_own_members(level, group, *out);
    return status;
}

static void *send_and_drop(pool *owner, const route *way, const void *items, int64_t size)
{
    void *arrived = route_send_runs(owner, way, items, size);
    pool_drop(items);
    return arrived;
}

/* Sends the links of the rows that go along `way`. Columns become global indices. */
static spectral_status send_links(const halo *reached, const route *way, const cell_graph *parts,
                                  cell_graph *got)
{
    SCOPED pool scratch = scratch_open(way->all->ctx);
    pool *owner = &got->handle.pool;
    route links;
    spectral_status status = route_entries(&scratch, way, parts->links.start, &links);
    if (status)
        return status;
    int32_t *column = (int32_t *)parts->links.column;
    for (int64_t e = 0; e < link_count(parts); e++)
        column[e] = halo_global_index(reached, column[e]);
    got->links.type = SPECTRAL_FLOAT64;
    got->links.column = send_and_drop(owner, &links, column, sizeof *column);
    if (!got->links.column)
        return SPECTRAL_ERR_MEMORY;
    got->links.values = send_and_drop(owner, &links, parts->links.values, sizeof(double));
    if (!got->links.values)
        return SPECTRAL_ERR_MEMORY;
    got->edges = send_and_drop(owner, &links, parts->edges, sizeof(float));
    if (!got->edges)
        return SPECTRAL_ERR_MEMORY;
    got->spacing = parts->traits.dimension > 0
                       ? send_and_drop(owner, &links, parts->spacing, sizeof(float))
                       : pool_zeros(owner, links.received, sizeof(float));
    return got->spacing ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* Sends each part to its group's owner, and frees the links of `parts`. `got` gets a cell for each
 * part that arrives, with lengths still in `links.start`, and `group` gets each one's group. */
static spectral_status send_parts(const halo *reached, const cell_graph *parts, cell_graph *got,
                                  int32_t **group)
{
    team *all = reached->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    pool *owner = &got->handle.pool;
    const int32_t *numbers = halo_global_indices(&scratch, reached);
    int64_t *lengths = pool_array(&scratch, parts->count, sizeof *lengths);
    if (!numbers || !lengths)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t g = 0; g < parts->count; g++)
        lengths[g] = parts->links.start[g + 1] - parts->links.start[g];
    route way;
    spectral_status status =
        route_to_owners(owner, all, reached->starts, numbers, parts->count, &way, group);
    if (status)
        return status;
    got->traits = parts->traits;
    got->count = way.received;
    got->cells = route_send(owner, &way, parts->cells, NULL, sizeof(cell_sums), sizeof(cell_sums));
    if (!got->cells)
        return SPECTRAL_ERR_MEMORY;
    got->links.start = route_send(owner, &way, lengths, NULL, sizeof *lengths, sizeof *lengths);
    return got->links.start ? send_links(reached, &way, parts, got) : SPECTRAL_ERR_MEMORY;
}

/* Contracts the parts that arrive into their groups. For that, an empty cell for each group is
 * appended, and the parts' links point to those. */
static spectral_status merge_parts(const halo *reached, const cell_graph *parts, shard_level *made,
                                   cell_graph **out)
{
    spectral_context *ctx = reached->all->ctx;
    OWNED cell_graph *got = handle_create(ctx, sizeof *got);
    int32_t *group = NULL;
    spectral_status status = got ? send_parts(reached, parts, got, &group) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    int64_t arrived = got->count;
    int64_t entries = 0;
    for (int64_t index = 0; index < arrived; index++)
        entries += got->links.start[index];
    int32_t *column = (int32_t *)got->links.column;
    status = halo_add_ghosts(&made->handle.pool, reached, column, entries, &made->map);
    if (status)
        return status;

    pool *owner = &got->handle.pool;
    int64_t count = got->count = arrived + halo_size(&made->map);
    int64_t *start = pool_resize(owner, (void *)got->links.start, count + 1, sizeof *start);
    got->cells = pool_resize(owner, got->cells, count, sizeof *got->cells);
    group = pool_resize(owner, group, count, sizeof *group);
    if (!start || !got->cells || !group)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t index = arrived; index < count; index++) {
        start[index] = 0;
        got->cells[index] = (cell_sums){0};
        group[index] = (int32_t)(index - arrived);
    }
    counts_to_starts(start, count);
    got->links.rows = count;
    got->links.start = start;
    for (int64_t e = 0; e < entries; e++)
        column[e] += (int32_t)arrived;
    return contract_cells(ctx, got, group, count - arrived, out);
}

static spectral_status finish_level(shard_level *level)
{
    const halo *map = &level->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    cell_sums *cells = level->cells->cells;
    double(*sizes)[2] = pool_array(&scratch, halo_size(map), sizeof *sizes);
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t index = 0; index < map->own; index++) {
        sizes[index][0] = cells[index].size;
        sizes[index][1] = cells[index].volume;
    }
    spectral_status status = halo_update(map, sizes, sizeof *sizes);
    if (status)
        return status;
    for (int64_t index = map->own; index < halo_size(map); index++)
        cells[index] = (cell_sums){sizes[index][0], .volume = sizes[index][1]};
    double links = (double)link_count(level->cells);
    status = team_allreduce(map->all, MPI_SUM, &links, 1);
    level->links = (int64_t)links;
    return status;
}

spectral_status level_contract(const shard_level *level, const partition *groups, shard_level **out)
{
    spectral_context *ctx = level->map.all->ctx;
    OWNED cell_graph *parts = NULL;
    OWNED cell_graph *merged = NULL;
    OWNED shard_level *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    bool crosses = false;
    spectral_status status =
        contract_own_rows(&made->handle.pool, level, groups, &made->map, &crosses, &parts);
    halo reached = made->map;
    if (!status && crosses)
        status = merge_parts(&reached, parts, made, &merged);
    if (status)
        return status;
    made->cells = handle_hold(&made->handle, crosses ? merged : parts);
    status = finish_level(made);
    if (!status)
        *out = handle_retain(made);
    return status;
}

spectral_status level_allgather(const shard_level *level, cell_graph **out)
{
    team *all = level->map.all;
    const cell_graph *cells = level->cells;
    OWNED cell_graph *whole = handle_create(all->ctx, sizeof *whole);
    if (!whole)
        return SPECTRAL_ERR_MEMORY;
    pool *owner = &whole->handle.pool;
    spectral_status status = halo_allgather_rows(owner, &level->map, &cells->links, &whole->links);
    if (status)
        return status;
    whole->traits = cells->traits;
    whole->count = level->map.own;
    whole->cells = team_allgather(owner, all, cells->cells, &whole->count, sizeof *cells->cells);
    if (!whole->cells)
        return SPECTRAL_ERR_MEMORY;
    whole->edges =
        team_allgather(owner, all, cells->edges, &(int64_t){link_count(cells)}, sizeof(float));
    if (!whole->edges)
        return SPECTRAL_ERR_MEMORY;
    whole->spacing =
        team_allgather(owner, all, cells->spacing, &(int64_t){link_count(cells)}, sizeof(float));
    if (!whole->spacing)
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(whole);
    return SPECTRAL_OK;
}

spectral_status level_allgather_groups(const shard_level *level, const partition *groups,
                                       cell_graph **out)
{
    OWNED shard_level *coarser = NULL;
    spectral_status status = level_contract(level, groups, &coarser);
    return status ? status : level_allgather(coarser, out);
}

spectral_status attach_sample(const shard *part, const int32_t *cell, cell_graph *joined)
{
    if (!part->sample)
        return SPECTRAL_OK;
    joined->sample = handle_hold(&joined->handle, part->sample);
    joined->sample_cell = allgather_listed(&joined->handle.pool, part->map.all, cell, sizeof *cell,
                                           part->sampled, part->sampled_count);
    return joined->sample_cell ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status allgather_components(const shard *part, const shard_level *vertices,
                                     cell_graph **out)
{
    team *all = part->map.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED cell_graph *cells = NULL;
    partition components = {.label = (int32_t *)part->own->component};
    spectral_status status =
        halo_open_on_root(&scratch, all, part->own->component_count, &components.ranges);
    if (!status)
        status = level_allgather_groups(vertices, &components, &cells);
    if (!status)
        status = attach_sample(part, components.label, cells);
    if (!status)
        *out = handle_retain(cells);
    return status;
}
