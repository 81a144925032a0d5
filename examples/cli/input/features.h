/* How the columns of a sheet become those of a matrix. */
#ifndef CLI_INPUT_FEATURES_H
#define CLI_INPUT_FEATURES_H

#include "kinds.h"

enum { MOST_CATEGORIES = 50 };

/* One column of the matrix. */
typedef struct feature {
    sheet_column *column;
    const int32_t *codes; /* NULL for numbers; otherwise each row's category, */
    int32_t category;     /* and the one that this feature marks with a 1 */
    span value;           /* the name of that category */
} feature;

typedef struct feature_list {
    feature *items;
    int64_t count;
    double *block; /* the columns that were loaded as numbers, row by row */
    int64_t block_width;
} feature_list;

void features_add(const reader *r, feature_list *list, feature item);
/* Loads the free columns: into one block those for which `as_numbers` is set, the rest as cells.
 * Irregular columns get their cells too. */
void features_load(sheet *s, feature_list *list, const bool *as_numbers);
/* Numbers the categories of a column whose cells are loaded; a gap is -1. */
int32_t *column_categories(const sheet *s, const sheet_column *c, lexicon *found);

/* Decides what each free column is. */
feature_list choose_features(sheet *s);
/* Finds the columns that options->features names. Empty if the file lacks one, and may. */
feature_list match_features(sheet *s);

/* answers.c */
/* Makes numbers of a column's categories, if all are answers such as "Strongly agree". */
bool column_read_scale(sheet *s, sheet_column *c, const lexicon *found, const int32_t *codes);
/* Takes totals, ages and the like off a list of questions, unless their column is `wanted`. */
void features_keep_questions(const sheet *s, feature_list *list, const bool *wanted);

#endif
