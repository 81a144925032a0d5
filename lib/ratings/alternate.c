/* Alternating least squares. With one side fixed, each row of the other is a ridge regression. Its
 * features are divided by the roots of their penalties, which leaves min ‖y - X w‖² + ‖w‖². */
#include "eigen/dense.h"
#include "kernels/gemm.h"
#include "ratings/ratings.h"

enum { CHUNK = 96, BLOCK = 16, PREFETCH_AHEAD = 12, LEAST_SWEEPS = 4 };

/* Penalties stay this far from 0, in units of the ratings, so that no system is singular. */
static const double LEAST_PENALTY = 1e-8;

/* Often-rated items tend to be better liked, and busy users stricter, so a bias is drawn to a trend
 * in its count of ratings. The slope is taken to be about a tenth of the biases' deviation. */
static const double TREND_PENALTY = 100;

typedef struct half_sweep {
    const spectral_context *ctx;
    spectral_completion *model;
    spectral_side side;
    const spectral_matrix *rows;
    double factor_scale;
    double bias_scale;
    int64_t width;    /* of a row of X with y after it */
    int64_t overhead; /* what a row costs beside its ratings, counted in ratings */
    double *room;
    int64_t room_size;
} half_sweep;

/* What a half sweep adds up. */
enum { ERRORS, PENALTIES, KNOWN_ROWS, BIAS_SUM, LOG_SUM, LOG_SQUARES, LOG_BIAS_SUM, TOTALS };

/* The ratings of a user or an item, and what the intercept and the trend explain of each. */
typedef struct rated_row {
    int64_t first;
    int64_t count;
    double expected;
} rated_row;

static double target(const half_sweep *sweep, rated_row own, int64_t entry)
{
    const spectral_completion *model = sweep->model;
    return ((const double *)sweep->rows->values)[entry] - own.expected -
           model->bias[!sweep->side][sweep->rows->column[entry]];
}

/* Writes rows of X and y, and returns ‖y‖². */
static double gather(const half_sweep *sweep, rated_row own, int64_t first, int64_t count,
                     double *restrict x)
{
    const int64_t rank = sweep->model->settings.rank;
    const int32_t *column = sweep->rows->column;
    const int64_t last = sweep->rows->start[sweep->rows->rows] - 1;
    const double scale = sweep->factor_scale;
    double squares = 0;
    for (int64_t e = first; e < first + count; e++, x += sweep->width) {
        const double *later =
            factors_of(sweep->model, !sweep->side, column[MIN(e + PREFETCH_AHEAD, last)]);
        for (int64_t k = 0; k < rank; k += 8)
            __builtin_prefetch(later + k);
        const double *factors = factors_of(sweep->model, !sweep->side, column[e]);
        for (int64_t k = 0; k < rank; k++)
            x[k] = scale * factors[k];
        x[rank] = sweep->bias_scale;
        x[rank + 1] = target(sweep, own, e);
        squares += x[rank + 1] * x[rank + 1];
    }
    return squares;
}

/* Solves (A + I) w = b in place. A is positive semidefinite, so only rounding in an enormous A can
 * make this fail, and w is then 0. */
static void solve_ridge(const half_sweep *sweep, double *a, int64_t size, double *b)
{
    for (int64_t i = 0; i < size; i++)
        a[i * sweep->width + i] += 1 + 0x1p-44 * a[i * sweep->width + i];
    if (dense_cholesky(sweep->ctx, a, size, sweep->width, 0))
        dense_cholesky_solve(sweep->ctx, a, size, sweep->width, b);
    else
        memset(b, 0, (size_t)size * sizeof *b);
}

/* These two write w, and return the least value. */
static double solve_by_features(const half_sweep *sweep, rated_row own, double *w)
{
    const int64_t size = sweep->model->settings.rank + 1;
    const int64_t width = sweep->width;
    double *gram = w + width;
    double *x = gram + width * width;
    double least = 0;
    for (int64_t done = 0; done < own.count; done += CHUNK) {
        int64_t depth = MIN(own.count - done, CHUNK);
        least += gather(sweep, own, own.first + done, depth, x);
        for (int64_t i = 0; i < size; i += BLOCK)
            gemm_serial(sweep->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_TN, MIN(size - i, BLOCK),
                                            width - i, depth, 1, x + i, width, x + i, width,
                                            done > 0, gram + i * width + i, width});
    }
    for (int64_t k = 0; k < size; k++)
        w[k] = gram[k * width + size];
    solve_ridge(sweep, gram, size, w);
    for (int64_t k = 0; k < size; k++)
        least -= w[k] * gram[k * width + size];
    return least;
}

/* With fewer ratings than features, w = Xᵀ (X Xᵀ + I)⁻¹ y is the smaller system. */
static double solve_by_ratings(const half_sweep *sweep, rated_row own, double *w)
{
    const int64_t count = own.count;
    const int64_t size = sweep->model->settings.rank + 1;
    const int64_t width = sweep->width;
    double *gram = w + width;
    double *x = gram + width * width;
    double *shares = gram + count * width;
    gather(sweep, own, own.first, count, x);
    gemm_serial(sweep->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NT, count, count, size, 1, x, width, x,
                                    width, 0, gram, width});
    for (int64_t e = 0; e < count; e++)
        shares[e] = x[e * width + size];
    solve_ridge(sweep, gram, count, shares);
    gemm_serial(sweep->ctx, &(gemm){SPECTRAL_FLOAT64, GEMM_NN, 1, width, count, 1, shares, width, x,
                                    width, 0, w, width});
    return w[size];
}

static double solve_bias_alone(const half_sweep *sweep, rated_row own, double *w)
{
    double sum = 0, squares = 0;
    for (int64_t e = own.first; e < own.first + own.count; e++) {
        double y = target(sweep, own, e);
        sum += y;
        squares += y * y;
    }
    const double scale = sweep->bias_scale;
    w[0] = scale * sum / (scale * scale * (double)own.count + 1);
    return squares - w[0] * scale * sum;
}

static void solve_row(const half_sweep *sweep, int64_t row, double *w, double *totals)
{
    spectral_completion *model = sweep->model;
    const int64_t rank = model->settings.rank;
    const int64_t count = row_length(sweep->rows, row);
    const double log_count = log((double)(1 + count));
    const double prior = model->trend[sweep->side] * log_count;
    const rated_row own = {sweep->rows->start[row], count, model->intercept + prior};
    double least = 0;
    if (count == 0)
        memset(w, 0, (size_t)(rank + 1) * sizeof *w);
    else if (rank == 0)
        least = solve_bias_alone(sweep, own, w);
    else
        least = (count <= rank ? solve_by_ratings : solve_by_features)(sweep, own, w);

    double penalty = w[rank] * w[rank];
    for (int64_t k = 0; k < rank; k++) {
        factors_of(model, sweep->side, row)[k] = w[k] * sweep->factor_scale;
        penalty += w[k] * w[k];
    }
    model->bias[sweep->side][row] = prior + w[rank] * sweep->bias_scale;
    totals[ERRORS] += least - penalty;
    totals[PENALTIES] += penalty;
    totals[BIAS_SUM] += model->bias[sweep->side][row];
    totals[KNOWN_ROWS] += count > 0;
    totals[LOG_SUM] += log_count;
    totals[LOG_SQUARES] += log_count * log_count;
    totals[LOG_BIAS_SUM] += log_count * model->bias[sweep->side][row];
}

/* Rows differ in length by orders of magnitude, so the loop runs over work, not over rows. */
static int64_t work_before(const half_sweep *sweep, int64_t row)
{
    return sweep->rows->start[row] + row * sweep->overhead;
}

static void solve_rows(void *job, int64_t begin, int64_t end, int worker, double *totals)
{
    const half_sweep *sweep = job;
    int64_t row = 0;
    for (int64_t past = sweep->rows->rows; row < past;) {
        int64_t middle = (row + past) / 2;
        if (work_before(sweep, middle) < begin)
            row = middle + 1;
        else
            past = middle;
    }
    for (; work_before(sweep, row) < end; row++)
        solve_row(sweep, row, sweep->room + worker * sweep->room_size, totals);
}

static spectral_status solve_side(spectral_context *ctx, half_sweep *sweep, spectral_side side,
                                  double totals[TOTALS])
{
    spectral_completion *model = sweep->model;
    const double rank = (double)model->settings.rank;
    sweep->side = side;
    sweep->rows = model->ratings->by[side];
    spectral_status status =
        parallel_sum(ctx, work_before(sweep, sweep->rows->rows), 2 + rank + rank * rank / 60,
                     solve_rows, sweep, TOTALS, totals);
    if (status)
        return status;
    /* A line through the biases gives the trend. Its height at no ratings goes into the intercept,
     * which has no penalty. */
    const double mean_log = totals[LOG_SUM] / totals[KNOWN_ROWS];
    model->trend[side] = (totals[LOG_BIAS_SUM] - mean_log * totals[BIAS_SUM]) /
                         (totals[LOG_SQUARES] - mean_log * totals[LOG_SUM] + TREND_PENALTY);
    const double shift = totals[BIAS_SUM] / totals[KNOWN_ROWS] - model->trend[side] * mean_log;
    model->intercept += shift;
    for (int64_t row = 0; row < sweep->rows->rows; row++)
        model->bias[side][row] -= row_length(sweep->rows, row) > 0 ? shift : 0;
    return SPECTRAL_OK;
}

spectral_status completion_alternate(spectral_context *ctx, spectral_completion *model,
                                     sweep_limits limits)
{
    SCOPED pool scratch = scratch_open(ctx);
    const completion_settings *settings = &model->settings;
    half_sweep sweep = {.ctx = ctx,
                        .model = model,
                        .factor_scale =
                            1 / sqrt(MAX(settings->lambda, LEAST_PENALTY * model->ratings->spread)),
                        .bias_scale = 1 / sqrt(MAX(settings->bias_penalty, LEAST_PENALTY)),
                        .width = round_up(settings->rank + 2, 8),
                        .overhead = 4 + settings->rank / 2};
    sweep.room_size = sweep.width * (1 + sweep.width + MAX(CHUNK, sweep.width));
    sweep.room = pool_zeros(&scratch, sweep.room_size * parallel_workers(ctx), sizeof(double));
    if (!sweep.room)
        return SPECTRAL_ERR_MEMORY;

    double previous = INFINITY;
    for (int64_t done = 1;; done++) {
        double users[TOTALS], items[TOTALS];
        spectral_status status = solve_side(ctx, &sweep, SPECTRAL_SIDE_USERS, users);
        if (status || (status = solve_side(ctx, &sweep, SPECTRAL_SIDE_ITEMS, items)) ||
            (status = factors_balance(ctx, model)))
            return status;
        double objective = items[ERRORS] + items[PENALTIES] + users[PENALTIES];
        bool settled = limits.least_gain > 0 && done >= LEAST_SWEEPS &&
                       previous - objective <= limits.least_gain * objective;
        if (settled || done == limits.most) {
            note_number(ctx, "sweeps", (double)done);
            return SPECTRAL_OK;
        }
        previous = objective;
    }
}
