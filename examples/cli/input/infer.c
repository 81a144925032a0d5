/* What a file holds, where --as does not say. */
#include "headings.h"
#include "kinds.h"

enum { ROWS_COMPARED = 32 };
/* A distance from dot products in float32 errs by the root of their rounding error. */
#define DIAGONAL_NOISE 1e-2

static bool holds_phrases(const sheet_column *c)
{
    return 2 * c->sample.phrases > c->sample.words + c->sample.numbers;
}

sheet_column *sheet_text_column(const sheet *s)
{
    sheet_column *named = sheet_find_free(s, "text");
    if (!named)
        named = sheet_find_free(s, TEXT_HEADINGS);
    if (named)
        return named;
    if (sheet_free_count(s) == 1)
        return sheet_first_free(s);
    sheet_column *worded = NULL, *phrased = NULL;
    int64_t worded_count = 0, phrased_count = 0;
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++) {
        if (c->treatment || column_is_numeric(c) || !c->sample.words ||
            column_is_called(s, c, LABEL_HEADINGS "|" ID_HEADINGS))
            continue;
        worded = c;
        worded_count++;
        phrased = holds_phrases(c) ? c : phrased;
        phrased_count += holds_phrases(c);
    }
    return worded_count == 1 ? worded : phrased_count == 1 ? phrased : NULL;
}

static bool looks_like_text(const sheet *s)
{
    const sheet_column *text = sheet_text_column(s);
    if (!text || column_is_numeric(text))
        return false;
    int64_t numeric = 0;
    for (const sheet_column *c = s->columns; c < s->columns + s->width; c++)
        numeric += !c->treatment && column_is_numeric(c) &&
                   !column_is_called(s, c, LABEL_HEADINGS "|" ID_HEADINGS);
    bool named = column_is_called(s, text, TEXT_HEADINGS);
    return column_is_called(s, text, "text") || s->width == 1 ||
           (numeric <= 1 && (named || holds_phrases(text)));
}

bool sheet_names_ends(const sheet *s)
{
    return sheet_free_count(s) <= 8 && sheet_find_free(s, SOURCE_HEADINGS) &&
           sheet_find_free(s, TARGET_HEADINGS);
}

input_kind sheet_infer_kind(const sheet *s)
{
    if (!sheet_free_count(s))
        reader_refuse(s->r, "no column is left to work on");
    if (sheet_names_ends(s))
        return INPUT_EDGES;
    if (sheet_find_free(s, USER_HEADINGS) && sheet_find_free(s, ITEM_HEADINGS) &&
        sheet_find_free(s, RATING_HEADINGS) && s->width <= 4)
        reader_refuse(s->r, "it holds ratings, which `spectral complete` takes; to read it "
                            "otherwise, add --as points or --as edges");
    if (looks_like_text(s))
        return INPUT_TEXT;
    pair_verdict pairs = sheet_judge_pairs(s);
    if (pairs == PAIRS_IN_DOUBT)
        reader_refuse(s->r, "its first two columns could be the ends of edges, or describe points; "
                            "say which with --as edges or --as points");
    return pairs == PAIRS_ARE_EDGES ? INPUT_EDGES : INPUT_AUTO;
}

/* What an even sample of a square matrix's rows and columns holds. */
typedef struct square_survey {
    double least, greatest; /* the latter in absolute value */
    bool zero_diagonal;
    int64_t entries, zeros, ones; /* off the diagonal */
} square_survey;

static square_survey survey_square(const spectral_matrix *matrix, int64_t n)
{
    square_survey seen = {0};
    double diagonal = 0;
    for (int64_t i = 0; i < n; i += 1 + n / ROWS_COMPARED)
        for (int64_t j = 0; j < n; j += 1 + n / ROWS_COMPARED) {
            double value = spectral_matrix_at(matrix, i, j);
            seen.least = fmin(seen.least, value);
            seen.greatest = fmax(seen.greatest, fabs(value));
            diagonal = i == j ? fmax(diagonal, fabs(value)) : diagonal;
            seen.entries += i != j;
            seen.zeros += i != j && value == 0;
            seen.ones += i != j && value == 1;
        }
    seen.zero_diagonal = diagonal <= DIAGONAL_NOISE * seen.greatest;
    return seen;
}

/* Compares some whole rows with their columns; the library checks the rest. */
static bool looks_symmetric(const spectral_matrix *matrix, int64_t n, double scale)
{
    for (int64_t i = 0; i < n; i += 1 + n / ROWS_COMPARED)
        for (int64_t j = 0; j < n; j++) {
            double a = spectral_matrix_at(matrix, i, j), b = spectral_matrix_at(matrix, j, i);
            if (!(fabs(a - b) <= 1e-5 * fmax(scale, fabs(a))))
                return false;
        }
    return true;
}

void settle_matrix_kind(const reader *r)
{
    input *in = r->in;
    int64_t n = in->rows, columns = spectral_matrix_columns(in->matrix);
    if (in->kind == INPUT_MATRIX && n != columns)
        reader_refuse(r,
                      "a matrix of similarities or distances is square, but this has %s of %s; "
                      "--as points reads each row as a point, and --as edges as an edge",
                      reader_count(r, n, "row"), reader_count(r, columns, "number"));
    if (r->options->kind != INPUT_AUTO || n != columns || n < 2) {
        in->kind = in->kind == INPUT_AUTO ? INPUT_POINTS : in->kind;
        return;
    }
    square_survey seen = survey_square(in->matrix, n);
    if (in->kind == INPUT_AUTO)
        in->kind = looks_symmetric(in->matrix, n, seen.greatest) ? INPUT_MATRIX : INPUT_POINTS;
    /* No test of the values tells distances from weights that lack self-loops. But distances are
     * mostly above 0, and not all 1. */
    bool dense = 2 * seen.zeros < seen.entries && seen.zeros + seen.ones < seen.entries;
    bool may_be_distances = dense && seen.least >= -DIAGONAL_NOISE * seen.greatest;
    bool may_be_triangle = in->kind == INPUT_POINTS && !spectral_matrix_is_sparse(in->matrix);
    if (n > 2 && seen.zero_diagonal && (may_be_distances || may_be_triangle))
        reader_refuse(
            r, "it is square with a zero diagonal, so it may hold distances; add "
               "--distances if small means alike, --as matrix if large does, or --as points");
}
