/* What a sample shows of each column of a dense table. */
#ifndef FEATURES_SURVEY_H
#define FEATURES_SURVEY_H

#include "data/matrix.h"

enum { SURVEY_ROWS = 512 };

typedef struct column_survey {
    int64_t count;     /* of the values that are not missing */
    int64_t levels;    /* of the distinct ones */
    double mode_share; /* the commonest value's part of them */
    /* These three are in units of the survey's `unit`. */
    double range;
    double step;        /* the median distance from one level to the next */
    double spread;      /* a deviation within the column's modes */
    bool is_category;   /* it has two values, or mostly one */
    bool has_structure; /* set by find_structure() */
} column_survey;

typedef struct table_survey {
    handle handle;
    const spectral_matrix *sample; /* distinct rows, so that copies pass for no pattern */
    int64_t rows;                  /* of the whole table */
    double unit;                   /* keeps differences in range */
    column_survey *columns;
    bool has_structure; /* some column has; set by find_structure() */
} table_survey;

spectral_status survey_table(spectral_context *ctx, const spectral_matrix *table,
                             table_survey **out);

/* A sampled value in the survey's unit, or NaN. */
static inline double surveyed_value(const table_survey *survey, int64_t row, int64_t column)
{
    return real_at(row_values(survey->sample, row), survey->sample->type, column) / survey->unit;
}

#endif
