/* Finds the columns that flags name, and hands over those that go with rows of every kind. */
#include "kinds.h"

enum { NAMED_FLAGS = 16, COLUMNS_LISTED = 8 };

static void list_column_flags(const input_options *o, const char *out[NAMED_FLAGS])
{
    const char *weight = o->weight && strcmp(o->weight, "none") != 0 ? o->weight : NULL;
    const char *flags[NAMED_FLAGS] = {
        o->id,   o->text, o->truth,  o->label,  o->group, o->source,     o->target,  weight,
        o->user, o->item, o->rating, o->ignore, o->keep,  o->categories, o->numbers, o->columns};
    memcpy(out, flags, sizeof flags);
}

bool options_name_columns(const input_options *options)
{
    const char *flags[NAMED_FLAGS];
    list_column_flags(options, flags);
    for (int i = 0; i < NAMED_FLAGS; i++)
        if (flags[i])
            return true;
    return false;
}

bool options_name_heading(const reader *r, span key)
{
    const char *flags[NAMED_FLAGS];
    list_column_flags(r->options, flags);
    for (int i = 0; i < NAMED_FLAGS; i++)
        for (span list = span_of(flags[i] ? flags[i] : ""); list.length > 0;)
            if (span_equal(key, key_of_heading(r, line_take_cell(&list, ','))))
                return true;
    return false;
}

span heading_key(const sheet *s, const sheet_column *c)
{
    span *key = &s->columns[c - s->columns].key;
    if (!key->at)
        *key = key_of_heading(s->r, c->name);
    return *key;
}

bool column_is_called(const sheet *s, const sheet_column *c, const char *headings)
{
    return !c->unnamed && span_among(heading_key(s, c), headings);
}

/* By its heading as it is, then in any spelling, then by its number. */
static sheet_column *find_column(const sheet *s, const char *flag, span name)
{
    span key = key_of_heading(s->r, name);
    for (int exact = 1; exact >= 0; exact--) {
        sheet_column *found = NULL;
        for (int64_t j = 0; j < s->width; j++) {
            sheet_column *c = &s->columns[j];
            if (!(exact ? span_equal(c->name, name) : span_equal(heading_key(s, c), key)))
                continue;
            if (found)
                reader_refuse(s->r, "columns %td and %td are both called %s; give --%s a number",
                              found - s->columns + 1, c - s->columns + 1, reader_quote(s->r, name),
                              flag);
            found = c;
        }
        if (found)
            return found;
    }
    int64_t number = numeral_count(name);
    return number >= 1 && number <= s->width ? &s->columns[number - 1] : NULL;
}

static sheet_column *require_column(const sheet *s, const char *flag, span name)
{
    sheet_column *c = find_column(s, flag, name);
    if (c)
        return c;
    const reader *r = s->r;
    const char *choices =
        reader_print(r, "without a header, its columns go by the numbers 1 to %" PRId64, s->width);
    for (int64_t j = 0; s->has_header && j < MIN(s->width, COLUMNS_LISTED); j++)
        choices = reader_print(r, "%s%s%s", j ? choices : "its columns are ", j ? ", " : "",
                               reader_quote(r, s->columns[j].name));
    reader_refuse(r, "it has no column %s for --%s; %s%s", reader_quote(r, name), flag, choices,
                  s->has_header && s->width > COLUMNS_LISTED ? " and more" : "");
}

sheet_column *sheet_claim(sheet *s, const char *flag, const char *name, const char *treatment)
{
    sheet_column *c = name ? require_column(s, flag, span_of(name)) : NULL;
    if (c)
        c->treatment = treatment;
    return c;
}

sheet_column **sheet_list(const sheet *s, const char *flag, const char *list)
{
    span rest = span_of(list ? list : "");
    sheet_column **found = reader_array(s->r, rest.length + s->width + 2, sizeof(void *));
    if (!list)
        return found;
    found[0] = find_column(s, flag, rest); /* A heading may have a comma in it. */
    if (found[0])
        return found;
    bool all = strcmp(list, "all") == 0;
    for (int64_t i = 0; all ? i < s->width : rest.length > 0; i++)
        found[i] = all ? &s->columns[i] : require_column(s, flag, line_take_cell(&rest, ','));
    return found;
}

sheet_column *sheet_find_free(const sheet *s, const char *headings)
{
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++)
        if (!c->treatment && (!headings || column_is_called(s, c, headings)))
            return c;
    return NULL;
}

sheet_column *sheet_first_free(const sheet *s)
{
    return sheet_find_free(s, NULL);
}

int64_t sheet_free_count(const sheet *s)
{
    int64_t count = 0;
    for (int64_t j = 0; j < s->width; j++)
        count += !s->columns[j].treatment;
    return count;
}

static sheet_column *claim_cells(sheet *s, const char *flag, const char *name,
                                 const char *treatment)
{
    sheet_column *c = sheet_claim(s, flag, name, treatment);
    if (c)
        column_want_cells(s, c);
    return c;
}

/* A column that is empty in the sample may yet have values further down. */
static void find_late_values(sheet *s)
{
    bool any_blank = false;
    for (const sheet_column *c = s->columns; c < s->columns + s->width; c++)
        any_blank |= c->unnamed && !c->sample.filled;
    if (!any_blank)
        return;
    span *row = reader_array(s->r, s->width, sizeof *row), rest = s->body, line;
    while (sheet_take_row(s, &rest, &line)) {
        sheet_split(s, line, row);
        for (int64_t j = 0; j < s->width; j++)
            if (!s->columns[j].sample.filled)
                profile_add(&s->columns[j].sample, row[j]);
    }
}

/* pandas and R write an index without a heading, which pandas reads back as "Unnamed: 0". */
static void claim_unnamed(sheet *s)
{
    find_late_values(s);
    for (sheet_column *c = s->columns; c < s->columns + s->width; c++) {
        bool from_extra_separator = s->has_header || c == s->columns + s->width - 1;
        if (c->unnamed && !c->sample.filled && from_extra_separator) {
            c->treatment = "left out: empty";
        } else if (s->has_header && s->width > 1 && !c->sample.fractions &&
                   ((c->unnamed && c == s->columns) || span_starts(c->name, "Unnamed: 0"))) {
            c->treatment = "left out: the row index";
            s->index = s->index ? s->index : c;
        }
    }
}

static void ignore_unlisted(sheet *s)
{
    const input_options *options = s->r->options;
    bool *listed = reader_array(s->r, s->width, sizeof *listed);
    const char *const lists[][2] = {{"columns", options->columns},
                                    {"numbers", options->numbers},
                                    {"categories", options->categories}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (sheet_column **c = sheet_list(s, lists[i][0], lists[i][1]); *c; c++)
            listed[*c - s->columns] = true;
    for (sheet_column *c = s->columns; c && c < s->columns + s->width; c++)
        if (!listed[c - s->columns] && !c->treatment)
            c->treatment = "ignored";
}

void sheet_claim_roles(sheet *s)
{
    const input_options *options = s->r->options;
    claim_unnamed(s);
    if (options->columns)
        ignore_unlisted(s);
    for (sheet_column **c = sheet_list(s, "ignore", options->ignore); *c; c++) {
        (*c)->treatment = "ignored";
        s->index = s->index == *c ? NULL : s->index;
    }
    s->id = claim_cells(s, "id", options->id, "ids");
    s->truth = claim_cells(s, "truth", options->truth, "known labels");
    s->label = claim_cells(s, "label", options->label, "classes");
    s->group = claim_cells(s, "group", options->group, "groups");
    s->kept = sheet_list(s, "keep", options->keep);
    for (sheet_column **c = s->kept; *c; c++)
        column_want_cells(s, *c);
}

static input_labels labels_of(const sheet *s, const sheet_column *c)
{
    return c ? cells_labels(s->r, &c->cells, s->rows, key_of_name) : (input_labels){0};
}

static void deliver_kept(const sheet *s)
{
    input *in = s->r->in;
    while (s->kept[in->kept_count])
        in->kept_count++;
    in->kept_names = reader_keep(reader_array(s->r, in->kept_count, sizeof(void *)));
    in->kept = reader_keep(reader_array(s->r, in->kept_count, sizeof(void *)));
    for (int64_t i = 0; i < in->kept_count; i++) {
        in->kept_names[i] = s->kept[i]->name.at;
        in->kept[i] = cells_texts(s->r, &s->kept[i]->cells, s->rows);
    }
    if (in->kind != INPUT_TABLE || !s->r->options->categories)
        return;
    in->kept_codes = reader_keep(reader_array(s->r, in->kept_count, sizeof(void *)));
    for (int64_t i = 0; i < in->kept_count; i++)
        in->kept_codes[i] = cells_labels(s->r, &s->kept[i]->cells, s->rows, key_of_category).codes;
}

/* Adjacent columns with the same treatment share a line. */
static void deliver_treatments(const sheet *s)
{
    for (int64_t first = 0, last = 0; first < s->width; first = ++last) {
        const char *treatment = s->columns[first].treatment, *name = s->columns[first].name.at;
        while (last + 1 < s->width && strcmp(s->columns[last + 1].treatment, treatment) == 0)
            last++;
        if (last > first)
            name = reader_print(s->r, "%.200s%s%.200s", name, last == first + 1 ? ", " : " to ",
                                s->columns[last].name.at);
        reader_add_treatment(s->r, name, treatment);
    }
}

void sheet_deliver(sheet *s)
{
    input *in = s->r->in;
    if (s->id)
        in->ids = cells_texts(s->r, &s->id->cells, s->rows);
    in->truth = labels_of(s, s->truth);
    in->label = labels_of(s, s->label);
    in->group = labels_of(s, s->group);
    deliver_kept(s);
    for (int64_t j = 0; j < s->width; j++)
        if (!s->columns[j].treatment)
            s->columns[j].treatment = "not used";
    deliver_treatments(s);
}
