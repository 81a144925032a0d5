#include "spectrum/verdicts.h"

spectral_status verdicts_allocate(spectral_context *ctx, int64_t count, int64_t class_count,
                                  spectral_verdicts **out)
{
    spectral_status status =
        memory_require(ctx, (double)count * (16 * (double)class_count + 28),
                       "comparing %" PRId64 " groups with %" PRId64 " classes", count, class_count);
    if (status)
        return status;
    spectral_verdicts *verdicts = *out = handle_create(ctx, sizeof *verdicts);
    if (!verdicts)
        return SPECTRAL_ERR_MEMORY;
    int32_t *labels = pool_zeros(&verdicts->handle.pool, 5 * count, sizeof *labels);
    double *reals =
        pool_array(&verdicts->handle.pool, count * (2 * class_count + 1), sizeof *reals);
    if (!labels || !reals)
        return SPECTRAL_ERR_MEMORY;
    verdicts->count = count;
    verdicts->class_count = class_count;
    verdicts->classes = labels;
    verdicts->nearest = labels + count;
    verdicts->methods = labels + 2 * count;
    verdicts->certainties = labels + 3 * count;
    verdicts->flags = labels + 4 * count;
    verdicts->distances = reals;
    verdicts->probabilities = reals + count * class_count;
    verdicts->margins = reals + 2 * count * class_count;
    return SPECTRAL_OK;
}

spectral_status inquiry_allocate(spectral_context *ctx, handle *owner, int64_t count,
                                 int64_t class_count, inquiry *asked)
{
    for (spectral_classifier_method method = 0; method < METHOD_LIMIT; method++) {
        if (!has_method(asked->methods, method))
            continue;
        OWNED spectral_verdicts *verdicts = NULL;
        spectral_status status = verdicts_allocate(ctx, count, class_count, &verdicts);
        if (status)
            return status;
        asked->verdicts[method] = handle_hold(owner, verdicts);
    }
    return SPECTRAL_OK;
}

int32_t least_index(const double *values, int64_t count, int64_t skipped)
{
    int32_t least = skipped == 0;
    if (least >= count)
        return -1;
    double value = values[least];
    for (int32_t i = least + 1; i < count; i++) {
        const bool less = (i != skipped) & (values[i] < value);
        least = less ? i : least;
        value = less ? values[i] : value;
    }
    return least;
}

void spectral_verdicts_free(spectral_verdicts *verdicts)
{
    handle_release(verdicts);
}

int64_t spectral_verdicts_count(const spectral_verdicts *verdicts)
{
    return verdicts->count;
}

const int32_t *spectral_verdicts_classes(const spectral_verdicts *verdicts)
{
    return verdicts->classes;
}

const int32_t *spectral_verdicts_nearest(const spectral_verdicts *verdicts)
{
    return verdicts->nearest;
}

const double *spectral_verdicts_distances(const spectral_verdicts *verdicts)
{
    return verdicts->distances;
}

const double *spectral_verdicts_probabilities(const spectral_verdicts *verdicts)
{
    return verdicts->probabilities;
}

const double *spectral_verdicts_margins(const spectral_verdicts *verdicts)
{
    return verdicts->margins;
}

const int32_t *spectral_verdicts_methods(const spectral_verdicts *verdicts)
{
    return verdicts->methods;
}

const int32_t *spectral_verdicts_certainties(const spectral_verdicts *verdicts)
{
    return verdicts->certainties;
}

const int32_t *spectral_verdicts_flags(const spectral_verdicts *verdicts)
{
    return verdicts->flags;
}
