#include "kernels/block_sums.h"

#define REAL_TEMPLATE "kernels/block_sums.inc"
#include "kernels/each_real.h"

enum { LINE_FLOATS = 16 };
typedef float narrowed __attribute__((vector_size(VECTOR_BYTES / 2), aligned(4)));

static void narrow(const double *from, const double *factors, int64_t rows, int64_t width,
                   float *to)
{
    const int64_t padded = round_up(width, LINE_FLOATS);
    for (int64_t i = 0; i < rows; i++, from += width, to += padded)
        for (int64_t j = 0; j < padded; j += DOUBLE_LANES)
            *(narrowed *)(to + j) = __builtin_convertvector(
                j < width ? load_doubles(from + j) * load_doubles(factors + j) : (doubles){0},
                narrowed);
}

static void widen(const float *from, const double *factors, int64_t rows, int64_t width, double *to)
{
    const int64_t padded = round_up(width, LINE_FLOATS);
    for (int64_t i = 0; i < rows; i++, from += padded, to += width)
        for (int64_t j = 0; j < width; j += DOUBLE_LANES) {
            doubles sum = __builtin_convertvector(*(const narrowed *)(from + j), doubles);
            if (factors)
                sum += load_doubles(factors + j) * load_doubles(to + j);
            store_doubles(to + j, sum);
        }
}

KERNEL_TABLE(block_kernels) = {{add_terms_float, add_columns_float, fill_random_float},
                               {add_terms_double, add_columns_double, fill_random_double},
                               narrow,
                               widen};
