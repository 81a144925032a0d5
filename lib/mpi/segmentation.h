/* Segmentations of a distributed graph. Every rank has all cells and the whole tree. The grouping's
 * items are the rank's owned vertices and its ghosts. */
#ifndef MPI_SEGMENTATION_H
#define MPI_SEGMENTATION_H

#include "cluster/segmentation.h"
#include "mpi/levels.h"

/* As segment_groups(). It does not set `*out` if a network has too few groups for the request, and
 * too many cells to gather. */
spectral_status segment_groups_across(const shard *part, const shard_level *vertices,
                                      const count_request *counts, uint64_t seed,
                                      segmentation **out);

/* As segment_components(). */
spectral_status segment_components_across(const shard *part, const shard_level *vertices,
                                          const count_request *counts, segmentation **out);

#endif
