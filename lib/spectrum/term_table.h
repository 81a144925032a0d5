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
} term_table;

int64_t sample_entries(const spectral_matrix *counts, const sample *part);

/* One table a worker, with room for any of the samples. NULL is SPECTRAL_ERR_MEMORY. */
term_table *term_tables_allocate(pool *owner, const spectral_matrix *counts, sample_list samples,
                                 int64_t extra_size);

void term_table_fill(term_table *table, const spectral_matrix *counts, const sample *part);

/* Divides each row's counts by their length. */
void term_table_normalize(term_table *table);

#endif
