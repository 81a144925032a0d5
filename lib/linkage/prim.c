/* Single linkage, by Prim's method. */
#include "linkage/joins.h"

spectral_status joins_by_prim(line_store *store, join *joins)
{
    SCOPED pool scratch = scratch_open(store->source.ctx);
    int64_t leaves = store->source.count;
    double *keys = pool_array(&scratch, leaves, sizeof *keys);
    int64_t *sources = pool_zeros(&scratch, leaves, sizeof *sources);
    if (!keys || !sources)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t slot = 0; slot < leaves; slot++)
        keys[slot] = INFINITY;

    for (int64_t slot = 0; store->source.count > 1;) {
        int32_t slots[MOST_FETCHED] = {(int32_t)slot};
        spectral_status status = lines_fetch(store, slots, lines_predict(store, keys, slots, 1));
        if (status)
            return status;
        store->kernels->relax(keys, sources, line_at(store, slot), store->leaves[slot],
                              store->source.count);
        status = lines_remove(store, slots[0]);
        if (!status)
            status = lines_report(store, leaves);
        if (status)
            return status;
        keys[slot] = keys[store->source.count];
        sources[slot] = sources[store->source.count];
        slot = store->kernels->least(keys, store->source.count);
        *joins++ =
            (join){{(int32_t)sources[slot], store->leaves[slot]}, lines_height(store, keys[slot])};
    }
    return SPECTRAL_OK;
}
