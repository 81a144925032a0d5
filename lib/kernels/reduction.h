/* Householder reductions of a symmetric matrix whose largest magnitude is near 1. Unless stated, a
 * reflector is I - v vᵀ, with ‖v‖² = 2, or v = 0 where there was nothing to do. */
#ifndef KERNELS_REDUCTION_H
#define KERNELS_REDUCTION_H

#include "kernels/dispatch.h"

enum {
    BAND = 32, /* subdiagonals of the band, and the side of a tile */
    TILE = BAND * BAND,
    /* Entry (i, j) of the band is at j * BAND_STRIDE + i. A column has room for a bulge below the
     * band, and for vectors that start above the diagonal. */
    BAND_STRIDE = 2 * BAND + 8,
    STRIP = 16 /* eigenvectors that are transformed side by side */
};

/* Smaller entries count as zero, which keeps all products clear of slow subnormal numbers. */
#define NEGLIGIBLE 0x1p-100

/* A staircase is a lower triangle in steps of 8 rows, whose blocks on the diagonal are whole. */
static inline int64_t staircase_row(int64_t row)
{
    return (row / 8 + 1) * (row / 8 * 32 + row % 8 * 8);
}

typedef struct reduction_kernels {
    void (*copy_scaled)(double *to, const double *from, int64_t count, double scale);

    /* Leaves in each row of the staircase the reflector that acts on the rows above it. `work` is
     * four vectors of n rounded up to 8. */
    void (*reduce_staircase)(double *staircase, int64_t n, double *diagonal, double *subdiagonal,
                             double *work);

    /* `to` may be `from`. */
    void (*transpose_tile)(double *to, const double *from);

    /* Factors a panel of BAND columns as Q L, with Q = I - V T Vᵀ and L in the last BAND rows.
     * V replaces the panel; the tiles `lower` and `mixer` get L and Tᵀ. */
    void (*factor_panel)(double *panel, int64_t rows, double *lower, double *mixer);

    /* Zeroes all but the first of BAND entries, and writes the reflector that does so. */
    void (*clear_column)(double *column, double *reflector);

    /* Applies a reflector to the band's rows and columns from the diagonal entry `corner` on, and
     * clears the first column of the bulge that this makes with `next`, which may be `reflector`.
     */
    void (*chase_bulge)(double *corner, const double *reflector, double *next);

    /* Applies a reflector to the first `rows` rows of a strip, a multiple of 4. */
    void (*reflect_strip)(double *strip, const double *reflector, int64_t rows);
} reduction_kernels;
KERNEL_FAMILY(reduction_kernels)

#endif
