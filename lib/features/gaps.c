/* Nearest-neighbour hot-deck imputation: a gap gets the value of the donor that has one, and that
 * is nearest in the columns which the row has. A column's mean may lie between the clusters, where
 * the rows that got it would form clusters of their own. */
#include "features/gaps.h"

#include "features/storage.h"

typedef struct filling {
    const gap_rule *rule;
    spectral_matrix *rows;
    int64_t donor_count;
    double unit;              /* keeps the coordinates within the range of a float */
    float *donor_coordinates; /* MOST_DONORS for each column; a gap lies at the mean */
} filling;

static double offset_from_mean(const gap_rule *rule, int64_t column, double value)
{
    if (isnan(value))
        return 0;
    return (value - rule->means[column]) * (rule->factors ? rule->factors[column] : 1);
}

static double donor_value(const gap_rule *rule, int64_t donor, int64_t column)
{
    return real_at(row_values(rule->donors, donor), rule->donors->type, column);
}

static float coordinate(const filling *work, int64_t column, double value)
{
    double scaled = offset_from_mean(work->rule, column, value) / work->unit;
    return (float)CLAMP(scaled, -1e6, 1e6);
}

static spectral_status place_donors(pool *owner, filling *work)
{
    const gap_rule *rule = work->rule;
    int64_t columns = rule->donors->columns;
    work->donor_count = rule->donors->rows;
    work->donor_coordinates = pool_zeros(owner, columns * MOST_DONORS, sizeof(float));
    if (!work->donor_coordinates)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    work->unit = DBL_MIN;
    for (int64_t i = 0; !status && i < work->donor_count; i++) {
        for (int64_t j = 0; j < columns; j++)
            work->unit = MAX(fabs(offset_from_mean(rule, j, donor_value(rule, i, j))), work->unit);
        status = checkpoint(owner->ctx);
    }
    for (int64_t j = 0; !status && j < columns; j++) {
        for (int64_t i = 0; i < work->donor_count; i++)
            work->donor_coordinates[j * MOST_DONORS + i] =
                coordinate(work, j, donor_value(rule, i, j));
        status = checkpoint_at(owner->ctx, j);
    }
    return status;
}

static void measure_donors(const filling *work, const void *values, float *restrict distances)
{
    memset(distances, 0, MOST_DONORS * sizeof *distances);
    for (int64_t j = 0; work->donor_count && j < work->rows->columns; j++) {
        double value = real_at(values, work->rows->type, j);
        if (isnan(value))
            continue;
        float own = coordinate(work, j, value);
        const float *theirs = work->donor_coordinates + j * MOST_DONORS;
        for (int i = 0; i < MOST_DONORS; i++)
            distances[i] += (own - theirs[i]) * (own - theirs[i]);
    }
}

static double donated_value(const filling *work, const float *distances, int64_t column)
{
    double value = work->rule->means ? work->rule->means[column] : 0;
    float nearest = INFINITY;
    for (int64_t i = 0; i < work->donor_count; i++)
        if (distances[i] < nearest && !isnan(donor_value(work->rule, i, column))) {
            nearest = distances[i];
            value = donor_value(work->rule, i, column);
        }
    return value;
}

static void fill_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const filling *work = job;
    const spectral_matrix *rows = work->rows;
    float distances[MOST_DONORS];
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        void *values = row_values(rows, row);
        bool measured = false;
        for (int64_t j = 0; j < rows->columns; j++) {
            if (!isnan(real_at(values, rows->type, j)))
                continue;
            if (!measured)
                measure_donors(work, values, distances);
            measured = true;
            real_put(values, rows->type, j, donated_value(work, distances, j));
        }
    }
}

spectral_status fill_gaps(spectral_context *ctx, const gap_rule *rule, const spectral_matrix *rows,
                          spectral_matrix **out)
{
    if (!rows->has_gaps) {
        *out = handle_retain(rows);
        return SPECTRAL_OK;
    }
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *copy = NULL;
    spectral_status status = matrix_select_rows(ctx, rows, NULL, rows->rows, rows->type, &copy);
    filling work = {.rule = rule, .rows = copy};
    if (!status && rule->donors)
        status = place_donors(&scratch, &work);
    double nanos = (double)rows->columns * (rule->donors ? 80 : 2);
    if (!status)
        status = parallel_for(ctx, rows->rows, nanos, fill_rows, &work);
    if (!status)
        status = matrix_inspect(ctx, copy, false);
    if (!status)
        *out = handle_retain(copy);
    return status;
}

spectral_status choose_donors(spectral_context *ctx, const spectral_matrix *rows,
                              const double *means, const double *factors, spectral_matrix **out)
{
    OWNED spectral_matrix *sample = NULL;
    spectral_status status = sample_matrix(ctx, rows, MOST_DONORS, 0, &sample);
    if (status)
        return status;
    sample->weights = NULL;
    sample->names = NULL;
    return fill_gaps(ctx, &(gap_rule){sample, means, factors}, sample, out);
}
