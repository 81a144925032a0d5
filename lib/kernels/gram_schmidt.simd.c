#include "kernels/gram_schmidt.h"
#include "kernels/reduction.h"
#include "kernels/simd.h"

static double dot(const double *x, const double *y, int64_t length)
{
    doubles sum = {0};
    for (int64_t i = 0; i < length; i += DOUBLE_LANES)
        sum += load_doubles(x + i) * load_doubles(y + i);
    return sum_doubles(sum);
}

static double orthonormalize(double *x, const double *rows, int64_t count, int64_t length)
{
    for (const double *row = rows; row < rows + count * length; row += length) {
        double along = dot(x, row, length);
        for (int64_t i = 0; i < length; i += DOUBLE_LANES)
            store_doubles(x + i, load_doubles(x + i) - along * load_doubles(row + i));
    }
    double norm = sqrt(dot(x, x, length));
    double scale = norm > 0 ? 1 / norm : 0;
    for (int64_t i = 0; i < length; i += DOUBLE_LANES) {
        doubles part = scale * load_doubles(x + i);
        longs negligible = (part < NEGLIGIBLE) & (part > -NEGLIGIBLE);
        store_doubles(x + i, pick_doubles(negligible, (doubles){0}, part));
    }
    return norm;
}

KERNEL_TABLE(gram_schmidt_kernels) = {orthonormalize};
