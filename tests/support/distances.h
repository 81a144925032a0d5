/* Distances by their definitions. */
#ifndef TESTS_DISTANCES_H
#define TESTS_DISTANCES_H

#include "support/support.h"

/* The square matrix of the points' Euclidean or cosine distances. */
double *pairwise_distances(int64_t count, int64_t columns, const double *points,
                           spectral_metric distance);

/* The pairs above its diagonal, as one row or one column. */
spectral_matrix *condensed_matrix(int64_t count, const double *square, bool as_column);

/* The same rows with weights. */
spectral_matrix *weighted_rows(const spectral_matrix *points, const double *weights);

#endif
