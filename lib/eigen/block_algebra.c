#include "eigen/block_algebra.h"

#include "core/random.h"
#include "kernels/gemm.h"

enum { TILE_ROWS = 192 };
static const double LINE_NANOS = 3;
static const double MULTIPLY_ADD_NANOS = 0.03;

static const block_sum_kernels *kernels_for(const spectral_context *ctx, const block *x)
{
    const block_kernels *kernels = block_kernels_for(ctx);
    return x->type == SPECTRAL_FLOAT32 ? &kernels->in_float : &kernels->in_double;
}

static double row_nanos(const block *x)
{
    return LINE_NANOS * (double)(x->width * type_size(x->type)) / 64;
}

typedef struct pass {
    const block_sum_kernels *kernels;
    const block *x;
    const block *y;
    const block_term *terms;
    int term_count;
    const double *by_row;
    const int32_t *group;
    int64_t first;
    uint64_t seed;
} pass;

static void add_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const pass *work = job;
    (void)worker;
    work->kernels->add_terms(work->terms, work->term_count, work->x->width, begin, end,
                             block_row(work->x, begin), work->x->width);
}

spectral_status block_add_terms(spectral_context *ctx, const block *to, const block_term *terms,
                                int64_t count)
{
    pass work = {kernels_for(ctx, to), to, .terms = terms, .term_count = (int)count};
    return parallel_for(ctx, to->rows, row_nanos(to) * (double)count, add_rows, &work);
}

static void sum_rows(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const pass *work = job;
    (void)worker;
    work->kernels->add_columns(work->x->values, work->y ? work->y->values : NULL, work->by_row,
                               work->group, work->x->width, begin, end, sums);
}

spectral_status block_dots(spectral_context *ctx, const double *by_row, const block *x,
                           const block *y, double *dots)
{
    pass work = {kernels_for(ctx, x), x, y, .by_row = by_row};
    return parallel_sum(ctx, x->rows, row_nanos(x), sum_rows, &work, x->width, dots);
}

spectral_status block_group_sums(spectral_context *ctx, const double *by_row, const block *x,
                                 const int32_t *group, int64_t groups, double *sums)
{
    pass work = {kernels_for(ctx, x), x, .by_row = by_row, .group = group};
    return parallel_sum(ctx, x->rows, row_nanos(x), sum_rows, &work, groups * x->width, sums);
}

static void randomize_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const pass *work = job;
    double share = 3 / (double)work->x->rows;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        work->kernels->fill_random(mix_bits(work->seed + (uint64_t)i),
                                   sqrt(work->by_row ? share / work->by_row[i] : share),
                                   work->first, work->x->width, block_row(work->x, i));
}

spectral_status block_randomize(spectral_context *ctx, const block *x, int64_t first,
                                const double *mass, uint64_t seed)
{
    pass work = {kernels_for(ctx, x), x, .by_row = mass, .first = first,
                 .seed = mix_bits(seed + 1)};
    return parallel_for(ctx, x->rows, 3 * row_nanos(x), randomize_rows, &work);
}

typedef struct conversion {
    const block_kernels *kernels;
    const block *doubles;
    const block *floats;
    const double *factors;
} conversion;

static void narrow_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const conversion *work = job;
    (void)worker;
    work->kernels->narrow(block_row(work->doubles, begin), work->factors, end - begin,
                          work->doubles->width, block_row(work->floats, begin));
}

spectral_status block_narrow(spectral_context *ctx, const block *doubles, const double *divisors,
                             const block *floats)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *factors = pool_array(&scratch, doubles->width, sizeof *factors);
    if (!factors)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; j < doubles->width; j++)
        factors[j] = !divisors ? 1 : divisors[j] > 0 ? 1 / divisors[j] : 0;
    return parallel_for(ctx, floats->rows, row_nanos(doubles), narrow_rows,
                        &(conversion){block_kernels_for(ctx), doubles, floats, factors});
}

static void widen_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const conversion *work = job;
    (void)worker;
    work->kernels->widen(block_row(work->floats, begin), work->factors, end - begin,
                         work->doubles->width, block_row(work->doubles, begin));
}

spectral_status block_widen(spectral_context *ctx, const block *floats, const double *factors,
                            const block *doubles)
{
    return parallel_for(ctx, floats->rows, row_nanos(doubles), widen_rows,
                        &(conversion){block_kernels_for(ctx), doubles, floats, factors});
}

/* A product that goes through a tile of rows at a time, in each worker's own room. */
typedef struct tiling {
    const spectral_context *ctx;
    block_list left;
    block_list right;
    const double *mass;
    const char *coefficients;
    char *room;
    int64_t room_bytes;
} tiling;

static double tiling_row_nanos(const tiling *work)
{
    const block *x = work->left.item[0];
    return row_nanos(x) * (work->left.count + work->right.count) +
           MULTIPLY_ADD_NANOS *
               (double)(work->left.count * work->right.count * x->width * x->width);
}

static void multiply_tiles(void *job, int64_t begin, int64_t end, int worker, double *sums)
{
    const tiling *work = job;
    const block *shape = work->left.item[0];
    int64_t size = type_size(shape->type);
    int64_t columns = work->right.count * shape->width;
    char *weighted = work->room + worker * work->room_bytes;
    char *part = weighted + TILE_ROWS * columns * size;

    for (int64_t top = begin; top < end; top += TILE_ROWS) {
        int64_t bottom = MIN(top + TILE_ROWS, end);
        for (int r = 0; r < work->right.count; r++)
            kernels_for(work->ctx, shape)
                ->add_terms(&(block_term){work->right.item[r]->values, 1, .by_row = work->mass}, 1,
                            shape->width, top, bottom, weighted + r * shape->width * size, columns);
        for (int l = 0; l < work->left.count; l++) {
            double *target = sums + l * shape->width * columns;
            bool direct = shape->type == SPECTRAL_FLOAT64;
            gemm_serial(work->ctx,
                        &(gemm){shape->type, GEMM_TN, shape->width, columns, bottom - top, 1,
                                block_row(work->left.item[l], top), shape->width, weighted, columns,
                                direct, direct ? (void *)target : part, columns});
            for (int64_t e = 0; !direct && e < shape->width * columns; e++)
                target[e] += ((const float *)part)[e];
        }
    }
}

spectral_status block_products(spectral_context *ctx, const double *mass, block_list left,
                               block_list right, double *products)
{
    SCOPED pool scratch = scratch_open(ctx);
    const block *shape = left.item[0];
    int64_t columns = right.count * shape->width;
    tiling work = {ctx, left, right, mass,
                   .room_bytes = (TILE_ROWS + shape->width) * columns * type_size(shape->type)};
    work.room = pool_array(&scratch, parallel_workers(ctx), work.room_bytes);
    if (!work.room)
        return SPECTRAL_ERR_MEMORY;
    return parallel_sum(ctx, shape->rows, tiling_row_nanos(&work), multiply_tiles, &work,
                        left.count * shape->width * columns, products);
}

static void transform_tile(void *job, int64_t begin, int64_t end, int worker)
{
    const tiling *work = job;
    const block *shape = work->left.item[0];
    int64_t row_bytes = shape->width * type_size(shape->type);
    int64_t columns = work->right.count * shape->width;
    char *tile = work->room + worker * work->room_bytes;

    for (int64_t top = begin; top < end; top += TILE_ROWS) {
        int64_t rows = MIN(TILE_ROWS, end - top);
        for (int l = 0; l < work->left.count; l++)
            gemm_serial(work->ctx, &(gemm){shape->type, GEMM_NN, rows, columns, shape->width, 1,
                                           block_row(work->left.item[l], top), shape->width,
                                           work->coefficients + l * columns * row_bytes, columns,
                                           l > 0, tile, columns});
        for (int r = 0; r < work->right.count; r++) {
            char *to = block_row(work->right.item[r], top);
            for (int64_t i = 0; i < rows; i++)
                for (int64_t line = 0; line < row_bytes; line += 64)
                    memcpy(to + i * row_bytes + line,
                           tile + (i * work->right.count + r) * row_bytes + line, 64);
        }
    }
}

spectral_status block_transform(spectral_context *ctx, block_list from, const double *coefficients,
                                block_list to)
{
    SCOPED pool scratch = scratch_open(ctx);
    const block *shape = from.item[0];
    int64_t size = type_size(shape->type);
    int64_t entries = from.count * to.count * shape->width * shape->width;
    char *rounded = pool_array(&scratch, entries, size);
    tiling work = {ctx, from, to, .coefficients = rounded,
                   .room_bytes = TILE_ROWS * to.count * shape->width * size};
    work.room = pool_array(&scratch, parallel_workers(ctx), work.room_bytes);
    if (!rounded || !work.room)
        return SPECTRAL_ERR_MEMORY;
    convert_reals(rounded, shape->type, coefficients, SPECTRAL_FLOAT64, entries);
    int64_t tiles = shape->width <= 32 ? 16 : 2;
    return parallel_ranges(ctx, shape->rows, tiles * TILE_ROWS, tiling_row_nanos(&work),
                           transform_tile, &work);
}
