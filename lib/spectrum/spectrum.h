/* The eigenvalues of groups, exact or estimated, and the curves that methods make of them. */
#ifndef SPECTRUM_SPECTRUM_H
#define SPECTRUM_SPECTRUM_H

#include "kernels/area.h"
#include "spectrum/source.h"

#include <spectral/curve.h>

/* A set of methods has one bit for each. */
#define METHOD(name) (1U << SPECTRAL_CLASSIFIER_##name)
enum {
    METHOD_LIMIT = SPECTRAL_CLASSIFIER_CENTROID + 1,
    COMBINATORIAL_METHODS = METHOD(CLRL) | METHOD(CLSSAL) | METHOD(CLMXL),
    CURVE_METHODS = COMBINATORIAL_METHODS | METHOD(NLL),
    SPECTRUM_METHODS = CURVE_METHODS | METHOD(CALIBRATED),
    EVERY_METHOD = SPECTRUM_METHODS | METHOD(CENTROID)
};

static inline bool has_method(unsigned methods, spectral_classifier_method method)
{
    return method >= 0 && method < METHOD_LIMIT && methods >> method & 1;
}

static inline const char *method_name(spectral_classifier_method method)
{
    return method ? spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method) : "auto";
}

/* How far an estimate is from the truth. Both are 0 for what is exact. */
typedef struct deviation {
    double likely;
    double bound; /* proven, or infinite */
} deviation;

/* Eigenvalues, falling, as a piecewise linear function on [0, 1]. */
typedef struct spectrum {
    int64_t size; /* the group's */
    int64_t count;
    double *position;
    double *value;
    bool exact;
    deviation area; /* of the area between this function and the true one */
    deviation top;  /* of value[0] */
} spectrum;

/* A group's two spectra; one that no method asked for has no values. */
typedef struct spectrum_pair {
    spectrum of[2];
} spectrum_pair;
enum { COMBINATORIAL, NORMALIZED };

static inline int laplacian_of(spectral_classifier_method method)
{
    return method == SPECTRAL_CLASSIFIER_NLL ? NORMALIZED : COMBINATORIAL;
}

static inline bool needs_spectrum(unsigned methods, int laplacian)
{
    return methods & (laplacian == NORMALIZED ? METHOD(NLL) : COMBINATORIAL_METHODS);
}

/* Writes `count` evenly spaced positions from 0 to 1. */
void space_evenly(double *position, int64_t count);

/* Room for `count` breakpoints, evenly spaced. */
spectral_status spectrum_allocate(pool *owner, int64_t size, int64_t count, spectrum *out);
spectral_status spectrum_copy(pool *owner, const spectrum *from, spectrum *out);

/* A copy with at most about 1,000 breakpoints. The area that it loses is added to its error. */
spectral_status spectrum_thin(pool *owner, const spectrum *full, spectrum *out);

/* Turns the ascending eigenvalues in `value` into an exact spectrum. */
void spectrum_finish_exact(spectrum *solved);

/* Groups of up to this size are solved exactly, whatever else a call holds. */
enum { TOO_SMALL_TO_ESTIMATE = 64 };

/* What these methods need of each sample, whose curve is 0 if it is a single vertex. Exact spectra
 * of one size that follow each other share their positions. */
spectral_status spectra_find(pool *owner, const group_source *source, sample_list samples,
                             unsigned methods, spectrum_pair *spectra);

/* A spectrum as a method sees it. It points to the spectrum. */
typedef struct curve_view {
    spectral_classifier_method method;
    const spectrum *spectrum;
    double scale;
    deviation error; /* in the method's distance */
} curve_view;

curve_view view_curve(const spectrum_pair *spectra, spectral_classifier_method method);

static inline polyline polyline_of(const spectrum *of)
{
    return (polyline){of->count, of->position, of->value};
}

spectral_status check_curve_method(spectral_context *ctx, spectral_classifier_method method);
spectral_status curve_from_view(spectral_context *ctx, const curve_view *view,
                                spectral_curve **out);

/* Under these rules, or under new ones from the options if they are NULL. */
spectral_status curve_of_group(spectral_context *ctx, const recipe *rules,
                               const spectral_groups *groups, int64_t group,
                               spectral_classifier_method method, const spectral_options *options,
                               spectral_curve **out);

/* Refuses a group of one row, by name. */
spectral_status check_has_spectrum(spectral_context *ctx, const spectral_groups *groups,
                                   const sample *part);

#endif
