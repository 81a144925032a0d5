/* Edge lists, from text or from an array. */
#include "headings.h"
#include "kinds.h"

typedef struct edge_columns {
    sheet_column *source, *target, *weight;
} edge_columns;

static sheet_column *settle_end(const sheet *s, sheet_column *c, const char *fate)
{
    c = c ? c : sheet_first_free(s);
    if (!c)
        reader_refuse(s->r, "an edge list needs two columns, but it has %s; check --separator",
                      s->width == 1 ? "one" : "too few left");
    c->fate = fate;
    return c;
}

static sheet_column *find_end(sheet *s, sheet_column *given, const char *headings, const char *fate)
{
    sheet_column *c = given ? given : sheet_find_free(s, headings);
    return c ? settle_end(s, c, fate) : NULL;
}

/* What networkx's write_edgelist() puts after the ends: "{}", or "{'weight': 4}". */
static bool has_attribute(const sheet *s, const char *opening)
{
    span rest = s->body, line, row[4];
    if (s->array || s->divider != ' ' || s->width > 4 || !sheet_take_row(s, &rest, &line))
        return false;
    return sheet_split(s, line, row) > 2 && span_equal(row[2], span_of(opening));
}

static sheet_column *default_weight(sheet *s, bool ends_are_named)
{
    sheet_column *c = sheet_find_free(s, WEIGHT_HEADINGS);
    int64_t left = sheet_free_count(s);
    if (c || !left)
        return c;
    if (s->width == 4 && has_attribute(s, "{'weight':"))
        return &s->columns[3];
    if (left > 1 && !ends_are_named)
        reader_refuse(s->r,
                      "it has %" PRId64 " columns, but an edge list has two or three; name them "
                      "with --source, --target and --weight (a column, or none)",
                      s->width);
    c = sheet_first_free(s);
    bool fits = column_is_numeric(c) && !column_is_called(s, c, TIME_HEADINGS "|" ID_HEADINGS);
    return left == 1 && fits ? c : NULL;
}

static edge_columns choose_columns(sheet *s)
{
    const input_options *options = s->r->options;
    bool unweighted = options->weight && strcmp(options->weight, "none") == 0;
    edge_columns c = {sheet_claim(s, "source", options->source, "sources"),
                      sheet_claim(s, "target", options->target, "targets"),
                      sheet_claim(s, "weight", unweighted ? NULL : options->weight, "weights")};
    c.source = find_end(s, c.source, SOURCE_HEADINGS, "sources");
    c.target = find_end(s, c.target, TARGET_HEADINGS, "targets");
    c.weight = unweighted ? NULL : find_end(s, c.weight, WEIGHT_HEADINGS, "weights");
    bool ends_are_named = c.source && c.target;
    c.source = settle_end(s, c.source, "sources");
    c.target = settle_end(s, c.target, "targets");
    if (!options->weight && !c.weight && (c.weight = default_weight(s, ends_are_named)))
        c.weight->fate = "weights";
    if (c.source == c.target || c.weight == c.source || c.weight == c.target)
        reader_refuse(s->r, "--source, --target and --weight must name different columns");
    if (c.weight)
        column_want_numbers(s, c.weight);
    return c;
}

static void deliver_weights(sheet *s, sheet_column *c)
{
    if (!c)
        return;
    if (has_attribute(s, "{'weight':")) {
        column_want_cells(s, c);
        sheet_load(s);
        for (int64_t row = 0; row < s->rows; row++) {
            span cell = cells_at(&c->cells, row);
            span_take_last(&cell, "}");
            cells_put(&c->cells, row, cell.at - c->cells.base, cell.length);
        }
    }
    column_finish_numbers(s, c, "mend it, or use --weight none");
    for (int64_t row = 0; row < s->rows; row++)
        if (isnan(c->numbers[row]))
            reader_refuse(s->r, "%s has no weight; mend it, or use --weight none",
                          sheet_place(s, row, c));
    s->r->in->edges.weights = reader_keep(c->numbers);
}

/* Adds the listed vertices after those of the edges, and returns the vertex of each. */
static int32_t *add_listed(const reader *r, const input *listed, lexicon *vertices)
{
    lexicon keys = {0};
    for (int64_t v = 0; v < vertices->count; v++)
        lexicon_add(r, &keys, key_of_name(r, vertices->names[v]));
    int32_t *rows = reader_array(r, listed->rows, sizeof *rows);
    int64_t linked = vertices->count, shared = 0;
    for (int64_t i = 0; i < listed->rows; i++) {
        span name = texts_span(listed->ids, i);
        rows[i] = lexicon_add(r, &keys, key_of_name(r, name));
        shared += rows[i] < linked;
        if (rows[i] == vertices->count) {
            vertices->names = reader_grow(r, vertices->names, keys.count, sizeof name);
            vertices->names[vertices->count++] = name;
        }
    }
    if (!shared && listed->rows > linked / 2)
        reader_warn(r, "no vertex of %s has an edge; its first column should name them",
                    listed->name);
    return rows;
}

/* How many edges join two vertices that have no other; -1 if the first edge is not among them. */
static int64_t count_lone_edges(const sheet *s, int64_t vertices, const int32_t *ends)
{
    for (int64_t i = 1; i < 2 * s->rows; i++)
        if ((ends[i] < 2) != (i == 1) || !ends[1])
            return -1;
    int32_t *degrees = reader_array(s->r, vertices, sizeof *degrees);
    for (int64_t i = 0; i < 2 * s->rows; i++)
        degrees[ends[i]] += degrees[ends[i]] < 2;
    int64_t lone = 0;
    for (int64_t e = 0; e < s->rows; e++)
        lone += degrees[ends[2 * e]] + degrees[ends[2 * e + 1]] == 2;
    return lone;
}

static bool has_digit(span name)
{
    while (name.length && !is_digit(*name.at))
        name = span_after(name, 1);
    return name.length > 0;
}

/* A header of unusual words looks like an edge that touches no other. It is taken for one where
 * such edges are too rare for one to come first by chance. */
static void drop_lone_first_edge(sheet *s, lexicon *vertices, int32_t *ends)
{
    enum { RARE = 20 };
    reader *r = s->r;
    if (s->has_header || r->options->header || s->rows < 4 || r->in->edges.weights ||
        column_is_numeric(&s->columns[0]))
        return;
    int64_t lone = count_lone_edges(s, vertices->count, ends);
    if (lone < 0)
        return;
    const char *names = reader_print(r, "%s and %s", reader_quote(r, vertices->names[0]),
                                     reader_quote(r, vertices->names[1]));
    /* "p1" and "p2" over "p3" are vertices like it. */
    if (RARE * lone > s->rows || (has_digit(vertices->names[0]) && has_digit(vertices->names[2]))) {
        reader_warn(r, "%s are only in the first row; if that is a header, add --header yes",
                    names);
        return;
    }
    reader_warn(r, "took %s for a header, as no edge has them; --header no keeps them", names);
    s->rows--;
    for (int64_t i = 0; i < 2 * s->rows; i++)
        ends[i] = ends[i + 2] - 2;
    vertices->count -= 2;
    memmove(vertices->names, vertices->names + 2, (size_t)vertices->count * sizeof(span));
    r->format = "an edge list with a header";
}

void read_edges(sheet *s)
{
    const reader *r = s->r;
    edge_columns c = choose_columns(s);
    int64_t count = 2 * s->rows;
    cells both = {s->origin, reader_array(r, count, sizeof(uint64_t)), 1};
    c.source->cells = (cells){both.base, both.places, 2};
    c.target->cells = (cells){both.base, both.places + 1, 2};
    sheet_load(s);
    deliver_weights(s, c.weight);

    lexicon vertices = {0};
    int32_t *ends = reader_keep(reader_array(r, count, sizeof *ends));
    lexicon_add_cells(r, &vertices, &both, count, ends);
    int32_t nameless = lexicon_find(&vertices, span_of(""));
    for (int64_t i = 0; nameless >= 0 && i < count; i++)
        if (ends[i] == nameless)
            reader_refuse(r, "%s names no vertex; --vertices adds those that have no edge",
                          sheet_place(s, i / 2, i % 2 ? c.target : c.source));
    reader_release(r, both.places);
    lexicon_merge(r, &vertices, key_of_name, false, ends, count);
    drop_lone_first_edge(s, &vertices, ends);
    lexicon_warn_of_odd_id(r, &vertices);
    r->in->edges = (input_edges){s->rows, SPECTRAL_INT32, ends, r->in->edges.weights};
    sheet_deliver(s);

    const input *listed = r->options->vertices ? read_side_table(r, r->options->vertices, 0) : NULL;
    int32_t *rows = listed ? add_listed(r, listed, &vertices) : NULL;
    r->in->rows = vertices.count;
    r->in->ids = lexicon_texts(r, &vertices);
    if (listed)
        adopt_roles(r, listed, rows);
}

/* The number of vertices, or 0 if an end is out of range. As unsigned, a negative end is huge. */
static int64_t count_vertices_in_place(const npy_array *array)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    int64_t count = 2 * array->rows;
    if (array->size == 4)
        for (int64_t i = 0; i < count; i++)
            narrow = MAX(narrow, ((const uint32_t *)array->values)[i]);
    else
        for (int64_t i = 0; i < count; i++)
            wide = MAX(wide, ((const uint64_t *)array->values)[i]);
    return MAX(narrow, wide) < INT32_MAX ? (int64_t)MAX(narrow, wide) + 1 : 0;
}

static void copy_ends(const sheet *s, const edge_columns *c)
{
    input *in = s->r->in;
    int32_t *ends = reader_keep(reader_array(s->r, 2 * s->rows, sizeof *ends));
    for (int64_t i = 0; i < 2 * s->rows; i++) {
        const sheet_column *column = i % 2 ? c->target : c->source;
        double end = npy_at(s->array, i / 2, column - s->columns);
        if (!(end >= 0 && end < INT32_MAX) || end != (int32_t)end)
            reader_refuse(s->r, "%s is %g, but a vertex is a whole number from 0 to %d",
                          sheet_place(s, i / 2, column), end, INT32_MAX - 1);
        ends[i] = (int32_t)end;
        in->rows = MAX(in->rows, ends[i] + 1);
    }
    in->edges = (input_edges){s->rows, SPECTRAL_INT32, ends, NULL};
}

static void add_numbered_vertices(const reader *r)
{
    const input *listed = read_side_table(r, r->options->vertices, 0);
    int32_t *rows = reader_array(r, listed->rows, sizeof *rows);
    for (int64_t i = 0; i < listed->rows; i++) {
        int64_t vertex = numeral_count(texts_span(listed->ids, i));
        if (vertex < 0 || vertex >= INT32_MAX)
            reader_refuse(r, "its vertices are numbers from 0, but %s lists %s", listed->name,
                          reader_quote(r, texts_span(listed->ids, i)));
        rows[i] = (int32_t)vertex;
        r->in->rows = MAX(r->in->rows, vertex + 1);
    }
    adopt_roles(r, listed, rows);
}

void read_array_edges(sheet *s)
{
    input *in = s->r->in;
    const npy_array *array = s->array;
    if (array->rows <= 3 && array->columns > 4 && !options_name_columns(s->r->options))
        reader_refuse(s->r, "it has an edge a column; save its transpose, with an edge a row");
    edge_columns c = choose_columns(s);
    if (s->width == 2 && c.source == s->columns && npy_lies_ready(array, 'i'))
        in->rows = count_vertices_in_place(array);
    if (in->rows) {
        spectral_type type = array->size == 4 ? SPECTRAL_INT32 : SPECTRAL_INT64;
        in->edges = (input_edges){s->rows, type, array->values, NULL};
        reader_keep(array->file.storage);
    } else {
        copy_ends(s, &c);
    }
    if (c.weight)
        sheet_load(s);
    deliver_weights(s, c.weight);
    sheet_deliver(s);
    if (s->r->options->vertices)
        add_numbered_vertices(s->r);
}
