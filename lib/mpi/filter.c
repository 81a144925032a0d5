/* Chebyshev-filtered subspace iteration across ranks. The filters, the stopping rule and the
 * arithmetic are those of lib/eigen; this file adds the communication. In a network nearly every
 * vertex is a ghost somewhere, so ghost rows are quantized to one byte an entry. The rounding error
 * averages out over a vertex's edges, and is mostly below what labels need. A long solve switches
 * to floats. */
#include "mpi/filter.h"

#include "core/random.h"
#include "eigen/filtered.h"
#include "eigen/small.h"

/* Rows are sent as bytes for the first ROUNDED_PRODUCTS products. Meanwhile the degree is capped,
 * since a higher one would amplify the rounding error too much. */
enum { ROUNDED_PRODUCTS = 32, ROUNDED_DEGREE = 8, SAMPLING_STRIDE = 31 };
/* If a solve needs more products than this, the eigengap is too narrow for filtering. */
enum { MOST_PRODUCTS = 600, ROWS_A_COLUMN = 100 };
/* The first filter amplifies the lowest eigenvector by FIRST_GAIN × √n, since a random start holds
 * only 1/√n of it. */
static const double FIRST_GAIN = 100;

typedef struct filtering {
    const halo *map;
    eigenproblem problem; /* its `n` is the whole graph's */
    subspace space;       /* its block has the global shape, and no values */
    block x;              /* this and the next have ghosts */
    block image;
    int8_t *packed;  /* for each row its quantization step, a float, and then the entries */
    double *squares; /* of each column, in a sample of rows */
    float *scale;    /* what each column is multiplied by before it is packed */
} filtering;

static block own_rows(const filtering *work, const block *vectors)
{
    return (block){vectors->values, work->map->own, vectors->width, vectors->type};
}

static int64_t packed_size(const filtering *work)
{
    return (int64_t)sizeof(float) + work->x.width;
}

/* Columns grow at different rates, so each is scaled to the same size before a row is quantized. */
static spectral_status measure_columns(const filtering *work)
{
    int64_t width = work->x.width;
    memset(work->squares, 0, (size_t)width * sizeof *work->squares);
    for (int64_t row = 0; row < work->map->own; row += SAMPLING_STRIDE) {
        const float *values = block_row(&work->x, row);
        for (int64_t j = 0; j < width; j++)
            work->squares[j] += (double)values[j] * values[j];
    }
    spectral_status status = team_allreduce(work->map->all, MPI_SUM, work->squares, width);
    for (int64_t j = 0; j < width; j++)
        work->scale[j] = (float)(1 / sqrt(CLAMP(work->squares[j], 1e-30, 1e30)));
    return status;
}

static void pack_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const filtering *work = job;
    int64_t width = work->x.width;
    const float *restrict scale = work->scale;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const float *restrict values = block_row(&work->x, row);
        int8_t *restrict to = work->packed + row * packed_size(work) + sizeof(float);
        float largest = 1e-30F;
        for (int64_t j = 0; j < width; j++)
            largest = MAX(largest, fabsf(values[j] * scale[j]));
        float unit = largest / INT8_MAX;
        float factor = 1 / unit;
        memcpy(to - sizeof unit, &unit, sizeof unit);
        for (int64_t j = 0; j < width; j++)
            to[j] = (int8_t)(int)(values[j] * scale[j] * factor + copysignf(0.5F, values[j]));
    }
}

static void unpack_ghosts(void *job, int64_t begin, int64_t end, int worker)
{
    const filtering *work = job;
    int64_t width = work->x.width;
    const float *restrict scale = work->scale;
    (void)worker;
    for (int64_t row = work->map->own + begin; row < work->map->own + end; row++) {
        const int8_t *restrict from = work->packed + row * packed_size(work) + sizeof(float);
        float *restrict values = block_row(&work->x, row);
        float unit = 0;
        memcpy(&unit, from - sizeof unit, sizeof unit);
        for (int64_t j = 0; j < width; j++)
            values[j] = unit * (float)from[j] / scale[j];
    }
}

static spectral_status fetch_rounded_rows(filtering *work)
{
    const halo *map = work->map;
    spectral_context *ctx = map->all->ctx;
    double nanos = (double)work->x.width;
    spectral_status status = measure_columns(work);
    if (!status)
        status = parallel_for(ctx, map->own, nanos, pack_rows, work);
    if (!status)
        status = halo_update(map, work->packed, packed_size(work));
    return status ? status : parallel_for(ctx, map->ghosts, nanos, unpack_ghosts, work);
}

/* image = alpha A x + beta x + gamma image. */
static spectral_status multiply(filtering *work, recurrence terms)
{
    spectral_context *ctx = work->map->all->ctx;
    int64_t row_size = work->x.width * (int64_t)sizeof(float);
    spectral_status status = work->space.products++ < ROUNDED_PRODUCTS
                                 ? fetch_rounded_rows(work)
                                 : halo_update(work->map, work->x.values, row_size);
    return status ? status
                  : problem_recur(ctx, &work->problem, terms, &work->x, &work->image, NULL);
}

/* xᵀ mass `right`, over all ranks. */
static spectral_status inner_products(const filtering *work, const block *right, small products)
{
    team *all = work->map->all;
    block x = own_rows(work, &work->x);
    block y = own_rows(work, right);
    spectral_status status = block_products(all->ctx, work->problem.mass, (block_list){1, {&x}},
                                            (block_list){1, {&y}}, products.at);
    return status ? status : team_allreduce(all, MPI_SUM, products.at, x.width * x.width);
}

/* Turns A x in `image` into the residuals, and computes their norms. */
static spectral_status compute_residuals(filtering *work)
{
    team *all = work->map->all;
    subspace *space = &work->space;
    block residual = own_rows(work, &work->image);
    spectral_status status = block_add(all->ctx, &residual, {residual.values, .factor = 1},
                                       {work->x.values, -1, .by_column = space->values});
    if (!status)
        status = block_dots(all->ctx, work->problem.mass, &residual, &residual, space->residuals);
    if (!status)
        status = team_allreduce(all, MPI_SUM, space->residuals, residual.width);
    for (int64_t j = 0; j < residual.width; j++)
        space->residuals[j] = sqrt(space->residuals[j]);
    return status;
}

static void draw_noise(void *job, int64_t begin, int64_t end, int worker)
{
    const filtering *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        uint64_t number = (uint64_t)halo_global_index(work->map, row);
        random_stream stream = random_open(work->space.goal.seed, number);
        double spread = sqrt(12 / (work->problem.mass[row] * (double)work->map->total));
        float *values = block_row(&work->x, row);
        for (int64_t j = 0; j < work->x.width; j++)
            values[j] = (float)(spread * (random_uniform(&stream) - 0.5));
    }
}

/* A random start of about unit length, which does not depend on how the vertices are distributed.
 * Without self-loops, its Rayleigh quotient is 1. */
static spectral_status start_from_noise(filtering *work)
{
    for (int64_t j = 0; j < work->x.width; j++)
        work->space.values[j] = 1;
    spectral_status status = parallel_for(work->map->all->ctx, work->map->own,
                                          3 * (double)work->x.width, draw_noise, work);
    if (!status)
        status = multiply(work, (recurrence){1, 0, 0});
    return status ? status : compute_residuals(work);
}

/* The polynomial's first step needs no product: it follows from the residuals in `image`. */
static spectral_status apply_filter(filtering *work, const filter *shape)
{
    double centre = 0.5 * (shape->upper + shape->cut);
    double radius = 0.5 * (shape->upper - shape->cut);
    block next = own_rows(work, &work->image);
    spectral_status status =
        block_add(work->map->all->ctx, &next, {next.values, .factor = 1 / radius},
                  {work->x.values, 1 / radius, .by_column = work->space.values},
                  {work->x.values, .factor = -centre / radius});
    SWAP(work->x, work->image);
    for (int degree = 1; !status && degree < shape->degree; degree++) {
        status = multiply(work, (recurrence){2 / radius, -2 * centre / radius, -1});
        SWAP(work->x, work->image);
    }
    return status;
}

static spectral_status transform(const filtering *work, const block *vectors, small coefficients)
{
    block own = own_rows(work, vectors);
    block_list list = {1, {&own}};
    return block_transform(work->map->all->ctx, list, coefficients.at, list);
}

/* Makes x orthonormal before it is rounded, so that no weak direction is lost. */
static spectral_status orthonormalize(filtering *work, small gram, small whitener, bool *full_rank)
{
    team *all = work->map->all;
    int64_t width = work->x.width;
    double *lengths = work->space.residuals;
    whitening outcome = {0};
    spectral_status status = inner_products(work, &work->x, gram);
    for (int64_t j = 0; j < width; j++)
        lengths[j] = *small_entry(gram, j, j);
    double trace = 0;
    for (int64_t j = 0; j < width; j++)
        trace += lengths[j];
    if (!status && isfinite(trace))
        status = small_whiten(all->ctx, gram, lengths, 10 * FLT_EPSILON, whitener, &outcome);
    *full_rank = outcome.rank == width;
    if (!status)
        status = team_broadcast(all, whitener.at, width * width * (int64_t)sizeof(double));
    return status ? status : transform(work, &work->x, whitener);
}

/* Rayleigh-Ritz: turns x into the Ritz vectors of its span. `full_rank` is false if x has lost
 * rank. */
static spectral_status rayleigh_ritz(filtering *work, bool *full_rank)
{
    team *all = work->map->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t width = work->x.width;
    small products = small_allocate(&scratch, width, width);
    small identity = small_allocate(&scratch, width, width);
    small vectors = small_allocate(&scratch, width, width);
    if (!products.at || !identity.at || !vectors.at)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t j = 0; j < width; j++)
        *small_entry(identity, j, j) = 1;
    spectral_status status = orthonormalize(work, products, vectors, full_rank);
    if (status || !*full_rank)
        return status;
    status = multiply(work, (recurrence){1, 0, 0});
    if (!status)
        status = inner_products(work, &work->image, products);
    if (!status)
        status = small_ritz_pairs(all->ctx, products, identity, work->space.values, vectors);
    if (!status)
        status = team_broadcast(all, vectors.at, width * width * (int64_t)sizeof(double));
    if (!status)
        status = transform(work, &work->x, vectors);
    if (!status)
        status = transform(work, &work->image, vectors);
    return status ? status : compute_residuals(work);
}

static spectral_status iterate(filtering *work)
{
    subspace *space = &work->space;
    spectral_status status = start_from_noise(work);
    if (status)
        return status;
    filter shape = guess_filter(&work->problem, space, false);
    /* Until this many products the eigenvectors have not emerged from the random start, so the Ritz
     * values cannot guide the filter. */
    int64_t warm_up_products = shape.degree;
    double first_degree = log(FIRST_GAIN * sqrt((double)space->x.rows)) / growth_rate(&shape, 0);
    while (!status && space->excess > 1 && space->products < MOST_PRODUCTS) {
        bool full_rank = false;
        if (space->iterations == 0)
            shape.degree = (int)MAX(first_degree, 2);
        if (space->products < ROUNDED_PRODUCTS)
            shape.degree = MIN(shape.degree, ROUNDED_DEGREE);
        status = apply_filter(work, &shape);
        if (!status)
            status = rayleigh_ritz(work, &full_rank);
        if (status || !full_rank)
            return status;
        subspace_assess(space);
        bool escaped = catch_escapes(&shape, &work->problem, space) < space->x.width;
        if (escaped || space->products < warm_up_products) {
            space->excess = INFINITY;
            shape.degree = ROUNDED_DEGREE;
        } else {
            refine_filter(&shape, &work->problem, space);
        }
        status = subspace_advance(work->map->all->ctx, space, 1);
    }
    return status;
}

static bool suits_filter(const filtering *work, const shard *part, const spectral_options *options)
{
    return work->problem.ground && problem_takes_float(&work->problem) &&
           part->entries > GATHERED_LINKS && part->map.total > ROWS_A_COLUMN * work->x.width &&
           !option_is_set(options, SPECTRAL_OPT_SOLVER) &&
           !option_is_set(options, SPECTRAL_OPT_TOLERANCE) &&
           !option_is_set(options, SPECTRAL_OPT_SOLVER_ITERATIONS);
}

static void write_pairs(const filtering *work, const spectral_laplacian *laplacian,
                        spectral_eigenpairs *pairs)
{
    memcpy(pairs->values, work->space.values, (size_t)pairs->count * sizeof(double));
    memcpy(pairs->residuals, work->space.residuals, (size_t)pairs->count * sizeof(double));
    for (int64_t row = 0; row < work->map->own; row++) {
        float factor = (float)laplacian_vector_factor(laplacian, row);
        const float *from = block_row(&work->x, row);
        float *to = row_values(pairs->vectors, row);
        for (int64_t j = 0; j < pairs->count; j++)
            to[j] = factor * from[j];
    }
}

spectral_status filter_across(const shard *part, const spectral_laplacian *laplacian,
                              int64_t wanted, const spectral_options *options,
                              spectral_eigenpairs *pairs)
{
    const halo *map = &part->map;
    spectral_context *ctx = map->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t width = block_width(MAX(pairs->count, wanted + 3), SPECTRAL_FLOAT32);
    filtering work = {map, .x.width = width};
    pairs->converged = false;
    spectral_status status =
        laplacian->ground ? problem_open(&scratch, &laplacian->op, &work.problem) : SPECTRAL_OK;
    if (status || !suits_filter(&work, part, options))
        return status;
    work.problem.n = map->total;
    work.problem.lower_bound = 0;
    work.space = (subspace){.goal = eigen_goal_from(ctx, map->total, wanted, pairs->count - wanted,
                                                    EIGEN_FOR_LABELS, options),
                            .x = {NULL, map->total, width, SPECTRAL_FLOAT32},
                            .values = pool_zeros(&scratch, width, sizeof(double)),
                            .residuals = pool_zeros(&scratch, width, sizeof(double)),
                            .norm = work.problem.upper_bound,
                            .excess = INFINITY,
                            .pace = pace_open()};
    work.x = block_allocate(&scratch, halo_size(map), width, SPECTRAL_FLOAT32);
    work.image = block_allocate(&scratch, halo_size(map), width, SPECTRAL_FLOAT32);
    work.packed = pool_array(&scratch, halo_size(map), packed_size(&work));
    work.squares = pool_array(&scratch, width, sizeof *work.squares);
    work.scale = pool_array(&scratch, width, sizeof *work.scale);
    if (!work.squares || !work.scale || !work.space.values || !work.space.residuals ||
        !work.x.values || !work.image.values || !work.packed)
        return SPECTRAL_ERR_MEMORY;
    status = iterate(&work);
    if (status || !(work.space.excess <= 1))
        return status;
    pool_drop(work.image.values);
    write_pairs(&work, laplacian, pairs);
    pairs->converged = true;
    return eigen_report(ctx, &work.space, SPECTRAL_SOLVER_FILTERED, options);
}
