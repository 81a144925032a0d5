/* Cut scores of a distributed partition, and lowering its normalized cut. Labels are those of the
 * owned vertices. */
#ifndef MPI_CUTS_H
#define MPI_CUTS_H

#include "cluster/assign.h"
#include "mpi/shard.h"

/* As graph_cut_scores(). It also gives the lightest cluster's mass. */
spectral_status cut_scores_across(const shard *part, const int32_t *labels, int64_t k,
                                  cut_scores *scores, double *least_mass);

/* As lower_normalized_cut(). */
spectral_status lower_normalized_cut_across(const shard *part, const assignment *task,
                                            int32_t *labels);

#endif
