#include "eigen/filtered.h"

#include "eigen/correction.h"

/* A correction's rounding errors grow with the fourth power of the degree. */
enum { LEAST_DEGREE = 2, MOST_DEGREE = 500, MOST_CORRECTED_DEGREE = 100 };

/* A long round counts as several iterations, so that their limit also bounds the time. */
enum { DEGREES_AN_ITERATION = 50 };

/* Below this error a column may stand for its eigenvector while others are filtered. */
static const double LOCKED_ERROR = 1e-4;

double growth_rate(const filter *shape, double value)
{
    double position = fabs(2 * value - shape->cut - shape->upper) / (shape->upper - shape->cut);
    return acosh(MAX(position, 1));
}

static int clamp_degree(double degree)
{
    return (int)ceil(fmax(fmin(degree, MOST_DEGREE), LEAST_DEGREE));
}

/* How far one vector may outgrow another before the other's digits are gone. */
static double most_log_spread(const subspace *space)
{
    return space->x.type == SPECTRAL_FLOAT32 ? log(1e4) : log(1e7);
}

static void keep_open(filter *shape, const subspace *space)
{
    shape->upper = MAX(shape->upper, shape->cut + (space->norm > 0 ? 1e-3 * space->norm : 1));
}

/* Rounding puts a trace of the null vectors back, which must stay well under what grows at `rate`:
 * else taking it out leaves a larger trace each round. The degree will be rounded up. */
static double most_degree_beside_nulls(const filter *shape, const eigenproblem *problem,
                                       const subspace *space, double rate)
{
    double lead = problem->null_count ? growth_rate(shape, 0) - rate : 0;
    return lead > 0 ? -log(4 * subspace_epsilon(space)) / lead - 1 : INFINITY;
}

/* Noise holds a share 1/√n of each eigenvector; this degree lets the extreme ones take over. */
static void set_blind_degree(filter *shape, const eigenproblem *problem, const subspace *space)
{
    keep_open(shape, space);
    shape->locked = 0;
    double rate = fmax(growth_rate(shape, shape->lowest), growth_rate(shape, shape->highest));
    shape->degree = clamp_degree(fmin((log(1e5) + 0.5 * log((double)space->x.rows)) / rate,
                                      most_degree_beside_nulls(shape, problem, space, rate)));
}

/* The last column is noise, so its Rayleigh quotient and residual are the spectrum's mean and
 * deviation. A well-mixed graph has its bulk within two deviations, as in the semicircle law. A
 * guess of the top that is too low costs one round, and is then put right. */
filter guess_filter(const eigenproblem *problem, const subspace *space, bool by_correction)
{
    double mean = space->values[space->x.width - 1];
    double deviation = space->residuals[space->x.width - 1];
    double reach = deviation * sqrt((double)problem->n);
    filter shape = {.lowest = problem->mass ? MAX(mean - reach, 0) : mean - reach,
                    .highest = fmin(problem->upper_bound, mean + reach),
                    .by_correction = by_correction};
    shape.cut = MAX(mean - 2 * deviation, shape.lowest + 0.25 * (mean - shape.lowest));
    shape.upper = MIN(mean + 2.4 * deviation, shape.highest);
    set_blind_degree(&shape, problem, space);
    return shape;
}

/* Each new round wastes its first few degrees, so a narrow gap wants long rounds, and corrections
 * can go on past what would drown them. A tie that runs past the block gains nothing from that. */
static bool outlasts_leaders(const filter *shape, double rate)
{
    return shape->by_correction && rate * MOST_CORRECTED_DEGREE > 2;
}

/* The degree may double, as long as nothing drowns what grows at `rate`. */
static double most_degree(const filter *shape, const eigenproblem *problem, const subspace *space,
                          double rate)
{
    double fastest =
        growth_rate(shape, space->values[shape->locked] - space->residuals[shape->locked]);
    double most = fmin(2.0 * shape->degree, most_log_spread(space) / MAX(fastest - rate, 0));
    most = fmin(most, 2 * most_log_spread(space) / fastest);
    most = shape->by_correction ? fmin(most, MOST_CORRECTED_DEGREE) : most;
    return outlasts_leaders(shape, rate)
               ? most
               : fmin(most, most_degree_beside_nulls(shape, problem, space, rate));
}

void refine_filter(filter *shape, const eigenproblem *problem, const subspace *space)
{
    int64_t last = space->required - 1;
    double slowest = space->values[last];
    double end = space->values[space->x.width - 1];
    /* Guards that are still noise say little, so a lower cut is kept while it is of use. */
    double estimate = slowest - space->residuals[last];
    shape->cut = fmin(end, fmax(shape->cut, estimate + 0.3 * (end - estimate)));
    keep_open(shape, space);

    double rate = growth_rate(shape, MIN(slowest, shape->cut));
    shape->locked = 0;
    while (outlasts_leaders(shape, rate) && shape->locked < last &&
           space->residuals[shape->locked] <
               LOCKED_ERROR * (slowest - space->values[shape->locked]))
        shape->locked++;

    double needed = acosh(1.5 * MAX(space->excess, 1)) / rate;
    double most = most_degree(shape, problem, space, rate);
    if (!(needed <= most)) {
        /* Too small a gap, or a tie that runs past the block: move the cut to where this degree
         * still bites. */
        double share = 2 / (double)clamp_degree(most);
        shape->cut = fmax(shape->cut, slowest + 0.25 * share * share * (shape->upper - slowest));
        keep_open(shape, space);
    }
    shape->degree = clamp_degree(fmin(needed, most));
}

int64_t catch_escapes(filter *shape, const eigenproblem *problem, const subspace *space)
{
    int64_t first = space->x.width;
    if (shape->upper >= problem->upper_bound)
        return first;
    double limit = shape->upper + subspace_floor(space);
    while (first > 0 && space->values[first - 1] > limit)
        first--;
    for (int64_t j = 0; j < space->x.width; j++) {
        double top = space->values[j] + space->residuals[j];
        if (top > limit)
            shape->upper = fmax(shape->upper, top + 0.02 * (top - shape->cut));
    }
    shape->upper = fmin(shape->upper, problem->upper_bound);
    shape->highest = MAX(shape->highest, shape->upper);
    return first;
}

/* Filters x, given the residuals of `values`. The two blocks may trade places. */
static spectral_status apply_filter(spectral_context *ctx, const eigenproblem *problem,
                                    const filter *shape, subspace *space, block *residual,
                                    const block *spare)
{
    double centre = 0.5 * (shape->upper + shape->cut);
    double radius = 0.5 * (shape->upper - shape->cut);
    if (shape->by_correction) {
        double fastest = growth_rate(shape, problem->null_count ? 0 : space->values[0]);
        chebyshev polynomial = {centre, radius, shape->degree,
                                clamp_degree(most_log_spread(space) / fastest - 1), shape->locked};
        return filter_by_correction(ctx, problem, polynomial, space, residual, spare);
    }
    spectral_status status = block_add(ctx, residual, {residual->values, .factor = 1 / radius},
                                       {space->x.values, 1 / radius, .by_column = space->values},
                                       {space->x.values, .factor = -centre / radius});
    SWAP(space->x, *residual);
    for (int degree = 1; !status && degree < shape->degree; degree++) {
        status = problem_recur(ctx, problem, (recurrence){2 / radius, -2 * centre / radius, -1},
                               &space->x, residual, spare);
        SWAP(space->x, *residual);
        space->products++;
    }
    return status;
}

/* Rayleigh quotients and residuals of the columns as they are, which is all that noise is worth. */
static spectral_status survey(spectral_context *ctx, const eigenproblem *problem, subspace *space,
                              const block *residual)
{
    double *lengths = space->residuals;
    space->products++;
    spectral_status status = problem_deflate(ctx, problem, &space->x, NULL);
    if (!status)
        status = problem_multiply(ctx, problem, &space->x, residual);
    if (!status)
        status = block_dots(ctx, problem->mass, &space->x, &space->x, lengths);
    if (!status)
        status = block_dots(ctx, problem->mass, &space->x, residual, space->values);
    if (status)
        return status;
    for (int64_t j = 0; j < space->x.width; j++)
        space->values[j] = lengths[j] > 0 ? space->values[j] / lengths[j] : 0;
    return subspace_measure(ctx, problem, space, residual, residual);
}

static spectral_status iterate(spectral_context *ctx, const eigenproblem *problem, subspace *space,
                               block *residual, const block *spare)
{
    spectral_status status = survey(ctx, problem, space, residual);
    filter shape = guess_filter(problem, space, spare->type != space->x.type);
    while (!status) {
        status = apply_filter(ctx, problem, &shape, space, residual, spare);
        if (!status)
            status = subspace_project(ctx, problem, space, residual);
        if (!status)
            status = subspace_measure(ctx, problem, space, residual, residual);
        if (status)
            break;
        subspace_assess(space);
        int64_t escaped = catch_escapes(&shape, problem, space);
        if (escaped < space->x.width)
            space->excess = INFINITY;
        status = subspace_advance(ctx, space, 1 + shape.degree / DEGREES_AN_ITERATION);
        if (status || space->excess <= 1 || subspace_must_stop(space))
            break;

        if (escaped == space->x.width) {
            refine_filter(&shape, problem, space);
        } else if (!(status = subspace_randomize(ctx, problem, space, escaped))) {
            status = survey(ctx, problem, space, residual);
            set_blind_degree(&shape, problem, space);
        }
    }
    return status;
}

spectral_status filtered_solve(spectral_context *ctx, const eigenproblem *problem, subspace *space)
{
    SCOPED pool scratch = scratch_open(ctx);
    const block own = space->x;
    spectral_type step_type = correction_pays(ctx, problem, &own) ? SPECTRAL_FLOAT32 : own.type;
    block residual =
        block_allocate(&scratch, own.rows, block_width(own.width, step_type), own.type);
    residual.width = own.width;
    block spare = problem->edges.start && step_type == own.type
                      ? residual
                      : block_allocate(&scratch, own.rows, own.width, step_type);
    if (!residual.values || !spare.values)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = iterate(ctx, problem, space, &residual, &spare);
    if (!status && space->x.values != own.values)
        status = block_add(ctx, &own, {space->x.values, .factor = 1});
    space->x = own;
    return status;
}
