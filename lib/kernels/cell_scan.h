/* Scanning a cell of packed rows for those nearest to a few queries, without branches.
 *
 * A query keeps the two least keys in each of SCAN_BINS bins, and a slot's bin is its number modulo
 * that count. So it loses a near row only where three share a bin. A key is the bits of a squared
 * distance in float, with a tag that names the row in place of the lowest TAG_BITS. */
#ifndef KERNELS_CELL_SCAN_H
#define KERNELS_CELL_SCAN_H

#include "core/numbers.h"
#include "kernels/screen.h"

enum { SCAN_BINS = 32, KEPT_KEYS = 2 * SCAN_BINS, TAG_BITS = 14, MOST_SCAN_WIDTH = 4096 };

/* Keys from this one on, which is infinity, name no row. */
enum { EMPTY_KEY = 0x7F800000 };

/* Rows that are scanned or encoded are padded with zeros to this many floats. */
static inline int64_t padded_width(int64_t width)
{
    return round_up(width + 1, PANEL) + PANEL;
}

/* SCAN_BINS rows in 8 bits a value: each is an origin plus its own step times its code. A word has
 * 16 bits of slot i in its low half, and of slot i + PANEL in its high half. */
typedef struct code_panel {
    float step[SCAN_BINS];
    float square[SCAN_BINS]; /* of the distance from the origin; infinite in an empty slot */
    uint32_t bias[PANEL];    /* cancels what the unsigned codes of a query add to a product */
    uint32_t pairs[][PANEL]; /* pair j is columns j and j + ceil(width / 2) */
} code_panel;

static inline int64_t code_panel_bytes(int64_t width)
{
    return (int64_t)sizeof(code_panel) + divide_up(width, 2) * PANEL * 4;
}

/* A query's look at one cell. The cell's slots get the tags from `first_tag` on. */
typedef struct cell_visit {
    const float *row;
    int32_t *keys;
    int32_t first_tag;
} cell_visit;

typedef struct cell_scan_kernels {
    /* Fills a panel from `count` rows, which are padded_width() apart. */
    void (*encode)(const float *rows, int64_t count, const float *origin, int64_t width,
                   code_panel *out);
    /* Scans the first `slots` of consecutive panels. A squared distance errs by about 0.5% of the
     * product of the two rows' distances from the origin. */
    void (*scan_codes)(const code_panel *cell, int64_t slots, const float *origin, int64_t width,
                       const cell_visit *visits, int64_t count);
    /* The same for floats as screen_kernels packs them, with infinities in empty slots. Distances
     * come from differences, so they cannot cancel. */
    void (*scan_floats)(const float *cell, int64_t slots, int64_t width, const cell_visit *visits,
                        int64_t count);
    /* The keys must differ. */
    void (*sort_keys)(int32_t keys[KEPT_KEYS]);
} cell_scan_kernels;
KERNEL_FAMILY(cell_scan_kernels)

#endif
