#include "linkage/joins.h"

/* Each step takes time in proportion to the clusters that are left. */
static spectral_status report(const line_store *store, int64_t leaves)
{
    double left = (double)store->source.count / (double)leaves;
    return stage_progress(store->source.ctx, 1 - left * left);
}

spectral_status joins_by_tree(line_store *store, join *joins)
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
        double *distances = NULL;
        spectral_status status = lines_fetch(store, slot, keys, &distances);
        if (status)
            return status;
        store->kernels->relax(keys, sources, distances, store->leaves[slot], store->source.count);
        if ((status = lines_remove(store, slot)) || (status = report(store, leaves)))
            return status;
        keys[slot] = keys[store->source.count];
        sources[slot] = sources[store->source.count];
        slot = store->kernels->least(keys, store->source.count);
        *joins++ =
            (join){{(int32_t)sources[slot], store->leaves[slot]}, lines_height(store, keys[slot])};
    }
    return SPECTRAL_OK;
}

/* Each cluster on the chain is the nearest to the one before it. */
typedef struct chain {
    int32_t *slots;
    int64_t length;
    int32_t *places; /* each slot's place on the chain plus 1, or 0 */
    double *heights; /* leaf by leaf: that at which the cluster that it stands for was made */
} chain;

static void chain_push(chain *path, int64_t slot)
{
    path->slots[path->length++] = (int32_t)slot;
    path->places[slot] = (int32_t)path->length;
}

static int64_t chain_pop(chain *path)
{
    int64_t slot = path->slots[--path->length];
    path->places[slot] = 0;
    return slot;
}

/* Grows the chain until its last two are each other's nearest. A tie goes to the chain, and so does
 * a nearest one further down on it, which only rounding can bring about: so it cannot loop. */
static spectral_status chain_grow(line_store *store, chain *path)
{
    double *distances = NULL;
    for (;;) {
        spectral_status status =
            lines_fetch(store, path->slots[path->length - 1], distances, &distances);
        if (status)
            return status;
        int64_t nearest = store->kernels->least(distances, store->source.count);
        if (path->length > 1 && (path->places[nearest] ||
                                 distances[path->slots[path->length - 2]] <= distances[nearest]))
            return SPECTRAL_OK;
        chain_push(path, nearest);
    }
}

static spectral_status chain_merge(line_store *store, chain *path, join *made)
{
    int64_t top = chain_pop(path);
    int64_t below = chain_pop(path);
    double *distances = NULL;
    spectral_status status = lines_fetch(store, below, NULL, &distances);
    if (status)
        return status;
    int64_t kept = MIN(top, below);
    int64_t freed = MAX(top, below);
    *made =
        (join){{store->leaves[kept], store->leaves[freed]}, lines_height(store, distances[top])};
    /* Rounding must not put a merge below those that it rests on. */
    for (int side = 0; side < 2; side++)
        made->height = MAX(made->height, path->heights[made->leaves[side]]);
    path->heights[made->leaves[0]] = made->height;
    if ((status = lines_merge(store, kept, freed)) || (status = lines_remove(store, freed)))
        return status;

    path->places[freed] = path->places[store->source.count];
    if (path->places[freed])
        path->slots[path->places[freed] - 1] = (int32_t)freed;
    /* Going on from here finishes one region after another, which keeps few lines pinned. */
    if (path->length == 0)
        chain_push(path, kept);
    return SPECTRAL_OK;
}

spectral_status joins_by_chain(line_store *store, join *joins)
{
    SCOPED pool scratch = scratch_open(store->source.ctx);
    int64_t leaves = store->source.count;
    chain path = {.slots = pool_array(&scratch, leaves, sizeof *path.slots),
                  .places = pool_zeros(&scratch, leaves, sizeof *path.places),
                  .heights = pool_zeros(&scratch, leaves, sizeof *path.heights)};
    if (!path.slots || !path.places || !path.heights)
        return SPECTRAL_ERR_MEMORY;
    chain_push(&path, 0);
    spectral_status status = SPECTRAL_OK;
    while (!status && store->source.count > 1)
        if (!(status = chain_grow(store, &path)) && !(status = chain_merge(store, &path, joins++)))
            status = report(store, leaves);
    return status;
}
