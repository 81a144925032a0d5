/* The first lines of a table, and what they show about each other. */
#ifndef CLI_INPUT_TOP_H
#define CLI_INPUT_TOP_H

#include "sheet.h"

typedef struct top_line {
    span text;
    span *cells;
    int64_t count, filled;
    bool after_empty_line;
    span comment; /* the comment just above it */
} top_line;

typedef struct top {
    sheet *s;
    top_line lines[SAMPLE_ROWS];
    int count;

    column_profile *profiles; /* of the later lines, which are data */
    bool has_numbers;
    bool complete; /* the file has no more lines */
} top;

/* How a line's cells compare with the columns below them. */
typedef struct evidence {
    int64_t words, numbers; /* over columns of numbers */
    int64_t known, named;   /* usual headings, and those that the options name */
    bool counting;          /* the numbers go up by one, and have no decimal mark */
    int64_t first_number;
} evidence;

void top_read(top *t);
top_line top_split(const sheet *s, span text);
bool top_is_numeric(const top *t, int64_t j);
evidence top_weigh(const top *t, const span *row);
/* Whether a cell comes again below its line: in its column, or across the two ends of an edge. */
bool top_recurs(const top *t, int index, int64_t j);
bool top_any_recurs(const top *t, int index);
/* Whether the lines from this one on start with cells that are filled and distinct. */
bool top_first_cells_differ(const top *t, int from);
/* Whether each row joins two things: vertices, or a user and an item. */
bool sheet_lists_links(const sheet *s);

#endif
