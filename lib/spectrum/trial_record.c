/* A trial's records: error rates, and the calibration of distances into probabilities. */
#include "spectrum/trial.h"

trial_record trial_lookup(const trial_table *trials, spectral_classifier_method method,
                          int64_t size)
{
    const trial_record *record = trials->of[method];
    int below = -1;
    int above = -1;
    for (int i = 0; i < TRIAL_SIZES; i++)
        if (record[i].groups > 0 && above < 0)
            *(TRIAL_SIZE[i] < size ? &below : &above) = i;
    if (below < 0 || above < 0) {
        trial_record end = record[MAX(MAX(below, above), 0)];
        /* The noise of a mean falls with the root of the size, until the class's own is left. */
        if (below >= 0 && method == SPECTRAL_CLASSIFIER_CENTROID)
            end.sharpness *= MIN(sqrt((double)size / (double)TRIAL_SIZE[below]), 2);
        /* A curve drifts with the size, so its odds do not carry far. */
        if (below >= 0 && has_method(CURVE_METHODS, method) && size > 4 * TRIAL_SIZE[below])
            end.sharpness = 0;
        return end;
    }
    double lower = (double)TRIAL_SIZE[below];
    double share = log((double)size / lower) / log((double)TRIAL_SIZE[above] / lower);
    const trial_record *a = &record[below];
    const trial_record *b = &record[above];
    return (trial_record){MIN(a->groups, b->groups), a->error + share * (b->error - a->error),
                          pow(a->sharpness, 1 - share) * pow(b->sharpness, share),
                          a->reach + share * (b->reach - a->reach)};
}

/* Gaps in units of a spread have heavy tails, as in Student's distribution. The root of a
 * cosine has about the same noise whether it is small or large. */
static double penalty(const recipe *rules, spectral_classifier_method method, double distance)
{
    if (method == SPECTRAL_CLASSIFIER_CENTROID && rules->term_counts)
        return -sqrt(MAX(1 - distance, 0));
    return has_method(CURVE_METHODS, method) ? distance : log1p(distance * distance);
}

void weigh_classes(const recipe *rules, spectral_classifier_method method, double sharpness,
                   const double *distances, int64_t count, double *probabilities)
{
    double least = penalty(rules, method, distances[least_index(distances, count, -1)]);
    double sum = 0;
    for (int64_t c = 0; c < count; c++)
        sum += probabilities[c] = exp(sharpness * (least - penalty(rules, method, distances[c])));
    for (int64_t c = 0; c < count; c++)
        probabilities[c] = sharpness > 0 ? probabilities[c] / sum : NAN;
}

typedef struct scoring {
    const recipe *rules;
    spectral_classifier_method method;
    const spectral_verdicts *verdicts;
    const int32_t *truth;
    double sharpness;
} scoring;

/* The slope of the log loss in the sharpness. As in Platt's scaling, each group keeps a little
 * doubt in its strongest rival, so that a trial without errors does not end in certainty. */
static void add_slope(void *job, int64_t begin, int64_t end, int worker, double *slope)
{
    const scoring *work = job;
    (void)worker;
    int64_t count = work->verdicts->class_count;
    double doubt = 1 / (double)(work->verdicts->count + 2);
    for (int64_t i = begin; i < end; i++) {
        const double *distances = verdict_distances(work->verdicts, i);
        double *probabilities = work->verdicts->probabilities + i * count;
        weigh_classes(work->rules, work->method, work->sharpness, distances, count, probabilities);
        probabilities[work->truth[i]] -= 1 - doubt;
        probabilities[least_index(distances, count, work->truth[i])] -= doubt;
        for (int64_t c = 0; c < count; c++)
            *slope -= probabilities[c] * penalty(work->rules, work->method, distances[c]);
    }
}

/* The log loss is convex, so bisection on its slope finds the least. */
static spectral_status fit_sharpness(spectral_context *ctx, scoring *work, double typical_gap)
{
    const spectral_verdicts *verdicts = work->verdicts;
    work->sharpness = 1 / MAX(typical_gap, 1e-100);
    spectral_status status = SPECTRAL_OK;
    for (int halving = 0; halving < 10 && verdicts->class_count > 1 && !status; halving++) {
        double slope = 0;
        status = parallel_sum(ctx, verdicts->count, 30 * (double)verdicts->class_count, add_slope,
                              work, 1, &slope);
        work->sharpness *= exp(ldexp(slope < 0 ? 4 : -4, -halving));
    }
    return status;
}

spectral_status trial_score(spectral_context *ctx, const recipe *rules,
                            spectral_classifier_method method, const spectral_verdicts *verdicts,
                            const int32_t *truth, trial_record *record)
{
    *record = (trial_record){.groups = (double)verdicts->count};
    double gap = 0;
    for (int64_t i = 0; i < verdicts->count; i++) {
        const double *distances = verdict_distances(verdicts, i);
        const int32_t nearest = least_index(distances, verdicts->class_count, -1);
        const int32_t second = least_index(distances, verdicts->class_count, nearest);
        record->error += nearest != truth[i];
        record->reach = MAX(record->reach, distances[truth[i]]);
        if (second >= 0)
            gap += penalty(rules, method, distances[second]) -
                   penalty(rules, method, distances[nearest]);
    }
    record->error /= record->groups;
    scoring work = {rules, method, verdicts, truth, 0};
    spectral_status status = fit_sharpness(ctx, &work, gap > 0 ? gap / record->groups : 1);
    record->sharpness = work.sharpness;
    return status;
}

/* The old classes' record stands for most groups, so the new classes' only counts by their share.
 */
trial_record merge_records(trial_record old, trial_record added, double share)
{
    if (old.groups == 0 || added.groups == 0)
        return old.groups > 0 ? old : added;
    return (trial_record){old.groups, old.error + share * (added.error - old.error),
                          pow(old.sharpness, 1 - share) * pow(added.sharpness, share),
                          MAX(old.reach, added.reach)};
}
