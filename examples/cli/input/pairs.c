/* Tells the two ends of edges from two coordinates, where no heading says which they are. */
#include <stdio.h>

#include "kinds.h"

enum { MOST_PAIRS = 20000, LEAST_PAIRS = 10, LEAST_NEAR_TIES = 24, LEAST_SPARSE_IDS = 100 };

/* What the first rows of two columns show. */
typedef struct pair_survey {
    int64_t rows, distinct_rows;
    int64_t values;         /* distinct, over both columns */
    int64_t shared;         /* distinct values of the second column that the first has too */
    int64_t seconds;        /* distinct values of the second column */
    int64_t ties;           /* rows with one value twice */
    int64_t near_ties;      /* rows of numbers that differ by 1 or 2 */
    int64_t shared_if_next; /* as `shared`, were the second column's numbers 1 greater */
    int64_t divisor;        /* of all differences */
} pair_survey;

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool is_no_count(span cell)
{
    numeral number;
    return numeral_count(cell) < 0 && numeral_recognize(cell, &number);
}

/* Empty if the columns are numeric, but not whole. */
static pair_survey survey_pairs(const sheet *s, int64_t first, bool numeric)
{
    const reader *r = s->r;
    pair_survey seen = {0};
    lexicon firsts = {0}, seconds = {0}, rows = {0};
    span *row = reader_array(r, s->width, sizeof *row), rest = s->body, line;
    for (; seen.rows < MOST_PAIRS && sheet_take_row(s, &rest, &line); seen.rows++) {
        if (sheet_split(s, line, row) < first + 2)
            break;
        span a = key_of_name(r, row[first]), b = key_of_name(r, row[first + 1]);
        if (numeric && (is_no_count(a) || is_no_count(b)))
            return (pair_survey){0};
        lexicon_add(r, &firsts, a);
        lexicon_add(r, &seconds, b);
        lexicon_add(r, &rows, span_between(row[first].at, span_end(row[first + 1])));
        int64_t step = imaxabs(numeral_count(a) - numeral_count(b));
        seen.ties += span_equal(a, b);
        seen.near_ties += step == 1 || step == 2;
        seen.divisor = common_divisor(step, seen.divisor);
    }
    for (int64_t k = 0; k < seconds.count; k++) {
        char next[INPUT_ID_SIZE];
        (void)snprintf(next, sizeof next, "%" PRId64, numeral_count(seconds.names[k]) + 1);
        seen.shared += lexicon_find(&firsts, seconds.names[k]) >= 0;
        seen.shared_if_next += lexicon_find(&firsts, span_of(next)) >= 0;
    }
    seen.distinct_rows = rows.count;
    seen.seconds = seconds.count;
    seen.values = firsts.count + seconds.count - seen.shared;
    return seen;
}

/* Two measurements are as often equal as they are 1 apart, and a value is hardly likelier to come
 * again than its neighbour. Neither holds for the numbers of vertices. */
static bool numbers_are_ids(const pair_survey *seen)
{
    bool shun_ties = seen->near_ties >= LEAST_NEAR_TIES && 50 * seen->ties < seen->near_ties;
    bool recur_exactly = seen->ties == 0 && seen->divisor == 1 &&
                         seen->shared >= LEAST_SPARSE_IDS && 5 * seen->shared >= seen->seconds &&
                         seen->shared > 3 * seen->shared_if_next;
    return recur_exactly || (shun_ties && 2 * seen->distinct_rows > seen->rows);
}

pair_verdict sheet_judge_pairs(const sheet *s)
{
    const sheet_column *a = sheet_first_free(s), *b = a + 1;
    int64_t count = sheet_free_count(s);
    if (count < 2 || count > 3 || b->fate || s->id || s->truth || s->label || s->group ||
        column_is_called(s, a, "x|x0|x1"))
        return PAIRS_ARE_VALUES;
    bool may_be_square = count == 3 && s->rows == 3 && b[1].sample.counts == b[1].sample.numbers;
    bool numeric = column_is_numeric(a) && column_is_numeric(b);
    bool plain = !numeric ||
                 (a->sample.counts == a->sample.numbers && b->sample.counts == b->sample.numbers);
    if (numeric ? may_be_square : !a->sample.words || !b->sample.words)
        return PAIRS_ARE_VALUES;
    if (s->array)
        return plain ? PAIRS_IN_DOUBT : PAIRS_ARE_VALUES;

    pair_survey seen = survey_pairs(s, a - s->columns, numeric);
    /* Categories would come in the same few pairs again and again. */
    bool like_graph = seen.rows >= LEAST_PAIRS && 4 * seen.shared >= seen.values &&
                      2 * seen.distinct_rows > seen.rows;
    /* The numbers under "start" and "end" shun ties too; "u" and "v" describe nothing. */
    bool described = s->has_header && (a->name.length > 1 || b->name.length > 1);
    if (numeric ? numbers_are_ids(&seen) : like_graph)
        return numeric && described ? PAIRS_IN_DOUBT : PAIRS_ARE_EDGES;
    bool suspect = numeric ? like_graph && seen.ties == 0 && 2 * seen.rows >= 3 * seen.values
                           : seen.shared > 0;
    return suspect || (plain && !s->has_header) ? PAIRS_IN_DOUBT : PAIRS_ARE_VALUES;
}
