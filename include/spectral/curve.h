/** @file
 * The curve of a spectrum, after Borkowski et al., "Eigenvalue based spectral classification"
 * (2023).
 *
 * With a group's n ≥ 2 eigenvalues in decreasing order, its curve F on [0, 1] has
 * F(i / (n - 1)) = λi / c and is linear in between. Small groups are solved exactly, in O(n³).
 * Large ones get an estimated curve, from their degrees where those are close to the eigenvalues
 * and from Lanczos quadrature otherwise, in the time of at most a few hundred products.
 */
#ifndef SPECTRAL_CURVE_H
#define SPECTRAL_CURVE_H

#include <spectral/groups.h>

SPECTRAL_BEGIN_DECLS

/** A piecewise linear function on [0, 1] that never rises. */
typedef struct spectral_curve spectral_curve;

/** A way to classify groups. The first four have a curve. */
typedef int32_t spectral_classifier_method;
/** Values of #spectral_classifier_method, and of #SPECTRAL_OPT_CLASSIFIER. */
enum {
    /** Of the methods that apply to a group, the one that erred least on held-out training rows.
     * To choose it, leave the option unset. */
    SPECTRAL_CLASSIFIER_AUTO = 0,
    SPECTRAL_CLASSIFIER_CLRL = 1,   /**< Combinatorial, c = λ0; the area between two curves. */
    SPECTRAL_CLASSIFIER_CLSSAL = 2, /**< Combinatorial, c = n; the area between two curves. */
    SPECTRAL_CLASSIFIER_CLMXL = 3,  /**< Combinatorial, c = n; the gap between two curves at 0. */
    SPECTRAL_CLASSIFIER_NLL = 4,    /**< Normalized, c = 1; the area between two curves. */
    /** Discriminant analysis of spectral moments, against samples of the group's own size. For
     * labelled graphs, kernel ridge regression on their descriptors. */
    SPECTRAL_CLASSIFIER_CALIBRATED = 5,
    /** The nearest mean. It alone needs the training data's vocabulary or columns. For
     * labelled graphs, the nearest mean descriptor. */
    SPECTRAL_CLASSIFIER_CENTROID = 6
};

/** Options for curves and classifiers. */
enum {
    SPECTRAL_OPT_CLASSIFIER = 800, /**< The method. */
    SPECTRAL_OPT_CURVES = 801 /**< Exact or estimated curves; by the groups' size by default. */
};

/** Values of #SPECTRAL_OPT_CURVES. */
enum {
    SPECTRAL_CURVES_EXACT = 1,    /**< Solve for every eigenvalue, whatever the size. */
    SPECTRAL_CURVES_ESTIMATED = 2 /**< Estimate each curve of more than 64 rows. */
};

/** The curve of one group, for one of the four methods that have curves. */
SPECTRAL_API spectral_status spectral_curve_create(spectral_context *ctx,
                                                   const spectral_groups *groups, int64_t group,
                                                   spectral_classifier_method method,
                                                   const spectral_options *options,
                                                   spectral_curve **out);

/** The curve of `count` ≥ 2 eigenvalues, in any order, of the Laplacian that the method uses. */
SPECTRAL_API spectral_status spectral_curve_from_eigenvalues(spectral_context *ctx, int64_t count,
                                                             const double *eigenvalues,
                                                             spectral_classifier_method method,
                                                             spectral_curve **out);

/** Frees a curve. */
SPECTRAL_API void spectral_curve_free(spectral_curve *curve);

/** How many breakpoints the curve has: n if it is exact. */
SPECTRAL_API int64_t spectral_curve_count(const spectral_curve *curve);

/** The breakpoints, rising from 0 to 1. */
SPECTRAL_API const double *spectral_curve_positions(const spectral_curve *curve);

/** The curve's value at each breakpoint. */
SPECTRAL_API const double *spectral_curve_values(const spectral_curve *curve);

/** An estimate of the method's distance from this curve to the exact one; 0 if it is exact. */
SPECTRAL_API double spectral_curve_error(const spectral_curve *curve);

/** A proven bound on that distance; infinite where there is none. */
SPECTRAL_API double spectral_curve_bound(const spectral_curve *curve);

/** The distance between two curves of one method, integrated exactly, in O(breakpoints). */
SPECTRAL_API spectral_status spectral_curve_distance(spectral_context *ctx, const spectral_curve *a,
                                                     const spectral_curve *b, double *distance);

SPECTRAL_END_DECLS
#endif
