/* Items that are numbered across the ranks. A rank has a range of its own, and after it the ghosts:
 * those of other ranks that it refers to. An array "with ghosts" has an entry for each of both. */
#ifndef MPI_HALO_H
#define MPI_HALO_H

#include "data/block.h"
#include "mpi/route.h"

typedef struct halo {
    team *all;
    int64_t first;
    int64_t own;
    int64_t ghosts;
    int64_t total;
    const int64_t *starts; /* of each rank's range, and then the total */
    int32_t *ghost;        /* their numbers in the whole, rising */
    route way;             /* from each ghost to its owner */
    int32_t *wanted;       /* the own item that each arrival stands for */
} halo;

/* The ranges of ranks that have `own` items each, with no ghosts yet. */
spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out);

/* The same for a few items, which rank 0 owns. */
spectral_status halo_open_few(pool *owner, team *all, int64_t total, halo *out);

/* The same ranges, with a ghost for each of `numbers` that another rank owns. They change from
 * numbers in the whole to this rank's own. Negative ones stay. */
spectral_status halo_reach(pool *owner, const halo *ranges, int32_t *numbers, int64_t count,
                           halo *out);

static inline int64_t halo_size(const halo *around)
{
    return around->own + around->ghosts;
}

static inline int32_t halo_number(const halo *around, int64_t item)
{
    return item < around->own ? (int32_t)(around->first + item) : around->ghost[item - around->own];
}

static inline bool halo_owns(const halo *around, int32_t number)
{
    return (uint64_t)(number - around->first) < (uint64_t)around->own;
}

/* Every item's number in the whole, with ghosts. NULL is SPECTRAL_ERR_MEMORY. */
int32_t *halo_numbers(pool *owner, const halo *around);

/* Sets the ghosts' values to their owners'. */
spectral_status halo_fill(const halo *around, void *values, int64_t size);

/* A copy of the own values, with ghosts. NULL is SPECTRAL_ERR_MEMORY. */
void *halo_extend(pool *owner, const halo *around, const void *values, int64_t size);

/* Gives every rank that has an item the sum of the values that they all have for it. */
spectral_status halo_sum(const halo *around, double *values);

/* As labels_compose(), where `labels` are numbers in the whole and `next` has the own range. */
spectral_status halo_compose(const halo *ranges, int32_t *labels, int64_t count,
                             const int32_t *next);

/* The own rows of all ranks, with columns that are numbers in the whole. */
spectral_status halo_join_rows(pool *owner, const halo *around, const sparse_rows *own,
                               sparse_rows *out);

#endif
