/* An inverted file of small cells, whose points are held in 8 bits a value. */
#ifndef NEIGHBORS_QUANTIZED_INDEX_H
#define NEIGHBORS_QUANTIZED_INDEX_H

#include "neighbors/cell_batch.h"
#include "neighbors/space.h"

typedef struct quantized_index {
    handle handle;
    const metric_space *space;
    const spectral_matrix *projected; /* NULL where rows are taken whole */
    int64_t width;
    int64_t batch_rows;
    cell_batch *batches; /* for each worker */

    spectral_matrix *centers;
    cell_choice *nearest_centers; /* for each row */
    int64_t *first_cell; /* for each centre, and one more: one with too many rows has several */
    packed_cells cells;
    int32_t *members; /* the row of each item; near cells tend to follow each other */
} quantized_index;

/* `projected` is NULL, or the points along their principal directions. The space needs its centre.
 */
spectral_status quantized_index_build(const metric_space *space, const spectral_matrix *projected,
                                      uint64_t seed, quantized_index **out);

/* A worker's batch, filled with `count` listed rows as the index sees them. */
cell_batch *load_batch(const quantized_index *index, int worker, const int32_t *rows,
                       int64_t count);

/* The cost of comparing a row with one point's code. */
static inline double code_nanos(int64_t width)
{
    return 0.15 + (double)width / 180;
}

enum { MEAN_CELL = 256 };

#endif
