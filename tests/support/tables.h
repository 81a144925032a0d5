/* Tables for tests, from plain columns and as Arrow's structs. All results are freed after the
 * test. */
#ifndef TESTS_SUPPORT_TABLES_H
#define TESTS_SUPPORT_TABLES_H

#include "support/support.h"

#include <spectral/arrow.h>

spectral_table *new_table(int64_t rows);
void add_numbers(spectral_table *table, const char *name, const double *values);
void add_strings(spectral_table *table, const char *name, const char *const *values);
/* Columns of strings from "a,b;1,x;2,y", whose first row is the header. */
spectral_table *table_of(const char *text);

const spectral_encoding *encoded(const spectral_table *table, const spectral_texts *like,
                                 int32_t flags);
const spectral_texts *names_of(const spectral_encoding *encoding);
/* "a,b=x,b=y: 1 1 0; 2 0 1". */
const char *spelled(const spectral_encoding *encoding);

typedef struct arrow_column {
    struct ArrowSchema schema;
    struct ArrowArray array;
} arrow_column;

/* `valid` may be NULL, and `bytes` is NULL but for strings. */
arrow_column *arrow_array(const char *name, const char *format, int64_t length, const void *valid,
                          const void *values, const void *bytes);
/* With 32-bit offsets. NULL is a null. */
arrow_column *arrow_strings(const char *name, int64_t length, const char *const *strings);
/* The list ends in NULL. */
arrow_column *arrow_batch(arrow_column *const *columns);
spectral_table *table_of_batch(const arrow_column *batch);

#endif
