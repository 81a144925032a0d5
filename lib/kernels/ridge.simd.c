#include "kernels/ridge.h"
#include "kernels/simd.h"

enum { LANES = DOUBLE_LANES, HEIGHT = VECTOR_REGISTERS / 4, WIDEST = 2, COLUMNS_AT_ONCE = 4 };

INLINE doubles start_sum(const double *from, bool fresh)
{
    return fresh ? (doubles){0} : load_doubles(from);
}

/* HEIGHT rows of the Gram matrix by `width` vectors. The top blocks also take the two sums. */
INLINE void add_block(const picked_rows *rows, bool fresh, const row_moments *to, int64_t top,
                      int64_t left, int width, bool with_sums)
{
    double *corner = to->gram + top * to->stride + left;
    doubles block[HEIGHT][WIDEST], sums[WIDEST], products[WIDEST];
    UNROLL
    for (int v = 0; v < width; v++) {
        UNROLL
        for (int i = 0; i < HEIGHT; i++)
            block[i][v] = start_sum(corner + i * to->stride + v * LANES, fresh);
        sums[v] = start_sum(to->sums + left + v * LANES, fresh);
        products[v] = start_sum(to->products + left + v * LANES, fresh);
    }
    for (int64_t e = 0; e < rows->count; e++) {
        const double *x = rows->table + rows->picks[e] * rows->length;
        UNROLL
        for (int v = 0; v < width; v++) {
            const doubles part = load_doubles(x + left + v * LANES);
            UNROLL
            for (int i = 0; i < HEIGHT; i++)
                block[i][v] += x[top + i] * part;
            sums[v] += part;
            products[v] += rows->targets[e] * part;
        }
    }
    UNROLL
    for (int v = 0; v < width; v++) {
        UNROLL
        for (int i = 0; i < HEIGHT; i++)
            store_doubles(corner + i * to->stride + v * LANES, block[i][v]);
        if (with_sums) {
            store_doubles(to->sums + left + v * LANES, sums[v]);
            store_doubles(to->products + left + v * LANES, products[v]);
        }
    }
}

INLINE void add_strip(const picked_rows *rows, bool fresh, const row_moments *to, int64_t top,
                      bool with_sums)
{
    int64_t left = top;
    for (; left + LANES < rows->length; left += WIDEST * LANES)
        add_block(rows, fresh, to, top, left, WIDEST, with_sums);
    if (left < rows->length)
        add_block(rows, fresh, to, top, left, 1, with_sums);
}

static void add_moments(const picked_rows *rows, bool fresh, const row_moments *to)
{
    add_strip(rows, fresh, to, 0, true);
    for (int64_t top = HEIGHT; top < rows->length; top += HEIGHT)
        add_strip(rows, fresh, to, top, false);
}

static void add_gram_product(const picked_rows *rows, const double *v, double *restrict sum)
{
    const int64_t length = rows->length, whole = length - length % LANES;
    for (int64_t e = 0; e < rows->count; e++) {
        const double *x = rows->table + rows->picks[e] * length;
        doubles products = {0};
        for (int64_t k = 0; k < whole; k += LANES)
            products += load_doubles(x + k) * load_doubles(v + k);
        double along = sum_doubles(products);
        for (int64_t k = whole; k < length; k++)
            along += x[k] * v[k];
        along *= rows->targets[e];
        for (int64_t k = 0; k < length; k++)
            sum[k] += along * x[k];
    }
}

static void multiply_rows(const double *x, int64_t count, int64_t width, double *products,
                          int64_t stride)
{
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = i; j < count; j++) {
            doubles sums = {0};
            for (int64_t k = 0; k < width; k += LANES)
                sums += load_doubles(x + i * width + k) * load_doubles(x + j * width + k);
            products[i * stride + j] = sum_doubles(sums);
        }
}

/* Takes from `count` entries of row i what the rows above account for. */
INLINE void eliminate(double *column, int64_t i, int64_t stride, const double *multipliers,
                      int count)
{
    double *row = column + i * stride * RIDGE_BATCH;
    doubles entries[COLUMNS_AT_ONCE];
    UNROLL
    for (int j = 0; j < count; j++)
        entries[j] = load_doubles(row + j * RIDGE_BATCH);
    for (int64_t k = 0; k < i; k++) {
        const doubles multiplier = load_doubles(multipliers + k * RIDGE_BATCH);
        UNROLL
        for (int j = 0; j < count; j++)
            entries[j] -= multiplier * load_doubles(column + (k * stride + j) * RIDGE_BATCH);
    }
    UNROLL
    for (int j = 0; j < count; j++)
        store_doubles(row + j * RIDGE_BATCH, entries[j]);
}

/* Gauss's elimination, a system in each lane. The diagonal keeps the pivots' inverses. */
static void solve_lanes(double *systems, int64_t size, int64_t stride, double *solutions,
                        double *multipliers)
{
#define ENTRY(i, j) (systems + ((i)*stride + (j)) * RIDGE_BATCH)
    longs sound = ~(longs){0};
    for (int64_t i = 0; i < size; i++) {
        for (int64_t k = 0; k < i; k++)
            store_doubles(multipliers + k * RIDGE_BATCH,
                          load_doubles(ENTRY(k, i)) * load_doubles(ENTRY(k, k)));
        int64_t j = i;
        for (; j + COLUMNS_AT_ONCE <= size + 1; j += COLUMNS_AT_ONCE)
            eliminate(ENTRY(0, j), i, stride, multipliers, COLUMNS_AT_ONCE);
        for (; j <= size; j++)
            eliminate(ENTRY(0, j), i, stride, multipliers, 1);
        sound &= load_doubles(ENTRY(i, i)) > 0;
        store_doubles(ENTRY(i, i), 1 / load_doubles(ENTRY(i, i)));
    }
    for (int64_t i = size - 1; i >= 0; i--) {
        doubles rest = load_doubles(ENTRY(i, size));
        for (int64_t j = size - 1; j > i; j--)
            rest -= load_doubles(ENTRY(i, j)) * load_doubles(solutions + j * RIDGE_BATCH);
        store_doubles(solutions + i * RIDGE_BATCH,
                      (doubles)(sound & (longs)(rest * load_doubles(ENTRY(i, i)))));
    }
#undef ENTRY
}

static void solve_batch(double *systems, int64_t size, int64_t stride, double *solutions,
                        double *work)
{
    for (int lane = 0; lane < RIDGE_BATCH; lane += LANES)
        solve_lanes(systems + lane, size, stride, solutions + lane, work);
}

KERNEL_TABLE(ridge_kernels) = {add_moments, add_gram_product, multiply_rows, solve_batch};
