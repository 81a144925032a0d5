/* An edge list that holds many graphs, each with its own names for its vertices. */
#include "kinds.h"

/* Each graph's code in a column that must not vary within a graph, but for gaps. */
static int32_t *code_of_each_graph(const sheet *s, const sheet_column *c,
                                   const input_labels *column)
{
    const reader *r = s->r;
    const input_labels *graphs = &r->in->group;
    const int64_t count = spectral_texts_count(graphs->names);
    int32_t *codes = reader_array(r, count, sizeof *codes);
    memset(codes, -1, (size_t)count * sizeof *codes);
    for (int64_t row = 0; row < s->rows; row++) {
        const int32_t graph = graphs->codes[row], code = column->codes[row];
        if (code >= 0 && codes[graph] >= 0 && code != codes[graph])
            reader_refuse(
                r, "%s is %s, but an earlier edge of the graph %s has %s; a graph has one class",
                sheet_place(s, row, c), reader_quote(r, texts_span(column->names, code)),
                reader_quote(r, texts_span(graphs->names, graph)),
                reader_quote(r, texts_span(column->names, codes[graph])));
        codes[graph] = MAX(codes[graph], code);
    }
    return codes;
}

static void move_to_vertices(const sheet *s, const sheet_column *c, input_labels *column,
                             const int32_t *graph_of_vertex)
{
    if (!c)
        return;
    const int32_t *codes = code_of_each_graph(s, c, column);
    column->codes = reader_keep(reader_array(s->r, s->r->in->rows, sizeof *column->codes));
    for (int64_t vertex = 0; vertex < s->r->in->rows; vertex++)
        column->codes[vertex] = codes[graph_of_vertex[vertex]];
}

/* The rows of the sheet, graph after graph. */
static int32_t *rows_by_graph(const sheet *s)
{
    const input_labels *graphs = &s->r->in->group;
    const int64_t count = spectral_texts_count(graphs->names);
    int64_t *next = reader_array(s->r, count + 1, sizeof *next);
    int32_t *rows = reader_array(s->r, s->rows, sizeof *rows);
    for (int64_t row = 0; row < s->rows; row++) {
        if (graphs->codes[row] < 0)
            reader_refuse(s->r, "%s names no graph", sheet_place(s, row, s->group));
        next[graphs->codes[row] + 1]++;
    }
    for (int64_t graph = 1; graph < count; graph++)
        next[graph] += next[graph - 1];
    for (int32_t row = 0; row < s->rows; row++)
        rows[next[graphs->codes[row]]++] = row;
    return rows;
}

void separate_graphs(const sheet *s, int32_t *ends, int64_t names)
{
    const reader *r = s->r;
    input *in = r->in;
    if (2 * s->rows > INT32_MAX)
        reader_refuse(r, "a collection of graphs can have up to %d edges", INT32_MAX / 2);
    const int32_t *rows = rows_by_graph(s);
    int32_t *latest_plus_one =
        reader_array(r, names, sizeof *latest_plus_one); /* a name's vertex */
    int32_t *graph_of_vertex = reader_keep(reader_array(r, 2 * s->rows, sizeof *graph_of_vertex));
    int32_t vertices = 0;
    for (int64_t i = 0; i < 2 * s->rows; i++) {
        const int64_t row = rows[i / 2];
        const int32_t graph = in->group.codes[row];
        int32_t *end = &ends[2 * row + i % 2];
        int32_t *latest = &latest_plus_one[*end];
        if (!*latest || graph_of_vertex[*latest - 1] != graph) {
            graph_of_vertex[vertices++] = graph;
            *latest = vertices;
        }
        *end = *latest - 1;
    }
    in->rows = vertices;
    in->is_collection = true;
    move_to_vertices(s, s->label, &in->label, graph_of_vertex);
    move_to_vertices(s, s->truth, &in->truth, graph_of_vertex);
    in->group.codes = graph_of_vertex;
}
