/* Edge lists, from text or from an array. */
#include "headings.h"
#include "kinds.h"

/* More names than this come from a program, whose ids may well differ in letter case alone. */
enum { MOST_TYPED_NAMES = 10000 };

typedef struct edge_columns {
    sheet_column *source, *target;
    edge_weights weights;
} edge_columns;

static sheet_column *settle_end(const sheet *s, sheet_column *c, const char *treatment)
{
    c = c ? c : sheet_first_free(s);
    if (!c)
        reader_refuse(s->r, "an edge list needs two columns, but it has %s; check --separator",
                      s->width == 1 ? "one" : "too few left");
    c->treatment = treatment;
    return c;
}

static sheet_column *find_end(sheet *s, sheet_column *given, const char *headings,
                              const char *treatment)
{
    sheet_column *c = given ? given : sheet_find_free(s, headings);
    return c ? settle_end(s, c, treatment) : NULL;
}

static edge_columns choose_columns(sheet *s)
{
    const input_options *options = s->r->options;
    edge_columns c = {.weights = claim_weights(s)};
    c.source = sheet_claim(s, "source", options->source, "sources");
    c.target = sheet_claim(s, "target", options->target, "targets");
    c.source = find_end(s, c.source, SOURCE_HEADINGS, "sources");
    c.target = find_end(s, c.target, TARGET_HEADINGS, "targets");
    bool ends_are_named = c.source && c.target;
    c.source = settle_end(s, c.source, "sources");
    c.target = settle_end(s, c.target, "targets");
    if (c.source == c.target || c.weights.column == c.source || c.weights.column == c.target)
        reader_refuse(s->r, "--source, --target and --weight must name different columns");
    settle_weights(s, &c.weights, ends_are_named);
    return c;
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

/* A header of unusual words looks like an edge that touches no other. But "p1" and "p2" over "p3"
 * are vertices like it. */
static void refuse_lone_first_edge(const sheet *s, const lexicon *vertices, const int32_t *ends)
{
    const reader *r = s->r;
    const input_piece *piece = r->options->piece;
    if (s->has_header || r->options->header || s->rows < 4 || r->in->edges.weights ||
        column_is_numeric(&s->columns[0]) || !ends[1] || (piece && piece->lead_lines))
        return;
    for (int64_t i = 2; i < 2 * s->rows; i++)
        if (ends[i] < 2)
            return;
    const span *names = vertices->names;
    if (!is_digit(span_end(names[0])[-1]) || !is_digit(span_end(names[2])[-1]))
        reader_refuse(r,
                      "%s and %s are only in the first row; say whether that is a header with "
                      "--header yes or --header no",
                      reader_quote(r, names[0]), reader_quote(r, names[1]));
}

/* Each side of a bipartite graph has its own numbers, so its vertices become "L1" and "R1". */
static lexicon separate_sides(const reader *r, const lexicon *names, int32_t *ends, int64_t count)
{
    lexicon vertices = {0};
    int32_t *vertex_plus_one = reader_array(r, 2 * names->count, sizeof *vertex_plus_one);
    for (int64_t i = 0; i < count; i++) {
        int32_t *known = &vertex_plus_one[2 * (int64_t)ends[i] + i % 2];
        if (!*known) {
            span name = names->names[ends[i]];
            char *sided = reader_array(r, name.length + 2, 1);
            sided[0] = i % 2 ? 'R' : 'L';
            memcpy(sided + 1, name.at, (size_t)name.length);
            *known = 1 + lexicon_add(r, &vertices, (span){sided, name.length + 1});
        }
        ends[i] = *known - 1;
    }
    return vertices;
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
    r->in->edges.weights = finish_weights(s, &c.weights);

    lexicon vertices = {0};
    int32_t *ends = reader_keep(reader_array(r, count, sizeof *ends));
    lexicon_add_cells(r, &vertices, &both, count, ends);
    int32_t nameless = lexicon_find(&vertices, span_of(""));
    for (int64_t i = 0; nameless >= 0 && i < count; i++)
        if (ends[i] == nameless)
            reader_refuse(r, "%s names no vertex; %s adds those that have no edge",
                          sheet_place(s, i / 2, i % 2 ? c.target : c.source),
                          s->group ? "a self-loop" : "--vertices");
    reader_release(r, both.places);
    lexicon_merge(r, &vertices, key_of_name, false, ends, count);
    if (!s->group)
        refuse_lone_first_edge(s, &vertices, ends);
    lexicon_warn_of_odd_id(r, &vertices);
    if (vertices.count <= MOST_TYPED_NAMES)
        lexicon_warn_of_misspellings(r, &vertices, "vertices");
    if (r->is_bipartite)
        vertices = separate_sides(r, &vertices, ends, count);
    r->in->edges = (input_edges){s->rows, SPECTRAL_INT32, ends, r->in->edges.weights};
    sheet_deliver(s);
    if (s->group) {
        separate_graphs(s, ends, vertices.count);
        return;
    }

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

static int32_t *copy_ends(const sheet *s, const edge_columns *c)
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
    return ends;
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
    edge_columns c = choose_columns(s);
    spectral_type type = npy_type(array);
    if (s->width == 2 && c.source == s->columns && array->column_step == 1 &&
        (type == SPECTRAL_INT32 || type == SPECTRAL_INT64))
        in->rows = count_vertices_in_place(array);
    int32_t *ends = NULL;
    if (in->rows) {
        in->edges = (input_edges){s->rows, type, array->values, NULL};
        reader_keep(array->file.storage);
    } else {
        ends = copy_ends(s, &c);
    }
    if (c.weights.column || s->group)
        sheet_load(s);
    in->edges.weights = finish_weights(s, &c.weights);
    sheet_deliver(s);
    if (s->group && ends)
        separate_graphs(s, ends, in->rows);
    if (s->r->options->vertices)
        add_numbered_vertices(s->r);
}
