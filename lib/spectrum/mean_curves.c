#include "spectrum/mean_curves.h"

/* A mean is taken at evenly spaced points. Where a class's graphs all have one size, those are the
 * curves' own breakpoints, up to a limit. */
enum { USUAL_POINTS = 257, MOST_POINTS = 4097, GRAPHS_AT_ONCE = 4096 };

static const spectral_classifier_method METHOD_OF_KIND[MEAN_CURVE_KINDS] = {
    SPECTRAL_CLASSIFIER_CLRL, SPECTRAL_CLASSIFIER_CLSSAL, SPECTRAL_CLASSIFIER_NLL};

bool needs_mean_curve(unsigned methods, int kind)
{
    return has_method(methods, METHOD_OF_KIND[kind]) ||
           (kind == MEAN_CLSSAL && methods & METHOD(CLMXL));
}

curve_view view_mean_curve(const mean_curves *curves, spectral_classifier_method method)
{
    const int kind = method == SPECTRAL_CLASSIFIER_CLRL  ? MEAN_CLRL
                     : method == SPECTRAL_CLASSIFIER_NLL ? MEAN_NLL
                                                         : MEAN_CLSSAL;
    const spectrum *mean = &curves->of[kind];
    return (curve_view){method, mean, 1,
                        method == SPECTRAL_CLASSIFIER_CLMXL ? mean->top : mean->area};
}

static void add_deviation(deviation *sum, deviation error, double factor)
{
    sum->likely += factor * error.likely;
    sum->bound += factor * error.bound;
}

static void add_curve(spectrum *mean, const curve_view *view, double share)
{
    const spectrum *curve = view->spectrum;
    int64_t right = 1;
    for (int64_t i = 0; i < mean->count; i++) {
        while (right < curve->count - 1 && curve->position[right] < mean->position[i])
            right++;
        const double *x = curve->position + right - 1, *y = curve->value + right - 1;
        const double value = y[0] + (y[1] - y[0]) * (mean->position[i] - x[0]) / (x[1] - x[0]);
        mean->value[i] += share * view->scale * value;
    }
    mean->exact &= curve->exact;
    add_deviation(&mean->area, view->error, share);
    add_deviation(&mean->top, curve->top, share * view->scale);
}

static spectral_status start_means(pool *owner, const labelled_graphs *added, unsigned methods,
                                   mean_curves *means)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    int64_t *points = pool_zeros(&scratch, added->class_count, sizeof *points);
    if (!points)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < added->graphs.count; i++) {
        const int64_t own = CLAMP(added->graphs.items[i].count, 2, MOST_POINTS);
        int64_t *common = &points[added->labels[i]]; /* -1 once two sizes differ */
        *common = *common == 0 || *common == own ? own : -1;
    }
    for (int64_t c = 0; c < added->class_count; c++)
        for (int kind = 0; kind < MEAN_CURVE_KINDS; kind++) {
            if (!needs_mean_curve(methods, kind))
                continue;
            const int64_t count = points[c] > 0 ? points[c] : USUAL_POINTS;
            spectrum *mean = &means[c].of[kind];
            spectral_status status = spectrum_allocate(owner, count, count, mean);
            if (status)
                return status;
            memset(mean->value, 0, (size_t)count * sizeof *mean->value);
            mean->exact = true;
        }
    return SPECTRAL_OK;
}

static spectral_status add_graphs(spectral_context *ctx, const group_source *source,
                                  sample_list graphs, const int32_t *labels,
                                  const int64_t *class_sizes, unsigned methods, mean_curves *means)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectrum_pair *spectra = pool_array(&scratch, graphs.count, sizeof *spectra);
    if (!spectra)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = spectra_find(&scratch, source, graphs, methods, spectra);
    for (int64_t i = 0; i < graphs.count && !status; i++) {
        for (int kind = 0; kind < MEAN_CURVE_KINDS; kind++)
            if (needs_mean_curve(methods, kind)) {
                const curve_view view = view_curve(&spectra[i], METHOD_OF_KIND[kind]);
                add_curve(&means[labels[i]].of[kind], &view, 1 / (double)class_sizes[labels[i]]);
            }
        status = checkpoint(ctx);
    }
    return status;
}

/* Rounding must not make a curve rise, or fall below 0. */
static void keep_falling(spectrum *mean)
{
    for (int64_t i = 0; i < mean->count; i++)
        mean->value[i] = CLAMP(mean->value[i], 0, i > 0 ? mean->value[i - 1] : INFINITY);
}

spectral_status mean_curves_extend(pool *owner, const mean_curves *old, int64_t known,
                                   const group_source *source, const labelled_graphs *added,
                                   unsigned methods, mean_curves **out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    const int64_t count = added->graphs.count;
    const int64_t *class_sizes = count_labels(&scratch, added->labels, count, added->class_count);
    mean_curves *means = *out = pool_zeros(owner, known + added->class_count, sizeof *means);
    if (!class_sizes || !means)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = start_means(owner, added, methods, means + known);
    for (int64_t first = 0; first < count && !status; first += GRAPHS_AT_ONCE) {
        const sample_list graphs = {added->graphs.items + first,
                                    MIN(count - first, GRAPHS_AT_ONCE)};
        status = add_graphs(owner->ctx, source, graphs, added->labels + first, class_sizes, methods,
                            means + known);
    }
    for (int64_t c = 0; c < known + added->class_count && !status; c++)
        for (int kind = 0; kind < MEAN_CURVE_KINDS && !status; kind++) {
            if (c < known)
                status = spectrum_copy(owner, &old[c].of[kind], &means[c].of[kind]);
            else
                keep_falling(&means[c].of[kind]);
        }
    return status;
}
