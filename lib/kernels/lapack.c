#include "kernels/lapack.h"

#include "core/numbers.h"

void dlagtf_(const int32_t *n, double *diagonal, const double *shift, double *above, double *below,
             const double *tolerance, double *fill, int32_t *swaps, int32_t *info);
void dlagts_(const int32_t *job, const int32_t *n, const double *diagonal, const double *above,
             const double *below, const double *fill, const int32_t *swaps, double *x,
             double *tolerance, int32_t *info);

/* Both routines set `info` only for a negative n or an unknown job. */

void lapack_factor_shifted(const tridiagonal_factors *factors, const double *diagonal,
                           const double *subdiagonal, double shift)
{
    const int64_t n = factors->n;
    double *entries = factors->entries;
    memcpy(entries, diagonal, (size_t)n * sizeof *entries);
    memcpy(entries + n, subdiagonal, (size_t)(n - 1) * sizeof *entries);
    memcpy(entries + 2 * n, subdiagonal, (size_t)(n - 1) * sizeof *entries);
    const double tolerance = 0;
    int32_t info = 0;
    dlagtf_(&factors->n, entries, &shift, entries + n, entries + 2 * n, &tolerance, entries + 3 * n,
            factors->swaps, &info);
}

void lapack_solve_shifted(const tridiagonal_factors *factors, double *x)
{
    const int64_t n = factors->n;
    const double *entries = factors->entries;
    const int32_t perturb_small_pivots = -1;
    double nudge = DBL_EPSILON;
    int32_t info = 0;
    dlagts_(&perturb_small_pivots, &factors->n, entries, entries + n, entries + 2 * n,
            entries + 3 * n, factors->swaps, x, &nudge, &info);
}
