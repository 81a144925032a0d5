/* Neighbours by brute force, for the suites of the neighbour search. */
#ifndef TESTS_NEAREST_H
#define TESTS_NEAREST_H

#include "support.h"

/* Each metric that a search takes. */
#define EACH_METRIC(metric)                                                                   \
    for (spectral_metric metric = SPECTRAL_METRIC_EUCLIDEAN; (metric) <= SPECTRAL_METRIC_DOT; \
         (metric) += 1 + ((metric) + 1 == SPECTRAL_METRIC_GIVEN))

/* Freed after the test. */
spectral_neighbors *find_neighbors(const spectral_matrix *points, const spectral_matrix *queries,
                                   spectral_metric metric);

/* Checks that each list is sorted, that its distances are true and that it repeats no row. Returns
 * the share of entries that are as near as brute force finds, in at most 150 of the lists. */
double check_lists(const spectral_neighbors *lists, const spectral_matrix *points,
                   const spectral_matrix *queries, spectral_metric metric);

double *read_values(const spectral_matrix *matrix);

/* Summed in long double. */
double true_distance(const double *x, const double *y, int64_t columns, spectral_metric metric);

void assert_same_lists(const spectral_neighbors *a, const spectral_neighbors *b);

#endif
