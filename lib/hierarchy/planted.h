/* The degree-corrected planted partition model: two vertices have an edge at the rate
 * degree * degree / volume, times one factor within a cluster and another between clusters. */
#ifndef HIERARCHY_PLANTED_H
#define HIERARCHY_PLANTED_H

#include "core/numbers.h"

typedef struct planted_rates {
    double within;
    double between;
} planted_rates;

/* From the share of the weight that lies inside clusters, and the share that chance would put
 * there.
 */
static inline planted_rates fit_planted_rates(double inner, double expected)
{
    return (planted_rates){inner / expected, MAX(1 - inner, 1e-6) / MAX(1 - expected, 1e-6)};
}

#endif
