#include "neighbors/recall.h"

/* Below this much work an exact search is too quick to be worth any error. */
static const double PROMPT_NANOS = 1e8;

/* Two ways to measure a distance may differ by this share of it. */
static const double ROUNDING = 1e-11;

leeway read_leeway(const collector *into, const spectral_options *options, double exact_nanos,
                   double least_nanos)
{
    spectral_context *ctx = into->space->ctx;
    int64_t wish =
        into->found ? SPECTRAL_SEARCH_EXACT : option_int(ctx, options, SPECTRAL_OPT_SEARCH);
    bool forced = wish == SPECTRAL_SEARCH_APPROXIMATE;
    bool pays =
        exact_nanos * (double)into->lists->rows > PROMPT_NANOS && 2 * least_nanos < exact_nanos;
    if (!forced && (wish == SPECTRAL_SEARCH_EXACT || !pays))
        return (leeway){.recall = 1};
    return (leeway){option_real(ctx, options, SPECTRAL_OPT_RECALL), option_seed(ctx, options),
                    forced ? INFINITY : 0.7 * exact_nanos, .forced = forced};
}

/* Enough neighbours to measure a recall to about 0.01, and more where they come cheap. */
int64_t recall_sample_size(const collector *into)
{
    int64_t wanted = MAX(into->lists->rows / 1000, 1000 / MAX(into->lists->count, 1));
    return MIN(CLAMP(wanted, 96, 384), into->lists->rows);
}

spectral_status recall_sample_open(handle *owner, const collector *into, int64_t size,
                                   const leeway *allowed, recall_sample *sample)
{
    spectral_context *ctx = into->space->ctx;
    OWNED spectral_neighbors *truth = NULL;
    OWNED spectral_neighbors *trial = NULL;
    const int32_t *queries = spread_sample(&owner->pool, into->lists->rows, size, allowed->seed);
    if (!queries)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = lists_allocate(ctx, size, into->lists->count, &truth);
    if (!status)
        status = lists_allocate(ctx, size, into->lists->count, &trial);
    if (status)
        return status;
    /* The sample aims higher, so that its own error does not leave the rest below the recall. */
    *sample = (recall_sample){{into->space, handle_hold(owner, truth), .query_of_list = queries},
                              {into->space, handle_hold(owner, trial), .query_of_list = queries},
                              allowed->recall + 0.2 * (1 - allowed->recall)};
    return SPECTRAL_OK;
}

double share_nearly_found(const recall_sample *sample, double excess)
{
    const spectral_neighbors *truth = sample->truth.lists;
    int64_t entries = truth->rows * truth->count;
    int64_t found = 0;
    for (int64_t e = 0; e < entries; e++) {
        double last = truth->distance[e - e % truth->count + truth->count - 1];
        found += sample->trial.lists->distance[e] <= last + excess * fabs(last);
    }
    return (double)found / (double)entries;
}

/* A row that ties with the last true neighbour is as good as that one. */
double recall_of_trial(const recall_sample *sample)
{
    return share_nearly_found(sample, ROUNDING);
}
