/* Weighted alternating least squares for implicit feedback (Hu, Koren and Volinsky, 2008). A listed
 * pair has the preference 1 and the confidence 1 + α w, and every other pair 0 and 1. With the
 * other side's factors V fixed, a row's factors u solve
 *
 *     (VᵀV + λ I + Σ α w v vᵀ) u = Σ (1 + α w) v,   with sums over the row's listed pairs.
 *
 * Balancing the factors after each half sweep makes VᵀV diagonal. A step of conjugate gradients
 * then costs O(pairs rank), and that diagonal is a good preconditioner. */
#include "kernels/ridge.h"
#include "ratings/ratings.h"

enum { MOST_STEPS = 8, LEAST_SWEEPS = 4 };
/* A row is done once its squared residual has fallen to this share. The next sweep goes on from it.
 */
static const double RESIDUAL_SHARE = 1e-2;
static const double LEAST_PENALTY = 1e-8;

/* A worker's vectors. */
enum { RIGHT_SIDE, RESIDUAL, DIRECTION, PRODUCT, VECTORS };

typedef struct half_sweep {
    const spectral_context *ctx;
    const spectral_completion *model;
    double lambda;
    double *weights[SIDES]; /* α w, laid out as each side's ratings are */
    double *vectors;
    double *diagonal; /* of VᵀV + λ I */
    spectral_side side;
    bool from_zero;
} half_sweep;

/* w is 1 where all values are equal, and grows with the logarithm of a count. */
static spectral_status weigh_pairs(pool *scratch, half_sweep *sweep)
{
    const spectral_ratings *ratings = sweep->model->ratings;
    const int64_t count = spectral_matrix_entries(ratings->by[SPECTRAL_SIDE_USERS]);
    const double *values = ratings->by[SPECTRAL_SIDE_USERS]->values;
    double unit = ratings->most;
    for (int64_t e = 0; e < count; e++)
        unit = values[e] > 0 ? MIN(unit, values[e]) : unit;
    for (int side = 0; side < SIDES; side++) {
        double *weights = pool_array(scratch, count, sizeof *weights);
        if (!weights)
            return SPECTRAL_ERR_MEMORY;
        values = ratings->by[side]->values;
        for (int64_t e = 0; e < count; e++) {
            bool is_least = ratings->least == ratings->most || values[e] == unit;
            double weight = is_least ? 1 : log2(unit + values[e]) - log2(unit);
            weights[e] = sweep->model->settings.confidence * weight;
            if (checkpoint_at(scratch->ctx, e))
                return SPECTRAL_ERR_CANCELLED;
        }
        sweep->weights[side] = weights;
    }
    return SPECTRAL_OK;
}

static double dot(const double *a, const double *b, int64_t length)
{
    double sum = 0;
    for (int64_t k = 0; k < length; k++)
        sum += a[k] * b[k];
    return sum;
}

static void multiply(const half_sweep *sweep, const picked_rows *pairs, const double *x,
                     double *product)
{
    for (int64_t k = 0; k < pairs->length; k++)
        product[k] = sweep->diagonal[k] * x[k];
    ridge_kernels_for(sweep->ctx)->add_gram_product(pairs, x, product);
}

/* Preconditioned conjugate gradients from `u`, whose residual is kept up to date. */
static void improve(const half_sweep *sweep, const picked_rows *pairs, double *u, double *vectors)
{
    const int64_t rank = pairs->length;
    double *residual = vectors + RESIDUAL * rank;
    double *direction = vectors + DIRECTION * rank;
    double *product = vectors + PRODUCT * rank;
    double first = 0, previous = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        for (int64_t k = 0; k < rank; k++)
            product[k] = residual[k] / sweep->diagonal[k];
        const double square = dot(residual, product, rank);
        first = step == 0 ? square : first;
        if (square <= RESIDUAL_SHARE * first || square < DBL_EPSILON * DBL_EPSILON)
            return;
        for (int64_t k = 0; k < rank; k++)
            direction[k] = step == 0 ? product[k] : product[k] + square / previous * direction[k];
        previous = square;
        multiply(sweep, pairs, direction, product);
        const double length = square / dot(direction, product, rank);
        for (int64_t k = 0; k < rank; k++) {
            u[k] += length * direction[k];
            residual[k] -= length * product[k];
        }
    }
}

/* Returns the row's weighted squared errors and its penalty. */
static double solve_row(const half_sweep *sweep, int64_t row, double *vectors)
{
    const spectral_completion *model = sweep->model;
    const spectral_matrix *rows = model->ratings->by[sweep->side];
    const int64_t rank = model->settings.rank;
    const picked_rows pairs = {
        factors_of(model, !sweep->side, 0), rank, rows->column + rows->start[row],
        sweep->weights[sweep->side] + rows->start[row], row_length(rows, row)};
    double *u = factors_of(model, sweep->side, row);
    double *right = vectors + RIGHT_SIDE * rank;
    double *residual = vectors + RESIDUAL * rank;
    if (sweep->from_zero || pairs.count == 0)
        memset(u, 0, (size_t)rank * sizeof *u);
    memset(right, 0, (size_t)rank * sizeof *right);
    double confidences = 0;
    for (int64_t e = 0; e < pairs.count; e++) {
        /* A value of 0 among counts is as if the pair were not listed. */
        const double confidence = pairs.targets[e] > 0 ? 1 + pairs.targets[e] : 0;
        const double *v = factors_of(model, !sweep->side, pairs.picks[e]);
        for (int64_t k = 0; k < rank; k++)
            right[k] += confidence * v[k];
        confidences += confidence;
    }
    multiply(sweep, &pairs, u, residual);
    for (int64_t k = 0; k < rank; k++)
        residual[k] = right[k] - residual[k];
    improve(sweep, &pairs, u, vectors);
    return confidences - dot(right, u, rank) - dot(residual, u, rank);
}

static int64_t vectors_size(const half_sweep *sweep)
{
    return round_up(VECTORS * sweep->model->settings.rank, 8);
}

static void solve_rows(void *job, int64_t begin, int64_t end, int worker, double *objective)
{
    const half_sweep *sweep = job;
    for (int64_t row = begin; row < end; row++)
        *objective += solve_row(sweep, row, sweep->vectors + worker * vectors_size(sweep));
}

static void square_fixed_factors(void *job, int64_t begin, int64_t end, int worker, double *squares)
{
    const half_sweep *sweep = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const double *v = factors_of(sweep->model, !sweep->side, row);
        for (int64_t k = 0; k < sweep->model->settings.rank; k++)
            squares[k] += v[k] * v[k];
    }
}

static spectral_status solve_side(spectral_context *ctx, half_sweep *sweep, spectral_side side,
                                  double *objective)
{
    const spectral_ratings *ratings = sweep->model->ratings;
    const int64_t rank = sweep->model->settings.rank;
    sweep->side = side;
    spectral_status status = parallel_sum(ctx, ratings->by[!side]->rows, 1 + (double)rank,
                                          square_fixed_factors, sweep, rank, sweep->diagonal);
    if (status)
        return status;
    double penalty = 0;
    for (int64_t k = 0; k < rank; k++) {
        penalty += sweep->lambda * sweep->diagonal[k];
        sweep->diagonal[k] += sweep->lambda;
    }
    const double nanos = (10 + mean_row_length(ratings->by[side])) * (20 + (double)rank);
    status = parallel_sum(ctx, ratings->by[side]->rows, nanos, solve_rows, sweep, 1, objective);
    *objective += penalty;
    return status;
}

spectral_status implicit_alternate(spectral_context *ctx, spectral_completion *model,
                                   sweep_limits limits)
{
    SCOPED pool scratch = scratch_open(ctx);
    half_sweep sweep = {ctx, model, .lambda = MAX(model->settings.lambda, LEAST_PENALTY)};
    sweep.vectors =
        pool_array(&scratch, parallel_workers(ctx) * vectors_size(&sweep), sizeof(double));
    sweep.diagonal = pool_array(&scratch, model->settings.rank, sizeof(double));
    if (!sweep.vectors || !sweep.diagonal)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = weigh_pairs(&scratch, &sweep);
    double previous = INFINITY;
    for (int64_t done = 1; !status; done++) {
        double objective = 0;
        for (int side = 0; !status && side < SIDES; side++) {
            /* Only the items have factors at first, and random ones are nearly orthogonal. */
            sweep.from_zero = done == 1 && side == SPECTRAL_SIDE_USERS;
            status = solve_side(ctx, &sweep, side, &objective);
            if (!status)
                status = factors_balance(ctx, model);
        }
        bool settled = limits.least_gain > 0 && done >= LEAST_SWEEPS &&
                       previous - objective <= limits.least_gain * objective;
        if (!status && (settled || done == limits.most)) {
            note_number(ctx, "sweeps", (double)done);
            break;
        }
        previous = objective;
    }
    return status;
}
