/* The steps that weigh the lists of the adaptive graph. */
#ifndef GRAPH_WEIGHING_H
#define GRAPH_WEIGHING_H

#include "graph/adaptive.h"

/* The kernel is fitted to this many lists. */
enum { KERNEL_SAMPLE = 1024 };

typedef struct weighing {
    const spectral_neighbors *lists;
    const double *mass;
    double mean_mass;
    geometry *shape;
    float *second;        /* the logarithm of the distance to the second nearest point */
    float *inverse_width; /* 1 / s, for the width s in adaptive.c */
    float *edge_factor;   /* a vertex's factor in each of its edges */
    float gain;
    float *harmonic; /* 1 + 1/2 + ... + 1/i */
    float *weights;
} weighing;

/* Makes room for the widths of the `n` vertices that the lists may name. */
spectral_status weighing_allocate(pool *scratch, weighing *work, int64_t n);

/* Sets the gain, the unit and the dimension. The lists may be a sample of those of `vertices`. */
void fit_kernel(weighing *work, int64_t vertices, int64_t columns);

/* Passes over the lists, in order. Each reads what the one before wrote for a list's neighbours. */
range_task find_second_nearest;
range_task smooth_widths;
range_task weigh_edges;

#endif
