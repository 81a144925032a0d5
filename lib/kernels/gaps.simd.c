#include "kernels/gaps.h"
#include "kernels/simd.h"

enum { LANES = DOUBLE_LANES, WIDEST = 4 };

/* From point i to the `width` vectors of points that start at j, but not past i. */
INLINE void add_vectors(const double *points, int64_t columns, int64_t n, int64_t i, int64_t j,
                        int width, double *row)
{
    doubles sums[WIDEST] = {0};
    for (const double *column = points; column < points + columns * n; column += n) {
        UNROLL
        for (int v = 0; v < width; v++) {
            const doubles gap = load_doubles(column + j + v * LANES) - column[i];
            sums[v] += gap * gap;
        }
    }
    UNROLL
    for (int v = 0; v < width; v++)
        for (int lane = 0; lane < LANES && (width > 1 || j + lane < i); lane++)
            row[j + v * LANES + lane] += sums[v][lane];
}

static void add_squares(const double *points, int64_t columns, int64_t n, double *matrix)
{
    for (int64_t i = 1; i < n; i++) {
        double *row = matrix + i * n;
        int64_t j = 0;
        for (; j + WIDEST * LANES <= i; j += WIDEST * LANES)
            add_vectors(points, columns, n, i, j, WIDEST, row);
        for (; j < i; j += LANES)
            add_vectors(points, columns, n, i, j, 1, row);
    }
}

KERNEL_TABLE(gap_kernels) = {add_squares};
