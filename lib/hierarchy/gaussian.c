#include "hierarchy/gaussian.h"

#include "eigen/dense.h"

/* The digamma function at NEAR_RANK. */
static const double DIGAMMA = 1.2561176684318;
_Static_assert(NEAR_RANK == 4, "DIGAMMA is for this rank");

/* In a direction without spread, the estimate is that of a Gaussian of this many spacings. */
static const double LEAST_SPREAD = 0.27;

void read_centered(const cell_graph *cells, const spectral_matrix *points, int64_t row, double *x)
{
    const spectral_matrix *sampled = cells->sample->points;
    const void *values = row_values(points, row);
    double scale = 1 / cells->traits.unit;
    for (int64_t j = 0; j < points->columns; j++)
        x[j] =
            (real_at(values, points->type, j) - real_at(sampled->values, sampled->type, j)) * scale;
}

double factor_covariance(const spectral_context *ctx, double *covariance, int64_t d, double ridge)
{
    double variance = 0;
    for (int64_t j = 0; j < d; j++)
        variance += covariance[j * d + j] / (double)d;
    for (int64_t j = 0; j < d; j++)
        covariance[j * d + j] += ridge * variance;
    if (!dense_cholesky(ctx, covariance, d, d, 1e-14))
        return NAN;
    double half_log = 0;
    for (int64_t j = 0; j < d; j++)
        half_log += log(covariance[j * d + j]);
    return half_log;
}

double unresolved_entropy(const double *factor, int64_t d, double mean_spacing)
{
    double gain = 0;
    for (int64_t j = 0; j < d; j++)
        gain += MAX(mean_spacing + log(LEAST_SPREAD / factor[j * d + j]), 0);
    return gain;
}

double neighbor_entropy(double mean_spacing, double vertices, int64_t d)
{
    double unit_ball = d % 2 ? 2 : 1;
    for (int64_t j = 2 + d % 2; j <= d; j += 2)
        unit_ball *= 2 * M_PI / (double)j;
    return log(vertices * unit_ball) - DIGAMMA + (double)d * mean_spacing;
}
