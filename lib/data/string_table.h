/* An open-addressing hash table from strings to their indices. The strings stay with the user of
 * the table, who compares them. */
#ifndef DATA_STRING_TABLE_H
#define DATA_STRING_TABLE_H

#include "core/core.h"
#include "core/random.h"

/* A slot is a string's 32-bit hash, followed by its index plus one; 0 is free. */
typedef struct string_table {
    _Atomic uint64_t *slots;
    uint64_t mask; /* the number of slots, a power of two, less one */
    uint64_t salt;
} string_table;

/* No result depends on a hash, so it is salted with an address, which stops input from being
 * crafted to collide. */
static inline uint64_t hash_salt(const void *address)
{
    return mix_bits((uintptr_t)address);
}

/* Gives a table at least `slots` slots, and keeps what it holds. A new one has only its salt. */
spectral_status string_table_grow(pool *owner, string_table *table, int64_t slots);

uint32_t string_hash(const string_table *table, const char *bytes, int64_t length);

static inline uint64_t string_slot(uint32_t hash, int64_t index)
{
    return (uint64_t)hash << 32 | (uint64_t)(index + 1);
}

/* -1 for a free slot. */
static inline int32_t string_slot_index(uint64_t slot)
{
    return (int32_t)((int64_t)(uint32_t)slot - 1);
}

/* Whether the string with this index among `strings` has these bytes. */
typedef bool string_equals(const void *strings, int32_t index, const char *bytes, int64_t length);

typedef struct string_place {
    _Atomic uint64_t *slot;
    uint64_t seen; /* what the slot held; another task may have changed it since */
} string_place;

/* The slot of a string, or the free one where it belongs. */
static inline string_place string_table_probe(const string_table *table, uint32_t hash,
                                              string_equals *equals, const void *strings,
                                              const char *bytes, int64_t length)
{
    for (uint64_t place = hash;; place++) {
        _Atomic uint64_t *slot = &table->slots[place & table->mask];
        uint64_t seen = atomic_load_explicit(slot, memory_order_relaxed);
        if (!seen ||
            (seen >> 32 == hash && equals(strings, string_slot_index(seen), bytes, length)))
            return (string_place){slot, seen};
    }
}

#endif
