#ifndef MPI_KMEANS_H
#define MPI_KMEANS_H

#include "embed/labels.h"
#include "kmeans/kmeans.h"
#include "mpi/team.h"

/* As kmeans_fit(), for the dense rows of all ranks. The labels are those of the owned rows. */
spectral_status kmeans_across(team *all, const kmeans_request *request, spectral_kmeans **out);

/* The same for the rows that embed_for_labels() makes of the owned vertices' vectors. */
spectral_status label_solution_across(team *all, const solution *solved, const embedding_plan *plan,
                                      int64_t k, spectral_kmeans **out);

#endif
