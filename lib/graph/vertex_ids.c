/* The ids go into one hash table that all tasks share, and are then sorted, so their numbers do
 * not depend on their order of arrival. A table that fills is replaced by a larger one. */
#include "graph/vertex_ids.h"

#include "core/random.h"
#include "core/sort.h"

enum { GROWTH = 4, LOOKAHEAD = 16 };

#define SIGN_BIT (UINT64_C(1) << 63)

/* A key is an id with its sign bit flipped, so keys sort as ids do. An empty slot has the key 0;
 * that key itself has the slot past the last. */
typedef struct slot {
    uint64_t key;
    int32_t vertex;
} slot;

typedef struct id_table {
    const edge_list *list;
    slot *slots;
    uint64_t capacity; /* a power of two */
    numbered_edges *out;
    atomic_int_fast64_t filled;
    atomic_bool has_zero_key;
} id_table;

/* Edge e has the ends 2e and 2e + 1. */
static uint64_t key_of_end(const edge_list *list, int64_t end)
{
    const void *ids = end % 2 ? list->targets : list->sources;
    return (uint64_t)index_at(ids, list->index_type, end / 2 * list->stride) ^ SIGN_BIT;
}

/* The table's address salts the hash, so that no input can be crafted to collide. */
static uint64_t hash_slot(const id_table *table, uint64_t key)
{
    return mix_bits(key + (uintptr_t)table->slots) & (table->capacity - 1);
}

/* The slot that has the key, or the empty one where it belongs. */
static slot *find_slot(const id_table *table, uint64_t key)
{
    if (key == 0)
        return &table->slots[table->capacity];
    for (uint64_t at = hash_slot(table, key);; at = (at + 1) & (table->capacity - 1)) {
        uint64_t held = __atomic_load_n(&table->slots[at].key, __ATOMIC_RELAXED);
        if (held == key || held == 0)
            return &table->slots[at];
    }
}

/* False once the table is more than half full. */
static bool insert_key(id_table *table, uint64_t key)
{
    if (key == 0) {
        atomic_store(&table->has_zero_key, true);
        return true;
    }
    int64_t room = (int64_t)table->capacity / 2;
    for (;;) {
        slot *place = find_slot(table, key);
        uint64_t empty = 0;
        if (__atomic_load_n(&place->key, __ATOMIC_RELAXED) == key)
            return true;
        if (atomic_load(&table->filled) > room)
            return false;
        if (__atomic_compare_exchange_n(&place->key, &empty, key, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
            return atomic_fetch_add(&table->filled, 1) < room;
    }
}

static int64_t insert_ends(void *job, int64_t begin, int64_t end, int worker)
{
    id_table *table = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        uint64_t later = key_of_end(table->list, MIN(i + LOOKAHEAD, end - 1));
        __builtin_prefetch(&table->slots[hash_slot(table, later)]);
        if (!insert_key(table, key_of_end(table->list, i)))
            return i;
    }
    return end;
}

static spectral_status fill_table(pool *scratch, id_table *table)
{
    int64_t ends = 2 * table->list->count;
    /* Each worker may add one key to a table that is half full. */
    table->capacity = 64;
    while ((int64_t)table->capacity < MAX(ends / 32, 4 * parallel_workers(scratch->ctx)))
        table->capacity *= 2;
    for (;; table->capacity *= GROWTH) {
        table->slots = pool_zeros(scratch, (int64_t)table->capacity + 1, sizeof *table->slots);
        if (!table->slots)
            return SPECTRAL_ERR_MEMORY;
        table->filled = 0;
        int64_t refused = 0;
        spectral_status status = parallel_find(scratch->ctx, ends, 6, insert_ends, table, &refused);
        if (status || refused == ends)
            return status;
        pool_drop(table->slots);
    }
}

/* Turns the sorted keys into ids, and tells each one's slot its number. */
static void number_keys(void *job, int64_t begin, int64_t end, int worker)
{
    const id_table *table = job;
    uint64_t *keys = (uint64_t *)table->out->ids;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        find_slot(table, keys[vertex])->vertex = (int32_t)vertex;
        keys[vertex] ^= SIGN_BIT;
    }
}

static void look_up_ends(void *job, int64_t begin, int64_t end, int worker)
{
    const id_table *table = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        uint64_t later = key_of_end(table->list, MIN(i + LOOKAHEAD, end - 1));
        __builtin_prefetch(&table->slots[hash_slot(table, later)]);
        table->out->ends[i] = find_slot(table, key_of_end(table->list, i))->vertex;
    }
}

static spectral_status sort_keys(spectral_context *ctx, const id_table *table, uint64_t *keys)
{
    int64_t count = table->has_zero_key;
    keys[0] = 0;
    for (int64_t at = 0; at < (int64_t)table->capacity; at++) {
        spectral_status status = checkpoint_at(ctx, at);
        if (status)
            return status;
        if (table->slots[at].key)
            keys[count++] = table->slots[at].key;
    }
    return parallel_sort_uint64(ctx, keys, count);
}

spectral_status number_vertices(pool *owner, const edge_list *list, numbered_edges *out)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    id_table table = {.list = list, .out = out};
    spectral_status status = fill_table(&scratch, &table);
    if (status)
        return status;
    out->vertices = table.filled + table.has_zero_key;
    if (out->vertices > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_LIMIT, "%" PRId64 " vertices are past the limit of %d",
                    out->vertices, INT32_MAX);
    out->ids = pool_array(owner, out->vertices, sizeof *out->ids);
    out->ends = pool_array(owner, 2 * list->count, sizeof *out->ends);
    if (!out->ids || !out->ends)
        return SPECTRAL_ERR_MEMORY;
    status = sort_keys(ctx, &table, (uint64_t *)out->ids);
    if (!status)
        status = parallel_for(ctx, out->vertices, 30, number_keys, &table);
    return status ? status : parallel_for(ctx, 2 * list->count, 6, look_up_ends, &table);
}
