/* The distributed form of cluster/assign.h. The task's graph and the result have the owned vertices
 * and the ghosts; only the owned vertices' labels are final. */
#ifndef MPI_ASSIGN_H
#define MPI_ASSIGN_H

#include "cluster/assign.h"
#include "mpi/levels.h"

spectral_status assign_by_cells_across(const shard *part, const shard_level *vertices,
                                       const assignment *task, pipeline_report *report,
                                       spectral_clustering *result);
spectral_status assign_by_eigenvectors_across(const shard *part, const assignment *task,
                                              pipeline_report *report, spectral_clustering *result);

#endif
