/* For any positive vector w, A - σ I is the symmetric form of the pencil with
 *
 *     weights  s_ij = -a_ij w_i w_j,   mass_i = w_i²,   ground_i = w_i² ((A w)_i / w_i - σ).
 *
 * Multigrid represents vectors that are locally multiples of w, so w should resemble the lowest
 * eigenvector. That is constant for D - S, and the root of the degrees for a normalized Laplacian.
 * It is found by relaxing a constant, as in adaptive multigrid (Brezina et al. 2004). */
#include "laplacian/of_matrix.h"

#include "graph/rows.h"

enum { MOST_SWEEPS = 60, ROWS_A_RANGE = 2048 };

/* The positive entries off the diagonal may weigh this share of the negative ones. Linear finite
 * elements stay under it. */
static const double POSITIVE_SHARE = 0.25;
static const double DAMPING = 0.8;
/* w is good enough if its Rayleigh quotient is this share of ‖A‖ from the least ratio. */
static const double SETTLED = 1e-6;
/* Relative to the root mean square. It keeps the masses in the range of a float. */
static const double LEAST_ENTRY = 1e-4;

/* Of the ratios (A w)_i / w_i, and of Gershgorin's discs of W⁻¹ A W. */
typedef struct survey {
    double least_ratio; /* no eigenvalue is under it if `positive` is 0 (Collatz and Wielandt) */
    double lower_bound;
    double upper_bound;
    double energy; /* wᵀA w */
    double square; /* wᵀw */
    double positive;
    double negative;
    bool has_ground; /* some ratio is not 0, beyond rounding */
} survey;

typedef struct relaxation {
    const spectral_matrix *matrix;
    double *w;
    double *ratio;
    double *diagonal;
    survey *ranges;
    survey all;
} relaxation;

static const survey NO_ROWS = {
    .least_ratio = INFINITY, .lower_bound = INFINITY, .upper_bound = -INFINITY};

static survey join(survey a, survey b)
{
    return (survey){MIN(a.least_ratio, b.least_ratio),
                    MIN(a.lower_bound, b.lower_bound),
                    MAX(a.upper_bound, b.upper_bound),
                    a.energy + b.energy,
                    a.square + b.square,
                    a.positive + b.positive,
                    a.negative + b.negative,
                    a.has_ground || b.has_ground};
}

static survey survey_row(const relaxation *work, int64_t i)
{
    const spectral_matrix *matrix = work->matrix;
    double diagonal = work->diagonal[i];
    double w = work->w[i];
    double positive = 0;
    double negative = 0;
    for (int64_t e = matrix->start[i]; e < matrix->start[i + 1]; e++) {
        int32_t j = matrix->column[e];
        double term = j == i ? 0 : float_or_double_at(matrix->values, matrix->type, e) * work->w[j];
        positive += (fabs(term) + term) / 2;
        negative += (fabs(term) - term) / 2;
    }
    double ratio = diagonal + (positive - negative) / w;
    double radius = (positive + negative) / w;
    work->ratio[i] = ratio;
    return (survey){
        ratio, diagonal - radius, diagonal + radius, ratio * w * w,
        w * w, positive * w,      negative * w,      fabs(ratio) > 8 * DBL_EPSILON * radius};
}

static void survey_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const relaxation *work = job;
    survey found = NO_ROWS;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        found = join(found, survey_row(work, i));
    work->ranges[begin / ROWS_A_RANGE] = found;
}

static spectral_status survey_matrix(spectral_context *ctx, relaxation *work)
{
    int64_t n = work->matrix->rows;
    spectral_status status =
        parallel_ranges(ctx, n, ROWS_A_RANGE, 5 + mean_row_length(work->matrix), survey_rows, work);
    work->all = NO_ROWS;
    for (int64_t range = 0; !status && range < divide_up(n, ROWS_A_RANGE); range++)
        work->all = join(work->all, work->ranges[range]);
    return status;
}

static void start_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const relaxation *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        work->w[i] = 1;
        work->diagonal[i] = spectral_matrix_at(work->matrix, i, i);
    }
}

/* A Jacobi step on (A - ρ) w = 0, where ρ is the Rayleigh quotient. The divisor is raised so that
 * no entry can double or change its sign. */
static void relax_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const relaxation *work = job;
    double quotient = work->all.energy / work->all.square;
    double least = work->all.least_ratio;
    double scale = sqrt((double)work->matrix->rows / work->all.square);
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double divisor = MAX(work->diagonal[i], work->ratio[i]) - least + (quotient - least);
        double w = work->w[i] * (1 - DAMPING * (work->ratio[i] - quotient) / divisor);
        work->w[i] = MAX(scale * w, LEAST_ENTRY);
    }
}

static bool is_settled(const survey *all)
{
    return all->energy / all->square - all->least_ratio <=
           SETTLED * (all->upper_bound - all->lower_bound);
}

static spectral_status open_relaxation(pool *owner, const spectral_matrix *matrix, relaxation *work)
{
    int64_t n = matrix->rows;
    *work = (relaxation){.matrix = matrix,
                         .w = pool_array(owner, n, sizeof(double)),
                         .ratio = pool_array(owner, n, sizeof(double)),
                         .diagonal = pool_array(owner, n, sizeof(double)),
                         .ranges = pool_array(owner, divide_up(n, ROWS_A_RANGE), sizeof(survey))};
    if (!work->w || !work->ratio || !work->diagonal || !work->ranges)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = parallel_for(owner->ctx, n, 15, start_rows, work);
    return status ? status : survey_matrix(owner->ctx, work);
}

static void list_edges(const void *job, int64_t row, int worker, row_writer *out)
{
    const relaxation *work = job;
    const spectral_matrix *matrix = work->matrix;
    (void)worker;
    for (int64_t e = matrix->start[row]; e < matrix->start[row + 1]; e++) {
        int32_t column = matrix->column[e];
        double entry = float_or_double_at(matrix->values, matrix->type, e);
        if (column != row && entry != 0)
            edge_put(out, column, -entry * (work->w[row] * work->w[column]));
    }
}

typedef struct pencil {
    const relaxation *work;
    double shift;
    spectral_laplacian *laplacian;
} pencil;

static void set_pencil(void *job, int64_t begin, int64_t end, int worker)
{
    const pencil *made = job;
    const relaxation *work = made->work;
    const spectral_laplacian *laplacian = made->laplacian;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        laplacian->mass[i] = work->w[i] * work->w[i];
        laplacian->scale[i] = 1 / work->w[i];
        laplacian->diagonal[i] = work->diagonal[i] - made->shift;
        if (laplacian->ground)
            laplacian->ground[i] = laplacian->mass[i] * (work->ratio[i] - made->shift);
    }
}

static spectral_status make_laplacian(spectral_context *ctx, const relaxation *work, double *shift,
                                      spectral_laplacian **out)
{
    OWNED spectral_graph *graph = NULL;
    OWNED spectral_laplacian *laplacian = NULL;
    int64_t n = work->matrix->rows;
    sparse_plan plan = {list_edges, work, .row_nanos = 5 + 2 * mean_row_length(work->matrix)};
    spectral_status status = graph_create(ctx, n, NULL, NULL, &graph);
    if (!status)
        status = sparse_build(ctx, &plan, graph);
    if (!status)
        status = graph_finish(ctx, graph);
    if (!status)
        status = laplacian_create(ctx, graph, SPECTRAL_LAPLACIAN_COMBINATORIAL, 0, &laplacian);
    if (status)
        return status;

    /* Without ground, each component's null vector is known. */
    const survey *all = &work->all;
    *shift = 0;
    if (all->has_ground || all->positive > 0) {
        *shift = all->lower_bound;
        laplacian->lower_bound = MAX(all->least_ratio - *shift, 0);
        laplacian->ground = pool_array(&laplacian->op.handle.pool, n, sizeof(double));
        if (!laplacian->ground)
            return SPECTRAL_ERR_MEMORY;
    }
    laplacian->op.upper_bound = all->upper_bound - *shift;
    status = parallel_for(ctx, n, 4, set_pencil, &(pencil){work, *shift, laplacian});
    if (!status)
        *out = handle_retain(laplacian);
    return status;
}

spectral_status laplacian_of_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                    double *shift, spectral_laplacian **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    relaxation work;
    spectral_status status = open_relaxation(&scratch, matrix, &work);
    if (status || work.all.positive >= POSITIVE_SHARE * work.all.negative)
        return status;
    for (int sweep = 0; !status && sweep < MOST_SWEEPS && !is_settled(&work.all); sweep++) {
        status = parallel_for(ctx, matrix->rows, 2, relax_rows, &work);
        if (!status)
            status = survey_matrix(ctx, &work);
    }
    return status ? status : make_laplacian(ctx, &work, shift, out);
}
