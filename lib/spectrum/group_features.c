#include "spectrum/group_features.h"

#include "core/sort.h"
#include "spectrum/small.h"
#include "spectrum/term_features.h"

/* Writes the mean and the standard deviation, and returns the place after them. */
static double *put_moments(double *features, const double *values, int64_t count)
{
    double mean = 0;
    double square = 0;
    for (int64_t i = 0; i < count; i++)
        mean += values[i];
    mean /= (double)count;
    for (int64_t i = 0; i < count; i++)
        square += (values[i] - mean) * (values[i] - mean);
    features[0] = mean;
    features[1] = sqrt(square / (double)count);
    return features + 2;
}

/* Term counts. The degrees stand for the combinatorial spectrum, so eight weightings of the terms
 * cost O(nonzeros) in all. Roots make the values near normal. */

enum { COSINES = 3 }; /* of the counts, of rare terms above all, and of common terms above all */
enum {
    SELF_BINARY = COSINES, /* a row's dot product with itself, and so its length */
    SELF_COUNTED,
    SHARED_TERMS, /* degrees where a term weighs 1, or by how many rows use it, or use it again */
    COMMON_TERMS,
    REPEATED_TERMS,
    CHANNELS
};
static const int LEADING_RANKS[] = {0, 1, 2, 3, 5, 7, 11, 15, 23, 31};
_Static_assert(2 * (int64_t)CHANNELS + COUNT_OF(LEADING_RANKS) == BASIC_FEATURES,
               "each has its place");

typedef struct term_job {
    const group_source *source;
    const sample *samples;
    term_table *tables;
    uint64_t *workspaces; /* for the order of words; one a worker */
    int64_t workspace_size;
    double *features;
    double logarithm[LARGEST_FEATURE_SAMPLE + 2];
} term_job;

typedef struct term_rows {
    double channel[CHANNELS][LARGEST_FEATURE_SAMPLE];
    double scale[LARGEST_FEATURE_SAMPLE][COSINES];
    /* By a term's count of users. */
    double rarity[LARGEST_FEATURE_SAMPLE + 1];
    double commonness[LARGEST_FEATURE_SAMPLE + 1];
} term_rows;

static inline void weigh_use(const term_table *table, const term_rows *rows, const term_use *use,
                             double weight[COSINES])
{
    int32_t users = table->users[use->term];
    weight[0] = use->count;
    weight[1] = use->count * rows->rarity[users];
    weight[2] = users;
}

/* Sums a row's squared weights, and what else needs no other row. */
static void measure_row(const term_table *table, int64_t row, term_rows *rows)
{
    double sum[CHANNELS] = {0};
    double weight[COSINES];
    int64_t shared = 0;
    for (int64_t i = table->start[row]; i < table->start[row + 1]; i++) {
        const term_use *use = &table->uses[i];
        weigh_use(table, rows, use, weight);
        for (int k = 0; k < COSINES; k++)
            sum[k] += weight[k] * weight[k];
        const double commonness = rows->commonness[table->users[use->term]];
        shared += table->users[use->term] > 1;
        sum[SELF_COUNTED] += use->count;
        sum[COMMON_TERMS] += commonness;
        /* The counts past the first, without a branch. */
        sum[REPEATED_TERMS] += commonness * (use->count - 1 + fabs(use->count - 1)) / 2;
    }
    sum[SHARED_TERMS] = (double)shared;
    for (int k = 0; k < COSINES; k++)
        rows->scale[row][k] = sum[k] + DBL_MIN;
    for (int k = SELF_COUNTED; k < CHANNELS; k++)
        rows->channel[k][row] = sum[k];
}

/* Passes over the uses, not the rows, whose short loops would end unforeseen. */
static void measure_degrees(const term_table *table, term_rows *rows)
{
    double(*column_sum)[COSINES] = table->extra;
    const term_use *end = table->uses + table->use_count;
    double weight[COSINES];
    for (const term_use *use = table->uses; use < end; use++) {
        weigh_use(table, rows, use, weight);
        for (int k = 0; k < COSINES; k++)
            column_sum[use->term][k] += weight[k] * rows->scale[use->row][k];
    }
    for (int k = 0; k < COSINES; k++)
        memset(rows->channel[k], 0, (size_t)table->rows * sizeof(double));
    for (const term_use *use = table->uses; use < end; use++) {
        weigh_use(table, rows, use, weight);
        for (int k = 0; k < COSINES; k++) {
            double own = weight[k] * rows->scale[use->row][k];
            rows->channel[k][use->row] += own * (column_sum[use->term][k] - own);
        }
    }
}

static void measure_rows(const term_job *work, const term_table *table, term_rows *rows)
{
    const int64_t n = table->rows;
    const double unit = 1 / (double)(n - 1);
    for (int32_t users = 1; users <= n; users++) {
        rows->rarity[users] = work->logarithm[n + 1] - work->logarithm[users];
        rows->commonness[users] = (users - 1) * unit * (users - 1) * unit;
    }
    for (int64_t row = 0; row < n; row++)
        measure_row(table, row, rows);
    for (int64_t row = 0; row < n; row++)
        for (int k = 0; k < COSINES; k++)
            rows->scale[row][k] = 1 / sqrt(rows->scale[row][k]);
    measure_degrees(table, rows);
    for (int k = 0; k < CHANNELS; k++)
        for (int64_t row = 0; k != SELF_BINARY && row < n; row++)
            rows->channel[k][row] = sqrt(fabs(rows->channel[k][row]) * (k < COSINES ? unit : 1));
    for (int64_t row = 0; row < n; row++) {
        const int64_t length = table->start[row + 1] - table->start[row] + 1;
        rows->channel[SELF_BINARY][row] =
            length < COUNT_OF(work->logarithm) ? work->logarithm[length] : log((double)length);
    }
}

/* The binary dot products XXᵀ have the eigenvalues of XᵀX, whose diagonal holds the terms' numbers
 * of users. The greatest of those stand for the leading eigenvalues. */
static double *put_leading_values(double *features, const term_table *table, int64_t n)
{
    int64_t terms_with[LARGEST_FEATURE_SAMPLE + 1];
    memset(terms_with, 0, (size_t)(n + 1) * sizeof *terms_with);
    for (int64_t term = 0; term < table->terms; term++)
        terms_with[table->users[term]]++;
    return put_top_frequencies(features, terms_with, n, LEADING_RANKS, COUNT_OF(LEADING_RANKS));
}

static void find_term_features(void *job, int64_t begin, int64_t end, int worker)
{
    const term_job *work = job;
    term_table *table = &work->tables[worker];
    const int feature_count = work->source->recipe.features;
    term_rows rows;
    frequency_bands bands;
    bands.rows = 0;
    for (int64_t i = begin; i < end; i++) {
        int64_t n = work->samples[i].count;
        term_table_fill(table, work->source->rows, &work->samples[i]);
        measure_rows(work, table, &rows);
        double *features = work->features + i * feature_count;
        for (int k = 0; k < CHANNELS; k++)
            features = put_moments(features, rows.channel[k], n);
        features = put_leading_values(features, table, n);
        if (feature_count == BASIC_FEATURES)
            continue;
        if (bands.rows != n)
            bands_for(n, &bands);
        features = put_band_features(features, table, &bands);
        if (feature_count == ORDER_FEATURES)
            put_order_features(features, table, &bands, &work->source->order, &work->samples[i],
                               work->workspaces + worker * work->workspace_size);
    }
}

/* Points and graphs have one similarity, whose normalized spectrum is solved. */

enum { DEGREE_QUANTILES = 7, EIGENVALUE_QUANTILES = 11 };
_Static_assert(4 * 2 + DEGREE_QUANTILES + EIGENVALUE_QUANTILES == BASIC_FEATURES,
               "each has its place");

typedef struct similarity_job {
    double typical_weight;
    double *features;
} similarity_job;

static double *put_quantiles(double *features, int count, const double *sorted, int64_t n)
{
    for (int i = 0; i < count; i++) {
        double place = (double)(n - 1) * i / (count - 1);
        int64_t below = (int64_t)place;
        int64_t above = MIN(below + 1, n - 1);
        features[i] = sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
    }
    return features + count;
}

static void find_similarity_features(void *job, const small_group *group)
{
    const similarity_job *work = job;
    int64_t n = group->n;
    double *features = work->features + group->index * BASIC_FEATURES;
    double *square = group->spare;
    double *nearest = group->spare + n;
    memset(group->spare, 0, 2 * (size_t)n * sizeof(double));
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < i; j++) {
            double weight = MIN(group->matrix[i * n + j] / work->typical_weight, 1e50);
            square[i] += weight * weight;
            square[j] += weight * weight;
            nearest[i] = MAX(nearest[i], weight);
            nearest[j] = MAX(nearest[j], weight);
        }
    }
    for (int64_t i = 0; i < n; i++) {
        square[i] = sqrt(sqrt(square[i] / (double)(n - 1)));
        nearest[i] = sqrt(nearest[i]);
    }
    features = put_moments(put_moments(features, square, n), nearest, n);

    double *values = group->spare;
    for (int64_t i = 0; i < n; i++)
        values[i] = sqrt(MIN(group->degree[i] / work->typical_weight, 1e50) / (double)(n - 1));
    sort_double(values, n);
    features = put_quantiles(put_moments(features, values, n), DEGREE_QUANTILES, values, n);

    small_eigenvalues(group, true, values);
    put_quantiles(put_moments(features, values + 1, n - 1), EIGENVALUE_QUANTILES, values + 1,
                  n - 1);
}

spectral_status features_find(spectral_context *ctx, const group_source *source,
                              sample_list samples, double *features)
{
    if (!source->recipe.term_counts)
        return visit_small_groups(ctx, source, samples, find_similarity_features,
                                  &(similarity_job){source->recipe.typical_weight, features});
    SCOPED pool scratch = scratch_open(ctx);
    term_job work = {.source = source, .samples = samples.items, .features = features};
    work.tables = term_tables_allocate(&scratch, source->rows, samples, COSINES * sizeof(double));
    for (int64_t i = 0; source->order.start && i < samples.count; i++)
        work.workspace_size = MAX(work.workspace_size, order_workspace(samples.items[i].count));
    work.workspaces =
        pool_array(&scratch, parallel_workers(ctx) * work.workspace_size, sizeof *work.workspaces);
    if (!work.tables || !work.workspaces)
        return SPECTRAL_ERR_MEMORY;
    for (int i = 1; i < COUNT_OF(work.logarithm); i++)
        work.logarithm[i] = log(i);
    return parallel_for(ctx, samples.count, 600 + 30.0 * (double)work.tables->capacity,
                        find_term_features, &work);
}
