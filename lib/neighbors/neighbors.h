#ifndef NEIGHBORS_NEIGHBORS_H
#define NEIGHBORS_NEIGHBORS_H

#include "data/matrix.h"

#include <spectral/neighbors.h>

/* List i is the entries list_start(i) to list_start(i + 1) - 1, nearest first. */
struct spectral_neighbors {
    handle handle;
    int64_t rows;
    int64_t count;  /* the length of every list, or of the longest if `start` is set */
    int64_t *start; /* NULL where all lists are `count` long */
    int32_t *index;
    double *distance;
    spectral_metric metric;
    bool of_queries; /* the lists belong to other rows than those that they name */
    bool one_way;    /* each pair is listed once, by its greater row, and lists are in no order */
    double recall;
    /* NULL, or the row of the matrix that each number stands for: lists and their entries are then
     * both numbered so that near rows have near numbers. Ties still go by the matrix's rows. */
    int32_t *order;
};

static inline int64_t list_start(const spectral_neighbors *lists, int64_t row)
{
    return lists->start ? lists->start[row] : row * lists->count;
}

static inline int64_t list_length(const spectral_neighbors *lists, int64_t row)
{
    return list_start(lists, row + 1) - list_start(lists, row);
}

/* Gives lists their `index` and `distance`, or refuses with the bytes that those need. */
spectral_status lists_allocate_entries(spectral_context *ctx, spectral_neighbors *lists,
                                       int64_t entries);

/* One of each `count / sample` consecutive rows, so in rising order. NULL is SPECTRAL_ERR_MEMORY.
 */
int32_t *spread_sample(pool *owner, int64_t count, int64_t sample, uint64_t seed);

typedef struct neighbor_request {
    const spectral_matrix *points;
    const spectral_matrix *queries; /* NULL: each point's neighbours among the other points */
    spectral_metric metric;
    int64_t count; /* lowered to the number of candidates; 0 asks for all within `radius` */
    double radius;
    bool may_renumber; /* allows a result with `order`, which is faster; ignored with queries */
    bool one_way;      /* for a radius without queries: asks for such lists, which are faster */
    /* The lists only have to keep clusters connected. Unless the options "search" or "recall" are
     * set, an approximate search may then miss many of the true neighbours. */
    bool for_clustering;
} neighbor_request;

/* Reads the options "search", "recall" and "seed", but not "neighbors". It starts no stage. */
spectral_status neighbors_search(spectral_context *ctx, const neighbor_request *request,
                                 const spectral_options *options, spectral_neighbors **out);

/* Groups of equal rows, numbered by first appearance. The arrays are NULL if all rows differ. */
typedef struct duplicate_rows {
    int64_t distinct;
    int32_t *first; /* each group's first row, for matrix_select_rows() */
    double *weight; /* each group's rows, or the sum of their weights */
    int32_t *group; /* each row's group */
} duplicate_rows;

/* Rows are equal if their values compare equal, so -0 is 0 and a stored zero is no entry. */
spectral_status find_duplicate_rows(spectral_context *ctx, const spectral_matrix *matrix,
                                    pool *owner, duplicate_rows *out);

#endif
