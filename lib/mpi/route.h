/* A personalized all-to-all exchange: sending items to the ranks that they belong to, and answers
 * back. */
#ifndef MPI_ROUTE_H
#define MPI_ROUTE_H

#include "mpi/team.h"

/* For each rank, how many items and from where in the buffer. */
typedef struct traffic {
    int *counts;
    int *places;
} traffic;

typedef struct route {
    team *all;
    int64_t sent;
    int64_t received; /* these come by rank, and from each rank in its order */
    int32_t *order;   /* the items, by the rank that they go to */
    traffic out;
    traffic in;
} route;

/* Item i goes to the rank `destination[i]`. The arrays come from `owner`. */
spectral_status route_open(pool *owner, team *all, const int32_t *destination, int64_t count,
                           route *way);

/* Returns what arrives. Item i has `size` bytes, and starts at `stride` times `source[i]`, or times
 * i if that is NULL. NULL is SPECTRAL_ERR_MEMORY. */
void *route_send(pool *owner, const route *way, const void *items, const int32_t *source,
                 int64_t stride, int64_t size);

/* A route for items that are already sorted by rank, with these `starts`. Only route_send_runs()
 * can use it. */
spectral_status route_runs(pool *owner, team *all, const int64_t *starts, route *way);

/* The same for the entries of sparse rows that go along a route. Each rank's rows must be
 * consecutive. */
spectral_status route_entries(pool *owner, const route *rows, const int64_t *start, route *way);

/* As route_send() without a copy, for items that are already sorted by rank. */
void *route_send_runs(pool *owner, const route *way, const void *items, int64_t size);

/* The reverse direction: each item that was sent gets `answers[source[j]]`, or `answers[j]`, where
 * j is its place among those that arrived. A `source` of -1 gives zeros. */
spectral_status route_answer(const route *way, const void *answers, const int32_t *source,
                             int64_t size, void *out);

/* The rank whose range holds `number`, where the ranges start at `starts`. */
static inline int32_t owner_of(const int64_t *starts, int32_t ranks, int64_t number)
{
    int32_t rank = 0;
    for (int32_t left = ranks; left > 1; left -= left / 2)
        rank += starts[rank + left / 2] <= number ? left / 2 : 0;
    return rank;
}

/* A route for numbers, to the ranks whose ranges hold them. `arrived` gets each one that arrives,
 * counted from the start of this rank's range. */
spectral_status route_to_owners(pool *owner, team *all, const int64_t *starts,
                                const int32_t *numbers, int64_t count, route *way,
                                int32_t **arrived);

#endif
