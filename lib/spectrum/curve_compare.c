/* Groups of one size have the same breakpoints, so a bundle of them meets each class at once. */
#include "spectrum/classifier.h"
#include "spectrum/small.h"

/* Small groups are solved and compared so many at a time, which keeps their spectra in cache. */
enum { ROUND = 4096 };

/* A class's curve under one method. */
typedef struct known_curve {
    polyline line;
    deviation error;
    bool exact;
} known_curve;

typedef struct comparison {
    const area_kernels *kernels;
    const inquiry *asked;
    int64_t class_count;
    known_curve *known[METHOD_LIMIT];

    const int32_t *order; /* of this round's samples in the inquiry */
    const spectrum_pair *spectra;
    double *bundles; /* for each worker */
    int64_t longest;
} comparison;

static spectral_status scale_classes(pool *owner, const spectral_classifier *classifier,
                                     spectral_classifier_method method, known_curve **out)
{
    int64_t total = 0;
    for (int64_t c = 0; c < classifier->class_count; c++)
        total += class_curve(classifier, c, method).spectrum->count;
    known_curve *known = *out = pool_array(owner, classifier->class_count, sizeof *known);
    double *values = pool_array(owner, total, sizeof *values);
    if (!known || !values)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < classifier->class_count; c++) {
        const curve_view view = class_curve(classifier, c, method);
        const spectrum *of = view.spectrum;
        known[c] = (known_curve){{of->count, of->position, values}, view.error, of->exact};
        for (int64_t i = 0; i < of->count; i++)
            *values++ = view.scale * of->value[i];
    }
    return checkpoint(owner->ctx);
}

static int64_t place_of(const comparison *work, int64_t index)
{
    return inquiry_place(work->asked, work->order[index]);
}

/* By the triangle inequality, a curve's error moves its distance to another by no more than that.
 * The group's own error counts twice, once for each of two classes. Bounds add up; likely errors
 * add in squares. */
static void judge_certainty(const comparison *work, const curve_view *group, int64_t place)
{
    const known_curve *known = work->known[group->method];
    spectral_verdicts *verdicts = work->asked->verdicts[group->method];
    const double *distances = verdict_distances(verdicts, place);
    const int64_t nearest = least_index(distances, work->class_count, -1);
    const double variance = pow(known[nearest].error.likely, 2) + pow(2 * group->error.likely, 2);
    const double bound = known[nearest].error.bound + 2 * group->error.bound;
    bool exact = group->spectrum->exact, certified = true, close = false;
    for (int64_t c = 0; c < work->class_count; c++) {
        const double margin = distances[c] - distances[nearest];
        exact &= known[c].exact;
        certified &= c == nearest || margin > bound + known[c].error.bound;
        close |= c != nearest && margin * margin <= variance + pow(known[c].error.likely, 2);
    }
    verdicts->certainties[place] = exact       ? SPECTRAL_VERDICT_EXACT
                                   : certified ? SPECTRAL_VERDICT_CERTIFIED
                                               : SPECTRAL_VERDICT_ESTIMATED;
    verdicts->flags[place] = close ? SPECTRAL_VERDICT_TOO_CLOSE : 0;
}

static void compare_bundle(const comparison *work, spectral_classifier_method method, int64_t first,
                           int64_t count, double *values)
{
    const bool by_top = method == SPECTRAL_CLASSIFIER_CLMXL;
    curve_view views[CURVES_AT_ONCE];
    double *distances[CURVES_AT_ONCE];
    for (int64_t i = 0; i < CURVES_AT_ONCE; i++) {
        const int64_t index = first + MIN(i, count - 1);
        views[i] = view_curve(&work->spectra[index], method);
        distances[i] = verdict_distances(work->asked->verdicts[method], place_of(work, index));
        for (int64_t k = 0; k < (by_top ? 1 : views[i].spectrum->count); k++)
            values[k * CURVES_AT_ONCE + i] = views[i].scale * views[i].spectrum->value[k];
    }
    const polyline bundle = {views->spectrum->count, views->spectrum->position, values};
    for (int64_t c = 0; c < work->class_count; c++) {
        const polyline *known = &work->known[method][c].line;
        double areas[CURVES_AT_ONCE];
        if (!by_top)
            work->kernels->from_bundle(&bundle, count, known, areas);
        for (int64_t i = 0; i < count; i++)
            distances[i][c] = by_top ? fabs(values[i] - known->value[0]) : areas[i];
    }
    for (int64_t i = 0; i < count; i++)
        judge_certainty(work, &views[i], place_of(work, first + i));
}

static void compare_range(void *job, int64_t begin, int64_t end, int worker)
{
    const comparison *work = job;
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT; method++) {
        const int kind = laplacian_of(method);
        for (int64_t first = begin, next = begin; work->known[method] && first < end;
             first = next) {
            while (next < MIN(end, first + CURVES_AT_ONCE) &&
                   work->spectra[next].of[kind].position == work->spectra[first].of[kind].position)
                next++;
            compare_bundle(work, method, first, next - first,
                           work->bundles + worker * work->longest * CURVES_AT_ONCE);
        }
    }
}

static spectral_status compare_round(spectral_context *ctx, comparison work, int64_t count)
{
    SCOPED pool scratch = scratch_open(ctx);
    const inquiry *asked = work.asked;
    sample_list samples = sample_list_open(&scratch, count);
    spectrum_pair *spectra = pool_array(&scratch, count, sizeof *spectra);
    if (!samples.items || !spectra)
        return SPECTRAL_ERR_MEMORY;
    for (; samples.count < count; samples.count++)
        samples.items[samples.count] = asked->samples.items[work.order[samples.count]];
    spectral_status status =
        spectra_find(&scratch, asked->source, samples, asked->methods, spectra);
    if (status)
        return status;
    for (int64_t i = 0; i < count; i++)
        for (int kind = COMBINATORIAL; kind <= NORMALIZED; kind++)
            work.longest = MAX(work.longest, spectra[i].of[kind].count);
    work.spectra = spectra;
    work.bundles =
        pool_array(&scratch, parallel_workers(ctx) * work.longest, sizeof(double[CURVES_AT_ONCE]));
    if (!work.bundles)
        return SPECTRAL_ERR_MEMORY;
    double nanos = 0;
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT; method++)
        for (int64_t c = 0; work.known[method] && c < work.class_count; c++)
            nanos += 10 + (double)(work.known[method][c].line.count + work.longest) / 4;
    return parallel_ranges(ctx, count, CURVES_AT_ONCE * (1 + (int64_t)(4e3 / nanos)), nanos,
                           compare_range, &work);
}

spectral_status curves_compare(spectral_context *ctx, const spectral_classifier *classifier,
                               const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    const sample_list samples = asked->samples;
    comparison work = {area_kernels_for(ctx), asked, classifier->class_count,
                       .order = samples_by_size(&scratch, samples, LARGEST_SMALL_GROUP)};
    spectral_status status = work.order ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT && !status; method++)
        if (has_method(asked->methods & CURVE_METHODS, method))
            status = scale_classes(&scratch, classifier, method, &work.known[method]);
    /* The larger groups share a budget, so they come together in the last round. */
    for (int64_t left = samples.count; left > 0 && !status;) {
        const bool small =
            left > ROUND && samples.items[work.order[ROUND - 1]].count <= TOO_SMALL_TO_ESTIMATE;
        const int64_t count = small ? ROUND : left;
        status = compare_round(ctx, work, count);
        work.order += count;
        left -= count;
    }
    return status;
}
