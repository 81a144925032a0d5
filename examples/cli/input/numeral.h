/* Numbers as programs and people write them. Each is rounded correctly, whatever the locale. */
#ifndef CLI_INPUT_NUMERAL_H
#define CLI_INPUT_NUMERAL_H

#include <stddef.h>

#include <spectral/table.h>

#include "span.h"

enum { NO_DECIMAL_MARK = 256 };

/* Reads digits with an optional sign, decimal mark and exponent, and returns where they end; NULL
 * if there are none, or the number is too large. Something other than a digit must follow. It is
 * faster where the text, which is readable up to `end`, goes on for some bytes. */
const char *numeral_scan(const char *at, const char *end, int decimal, double *value);
/* The same for nothing but digits, if any. It appends them to `*whole`, which may wrap around. */
static inline const char *numeral_scan_digits(const char *at, const char *end, uint64_t *whole)
{
    static const uint32_t scales[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    const uint64_t ones = 0x0101010101010101;
    uint64_t sum = *whole, word;
    while (end - at >= 8) { /* eight at once, with no branch on their count */
        memcpy(&word, at, sizeof word);
        word = le64toh(word) ^ '0' * ones;
        uint64_t others = (word | (word + 0x76 * ones)) & 0x80 * ones;
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        word = word << (32 - 4 * count) << (32 - 4 * count);
        word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
        word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
        sum = sum * scales[count] + (word * ((uint64_t)10000 << 32 | 1) >> 32);
        if (others) {
            *whole = sum;
            return at + count;
        }
        at += 8;
    }
    for (; is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *whole = sum;
    return at;
}

/* Whether the whole cell is such a number. */
static inline bool numeral_plain(span cell, int decimal, double *value)
{
    return cell.length && numeral_scan(cell.at, span_end(cell), decimal, value) == span_end(cell);
}

/* A whole number of up to 15 digits and nothing else; otherwise -1. */
int64_t numeral_count(span cell);

/* The same as "12.0", NumPy's "1.200e+01" or R's "1e+05"; otherwise -1. "1e5" may be a code. */
int64_t numeral_count_as_real(span cell);

/* Empty, "NA", "#N/A" and the like: no value, in a column of any kind. */
static inline bool cell_is_missing(span cell)
{
    return spectral_cell_gap(cell.at, cell.length) == 2;
}

/* Also "?", "-", "none", "#DIV/0!" and the like: no value, among numbers. */
static inline bool cell_is_gap(span cell)
{
    return spectral_cell_gap(cell.at, cell.length) != 0;
}

enum {
    READS_WITH_POINT = SPECTRAL_CELL_POINT,
    READS_WITH_COMMA = SPECTRAL_CELL_COMMA,
    READS_EITHER_WAY = READS_WITH_POINT | READS_WITH_COMMA
};

/* The SPECTRAL_CELL_ bits of a number in any form, such as "12%" or "yes"; otherwise 0. */
static inline unsigned numeral_form(span cell)
{
    return (unsigned)spectral_cell_number(cell.at, cell.length);
}

#endif
