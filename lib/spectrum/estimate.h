/* Spectra of large groups, without a solve. */
#ifndef SPECTRUM_ESTIMATE_H
#define SPECTRUM_ESTIMATE_H

#include "spectrum/lanczos.h"
#include "spectrum/spectrum.h"

/* What the methods need of one sample, in about `budget` nanoseconds a spectrum. */
spectral_status spectra_estimate(pool *owner, const group_source *source, const sample *part,
                                 unsigned methods, double budget, spectrum_pair *spectra);

/* Of the samples of plain cosines that have no combinatorial spectrum yet, gives one to each for
 * which the sorted degrees will do. It builds no graph, and takes many samples at once. */
spectral_status spectra_by_degrees(pool *owner, const group_source *source, sample_list samples,
                                   unsigned methods, spectrum_pair *spectra);

/* The steps that the two share. */

/* Takes the degrees in `full`, rising, for its values, and sets their bounds. `frobenius_square` is
 * at least Σ Sij². */
void take_degrees(spectrum *full, double frobenius_square, bool is_kernel);

/* Whether the bounds of such a spectrum are too loose to go by. */
bool area_is_unsure(const spectrum *full);
bool top_is_unsure(const spectrum *full, unsigned methods);

/* Some vertices' degrees, and for each the mean square of its entries of S Z, for random signs Z.
 */
enum { PROBED_VERTICES = 1024 };
typedef struct degree_probe {
    int64_t count;
    double degree[PROBED_VERTICES];
    double variance[PROBED_VERTICES];
} degree_probe;

/* The likely error of the sorted degrees. It spoils the probe. */
double degree_error(degree_probe *probe);

#endif
