/* Checking a caller's matrix, and mending it by the policies for asymmetry and negative values. */
#include "graph/symmetry.h"

#include "core/random.h"
#include "graph/rows.h"
#include "metrics/mirror.h"

enum { BAND = 32 };
/* A dense matrix with fewer entries than one in this many makes a sparse graph. */
enum { SPARSE_FROM = 16 };

typedef struct mending {
    const spectral_matrix *matrix;
    matrix_policy policy;
    double noise;                 /* the difference that rounding can make, in the largest entry */
    const spectral_matrix *other; /* the transpose if sparse, the mended copy if dense */
} mending;

/* The weight for an entry and its mirror image; negative if the policies refuse them. */
static inline double combine(const mending *mend, double a, double b)
{
    a = mend_negative(a, mend->policy.negatives);
    b = mend_negative(b, mend->policy.negatives);
    bool strict = mend->policy.asymmetry == SPECTRAL_ASYMMETRY_REJECT;
    if (a < 0 || b < 0 || (strict && fabs(a - b) > mend->noise))
        return -1;
    return mend_asymmetry(a, b, mend->policy.asymmetry);
}

static spectral_status refuse_pair(spectral_context *ctx, const mending *mend, int64_t row,
                                   int64_t column)
{
    double a = spectral_matrix_at(mend->matrix, row, column);
    double b = spectral_matrix_at(mend->matrix, column, row);
    if (mend_negative(MIN(a, b), mend->policy.negatives) < 0)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "row %" PRId64 ", column %" PRId64 " is negative, %g: " NEGATIVES_ADVICE,
                    a < 0 ? row : column, a < 0 ? column : row, a < 0 ? a : b);
    return fail(ctx, SPECTRAL_ERR_DATA,
                "the matrix is not symmetric: row %" PRId64 ", column %" PRId64
                " is %.9g, but row %" PRId64 ", column %" PRId64
                " is %.9g; set the option \"asymmetry\" to mean, max or min",
                row, column, a, column, row, b);
}

/* What one worker has seen off the diagonal. */
typedef struct findings {
    _Alignas(64) double largest;
    int64_t entries;    /* counted if the matrix is dense */
    uint64_t imbalance; /* 0 if the matrix is symmetric */
    bool needs_change;  /* for other reasons than that */
    bool weighted;
} findings;

typedef struct survey {
    const spectral_matrix *matrix;
    bool distances;
    findings *found;
} survey;

/* Entries above the diagonal add a hash and those below subtract it, so symmetry is seen without a
 * transpose. */
static void survey_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const survey *look = job;
    const spectral_matrix *matrix = look->matrix;
    findings found = look->found[worker];
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = matrix->start[i]; e < matrix->start[i + 1]; e++) {
            int64_t j = matrix->column[e];
            double value = real_at(matrix->values, matrix->type, e);
            found.needs_change |= j == i || value < 0 || (value == 0 && !look->distances);
            if (j == i)
                continue;
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            uint64_t hash = mix_bits(mix_bits((uint64_t)(MIN(i, j) << 32 | MAX(i, j))) + bits);
            found.imbalance += i < j ? hash : -hash;
            found.largest = MAX(found.largest, fabs(value));
            found.weighted |= value != 1;
        }
    look->found[worker] = found;
}

static spectral_status survey_matrix(spectral_context *ctx, const mending *mend, findings *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *matrix = mend->matrix;
    if (!matrix->start) {
        mirror_survey dense;
        spectral_status status = survey_dense_matrix(ctx, matrix, &dense);
        *all =
            (findings){dense.largest, 2 * dense.pairs, dense.asymmetry > 0, dense.least < 0, true};
        return status;
    }
    survey look = {matrix, mend->policy.distances,
                   pool_zeros(&scratch, parallel_workers(ctx), sizeof(findings))};
    if (!look.found)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, matrix->rows, 10 + 2 * mean_row_length(matrix), survey_rows, &look);
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->largest = MAX(all->largest, look.found[worker].largest);
        all->imbalance += look.found[worker].imbalance;
        all->needs_change |= look.found[worker].needs_change;
        all->weighted |= look.found[worker].weighted;
    }
    return status;
}

/* Mends a band of rows and its mirror image. Returns the place of the first pair that is refused,
 * counted row by row, or -1. */
static int64_t mend_band(const mending *mend, int64_t top)
{
    const spectral_matrix *matrix = mend->matrix;
    spectral_type type = matrix->type;
    int64_t n = matrix->rows;
    int64_t refused = INT64_MAX;
    for (int64_t left = top; left < n; left += BAND)
        for (int64_t i = top; i < MIN(top + BAND, n); i++)
            for (int64_t j = MAX(left, i); j < MIN(left + BAND, n); j++) {
                double a = real_at(matrix->values, type, i * matrix->stride + j);
                double b = real_at(matrix->values, type, j * matrix->stride + i);
                double weight = i == j ? 0 : combine(mend, a, b);
                refused = weight < 0 ? MIN(refused, i * n + j) : refused;
                real_put(mend->other->values, type, i * n + j, weight);
                real_put(mend->other->values, type, j * n + i, weight);
            }
    return refused == INT64_MAX ? -1 : refused;
}

static int64_t mend_bands(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && mend_band(job, begin * BAND) < 0)
        begin++;
    return begin;
}

static spectral_status mend_dense(spectral_context *ctx, mending mend, spectral_graph *graph)
{
    int64_t n = graph->n;
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = allocate_dense_weights(ctx, n, mend.matrix->type, &copy);
    if (status)
        return status;
    mend.other = copy;
    graph_set_dense(graph, copy);
    int64_t bands = divide_up(n, BAND);
    int64_t faulty = 0;
    status = parallel_touch(ctx, copy->values, n * n * type_size(copy->type));
    if (!status)
        status = parallel_find(ctx, bands, 2.0 * BAND * (double)n, mend_bands, &mend, &faulty);
    if (status || faulty == bands)
        return status;
    int64_t place = mend_band(&mend, faulty * BAND);
    return refuse_pair(ctx, &mend, place / n, place % n);
}

/* Merges a row with the transpose's. Returns the first column that is refused, or -1. */
static int64_t merge_row(const mending *mend, int64_t row, row_writer *out)
{
    const spectral_matrix *matrix = mend->matrix;
    const spectral_matrix *turned = mend->other;
    int64_t e = matrix->start[row];
    int64_t f = turned->start[row];
    while (e < matrix->start[row + 1] || f < turned->start[row + 1]) {
        int64_t own = e < matrix->start[row + 1] ? matrix->column[e] : INT64_MAX;
        int64_t mirrored = f < turned->start[row + 1] ? turned->column[f] : INT64_MAX;
        double a = own <= mirrored ? real_at(matrix->values, matrix->type, e++) : 0;
        double b = mirrored <= own ? real_at(turned->values, turned->type, f++) : 0;
        int64_t column = MIN(own, mirrored);
        if (column == row)
            continue;
        if (mend->policy.distances && own != mirrored)
            a = b = a + b;
        double weight = combine(mend, a, b);
        if (weight < 0)
            return column;
        if (weight > 0 || mend->policy.distances)
            edge_put(out, column, weight);
    }
    return -1;
}

static int64_t find_refused_row(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && merge_row(job, begin, &(row_writer){0}) < 0)
        begin++;
    return begin;
}

static void write_merged_row(const void *job, int64_t row, int worker, row_writer *out)
{
    (void)worker;
    merge_row(job, row, out);
}

static spectral_status mend_sparse(spectral_context *ctx, mending mend, const findings *found,
                                   spectral_graph *graph)
{
    OWNED spectral_matrix *turned = NULL;
    spectral_status status =
        found->imbalance ? matrix_transpose(ctx, mend.matrix, &turned) : SPECTRAL_OK;
    if (status)
        return status;
    mend.other = turned ? turned : mend.matrix;
    bool takes_mean = turned && mend.policy.asymmetry == SPECTRAL_ASYMMETRY_MEAN;
    sparse_plan plan = {write_merged_row, &mend, 10 + 5 * mean_row_length(mend.matrix),
                        .unweighted = !found->weighted && !takes_mean};
    int64_t faulty = 0;
    status = parallel_find(ctx, graph->n, plan.row_nanos, find_refused_row, &mend, &faulty);
    if (status)
        return status;
    if (faulty < graph->n)
        return refuse_pair(ctx, &mend, faulty, merge_row(&mend, faulty, &(row_writer){0}));
    graph->type = mend.matrix->type;
    return sparse_build(ctx, &plan, graph);
}

static void share_matrix(const spectral_matrix *matrix, bool weighted, spectral_graph *graph)
{
    if (!matrix->start) {
        graph_set_dense(graph, matrix);
        return;
    }
    sparse_rows edges = sparse_rows_of(handle_hold(&graph->handle, matrix));
    edges.values = weighted ? edges.values : NULL;
    graph_set_sparse(graph, edges);
}

spectral_status graph_of_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                matrix_policy policy, spectral_graph **out)
{
    OWNED spectral_graph *graph = NULL;
    OWNED spectral_matrix *expanded = NULL;
    spectral_status status = matrix_expand(ctx, matrix, &expanded);
    if (status)
        return status;
    matrix = expanded;
    mending mend = {.matrix = matrix, .policy = policy};
    findings found = {0};
    status = graph_create(ctx, matrix->rows, NULL, NULL, &graph);
    if (!status)
        status = survey_matrix(ctx, &mend, &found);
    if (status)
        return status;
    graph->holds_distances = policy.distances;
    mend.noise = found.largest * (matrix->type == SPECTRAL_FLOAT32 ? 1e-5 : 1e-6);
    if (found.needs_change || found.imbalance)
        status =
            matrix->start ? mend_sparse(ctx, mend, &found, graph) : mend_dense(ctx, mend, graph);
    else
        share_matrix(matrix, found.weighted, graph);
    if (status)
        return status;
    if (!matrix->start && !policy.distances && found.entries < graph->n * graph->n / SPARSE_FROM)
        return graph_filter(ctx, graph, NULL, 0, out);
    *out = handle_retain(graph);
    return SPECTRAL_OK;
}
