#include "neighbors/cell_batch.h"

spectral_status packed_cells_allocate(pool *owner, int64_t panel_slots, int64_t panel_bytes,
                                      packed_cells *cells)
{
    cells->first_panel = pool_array(owner, cells->count + 1, sizeof *cells->first_panel);
    if (!cells->first_panel)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t cell = 0; cell < cells->count; cell++)
        cells->first_panel[cell] = divide_up(cell_size(cells, cell), panel_slots);
    cells->panel_bytes = panel_bytes;
    cells->panels =
        pool_array(owner, counts_to_starts(cells->first_panel, cells->count), panel_bytes);
    return cells->panels ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

cell_batch *batches_allocate(pool *owner, int64_t capacity, int64_t width, int64_t most_cells)
{
    int64_t workers = parallel_workers(owner->ctx);
    int64_t queries = workers * capacity;
    cell_batch *batches = pool_array(owner, workers, sizeof *batches);
    float *rows = pool_zeros(owner, queries * padded_width(width), sizeof *rows);
    cell_choice *choices = pool_array(owner, queries, sizeof *choices);
    int32_t *keys = pool_array(owner, queries * KEPT_KEYS, sizeof *keys);
    int32_t *last = pool_array(owner, workers * most_cells, sizeof *last);
    int32_t *earlier = pool_array(owner, queries * MOST_VISITS, sizeof *earlier);
    cell_visit *visits = pool_array(owner, queries, sizeof *visits);
    if (!batches || !rows || !choices || !keys || !last || !earlier || !visits)
        return NULL;
    memset(last, -1, (size_t)(workers * most_cells) * sizeof *last);
    for (int64_t worker = 0; worker < workers; worker++) {
        int64_t first = worker * capacity;
        batches[worker] = (cell_batch){.kernels = cell_scan_kernels_for(owner->ctx),
                                       .width = width,
                                       .rows = rows + first * padded_width(width),
                                       .choices = choices + first,
                                       .keys = keys + first * KEPT_KEYS,
                                       .last_visit = last + worker * most_cells,
                                       .earlier_visit = earlier + first * MOST_VISITS,
                                       .visits = visits + first};
    }
    return batches;
}

/* Makes all the batch's visits to one cell. */
static void visit_cell(const cell_batch *batch, const packed_cells *cells, int32_t cell)
{
    int64_t count = 0;
    for (int32_t visit = batch->last_visit[cell]; visit >= 0; visit = batch->earlier_visit[visit]) {
        int64_t query = visit / MOST_VISITS;
        batch->visits[count++] =
            (cell_visit){batch_row(batch, query), batch->keys + query * KEPT_KEYS,
                         visit % MOST_VISITS * MOST_SLOTS};
    }
    batch->last_visit[cell] = -1;
    int64_t slots = MIN(cell_size(cells, cell), MOST_SLOTS);
    if (cells->origins)
        batch->kernels->scan_codes(cell_panel(cells, cell, 0), slots, cells->origins[cell],
                                   batch->width, batch->visits, count);
    else
        batch->kernels->scan_floats(cell_panel(cells, cell, 0), slots, batch->width, batch->visits,
                                    count);
}

void batch_scan(const cell_batch *batch, const packed_cells *cells)
{
    for (int64_t query = 0; query < batch->count; query++) {
        int32_t *keys = batch->keys + query * KEPT_KEYS;
        for (int32_t i = 0; i < KEPT_KEYS; i++)
            keys[i] = INT32_MAX - i;
        const cell_choice *choice = &batch->choices[query];
        for (int32_t i = 0; i < choice->count; i++) {
            int32_t visit = (int32_t)query * MOST_VISITS + i;
            batch->earlier_visit[visit] = batch->last_visit[choice->cell[i]];
            batch->last_visit[choice->cell[i]] = visit;
        }
    }
    for (int64_t query = 0; query < batch->count; query++) {
        const cell_choice *choice = &batch->choices[query];
        for (int32_t i = 0; i < choice->count; i++)
            if (batch->last_visit[choice->cell[i]] >= 0)
                visit_cell(batch, cells, choice->cell[i]);
    }
}

int32_t batch_nearest(const cell_batch *batch, const packed_cells *cells, int64_t query,
                      int64_t wanted, int32_t *items)
{
    int32_t *keys = batch->keys + query * KEPT_KEYS;
    batch->kernels->sort_keys(keys);
    int32_t count = 0;
    for (; count < wanted && keys[count] < EMPTY_KEY; count++) {
        int32_t tag = keys[count] & ((1 << TAG_BITS) - 1);
        int32_t cell = batch->choices[query].cell[tag / MOST_SLOTS];
        items[count] = (int32_t)cells->first_item[cell] + tag % MOST_SLOTS;
    }
    return count;
}
