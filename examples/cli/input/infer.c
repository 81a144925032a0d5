/* What a file holds, where --as does not say. */
#include "headings.h"
#include "kinds.h"

enum { ROWS_COMPARED = 32 };

static bool holds_phrases(const sheet_column *c)
{
    return 2 * c->sample.phrases > c->sample.words + c->sample.numbers;
}

sheet_column *sheet_text_column(const sheet *s)
{
    sheet_column *named = sheet_find_free(s, "text"), *worded = NULL, *phrased = NULL;
    if (named || (named = sheet_find_free(s, TEXT_HEADINGS)) || sheet_free_count(s) == 1)
        return named ? named : sheet_first_free(s);
    int64_t worded_count = 0, phrased_count = 0;
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++) {
        if (c->fate || column_is_numeric(c) || !c->sample.words ||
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
        numeric += !c->fate && column_is_numeric(c) &&
                   !column_is_called(s, c, LABEL_HEADINGS "|" ID_HEADINGS);
    bool named = column_is_called(s, text, TEXT_HEADINGS);
    return column_is_called(s, text, "text") || s->width == 1 ||
           (numeric <= 1 && (named || holds_phrases(text)));
}

input_kind sheet_infer_kind(const sheet *s)
{
    if (!sheet_free_count(s))
        reader_refuse(s->r, "no column is left to work on");
    if ((sheet_find_free(s, SOURCE_HEADINGS) && sheet_find_free(s, TARGET_HEADINGS) &&
         sheet_free_count(s) <= 8))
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

/* Compares some whole rows with their columns; the library checks the rest. */
static bool looks_symmetric(const spectral_matrix *matrix, int64_t n)
{
    for (int64_t i = 0; i < n; i += 1 + n / ROWS_COMPARED)
        for (int64_t j = 0; j < n; j++) {
            double a = spectral_matrix_at(matrix, i, j), b = spectral_matrix_at(matrix, j, i);
            if (!(fabs(a - b) <= 1e-5 * fmax(fabs(a), fabs(b))))
                return false;
        }
    return true;
}

/* Zero on the diagonal, and no way round is shorter than the direct one. */
static bool looks_like_distances(const spectral_matrix *matrix, int64_t size)
{
    int64_t n = MIN(size, ROWS_COMPARED);
    bool varied = false;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j <= i; j++) {
            double direct = spectral_matrix_at(matrix, i, j);
            if ((direct == 0) != (i == j))
                return false;
            varied |= i != j && direct != spectral_matrix_at(matrix, 1, 0);
            for (int64_t k = 0; k < n; k++)
                if (direct >
                    1.01 * (spectral_matrix_at(matrix, i, k) + spectral_matrix_at(matrix, k, j)))
                    return false;
        }
    return varied && n > 3;
}

void settle_matrix_kind(const reader *r)
{
    input *in = r->in;
    int64_t n = in->rows, columns = spectral_matrix_columns(in->matrix);
    if (in->kind == INPUT_MATRIX && n != columns)
        reader_refuse(r,
                      "a matrix of similarities is square, but this has %s of %s; --as points "
                      "reads each row as a point",
                      reader_count(r, n, "row"), reader_count(r, columns, "number"));
    if (in->kind != INPUT_AUTO)
        return;
    in->kind =
        n == columns && n > 1 && looks_symmetric(in->matrix, n) ? INPUT_MATRIX : INPUT_POINTS;
    if (in->kind == INPUT_MATRIX && looks_like_distances(in->matrix, n))
        reader_refuse(r, "it looks like a matrix of distances, where small means alike; turn them "
                         "into similarities, or add --as matrix if large means alike");
}
