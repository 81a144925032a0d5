/* A batch of queries that each scan a few cells. A cell is read once for all that visit it. */
#ifndef NEIGHBORS_CELL_BATCH_H
#define NEIGHBORS_CELL_BATCH_H

#include "core/core.h"
#include "kernels/cell_scan.h"

/* A key's tag is the number of the visit, and the slot within its cell. */
enum { MOST_VISITS = 16, MOST_SLOTS = (1 << TAG_BITS) / MOST_VISITS };

/* Items that are numbered cell by cell, and packed as floats or as codes. A scan sees only the
 * first MOST_SLOTS of a cell. */
typedef struct packed_cells {
    int64_t count;
    int64_t *first_item;  /* for each cell, and one more */
    int64_t *first_panel; /* likewise */
    int64_t panel_bytes;
    char *panels;
    const float **origins; /* for each cell of codes; NULL for floats */
} packed_cells;

static inline int64_t cell_size(const packed_cells *cells, int64_t cell)
{
    return cells->first_item[cell + 1] - cells->first_item[cell];
}

static inline void *cell_panel(const packed_cells *cells, int64_t cell, int64_t panel)
{
    return cells->panels + (cells->first_panel[cell] + panel) * cells->panel_bytes;
}

/* Allocates the panels of cells whose count and items are set. */
spectral_status packed_cells_allocate(pool *owner, int64_t panel_slots, int64_t panel_bytes,
                                      packed_cells *cells);

/* Up to MOST_VISITS cells, which differ. */
typedef struct cell_choice {
    int32_t count;
    int32_t cell[MOST_VISITS];
} cell_choice;

/* One worker's memory. The caller sets the first `count` rows and choices. */
typedef struct cell_batch {
    const cell_scan_kernels *kernels;
    int64_t width;
    int64_t count;
    float *rows;
    cell_choice *choices;
    int32_t *keys;
    int32_t *last_visit;    /* for each cell; -1 between scans */
    int32_t *earlier_visit; /* for each visit: the one before it to the same cell, or -1 */
    cell_visit *visits;
} cell_batch;

static inline float *batch_row(const cell_batch *batch, int64_t query)
{
    return batch->rows + query * padded_width(batch->width);
}

/* A batch for each worker, with room for `capacity` queries. NULL is SPECTRAL_ERR_MEMORY. */
cell_batch *batches_allocate(pool *owner, int64_t capacity, int64_t width, int64_t most_cells);

void batch_scan(const cell_batch *batch, const packed_cells *cells);

/* After a scan, writes up to `wanted` of a query's nearest items in order, and returns how many. */
int32_t batch_nearest(const cell_batch *batch, const packed_cells *cells, int64_t query,
                      int64_t wanted, int32_t *items);

#endif
