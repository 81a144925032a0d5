/* From each rank's input to shards of a graph, and from their labels back to the input's rows. */
#ifndef MPI_SUBJECTS_H
#define MPI_SUBJECTS_H

#include "cluster/recipe.h"
#include "mpi/halo.h"

/* Both give a clustering of the rank's own `rows` that is not yet finished. */
spectral_status cluster_point_shares(const halo *rows, const spectral_matrix *points,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out);
spectral_status cluster_edge_shares(const halo *rows, const edge_list *edges,
                                    const count_request *counts, const spectral_options *options,
                                    spectral_clustering **out);

/* The shard of the default graph of points, from lists that hold numbers in the whole. It uses up
 * the lists, which are in the order of `points`. */
spectral_status shard_of_lists(const halo *rows, const spectral_matrix *points,
                               spectral_neighbors *lists, int64_t k, spectral_graph **out);

/* As clustering_spread(), for the items that were sent along a route: the one that arrived in place
 * j gets the row `source[j]`, or j, of the receiver's `inner`. */
spectral_status clustering_return(const route *way, const spectral_clustering *inner,
                                  const int32_t *source, spectral_clustering **out);

/* As clustering_finish(), and it ends the team's call. */
spectral_status clustering_finish_shares(const halo *rows, const spectral_options *options,
                                         spectral_clustering *result);

/* Gives the rows weights of 1 if they have none, but another rank's do. */
spectral_status match_weights(team *all, spectral_matrix *points);

#endif
