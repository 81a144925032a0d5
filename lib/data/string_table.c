#include "data/string_table.h"

#include <xxhash.h>

uint32_t string_hash(const string_table *table, const char *bytes, int64_t length)
{
    return (uint32_t)XXH3_64bits_withSeed(bytes, (size_t)length, table->salt);
}

static bool never_equal(const void *strings, int32_t index, const char *bytes, int64_t length)
{
    (void)strings, (void)index, (void)bytes, (void)length;
    return false;
}

spectral_status string_table_grow(pool *owner, string_table *table, int64_t slots)
{
    const string_table old = *table;
    const int64_t old_count = old.slots ? (int64_t)old.mask + 1 : 0;
    int64_t count = MAX(old_count, 2);
    while (count < slots)
        count *= 2;
    table->mask = (uint64_t)count - 1;
    table->slots = pool_zeros(owner, count, sizeof *table->slots);
    spectral_status status = table->slots ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; !status && i < old_count; i++) {
        uint64_t slot = atomic_load_explicit(&old.slots[i], memory_order_relaxed);
        if (slot) {
            string_place place = string_table_probe(table, slot >> 32, never_equal, NULL, NULL, 0);
            atomic_store_explicit(place.slot, slot, memory_order_relaxed);
        }
        status = checkpoint_at(owner->ctx, i);
    }
    pool_drop((const void *)old.slots);
    return status;
}
