/* A sample's own terms, numbered from 0, so that a task's work and memory follow the sample's size
 * and not the vocabulary's. */
#ifndef SPECTRUM_TERM_TABLE_H
#define SPECTRUM_TERM_TABLE_H

#include "spectrum/groups.h"

/* A row's count of a term. */
typedef struct term_use {
    int32_t term;
    int32_t row; /* its place in the sample */
    double count;
} term_use;

typedef struct term_table {
    _Alignas(64) int64_t terms;
    int64_t use_count;
    term_use *uses; /* row after row, without zeros */
    int64_t rows;
    int64_t *start;  /* of each row's uses, and then their count */
    int32_t *column; /* each term's column in the matrix */
    int32_t *users;  /* how many rows use each term */
    void *extra;     /* the caller's bytes for each term, zeroed */

    int64_t capacity; /* the entries of the largest sample */
    int64_t extra_size;
    int32_t *slots;
    /* If there is a slot for each column, and no hash table: how many, and the least value of a
     * slot that the latest sample wrote. */
    int64_t direct_slots;
    int32_t base;
    int bits; /* of the hash table, or 0 without one */
} term_table;

/* The bits of a power of two that `keys` leave at most half full. */
static inline int hash_slot_bits(int64_t keys)
{
    return 65 - __builtin_clzll((uint64_t)keys | 1);
}

static inline uint64_t hash_slot(uint64_t key, int bits)
{
    return key * 0x9E3779B97F4A7C15U >> (64 - bits);
}

/* The term of a column that the sample uses. */
static inline int32_t term_table_find(const term_table *table, int32_t column)
{
    if (!table->bits)
        return table->slots[column] - table->base;
    uint64_t slot = hash_slot((uint64_t)column, table->bits);
    while (table->column[table->slots[slot]] != column)
        slot = (slot + 1) & ((UINT64_C(1) << table->bits) - 1);
    return table->slots[slot];
}

int64_t sample_entries(const spectral_matrix *counts, const sample *part);

/* One table a worker, with room for any of the samples. NULL is SPECTRAL_ERR_MEMORY. */
term_table *term_tables_allocate(pool *owner, const spectral_matrix *counts, sample_list samples,
                                 int64_t extra_size);

void term_table_fill(term_table *table, const spectral_matrix *counts, const sample *part);

/* Divides each row's counts by their length. */
void term_table_normalize(term_table *table);

#endif
