/* The cells of a mesh: local moving at a resolution that keeps them small, level upon level. */
#include "hierarchy/cells.h"

#include "hierarchy/moves.h"
#include "hierarchy/tree.h"
#include "metrics/labels.h"

enum { PASSES = 3 };
/* Contraction goes on while there are more cells or links than merging can afford. */
enum { FEW_CELLS = 4000, VERTICES_A_CELL = 100, FEW_LINKS = 200000 };
/* The first cells cannot outgrow this many vertices; each level multiplies that. */
static const double FIRST_SIZE = 60;
static const double GROWTH = 6;
static const double LEAST_NECK = 0.1;

spectral_status grouping_of_cells(spectral_context *ctx, const cell_graph *cells,
                                  const int32_t *cell, int64_t items, grouping **out)
{
    OWNED grouping *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->cells = handle_hold(&made->handle, cells);
    made->items = items;
    made->cell = pool_copy(&made->handle.pool, cell, items, sizeof *cell);
    made->group = pool_array(&made->handle.pool, cells->count, sizeof *made->group);
    if (!made->cell || !made->group)
        return SPECTRAL_ERR_MEMORY;
    for (made->groups = 0; made->groups < cells->count; made->groups++)
        made->group[made->groups] = (int32_t)made->groups;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}

spectral_status grouping_create(spectral_context *ctx, const cell_graph *level, const int32_t *cell,
                                int64_t count, grouping **out)
{
    OWNED cell_graph *cells = NULL;
    spectral_status status = contract_cells(ctx, level, cell, count, &cells);
    return status ? status : grouping_of_cells(ctx, cells, cell, level->count, out);
}

bool cells_are_too_many(const graph_traits *traits, int64_t count, int64_t links)
{
    double affordable = MAX(FEW_CELLS, traits->vertices / VERTICES_A_CELL);
    return (double)count > affordable || links > FEW_LINKS;
}

static bool is_too_fine(const cell_graph *level)
{
    return level->graph || cells_are_too_many(&level->traits, level->count, link_count(level));
}

move_request mesh_cell_moves(int depth, uint64_t seed)
{
    return (move_request){1 / FIRST_SIZE / pow(GROWTH, depth), .passes = PASSES,
                          .least_neck = LEAST_NECK, .seed = seed};
}

spectral_status group_mesh(spectral_context *ctx, const cell_graph *level, int64_t fewest,
                           uint64_t seed, grouping **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED cell_graph *current = handle_retain(level);
    int32_t *cell = pool_array(&scratch, level->count, sizeof *cell);
    int32_t *next = pool_array(&scratch, level->count, sizeof *next);
    if (!cell || !next)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t item = 0; item < level->count; item++)
        cell[item] = item;
    move_request request = mesh_cell_moves(0, seed);
    while (is_too_fine(current) && request.resolution * level->traits.vertices > 1 / FIRST_SIZE) {
        int64_t count = 0;
        spectral_status status = gather_cells(ctx, current, &request, next, &count);
        if (status)
            return status;
        if (count < fewest)
            break;
        OWNED cell_graph *coarser = NULL;
        status = contract_cells(ctx, current, next, count, &coarser);
        if (status)
            return status;
        labels_compose(cell, level->count, next);
        SWAP(current, coarser);
        request.resolution /= GROWTH;
    }
    OWNED grouping *made = NULL;
    spectral_status status = grouping_of_cells(ctx, current, cell, level->count, &made);
    if (!status)
        status = merge_weak_borders(ctx, current, made->group, &made->groups);
    if (!status)
        *out = handle_retain(made);
    return status;
}
