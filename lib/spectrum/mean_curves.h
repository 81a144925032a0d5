/* The curve methods for labelled graphs: a class's curve is the mean of its graphs' curves. */
#ifndef SPECTRUM_MEAN_CURVES_H
#define SPECTRUM_MEAN_CURVES_H

#include "spectrum/labelled_graphs.h"
#include "spectrum/spectrum.h"

/* Each graph's curve has its own divisor, so a class keeps a curve for each kind of divisor, and
 * not its spectra. CLSSAL and CLMXL share one. */
enum { MEAN_CLRL, MEAN_CLSSAL, MEAN_NLL, MEAN_CURVE_KINDS };
typedef struct mean_curves {
    spectrum of[MEAN_CURVE_KINDS];
} mean_curves;

bool needs_mean_curve(unsigned methods, int kind);
curve_view view_mean_curve(const mean_curves *curves, spectral_classifier_method method);

/* The curves of the `known` old classes, and then of the added ones. */
spectral_status mean_curves_extend(pool *owner, const mean_curves *old, int64_t known,
                                   const group_source *source, const labelled_graphs *added,
                                   unsigned methods, mean_curves **out);

#endif
