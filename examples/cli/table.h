/* Tables of results, for CSV, TSV and .npy files and for reports. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "command.h"

/* Set one of the sources, or none for 0, 1, 2, ... Arrays are borrowed until the table is written
 * or reported. */
typedef struct table_column {
    const char *name;
    const int32_t *int32s;
    const int64_t *int64s;
    const uint8_t *switches; /* 0 or 1 */
    const double *reals;     /* NaN is an empty cell */
    const char *const *strings;
    /* Row i has text i or, if `int32s` is set too, text int32s[i]: none for -1. */
    const spectral_texts *texts;
    const input *ids;

    int64_t stride; /* between two rows' numbers; 0 means 1 */
    bool is_share;  /* the reals are from 0 to 1, and a text file gives three decimals */
    bool in_npy;    /* a .npy file holds these columns alone, and codes in place of texts */
} table_column;

/* Starts as {.rows = n}. */
typedef struct table {
    int64_t rows;
    int64_t count;
    table_column *columns;
} table;

void table_add(table *results, table_column column);
/* Adds the columns of --keep. */
void table_add_kept(table *results, const input *in);
/* Adds a matrix's columns as prefix1, prefix2, ..., all `in_npy`. */
void table_add_matrix(command *cmd, table *results, const char *prefix,
                      const spectral_matrix *matrix);

/* Writes .npy or TSV if the path ends so, and otherwise CSV. NULL is standard output. */
void write_table(command *cmd, const char *path, const table *results);

/* A cell's text, or NULL if it holds a number; and that number. */
const char *cell_text(const table_column *column, int64_t row, int64_t *length);
double cell_number(const table_column *column, int64_t row);

#endif
