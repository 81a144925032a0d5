/* Cluster-wise stability by subsetting (Hennig 2007). In each refit, a cluster C scores
 *
 *     max over the refit's clusters D of |C ∩ D| / |C ∪ D|,
 *
 * among the rows of the subsample. It costs about 0.8 fits for each refit. */
#include "cluster/stability.h"

#include "metrics/labels.h"

#include <spectral/eigen.h>

static const double SAMPLED_SHARE = 0.8;
/* From this Jaccard index on, a cluster counts as found again. */
static const double RECURRING = 0.75;

typedef struct refit_job {
    const cluster_input *given;
    spectral_clustering *result; /* its two arrays hold sums until the end */
    int64_t population;
    int32_t *rows; /* of the subsample */
    int64_t count;
    int64_t *trials; /* for each cluster, the number of subsamples that held any of its rows */
    int64_t same_count;
} refit_job;

/* Strays are labelled by a rule and not by the method, so they are left out of the comparison. But
 * a cluster scores 0 if most of its rows became strays. */
static spectral_status score_refit(spectral_context *ctx, const refit_job *work,
                                   const spectral_clustering *refit)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *overlap = NULL;
    spectral_clustering *result = work->result;
    int32_t *first = pool_array(&scratch, work->count, sizeof *first);
    int32_t *second = pool_array(&scratch, work->count, sizeof *second);
    int64_t *drawn = pool_zeros(&scratch, result->count, sizeof *drawn);
    int64_t *first_size = pool_zeros(&scratch, result->count, sizeof *first_size);
    int64_t *second_size = pool_zeros(&scratch, refit->count, sizeof *second_size);
    if (!first || !second || !drawn || !first_size || !second_size)
        return SPECTRAL_ERR_MEMORY;
    int64_t compared = 0;
    for (int64_t i = 0; i < work->count; i++) {
        int32_t row = work->given->counted ? work->given->counted[work->rows[i]] : work->rows[i];
        drawn[result->labels[row]] += !result->strays[row];
        if (result->strays[row] || refit->strays[i])
            continue;
        first[compared] = result->labels[row];
        second[compared++] = refit->labels[i];
        first_size[result->labels[row]]++;
        second_size[refit->labels[i]]++;
    }
    spectral_status status =
        labels_tabulate(ctx, compared, first, result->count, second, refit->count, &overlap);
    for (int64_t cluster = 0; !status && cluster < result->count; cluster++) {
        double best = 0;
        for (int64_t e = overlap->start[cluster]; e < overlap->start[cluster + 1]; e++) {
            double shared = real_at(overlap->values, overlap->type, e);
            double both = (double)(first_size[cluster] + second_size[overlap->column[e]]);
            best = MAX(best, shared / (both - shared));
        }
        if (2 * first_size[cluster] < drawn[cluster])
            best = 0;
        work->trials[cluster] += drawn[cluster] > 0;
        result->stabilities[cluster] += best;
        result->recurrences[cluster] += best >= RECURRING;
    }
    return status;
}

static spectral_options options_of_refit(const spectral_options *options, uint64_t seed)
{
    static const spectral_option unneeded[] = {SPECTRAL_OPT_KEEP_MODEL, SPECTRAL_OPT_KEEP_EMBEDDING,
                                               SPECTRAL_OPT_KEEP_GRAPH, SPECTRAL_OPT_KEEP_HIERARCHY,
                                               SPECTRAL_OPT_SCORES,     SPECTRAL_OPT_START_VECTORS};
    spectral_options derived = options_derive(options);
    for (int64_t i = 0; i < COUNT_OF(unneeded); i++)
        option_unset(&derived, unneeded[i]);
    option_force(&derived, SPECTRAL_OPT_SEED, (double)(seed >> 33));
    return derived;
}

static spectral_status refit_once(spectral_context *ctx, refit_job *work, random_stream stream)
{
    OWNED spectral_clustering *refit = NULL;
    spectral_options options = options_of_refit(work->given->request.options, random_bits(&stream));
    spectral_status status = draw_rows(ctx, stream, work->population, work->count, work->rows);
    if (status)
        return status;
    mute_begin(ctx);
    status = cluster_some_rows(ctx, work->given, work->rows, work->count, &options, &refit);
    mute_end(ctx);
    if (status)
        return status;
    work->same_count += refit->count == work->result->count;
    return score_refit(ctx, work, refit);
}

spectral_status measure_stability(spectral_context *ctx, const cluster_input *given,
                                  spectral_clustering *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t refits = option_int(ctx, given->request.options, SPECTRAL_OPT_REFITS);
    uint64_t seed = option_seed(ctx, given->request.options);
    int64_t population = given->graph ? given->graph->n : given->request.rows->rows;
    refit_job work = {given, result, population,
                      .count = (int64_t)ceil(SAMPLED_SHARE * (double)population)};
    work.rows = pool_array(&scratch, work.count, sizeof *work.rows);
    work.trials = pool_zeros(&scratch, result->count, sizeof *work.trials);
    result->stabilities = pool_zeros(&result->handle.pool, result->count, sizeof(double));
    result->recurrences = pool_zeros(&result->handle.pool, result->count, sizeof(double));
    if (!work.rows || !work.trials || !result->stabilities || !result->recurrences)
        return SPECTRAL_ERR_MEMORY;

    stage_begin(ctx, "stability");
    for (int64_t refit = 0; refit < refits; refit++) {
        spectral_status status = refit_once(ctx, &work, random_open(seed, (uint64_t)refit));
        if (!status)
            status = stage_progress(ctx, (double)(refit + 1) / (double)refits);
        if (status)
            return status;
    }
    int64_t stable = 0;
    for (int64_t cluster = 0; cluster < result->count; cluster++) {
        double trials = work.trials[cluster] ? (double)work.trials[cluster] : NAN;
        result->stabilities[cluster] /= trials;
        result->recurrences[cluster] /= trials;
        stable += result->stabilities[cluster] >= RECURRING;
    }
    note_number(ctx, "refits", (double)refits);
    note_number(ctx, "stable_clusters", (double)stable);
    if (given->request.counts.k == SPECTRAL_AUTO)
        note_number(ctx, "refits_with_same_count", (double)work.same_count);
    return SPECTRAL_OK;
}
