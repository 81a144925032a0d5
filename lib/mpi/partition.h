/* Groups of items that are spread over the ranks. `map` numbers the items. */
#ifndef MPI_PARTITION_H
#define MPI_PARTITION_H

#include "mpi/halo.h"

typedef struct partition {
    halo ranges;    /* of the groups' numbers; a group's members may be on any ranks */
    int32_t *label; /* each item's global group, or -1; with ghosts */
} partition;

/* Turns own items' labels that count from 0 on each rank into a partition. */
spectral_status number_own_groups(pool *owner, const halo *map, partition *groups);

/* Renumbers the groups that have members. Each stays with its owner. */
spectral_status close_gaps_across(pool *owner, const halo *map, partition *groups);

/* As labels_intersect(), for a result that every rank can hold. An item gets -1 where its other
 * label is negative. Rank 0 owns the new groups. */
spectral_status intersect_across(pool *owner, const halo *map, const int32_t *labels,
                                 const int32_t *others, int64_t other_bound, partition *out);

/* For every global group, the label that its members share. */
spectral_status label_groups(const halo *map, const partition *groups, const int32_t *labels,
                             int32_t *of_group);

/* Every label's own items, summed over the ranks. NULL is SPECTRAL_ERR_MEMORY. */
double *count_labels_across(pool *owner, const halo *map, const int32_t *labels, int64_t bound);

/* As labels_fill_up(), but labels keep their numbers, and ghosts are not filled. */
spectral_status fill_up_across(const halo *map, int32_t *labels, int64_t wanted);

/* A label that has lost all its items gets back those that had it `before`. */
spectral_status restore_lost_across(const halo *map, int32_t *labels, const int32_t *before,
                                    int64_t bound);

#endif
