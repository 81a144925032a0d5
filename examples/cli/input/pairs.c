/* Tells the two ends of edges from two coordinates, where no heading says which they are. */
#include "kinds.h"

enum { MOST_PAIRS = 20000, LEAST_PAIRS = 10, LEAST_NEAR_TIES = 24, LEAST_SPARSE_IDS = 100 };

/* What two columns show. */
typedef struct pair_survey {
    int64_t rows;
    int64_t firsts, seconds, shared; /* distinct values of each column, and of both */
    int64_t sampled, distinct;       /* rows of a sample, and how many of them differ */

    /* Of numbers only: */
    int64_t mirrored;        /* distinct rows (a, b) of the sample that also come as (b, a), */
    int64_t nearly_mirrored; /* and as (b + 1, a - 1) */
    int64_t ties;            /* rows with one value twice */
    int64_t near_ties;       /* rows whose values differ by 1 or 2 */
    int64_t shared_if_next;  /* as `shared`, were the second column's numbers 1 greater */
    uint64_t divisor;        /* of all differences */
    uint64_t largest;
} pair_survey;

static int64_t count_values(const pair_survey *seen)
{
    return seen->firsts + seen->seconds - seen->shared;
}

/* Categories would come in the same few pairs again and again. */
static bool is_like_graph(const pair_survey *seen)
{
    return seen->rows >= LEAST_PAIRS && 4 * seen->shared >= count_values(seen) &&
           2 * seen->distinct > seen->sampled;
}

static pair_verdict judge_names(const sheet *s, int64_t first)
{
    const reader *r = s->r;
    pair_survey seen = {0};
    lexicon firsts = {0}, seconds = {0}, rows = {0};
    span *row = reader_array(r, s->width, sizeof *row), rest = s->body, line;
    for (; seen.rows < MOST_PAIRS && sheet_take_row(s, &rest, &line); seen.rows++) {
        if (sheet_split(s, line, row) < first + 2)
            break;
        lexicon_add(r, &firsts, key_of_name(r, row[first]));
        lexicon_add(r, &seconds, key_of_name(r, row[first + 1]));
        lexicon_add(r, &rows, span_between(row[first].at, span_end(row[first + 1])));
    }
    for (int64_t k = 0; k < seconds.count; k++)
        seen.shared += lexicon_find(&firsts, seconds.names[k]) >= 0;
    seen.firsts = firsts.count;
    seen.seconds = seconds.count;
    seen.sampled = seen.rows;
    seen.distinct = rows.count;
    if (is_like_graph(&seen))
        return PAIRS_ARE_EDGES;
    return seen.shared || !s->has_header ? PAIRS_IN_DOUBT : PAIRS_ARE_VALUES;
}

/* Ordered, so that the greater of two cells' readings is their row's. */
typedef enum end_reading { END_WHOLE, END_NO_NUMBER, END_MEASURED } end_reading;

/* Ids past 2⁶⁴ wrap around. */
static end_reading read_end(span cell, uint64_t *id)
{
    *id = 0;
    if (cell.length && numeral_scan_digits(cell.at, cell.at, id) == span_end(cell))
        return END_WHOLE;
    int64_t count = numeral_count_as_real(cell);
    *id = (uint64_t)count;
    if (count >= 0)
        return END_WHOLE;
    numeral number;
    return numeral_recognize(cell, &number) ? END_MEASURED : END_NO_NUMBER;
}

static end_reading take_pair(const sheet *s, int64_t row, int64_t first, span *rest,
                             uint64_t pair[2])
{
    if (s->array) {
        double a = npy_at(s->array, row, first), b = npy_at(s->array, row, first + 1);
        if (s->array->kind == 'f' || MIN(a, b) < 0 || MAX(a, b) > INT32_MAX)
            return END_MEASURED;
        pair[0] = (uint64_t)a;
        pair[1] = (uint64_t)b;
        return END_WHOLE;
    }
    span line = span_of(""), ends[2] = {line, line};
    sheet_take_row(s, rest, &line);
    for (int64_t j = 0; j < first + 2 && line.length >= 0; j++)
        ends[j > first] = line_take_cell(&line, s->divider);
    end_reading a = read_end(ends[0], &pair[0]), b = read_end(ends[1], &pair[1]);
    return MAX(a, b);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static span pair_bytes(const uint64_t pair[2])
{
    return (span){(const char *)pair, 2 * sizeof *pair};
}

static void compare_sampled_rows(const reader *r, const uint64_t *pairs, pair_survey *seen)
{
    lexicon rows = {0};
    for (int64_t i = 0; i < seen->sampled; i++)
        lexicon_add(r, &rows, pair_bytes(pairs + 2 * i));
    seen->distinct = rows.count;
    for (int64_t k = 0; k < rows.count; k++) {
        const uint64_t *pair = (const void *)rows.names[k].at;
        uint64_t image[] = {pair[1], pair[0]}, beside[] = {pair[1] + 1, pair[0] - 1};
        if (pair[0] == pair[1] || pair[0] == beside[0])
            continue;
        seen->mirrored += lexicon_find(&rows, pair_bytes(image)) >= 0;
        seen->nearly_mirrored += lexicon_find(&rows, pair_bytes(beside)) >= 0;
    }
    lexicon_release(r, &rows);
}

/* Goes through all rows, since only they show a large graph to be one. False at a number that can
 * be no id. */
static bool survey_numbers(const sheet *s, int64_t first, pair_survey *seen)
{
    enum { IN_FIRST = 1, IN_SECOND = 2 };
    /* Numbers have a mark each if they are dense, and seldom share one otherwise. */
    const uint64_t size = 10 * (uint64_t)s->rows + 65537,
                   stride = (uint64_t)s->rows / MOST_PAIRS | 1;
    uint8_t *marks = reader_array(s->r, (int64_t)size + 1, 1);
    uint64_t *pairs = reader_array(s->r, 4 * MIN(s->rows, MOST_PAIRS), sizeof *pairs), pair[2];
    span rest = s->body;
    for (int64_t row = 0; row < s->rows; row++) {
        end_reading found = take_pair(s, row, first, &rest, pair);
        if (found == END_MEASURED)
            return false;
        if (found == END_NO_NUMBER)
            continue;
        seen->rows++;
        uint64_t step = MAX(pair[0], pair[1]) - MIN(pair[0], pair[1]);
        marks[pair[0] % size] |= IN_FIRST;
        marks[pair[1] % size] |= IN_SECOND;
        seen->ties += step == 0;
        seen->near_ties += step == 1 || step == 2;
        seen->divisor = seen->divisor == 1 ? 1 : common_divisor(step, seen->divisor);
        seen->largest = MAX(seen->largest, MAX(pair[0], pair[1]));
        /* A choice by the sum takes a row together with its repeats and images. */
        if ((pair[0] + pair[1]) % stride == 0 && seen->sampled < 2 * MOST_PAIRS)
            memcpy(pairs + 2 * seen->sampled++, pair, sizeof pair);
    }
    for (uint64_t i = 0; i <= MIN(seen->largest, size - 1); i++) {
        seen->firsts += marks[i] & IN_FIRST;
        seen->seconds += marks[i] >= IN_SECOND;
        seen->shared += marks[i] > IN_SECOND;
        seen->shared_if_next += marks[i] >= IN_SECOND && marks[i + 1] & IN_FIRST;
    }
    compare_sampled_rows(s->r, pairs, seen);
    reader_release(s->r, marks);
    reader_release(s->r, pairs);
    return true;
}

/* Each sign is something that vertices do and measurements do not. */
static bool numbers_are_ids(const pair_survey *seen)
{
    int64_t values = count_values(seen), repeats = seen->sampled - seen->distinct;
    /* Two measurements are as often equal as they are 1 apart. */
    bool shun_ties = seen->near_ties >= LEAST_NEAR_TIES && 50 * seen->ties < seen->near_ties;
    /* A measurement is hardly likelier to come again than its neighbour. */
    bool recur_exactly = seen->ties == 0 && seen->shared >= LEAST_SPARSE_IDS &&
                         5 * seen->shared >= seen->seconds &&
                         seen->shared > 3 * seen->shared_if_next;
    /* Nor is a point's mirror image likelier than a place beside it, or than a repeat. */
    bool go_both_ways =
        seen->mirrored >= LEAST_NEAR_TIES + 3 * MAX(seen->nearly_mirrored, 2 * repeats) &&
        20 * seen->mirrored >= seen->distinct;
    /* Vertices are numbered from 0 or 1 with few gaps, and most have several edges. Loops
     * are absent, or come more often than chance has them. */
    bool loops_by_design = seen->ties == 0 || seen->ties >= LEAST_NEAR_TIES + seen->near_ties / 2;
    bool count_up = loops_by_design && is_like_graph(seen) && 100 * repeats <= seen->sampled &&
                    seen->largest <= (uint64_t)(values + values / 8) &&
                    seen->rows > MAX(seen->firsts, seen->seconds) && seen->rows >= values;
    return (shun_ties && seen->distinct > repeats) ||
           (seen->divisor == 1 && (recur_exactly || go_both_ways || count_up));
}

static pair_verdict judge_numbers(const sheet *s, const sheet_column *a, const sheet_column *b)
{
    pair_survey seen = {0};
    bool plain = !a->sample.fractions && !b->sample.fractions;
    if (!survey_numbers(s, a - s->columns, &seen))
        return PAIRS_ARE_VALUES;
    /* The numbers under "start" and "end" shun ties too; "u" and "v" describe nothing. */
    bool described = s->has_header && (a->name.length > 1 || b->name.length > 1);
    if (numbers_are_ids(&seen))
        return described ? PAIRS_IN_DOUBT : PAIRS_ARE_EDGES;
    /* As a graph it would be dust, in which most vertices have one edge and most ids no vertex. */
    if (seen.rows >= LEAST_SPARSE_IDS && 2 * count_values(&seen) > 3 * seen.rows &&
        seen.largest > 4 * (uint64_t)seen.rows && seen.largest <= INT32_MAX)
        return PAIRS_ARE_VALUES;
    bool suspect =
        is_like_graph(&seen) && seen.ties == 0 && 2 * seen.rows >= 3 * count_values(&seen);
    return suspect || (plain && !s->has_header) ? PAIRS_IN_DOUBT : PAIRS_ARE_VALUES;
}

pair_verdict sheet_judge_pairs(const sheet *s)
{
    const sheet_column *a = sheet_first_free(s), *b = a + 1;
    int64_t count = sheet_free_count(s);
    if (count < 2 || count > 3 || b->fate || s->id || s->truth || s->label || s->group ||
        column_is_called(s, a, "x|x0|x1"))
        return PAIRS_ARE_VALUES;
    if (!column_is_numeric(a) || !column_is_numeric(b))
        return a->sample.words && b->sample.words ? judge_names(s, a - s->columns)
                                                  : PAIRS_ARE_VALUES;
    bool may_be_square = count == 3 && s->rows == 3 && b[1].sample.counts == b[1].sample.numbers;
    return may_be_square ? PAIRS_ARE_VALUES : judge_numbers(s, a, b);
}
