/* Hands a sheet's columns to the library, which decides what they are and reads their values. */
#ifndef CLI_INPUT_ENCODING_H
#define CLI_INPUT_ENCODING_H

#include "sheet.h"

/* The columns that were loaded as numbers, row by row. */
typedef struct number_block {
    double *values;
    int64_t width;
} number_block;

/* Loads the free columns: into one block those for which `as_numbers` is set, the rest as cells.
 * Irregular columns get their cells too. */
number_block sheet_load_block(sheet *s, const bool *as_numbers);

/* Replaces the roles by those that the model of the options needs. False if the file lacks one of
 * its columns and `columns_may_differ` is set. */
bool sheet_match_model(const sheet *s, spectral_role *roles);

/* Of loaded columns, with one role for each. `like` may be NULL. It lasts as long as the reading,
 * and may borrow the block. A cell that is no number is refused with `advice`. */
const spectral_encoding *sheet_encode(const sheet *s, const spectral_role *roles,
                                      const spectral_texts *like, int32_t flags,
                                      const char *advice);

/* After loading numbers: loads and converts the cells of a column that proved irregular. */
void column_finish_numbers(sheet *s, sheet_column *c, const char *advice);

#endif
