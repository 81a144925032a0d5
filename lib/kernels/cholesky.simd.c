/* Rows are cut into vectors from their right end. The last vector may reach over the diagonal,
 * where R is zero, so rows need no padding and only the first n % LANES columns go one by one. */
#include "kernels/cholesky.h"
#include "kernels/gemm.h"
#include "kernels/simd.h"

enum { LANES = DOUBLE_LANES, BLOCK = 24 };

/* y += factor x, where x is zero before `first`. */
INLINE void add_tail(double *y, double factor, const double *x, int64_t first, int64_t n)
{
    int64_t end = n;
    for (; end > first && end >= LANES; end -= LANES)
        store_doubles(y + end - LANES,
                      load_doubles(y + end - LANES) + factor * load_doubles(x + end - LANES));
    for (; end > first; end--)
        y[end - 1] += factor * x[end - 1];
}

INLINE double dot_tail(const double *x, const double *y, int64_t first, int64_t n)
{
    doubles sums = {0};
    int64_t end = n;
    for (; end > first && end >= LANES; end -= LANES)
        sums += load_doubles(x + end - LANES) * load_doubles(y + end - LANES);
    double sum = sum_doubles(sums);
    for (; end > first; end--)
        sum += x[end - 1] * y[end - 1];
    return sum;
}

/* Takes from row i what the rows of R from `block` down to it account for. */
INLINE void eliminate(double *row, const double *block, int64_t i, int64_t n, int64_t stride)
{
    int64_t end = n;
    for (; end > i && end >= LANES; end -= LANES) {
        doubles even = load_doubles(row + end - LANES);
        doubles odd = {0};
        const double *above = block;
        for (; above + stride < row; above += 2 * stride) {
            even -= above[i] * load_doubles(above + end - LANES);
            odd -= above[stride + i] * load_doubles(above + stride + end - LANES);
        }
        if (above < row)
            even -= above[i] * load_doubles(above + end - LANES);
        store_doubles(row + end - LANES, even + odd);
    }
    for (; end > i; end--)
        for (const double *above = block; above < row; above += stride)
            row[end - 1] -= above[i] * above[end - 1];
}

/* Scales the row from column i on, and zeroes it before. */
INLINE void finish_row(double *row, double scale, int64_t i, int64_t n)
{
    static const double offsets[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    int64_t end = n;
    for (; end >= LANES; end -= LANES) {
        longs kept = load_doubles(offsets) >= (double)(i - end + LANES);
        doubles scaled = scale * load_doubles(row + end - LANES);
        store_doubles(row + end - LANES, (doubles)(kept & (longs)scaled));
    }
    for (; end > 0; end--)
        row[end - 1] = end > i ? scale * row[end - 1] : 0;
}

static bool factor(double *a, int64_t n, int64_t stride, double tolerance)
{
    for (int64_t first = 0; first < n; first += BLOCK) {
        const int64_t rows = MIN(n - first, BLOCK);
        double *block = a + first * stride;
        double least[BLOCK];
        for (int64_t i = 0; i < rows; i++)
            least[i] = MAX(tolerance * block[i * stride + first + i], 0);
        if (first > 0)
            KERNEL_NAME(gemm_kernels, KERNEL_PATH)
                .multiply_double(&(gemm){SPECTRAL_FLOAT64, GEMM_TN, rows, n - first, first, -1,
                                         a + first, stride, a + first, stride, 1, block + first,
                                         stride});
        for (int64_t i = first; i < first + rows; i++) {
            double *row = a + i * stride;
            eliminate(row, block, i, n, stride);
            if (!(row[i] > least[i - first]))
                return false;
            finish_row(row, 1 / sqrt(row[i]), i, n);
        }
    }
    return true;
}

static void solve(const double *r, int64_t n, int64_t stride, double *x)
{
    for (int64_t i = 0; i < n; i++) {
        double entry = x[i] * (1 / r[i * stride + i]);
        add_tail(x, -entry, r + i * stride, i + 1, n);
        x[i] = entry;
    }
    for (int64_t i = n - 1; i >= 0; i--) {
        double entry = x[i];
        x[i] = 0;
        x[i] = (entry - dot_tail(x, r + i * stride, i + 1, n)) * (1 / r[i * stride + i]);
    }
}

KERNEL_TABLE(cholesky_kernels) = {factor, solve};
