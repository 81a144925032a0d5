/* k-means as textbooks give it: each restart is one seeding and Lloyd's iteration on all the rows,
 * under the caller's limits, and the least inertia wins. */
#include "kmeans/steps.h"

enum { RANDOM_RESTARTS = 10 };

spectral_status restart_textbook(pool *owner, const kmeans_request *request, partition *best)
{
    int64_t restarts = request->restarts;
    if (!restarts)
        restarts = request->seeding == SPECTRAL_SEEDING_RANDOM ? RANDOM_RESTARTS : 1;
    note_number(owner->ctx, "restarts", (double)restarts);
    spectral_status status = search_partition(request, best);
    if (status || restarts == 1)
        return status;

    partition other;
    status = partition_allocate(owner, best->space, request->clusters, &other);
    kmeans_request next = *request;
    for (next.run = 1; !status && next.run < restarts; next.run++) {
        other.centers.count = 0;
        other.passes = 0;
        status = search_partition(&next, &other);
        if (!status && other.inertia < best->inertia) {
            partition beaten = *best;
            *best = other;
            other = beaten;
        }
    }
    return status;
}
