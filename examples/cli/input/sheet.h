/* Rows and columns, from delimited text or from an array.
 *
 * Opening a sheet reads its layout from a sample of rows. Readers then say which columns they want
 * as numbers and which as cells, and sheet_load() fills them all in one parallel pass. */
#ifndef CLI_INPUT_SHEET_H
#define CLI_INPUT_SHEET_H

#include "lexicon.h"
#include "npy.h"
#include "numeral.h"
#include "source.h"

enum { SAMPLE_ROWS = 200, SAMPLE_BYTES = 1 << 18 };

/* How much of a text one task takes. A small text starts no threads. */
static inline int64_t part_bytes(span text)
{
    return text.length < 1 << 20 ? 1 << 20 : 1 << 17;
}

static inline bool sample_has_room(int rows, int64_t bytes)
{
    return rows < SAMPLE_ROWS && (rows < 4 || bytes < SAMPLE_BYTES);
}

/* What some cells of a column hold. Gaps are counted as neither numbers nor words. */
typedef struct column_profile {
    int32_t filled, numbers, words;
    int32_t counts;    /* numbers that are whole and not negative */
    int32_t fractions; /* numbers that are written with a decimal mark */
    int32_t phrases;   /* words with blanks among them, or too long for a name */
} column_profile;

typedef struct sheet_column {
    double *numbers;  /* where to load it as numbers, with NaN for a gap; or NULL */
    int32_t *indices; /* or as numbers from 1, less 1, with -1 for anything else; or NULL */
    int64_t stride;
    cells cells;    /* where to load its cells, if `places` is not NULL */
    bool irregular; /* loading met a cell that is no plain number: see encoding.h */
    bool cells_loaded, numbers_loaded;

    span name;    /* its heading, or "column 3" */
    span key;     /* of its heading, once that was needed */
    bool unnamed; /* it has no heading */
    const char
        *treatment; /* for the summary; NULL while the column is free, and may be a feature */
    column_profile sample;
} sheet_column;

typedef struct sheet {
    reader *r;
    int64_t rows, width;
    int sampled; /* the rows that the columns' samples are of */
    sheet_column *columns;
    bool has_header;
    const npy_array *array; /* NULL for text, to which the next fields belong */

    span body;          /* the lines of the rows */
    const char *origin; /* the start of line `lines_above` + 1 */
    int64_t lines_above;
    char separator;     /* as in the file */
    char divider;       /* as in the body: CELL_BREAK once quotes are off */
    span header_line;   /* may come again where files were joined */
    bool numeric_start; /* rows start with a number, so a line that starts with '#' is a comment */
    bool fixed_layout;  /* by the format, so no flag can change it */
    bool keeps_empty_rows;
    int64_t empty_rows; /* of nothing but separators; in a single column, empty lines */
    unsigned readings;  /* which decimal marks the sample allows */
    struct sheet_part *parts;
    int64_t part_count;

    sheet_column *id, *truth, *label, *group, **kept;
    sheet_column *index; /* as pandas and R write it */
    sheet_column *names; /* the first that was left out for holding names or ids */
} sheet;

/* table.c, separator.c, quotes.c and header.c find the layout of text. */
sheet *sheet_from_text(reader *r, span text);
/* Rows of `width` numbers with blanks between them. */
sheet *sheet_from_numbers(reader *r, span body, int64_t lines_above, int64_t width);
sheet *sheet_from_array(reader *r, const npy_array *array);
void sheet_choose_separator(sheet *s);
void sheet_remove_quotes(sheet *s);
void sheet_find_header(sheet *s);
void sheet_make_columns(sheet *s, const span *headings);

/* Takes a cell off a line. After the last one, the line's length is -1. */
static inline span line_take_cell(span *line, char divider)
{
    if (divider == ' ') {
        span word = span_take_word(line);
        while (line->length && is_blank(*line->at))
            *line = span_after(*line, 1);
        line->length -= !line->length;
        return word;
    }
    const char *stop = span_find(*line, divider);
    span cell = stop ? span_between(line->at, stop) : *line;
    *line = span_after(*line, cell.length + 1);
    return span_trim(cell);
}

/* Counts a line's cells but for empty ones past the width, and stores `width` of them in `out`
 * unless that is NULL. */
int64_t sheet_split(const sheet *s, span line, span *out);
/* Whether a line has nothing but blanks and separators. */
bool sheet_line_is_empty(const sheet *s, span line);
/* The last line of a text that is not empty in that sense, or else its first. */
span sheet_last_filled_line(const sheet *s, span text);
/* Whether a line starts as comments do: '#' or '%', and then a blank or another of them. */
bool starts_like_comment(span line);
/* Takes the next row's line off a piece of the body; false at its end. */
bool sheet_take_row(const sheet *s, span *rest, span *line);
void profile_add(column_profile *profile, span cell);

static inline bool column_is_numeric(const sheet_column *c)
{
    return c->sample.numbers > c->sample.words;
}

/* rows.c */
void sheet_count_rows(sheet *s);
void column_want_cells(const sheet *s, sheet_column *c);
void column_want_numbers(const sheet *s, sheet_column *c);
void sheet_load(sheet *s);
int64_t sheet_line_at(const sheet *s, const char *place);
/* "line 7", or "row 6" of an array. */
const char *sheet_row_place(const sheet *s, int64_t row);
/* "line 7, column 2 ("age")". */
const char *sheet_place(const sheet *s, int64_t row, const sheet_column *c);

/* empty_rows.c */
/* A row without any value stays if `ids_are_positions`, or it would shift every later id. */
void sheet_settle_empty_rows(sheet *s, bool ids_are_positions);

/* columns.c */
/* The column that a flag names, now with this treatment; NULL if `name` is NULL. */
sheet_column *sheet_claim(sheet *s, const char *flag, const char *name, const char *treatment);
/* The columns of a list, with NULL after them. */
sheet_column **sheet_list(const sheet *s, const char *flag, const char *list);
/* The first free column whose heading is one of "a|b|c" by key_of_heading(), or NULL. */
sheet_column *sheet_find_free(const sheet *s, const char *headings);
sheet_column *sheet_first_free(const sheet *s);
int64_t sheet_free_count(const sheet *s);
span heading_key(const sheet *s, const sheet_column *c);
bool column_is_called(const sheet *s, const sheet_column *c, const char *headings);
/* Whether the options name a column, and whether one is named by this heading. */
bool options_name_columns(const input_options *options);
bool options_name_heading(const reader *r, span key);
/* Settles the ignored columns, an index, and the id, truth, label, group and kept columns. */
void sheet_claim_roles(sheet *s);
/* After loading: hands over those columns, and the summary. */
void sheet_deliver(sheet *s);

#endif
