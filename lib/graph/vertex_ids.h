/* Numbering vertices that an edge list names by arbitrary ids. */
#ifndef GRAPH_VERTEX_IDS_H
#define GRAPH_VERTEX_IDS_H

#include "graph/graph.h"

typedef struct numbered_edges {
    int64_t vertices;
    int64_t *ids;  /* each vertex's, rising */
    int32_t *ends; /* each edge's two vertices */
} numbered_edges;

/* The list's shape must have been checked. O(edges + vertices · log vertices). */
spectral_status number_vertices(pool *owner, const edge_list *list, numbered_edges *out);

#endif
