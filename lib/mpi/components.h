#ifndef MPI_COMPONENTS_H
#define MPI_COMPONENTS_H

#include "graph/graph.h"
#include "mpi/halo.h"

/* Numbers the components of all ranks' rows by first appearance. `component` has ghosts. */
spectral_status find_components_across(const halo *map, const spectral_graph *own,
                                       int32_t *component, int64_t *count);

#endif
