/* The weights of an edge list, which must be neither times nor, unless declared, distances. */
#include "encoding.h"
#include "headings.h"
#include "kinds.h"

static const char weight_advice[] = "mend it, or use --weight none";

static bool wants_no_weights(const reader *r)
{
    return r->options->weight && strcmp(r->options->weight, "none") == 0;
}

static bool mentions(span key, const char *words)
{
    for (span list = span_of(words); list.length > 0;) {
        span word = line_take_cell(&list, '|');
        if (memmem(key.at, (size_t)key.length, word.at, (size_t)word.length))
            return true;
    }
    return false;
}

static bool names_distances(span key)
{
    return mentions(key, "distance|dissimilar|length|cost") || span_among(key, "dist|km|miles");
}

static bool names_weights(span key)
{
    return mentions(key, "weight|similar|strength|affinity|score") ||
           span_among(key, "w|n|value|count|freq|frequency|amount|rating|sign|correlation");
}

static void refuse_undeclared_distances(const reader *r, span name)
{
    if (!r->options->distances && names_distances(key_of_heading(r, name)))
        reader_refuse(r,
                      "%s names distances, but an edge's weight is a similarity; add --distances, "
                      "or --weight none",
                      reader_quote(r, name));
}

static sheet_column *find_numbers(const sheet *s, bool (*named)(span key))
{
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++)
        if (!c->treatment && column_is_numeric(c) && named(heading_key(s, c)))
            return c;
    return NULL;
}

static span first_cell(const sheet *s, const sheet_column *c)
{
    span rest = s->body, line, *row = reader_array(s->r, s->width, sizeof *row);
    if (!sheet_take_row(s, &rest, &line))
        return span_of("");
    sheet_split(s, line, row);
    return row[c - s->columns];
}

/* From 1980 to 2100, in seconds or down to nanoseconds. */
static bool are_unix_times(double least, double greatest)
{
    static const double ticks[] = {1, 1e3, 1e6, 1e9};
    for (size_t i = 0; i < sizeof ticks / sizeof *ticks; i++)
        if (least >= 3.15e8 * ticks[i] && greatest <= 4.11e9 * ticks[i])
            return true;
    return false;
}

bool sheet_ends_in_times(const sheet *s)
{
    double time = 0;
    if (s->array)
        time = npy_at(s->array, 0, s->width - 1);
    else if (!numeral_plain(first_cell(s, &s->columns[s->width - 1]), '.', &time))
        return false;
    return are_unix_times(time, time);
}

edge_weights claim_weights(sheet *s)
{
    const input_options *options = s->r->options;
    sheet_column *last = &s->columns[s->width - 1];
    edge_weights found = {0};
    if (wants_no_weights(s->r))
        return found;
    found.in_attributes =
        !last->treatment && sheet_free_count(s) == 3 && span_starts(first_cell(s, last), "{");
    if (found.in_attributes)
        found.column = last;
    else if (options->weight)
        found.column = sheet_claim(s, "weight", options->weight, "weights");
    else if (!options->distances)
        found.column = sheet_find_free(s, WEIGHT_HEADINGS);
    if (found.column)
        found.column->treatment = "weights";
    return found;
}

static edge_weights infer_weights(const sheet *s, bool ends_are_named)
{
    sheet_column *c = find_numbers(s, names_distances);
    c = c ? c : find_numbers(s, names_weights);
    if (c)
        return (edge_weights){.column = c};
    c = sheet_first_free(s);
    int64_t left = sheet_free_count(s);
    bool then_times = left == 2 && !s->has_header && (s->r->is_konect || sheet_ends_in_times(s));
    if (left > 1 && !then_times && !ends_are_named)
        reader_refuse(s->r,
                      "it has %" PRId64 " columns; name those of its edges with --source, --target "
                      "and --weight (a column, or none), or add --as points",
                      s->width);
    if ((left != 1 && !then_times) || !column_is_numeric(c) ||
        column_is_called(s, c, TIME_HEADINGS "|" ID_HEADINGS))
        return (edge_weights){0};
    return (edge_weights){.column = c, .by_position = !s->r->is_konect && !then_times};
}

void settle_weights(sheet *s, edge_weights *weights, bool ends_are_named)
{
    const reader *r = s->r;
    if (!weights->column && !r->options->weight)
        *weights = infer_weights(s, ends_are_named);
    sheet_column *c = weights->column;
    if (!c)
        return;
    /* A column that --weight gives by its number is taken whatever its heading. */
    refuse_undeclared_distances(r, r->options->weight ? span_of(r->options->weight) : c->name);
    c->treatment = r->options->distances ? "distances" : "weights";
    if (weights->in_attributes)
        column_want_cells(s, c);
    else
        column_want_numbers(s, c);
}

/* As in NetworkX, an edge without the attribute weighs 1. False if no edge has it. */
static bool read_attributes(const sheet *s, sheet_column *c)
{
    const reader *r = s->r;
    const char *key = r->options->weight ? r->options->weight : "weight";
    bool any = false;
    column_want_numbers(s, c);
    for (int64_t row = 0; row < s->rows; row++) {
        span cell = cells_at(&c->cells, row), value;
        bool has_key = dictionary_find(cell, span_of(key), &value);
        c->numbers[row] = 1;
        if (has_key ? !numeral_plain(value, '.', &c->numbers[row])
                    : r->options->distances || !span_starts(cell, "{"))
            reader_refuse(r, "%s: %s has no number as its \"%s\"; mend it, or check --weight",
                          sheet_place(s, row, c), reader_quote(r, cell), key);
        any |= has_key;
    }
    if (!any && r->options->weight)
        reader_refuse(r, "no edge has the attribute \"%s\" for --weight", key);
    return any;
}

/* For a column that only its place suggests: false for Unix times, and a refusal in doubt. */
static bool confirm_weights(const sheet *s, const sheet_column *c)
{
    enum { LEAST_RISES = 20 };
    double least = INFINITY, greatest = -INFINITY;
    int64_t rises = 0, falls = 0;
    bool whole = true;
    for (int64_t row = 0; row < s->rows; row++) {
        double value = c->numbers[row], above = c->numbers[MAX(row - 1, 0)];
        least = MIN(least, value);
        greatest = MAX(greatest, value);
        rises += value > above;
        falls += value < above;
        whole &= value == floor(value);
    }
    if (are_unix_times(least, greatest))
        return false;
    bool like_times = whole && (rises >= LEAST_RISES + 10 * falls || greatest >= 1e7 ||
                                (least >= 1800 && greatest <= 2100));
    if (like_times || (!c->unnamed && !s->r->options->distances))
        reader_refuse(s->r,
                      "%s may hold weights, or something else such as times; say which with "
                      "--weight %td or --weight none",
                      c->unnamed ? c->name.at : reader_quote(s->r, c->name), c - s->columns + 1);
    return true;
}

const double *finish_weights(sheet *s, const edge_weights *weights)
{
    sheet_column *c = weights->column;
    if (!c)
        return NULL;
    if (weights->in_attributes && !read_attributes(s, c)) {
        c->treatment = "attributes, with no weight";
        return NULL;
    }
    column_finish_numbers(s, c, weight_advice);
    for (int64_t row = 0; row < s->rows; row++)
        if (isnan(c->numbers[row]))
            reader_refuse(s->r, "%s has no weight; %s", sheet_place(s, row, c), weight_advice);
    if (weights->by_position && !confirm_weights(s, c)) {
        c->treatment = "times, not used";
        return NULL;
    }
    return reader_keep(c->numbers);
}
