/* Numbers as programs and people write them. Each is rounded correctly, whatever the locale. */
#ifndef CLI_INPUT_NUMERAL_H
#define CLI_INPUT_NUMERAL_H

#include <stddef.h>

#include "span.h"

enum { NO_DECIMAL_MARK = 256 };

/* Reads digits with an optional sign, decimal mark and exponent, and returns where they end; NULL
 * if there are none, or the number is too large. Something other than a digit must follow. */
const char *numeral_scan(const char *at, int decimal, double *value);

/* Whether the whole cell is such a number. */
static inline bool numeral_plain(span cell, int decimal, double *value)
{
    return cell.length && numeral_scan(cell.at, decimal, value) == span_end(cell);
}

/* A whole number from 0 to 2⁵³ with nothing but digits; otherwise -1. */
int64_t numeral_count(span cell);

/* Empty, "NA", "#N/A" and the like: no value, in a column of any kind. */
bool cell_is_missing(span cell);
/* Also "?", "-", "none", "#DIV/0!" and the like: no value, among numbers. */
bool cell_is_gap(span cell);

enum { READS_WITH_POINT = 1, READS_WITH_COMMA = 2, READS_EITHER_WAY = 3 };

/* A number in any dress: "12%", "€1.234,50", "(7)", "3 kg", "yes". */
typedef struct numeral {
    span digits;       /* with their marks and exponent */
    span unit;         /* empty if there is none */
    unsigned readings; /* the decimal marks with which the digits make sense */
    bool negative;
    bool worded; /* the unit is a word: this is a number only where its column agrees */
} numeral;

bool numeral_recognize(span cell, numeral *out);

static inline bool numeral_has_mark(const numeral *number)
{
    return span_find(number->digits, '.') || span_find(number->digits, ',');
}

/* Infinite if it is too large. `mark` is one of its readings. */
double numeral_value(const numeral *number, unsigned mark);

#endif
