/* Checking a caller's matrix, and applying the policies for asymmetry and negative values. */
#include "graph/symmetry.h"

#include "core/random.h"
#include "graph/rows.h"
#include "metrics/mirror.h"

enum { BAND = 32 };
/* A dense matrix with fewer entries than one in this many makes a sparse graph. */
enum { SPARSE_FROM = 16 };

/* A matrix to symmetrize. */
typedef struct symmetrization {
    const spectral_matrix *matrix;
    matrix_policy policy;
    double noise;                 /* the difference that rounding can make, in the largest entry */
    const spectral_matrix *other; /* the transpose if sparse, the symmetrized copy if dense */
} symmetrization;

/* The weight for an entry and its mirror image; negative if the policies refuse them. */
static inline double combine(const symmetrization *sym, double a, double b)
{
    a = apply_negatives(a, sym->policy.negatives);
    b = apply_negatives(b, sym->policy.negatives);
    bool strict = sym->policy.asymmetry == SPECTRAL_ASYMMETRY_REJECT;
    if (a < 0 || b < 0 || (strict && fabs(a - b) > sym->noise))
        return -1;
    return apply_asymmetry(a, b, sym->policy.asymmetry);
}

static spectral_status refuse_pair(spectral_context *ctx, const symmetrization *sym, int64_t row,
                                   int64_t column)
{
    double a = spectral_matrix_at(sym->matrix, row, column);
    double b = spectral_matrix_at(sym->matrix, column, row);
    if (apply_negatives(MIN(a, b), sym->policy.negatives) < 0)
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
typedef struct matrix_stats {
    _Alignas(64) double largest;
    int64_t entries;    /* counted if the matrix is dense */
    uint64_t imbalance; /* 0 if the matrix is symmetric */
    bool needs_change;  /* for other reasons than that */
    bool weighted;
} matrix_stats;

typedef struct survey {
    const spectral_matrix *matrix;
    bool distances;
    matrix_stats *stats;
} survey;

/* Entries above the diagonal add a hash and those below subtract it, so symmetry is seen without a
 * transpose. */
static void survey_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const survey *scan = job;
    const spectral_matrix *matrix = scan->matrix;
    matrix_stats stats = scan->stats[worker];
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = matrix->start[i]; e < matrix->start[i + 1]; e++) {
            int64_t j = matrix->column[e];
            double value = real_at(matrix->values, matrix->type, e);
            stats.needs_change |= j == i || value < 0 || (value == 0 && !scan->distances);
            if (j == i)
                continue;
            uint64_t bits;
            memcpy(&bits, &value, sizeof bits);
            uint64_t hash = mix_bits(mix_bits((uint64_t)(MIN(i, j) << 32 | MAX(i, j))) + bits);
            stats.imbalance += i < j ? hash : -hash;
            stats.largest = MAX(stats.largest, fabs(value));
            stats.weighted |= value != 1;
        }
    scan->stats[worker] = stats;
}

static spectral_status survey_matrix(spectral_context *ctx, const symmetrization *sym,
                                     matrix_stats *all)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *matrix = sym->matrix;
    if (!matrix->start) {
        mirror_survey dense;
        spectral_status status = survey_dense_matrix(ctx, matrix, &dense);
        *all = (matrix_stats){dense.largest, 2 * dense.pairs, dense.asymmetry > 0, dense.least < 0,
                              true};
        return status;
    }
    survey scan = {matrix, sym->policy.distances,
                   pool_zeros(&scratch, parallel_workers(ctx), sizeof(matrix_stats))};
    if (!scan.stats)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        parallel_for(ctx, matrix->rows, 10 + 2 * mean_row_length(matrix), survey_rows, &scan);
    for (int worker = 0; worker < parallel_workers(ctx); worker++) {
        all->largest = MAX(all->largest, scan.stats[worker].largest);
        all->imbalance += scan.stats[worker].imbalance;
        all->needs_change |= scan.stats[worker].needs_change;
        all->weighted |= scan.stats[worker].weighted;
    }
    return status;
}

/* Symmetrizes a band of rows and its mirror image. Returns row * n + column of the first pair that
 * is refused, or -1. */
static int64_t symmetrize_band(const symmetrization *sym, int64_t top)
{
    const spectral_matrix *matrix = sym->matrix;
    spectral_type type = matrix->type;
    int64_t n = matrix->rows;
    int64_t refused = INT64_MAX;
    for (int64_t left = top; left < n; left += BAND)
        for (int64_t i = top; i < MIN(top + BAND, n); i++)
            for (int64_t j = MAX(left, i); j < MIN(left + BAND, n); j++) {
                double a = real_at(matrix->values, type, i * matrix->stride + j);
                double b = real_at(matrix->values, type, j * matrix->stride + i);
                double weight = i == j ? 0 : combine(sym, a, b);
                refused = weight < 0 ? MIN(refused, i * n + j) : refused;
                real_put(sym->other->values, type, i * n + j, weight);
                real_put(sym->other->values, type, j * n + i, weight);
            }
    return refused == INT64_MAX ? -1 : refused;
}

static int64_t symmetrize_bands(void *job, int64_t begin, int64_t end, int worker)
{
    (void)worker;
    while (begin < end && symmetrize_band(job, begin * BAND) < 0)
        begin++;
    return begin;
}

static spectral_status symmetrize_dense(spectral_context *ctx, symmetrization sym,
                                        spectral_graph *graph)
{
    int64_t n = graph->n;
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = allocate_dense_weights(ctx, n, sym.matrix->type, &copy);
    if (status)
        return status;
    sym.other = copy;
    graph_set_dense(graph, copy);
    int64_t bands = divide_up(n, BAND);
    int64_t faulty = 0;
    status = parallel_touch(ctx, copy->values, n * n * type_size(copy->type));
    if (!status)
        status = parallel_find(ctx, bands, 2.0 * BAND * (double)n, symmetrize_bands, &sym, &faulty);
    if (status || faulty == bands)
        return status;
    int64_t place = symmetrize_band(&sym, faulty * BAND);
    return refuse_pair(ctx, &sym, place / n, place % n);
}

/* Merges a row with the transpose's. Returns the first column that is refused, or -1. */
static int64_t merge_row(const symmetrization *sym, int64_t row, row_writer *out)
{
    const spectral_matrix *matrix = sym->matrix;
    const spectral_matrix *transpose = sym->other;
    int64_t e = matrix->start[row];
    int64_t f = transpose->start[row];
    while (e < matrix->start[row + 1] || f < transpose->start[row + 1]) {
        int64_t own = e < matrix->start[row + 1] ? matrix->column[e] : INT64_MAX;
        int64_t mirrored = f < transpose->start[row + 1] ? transpose->column[f] : INT64_MAX;
        double a = own <= mirrored ? real_at(matrix->values, matrix->type, e++) : 0;
        double b = mirrored <= own ? real_at(transpose->values, transpose->type, f++) : 0;
        int64_t column = MIN(own, mirrored);
        if (column == row)
            continue;
        if (sym->policy.distances && own != mirrored)
            a = b = a + b;
        double weight = combine(sym, a, b);
        if (weight < 0)
            return column;
        if (weight > 0 || sym->policy.distances)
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

static spectral_status symmetrize_sparse(spectral_context *ctx, symmetrization sym,
                                         const matrix_stats *stats, spectral_graph *graph)
{
    OWNED spectral_matrix *transpose = NULL;
    spectral_status status =
        stats->imbalance ? matrix_transpose(ctx, sym.matrix, &transpose) : SPECTRAL_OK;
    if (status)
        return status;
    sym.other = transpose ? transpose : sym.matrix;
    bool takes_mean = transpose && sym.policy.asymmetry == SPECTRAL_ASYMMETRY_MEAN;
    sparse_plan plan = {write_merged_row, &sym, 10 + 5 * mean_row_length(sym.matrix),
                        .unweighted = !stats->weighted && !takes_mean};
    int64_t faulty = 0;
    status = parallel_find(ctx, graph->n, plan.row_nanos, find_refused_row, &sym, &faulty);
    if (status)
        return status;
    if (faulty < graph->n)
        return refuse_pair(ctx, &sym, faulty, merge_row(&sym, faulty, &(row_writer){0}));
    graph->type = sym.matrix->type;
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
    symmetrization sym = {.matrix = matrix, .policy = policy};
    matrix_stats stats = {0};
    status = graph_create(ctx, matrix->rows, NULL, NULL, &graph);
    if (!status)
        status = survey_matrix(ctx, &sym, &stats);
    if (status)
        return status;
    graph->holds_distances = policy.distances;
    sym.noise = stats.largest * (matrix->type == SPECTRAL_FLOAT32 ? 1e-5 : 1e-6);
    if (stats.needs_change || stats.imbalance)
        status = matrix->start ? symmetrize_sparse(ctx, sym, &stats, graph)
                               : symmetrize_dense(ctx, sym, graph);
    else
        share_matrix(matrix, stats.weighted, graph);
    if (status)
        return status;
    if (!matrix->start && !policy.distances && stats.entries < graph->n * graph->n / SPARSE_FROM)
        return graph_filter(ctx, graph, NULL, 0, out);
    *out = handle_retain(graph);
    return SPECTRAL_OK;
}
