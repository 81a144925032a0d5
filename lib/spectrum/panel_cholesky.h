/* The Cholesky factor of a matrix too large for one task: on all threads, and with polls. */
#ifndef SPECTRUM_PANEL_CHOLESKY_H
#define SPECTRUM_PANEL_CHOLESKY_H

#include "eigen/dense.h"

/* Replaces A, of which the upper triangle counts, by the R of dense_cholesky(). With `invert`, each
 * row has room for n more numbers, and those become R⁻ᵀ. A must be positive definite. */
MUST_CHECK spectral_status panel_cholesky(spectral_context *ctx, double *a, int64_t n,
                                          int64_t stride, bool invert);

/* Replaces each of `count` rows of n numbers by the solution y of RᵀR y = row. */
MUST_CHECK spectral_status cholesky_solve_rows(spectral_context *ctx, const double *r, int64_t n,
                                               int64_t stride, double *rows, int64_t count);

#endif
