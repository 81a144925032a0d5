#include "kernels/gemm.h"

#include "core/core.h"

enum { TILE_ROWS = 192, TILE_COLUMNS = 256, TILE_WORK = 1 << 28, FLOAT_RUN = 512 };

typedef struct shared_product {
    const spectral_context *ctx;
    const gemm *whole;
    int64_t tile_rows;
    int64_t tiles_across;
    float *runs; /* a float C for each worker */
    int64_t runs_stride;
} shared_product;

static int64_t element_size(const gemm *product)
{
    return product->type == SPECTRAL_FLOAT32 ? sizeof(float) : sizeof(double);
}

/* The time for one step of depth. */
static double step_nanos(const gemm *product, int64_t rows, int64_t columns)
{
    return (double)((rows + 8) * (columns + 8) * element_size(product)) / 256;
}

static gemm depth_slice(const gemm *whole, int64_t begin, int64_t end)
{
    gemm part = *whole;
    int64_t offset = begin * element_size(whole);
    part.depth = end - begin;
    part.a = (const char *)whole->a + offset * (whole->form == GEMM_TN ? whole->a_stride : 1);
    part.b = (const char *)whole->b + offset * (whole->form == GEMM_NT ? 1 : whole->b_stride);
    return part;
}

static void multiply_tiles(void *job, int64_t begin, int64_t end, int worker)
{
    const shared_product *shared = job;
    const gemm *whole = shared->whole;
    int64_t size = element_size(whole);
    (void)worker;
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t row = tile / shared->tiles_across * shared->tile_rows;
        int64_t column = tile % shared->tiles_across * TILE_COLUMNS;
        gemm part = *whole;
        part.rows = MIN(whole->rows - row, shared->tile_rows);
        part.columns = MIN(whole->columns - column, TILE_COLUMNS);
        part.a = (const char *)part.a + size * row * (part.form == GEMM_TN ? 1 : part.a_stride);
        part.b = (const char *)part.b + size * column * (part.form == GEMM_NT ? part.b_stride : 1);
        part.c = (char *)part.c + size * (row * part.c_stride + column);
        gemm_serial(shared->ctx, &part);
    }
}

spectral_status gemm_parallel(spectral_context *ctx, const gemm *product)
{
    int64_t tile_rows = product->form == GEMM_NT ? 2 * TILE_ROWS : TILE_ROWS;
    shared_product shared = {.ctx = ctx,
                             .tile_rows = tile_rows,
                             .tiles_across = divide_up(product->columns, TILE_COLUMNS)};
    int64_t tiles = divide_up(product->rows, tile_rows) * shared.tiles_across;
    int64_t rows = MIN(product->rows, tile_rows);
    int64_t columns = MIN(product->columns, TILE_COLUMNS);
    /* A deep product takes several loops, so that no task delays a cancellation. */
    int64_t slice = round_up(TILE_WORK / (rows * columns + 64), 768);
    for (int64_t k = 0; k == 0 || k < product->depth; k += slice) {
        gemm part = depth_slice(product, k, MIN(k + slice, product->depth));
        part.beta = k == 0 ? product->beta : 1;
        shared.whole = &part;
        double nanos = step_nanos(product, rows, columns) * (double)(part.depth + 8);
        spectral_status status = parallel_for(ctx, tiles, nanos, multiply_tiles, &shared);
        if (status)
            return status;
    }
    return SPECTRAL_OK;
}

static void sum_slices(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const shared_product *shared = job;
    bool in_float = shared->whole->type == SPECTRAL_FLOAT32;
    float *run = shared->runs + worker * shared->runs_stride;
    for (int64_t k = begin; k < end; k += FLOAT_RUN) {
        gemm part = depth_slice(shared->whole, k, MIN(k + FLOAT_RUN, end));
        part.alpha = 1;
        part.beta = in_float ? 0 : 1;
        part.c = in_float ? (void *)run : sums;
        part.c_stride = part.columns;
        gemm_serial(shared->ctx, &part);
        for (int64_t i = 0; in_float && i < part.rows * part.columns; i++)
            sums[i] += run[i];
    }
}

spectral_status gemm_parallel_deep(spectral_context *ctx, const gemm *product)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t size = product->rows * product->columns;
    shared_product shared = {.ctx = ctx, .whole = product};
    shared.runs_stride = product->type == SPECTRAL_FLOAT32 ? round_up(size, 16) : 0;
    shared.runs = pool_array(&scratch, shared.runs_stride * parallel_workers(ctx), sizeof(float));
    double *total = pool_array(&scratch, size, sizeof *total);
    if (!shared.runs || !total)
        return SPECTRAL_ERR_MEMORY;
    /* Understated, for longer ranges: each has a C of its own to clear and to add up. */
    double nanos = step_nanos(product, product->rows, product->columns) / 2;
    spectral_status status =
        parallel_sum(ctx, product->depth, nanos, sum_slices, &shared, size, total);
    if (status)
        return status;

    for (int64_t i = 0; i < product->rows; i++) {
        double *c = (double *)product->c + i * product->c_stride;
        for (int64_t j = 0; j < product->columns; j++)
            c[j] = product->alpha * total[i * product->columns + j] +
                   (product->beta != 0 ? product->beta * c[j] : 0);
    }
    return SPECTRAL_OK;
}
