/* Builds the columns that a model was fitted on, whatever else a new file holds. */
#include "features.h"

/* A column of the file that the model was fitted on. */
typedef struct wanted_column {
    span name;
    bool categorical;
    int64_t first, count; /* its features */
    sheet_column *found;
} wanted_column;

typedef struct matcher {
    sheet *s;
    const spectral_texts *features;
    lexicon headings[2]; /* as they are, and by key_of_heading() */
    int64_t *column_of[2];
    wanted_column *wanted;
    int64_t count;
} matcher;

static span spelled(const matcher *m, int loosely, span name)
{
    return loosely ? key_of_heading(m->s->r, name) : name;
}

static void index_headings(matcher *m)
{
    const sheet *s = m->s;
    for (int loosely = 0; loosely < 2; loosely++) {
        m->column_of[loosely] = reader_array(s->r, s->width, sizeof(int64_t));
        for (int64_t j = 0; j < s->width; j++) {
            int64_t next = m->headings[loosely].count;
            span name = spelled(m, loosely, s->columns[j].name);
            if (lexicon_add(s->r, &m->headings[loosely], name) == next)
                m->column_of[loosely][next] = j;
        }
    }
}

static sheet_column *find_heading(const matcher *m, span name)
{
    for (int loosely = 0; loosely < 2; loosely++) {
        int32_t code = lexicon_find(&m->headings[loosely], spelled(m, loosely, name));
        if (code >= 0)
            return &m->s->columns[m->column_of[loosely][code]];
    }
    return NULL;
}

/* The column of "column=value". Either part may have '=' in it, so the file's headings decide. */
static span column_part(const matcher *m, span name)
{
    const char *first = span_find(name, '=');
    if (!first || find_heading(m, name))
        return name;
    for (const char *at = first; at; at = span_find(span_between(at + 1, span_end(name)), '='))
        if (find_heading(m, span_between(name.at, at)))
            return span_between(name.at, at);
    return span_between(name.at, first);
}

static void list_wanted(matcher *m)
{
    int64_t count = spectral_texts_count(m->features);
    m->wanted = reader_array(m->s->r, count + 1, sizeof *m->wanted);
    for (int64_t f = 0; f < count; f++) {
        span name = texts_span(m->features, f), column = column_part(m, name);
        bool categorical = column.length < name.length;
        wanted_column *last = &m->wanted[MAX(m->count - 1, 0)];
        if (categorical && last->categorical && span_equal(last->name, column))
            last->count++;
        else
            m->wanted[m->count++] = (wanted_column){column, categorical, f, 1, NULL};
    }
}

/* By heading; or by position, where one of the two files had no header. */
static bool find_wanted(matcher *m, bool *taken)
{
    sheet *s = m->s;
    bool by_position = (!s->has_header || span_starts(m->wanted[0].name, "column ")) &&
                       sheet_free_count(s) == m->count;
    sheet_column *next = s->columns, *end = s->columns + s->width;
    for (wanted_column *w = m->wanted; w < m->wanted + m->count; w++) {
        while (by_position && next->fate)
            next++;
        sheet_column *c = by_position ? next++ : find_heading(m, w->name);
        /* Columns that share a heading are taken in their order. */
        for (const sheet_column *first = c;
             c && c < end && (taken[c - s->columns] || !span_equal(c->name, first->name));)
            c++;
        if ((!c || c == end) && s->r->options->columns_may_differ)
            return false;
        if (!c || c == end)
            reader_refuse(s->r, "it has no column %s, which the model needs%s",
                          reader_quote(s->r, w->name),
                          s->has_header ? "" : "; add a header, or give just the model's columns");
        w->found = c;
        taken[c - s->columns] = true;
    }
    return true;
}

static void add_known_categories(const matcher *m, const wanted_column *w, feature_list *list)
{
    const reader *r = m->s->r;
    lexicon found = {0}, known = {0};
    int32_t *codes = column_categories(m->s, w->found, &found);
    for (int64_t f = w->first; f < w->first + w->count; f++) {
        span value = span_after(texts_span(m->features, f), w->name.length + 1);
        int32_t category = lexicon_add(r, &known, key_of_category(r, value));
        features_add(r, list, (feature){w->found, codes, category, value});
    }
    int64_t known_count = known.count, strangers = 0;
    int32_t *new_code = reader_array(r, found.count, sizeof *new_code);
    for (int64_t k = 0; k < found.count; k++)
        new_code[k] = lexicon_add(r, &known, key_of_category(r, found.names[k]));
    if (r->options->gathers_categories && known.count <= MOST_CATEGORIES) {
        for (int64_t k = 0; k < found.count; k++)
            if (new_code[k] >= known_count)
                features_add(r, list, (feature){w->found, codes, new_code[k], found.names[k]});
        known_count = known.count;
    }
    span example = span_of("");
    for (int64_t row = 0; row < m->s->rows; row++) {
        if (codes[row] < 0)
            continue;
        if (new_code[codes[row]] >= known_count && !strangers++)
            example = found.names[codes[row]];
        codes[row] = new_code[codes[row]];
    }
    if (strangers)
        reader_warn(r, "column %s has a category that the model has not seen, such as %s, in %s",
                    reader_quote(r, w->found->name), reader_quote(r, example),
                    reader_count(r, strangers, "row"));
}

feature_list match_features(sheet *s)
{
    matcher m = {.s = s, .features = s->r->options->features};
    bool *taken = reader_array(s->r, s->width, sizeof *taken);
    bool *as_numbers = reader_array(s->r, s->width, sizeof *as_numbers);
    index_headings(&m);
    list_wanted(&m);
    if (!m.count || !find_wanted(&m, taken))
        return (feature_list){0};
    for (int64_t j = 0; j < s->width; j++) {
        const char **fate = &s->columns[j].fate;
        *fate = taken[j] ? NULL : *fate ? *fate : "left out: not in the model";
    }
    for (int64_t i = 0; i < m.count; i++)
        as_numbers[m.wanted[i].found - s->columns] = !m.wanted[i].categorical;
    feature_list list = {0};
    features_load(s, &list, as_numbers);
    for (const wanted_column *w = m.wanted; w < m.wanted + m.count; w++) {
        if (w->categorical) {
            add_known_categories(&m, w, &list);
        } else {
            column_finish_numbers(s, w->found, "the model has numbers in this column");
            features_add(s->r, &list, (feature){.column = w->found});
        }
        w->found->fate = w->categorical ? "the model's categories" : "numbers";
        if (s->r->options->gathers_categories) {
            w->found->name = span_of(reader_print(s->r, "%.*s", (int)w->name.length, w->name.at));
            w->found->fate = w->categorical ? "categories, from all the files" : "numbers";
        }
    }
    return list;
}
