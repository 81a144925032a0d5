#include "eigen/subspace.h"

#include "eigen/small.h"

/* A target within this factor of the floor is just as hard to reach. */
static const double NEAR_FLOOR = 64;

spectral_status subspace_open(pool *owner, const eigenproblem *problem, eigen_goal goal,
                              int64_t width, spectral_type type, subspace *space)
{
    *space = (subspace){.goal = goal,
                        .x = block_allocate(owner, problem->n, width, type),
                        .norm = isnan(problem->upper_bound) ? 0 : fabs(problem->upper_bound),
                        .lower_bound = problem->lower_bound,
                        .required = goal.wanted,
                        .excess = INFINITY};
    space->values = pool_zeros(owner, space->x.width, sizeof *space->values);
    space->residuals = pool_zeros(owner, space->x.width, sizeof *space->residuals);
    return space->x.values && space->values && space->residuals ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

double subspace_floor(const subspace *space)
{
    return (space->x.type == SPECTRAL_FLOAT32 ? 8 : 64) * subspace_epsilon(space) * space->norm;
}

spectral_status subspace_randomize(spectral_context *ctx, const eigenproblem *problem,
                                   subspace *space, int64_t first)
{
    /* Until noise has had a few steps, its Ritz values say nothing of the gaps. */
    enum { STEPS_FROM_NOISE = 3 };
    space->goal.least_iterations = STEPS_FROM_NOISE;
    return block_randomize(ctx, &space->x, first, problem->mass, space->goal.seed++);
}

/* A block's bytes, for copying. */
static small as_doubles(const block *x)
{
    int64_t width = x->width * type_size(x->type) / 8;
    return (small){x->values, x->rows, width, width};
}

spectral_status subspace_widen(pool *owner, const eigenproblem *problem, subspace *space)
{
    const subspace old = *space;
    spectral_status status =
        subspace_open(owner, problem, old.goal, 2 * old.x.width, old.x.type, space);
    if (status)
        return status;
    space->norm = old.norm;
    space->iterations = old.iterations;
    space->products = old.products;
    status = small_copy(owner->ctx, as_doubles(&old.x), as_doubles(&space->x));
    pool_drop(old.x.values);
    return status ? status : subspace_randomize(owner->ctx, problem, space, old.x.width);
}

/* Brings x close enough to orthonormal that `whitener` finishes the job without loss. */
static spectral_status condition(spectral_context *ctx, const eigenproblem *problem,
                                 subspace *space, small gram, small whitener)
{
    enum { MOST_ROUNDS = 8 };
    block_list x = {1, {&space->x}};
    int64_t width = space->x.width;
    double *lengths = space->residuals;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        spectral_status status = problem_deflate(ctx, problem, &space->x, NULL);
        if (!status)
            status = block_products(ctx, problem->mass, x, x, gram.at);
        if (status)
            return status;
        for (int64_t j = 0; j < width; j++)
            lengths[j] = *small_entry(gram, j, j);
        whitening outcome;
        status = small_whiten(ctx, gram, lengths, subspace_epsilon(space), whitener, &outcome);
        if (status ||
            (outcome.rank == width && outcome.weakest > (space->goal.for_labels ? 1e-3 : 0.1)))
            return status;
        if ((status = block_transform(ctx, x, whitener.at, x)))
            return status;
        if (outcome.rank < width &&
            (status = subspace_randomize(ctx, problem, space, outcome.rank)))
            return status;
    }
    return fail(ctx, SPECTRAL_ERR_CONVERGENCE,
                "the eigen-solver cannot keep %" PRId64
                " vectors independent; try the dense solver",
                width);
}

/* A caller's operator cannot be checked entry by entry, but its projection can. */
static spectral_status check_symmetric(spectral_context *ctx, small projection)
{
    double largest = 0;
    double skew = 0;
    for (int64_t i = 0; i < projection.rows; i++)
        for (int64_t j = 0; j <= i; j++) {
            largest = fmax(largest, fabs(*small_entry(projection, i, j)));
            skew =
                fmax(skew, fabs(*small_entry(projection, i, j) - *small_entry(projection, j, i)));
        }
    if (skew > 1e-5 * largest)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the operator is not symmetric: xᵀAy and yᵀAx differ by %.3g of its size",
                    skew / largest);
    return SPECTRAL_OK;
}

spectral_status subspace_project(spectral_context *ctx, const eigenproblem *problem,
                                 subspace *space, const block *image)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t width = space->x.width;
    small products = small_allocate(&scratch, width, width);
    small whitener = small_allocate(&scratch, width, width);
    small vectors = small_allocate(&scratch, width, width);
    if (!products.at || !whitener.at || !vectors.at)
        return SPECTRAL_ERR_MEMORY;
    block_list x = {1, {&space->x}};
    block_list ax = {1, {image}};

    bool untried = problem->op->product_nanos == 0 && space->iterations == 0;
    space->products++;
    spectral_status status = condition(ctx, problem, space, products, whitener);
    if (!status)
        status = problem_multiply(ctx, problem, &space->x, image);
    if (!status)
        status = block_products(ctx, problem->mass, x, ax, products.at);
    if (!status && untried)
        status = check_symmetric(ctx, products);
    if (!status)
        status = small_ritz_pairs(ctx, products, whitener, space->values, vectors);
    if (!status)
        status = small_multiply(ctx, GEMM_NN, 1, whitener, vectors, 0, products);
    if (!status)
        status = block_transform(ctx, x, products.at, x);
    if (status)
        return status;
    return block_transform(ctx, ax, products.at, ax);
}

spectral_status subspace_measure(spectral_context *ctx, const eigenproblem *problem,
                                 subspace *space, const block *image, const block *residual)
{
    spectral_status status = block_add(ctx, residual, {image->values, .factor = 1},
                                       {space->x.values, -1, .by_column = space->values});
    if (!status)
        status = block_dots(ctx, problem->mass, residual, residual, space->residuals);
    if (status)
        return status;
    for (int64_t j = 0; j < space->x.width; j++) {
        space->residuals[j] = sqrt(space->residuals[j]);
        space->norm = MAX(space->norm, hypot(space->values[j], space->residuals[j]));
    }
    return SPECTRAL_OK;
}

/* Mixing with a neighbour inside the block is undone by the projection, so the gap that counts is
 * to the block's end. Where eigenvalues crowd, no gap is to be had: no single vector there means
 * anything, and it is enough to know its eigenvalue to within a share of its distance from 0, or
 * from 1, where the eigenvalues of pure noise gather. */
double subspace_label_gap(const subspace *space, int64_t j)
{
    double value = space->values[j];
    return fmax(subspace_top(space) - value, 0.25 * fmin(value, fabs(1 - value)));
}

static int64_t count_required(const subspace *space)
{
    if (space->goal.for_labels && !space->goal.from_caller)
        return space->goal.wanted;
    /* A guard that has nearly converged above them shows that the caller's start missed nothing. */
    double doubt = space->goal.from_caller ? 10 : 1;
    int64_t last = space->goal.wanted - 1;
    int64_t j = last + 1;
    while (j < space->x.width && space->values[j] - space->values[last] <=
                                     doubt * space->residuals[j] + 2 * subspace_floor(space))
        j++;
    /* A tie that runs past the block has no canonical basis, so its guards are of no use. */
    return j == space->x.width && !space->goal.from_caller ? space->goal.wanted : j;
}

/* From column j to the first distinct eigenvalue that is not required. If a tie runs past the
 * block, that one cannot be seen, and the gap under the tie stands in for it. */
static double precise_gap(const subspace *space, int64_t j)
{
    const double *values = space->values;
    double tied = 2 * subspace_floor(space);
    if (subspace_top(space) - values[j] > tied)
        return values[MIN(space->required, space->x.width - 1)] - values[j];
    int64_t first = j;
    while (first > 0 && values[j] - values[first - 1] <= tied)
        first--;
    return first ? values[j] - values[first - 1] : fabs(values[j] - space->lower_bound);
}

void subspace_assess(subspace *space)
{
    double floor = subspace_floor(space);
    space->required = count_required(space);
    space->excess = 0;
    space->settled = 0;
    space->at_floor = false;
    space->near_floor = false;
    for (int64_t j = 0; j < space->required; j++) {
        double gap = space->goal.for_labels ? subspace_label_gap(space, j) : precise_gap(space, j);
        double target = space->goal.tolerance * gap;
        /* A Ritz value errs by the squared residual over the gap. */
        if (space->goal.for_values)
            target = fmax(target, sqrt(subspace_epsilon(space) * space->norm * gap));
        space->at_floor |= target < floor;
        space->near_floor |= target < NEAR_FLOOR * floor;
        if (space->residuals[j] != 0)
            space->excess = MAX(space->excess, space->residuals[j] / MAX(target, floor));
        space->settled = space->excess <= 1 ? MIN(j + 1, space->required - 1) : space->settled;
    }
}

/* Residuals rise and fall, so much patience is lost only over a long span. */
static void keep_pace(pace *own, double excess, int64_t iterations, double patience)
{
    own->best = MIN(own->best, log10(CLAMP(excess, 1, 1e300)));
    own->span += iterations;
    if ((double)own->span < CLAMP(patience / 4, 25, 100))
        return;
    own->outlook = (double)own->span * own->best / MAX(own->marked - own->best, 1e-6);
    own->marked = own->best;
    own->span = 0;
}

bool subspace_is_spent(const subspace *space)
{
    return space->iterations >= space->goal.most_iterations ||
           (space->goal.most_products > 0 && (double)space->products >= space->goal.most_products);
}

spectral_status subspace_advance(spectral_context *ctx, subspace *space, int64_t iterations)
{
    space->iterations += iterations;
    keep_pace(&space->pace, space->excess, iterations, space->goal.patience);
    double digits = -log(MAX(space->goal.tolerance, DBL_EPSILON)) + 3;
    return stage_progress(ctx, 1 - log(MAX(space->excess, 1)) / digits);
}
