/* From a full matrix to a band, one row of tiles at a time, from the last to the first.
 *
 * The tiles left of the diagonal, transposed, are a panel, which is factored as Q L with
 * Q = I - V T Vᵀ. The rest of the matrix then owes -V Wᵀ - W Vᵀ, where W = Y T - V (Tᵀ Vᵀ Y T) / 2
 * and Y = A V. It pays in the pass that forms the next panel's Y, so each tile is fetched from
 * memory once a panel. That pass is cut into squares of tiles, each with partial sums of its own,
 * which are then added in a fixed order. */
#include "eigen/dense_stages.h"
#include "kernels/gemm.h"

enum { LEAST_SIDE = 4, MOST_SIDE = 16, SQUARES_ACROSS = 10, PANELS_A_LOOP = 8 };
static const double PRODUCT_NANOS = 600;

typedef struct band_step {
    const reduction *job;
    int64_t active; /* the rows of tiles above the panel */
    int64_t side;   /* of a square, in tiles */
    int64_t squares_across;
    bool owing;
    double *correction; /* -Tᵀ Vᵀ Y T / 2 */
    double *updates;    /* Vᵀ, Wᵀ and Vᵀ again, for each row of tiles */
    double *partials;   /* of Y, for each row of tiles, one from each square in its row or column */
} band_step;

static int64_t triangle(int64_t side)
{
    return side * (side + 1) / 2;
}

static double *tile_at(const reduction *job, int64_t row, int64_t column)
{
    return job->lower + (triangle(row) + column) * TILE;
}

static int64_t most_squares_across(int64_t tiles)
{
    return MAX(MIN(divide_up(tiles, LEAST_SIDE), SQUARES_ACROSS), divide_up(tiles, MOST_SIDE));
}

int64_t band_tiles_size(int64_t n)
{
    return triangle(divide_up(n, BAND)) * TILE;
}

int64_t band_work_size(int64_t n)
{
    int64_t tiles = divide_up(n, BAND);
    return (3 + tiles * (3 + MAX(most_squares_across(tiles), 2))) * TILE;
}

/* Y, once the partial sums are added, is the first; Vᵀ Y is then kept in the second. */
static double *partial_at(const band_step *step, int64_t row, int64_t square)
{
    return step->partials + (row * MAX(step->squares_across, 2) + square) * TILE;
}

static void multiply_tiles(const reduction *job, gemm_form form, double alpha, const double *a,
                           const double *b, double beta, double *c)
{
    gemm_serial(job->ctx, &(gemm){SPECTRAL_FLOAT64, form, BAND, BAND, BAND, alpha, a, BAND, b, BAND,
                                  beta, c, BAND});
}

static void pay_update(const band_step *step, int64_t row, int64_t column)
{
    gemm_serial(step->job->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, BAND, BAND, 2 * BAND, -1,
                                        step->updates + 3 * row * TILE, BAND,
                                        step->updates + (3 * column + 1) * TILE, BAND, 1,
                                        tile_at(step->job, row, column), BAND});
}

static void load_tiles(void *state, int64_t begin, int64_t end, int worker)
{
    const reduction *job = state;
    const double scale = ldexp(1, -job->exponent);
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t height = MIN(job->n - row * BAND, BAND);
        if (height < BAND)
            memset(tile_at(job, row, 0), 0, (size_t)(row + 1) * TILE * sizeof(double));
        double *corner = tile_at(job, row, row);
        for (int64_t i = 0; i < height; i++) {
            const double *from = job->a + (row * BAND + i) * job->stride;
            for (int64_t column = 0; column <= row; column++)
                job->kernels->copy_scaled(tile_at(job, row, column) + i * BAND,
                                          from + column * BAND, column < row ? BAND : i + 1, scale);
            for (int64_t j = 0; j < i; j++)
                corner[j * BAND + i] = corner[i * BAND + j];
        }
    }
}

/* Works out one row of tiles of the update that the last panel, the one below, has left owing. */
static void prepare_update(const band_step *step, int64_t row)
{
    const reduction *job = step->job;
    const double *v = tile_at(job, step->active + 1, row);
    const double *mixer = tile_at(job, step->active + 1, step->active + 1);
    double *update = step->updates + 3 * row * TILE;
    job->kernels->transpose_tile(update, v);
    memcpy(update + 2 * TILE, update, TILE * sizeof *update);
    multiply_tiles(job, GEMM_NT, 1, mixer, partial_at(step, row, 0), 0, update + TILE);
    multiply_tiles(job, GEMM_TN, 1, step->correction, update, 1, update + TILE);
}

static void prepare_panel(void *state, int64_t begin, int64_t end, int worker)
{
    const band_step *step = state;
    (void)worker;
    for (int64_t column = begin; column < end; column++) {
        double *tile = tile_at(step->job, step->active, column);
        if (step->owing) {
            prepare_update(step, column);
            pay_update(step, step->active, column);
        }
        step->job->kernels->transpose_tile(tile, tile);
    }
}

static void sweep_square(const band_step *step, int64_t down, int64_t across)
{
    const reduction *job = step->job;
    const int64_t top = down * step->side;
    const int64_t left = across * step->side;
    for (int64_t row = top; row < MIN(top + step->side, step->active); row++) {
        for (int64_t column = left; column < MIN(left + step->side, row + 1); column++) {
            const double *tile = tile_at(job, row, column);
            if (step->owing)
                pay_update(step, row, column);
            multiply_tiles(job, GEMM_NN, 1, tile, tile_at(job, step->active, column), column > left,
                           partial_at(step, row, across));
            if (column < row)
                multiply_tiles(job, GEMM_TN, 1, tile, tile_at(job, step->active, row), row > top,
                               partial_at(step, column, down));
        }
    }
}

/* The small squares, on the diagonal and in the last row, come last, to even out the load. */
static void sweep_squares(void *state, int64_t begin, int64_t end, int worker)
{
    const band_step *step = state;
    const int64_t off_diagonal = triangle(step->squares_across - 1);
    (void)worker;
    for (int64_t square = begin; square < end; square++) {
        if (square >= off_diagonal) {
            sweep_square(step, square - off_diagonal, square - off_diagonal);
            continue;
        }
        int64_t down = 1;
        while (triangle(down) <= square)
            down++;
        sweep_square(step, down, square - triangle(down - 1));
    }
}

static void add_tile(double *restrict sum, const double *restrict tile)
{
    for (int i = 0; i < TILE; i++)
        sum[i] += tile[i];
}

static void add_partials(void *state, int64_t begin, int64_t end, int worker)
{
    const band_step *step = state;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double *y = partial_at(step, row, 0);
        for (int64_t square = 1; square < step->squares_across; square++)
            add_tile(y, partial_at(step, row, square));
        multiply_tiles(step->job, GEMM_TN, 1, tile_at(step->job, step->active, row), y, 0,
                       partial_at(step, row, 1));
    }
}

/* Forms Y and the correction for the panel that has just been factored. */
static spectral_status apply_panel(band_step *step)
{
    const reduction *job = step->job;
    step->side = CLAMP(divide_up(step->active, SQUARES_ACROSS), LEAST_SIDE, MOST_SIDE);
    step->squares_across = divide_up(step->active, step->side);
    spectral_status status =
        reduction_loop(job, triangle(step->squares_across),
                       4 * PRODUCT_NANOS * (double)(step->side * step->side), sweep_squares, step);
    status =
        status ? status : reduction_loop(job, step->active, 5 * PRODUCT_NANOS, add_partials, step);
    if (status)
        return status;

    const double *mixer = tile_at(job, step->active, step->active);
    double *inner = partial_at(step, 0, 1);
    double *mixed = job->work + TILE;
    for (int64_t row = 1; row < step->active; row++)
        add_tile(inner, partial_at(step, row, 1));
    multiply_tiles(job, GEMM_NN, 1, mixer, inner, 0, mixed);
    multiply_tiles(job, GEMM_NT, -0.5, mixed, mixer, 0, step->correction);
    step->owing = true;
    return SPECTRAL_OK;
}

/* Moves the panel's row of tiles into the band, and leaves V and Tᵀ in its place. */
static spectral_status take_panel(band_step *step)
{
    const reduction *job = step->job;
    const int64_t first = step->active * BAND;
    double *corner = tile_at(job, step->active, step->active);
    if (step->owing) {
        prepare_update(step, step->active);
        pay_update(step, step->active, step->active);
    }
    for (int64_t j = 0; j < BAND; j++)
        for (int64_t i = j; i < BAND; i++)
            job->band[(first + j) * BAND_STRIDE + first + i] = corner[i * BAND + j];
    if (step->active == 0)
        return SPECTRAL_OK;

    spectral_status status =
        reduction_loop(job, step->active, 6 * PRODUCT_NANOS, prepare_panel, step);
    if (status)
        return status;
    double *lower = job->work + 2 * TILE;
    job->kernels->factor_panel(tile_at(job, step->active, 0), first, lower, corner);
    for (int64_t j = 0; j < BAND; j++)
        memcpy(job->band + (first - BAND + j) * BAND_STRIDE + first, lower + j * BAND,
               (size_t)(j + 1) * sizeof *lower);
    return apply_panel(step);
}

spectral_status band_reduce(const reduction *job)
{
    const int64_t tiles = divide_up(job->n, BAND);
    memset(job->band, 0, (size_t)chase_band_size(job->n) * sizeof *job->band);
    spectral_status status =
        reduction_loop(job, tiles, 20 * (double)job->n, load_tiles, (void *)job);
    band_step step = {.job = job,
                      .correction = job->work,
                      .updates = job->work + 3 * TILE,
                      .partials = job->work + 3 * (tiles + 1) * TILE};
    for (step.active = tiles - 1; !status && step.active >= 0; step.active--) {
        status = take_panel(&step);
        if (!status && job->caller)
            status = stage_progress(job->caller, 1 - pow((double)step.active / (double)tiles, 3));
    }
    return status;
}

typedef struct panel_run {
    const reduction *job;
    const strips *vectors;
    int64_t begin;
    int64_t end;
} panel_run;

static void reflect_by_panels(void *state, int64_t begin, int64_t end, int worker)
{
    const panel_run *run = state;
    const spectral_context *ctx = run->job->ctx;
    _Alignas(64) double dots[BAND * STRIP];
    _Alignas(64) double shares[BAND * STRIP];
    (void)worker;
    for (int64_t strip = begin; strip < end; strip++) {
        double *z = strip_at(run->vectors, strip);
        for (int64_t panel = run->begin; panel < run->end; panel++) {
            const double *v = tile_at(run->job, panel, 0);
            const double *mixer = tile_at(run->job, panel, panel);
            gemm_serial(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, BAND, STRIP, panel * BAND, 1, v,
                                     BAND, z, STRIP, 0, dots, STRIP});
            gemm_serial(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, BAND, STRIP, BAND, 1, mixer, BAND,
                                     dots, STRIP, 0, shares, STRIP});
            gemm_serial(ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, panel * BAND, STRIP, BAND, -1, v,
                                     BAND, shares, STRIP, 1, z, STRIP});
        }
    }
}

spectral_status band_transform_back(const reduction *job, const strips *vectors)
{
    const int64_t tiles = divide_up(job->n, BAND);
    spectral_status status = SPECTRAL_OK;
    for (int64_t panel = 1; !status && panel < tiles; panel += PANELS_A_LOOP) {
        panel_run run = {job, vectors, panel, MIN(panel + PANELS_A_LOOP, tiles)};
        status = parallel_for(job->caller, vectors->count,
                              PRODUCT_NANOS * (double)(PANELS_A_LOOP * run.end), reflect_by_panels,
                              &run);
    }
    return status;
}
