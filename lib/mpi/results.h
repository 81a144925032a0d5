/* Bringing labels back to the ranks that gave the rows, and numbering the clusters. */
#ifndef MPI_RESULTS_H
#define MPI_RESULTS_H

#include "cluster/clustering.h"
#include "mpi/halo.h"

/* As clustering_spread(), for the items that were sent along a route: the one that arrived in place
 * j gets the row `source[j]`, or j, of the receiver's `inner`. */
spectral_status clustering_return(const route *way, const spectral_clustering *inner,
                                  const int32_t *source, spectral_clustering **out);

/* Numbers the clusters by first appearance in the rows of all ranks, and counts their rows. */
spectral_status clustering_number_shares(const halo *rows, spectral_clustering *result);

/* Ends the team's call, and keeps its notes. */
spectral_status clustering_finish_across(team *all, const spectral_options *options,
                                         spectral_clustering *result);

#endif
