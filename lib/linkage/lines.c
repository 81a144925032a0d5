#include "linkage/lines.h"

enum { LEAST_CACHED = 16, TREE_CACHED = 64, MOST_CACHED = 4096, CACHED_PER_COLUMN = 6 };

/* Measuring several lines at once pays from this many columns on. The tree's next lines are easier
 * to guess than the chain's. A sparse entry takes as long as several dense ones. */
enum { TREE_BATCH_COLUMNS = 12, CHAIN_BATCH_COLUMNS = 32, SPARSE_COST = 8 };

/* Ward's distances follow from the clusters' centres, if those can be stored. */
static bool moves_centers(const spectral_matrix *data, spectral_distance kind,
                          spectral_linkage linkage)
{
    return linkage == SPECTRAL_LINKAGE_WARD && kind != SPECTRAL_DISTANCE_GIVEN && !data->start;
}

/* Each merge writes to every cached line, so the cache grows with what measuring a line costs. */
static void size_cache(const spectral_matrix *data, spectral_distance kind, line_store *store)
{
    bool single = store->linkage == SPECTRAL_LINKAGE_SINGLE;
    double columns = data->start ? CHAIN_BATCH_COLUMNS + SPARSE_COST * mean_row_length(data)
                                 : (double)data->columns;
    store->batch = 1;
    store->most_cached = LEAST_CACHED;
    if (kind == SPECTRAL_DISTANCE_GIVEN ||
        columns < (single ? TREE_BATCH_COLUMNS : CHAIN_BATCH_COLUMNS))
        return;
    store->batch = DISTANCE_BATCH;
    store->most_cached =
        single ? TREE_CACHED : (int64_t)MIN(CACHED_PER_COLUMN * columns, MOST_CACHED);
}

static spectral_status allocate_lines(pool *owner, int64_t items, int64_t most_pinned,
                                      line_store *store)
{
    int64_t capacity = MIN(items, store->most_cached + most_pinned);
    /* An odd number of cache lines spreads a column over the cache's sets. */
    int64_t stride = 8 * (divide_up(items, 8) | 1);
    spectral_status status = memory_require(owner->ctx, 8 * (double)capacity * (double)stride,
                                            "the table of distances for linking %" PRId64 " rows%s",
                                            items, most_pinned ? " (single linkage has none)" : "");
    if (status)
        return status;
    double *table = pool_array(owner, capacity * stride, sizeof *table);
    store->lines = pool_array(owner, capacity, sizeof *store->lines);
    if (!table || !store->lines)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < capacity; i++)
        store->lines[i].distances = table + i * stride;
    return SPECTRAL_OK;
}

spectral_status lines_open(handle *owner, const spectral_matrix *data, int64_t items,
                           spectral_distance kind, spectral_linkage linkage, line_store *store)
{
    pool *memory = &owner->pool;
    bool single = linkage == SPECTRAL_LINKAGE_SINGLE;
    *store = (line_store){.kernels = agglomerate_kernels_for(memory->ctx), .linkage = linkage};
    size_cache(data, kind, store);
    /* A pinned cluster has two leaves at least. */
    int64_t most_pinned = single || moves_centers(data, kind, linkage) ? 0 : items / 2;
    spectral_status status = allocate_lines(memory, items, most_pinned, store);
    if (status)
        return status;
    store->masses = pool_array(memory, items, sizeof *store->masses);
    store->leaves = pool_array(memory, items, sizeof *store->leaves);
    store->line_of = pool_array(memory, items, sizeof *store->line_of);
    if (!store->masses || !store->leaves || !store->line_of)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t slot = 0; slot < items; slot++) {
        store->masses[slot] = item_weight(data, items, slot);
        store->leaves[slot] = slot;
        store->line_of[slot] = -1;
    }
    bool squared =
        linkage == SPECTRAL_LINKAGE_WARD || (single && kind == SPECTRAL_DISTANCE_EUCLIDEAN);
    return distances_open(owner, data, kind, squared, NULL, items, &store->source);
}

static void release_line(line_store *store, int64_t index)
{
    store->cached -= !store->lines[index].pinned;
    store->used--;
    SWAP(store->lines[index], store->lines[store->used]);
    store->line_of[store->lines[index].slot] = (int32_t)index;
    store->line_of[store->lines[store->used].slot] = -1;
}

static double *claim_line(line_store *store, int32_t slot)
{
    if (store->cached == store->most_cached) {
        int64_t oldest = 0;
        int64_t last_use = INT64_MAX;
        for (int64_t i = 0; i < store->used; i++)
            if (!store->lines[i].pinned && store->lines[i].last_use < last_use) {
                last_use = store->lines[i].last_use;
                oldest = i;
            }
        release_line(store, oldest);
    }
    line *claimed = &store->lines[store->used];
    *claimed = (line){claimed->distances, slot, false, ++store->clock};
    store->line_of[slot] = (int32_t)store->used++;
    store->cached++;
    return claimed->distances;
}

/* Fills the batch, after its first slot, with the slots of the least hints that have no line. */
static int64_t guess_next(const line_store *store, const double *hints, int32_t *slots)
{
    int64_t count = 1;
    double limit = INFINITY;
    for (int32_t slot = 0; slot < store->source.count; slot++) {
        if (hints[slot] >= limit || store->line_of[slot] >= 0 || slot == slots[0])
            continue;
        count += count < store->batch;
        int64_t place = count - 1;
        for (; place > 1 && hints[slot] < hints[slots[place - 1]]; place--)
            slots[place] = slots[place - 1];
        slots[place] = slot;
        limit = count == store->batch ? hints[slots[count - 1]] : INFINITY;
    }
    return count;
}

typedef struct batch {
    const line_store *store;
    int32_t slots[DISTANCE_BATCH];
    double *distances[DISTANCE_BATCH];
    int64_t count;
} batch;

static void weigh_lines(void *job, int64_t begin, int64_t end, int worker)
{
    const batch *fresh = job;
    const line_store *store = fresh->store;
    (void)worker;
    for (int64_t i = 0; i < fresh->count; i++)
        store->kernels->weigh_for_ward(fresh->distances[i] + begin, store->masses[fresh->slots[i]],
                                       store->masses + begin, end - begin);
}

/* Only a pinned line knows how far its cluster is. */
static void read_pinned(void *job, int64_t begin, int64_t end, int worker)
{
    const batch *fresh = job;
    (void)worker;
    for (const line *from = fresh->store->lines + begin; from < fresh->store->lines + end; from++)
        for (int64_t i = 0; from->pinned && i < fresh->count; i++)
            fresh->distances[i][from->slot] = from->distances[fresh->slots[i]];
}

static spectral_status measure_lines(line_store *store, int32_t slot, const double *hints)
{
    spectral_context *ctx = store->source.ctx;
    batch fresh = {.store = store, .slots = {slot}, .count = 1};
    if (hints && store->batch > 1)
        fresh.count = guess_next(store, hints, fresh.slots);
    for (int64_t i = fresh.count - 1; i >= 0; i--)
        fresh.distances[i] = claim_line(store, fresh.slots[i]);
    spectral_status status =
        distances_measure(&store->source, fresh.slots, fresh.count, fresh.distances);
    if (!status && store->linkage == SPECTRAL_LINKAGE_WARD)
        status =
            parallel_for(ctx, store->source.count, 0.3 * (double)fresh.count, weigh_lines, &fresh);
    if (!status && store->used > store->cached)
        status = parallel_for(ctx, store->used, 5 * (double)fresh.count, read_pinned, &fresh);
    for (int64_t i = 0; i < fresh.count; i++)
        fresh.distances[i][fresh.slots[i]] = INFINITY;
    return status;
}

spectral_status lines_fetch(line_store *store, int64_t slot, const double *hints,
                            double **distances)
{
    spectral_status status =
        store->line_of[slot] < 0 ? measure_lines(store, (int32_t)slot, hints) : SPECTRAL_OK;
    line *found = &store->lines[store->line_of[slot]];
    found->last_use = ++store->clock;
    *distances = found->distances;
    return status;
}

typedef struct update {
    const line_store *store;
    int64_t slot;
    double *distances;
    const double *others;
    merging_pair pair;
} update;

static void combine_lines(void *job, int64_t begin, int64_t end, int worker)
{
    const update *change = job;
    const line_store *store = change->store;
    (void)worker;
    store->kernels->combine(&change->pair, change->distances + begin, change->others + begin,
                            store->masses + begin, end - begin);
}

static void write_column(void *job, int64_t begin, int64_t end, int worker)
{
    const update *change = job;
    (void)worker;
    for (const line *to = change->store->lines + begin; to < change->store->lines + end; to++)
        to->distances[change->slot] = change->distances[to->slot];
}

spectral_status lines_merge(line_store *store, int64_t kept, int64_t other)
{
    distance_source *source = &store->source;
    line *merged = &store->lines[store->line_of[kept]];
    update change = {
        store,
        kept,
        merged->distances,
        store->lines[store->line_of[other]].distances,
        {store->linkage, {store->masses[kept], store->masses[other]}, merged->distances[other]}};
    spectral_status status = parallel_for(source->ctx, source->count, 0.3, combine_lines, &change);
    store->masses[kept] += store->masses[other];
    if (moves_centers(source->data, source->kind, store->linkage)) {
        distances_blend(source, kept, other, store->masses[other] / store->masses[kept]);
    } else if (!merged->pinned) {
        merged->pinned = true;
        store->cached--;
    }
    return status ? status : parallel_for(source->ctx, store->used, 5, write_column, &change);
}

static void move_last_column(void *job, int64_t begin, int64_t end, int worker)
{
    const update *change = job;
    const line_store *store = change->store;
    (void)worker;
    for (const line *to = store->lines + begin; to < store->lines + end; to++)
        to->distances[change->slot] = to->distances[store->source.count];
}

spectral_status lines_remove(line_store *store, int64_t slot)
{
    if (store->line_of[slot] >= 0)
        release_line(store, store->line_of[slot]);
    distances_remove(&store->source, slot);
    int64_t last = store->source.count;
    store->masses[slot] = store->masses[last];
    store->leaves[slot] = store->leaves[last];
    store->line_of[slot] = store->line_of[last];
    if (store->line_of[slot] >= 0)
        store->lines[store->line_of[slot]].slot = (int32_t)slot;
    return parallel_for(store->source.ctx, store->used, 5, move_last_column,
                        &(update){.store = store, .slot = slot});
}

double lines_height(const line_store *store, double distance)
{
    return (store->source.squared ? sqrt(MAX(distance, 0)) : distance) / store->source.scale;
}
