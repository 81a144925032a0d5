/* Space cut into one region a rank, by the planes of a k-d tree. */
#ifndef MPI_REGIONS_H
#define MPI_REGIONS_H

#include "core/sort.h"
#include "mpi/halo.h"
#include "neighbors/neighbors.h"

/* A row goes to the lower ranks if its coordinate is below the threshold. Ties are decided by a
 * hash of the row, which spreads them evenly and keeps equal rows together. */
typedef struct plane {
    int64_t axis;
    ranked threshold;
} plane;

/* planes[m] separates the ranks below m from the others, within the range whose middle is m. */
typedef struct regions {
    int32_t ranks;
    plane *planes;
} regions;

/* Regions with about equally many rows, judged by a sample. */
spectral_status regions_fit(pool *owner, const halo *rows, const spectral_matrix *points,
                            uint64_t seed, regions *out);

int32_t region_of(const regions *space, const spectral_matrix *points, int64_t row);

/* Lists the ranks whose regions may come within `radius` of a row, and returns how many. */
int32_t regions_near(const regions *space, const spectral_matrix *points, int64_t row,
                     double radius, int32_t *ranks);

/* Each row's `count` nearest among the rows of all ranks, as global indices. `points` lie in
 * this rank's region. If the lists have an order, the points are replaced by a copy in that one. */
spectral_status search_ranks(const halo *rows, const regions *space, spectral_matrix **points,
                             int64_t count, const spectral_options *options,
                             spectral_neighbors **out);

#endif
