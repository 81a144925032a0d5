/* A table's columns, in whatever form the host has them, and reading them by ranges of rows. */
#ifndef TABLE_TABLE_H
#define TABLE_TABLE_H

#include "table/cell.h"

#include <spectral/table.h>

typedef enum value_kind {
    VALUES_NUMBERS,
    VALUES_BOOLEANS,
    VALUES_DATES,
    VALUES_STRINGS,
    VALUES_OTHER /* of an Arrow type that cannot be used */
} value_kind;

typedef enum value_layout {
    LAYOUT_NONE, /* all null */
    LAYOUT_BITS,
    LAYOUT_SIGNED,
    LAYOUT_UNSIGNED,
    LAYOUT_FLOAT,
    LAYOUT_POINTERS, /* to strings that end in NUL */
    LAYOUT_OFFSETS,  /* where each string starts in `bytes` */
    LAYOUT_VIEWS,    /* Arrow's, of VIEW_BYTES each */
    LAYOUT_TEXTS     /* the starts of a spectral_texts */
} value_layout;

/* A view has a length, and then the string if it is short; or its prefix, buffer and offset. */
enum { VIEW_BYTES = 16, INLINE_BYTES = 12 };

/* Values that follow each other. Value i is at place offset + i of each array. */
typedef struct value_array {
    value_layout layout;
    int width;      /* of a value or an offset, in bytes */
    int64_t stride; /* in bytes */
    int64_t offset;
    const char *values;
    const char *bytes;
    const void *const *buffers; /* that views point into */
    const uint8_t *valid_bits;  /* either of these two may be NULL */
    const uint8_t *null_bytes;
} value_array;

/* Some rows of a column: one batch of a stream. */
typedef struct column_part {
    int64_t first_row;
    int64_t rows;
    value_array entries;
    value_array indices; /* into the entries, or -1; LAYOUT_NONE where row i is entry i */
} column_part;

typedef struct table_column {
    cell name; /* has a NUL after it */
    bool unnamed;
    bool plain; /* its one part is the caller's own array, and outlives the table */
    value_kind kind;
    /* Whole numbers are in units of 10^-scale: of 1, or for dates of a second. Dates that are
     * counted in days have the scale IN_DAYS. */
    int scale;
    const char *arrow_format; /* for VALUES_OTHER */
    spectral_role role;
    int32_t decimal_marks;
    column_part *parts;
    int64_t part_count;
} table_column;

enum { IN_DAYS = -1 };

struct spectral_table {
    handle handle;
    int64_t rows;
    int64_t count;
    int64_t capacity;
    table_column *columns;
    /* The batches of a stream. No handle holds a table, so spectral_table_free() releases them. */
    struct ArrowArray *batches;
    int64_t batch_count;
};

static inline bool role_is_left_out(spectral_role role)
{
    return role >= SPECTRAL_ROLE_IGNORED && role <= SPECTRAL_ROLE_LABEL;
}

/* Adds a column whose `part_count` parts are zeroed. `*out` is valid until the next is added. */
spectral_status table_append(spectral_context *ctx, spectral_table *table, const char *name,
                             int64_t part_count, table_column **out);

/* Refuses an index that is not null, and is outside `least` to `count` - 1. */
spectral_status table_check_indices(spectral_context *ctx, const spectral_table *table,
                                    int64_t column, const column_part *part, int64_t least,
                                    int64_t count);

/* Fails with SPECTRAL_ERR_DATA and `row 3, column 0 ("age"): CAUSE`, and takes the notes that
 * spectral_table_encode() promises. `other_row` is -1 if there is none. */
typedef struct cell_fault {
    const char *kind;
    int64_t row;
    int64_t other_row;
    const char *advice; /* or NULL */
} cell_fault;
__attribute__((format(printf, 5, 6))) spectral_status refuse_cell(spectral_context *ctx,
                                                                  const spectral_table *table,
                                                                  int64_t column, cell_fault fault,
                                                                  const char *format, ...);
/* For a column of VALUES_OTHER that a call needs. */
spectral_status refuse_arrow_type(spectral_context *ctx, const spectral_table *table,
                                  int64_t column);
#define BAD_VALUE(row) ((cell_fault){"value", row, -1, NULL})

/* values.c; tasks may call these. */
bool array_is_null(const value_array *array, int64_t index);
/* An index or an offset. One past INT64_MAX becomes that. */
int64_t array_integer(const value_array *array, int64_t index);

/* Writes row begin + i to out[i * stride]. A null is NaN, a date its days since 1970, and a boolean
 * 1 or 0. The column has no strings. */
void column_read_numbers(const table_column *column, int64_t begin, int64_t end, double *out,
                         int64_t stride);
/* The column has strings. */
void column_read_cells(const table_column *column, int64_t begin, int64_t end, cell *out);

/* Whether every value is a float. */
bool column_is_single_precision(const table_column *column);

#endif
