/* Gathering candidates into lists. Until they are finished, lists hold keys in place of distances.
 * A list of the nearest is a heap with its worst entry first. Lists by radius take two passes: the
 * first counts, and the second stores. */
#ifndef NEIGHBORS_COLLECTOR_H
#define NEIGHBORS_COLLECTOR_H

#include "neighbors/space.h"

typedef struct collector {
    const metric_space *space;
    spectral_neighbors *lists;
    const int32_t *query_of_list; /* NULL if list i is that of query i */
    double reach;                 /* by radius: the greatest key */
    int32_t *found;               /* by radius: each list's length so far */
    int64_t room;                 /* by radius: how many entries fit in memory */
    atomic_int_fast64_t counted;
} collector;

/* Offers every list its candidates. */
typedef spectral_status search_pass(void *searcher, collector *into);

/* Lists of `count` entries that are not set, or without any arrays if `count` is 0. */
spectral_status lists_allocate(spectral_context *ctx, int64_t rows, int64_t count,
                               spectral_neighbors **out);

/* Runs `pass` as often as the lists need, and finishes them. */
spectral_status collect(collector *into, search_pass *pass, void *searcher);

static inline int64_t query_of(const collector *into, int64_t list)
{
    return into->query_of_list ? into->query_of_list[list] : list;
}

static inline bool is_candidate(const collector *into, int64_t query, int64_t point)
{
    return !into->space->same_rows || (into->lists->one_way ? point < query : point != query);
}

/* The greatest key that the list could still take. */
static inline double list_bound(const collector *into, int64_t list)
{
    return into->found ? into->reach : into->lists->distance[list * into->lists->count];
}

/* Whether a list could take this row at `key` or above. */
static inline bool list_takes(const collector *into, int64_t list, double key, int64_t row)
{
    double bound = list_bound(into, list);
    return key < bound ||
           (key == bound && (into->found || row < into->lists->index[list * into->lists->count]));
}

void list_clear(const collector *into, int64_t list);
void list_insert(const collector *into, int64_t list, double key, int64_t row);

static inline void list_offer(const collector *into, int64_t list, double key, int64_t row)
{
    if (list_takes(into, list, key, row))
        list_insert(into, list, key, row);
}

/* Turns keys into distances, and sorts. */
void list_finish(const collector *into, int64_t list);

/* Fills and finishes a list from dense rows, which differ. `widened` has room for a row. */
void list_from_candidates(const collector *into, int64_t list, int64_t query, const int32_t *rows,
                          int64_t count, double *widened);

/* For lists of which the ith belongs to row order[i]: numbers their entries likewise, and takes
 * `order` over from its pool. */
spectral_status lists_renumber(spectral_context *ctx, spectral_neighbors *lists, int32_t *order);

/* Sorts by distance, then by index. */
void sort_list(double *distance, int32_t *index, int64_t length);

/* A task that counts by radius reports what it added, and stops if the lists cannot fit. */
int64_t count_found(const collector *into, int64_t begin, int64_t end);
void report_found(collector *into, int64_t added);

static inline bool out_of_room(const collector *into)
{
    return atomic_load_explicit(&into->counted, memory_order_relaxed) > into->room;
}

#endif
