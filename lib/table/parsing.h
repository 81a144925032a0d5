/* Columns of strings as numbers or dates. Units, decimal marks and the order of day and month are
 * settled for a whole column at once, never cell by cell. */
#ifndef TABLE_PARSING_H
#define TABLE_PARSING_H

#include "table/levels.h"
#include "table/numeral.h"

/* Counts are of rows. */
typedef struct number_survey {
    int64_t numbers;
    int64_t words;      /* a number in another unit is a word */
    int64_t quantities; /* of either sort, those that have a fraction or a unit */
    cell unit;          /* that most of the numbers have */
    bool worded;        /* that unit is a word, and no currency or '%' */
    numeral *numerals;  /* one for each level */
    int64_t first_word; /* a level, or -1 */
    /* The first level with a point or a comma that allows just these marks, or -1. */
    int64_t first_with[EITHER_MARK + 1];
} number_survey;

spectral_status survey_numbers(pool *owner, const column_levels *levels, int64_t rows,
                               number_survey *out);

/* Whether a level is a number in the column's unit. */
bool survey_takes(const number_survey *survey, int64_t level_index);

/* A column of strings, and what is made of it. */
typedef struct column_parsing {
    const spectral_table *table;
    int64_t column;
    const column_levels *levels;
    const char *advice; /* for a cell that cannot be read */
    /* The decimal mark or the order of day and month: on entry 0, or the one to take where the
     * cells leave it open. On return the one that was needed, if any. */
    int form;
    double *values; /* the result: one for each level, NaN for a gap */
} column_parsing;

spectral_status parse_numbers(pool *owner, const number_survey *survey, column_parsing *job);

typedef enum date_finding { NO_DATES, DATES, DATES_IN_DOUBT } date_finding;

/* Whether all levels but the gaps are dates, and at least one is. */
spectral_status survey_dates(spectral_context *ctx, const column_levels *levels, date_finding *out);

spectral_status parse_dates(pool *owner, column_parsing *job);

#endif
