/* A test for a valley of density between two convex clusters. It uses all of their points, so it
 * finds shallow valleys that the few edges across a border cannot show. */
#ifndef HIERARCHY_VALLEY_H
#define HIERARCHY_VALLEY_H

#include "hierarchy/gaussian.h"

enum { MOST_VALLEY_POINTS = 2048 };

typedef struct valley_side {
    const int32_t *points; /* rows of the sample */
    int64_t count;
    double vertices; /* that these stand for */
} valley_side;

/* The doubles of scratch memory that the test needs. */
int64_t valley_workspace(const cell_graph *cells);

/* The log-likelihood ratio of a valley against none, over the most that chance gives; 0 if either
 * side is not convex. The sides have at most MOST_VALLEY_POINTS together, sampled at one rate. */
double valley_evidence(const spectral_context *ctx, const cell_graph *cells,
                       const valley_side sides[2], double *workspace);

#endif
