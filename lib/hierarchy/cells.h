/* Cutting a graph into cells, and finding the groups of cells whose borders are real. */
#ifndef HIERARCHY_CELLS_H
#define HIERARCHY_CELLS_H

#include "hierarchy/moves.h"

typedef struct grouping {
    handle handle;
    const cell_graph *cells;
    int64_t items;
    int32_t *cell;  /* each item's, or -1 for a stray. The items are the finer level's cells. */
    int32_t *group; /* each cell's; no group is empty */
    int64_t groups;
} grouping;

/* Contracts `level` by `cell`, which is copied. Each cell is a group of its own. */
spectral_status grouping_create(spectral_context *ctx, const cell_graph *level, const int32_t *cell,
                                int64_t count, grouping **out);

/* The same around cells that are contracted already. */
spectral_status grouping_of_cells(spectral_context *ctx, const cell_graph *cells,
                                  const int32_t *cell, int64_t items, grouping **out);

/* Each finds cells and groups on a level of its kind of graph. There are at least `fewest` cells,
 * or as many as the level has. */
spectral_status group_mesh(spectral_context *ctx, const cell_graph *level, int64_t fewest,
                           uint64_t seed, grouping **out);
spectral_status group_network(spectral_context *ctx, const cell_graph *level, int64_t fewest,
                              uint64_t seed, grouping **out);
spectral_status group_documents(spectral_context *ctx, const cell_graph *vertices, int64_t fewest,
                                uint64_t seed, grouping **out);

/* Steps of group_mesh(): the moves that make the cells of each level, from 0 on, and whether a
 * level needs another. */
move_request mesh_cell_moves(int depth, uint64_t seed);
bool cells_are_too_many(const graph_traits *traits, int64_t count, int64_t links);

#endif
