/* Zeroed arrays. This is apart from memory.c because it uses the parallel loop, which allocates. */
#include "core/mapped.h"
#include "core/parallel.h"

#include <string.h>

void *pool_zeros(pool *owner, int64_t count, int64_t size)
{
    void *array = pool_array(owner, count, size);
    if (!array)
        return NULL;
    if (!array_is_mapped(array))
        return memset(array, 0, (size_t)(count * size));
    /* Tables and counters are written at random places, so take their page faults in parallel now.
     * The array is zero even if this is cancelled, which the next loop then reports. */
    spectral_status postponed = parallel_touch(owner->ctx, array, count * size);
    (void)postponed;
    return array;
}
