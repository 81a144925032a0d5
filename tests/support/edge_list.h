/* Graphs with known spectra, built edge by edge. */
#ifndef TESTS_EDGE_LIST_H
#define TESTS_EDGE_LIST_H

#include "support/support.h"

typedef struct edge_list {
    int64_t vertices;
    int64_t count;
    int32_t *ends;
    double *weights;
} edge_list;

edge_list edges_open(int64_t vertices, int64_t most_edges);
void edges_add(edge_list *edges, int64_t a, int64_t b, double weight);
void edges_add_path(edge_list *edges, int64_t first, int64_t length);
void edges_add_ring(edge_list *edges, int64_t first, int64_t length);
void edges_add_clique(edge_list *edges, int64_t first, int64_t size);
edge_list edges_of_torus(int64_t side);
/* Vertex i is in community i % communities; `mixing` of the edges ignore that. It is connected. */
edge_list edges_of_communities(int64_t vertices, int64_t communities, int64_t degree,
                               double mixing);

/* Both are made with the test's options, and freed after it. */
spectral_graph *edges_to_graph(const edge_list *edges);
spectral_laplacian *edges_to_laplacian(const edge_list *edges);

#endif
