/* Decides which columns of a table are numbers, which are categories, and which say nothing about
 * how alike two rows are. */
#include "features.h"
#include "headings.h"

enum { MOST_NUMBERED_CATEGORIES = 10, SHORTEST_COUNTER = 10 };

typedef enum column_type { READ_INFERRED, READ_AS_NUMBERS, READ_AS_CATEGORIES } column_type;

void features_add(const reader *r, feature_list *list, feature item)
{
    list->items = reader_grow(r, list->items, list->count + 1, sizeof item);
    list->items[list->count++] = item;
}

void features_load(sheet *s, feature_list *list, const bool *as_numbers)
{
    for (int64_t j = 0; j < s->width; j++)
        list->block_width += !s->columns[j].fate && as_numbers[j];
    double *next = list->block = reader_array(s->r, s->rows * list->block_width, sizeof *next);
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        if (!c->fate && as_numbers[j]) {
            c->numbers = next++;
            c->stride = list->block_width;
        } else if (!c->fate) {
            column_want_cells(s, c);
        }
    }
    sheet_load(s);
    bool again = false;
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++)
        if (c->irregular && !c->cells_loaded) {
            column_want_cells(s, c);
            again = true;
        }
    if (again)
        sheet_load(s);
}

int32_t *column_categories(const sheet *s, const sheet_column *c, lexicon *found)
{
    int32_t *codes = reader_array(s->r, s->rows, sizeof *codes);
    lexicon_add_cells(s->r, found, &c->cells, s->rows, codes);
    /* Thousands of names stay thousands in any spelling. */
    spelling_key *key = found->count > 100 * MOST_CATEGORIES ? key_of_name : key_of_category;
    lexicon_merge(s->r, found, key, true, codes, s->rows);
    return codes;
}

static const char *with_gaps(const sheet *s, const char *fate, int64_t gaps)
{
    return gaps ? reader_print(s->r, "%s, with %s", fate, reader_count(s->r, gaps, "gap")) : fate;
}

static void add_categories(const sheet *s, sheet_column *c, const lexicon *found,
                           const int32_t *codes, feature_list *list)
{
    int64_t gaps = 0;
    for (int64_t row = 0; row < s->rows; row++)
        gaps += codes[row] < 0;
    for (int32_t k = 0; k < found->count; k++)
        features_add(s->r, list, (feature){c, codes, k, found->names[k]});
    const char *noun = found->count == 1 ? "category" : "categories";
    c->fate = with_gaps(s, reader_print(s->r, "%" PRId64 " %s", found->count, noun), gaps);
    if (gaps)
        reader_warn(s->r, "column %s has %s, filled as none of its categories",
                    reader_quote(s->r, c->name), reader_count(s->r, gaps, "gap"));
}

/* Whether a column of numbers and words is meant as numbers. It is not if it has few values that
 * are labels ("3+", "2nd", "maybe"), or words as varied as codes are ("A/5 21171"). */
static bool is_meant_as_numbers(const column_tally *tally, const lexicon *found, bool few)
{
    if (!few && 2 * tally->quantities > tally->numbers + tally->words)
        return true;
    if (!tally->numbers || (few && tally->words > tally->numbers))
        return false;
    int64_t distinct_words = 0;
    for (int64_t k = 0; k < found->count; k++)
        distinct_words += !cell_is_gap(found->names[k]) && !tally_takes(tally, found->names[k]);
    if (few && found->count <= MOST_NUMBERED_CATEGORIES &&
        (tally->worded || tally->words >= 3 * distinct_words))
        return false;
    return 10 * tally->words <= tally->numbers || distinct_words < 3;
}

/* False if the column should hold numbers after all. */
static bool settle_words(sheet *s, sheet_column *c, const column_tally *tally, column_type wanted,
                         feature_list *list)
{
    const reader *r = s->r;
    lexicon found = {0};
    int32_t *codes = column_categories(s, c, &found);
    if (r->options->numbers_only && column_read_scale(s, c, &found, codes)) {
        features_add(r, list, (feature){.column = c});
        c->fate = "answers in words, as numbers";
        return true;
    }
    bool numbers_only = r->options->numbers_only || r->options->transpose;
    bool few =
        found.count <= MOST_CATEGORIES && 3 * found.count <= 2 * (tally->numbers + tally->words);
    bool mostly_numbers = tally->numbers >= tally->words && !(tally->worded && few);
    if (wanted == READ_INFERRED &&
        ((numbers_only && mostly_numbers) || is_meant_as_numbers(tally, &found, few)))
        return false;
    bool constant = found.count == 1 && tally->numbers + tally->words == s->rows &&
                    !r->options->gathers_categories;
    if (wanted == READ_AS_CATEGORIES || (few && !constant && !numbers_only)) {
        add_categories(s, c, &found, codes, list);
    } else {
        c->fate = constant ? "left out: one value throughout"
                  : few    ? "left out: not numbers"
                           : reader_print(r, "left out: %s, as names, ids and dates have",
                                          reader_count(r, found.count, "different value"));
        s->names = s->names || few ? s->names : c;
        reader_release(r, codes);
    }
    if (wanted == READ_INFERRED && tally->numbers > tally->words && !tally->worded)
        reader_warn(r, "column %s has words among its numbers (%s)", reader_quote(r, c->name),
                    c->fate);
    lexicon_release(r, &found);
    return true;
}

/* "store_id" or "userId", but not "paid". */
static bool has_id_heading(const sheet *s, const sheet_column *c)
{
    if (!c->unnamed && c->name.length > 2) {
        span tail = span_after(c->name, c->name.length - 2);
        char before = tail.at[-1];
        bool camel = before >= 'a' && before <= 'z' && *tail.at == 'I';
        if (span_among(tail, "id") && (camel || strchr("_ .-", before)))
            return true;
    }
    return column_is_called(s, c, ID_HEADINGS);
}

/* "Order No" or "Kundennummer"; but so are "kids_no" and "paid". */
static bool may_have_id_heading(const sheet *s, const sheet_column *c)
{
    if (column_is_called(s, c, "index|idx|row|#|phone|telephone|mobile") || c->unnamed)
        return !c->unnamed;
    span key = heading_key(s, c);
    bool first = c == s->columns + (s->index != NULL);
    return span_ends(key, "no") || span_ends(key, "nr") || span_ends(key, "number") ||
           span_ends(key, "nummer") || span_ends(key, "key") || (first && span_ends(key, "id"));
}

static double number_at(const sheet_column *c, int64_t row)
{
    return c->numbers[row * c->stride];
}

static bool is_whole(const sheet *s, const sheet_column *c)
{
    for (int64_t row = 0; row < s->rows; row++)
        if (number_at(c, row) > floor(number_at(c, row)))
            return false;
    return true;
}

static bool rises_by(const sheet *s, const sheet_column *c, double step)
{
    /* Past its top, a sample of a file leaves rows out. */
    int64_t rows = s->r->options->piece && step ? MIN(s->rows, SAMPLE_ROWS) : s->rows;
    for (int64_t row = 1; row < rows; row++)
        if (number_at(c, row) != number_at(c, row - 1) + step)
            return false;
    return true;
}

static bool never_repeats(const sheet *s, const sheet_column *c)
{
    lexicon seen = {0};
    int64_t row = 0;
    for (; row < s->rows && seen.count == row; row++)
        lexicon_add(s->r, &seen,
                    (span){(const char *)&c->numbers[row * c->stride], sizeof(double)});
    bool distinct = seen.count == s->rows;
    lexicon_release(s->r, &seen);
    return distinct;
}

/* A column that counts the rows is an id, unless the points may be on a line or a curve. */
static bool is_counter(const sheet *s, const sheet_column *c)
{
    if (s->rows < SHORTEST_COUNTER || column_is_called(s, c, "x|x0|x1|t") || !rises_by(s, c, 1))
        return false;
    int varying = 0;
    for (const sheet_column *other = s->columns; other < s->columns + s->width && varying < 2;
         other++)
        varying += other != c && other->numbers && !rises_by(s, other, 0) && !rises_by(s, other, 1);
    return varying == 2;
}

static bool is_id(const sheet *s, const sheet_column *c)
{
    return !s->array &&
           (has_id_heading(s, c) || is_counter(s, c) ||
            (may_have_id_heading(s, c) && never_repeats(s, c))) &&
           is_whole(s, c);
}

/* A spreadsheet may save dates as days since 1900. They are left out as written dates are. */
static bool is_serial_date(const sheet *s, const sheet_column *c)
{
    enum { YEAR_1920 = 7306, YEAR_2100 = 73051 };
    span key = heading_key(s, c);
    if (!span_starts(key, "date") && !span_ends(key, "date") && !span_ends(key, "datum") &&
        !span_ends(key, "since") &&
        !span_among(key, "joined|created|createdat|registered|born|dob"))
        return false;
    for (int64_t row = 0; row < s->rows; row++)
        if (number_at(c, row) < YEAR_1920 || number_at(c, row) > YEAR_2100)
            return false;
    return true;
}

static int64_t *count_block_gaps(const sheet *s, const feature_list *list)
{
    int64_t width = list->block_width, *gaps = reader_array(s->r, width, sizeof *gaps);
    for (int64_t row = 0; row < s->rows; row++)
        for (int64_t j = 0; j < width; j++)
            gaps[j] += isnan(list->block[row * width + j]) != 0;
    return gaps;
}

static const char *fate_of_numbers(const sheet *s, span unit)
{
    if (!unit.length)
        return "numbers";
    if (span_starts(unit, "%"))
        return "percentages, as fractions";
    if (span_starts(unit, "yes or no"))
        return "yes or no, as 1 or 0";
    return reader_print(s->r, "numbers, in %s", reader_quote(s->r, unit));
}

static void settle_column(sheet *s, sheet_column *c, column_type wanted, int64_t gaps,
                          int64_t free_count, feature_list *list)
{
    column_tally tally = {.unit = span_of("")};
    if (!c->numbers || c->irregular) {
        tally = column_count_values(s, c);
        bool may_be_words =
            wanted == READ_AS_CATEGORIES || (wanted == READ_INFERRED && tally.words);
        if (wanted == READ_INFERRED && tally.words && tally.numbers && has_id_heading(s, c)) {
            c->fate = "left out: ids";
            return;
        }
        if (may_be_words && settle_words(s, c, &tally, wanted, list))
            return;
        column_convert(s, c, "mend it, or name the column in --ignore or --categories");
        gaps = s->rows - tally.numbers;
    }
    if (wanted == READ_INFERRED && gaps == s->rows &&
        (c->unnamed || !s->r->options->numbers_only)) {
        c->fate = "left out: empty";
    } else if (wanted == READ_INFERRED && free_count > 1 && is_id(s, c)) {
        c->fate = "left out: ids (--numbers takes it in)";
        s->names = s->names ? s->names : c;
    } else if (wanted == READ_INFERRED && free_count > 1 && is_serial_date(s, c)) {
        c->fate = "left out: dates (--numbers takes it in)";
    } else {
        features_add(s->r, list, (feature){.column = c});
        /* Gaps are the rule in a table of answers, and would give each column a line. */
        c->fate =
            with_gaps(s, fate_of_numbers(s, tally.unit), s->r->options->numbers_only ? 0 : gaps);
    }
}

static column_type *requested_types(sheet *s)
{
    const input_options *options = s->r->options;
    column_type *types = reader_array(s->r, s->width, sizeof *types);
    for (sheet_column **c = sheet_list(s, "numbers", options->numbers); *c; c++)
        types[*c - s->columns] = READ_AS_NUMBERS;
    for (sheet_column **c = sheet_list(s, "categories", options->categories); *c; c++)
        types[*c - s->columns] = READ_AS_CATEGORIES;
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        if (types[j] && c == s->index)
            c->fate = NULL;
        else if (s->r->in->kind == INPUT_MATRIX && (j || column_is_numeric(c)) && !c->fate &&
                 !(j == 0 && s->width > s->rows))
            types[j] = READ_AS_NUMBERS;
        else if (!types[j] && !c->fate && s->width > 1 && column_is_called(s, c, LABEL_HEADINGS))
            c->fate = "left out: labels (--truth scores against them, --numbers or --categories "
                      "takes them in)";
    }
    return types;
}

feature_list choose_features(sheet *s)
{
    feature_list list = {0};
    column_type *types = requested_types(s);
    bool *as_numbers = reader_array(s->r, s->width, sizeof *as_numbers);
    for (int64_t j = 0; j < s->width; j++)
        as_numbers[j] = types[j] != READ_AS_CATEGORIES &&
                        (column_is_numeric(&s->columns[j]) || !s->columns[j].sample.words);
    features_load(s, &list, as_numbers);
    int64_t *gaps = count_block_gaps(s, &list), free_count = sheet_free_count(s);
    for (int64_t j = 0; j < s->width; j++) {
        sheet_column *c = &s->columns[j];
        if (!c->fate)
            settle_column(s, c, types[j], as_numbers[j] ? *gaps++ : 0, free_count, &list);
    }
    if (s->r->options->numbers_only && !s->r->options->transpose && !s->array) {
        for (int64_t j = 0; j < s->width; j++)
            as_numbers[j] = types[j] == READ_AS_NUMBERS;
        features_keep_questions(s, &list, as_numbers);
    }
    return list;
}
