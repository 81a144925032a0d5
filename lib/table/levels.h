/* The distinct values of a column. All work on strings is done once for each of these. */
#ifndef TABLE_LEVELS_H
#define TABLE_LEVELS_H

#include "table/table.h"

typedef struct level {
    cell text; /* trimmed UTF-8, so two levels may have the same */
    int32_t first_row;
    int32_t rows;
} level;

typedef struct column_levels {
    int64_t count;
    level *items;   /* by first appearance */
    int32_t *codes; /* each row's level, or -1 for a null; NULL until they are found */
} column_levels;

/* Numbers, booleans and dates have no text until levels_spell(). */
spectral_status levels_find(pool *owner, const spectral_table *table, int64_t column,
                            column_levels *out);
/* Writes each as a file would: "2", "0.1", "true", "2024-02-29". */
spectral_status levels_spell(pool *owner, const table_column *column, column_levels *levels);

/* Numbers a column's values by first appearance, and lists them as text. A gap gets -1. */
spectral_status column_labels(spectral_context *ctx, const spectral_table *table, int64_t column,
                              int32_t *labels, spectral_texts **names);

/* A copy of a column of strings, in which a null is empty. */
spectral_status column_texts(spectral_context *ctx, const spectral_table *table, int64_t column,
                             spectral_texts **out);

#endif
