/* Tells the two ends of edges from two coordinates, where no heading says which they are. */
#include "kinds.h"

enum { MOST_PAIRS = 20000, LEAST_PAIRS = 10, LEAST_NEAR_TIES = 24 };

/* What two columns show. Names are numbered as they come. */
typedef struct pair_survey {
    int64_t rows;
    int64_t values, shared;   /* distinct values in either column, and in both */
    int64_t sampled, repeats; /* the first rows, and how many of them equal an earlier one */
    int64_t ties, near_ties;  /* rows whose values are equal, and differ by 1 or 2 */
    double largest;
} pair_survey;

/* NaN for a gap or a word among numbers. */
static double take_end(const sheet *s, span *line, lexicon *names)
{
    span cell = line->length < 0 ? span_of("") : line_take_cell(line, s->divider);
    if (names)
        return lexicon_add(s->r, names, key_of_name(s->r, cell));
    double value = NAN;
    if (numeral_plain(cell, '.', &value))
        return value;
    return numeral_form(cell) ? -1 : NAN;
}

/* Goes through all rows of numbers, since only they show a large graph to be one. False at a
 * number that can be no id. */
static bool survey_pairs(const sheet *s, int64_t first, lexicon *names, pair_survey *seen)
{
    enum { IN_FIRST = 1, IN_SECOND = 2 };
    /* Marks are indexed by the number modulo `size`: exact for dense ids, and a hash otherwise. */
    const int64_t size = 4 * s->rows + 65537;
    uint8_t *marks = reader_array(s->r, size, 1);
    lexicon distinct = {0};
    double *sample = reader_array(s->r, 2 * MIN(s->rows, MOST_PAIRS), sizeof *sample);
    span rest = s->body, line = rest;
    for (int64_t row = 0; row < (names ? MIN(s->rows, MOST_PAIRS) : s->rows); row++) {
        sheet_take_row(s, &rest, &line);
        for (int64_t j = 0; j < first && line.length >= 0; j++)
            line_take_cell(&line, s->divider);
        double a = s->array ? npy_at(s->array, row, first) : take_end(s, &line, names);
        double b = s->array ? npy_at(s->array, row, first + 1) : take_end(s, &line, names);
        if (a < 0 || b < 0 || a > floor(a) || b > floor(b))
            return false;
        if (!isfinite(a + b))
            continue;
        seen->rows++;
        marks[(int64_t)(a < (double)size ? a : fmod(a, (double)size))] |= IN_FIRST;
        marks[(int64_t)(b < (double)size ? b : fmod(b, (double)size))] |= IN_SECOND;
        seen->ties += a == b;
        seen->near_ties += a != b && fabs(a - b) <= 2;
        seen->largest = MAX(seen->largest, MAX(a, b));
        if (seen->sampled < MOST_PAIRS) {
            const char *pair = memcpy(sample + 2 * seen->sampled++, (double[]){a, b}, 2 * sizeof a);
            lexicon_add(s->r, &distinct, (span){pair, 2 * sizeof a});
        }
    }
    for (int64_t i = 0; i < size && (double)i <= seen->largest; i++) {
        seen->values += marks[i] > 0;
        seen->shared += marks[i] == (IN_FIRST | IN_SECOND);
    }
    seen->repeats = seen->sampled - distinct.count;
    reader_release(s->r, marks);
    return true;
}

/* Categories would come in the same few pairs again and again. */
static bool is_like_graph(const pair_survey *seen)
{
    return seen->rows >= LEAST_PAIRS && 4 * seen->shared >= seen->values &&
           2 * seen->repeats < seen->sampled;
}

/* Each test finds a pattern that vertex ids have and measurements lack. */
static bool numbers_are_ids(const pair_survey *seen)
{
    /* Two measurements are as often equal as they are 1 apart. */
    bool avoid_ties = seen->near_ties >= LEAST_NEAR_TIES && 50 * seen->ties < seen->near_ties;
    /* Vertices are numbered from 0 or 1 with few gaps, and most have several edges. Loops
     * are absent, or come more often than chance has them. */
    bool loops_by_design = seen->ties == 0 || seen->ties >= LEAST_NEAR_TIES + seen->near_ties / 2;
    bool count_up = loops_by_design && is_like_graph(seen) &&
                    100 * seen->repeats <= seen->sampled &&
                    seen->largest <= 1.125 * (double)seen->values && seen->rows > seen->values;
    return (avoid_ties && 2 * seen->repeats < seen->sampled) || count_up;
}

pair_verdict sheet_judge_pairs(const sheet *s)
{
    const sheet_column *a = sheet_first_free(s), *b = a + 1;
    int64_t count = sheet_free_count(s);
    if (count < 2 || count > 4 || b->treatment || s->id || s->truth || s->label || s->group ||
        column_is_called(s, a, "x|x0|x1"))
        return PAIRS_ARE_VALUES;
    bool numeric = column_is_numeric(a) && column_is_numeric(b);
    bool may_be_square = count > 2 && s->rows == count && !b[1].sample.fractions;
    if (numeric ? may_be_square : !a->sample.words || !b->sample.words)
        return PAIRS_ARE_VALUES;
    pair_survey seen = {0};
    if (!survey_pairs(s, a - s->columns, numeric ? NULL : &(lexicon){0}, &seen))
        return PAIRS_ARE_VALUES;
    /* The numbers under "start" and "end" avoid ties too; "u" and "v" describe nothing. */
    bool described = numeric && s->has_header && (a->name.length > 1 || b->name.length > 1);
    if (numeric ? numbers_are_ids(&seen) : is_like_graph(&seen))
        return described ? PAIRS_IN_DOUBT : PAIRS_ARE_EDGES;
    if (count == 4 && s->has_header)
        return PAIRS_ARE_VALUES;
    bool suspect = numeric ? is_like_graph(&seen) && !seen.ties && 2 * seen.rows >= 3 * seen.values
                           : seen.shared && count < 4;
    bool bare = !s->has_header && !(numeric && (a->sample.fractions || b->sample.fractions));
    bool in_doubt = suspect || (bare && (count < 4 || sheet_ends_in_times(s)));
    return in_doubt ? PAIRS_IN_DOUBT : PAIRS_ARE_VALUES;
}
