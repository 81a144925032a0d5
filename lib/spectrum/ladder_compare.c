/* A group is compared with each class at its own size, or at the class's top rung if that is less:
 * there, by the mean features of some of its parts. Each such size is a level. */
#include "eigen/dense.h"
#include "spectrum/ladder.h"

/* Features that never varied in training would otherwise weigh without end. */
static const double LEAST_DEVIATION = 2e-3;

/* What lies between two rungs. */
typedef struct discriminant {
    int below;
    int above;
    double share;   /* of the rung above */
    int64_t width;  /* the number of features */
    double *factor; /* R, for the covariance RᵀR */
    double *means;  /* of the classes, whitened */
} discriminant;

typedef struct comparison {
    const spectral_context *ctx;
    const ladder *steps;
    const inquiry *asked;
    unsigned top_rungs; /* a bit for each rung that is some class's top */
    const int64_t *first_part;
    const double *features;
    discriminant *rules[LARGEST_FEATURE_SAMPLE + 1]; /* of the levels in use */
} comparison;

/* The size of the next level below `size`, which starts above the group's; 0 after the last. */
static int64_t next_level(const comparison *work, int64_t group_size, int64_t size)
{
    for (int rung = RUNGS - 1; rung >= 0; rung--) {
        int64_t level = MIN(rung_size(rung), group_size);
        if (work->top_rungs >> rung & 1 && level < size)
            return level;
    }
    return 0;
}

static int64_t parts_at(int64_t group_size, int64_t level)
{
    return level == group_size ? 1 : MIN(2 * group_size / level, 32);
}

/* Correlations shrink toward 0, and more so the more features and the fewer samples there are. */
static bool factor_covariance(const comparison *work, double least_shrinkage, discriminant *rule)
{
    const ladder *steps = work->steps;
    const int64_t width = rule->width;
    const double *below = steps->scatter + rule->below * width * width;
    const double *above = steps->scatter + rule->above * width * width;
    double below_factor = (1 - rule->share) / MAX(steps->weight[rule->below], 1);
    double above_factor = rule->share / MAX(steps->weight[rule->above], 1);
    double growth = (double)width / BASIC_FEATURES;
    double shrinkage = growth * (least_shrinkage + 4 / MAX(steps->weight[rule->above], 1));
    for (int pair = 0; pair < width * width; pair++) {
        double covariance = below_factor * below[pair] + above_factor * above[pair];
        rule->factor[pair] = pair % (width + 1)
                                 ? covariance * MAX(1 - shrinkage, 0)
                                 : fabs(covariance) + LEAST_DEVIATION * LEAST_DEVIATION;
    }
    return dense_cholesky(work->ctx, rule->factor, width, width, 1e-6);
}

/* Replaces x by R⁻ᵀ x, after which Mahalanobis's distances are Euclid's. */
static void whiten(const discriminant *rule, double *restrict x)
{
    const int64_t width = rule->width;
    for (int i = 0; i < width; i++) {
        const double *row = rule->factor + i * width;
        const double entry = x[i] /= row[i];
        for (int j = i + 1; j < width; j++)
            x[j] -= entry * row[j];
    }
}

static void discriminant_at(const comparison *work, int64_t size, discriminant *rule)
{
    const int64_t width = rule->width;
    rule->above = 0;
    while (rung_size(rule->above) < size)
        rule->above++;
    rule->below = MAX(rule->above - 1, 0);
    double lower = (double)rung_size(rule->below);
    rule->share =
        rule->above ? log((double)size / lower) / log((double)rung_size(rule->above) / lower) : 1;
    if (!factor_covariance(work, 0.04, rule)) /* only a forged scatter is not positive */
        factor_covariance(work, 1, rule);
    for (int64_t c = 0; c < work->steps->class_count; c++) {
        const double *below = work->steps->mean + (c * RUNGS + rule->below) * width;
        const double *above = work->steps->mean + (c * RUNGS + rule->above) * width;
        double *mean = rule->means + c * width;
        for (int i = 0; i < width; i++)
            mean[i] = below[i] + rule->share * (above[i] - below[i]);
        whiten(rule, mean);
    }
}

static spectral_status prepare_level(pool *owner, comparison *work, int64_t level)
{
    discriminant *rule = work->rules[level] = pool_array(owner, 1, sizeof *rule);
    if (!rule)
        return SPECTRAL_ERR_MEMORY;
    const int64_t width = rule->width = work->steps->features;
    rule->factor = pool_array(owner, width * width, sizeof *rule->factor);
    rule->means = pool_array(owner, work->steps->class_count * width, sizeof *rule->means);
    if (!rule->factor || !rule->means)
        return SPECTRAL_ERR_MEMORY;
    discriminant_at(work, level, rule);
    return checkpoint(owner->ctx);
}

static double square_distance(const discriminant *rule, int64_t class_index, const double *whitened)
{
    const int64_t width = rule->width;
    const double *mean = rule->means + class_index * width;
    double square = 0;
    for (int i = 0; i < width; i++)
        square += (whitened[i] - mean[i]) * (whitened[i] - mean[i]);
    return square < 1e100 ? square : 1e100; /* a forged scatter can overflow */
}

/* Distances of two levels do not compare, so the nearest class so far is measured again at each
 * level, and the level's classes are scaled by how it fares. */
static void compare_sample(const comparison *work, int64_t index, double *distances)
{
    const ladder *steps = work->steps;
    const int64_t width = steps->features;
    int64_t n = work->asked->samples.items[index].count;
    const double *features = work->features + work->first_part[index] * width;
    int64_t anchor = -1;
    for (int64_t level = next_level(work, n, n + 1); level; level = next_level(work, n, level)) {
        double mean[MOST_FEATURES] = {0};
        int64_t parts = parts_at(n, level);
        for (int64_t part = 0; part < parts; part++, features += width)
            for (int i = 0; i < width; i++)
                mean[i] += features[i] / (double)parts;
        const discriminant *rule = work->rules[level];
        whiten(rule, mean);
        double scale =
            anchor < 0 ? 1 : distances[anchor] / (1 + square_distance(rule, anchor, mean));
        for (int64_t c = 0; c < steps->class_count; c++)
            if (MIN(rung_size(steps->rungs[c] - 1), n) == level) {
                distances[c] = scale * (1 + square_distance(rule, c, mean));
                anchor = anchor < 0 || distances[c] < distances[anchor] ? c : anchor;
            }
    }
    for (int64_t c = 0; c < steps->class_count; c++)
        distances[c] = sqrt(MIN(distances[c], 1e200) / (double)(width + 1));
}

static void compare_range(void *job, int64_t begin, int64_t end, int worker)
{
    const comparison *work = job;
    (void)worker;
    spectral_verdicts *verdicts = work->asked->verdicts[SPECTRAL_CLASSIFIER_CALIBRATED];
    for (int64_t i = begin; i < end; i++) {
        int64_t place = inquiry_place(work->asked, i);
        int64_t n = work->asked->samples.items[i].count;
        compare_sample(work, i, verdict_distances(verdicts, place));
        bool whole = work->first_part[i + 1] - work->first_part[i] == 1;
        verdicts->certainties[place] = whole ? SPECTRAL_VERDICT_EXACT : SPECTRAL_VERDICT_ESTIMATED;
        verdicts->flags[place] =
            next_level(work, n, n + 1) < n ? SPECTRAL_VERDICT_BEYOND_LADDER : 0;
    }
}

static spectral_status draw_parts(pool *scratch, const comparison *work, const sample *whole,
                                  sample_list *parts)
{
    int64_t n = whole->count;
    random_stream stream = random_open(work->asked->source->seed, 0);
    spectral_status status = SPECTRAL_OK;
    for (int64_t level = next_level(work, n, n + 1); level && !status;
         level = next_level(work, n, level)) {
        if (level == n)
            parts->items[parts->count++] = *whole;
        else
            status = samples_draw(scratch, whole, level, parts_at(n, level), false, &stream, parts);
    }
    return status;
}

spectral_status ladder_compare(spectral_context *ctx, const ladder *steps, const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = asked->samples.count;
    int64_t *first_part = pool_zeros(&scratch, count + 1, sizeof *first_part);
    if (!first_part)
        return SPECTRAL_ERR_MEMORY;
    comparison work = {.ctx = ctx, .steps = steps, .asked = asked, .first_part = first_part};
    for (int64_t c = 0; c < steps->class_count; c++)
        work.top_rungs |= 1U << (steps->rungs[c] - 1);
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; i < count && !status; i++) {
        int64_t n = asked->samples.items[i].count;
        status = checkpoint_at(ctx, i);
        for (int64_t level = next_level(&work, n, n + 1); level && !status;
             level = next_level(&work, n, level)) {
            first_part[i] += parts_at(n, level);
            status = work.rules[level] ? SPECTRAL_OK : prepare_level(&scratch, &work, level);
        }
    }
    if (status)
        return status;

    int64_t total = counts_to_starts(first_part, count);
    sample_list parts = sample_list_open(&scratch, total);
    double *features = pool_array(&scratch, total, steps->features * (int64_t)sizeof *features);
    status = parts.items && features ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count && !status; i++)
        if (!(status = checkpoint_at(ctx, i)))
            status = draw_parts(&scratch, &work, &asked->samples.items[i], &parts);
    if (!status)
        status = features_find(ctx, asked->source, parts, features);
    work.features = features;
    double nanos = (double)(steps->features * (steps->features + steps->class_count));
    return status ? status : parallel_for(ctx, count, nanos, compare_range, &work);
}
