/* EM with full covariances, each shrunk towards the pooled one. A point weighs only the few
 * components that were likeliest at the start, so an iteration's cost does not grow with k. */
#include "hierarchy/mixture.h"

#include "hierarchy/gaussian.h"

enum {
    CANDIDATES = 4,
    ITERATIONS = 40,
    FEWEST_POINTS = 8192,
    POINTS_A_CLUSTER = 300,
    MOST_COMPONENTS = 1024
};
/* Choosing the candidates costs points x k x columns²; past this there is no mixture. */
static const double MOST_WORK = 1e9;
static const double RIDGE = 1e-4;
static const double SETTLED_GAIN = 1e-4;
/* Gaussians whose means lie this many deviations apart have a clear valley between them. */
static const double VALLEY_DISTANCE = 3;
static const double LEAST_BORDER_DROP = 0.2; /* in the logarithm of the density */

struct mixture {
    handle handle;
    const cell_graph *cells;
    int64_t k;
    int64_t d;
    double *mean;
    double *factor;   /* each covariance's Cholesky factor, with the diagonal inverted */
    double *log_peak; /* each component's weighted density at its mean */
    double score;
    double border_drop;
    uint8_t *rival; /* k x k: whether points of one cluster went to the other */
};

typedef struct fitting {
    mixture *model;
    int64_t count;
    double *points;
    double *weight; /* they add up to 1 */
    double *point_spacing;
    int32_t *start;
    int32_t (*candidate)[CANDIDATES];
    double (*share)[CANDIDATES];
    double *spacing; /* the mean of each cluster at the start */
    double entropy;
    double tolerance;
    double unresolved;
    double cross_entropy;
} fitting;

static double log_density(const mixture *model, int64_t component, const double *x)
{
    int64_t d = model->d;
    const double *factor = model->factor + component * d * d;
    double rest[MOST_GAUSSIAN_COLUMNS];
    for (int64_t j = 0; j < d; j++)
        rest[j] = x[j] - model->mean[component * d + j];
    double square = 0;
    for (int64_t i = 0; i < d; i++) {
        double z = rest[i] * factor[i * d + i];
        square += z * z;
        for (int64_t j = i + 1; j < d; j++)
            rest[j] -= z * factor[i * d + j];
    }
    return model->log_peak[component] - square / 2;
}

/* Leaves each component's weight in `log_peak`, and its scatter in `factor`. */
static void sum_components(const fitting *work)
{
    mixture *model = work->model;
    int64_t d = model->d;
    memset(model->log_peak, 0, (size_t)model->k * sizeof(double));
    memset(model->mean, 0, (size_t)(model->k * d) * sizeof(double));
    memset(model->factor, 0, (size_t)(model->k * d * d) * sizeof(double));
    for (int round = 0; round < 2; round++) {
        for (int64_t i = 0; i < work->count * CANDIDATES; i++) {
            const double *x = work->points + i / CANDIDATES * d;
            double share = work->share[i / CANDIDATES][i % CANDIDATES];
            double weight = share * work->weight[i / CANDIDATES];
            int64_t c = work->candidate[i / CANDIDATES][i % CANDIDATES];
            if (share < 1e-5)
                continue;
            if (round == 1) {
                add_scatter(model->factor + c * d * d, x, model->mean + c * d, weight, d);
                continue;
            }
            model->log_peak[c] += weight;
            for (int64_t j = 0; j < d; j++)
                model->mean[c * d + j] += weight * x[j];
        }
        for (int64_t i = 0; round == 0 && i < model->k * d; i++)
            model->mean[i] /= MAX(model->log_peak[i / d], DBL_MIN);
    }
}

/* The M step. False if a component has no points or no covariance. */
static bool maximize(const spectral_context *ctx, fitting *work)
{
    mixture *model = work->model;
    int64_t d = model->d;
    sum_components(work);
    double pooled[MOST_GAUSSIAN_COLUMNS * MOST_GAUSSIAN_COLUMNS] = {0};
    for (int64_t i = 0; i < model->k * d * d; i++)
        pooled[i % (d * d)] += model->factor[i];
    work->unresolved = 0;
    double prior = 0.5 * (double)(d + 1) / (double)work->count;
    for (int64_t c = 0; c < model->k; c++) {
        double *factor = model->factor + c * d * d;
        double weight = model->log_peak[c];
        for (int64_t i = 0; i < d * d; i++)
            factor[i] = (factor[i] + prior * pooled[i]) / (weight + prior);
        double ridge = 0;
        for (int64_t j = 0; j < d; j++)
            ridge += RIDGE * factor[j * d + j] / (double)d;
        model->log_peak[c] =
            log(weight) - factor_covariance(ctx, factor, d, RIDGE) - (double)d / 2 * log(2 * M_PI);
        if (!isfinite(model->log_peak[c]))
            return false;
        work->unresolved += weight * unresolved_entropy(factor, d, work->spacing[c]);
        for (int64_t j = 0; j < d; j++) {
            factor[j * d + j] = 1 / factor[j * d + j];
            /* Where the ridge is all the spread, the points lack their half nat of distance. */
            work->unresolved += weight * 0.5 * ridge * pow(factor[j * d + j], 2);
        }
    }
    return true;
}

static void choose_candidates(void *job, int64_t begin, int64_t end, int worker)
{
    const fitting *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double best[CANDIDATES] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
        for (int32_t c = 0; c < work->model->k; c++) {
            double density = log_density(work->model, c, work->points + i * work->model->d);
            int32_t component = c;
            for (int place = 0; place < CANDIDATES && density > best[CANDIDATES - 1]; place++)
                if (density > best[place]) {
                    SWAP(density, best[place]);
                    SWAP(component, work->candidate[i][place]);
                }
        }
    }
}

/* The E step. It adds up the cross-entropy. */
static void expect(void *job, int64_t begin, int64_t end, int worker, double *cross_entropy)
{
    const fitting *work = job;
    int64_t candidates = MIN(CANDIDATES, work->model->k);
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double *share = work->share[i];
        double top = -DBL_MAX;
        for (int64_t c = 0; c < candidates; c++) {
            share[c] =
                log_density(work->model, work->candidate[i][c], work->points + i * work->model->d);
            top = MAX(top, share[c]);
        }
        double total = DBL_MIN;
        for (int64_t c = 0; c < candidates; c++) {
            share[c] = share[c] - top > -20 ? exp(share[c] - top) : 0;
            total += share[c];
        }
        for (int64_t c = 0; c < candidates; c++)
            share[c] /= total;
        *cross_entropy -= work->weight[i] * (top + log(total));
    }
}

static spectral_status take_points(pool *scratch, fitting *work, const int32_t *labels)
{
    const cell_graph *cells = work->model->cells;
    const spectral_matrix *sampled = cells->sample->points;
    int64_t d = work->model->d;
    int64_t room = MIN(sampled->rows, MAX(FEWEST_POINTS, POINTS_A_CLUSTER * work->model->k));
    work->points = pool_array(scratch, room * d, sizeof(double));
    work->weight = pool_array(scratch, room, sizeof(double));
    work->point_spacing = pool_array(scratch, room, sizeof(double));
    work->start = pool_array(scratch, room, sizeof(int32_t));
    work->candidate = pool_zeros(scratch, room, sizeof *work->candidate);
    work->share = pool_zeros(scratch, room, sizeof *work->share);
    work->spacing = pool_zeros(scratch, work->model->k, sizeof(double));
    double *masses = pool_zeros(scratch, work->model->k, sizeof(double));
    if (!work->spacing || !masses || !work->points || !work->weight || !work->start ||
        !work->candidate || !work->share || !work->point_spacing)
        return SPECTRAL_ERR_MEMORY;
    double total = 0;
    double spacing = 0;
    for (int64_t i = 0; i < room; i++) {
        int64_t row = i * sampled->rows / room;
        if (cells->sample_cell[row] < 0)
            continue;
        int64_t point = work->count++;
        read_centered(cells, sampled, row, work->points + point * d);
        work->start[point] = work->candidate[point][0] = labels[cells->sample_cell[row]];
        work->share[point][0] = 1;
        work->weight[point] = row_weight(sampled, row);
        work->point_spacing[point] = cells->sample->near_spacing[row];
        total += work->weight[point];
        masses[work->start[point]] += work->weight[point];
        work->spacing[work->start[point]] += work->weight[point] * cells->sample->near_spacing[row];
    }
    for (int64_t c = 0; c < work->model->k; c++) {
        spacing += work->spacing[c];
        work->spacing[c] /= MAX(masses[c], DBL_MIN);
    }
    for (int64_t i = 0; i < work->count; i++)
        work->weight[i] /= total;
    work->entropy = neighbor_entropy(spacing / total, cells->traits.vertices, d);
    return SPECTRAL_OK;
}

/* `fits` says whether the divergence of the mixture from the points' own density came out small. */
static spectral_status iterate(spectral_context *ctx, fitting *work, bool *fits)
{
    double nanos = 5 + (double)(work->model->d * work->model->d) / 2;
    double divergence = INFINITY;
    double before = INFINITY;
    *fits = false;
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
        if (!maximize(ctx, work))
            return SPECTRAL_OK;
        spectral_status status = SPECTRAL_OK;
        if (iteration == 0)
            status = parallel_for(ctx, work->count, nanos * (double)work->model->k,
                                  choose_candidates, work);
        double cross_entropy = 0;
        if (!status)
            status = parallel_sum(ctx, work->count, 30 + nanos * CANDIDATES, expect, work, 1,
                                  &cross_entropy);
        if (status)
            return status;
        double gain = before - cross_entropy;
        before = work->cross_entropy = cross_entropy;
        divergence = cross_entropy + work->unresolved - work->entropy;
        /* It also stops where even the last gain, kept up to the end, would not be enough. */
        if (gain < SETTLED_GAIN || divergence - gain * (ITERATIONS - iteration) > work->tolerance)
            break;
    }
    *fits = divergence < work->tolerance;
    return SPECTRAL_OK;
}

/* Notes which clusters trade points. False if a component is no point's likeliest. */
static bool find_rivals(const fitting *work, uint8_t *wins)
{
    mixture *model = work->model;
    for (int64_t i = 0; i < work->count; i++)
        for (int c = 0; c < CANDIDATES; c++) {
            model->rival[work->start[i] * model->k + work->candidate[i][c]] |=
                work->share[i][c] > 1e-3;
            wins[work->candidate[i][c]] |= work->share[i][c] > 0.5;
        }
    return !memchr(wins, 0, (size_t)model->k);
}

static double one_gaussian_entropy(const spectral_context *ctx, const fitting *work)
{
    int64_t d = work->model->d;
    double mean[MOST_GAUSSIAN_COLUMNS] = {0};
    double covariance[MOST_GAUSSIAN_COLUMNS * MOST_GAUSSIAN_COLUMNS] = {0};
    for (int64_t i = 0; i < work->count * d; i++)
        mean[i % d] += work->weight[i / d] * work->points[i];
    for (int64_t i = 0; i < work->count; i++)
        add_scatter(covariance, work->points + i * d, mean, work->weight[i], d);
    return factor_covariance(ctx, covariance, d, RIDGE) + (double)d / 2 * log(2 * M_PI * M_E);
}

static double score_fit(const spectral_context *ctx, const fitting *work)
{
    double score = one_gaussian_entropy(ctx, work) - work->cross_entropy;
    for (int64_t i = 0; i < work->count; i++)
        for (int c = 0; c < CANDIDATES; c++)
            score += work->share[i][c] > 0
                         ? work->weight[i] * work->share[i][c] * log(work->share[i][c])
                         : 0;
    double parameters =
        (double)((work->model->k - 1) * (work->model->d + 1) * (work->model->d + 2)) / 2;
    return score - parameters / 2 * log((double)work->count) / (double)work->count;
}

/* ln(density of all points / density of those that two components share). */
static double measure_border_drop(const fitting *work)
{
    double all = 0;
    double shared = 0;
    double shared_weight = DBL_MIN;
    for (int64_t i = 0; i < work->count; i++) {
        double doubt = 1;
        for (int c = 0; c < CANDIDATES; c++)
            doubt -= work->share[i][c] * work->share[i][c];
        all += work->weight[i] * work->point_spacing[i];
        shared += work->weight[i] * doubt * work->point_spacing[i];
        shared_weight += work->weight[i] * doubt;
    }
    return shared_weight < 1e-3 ? INFINITY
                                : (double)work->model->d * (shared / shared_weight - all);
}

double mixture_score(const mixture *model)
{
    return model->score;
}

bool mixture_tiles_one_shape(const mixture *model)
{
    for (int64_t a = 0; a < model->k; a++)
        for (int64_t b = 0; b < model->k; b++) {
            double fall = model->log_peak[a] - log_density(model, a, model->mean + b * model->d);
            if (a != b && 2 * fall < VALLEY_DISTANCE * VALLEY_DISTANCE)
                return false;
        }
    return model->border_drop < LEAST_BORDER_DROP;
}

spectral_status mixture_fit(spectral_context *ctx, const cell_graph *cells, const int32_t *labels,
                            int64_t k, double tolerance, mixture **out)
{
    int64_t d = cells->traits.columns;
    if (!cells->sample || k < 2 || k > MOST_COMPONENTS ||
        (double)(POINTS_A_CLUSTER * k * k * d * d) > MOST_WORK || d > MOST_GAUSSIAN_COLUMNS)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED mixture *model = handle_create(ctx, sizeof *model);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    pool *owner = &model->handle.pool;
    model->cells = handle_hold(&model->handle, cells);
    model->k = k;
    model->d = d;
    model->mean = pool_array(owner, k * d, sizeof(double));
    model->factor = pool_array(owner, k * d * d, sizeof(double));
    model->log_peak = pool_array(owner, k, sizeof(double));
    model->rival = pool_zeros(owner, k * k, 1);
    uint8_t *wins = pool_zeros(&scratch, k, 1);
    if (!model->mean || !model->factor || !model->log_peak || !model->rival || !wins)
        return SPECTRAL_ERR_MEMORY;
    /* The entropy of evenly spaced points is overestimated, which would flatter any mixture. */
    fitting work = {.model = model, .tolerance = tolerance * cells->traits.disorder};
    bool fits = false;
    spectral_status status = take_points(&scratch, &work, labels);
    if (!status)
        status = iterate(ctx, &work, &fits);
    if (status || !fits || !find_rivals(&work, wins))
        return status;
    model->score = score_fit(ctx, &work);
    model->border_drop = measure_border_drop(&work);
    *out = handle_retain(model);
    return SPECTRAL_OK;
}

typedef struct assigning {
    const mixture *model;
    const geometry *shape;
    int64_t *start; /* of each cluster's rivals */
    int32_t *rivals;
    int32_t *labels;
} assigning;

static void assign_range(void *job, int64_t begin, int64_t end, int worker)
{
    const assigning work = *(const assigning *)job;
    double x[MOST_GAUSSIAN_COLUMNS];
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        int32_t own = work.labels[vertex];
        if (own < 0 || work.start[own] == work.start[own + 1])
            continue;
        __builtin_prefetch(
            row_values(work.shape->points, vertex_point(work.shape, MIN(vertex + 16, end - 1))));
        read_centered(work.model->cells, work.shape->points, vertex_point(work.shape, vertex), x);
        double best = log_density(work.model, own, x);
        for (int64_t i = work.start[own]; i < work.start[own + 1]; i++) {
            double density = log_density(work.model, work.rivals[i], x);
            work.labels[vertex] = density > best ? work.rivals[i] : work.labels[vertex];
            best = MAX(best, density);
        }
    }
}

spectral_status mixture_assign(spectral_context *ctx, const mixture *model, const geometry *shape,
                               int64_t vertices, int32_t *labels)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t k = model->k;
    assigning work = {model, shape, pool_zeros(&scratch, k + 1, sizeof(int64_t)),
                      pool_array(&scratch, k * k, sizeof(int32_t)), labels};
    if (!work.start || !work.rivals)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t own = 0; own < k; own++) {
        work.start[own + 1] = work.start[own];
        for (int32_t other = 0; other < k; other++)
            if (other != own && model->rival[own * k + other])
                work.rivals[work.start[own + 1]++] = other;
    }
    double nanos =
        (5 + (double)(model->d * model->d) / 2) * (1 + (double)work.start[k] / (double)k);
    return parallel_for(ctx, vertices, nanos, assign_range, &work);
}
