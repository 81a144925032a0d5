#include "verbs/highlights.h"

#include <ctype.h>
#include <utf8proc.h>

#include "frame/buffer.h"

/* In standard deviations. A smaller difference is not worth a reader's time. */
static const double LEAST_CONTRAST = 0.2;

/* Whether a column holds only 0 and 1, judged on a sample. Never for a sparse matrix, whose counts
 * are mostly 0 or 1 by chance. */
static bool is_binary(const spectral_matrix *matrix, int64_t column)
{
    if (spectral_matrix_is_sparse(matrix))
        return false;
    int64_t rows = spectral_matrix_rows(matrix);
    for (int64_t i = 0; i < rows && i < PLOT_POINTS; i++) {
        double value = spectral_matrix_at(matrix, plot_sample(i, rows), column);
        if (value != 0 && value != 1 && !isnan(value))
            return false;
    }
    return true;
}

static spectral_role role_of(const input *in, int64_t column)
{
    return in->roles ? in->roles[column] : SPECTRAL_ROLE_NUMBERS;
}

/* A component of free text is named "review[3:battery]", after its heaviest term. */
static void describe_component(highlight *made)
{
    const char *bracket = strrchr(made->name, '[');
    const char *term = strchr(bracket, ':') + 1;
    made->own_text = text_of("leans towards \"%.*s\"", (int)strlen(term) - 1, term);
    made->name = text_of("%.*s", (int)(bracket - made->name), made->name);
}

static highlight read_highlight(const input *in, const spectral_profile *profile, int64_t cluster,
                                int64_t column)
{
    highlight made = {column, column_name(in->matrix, column),
                      .own = spectral_matrix_at(spectral_profile_centers(profile), cluster, column),
                      .overall = spectral_profile_overall(profile, column)};
    if (role_of(in, column) == SPECTRAL_ROLE_TEXT) {
        describe_component(&made);
        return made;
    }
    if (role_of(in, column) == SPECTRAL_ROLE_DATES) {
        bool with_time = fabs(made.own - made.overall) < 2;
        made.own_text = date_of(made.own, with_time);
        made.overall_text = date_of(made.overall, with_time);
        return made;
    }
    made.has_scale = true;
    made.is_share = fmin(made.own, made.overall) > -1e-9 &&
                    fmax(made.own, made.overall) < 1 + 1e-9 && is_binary(in->matrix, column);
    made.own_text = made.is_share ? percentage(made.own) : number_beside(made.own, made.overall);
    made.overall_text =
        made.is_share ? percentage(made.overall) : number_beside(made.overall, made.own);
    const char *equals = made.is_share ? strchr(made.name, '=') : NULL;
    if (equals)
        made.name = text_of("%.*s is %s", (int)(equals - made.name), made.name, equals + 1);
    else if (made.is_share)
        made.name = text_of("%s is yes", made.name);
    return made;
}

/* Whether two columns are "name=value" for the same name. */
static bool share_a_category(const input *in, int64_t a, int64_t b)
{
    const char *first = column_name(in->matrix, a);
    size_t length = strcspn(first, "=");
    return first[length] && !strncmp(first, column_name(in->matrix, b), length + 1);
}

/* Whether a negative contrast is not worth showing. A category's rare value follows from its common
 * one, and the low end of a text's component has no term to name it. */
static bool is_uninformative(const input *in, const spectral_profile *profile, int64_t cluster,
                             int64_t rank)
{
    if (spectral_profile_contrast(profile, cluster, rank) > 0)
        return false;
    int64_t column = spectral_profile_column(profile, cluster, rank);
    if (role_of(in, column) == SPECTRAL_ROLE_TEXT)
        return true;
    for (int64_t other = 0; other < rank + HIGHLIGHT_CANDIDATES; other++)
        if (spectral_profile_contrast(profile, cluster, other) >= LEAST_CONTRAST &&
            share_a_category(in, column, spectral_profile_column(profile, cluster, other)))
            return true;
    return false;
}

/* Whether a highlight repeats an earlier one. Two binary columns with the same or opposite shares
 * most likely record one fact, and two components of a text may have the same term. */
static bool repeats(const highlight *one, const highlight *earlier, int64_t count)
{
    for (const highlight *other = earlier; one->is_share && other < earlier + count; other++) {
        bool same = fabs(one->own - other->own) + fabs(one->overall - other->overall) < 1e-9;
        bool opposite =
            fabs(one->own + other->own - 1) + fabs(one->overall + other->overall - 1) < 1e-9;
        if (other->is_share && (same || opposite))
            return true;
    }
    for (const highlight *other = earlier; !one->overall_text && other < earlier + count; other++)
        if (!strcmp(one->name, other->name) && !strcmp(one->own_text, other->own_text))
            return true;
    return false;
}

int64_t find_highlights(const input *in, const spectral_profile *profile, int64_t cluster,
                        int64_t most, highlight *highlights)
{
    int64_t count = 0;
    for (int64_t rank = 0;
         count < most && fabs(spectral_profile_contrast(profile, cluster, rank)) >= LEAST_CONTRAST;
         rank++) {
        if (is_uninformative(in, profile, cluster, rank))
            continue;
        highlight next =
            read_highlight(in, profile, cluster, spectral_profile_column(profile, cluster, rank));
        if (!repeats(&next, highlights, count))
            highlights[count++] = next;
    }
    return count;
}

/* Ideographs, kana and Thai letters all take three bytes. */
enum { LETTER_BYTES = 3 };

static bool is_unspaced_letter(const char *text)
{
    int32_t point = 0;
    return utf8proc_iterate((const uint8_t *)text, (utf8proc_ssize_t)strnlen(text, 4), &point) ==
               LETTER_BYTES &&
           utf8proc_category(point) == UTF8PROC_CATEGORY_LO;
}

/* How often the cluster's typical texts hold a word. `longer` gets a use of it with the letter
 * before or after it, for the commonest such letter if one has a majority (Boyer and Moore's vote).
 */
static int64_t count_uses(const input *in, const spectral_profile *profile, int64_t cluster,
                          const char *word, bool before, const char **longer)
{
    size_t length = strlen(word);
    int64_t uses = 0;
    int64_t lead = 0;
    for (int64_t rank = 0; rank < HIGHLIGHT_CANDIDATES; rank++) {
        int64_t row = spectral_profile_row(profile, cluster, rank);
        if (row < 0)
            break;
        const char *text = spectral_texts_at(in->texts, row);
        for (const char *at = text; (at = strstr(at, word)); at += length) {
            uses++;
            if (before ? at - text < LETTER_BYTES || !is_unspaced_letter(at - LETTER_BYTES)
                       : !is_unspaced_letter(at + length))
                continue;
            const char *start = before ? at - LETTER_BYTES : at;
            *longer = lead ? *longer : start;
            lead += strncmp(*longer, start, length + LETTER_BYTES) ? -1 : 1;
        }
    }
    return uses;
}

/* Text without spaces has pairs of letters as its terms. This extends a pair to the word that
 * nearly always contains it. */
static const char *whole_word(const input *in, const spectral_profile *profile, int64_t cluster,
                              const char *term)
{
    enum { LEAST_USES = 4, MOST_LETTERS = 8 };
    if (strlen(term) != 2 * LETTER_BYTES || !is_unspaced_letter(term))
        return term;
    for (int before = 0; before < 2; before++)
        while (strlen(term) < MOST_LETTERS * LETTER_BYTES) {
            const char *use = NULL;
            int64_t uses = count_uses(in, profile, cluster, term, before, &use);
            if (uses < LEAST_USES || !use)
                break;
            const char *longer = text_of("%.*s", (int)strlen(term) + LETTER_BYTES, use);
            if (10 * count_uses(in, profile, cluster, longer, before, &use) < 9 * uses)
                break;
            term = longer;
        }
    return term;
}

static const char *terms_in_words(const input *in, const spectral_profile *profile, int64_t cluster,
                                  int64_t most)
{
    buffer list = {0};
    put(&list, "");
    for (int64_t rank = 0, listed = 0; listed < most; rank++) {
        int64_t column = spectral_profile_column(profile, cluster, rank);
        if (column < 0)
            break;
        const char *term = column_name(spectral_profile_centers(profile), column);
        if (!is_unspaced_letter(term) || !strstr(list.bytes, term))
            put_format(&list, "%s%s", listed++ ? ", " : "", whole_word(in, profile, cluster, term));
    }
    return list.bytes;
}

/* "income 72,000", but "x1: 0.5", so that two numbers do not run together. */
static const char *name_and_value(const char *name, const char *value)
{
    bool ends_in_digit = *name && isdigit((unsigned char)name[strlen(name) - 1]);
    return text_of("%s%s %s", name, ends_in_digit ? ":" : "", value);
}

const char *highlights_in_words(const input *in, const spectral_profile *profile, int64_t cluster,
                                int64_t most)
{
    if (in->texts)
        return terms_in_words(in, profile, cluster, most);
    int64_t columns = spectral_matrix_columns(in->matrix);
    highlight *highlights = allocate(most < columns ? most : columns, sizeof *highlights);
    int64_t count = find_highlights(in, profile, cluster, most, highlights);
    buffer list = {0};
    put(&list, "");
    int64_t compared = 0;
    for (const highlight *one = highlights; one < highlights + count; one++) {
        put(&list, one > highlights ? "; " : "");
        put(&list, one->is_share ? text_of("%s for %s,", one->name, one->own_text)
                                 : name_and_value(one->name, one->own_text));
        if (one->overall_text)
            put_format(&list, " against %s%s", one->overall_text, compared++ ? "" : " overall");
    }
    return list.bytes;
}

const char *value_in_words(const input *in, int64_t row, const highlight *of)
{
    double value = spectral_matrix_at(in->matrix, row, of->column);
    if (isnan(value) || !of->overall_text)
        return NULL;
    if (role_of(in, of->column) == SPECTRAL_ROLE_DATES)
        return name_and_value(of->name, date_of(value, value != floor(value)));
    if (!of->is_share) {
        bool is_whole = value == round(value) && fabs(value) >= 1e4 && fabs(value) < 1e15;
        return name_and_value(of->name,
                              is_whole ? whole_number((int64_t)value) : text_of("%.6g", value));
    }
    const char *name = column_name(in->matrix, of->column);
    return value == 1 ? of->name : strchr(name, '=') ? NULL : text_of("%s is no", name);
}
