/* Graphs made with the fixture's options, and checks of them against dense weights. All are freed
 * after the test. */
#ifndef TESTS_SUPPORT_GRAPHS_H
#define TESTS_SUPPORT_GRAPHS_H

#include "support/support.h"

/* Replaces the fixture's options by these alone. */
void use_options(const char *settings);

spectral_graph *graph_of_points(const spectral_matrix *points, const char *settings);
spectral_graph *graph_of_weights(const spectral_matrix *matrix, const char *settings);

/* All n x n weights. */
double *weights_of(const spectral_graph *graph);

/* The graph has these n x n weights, within a share of the greatest; it is exactly symmetric; and
 * its degrees, components, edge count and cuts are those of its weights. */
void assert_graph_is(const spectral_graph *graph, const double *weights, double tolerance);

/* Both have the same weights, degrees and components, bit for bit. */
void assert_same_graph(const spectral_graph *a, const spectral_graph *b);

/* `weights` where either vertex, or both if `mutual`, has the other among its `count` least
 * `distances`. Ties go to the lower vertex. */
double *keep_nearest(int64_t n, const double *weights, const double *distances, int64_t count,
                     bool mutual);

#endif
