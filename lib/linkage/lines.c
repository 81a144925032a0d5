#include "linkage/lines.h"

enum { LEAST_CACHED = 16, PRIM_CACHED = 64, MOST_CACHED = 4096, CACHED_PER_COLUMN = 6 };

/* From this many columns on, it is faster to compute several lines at once. Prim's next lines are
 * easier to predict than those of the chains. A sparse entry costs as much as SPARSE_COST dense
 * ones. */
enum { PRIM_BATCH_COLUMNS = 12, CHAIN_BATCH_COLUMNS = 32, SPARSE_COST = 8 };

/* More chains give threads more to share. But among few items they run into each other, and with
 * few columns they only evict each other's lines from the cache. */
enum { ONE_CHAIN_BELOW = 8, ITEMS_PER_CHAIN = 512, CACHED_PER_CHAIN = 4 };

enum { CLEARED_AHEAD = 1 << 21 }; /* distances */

/* Ward's distances follow from the clusters' centres, if those can be stored. */
static bool moves_centers(const spectral_matrix *data, spectral_metric kind,
                          spectral_linkage linkage)
{
    return linkage == SPECTRAL_LINKAGE_WARD && kind != SPECTRAL_METRIC_GIVEN && !data->start;
}

/* Each merge writes to every cached line, so a large cache pays only if computing a line is
 * costly. */
static void size_cache(const spectral_matrix *data, int64_t items, spectral_metric kind,
                       line_store *store)
{
    double columns = kind == SPECTRAL_METRIC_GIVEN ? 1
                     : data->start ? CHAIN_BATCH_COLUMNS + SPARSE_COST * mean_row_length(data)
                                   : (double)data->columns;
    if (store->linkage == SPECTRAL_LINKAGE_SINGLE) {
        store->batch = columns < PRIM_BATCH_COLUMNS ? 1 : PANEL_GROUP;
        store->most_cached = store->batch > 1 ? PRIM_CACHED : 1;
        return;
    }
    int64_t least = columns < CHAIN_BATCH_COLUMNS ? 1 : PANEL_GROUP;
    int64_t most = columns < ONE_CHAIN_BELOW ? 1 : MOST_FETCHED / 2;
    store->batch = CLAMP(items / ITEMS_PER_CHAIN, least, most);
    store->most_cached =
        MAX(CACHED_PER_CHAIN * store->batch,
            (int64_t)CLAMP(CACHED_PER_COLUMN * columns, LEAST_CACHED, MOST_CACHED));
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
    store->table = table;
    store->stride = stride;
    store->capacity = capacity;
    store->half = stride / 16 * 8;
    for (int64_t i = 0; i < capacity; i++)
        store->lines[i].distances = table + i * stride;
    return SPECTRAL_OK;
}

spectral_status lines_open(handle *owner, const spectral_matrix *data, leaf_list leaves,
                           spectral_metric kind, spectral_linkage linkage, line_store *store)
{
    pool *memory = &owner->pool;
    bool single = linkage == SPECTRAL_LINKAGE_SINGLE;
    int64_t items = leaves.count;
    *store = (line_store){.kernels = agglomerate_kernels_for(memory->ctx),
                          .linkage = linkage,
                          .masses = leaves.masses,
                          .leaves = leaves.rows};
    size_cache(data, items, kind, store);
    /* A pinned cluster has at least two leaves. */
    int64_t most_pinned = single || moves_centers(data, kind, linkage) ? 0 : items / 2;
    spectral_status status = allocate_lines(memory, items, most_pinned, store);
    if (status)
        return status;
    store->line_of = pool_array(memory, items, sizeof *store->line_of);
    store->found = pool_array(memory, parallel_workers(memory->ctx), MOST_FETCHED * sizeof(ranked));
    if (!store->line_of || !store->found)
        return SPECTRAL_ERR_MEMORY;
    memset(store->line_of, -1, (size_t)items * sizeof *store->line_of);
    bool squared =
        linkage == SPECTRAL_LINKAGE_WARD || (single && kind == SPECTRAL_METRIC_EUCLIDEAN);
    return distances_open(owner, data, kind, squared, leaves.rows, items, &store->source);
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
    store->touched = MAX(store->touched, store->used);
    return claimed->distances;
}

static bool is_listed(const int32_t *slots, int64_t count, int32_t slot)
{
    for (int64_t i = 0; i < count; i++)
        if (slots[i] == slot)
            return true;
    return false;
}

int64_t lines_predict(const line_store *store, const double *hints, int32_t *slots, int64_t count)
{
    int64_t given = count;
    bool measures = false;
    for (int64_t i = 0; i < given; i++)
        measures |= store->line_of[slots[i]] < 0;
    if (!hints || !measures || given >= store->batch)
        return given;
    /* Chains also start at merged clusters, because those keep their lines pinned until they merge
     * again. */
    bool fresh_only = store->linkage == SPECTRAL_LINKAGE_SINGLE || store->used == store->cached;
    double limit = INFINITY;
    for (int32_t slot = 0; slot < store->source.count; slot++) {
        if (hints[slot] >= limit || (fresh_only && store->line_of[slot] >= 0) ||
            is_listed(slots, given, slot))
            continue;
        count += count < store->batch;
        int64_t place = count - 1;
        for (; place > given && hints[slot] < hints[slots[place - 1]]; place--)
            slots[place] = slots[place - 1];
        slots[place] = slot;
        limit = count == store->batch ? hints[slots[count - 1]] : INFINITY;
    }
    return count;
}

typedef struct batch {
    const line_store *store;
    int32_t slots[MOST_FETCHED];
    double *distances[MOST_FETCHED];
    int64_t count;
} batch;

static bool is_within(const line *of, int64_t begin, int64_t end)
{
    return (uint64_t)(of->slot - begin) < (uint64_t)(end - begin);
}

/* The time for each slot of a pass that touches `count` entries of every line in use. */
static double column_nanos(const line_store *store, int64_t count)
{
    return 10 * (double)(count * store->used) / (double)store->source.count;
}

/* Turns computed point distances into the linkage's. Distances to a merged cluster are copied from
 * its pinned line. */
static void finish_lines(void *job, int64_t begin, int64_t end, int worker)
{
    const batch *fresh = job;
    const line_store *store = fresh->store;
    (void)worker;
    for (int64_t i = 0; store->linkage == SPECTRAL_LINKAGE_WARD && i < fresh->count; i++)
        store->kernels->weigh_for_ward(fresh->distances[i] + begin, store->masses[fresh->slots[i]],
                                       store->masses + begin, end - begin);
    for (const line *from = store->lines; from < store->lines + store->used; from++)
        for (int64_t i = 0; from->pinned && is_within(from, begin, end) && i < fresh->count; i++)
            fresh->distances[i][from->slot] = from->distances[fresh->slots[i]];
}

/* A thread that meets a new huge page clears it while the others wait. So all of them clear a
 * stretch of the table ahead of its use. */
static spectral_status clear_ahead(line_store *store, int64_t more_lines)
{
    if (!store->half || (store->used + more_lines) * store->stride <= store->cleared)
        return SPECTRAL_OK;
    int64_t first = store->cleared;
    int64_t wanted = (store->used + more_lines) * store->stride + CLEARED_AHEAD;
    store->cleared = MIN(wanted, store->capacity * store->stride);
    return parallel_touch(store->source.ctx, store->table + first, 8 * (store->cleared - first));
}

spectral_status lines_fetch(line_store *store, const int32_t *slots, int64_t count)
{
    batch fresh = {.store = store};
    for (int64_t i = 0; i < count; i++)
        if (store->line_of[slots[i]] < 0)
            fresh.slots[fresh.count++] = slots[i];
        else
            store->lines[store->line_of[slots[i]]].last_use = ++store->clock;
    if (fresh.count == 0)
        return SPECTRAL_OK;
    spectral_status status = clear_ahead(store, fresh.count);
    if (status)
        return status;
    for (int64_t i = fresh.count - 1; i >= 0; i--)
        fresh.distances[i] = claim_line(store, fresh.slots[i]);
    status = distances_measure(&store->source, fresh.slots, fresh.count, fresh.distances);
    double nanos = (double)fresh.count + column_nanos(store, fresh.count);
    if (!status && store->linkage != SPECTRAL_LINKAGE_SINGLE)
        status = distances_share(&store->source, nanos, finish_lines, &fresh);
    for (int64_t i = 0; i < fresh.count; i++)
        fresh.distances[i][fresh.slots[i]] = INFINITY;
    return status;
}

typedef struct line_search {
    const line_store *store;
    const int32_t *slots;
    int64_t count;
} line_search;

static void take_nearer(ranked *best, ranked offer)
{
    if (offer.key < best->key || (offer.key == best->key && offer.index < best->index))
        *best = offer;
}

static void search_lines(void *job, int64_t begin, int64_t end, int worker)
{
    const line_search *search = job;
    const line_store *store = search->store;
    for (int64_t i = 0; i < search->count; i++) {
        const double *distances = line_at(store, search->slots[i]);
        int64_t slot = begin + store->kernels->least(distances + begin, end - begin);
        take_nearer(&store->found[worker * MOST_FETCHED + i], (ranked){distances[slot], slot});
    }
}

spectral_status lines_nearest(line_store *store, const int32_t *slots, int64_t count,
                              ranked *nearest)
{
    int workers = parallel_workers(store->source.ctx);
    for (int64_t i = 0; i < count; i++)
        for (int worker = 0; worker < workers; worker++)
            nearest[i] = store->found[worker * MOST_FETCHED + i] = (ranked){INFINITY, 0};
    spectral_status status = lines_fetch(store, slots, count);
    if (!status)
        status = distances_share(&store->source, 0.5 * (double)count, search_lines,
                                 &(line_search){store, slots, count});
    for (int64_t i = 0; i < count; i++)
        for (int worker = 0; worker < workers; worker++)
            take_nearer(&nearest[i], store->found[worker * MOST_FETCHED + i]);
    return status;
}

/* Moves the last slot into `slot`, in everything but the lines' columns. */
static void vacate(line_store *store, int32_t slot)
{
    if (store->line_of[slot] >= 0)
        release_line(store, store->line_of[slot]);
    distances_remove(&store->source, slot);
    int64_t last = store->source.count;
    store->masses[slot] = store->masses[last];
    store->leaves[slot] = store->leaves[last];
    store->line_of[slot] = store->line_of[last];
    if (store->line_of[slot] >= 0)
        store->lines[store->line_of[slot]].slot = slot;
}

typedef struct removal {
    const line_store *store;
    const int32_t *freed;
    int64_t count;
} removal;

static void move_last_columns(void *job, int64_t begin, int64_t end, int worker)
{
    const removal *gone = job;
    const line_store *store = gone->store;
    int64_t last = store->source.count + gone->count - 1;
    (void)worker;
    for (const line *to = store->lines + begin; to < store->lines + end; to++)
        for (int64_t i = 0; i < gone->count; i++)
            to->distances[gone->freed[i]] = to->distances[last - i];
}

/* Once half of the slots are gone, the second halves of old lines are reused as new lines, so that
 * fewer new pages are touched. */
static void halve_lines(line_store *store)
{
    for (int64_t i = 0; i < MIN(store->touched, store->capacity - store->touched); i++)
        store->lines[store->touched + i].distances = store->lines[i].distances + store->half;
    store->half = 0;
}

/* `freed` is in descending order, so that no slot is moved before it is removed. */
static spectral_status remove_slots(line_store *store, const int32_t *freed, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        vacate(store, freed[i]);
    if (store->source.count <= store->half)
        halve_lines(store);
    return parallel_for(store->source.ctx, store->used, 10 * (double)count, move_last_columns,
                        &(removal){store, freed, count});
}

spectral_status lines_remove(line_store *store, int32_t slot)
{
    return remove_slots(store, &slot, 1);
}

typedef struct merge {
    merging_pair pair;
    int32_t kept;
    int32_t other;
    double *distances; /* the kept cluster's, and then the union's */
    const double *others;
} merge;

typedef struct merging {
    const line_store *store;
    merge merges[MOST_FETCHED / 2];
    int64_t count;
} merging;

static bool is_merging(const merging *all, const line *of)
{
    bool found = false;
    for (int64_t i = 0; i < all->count; i++)
        found |= (of->slot == all->merges[i].kept) | (of->slot == all->merges[i].other);
    return found;
}

/* Computes a range of each merged cluster's line by the Lance-Williams formula, and copies the
 * results into the other lines of that range. */
static void combine_lines(void *job, int64_t begin, int64_t end, int worker)
{
    const merging *all = job;
    const line_store *store = all->store;
    const merge *last = all->merges + all->count;
    (void)worker;
    for (const merge *one = all->merges; one < last; one++)
        store->kernels->combine(&one->pair, one->distances + begin, one->others + begin,
                                store->masses + begin, end - begin);
    for (const line *to = store->lines; to < store->lines + store->used; to++)
        if (is_within(to, begin, end) && !is_merging(all, to))
            for (const merge *one = all->merges; one < last; one++)
                to->distances[one->kept] = one->distances[to->slot];
}

/* Computes the distances between the clusters that were merged in the same batch. */
static void combine_unions(const merging *all)
{
    for (const merge *a = all->merges; a < all->merges + all->count; a++)
        for (const merge *b = all->merges; b < a; b++) {
            double mass = a->pair.mass[0] + a->pair.mass[1];
            all->store->kernels->combine(&b->pair, &a->distances[b->kept], &a->distances[b->other],
                                         &mass, 1);
            b->distances[a->kept] = a->distances[b->kept];
        }
}

static void finish_merge(line_store *store, const merge *one)
{
    distance_source *source = &store->source;
    line *merged = &store->lines[store->line_of[one->kept]];
    store->masses[one->kept] += store->masses[one->other];
    if (moves_centers(source->data, source->kind, store->linkage)) {
        distances_blend(source, one->kept, one->other,
                        store->masses[one->other] / store->masses[one->kept]);
    } else if (!merged->pinned) {
        merged->pinned = true;
        store->cached--;
    }
}

spectral_status lines_merge(line_store *store, const int32_t *slots, int64_t pairs, int32_t *freed)
{
    spectral_status status = lines_fetch(store, slots, 2 * pairs);
    if (status)
        return status;
    merging all = {store, .count = pairs};
    for (int64_t i = 0; i < pairs; i++) {
        int32_t kept = slots[2 * i];
        int32_t other = freed[i] = slots[2 * i + 1];
        double *distances = line_at(store, kept);
        all.merges[i] =
            (merge){{store->linkage, {store->masses[kept], store->masses[other]}, distances[other]},
                    kept,
                    other,
                    distances,
                    line_at(store, other)};
    }
    double nanos = (double)pairs + column_nanos(store, pairs);
    status = distances_share(&store->source, nanos, combine_lines, &all);
    if (status)
        return status;
    combine_unions(&all);
    for (int64_t i = 0; i < pairs; i++)
        finish_merge(store, &all.merges[i]);
    sort_int32(freed, pairs);
    for (int64_t i = 0; i < pairs / 2; i++)
        SWAP(freed[i], freed[pairs - 1 - i]);
    return remove_slots(store, freed, pairs);
}

/* Each step takes time in proportion to the clusters that are left. */
spectral_status lines_report(const line_store *store, int64_t leaves)
{
    double left = (double)store->source.count / (double)leaves;
    return stage_progress(store->source.ctx, 1 - left * left);
}

double lines_height(const line_store *store, double distance)
{
    return (store->source.squared ? sqrt(MAX(distance, 0)) : distance) / store->source.scale;
}
