/** @file */
#ifndef SPECTRAL_GRAPH_H
#define SPECTRAL_GRAPH_H

#include <spectral/options.h>

typedef struct spectral_graph spectral_graph;

#endif
