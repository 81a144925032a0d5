/* What a few products with a Laplacian tell of its whole spectrum. */
#ifndef SPECTRUM_QUADRATURE_H
#define SPECTRUM_QUADRATURE_H

#include "laplacian/laplacian.h"

/* All n eigenvalues, falling, by stochastic Lanczos quadrature, and an estimate of their mean
 * error. The graph has an edge. Past `budget` nanoseconds of one thread, a rougher curve will do.
 */
spectral_status quadrature_spectrum(spectral_context *ctx, const spectral_laplacian *laplacian,
                                    uint64_t seed, double budget, double *values, double *error);

/* The greatest eigenvalue of a combinatorial Laplacian, from below, and an estimate of what is
 * missing. */
spectral_status quadrature_top(spectral_context *ctx, const spectral_laplacian *laplacian,
                               uint64_t seed, double *top, double *error);

/* The mean error that is good enough for its sorted eigenvalues. Classes differ in the shape of
 * their curves, so it is mainly a share of how far the values stray from their median. */
double curve_tolerance(const double *values, int64_t n, bool normalized);

#endif
