/* Alternating least squares. With one side fixed, each row of the other is a ridge regression. Its
 * features are divided by the roots of their penalties, which leaves min ‖y - X w‖² + ‖w‖². */
#include "eigen/dense.h"
#include "kernels/ridge.h"
#include "ratings/ratings.h"

enum {
    CHUNK = 96,
    LARGEST_BATCHED_RANK = 64, /* a batch of larger systems would leave the cache */
    CACHED_FACTORS = 1 << 16
};

/* Penalties stay this far from 0, in units of the ratings, so that no system is singular. */
static const double LEAST_PENALTY = 1e-8;

/* Often-rated items tend to be better liked, and busy users stricter, so a bias is drawn to a trend
 * in its count of ratings. The slope is taken to be about a tenth of the biases' deviation. */
static const double TREND_PENALTY = 100;

/* The ratings of a user or an item, and what the intercept and the trend explain of each. */
typedef struct rated_row {
    int64_t number;
    int64_t first;
    int64_t count;
    double log_count;
    double expected;
    double squares; /* ‖y‖² */
} rated_row;

/* A worker's memory. Small systems wait in it until there are enough to solve side by side. */
typedef struct workbench {
    _Alignas(64) rated_row waiting[RIDGE_BATCH];
    int64_t waiting_count;
    row_moments moments;
    double *systems;
    double *sides; /* Xᵀy of each system */
    double *solutions;
    double *spare;
} workbench;

typedef struct half_sweep {
    const spectral_context *ctx;
    spectral_completion *model;
    spectral_side side;
    const spectral_matrix *rows;
    double factor_scale;
    double bias_scale;
    int64_t batch;       /* systems at once */
    int64_t stride;      /* of a system's rows */
    int64_t few_ratings; /* up to this many, the system of the ratings is the quicker */
    int64_t overhead;    /* what a row costs beside its ratings, counted in ratings */
    workbench *benches;
} half_sweep;

/* What a half sweep adds up. */
enum { ERRORS, PENALTIES, KNOWN_ROWS, BIAS_SUM, LOG_SUM, LOG_SQUARES, LOG_BIAS_SUM, TOTALS };

static double target(const half_sweep *sweep, const rated_row *own, int64_t entry)
{
    return ((const double *)sweep->rows->values)[entry] - own->expected -
           sweep->model->bias[!sweep->side][sweep->rows->column[entry]];
}

/* Takes the row's solution, whose entries are `step` apart, and the least value. */
static void keep_solution(const half_sweep *sweep, const rated_row *own, const double *w,
                          int64_t step, double least, double *totals)
{
    spectral_completion *model = sweep->model;
    const int64_t rank = model->settings.rank;
    double penalty = w[rank * step] * w[rank * step];
    for (int64_t k = 0; k < rank; k++) {
        factors_of(model, sweep->side, own->number)[k] = w[k * step] * sweep->factor_scale;
        penalty += w[k * step] * w[k * step];
    }
    const double bias =
        model->trend[sweep->side] * own->log_count + w[rank * step] * sweep->bias_scale;
    model->bias[sweep->side][own->number] = bias;
    totals[ERRORS] += least - penalty;
    totals[PENALTIES] += penalty;
    totals[BIAS_SUM] += bias;
    totals[KNOWN_ROWS] += own->count > 0;
    totals[LOG_SUM] += own->log_count;
    totals[LOG_SQUARES] += own->log_count * own->log_count;
    totals[LOG_BIAS_SUM] += own->log_count * bias;
}

/* A diagonal entry of A + I. A is positive semidefinite but for rounding, which this outweighs. */
static double with_ridge(double entry)
{
    return entry + (1 + 0x1p-44 * entry);
}

/* Solves in place. Only rounding in an enormous system can make this fail, and w is then 0. */
static void solve_alone(const half_sweep *sweep, double *system, int64_t size, double *w)
{
    if (dense_cholesky(sweep->ctx, system, size, sweep->stride, 0))
        dense_cholesky_solve(sweep->ctx, system, size, sweep->stride, w);
    else
        memset(w, 0, (size_t)size * sizeof *w);
}

static void solve_waiting(const half_sweep *sweep, workbench *bench, double *totals)
{
    const int64_t size = sweep->model->settings.rank + 1;
    if (sweep->batch > 1)
        ridge_kernels_for(sweep->ctx)
            ->solve_batch(bench->systems, size, sweep->stride, bench->solutions, bench->spare);
    else
        solve_alone(sweep, bench->systems, size,
                    memcpy(bench->solutions, bench->sides, (size_t)size * sizeof(double)));
    for (int64_t i = 0; i < bench->waiting_count; i++) {
        double least = bench->waiting[i].squares;
        for (int64_t k = i; k < size * sweep->batch; k += sweep->batch)
            least -= bench->solutions[k] * bench->sides[k];
        keep_solution(sweep, &bench->waiting[i], bench->solutions + i, sweep->batch, least, totals);
    }
    bench->waiting_count = 0;
}

/* Sums the moments of the other side's factors, and returns Σ y. */
static double sum_moments(const half_sweep *sweep, rated_row *own, const row_moments *moments)
{
    const spectral_matrix *other = sweep->model->factors[!sweep->side];
    const int64_t rank = other->columns;
    const int64_t prefetched = other->rows * rank > CACHED_FACTORS ? rank : 0;
    double targets[CHUNK], sum = 0, squares = 0;
    for (int64_t done = 0; done < own->count; done += CHUNK) {
        const picked_rows chunk = {other->values, rank, sweep->rows->column + own->first + done,
                                   targets, MIN(own->count - done, CHUNK)};
        for (int64_t e = 0; e < chunk.count; e++) {
            for (int64_t k = 0; k < prefetched; k += 8)
                __builtin_prefetch(chunk.table + chunk.picks[e] * rank + k);
            targets[e] = target(sweep, own, own->first + done + e);
            sum += targets[e];
            squares += targets[e] * targets[e];
        }
        ridge_kernels_for(sweep->ctx)->add_moments(&chunk, done == 0, moments);
    }
    own->squares = squares;
    return sum;
}

/* Adds (XᵀX + I) w = Xᵀy to the waiting systems. */
static void pose_by_features(const half_sweep *sweep, rated_row own, workbench *bench)
{
    const int64_t rank = sweep->model->settings.rank, batch = sweep->batch;
    const double scale = sweep->factor_scale, bias_scale = sweep->bias_scale;
    const row_moments *moments = &bench->moments;
    const double sum = sum_moments(sweep, &own, moments);
    double *sides = bench->sides + bench->waiting_count;
    double *row = bench->systems + bench->waiting_count;
    for (int64_t i = 0; i < rank; i++, row += sweep->stride * batch) {
        const double *gram = moments->gram + i * moments->stride;
        row[i * batch] = with_ridge(scale * scale * gram[i]);
        for (int64_t j = i + 1; j < rank; j++)
            row[j * batch] = scale * scale * gram[j];
        row[rank * batch] = scale * bias_scale * moments->sums[i];
        row[(rank + 1) * batch] = sides[i * batch] = scale * moments->products[i];
    }
    row[rank * batch] = with_ridge(bias_scale * bias_scale * (double)own.count);
    row[(rank + 1) * batch] = sides[rank * batch] = bias_scale * sum;
    bench->waiting[bench->waiting_count++] = own;
}

/* With fewer ratings than features, w = Xᵀ (X Xᵀ + I)⁻¹ y is the smaller system. */
static void solve_by_ratings(const half_sweep *sweep, const rated_row *own, const workbench *bench,
                             double *totals)
{
    const int64_t count = own->count, rank = sweep->model->settings.rank;
    const int64_t width = bench->moments.stride;
    double *x = bench->moments.gram, *shares = bench->moments.sums, *w = bench->moments.products;
    double *system = bench->spare;
    for (int64_t e = 0; e < count; e++) {
        const double *factors =
            factors_of(sweep->model, !sweep->side, sweep->rows->column[own->first + e]);
        for (int64_t k = 0; k < rank; k++)
            x[e * width + k] = sweep->factor_scale * factors[k];
        for (int64_t k = rank; k < width; k++)
            x[e * width + k] = k == rank ? sweep->bias_scale : 0;
        shares[e] = target(sweep, own, own->first + e);
    }
    ridge_kernels_for(sweep->ctx)->multiply_rows(x, count, width, system, sweep->stride);
    for (int64_t e = 0; e < count; e++)
        system[e * sweep->stride + e] = with_ridge(system[e * sweep->stride + e]);
    if (count == 1)
        shares[0] /= system[0];
    else
        solve_alone(sweep, system, count, shares);
    double least = 0;
    for (int64_t e = 0; e < count; e++) {
        least += shares[e] * target(sweep, own, own->first + e);
        for (int64_t k = 0; k < width; k++)
            w[k] = (e > 0 ? w[k] : 0) + shares[e] * x[e * width + k];
    }
    keep_solution(sweep, own, w, 1, least, totals);
}

/* Also for a row without ratings, whose factors are zeros. */
static void solve_bias_alone(const half_sweep *sweep, const rated_row *own, double *w,
                             double *totals)
{
    double sum = 0, squares = 0;
    for (int64_t e = own->first; e < own->first + own->count; e++) {
        double y = target(sweep, own, e);
        sum += y;
        squares += y * y;
    }
    const int64_t rank = sweep->model->settings.rank;
    const double scale = sweep->bias_scale;
    for (int64_t k = 0; k < rank; k++)
        w[k] = 0;
    w[rank] = scale * sum / (scale * scale * (double)own->count + 1);
    keep_solution(sweep, own, w, 1, squares - w[rank] * scale * sum, totals);
}

static void solve_row(const half_sweep *sweep, int64_t row, workbench *bench, double *totals)
{
    const spectral_completion *model = sweep->model;
    rated_row own = {row, sweep->rows->start[row], .count = row_length(sweep->rows, row)};
    own.log_count = log((double)(1 + own.count));
    own.expected = model->intercept + model->trend[sweep->side] * own.log_count;
    if (own.count == 0 || model->settings.rank == 0)
        solve_bias_alone(sweep, &own, bench->moments.products, totals);
    else if (own.count <= sweep->few_ratings)
        solve_by_ratings(sweep, &own, bench, totals);
    else
        pose_by_features(sweep, own, bench);
    if (bench->waiting_count == sweep->batch)
        solve_waiting(sweep, bench, totals);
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
    workbench *bench = &sweep->benches[worker];
    for (; work_before(sweep, row) < end; row++)
        solve_row(sweep, row, bench, totals);
    if (bench->waiting_count > 0)
        solve_waiting(sweep, bench, totals);
}

static spectral_status solve_side(spectral_context *ctx, half_sweep *sweep, spectral_side side,
                                  double totals[TOTALS])
{
    spectral_completion *model = sweep->model;
    const double rank = (double)model->settings.rank;
    sweep->side = side;
    sweep->rows = model->ratings->by[side];
    spectral_status status =
        parallel_sum(ctx, work_before(sweep, sweep->rows->rows), 1.5 + rank / 8 + rank * rank / 100,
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

static spectral_status open_benches(pool *scratch, half_sweep *sweep)
{
    const int64_t size = sweep->model->settings.rank + 1;
    const int64_t width = round_up(size, 8);
    const int64_t vectors = width * sweep->batch;
    const int64_t room =
        width * (width + 2) + (sweep->stride + 3) * vectors + width * sweep->stride;
    const int workers = parallel_workers(scratch->ctx);
    double *memory = pool_zeros(scratch, workers * room, sizeof *memory);
    sweep->benches = pool_zeros(scratch, workers, sizeof *sweep->benches);
    if (!memory || !sweep->benches)
        return SPECTRAL_ERR_MEMORY;
    for (int worker = 0; worker < workers; worker++, memory += room) {
        workbench *bench = &sweep->benches[worker];
        bench->moments = (row_moments){memory + 2 * width, memory, memory + width, width};
        bench->systems = memory + width * (width + 2);
        bench->sides = bench->systems + sweep->stride * vectors;
        bench->solutions = bench->sides + vectors;
        bench->spare = bench->solutions + vectors;
    }
    return SPECTRAL_OK;
}

spectral_status completion_alternate(spectral_context *ctx, spectral_completion *model,
                                     sweep_limits limits)
{
    SCOPED pool scratch = scratch_open(ctx);
    const completion_settings *settings = &model->settings;
    const int64_t rank = settings->rank;
    const bool batched = rank <= LARGEST_BATCHED_RANK;
    half_sweep sweep = {
        .ctx = ctx,
        .model = model,
        .factor_scale = 1 / sqrt(MAX(settings->lambda, LEAST_PENALTY * model->ratings->spread)),
        .bias_scale = 1 / sqrt(MAX(settings->bias_penalty, LEAST_PENALTY)),
        .batch = batched ? RIDGE_BATCH : 1,
        /* A batch's rows are an odd count of cache lines, to spread over its sets. */
        .stride = batched ? (rank + 2) | 1 : round_up(rank + 2, 8),
        .few_ratings = batched ? rank / 3 : rank * 3 / 4,
        .overhead = 8 + rank};
    if (open_benches(&scratch, &sweep))
        return SPECTRAL_ERR_MEMORY;

    /* New factors start near a saddle, where the first sweeps gain little. */
    const int64_t least_sweeps = rank > 0 ? 4 : 2;
    double previous = INFINITY;
    for (int64_t done = 1;; done++) {
        double users[TOTALS], items[TOTALS];
        spectral_status status = solve_side(ctx, &sweep, SPECTRAL_SIDE_USERS, users);
        if (!status)
            status = solve_side(ctx, &sweep, SPECTRAL_SIDE_ITEMS, items);
        if (!status)
            status = factors_balance(ctx, model);
        if (status)
            return status;
        double objective = items[ERRORS] + items[PENALTIES] + users[PENALTIES];
        bool settled = limits.least_gain > 0 && done >= least_sweeps &&
                       previous - objective <= limits.least_gain * objective;
        if (settled || done == limits.most) {
            note_number(ctx, "sweeps", (double)done);
            return SPECTRAL_OK;
        }
        previous = objective;
    }
}
