/* Gaussians in a few dimensions, for the valley test and the mixture. Tasks may use all of this. */
#ifndef HIERARCHY_GAUSSIAN_H
#define HIERARCHY_GAUSSIAN_H

#include "hierarchy/cell_graph.h"

/* In more columns than this, a cluster seldom has the rows for a covariance. */
enum { MOST_GAUSSIAN_COLUMNS = 24 };

static inline bool suits_gaussians(const cell_graph *cells)
{
    return cells->sample && cells->traits.columns <= MOST_GAUSSIAN_COLUMNS;
}

/* A row, less the first sampled point and in the geometry's unit, so that its squares stay in
 * range. */
void read_centered(const cell_graph *cells, const spectral_matrix *points, int64_t row, double *x);

/* Adds weight (x - mean)(x - mean)ᵀ to the upper triangle of a d x d matrix. */
static inline void add_scatter(double *restrict scatter, const double *x, const double *mean,
                               double weight, int64_t d)
{
    double offset[MOST_GAUSSIAN_COLUMNS];
    for (int64_t j = 0; j < d; j++)
        offset[j] = x[j] - mean[j];
    for (int64_t i = 0; i < d; i++)
        for (int64_t j = i; j < d; j++)
            scatter[i * d + j] += weight * offset[i] * offset[j];
}

/* Adds `ridge` times the mean variance to the diagonal, and replaces the upper triangle by its
 * Cholesky factor. Returns half the logarithm of the determinant, or NaN if there is no factor. */
double factor_covariance(const spectral_context *ctx, double *covariance, int64_t d, double ridge);

/* The estimate below cannot see a spread that is much less than the spacing of the points. This is
 * the entropy that a Gaussian with this factor gains if no spread is less. */
double unresolved_entropy(const double *factor, int64_t d, double mean_spacing);

/* The entropy of the points' own density, by Kozachenko and Leonenko's estimate, from the mean near
 * spacing of `vertices` points. No model of them can have a lower cross-entropy. */
double neighbor_entropy(double mean_spacing, double vertices, int64_t d);

#endif
