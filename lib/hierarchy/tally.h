/* Numbers the groups that one row's edges lead to. It is a hash table no larger than the row needs,
 * so it stays in the cache however many groups there are. */
#ifndef HIERARCHY_TALLY_H
#define HIERARCHY_TALLY_H

#include "core/core.h"

typedef struct tally_slot {
    int32_t key; /* -1 if the slot is free */
    int32_t place;
} tally_slot;

typedef struct tally {
    tally_slot *slots;
    int32_t *used; /* the slot of each place */
    double *sums;  /* one for each place, for the caller's use */
    int32_t count;
    int shift;
} tally;

static inline int tally_bits(int64_t keys)
{
    return 66 - __builtin_clzll((uint64_t)keys | 7);
}

/* One empty tally for each worker, for up to `keys` groups. NULL is SPECTRAL_ERR_MEMORY. */
static inline tally *tallies_create(pool *owner, int64_t keys)
{
    int workers = parallel_workers(owner->ctx);
    int64_t size = (int64_t)1 << tally_bits(keys);
    int64_t room = round_up(keys + 1, 16);
    tally *each = pool_array(owner, workers, sizeof *each);
    tally_slot *slots = pool_array(owner, workers * size, sizeof *slots);
    int32_t *used = pool_array(owner, workers * room, sizeof *used);
    double *sums = pool_array(owner, workers * room, sizeof *sums);
    if (!each || !slots || !used || !sums)
        return NULL;
    memset(slots, -1, (size_t)(workers * size) * sizeof *slots);
    for (int64_t w = 0; w < workers; w++)
        each[w] =
            (tally){.slots = slots + w * size, .used = used + w * room, .sums = sums + w * room};
    return each;
}

/* Starts a row that leads to at most `keys` groups. */
static inline void tally_open(tally *row, int64_t keys)
{
    row->shift = 64 - tally_bits(keys);
}

/* The group's place, by first appearance. A new place has the sum 0. Whether a group is new is hard
 * to predict, so only a collision takes a branch. */
static inline int32_t tally_place(tally *row, int32_t key)
{
    uint64_t slot = ((uint64_t)key * 0x9E3779B97F4A7C15U) >> row->shift;
    while ((row->slots[slot].key ^ key) > 0)
        slot = (slot + 1) & (UINT64_MAX >> row->shift);
    int32_t fresh = row->slots[slot].key >> 31; /* all ones or none */
    int32_t place = (row->count & fresh) | (row->slots[slot].place & ~fresh);
    row->slots[slot] = (tally_slot){key, place};
    row->used[row->count] = (int32_t)slot;
    row->sums[row->count] = 0;
    row->count -= fresh;
    return place;
}

static inline int32_t tally_key(const tally *row, int32_t place)
{
    return row->slots[row->used[place]].key;
}

static inline void tally_clear(tally *row)
{
    while (row->count)
        row->slots[row->used[--row->count]].key = -1;
}

#endif
