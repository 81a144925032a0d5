/* Scores of one labeling against another, all read from their table of counts. */
#include "metrics/labels.h"

#include <spectral/metrics.h>

/* The table has a row for each class and a column for each cluster. */
typedef struct contingency {
    const spectral_matrix *table;
    const double *counts;
    double *class_sizes;
    double *cluster_sizes;
    double total;
} contingency;

static double count_pairs(const double *sizes, int64_t count)
{
    int64_t pairs = 0;
    for (int64_t i = 0; i < count; i++)
        pairs += (int64_t)sizes[i] * ((int64_t)sizes[i] - 1) / 2;
    return (double)pairs;
}

static double adjusted_rand_index(const contingency *both)
{
    const spectral_matrix *table = both->table;
    double shared = count_pairs(both->counts, spectral_matrix_entries(table));
    double classes = count_pairs(both->class_sizes, table->rows);
    double clusters = count_pairs(both->cluster_sizes, table->columns);
    double all = count_pairs(&both->total, 1);
    if (shared == classes && shared == clusters)
        return 1;
    double missed = classes - shared;
    double extra = clusters - shared;
    return 2 * (shared * (all - classes - extra) - missed * extra) /
           (classes * (all - clusters) + clusters * (all - classes));
}

static double entropy(const double *sizes, int64_t count, double total)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += sizes[i] * log(total / sizes[i]);
    return sum / total;
}

static double normalized_information(const contingency *both)
{
    const spectral_matrix *table = both->table;
    double apart = entropy(both->class_sizes, table->rows, both->total) +
                   entropy(both->cluster_sizes, table->columns, both->total);
    double joint = entropy(both->counts, spectral_matrix_entries(table), both->total);
    return apart > 0 ? CLAMP(2 * (apart - joint) / apart, 0, 1) : 1;
}

/* Row i and column i are the same label. */
static double macro_f1(const contingency *both)
{
    double sum = 0;
    for (int64_t label = 0; label < both->table->rows; label++)
        sum += 2 * spectral_matrix_at(both->table, label, label) /
               (both->class_sizes[label] + both->cluster_sizes[label]);
    return sum / (double)both->table->rows;
}

static spectral_status matched_accuracy(pool *scratch, const contingency *both, double *value)
{
    const spectral_matrix *table = both->table;
    int32_t *match = pool_array(scratch, table->rows, sizeof *match);
    if (!match)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = match_best(scratch->ctx, table, match);
    if (status)
        return status;
    double agreeing = 0;
    for (int64_t row = 0; row < table->rows; row++)
        agreeing += match[row] < 0 ? 0 : spectral_matrix_at(table, row, match[row]);
    *value = agreeing / both->total;
    return SPECTRAL_OK;
}

/* Numbers the two sides' labels each by themselves, or both `together`. */
static spectral_status tabulate(spectral_context *ctx, int64_t count, const int32_t *truth,
                                const int32_t *labels, bool together, spectral_matrix **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *numbers = pool_array(&scratch, 2 * count, sizeof *numbers);
    if (!numbers)
        return SPECTRAL_ERR_MEMORY;
    memcpy(numbers, truth, (size_t)count * sizeof *numbers);
    memcpy(numbers + count, labels, (size_t)count * sizeof *numbers);
    int64_t rows = 0;
    spectral_status status =
        labels_compact(ctx, numbers, together ? 2 * count : count, numbers, &rows);
    int64_t columns = rows;
    if (!status && !together)
        status = labels_compact(ctx, labels, count, numbers + count, &columns);
    return status ? status
                  : labels_tabulate(ctx, count, numbers, rows, numbers + count, columns, out);
}

static spectral_status score_table(pool *scratch, const spectral_matrix *table, int64_t count,
                                   spectral_score score, double *value)
{
    contingency both = {table, table->values, pool_zeros(scratch, table->rows, sizeof(double)),
                        pool_zeros(scratch, table->columns, sizeof(double)), (double)count};
    if (!both.class_sizes || !both.cluster_sizes)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < table->rows; row++)
        for (int64_t e = table->start[row]; e < table->start[row + 1]; e++) {
            both.class_sizes[row] += both.counts[e];
            both.cluster_sizes[table->column[e]] += both.counts[e];
        }
    if (score == SPECTRAL_SCORE_MATCHED_ACCURACY)
        return matched_accuracy(scratch, &both, value);
    *value = score == SPECTRAL_SCORE_ARI   ? adjusted_rand_index(&both)
             : score == SPECTRAL_SCORE_NMI ? normalized_information(&both)
                                           : macro_f1(&both);
    return SPECTRAL_OK;
}

static spectral_status check_count(spectral_context *ctx, int64_t count)
{
    if (count < 1)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there are %" PRId64 " labels to compare", count);
    if (count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "%" PRId64 " labels are past the limit of %d", count,
                    INT32_MAX);
    return SPECTRAL_OK;
}

spectral_status spectral_labels_score(spectral_context *ctx, int64_t count, const int32_t *truth,
                                      const int32_t *labels, spectral_score score, double *value)
{
    spectral_status status = CHECK_POINTERS(ctx, truth, labels, value);
    if (!status)
        status = check_count(ctx, count);
    if (status)
        return status;
    if (score < SPECTRAL_SCORE_ARI || score > SPECTRAL_SCORE_MACRO_F1)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no score %d", score);
    SCOPED pool scratch = scratch_open(ctx);
    if (score == SPECTRAL_SCORE_ERROR_RATE) {
        int64_t errors = 0;
        for (int64_t i = 0; i < count; i++)
            errors += truth[i] != labels[i];
        *value = (double)errors / (double)count;
        return SPECTRAL_OK;
    }
    OWNED spectral_matrix *table = NULL;
    status = tabulate(ctx, count, truth, labels, score == SPECTRAL_SCORE_MACRO_F1, &table);
    return status ? status : score_table(&scratch, table, count, score, value);
}

spectral_status spectral_labels_confusion(spectral_context *ctx, int64_t count,
                                          const int32_t *truth, const int32_t *labels,
                                          spectral_matrix **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, truth, labels);
    if (!status)
        status = check_count(ctx, count);
    if (status)
        return status;
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        if (truth[i] < 0 || labels[i] < 0)
            return fail(ctx, SPECTRAL_ERR_DATA, "row %" PRId64 " has the negative label %d", i,
                        MIN(truth[i], labels[i]));
        size = MAX(size, (int64_t)MAX(truth[i], labels[i]) + 1);
    }
    return labels_tabulate(ctx, count, truth, size, labels, size, out);
}
