/* A cluster's highlights: its distinctive columns or terms, in words and in the data's own
 * units. */
#ifndef CLI_VERBS_HIGHLIGHTS_H
#define CLI_VERBS_HIGHLIGHTS_H

#include "verbs/dataset.h"

/* A profile lists at least so many columns, since some will only repeat others. */
enum { HIGHLIGHT_CANDIDATES = 40 };

typedef struct highlight {
    int64_t column;
    const char *name; /* "income", "plan is basic" */
    bool is_share;    /* the column holds only 0 and 1 */
    bool has_scale;   /* its values can be drawn as bars from 0 */
    double own, overall;
    const char *own_text;
    const char *overall_text; /* NULL for a component of free text, whose values mean nothing */
} highlight;

/* Writes up to `most` highlights of a cluster of points, the strongest first, and returns how
 * many. */
int64_t find_highlights(const input *in, const spectral_profile *profile, int64_t cluster,
                        int64_t most, highlight *highlights);

/* "income 72,000 against 52,000 overall; plan is basic for 91%, against 40%", or a list of terms.
 * It is empty if nothing distinguishes the cluster. */
const char *highlights_in_words(const input *in, const spectral_profile *profile, int64_t cluster,
                                int64_t most);

/* A row's value in a highlight's column: "income 71,500". NULL if there is nothing to say. */
const char *value_in_words(const input *in, int64_t row, const highlight *of);

#endif
