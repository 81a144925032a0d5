/* A tile of C stays in registers, a panel of B in the first cache, and a block of A in the second.
 * A is read in place, one broadcast at a time, so only the panel needs room. */
#include "kernels/gemm.h"
#include "kernels/transpose.h"

enum {
    TILE_VECTORS = VECTOR_REGISTERS / 8,
    TILE_ROWS = 6,
    TALL_ROWS = 8, /* for narrow panels, which would otherwise wait on too few sums */
    BLOCK_ROWS = 384,
    PANEL_BYTES = 32 << 10,
    COMPACT_BYTES = 384
};

#define REAL_TEMPLATE "kernels/gemm.inc"
#include "kernels/each_real.h"

KERNEL_TABLE(gemm_kernels) = {multiply_float, multiply_double};
