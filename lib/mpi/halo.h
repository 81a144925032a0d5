/* An index map with a halo. Items are numbered globally across the ranks. A rank's local indices
 * start with the range that it owns, and go on with its ghosts: the items of other ranks that it
 * refers to. An array "with ghosts" has an entry for each local index. */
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
    int32_t *ghost;        /* their global indices, rising */
    route way;             /* from each ghost to its owner */
    int32_t *wanted;       /* for each ghost that other ranks have of ours, the owned item */
} halo;

/* The ranges of ranks that have `own` items each, with no ghosts yet. */
spectral_status halo_open(pool *owner, team *all, int64_t own, halo *out);

/* The same for a few items, which rank 0 owns. */
spectral_status halo_open_on_root(pool *owner, team *all, int64_t total, halo *out);

/* The same ranges, with a ghost for each of `numbers` that another rank owns. `numbers` change from
 * global to local indices; negative ones stay. */
spectral_status halo_add_ghosts(pool *owner, const halo *ranges, int32_t *numbers, int64_t count,
                                halo *out);

static inline int64_t halo_size(const halo *map)
{
    return map->own + map->ghosts;
}

static inline int32_t halo_global_index(const halo *map, int64_t item)
{
    return item < map->own ? (int32_t)(map->first + item) : map->ghost[item - map->own];
}

static inline bool halo_owns(const halo *map, int32_t number)
{
    return (uint64_t)(number - map->first) < (uint64_t)map->own;
}

/* Every item's global index, with ghosts. NULL is SPECTRAL_ERR_MEMORY. */
int32_t *halo_global_indices(pool *owner, const halo *map);

/* Sets the ghosts' values to their owners'. */
spectral_status halo_update(const halo *map, void *values, int64_t size);

/* A copy of the owned values, with ghosts. NULL is SPECTRAL_ERR_MEMORY. */
void *halo_extend(pool *owner, const halo *map, const void *values, int64_t size);

/* Gives every rank that has an item the sum of the values that they all have for it. */
spectral_status halo_sum(const halo *map, double *values);

/* As labels_compose(), where `labels` are global indices and `next` has the owned range. */
spectral_status halo_compose(const halo *ranges, int32_t *labels, int64_t count,
                             const int32_t *next);

/* The own rows of all ranks, with columns that are global indices. */
spectral_status halo_allgather_rows(pool *owner, const halo *map, const sparse_rows *own,
                                    sparse_rows *out);

#endif
