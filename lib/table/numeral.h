/* Numbers as people write them: "12%", "€1.234,50", "(7)", "3 kg", "yes". */
#ifndef TABLE_NUMERAL_H
#define TABLE_NUMERAL_H

#include "table/cell.h"

#include <spectral/table.h>

enum { EITHER_MARK = SPECTRAL_CELL_POINT | SPECTRAL_CELL_COMMA };

#define YES_OR_NO "yes or no"

typedef struct numeral {
    cell digits;   /* with their marks and exponent */
    cell unit;     /* empty if there is none */
    uint8_t marks; /* the decimal marks with which the digits make sense; 0 if it is no number */
    bool marked;
    bool negative;
    bool worded; /* the unit is a word: this is a number only where its column agrees */
} numeral;

numeral numeral_read(cell text);

/* Rounded correctly, and infinite if it is too large. `mark` is one of its marks. */
double numeral_value(const numeral *number, int mark);

/* Whether its digits are all 0, with no mark. */
bool numeral_is_zero(const numeral *number);

#endif
