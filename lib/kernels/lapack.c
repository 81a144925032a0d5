#include "kernels/lapack.h"

#include "core/context.h"
#include "core/numbers.h"
#include "core/platform.h"

/* Fortran passes the length of each string after the other arguments. Its matrices are the
 * transposes of ours, so its lower triangle is our upper one. */
void dsyevd_(const char *job, const char *triangle, const int32_t *n, double *a,
             const int32_t *stride, double *values, double *reals, const int32_t *real_count,
             int32_t *integers, const int32_t *integer_count, int32_t *info, size_t, size_t);
void dsyevr_(const char *job, const char *range, const char *triangle, const int32_t *n, double *a,
             const int32_t *stride, const double *least, const double *most, const int32_t *first,
             const int32_t *last, const double *tolerance, int32_t *found, double *values,
             double *vectors, const int32_t *vectors_stride, int32_t *supports, double *reals,
             const int32_t *real_count, int32_t *integers, const int32_t *integer_count,
             int32_t *info, size_t, size_t, size_t);
void dlagtf_(const int32_t *n, double *diagonal, const double *shift, double *above, double *below,
             const double *tolerance, double *fill, int32_t *swaps, int32_t *info);
void dlagts_(const int32_t *job, const int32_t *n, const double *diagonal, const double *above,
             const double *below, const double *fill, const int32_t *swaps, double *x,
             double *tolerance, int32_t *info);
void dsymm_(const char *side, const char *triangle, const int32_t *rows, const int32_t *columns,
            const double *alpha, const double *a, const int32_t *a_stride, const double *b,
            const int32_t *b_stride, const double *beta, double *c, const int32_t *c_stride, size_t,
            size_t);
void dsyrk_(const char *triangle, const char *transpose, const int32_t *n, const int32_t *depth,
            const double *alpha, const double *a, const int32_t *a_stride, const double *beta,
            double *c, const int32_t *c_stride, size_t, size_t);

bool lapack_has_address_space(spectral_context *ctx)
{
    enum { MEBIBYTES = 130 };
    void *trial = platform_map(MEBIBYTES << 20);
    if (!trial) {
        set_error(ctx, "the BLAS needs %d MiB more address space than the system grants",
                  MEBIBYTES);
        return false;
    }
    platform_unmap(trial, MEBIBYTES << 20);
    return true;
}

lapack_workspace lapack_workspace_for(int64_t n, bool all_pairs)
{
    enum { BLOCK = 64 };
    int64_t square = all_pairs ? MIN(n * n, INT32_MAX) : 0;
    int64_t reals = (6 + BLOCK) * n + (BLOCK + 1) * BLOCK + 2 * square;
    return (lapack_workspace){.real_count = MIN(reals, INT32_MAX), .integer_count = 12 * n};
}

bool lapack_solve_all(double *a, int64_t n, bool lower, bool with_vectors, double *values,
                      const lapack_workspace *work)
{
    const int32_t rows = (int32_t)n;
    int32_t info = 0;
    dsyevd_(with_vectors ? "V" : "N", lower ? "U" : "L", &rows, a, &rows, values, work->reals,
            &(int32_t){(int32_t)work->real_count}, work->integers,
            &(int32_t){(int32_t)work->integer_count}, &info, 1, 1);
    return info == 0;
}

bool lapack_solve_lowest(double *a, int64_t n, int64_t count, double *values, double *vectors,
                         const lapack_workspace *work)
{
    const int32_t rows = (int32_t)n;
    const double zero = 0; /* for the bounds, which are not read, and the default tolerance */
    int32_t found = 0;
    int32_t info = 0;
    /* The supports come first: on ties, the dstebz of older LAPACKs may write just before its
     * integers. */
    dsyevr_(vectors ? "V" : "N", "I", "L", &rows, a, &rows, &zero, &zero, &(int32_t){1},
            &(int32_t){(int32_t)count}, &zero, &found, values, vectors ? vectors : &(double){0},
            &rows, work->integers, work->reals, &(int32_t){(int32_t)work->real_count},
            work->integers + 2 * n, &(int32_t){10 * rows}, &info, 1, 1, 1);
    return info == 0 && found == count;
}

void lapack_multiply_symmetric(const double *a, int64_t n, int64_t count, const double *vectors,
                               double *products)
{
    const int32_t rows = (int32_t)n, columns = (int32_t)count;
    const double one = 1, zero = 0;
    dsymm_("L", "U", &rows, &columns, &one, a, &rows, vectors, &rows, &zero, products, &rows, 1, 1);
}

void lapack_gram(const double *vectors, int64_t n, int64_t count, double *products)
{
    const int32_t rows = (int32_t)n, columns = (int32_t)count;
    const double one = 1, zero = 0;
    dsyrk_("U", "T", &columns, &rows, &one, vectors, &rows, &zero, products, &columns, 1, 1);
}

/* The next two routines set `info` only for a negative n or an unknown job. */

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
