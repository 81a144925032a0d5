/* The inverted index of sparse points, and the two searches through it. */
#ifndef NEIGHBORS_INVERTED_H
#define NEIGHBORS_INVERTED_H

#include "metrics/geometry.h"
#include "neighbors/recall.h"

/* A query that takes more products than one for this many points looks at every point. */
enum { SCAN_SHARE = 32 };

/* A key is the query's square, the point's, and the products of the query with the index. */
typedef struct inverted_index {
    const metric_space *space;
    int64_t points;
    const spectral_matrix *postings; /* a row for each column: doubles, times -2 and the factors */
    int32_t *common;                 /* each column's place in `dense`, or -1 */
    double *dense;
    double *square;     /* each point's squared length, or 0 for dot products */
    int32_t *by_square; /* the points with the least of those, enough to fill any list */
    int64_t by_square_count;
} inverted_index;

spectral_status inverted_index_build(handle *owner, const collector *into, inverted_index *index);

typedef struct sparse_query {
    const collector *into;
    int64_t list;
    scaled_row x;
    double square;
} sparse_query;

sparse_query sparse_query_open(const collector *into, int64_t list);

/* `sum` is the key less the query's square. */
void sparse_query_offer(const sparse_query *query, int64_t point, double sum);

/* Exact. */
spectral_status search_postings(const inverted_index *index, collector *into);
double postings_nanos(const inverted_index *index);

/* Approximate, for the nearest alone: it reads the heaviest of each column's entries, and reorders
 * them for that. It gives up, with *done false, if it would take too long. */
spectral_status search_heaviest(const inverted_index *index, collector *into, const leeway *allowed,
                                bool *done);
double heaviest_nanos(const inverted_index *index, const collector *into);

#endif
