#include "spectrum/classifier.h"

typedef struct comparison {
    const spectral_classifier *classifier;
    const inquiry *asked;
    const spectrum_pair *spectra;
} comparison;

/* By the triangle inequality, a curve's error moves its distance to another by no more than that.
 * The group's own error counts twice, once for each of two classes. Bounds add up; likely errors
 * add in squares. */
static void compare_curve(const comparison *work, int64_t index, spectral_classifier_method method)
{
    const spectral_classifier *classifier = work->classifier;
    spectral_verdicts *verdicts = work->asked->verdicts[method];
    int64_t place = inquiry_place(work->asked, index);
    double *distances = verdict_distances(verdicts, place);
    curve_view group = view_curve(&work->spectra[index], method);
    for (int64_t c = 0; c < classifier->class_count; c++) {
        curve_view known = view_curve(&classifier->spectra[c], method);
        distances[c] = curve_distance(&group, &known);
    }

    int64_t nearest = least_index(distances, classifier->class_count, -1);
    deviation shared = view_curve(&classifier->spectra[nearest], method).error;
    shared.likely = hypot(shared.likely, 2 * group.error.likely);
    shared.bound += 2 * group.error.bound;
    bool exact = group.spectrum->exact;
    bool certified = true;
    bool close = false;
    for (int64_t c = 0; c < classifier->class_count; c++) {
        curve_view known = view_curve(&classifier->spectra[c], method);
        double margin = c == nearest ? DBL_MAX : distances[c] - distances[nearest];
        exact &= known.spectrum->exact;
        certified &= c == nearest || margin > shared.bound + known.error.bound;
        close |= margin <= hypot(shared.likely, known.error.likely);
    }
    verdicts->certainties[place] = exact       ? SPECTRAL_VERDICT_EXACT
                                   : certified ? SPECTRAL_VERDICT_CERTIFIED
                                               : SPECTRAL_VERDICT_ESTIMATED;
    verdicts->flags[place] = close ? SPECTRAL_VERDICT_TOO_CLOSE : 0;
}

static void compare_range(void *job, int64_t begin, int64_t end, int worker)
{
    const comparison *work = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        for (spectral_classifier_method method = 1; method < METHOD_LIMIT; method++)
            if (has_method(work->asked->methods & CURVE_METHODS, method))
                compare_curve(work, i, method);
}

spectral_status curves_compare(spectral_context *ctx, const spectral_classifier *classifier,
                               const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectrum_pair *spectra = pool_array(&scratch, asked->samples.count, sizeof *spectra);
    if (!spectra)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        spectra_find(&scratch, asked->source, asked->samples, asked->methods, spectra);
    return status ? status
                  : parallel_for(ctx, asked->samples.count, 2e3 * (double)classifier->class_count,
                                 compare_range, &(comparison){classifier, asked, spectra});
}
