#include "kernels/tile.h"

#include "kernels/transpose.h"

/* Half of the registers hold sums. */
enum { TARGET_GROUP = VECTOR_REGISTERS / 4, ROW_GROUP = VECTOR_REGISTERS / 8, ROW_TARGETS = 4 };
enum { PANEL_LOOKAHEAD = 24 };

#define REAL_TEMPLATE "kernels/tile.inc"
#include "kernels/each_real.h"

#define ELEMENT_TEMPLATE "kernels/tile_rows.inc"
#include "kernels/each_element.h"

static double cap(double *values, const double *limits, const double *weights, int64_t count)
{
    doubles sum = {0};
    for (int64_t i = 0; i < count; i += DOUBLE_LANES) {
        doubles least = min_doubles(load_doubles(values + i), load_doubles(limits + i));
        store_doubles(values + i, least);
        sum += weights ? least * load_doubles(weights + i) : least;
    }
    return sum_doubles(sum);
}

#define TILE_FUNCTIONS(stored, working)                                                           \
    {                                                                                             \
        pack_##stored, measure_##working, rank_##working, measure_rows_##stored, offset_##stored, \
            sparse_dots_##working                                                                 \
    }

KERNEL_TABLE(tile_kernels) = {FOR_EACH_ELEMENT(TILE_FUNCTIONS), cap};
