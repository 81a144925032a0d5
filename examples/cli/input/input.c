/* Tells the format, and hands the file to its reader. */
#include <stdio.h>
#include <stdlib.h>

#include "kinds.h"

/* Flags that only one kind has settle it, and so do the extensions of edge lists. */
static input_kind implied_kind(const reader *r)
{
    const input_options *o = r->options;
    if (o->kind != INPUT_AUTO)
        return o->kind;
    if (o->text)
        return INPUT_TEXT;
    if (o->source || o->target || o->weight || o->vertices)
        return INPUT_EDGES;
    if (o->features || o->transpose || o->categories || o->numbers || o->numbers_only)
        return o->distances ? INPUT_MATRIX : INPUT_POINTS;
    if (source_has_extension(r, "edges|edgelist|el|ncol|cites"))
        return INPUT_EDGES;
    return o->distances ? INPUT_MATRIX : INPUT_AUTO;
}

/* Where the rows of the result are not those of a table, their labels come from a second file. */
static void move_roles_aside(reader *r, input_options *o)
{
    const char *named = o->truth ? o->truth : o->label ? o->label : o->group ? o->group : o->keep;
    bool edges = r->in->kind == INPUT_EDGES;
    if (named && !(edges && o->vertices) && !o->row_names)
        reader_refuse(r, "its %s have no column \"%s\"; give a table of them with --%s FILE",
                      edges ? "vertices" : "rows", named, edges ? "vertices" : "row-names");
    r->side_options =
        (input_options){.truth = o->truth, .label = o->label, .group = o->group, .keep = o->keep};
    o->truth = o->label = o->group = o->keep = NULL;
    if (edges) {
        r->side_options.id = o->id;
        o->id = NULL;
    }
}

static void read_texts(sheet *s)
{
    const reader *r = s->r;
    sheet_column *c = sheet_claim(s, "text", r->options->text, "texts");
    c = c ? c : sheet_text_column(s);
    if (!c)
        reader_refuse(r,
                      "it is not clear which of its %s holds the texts; name it with --text, or "
                      "read whole lines with --separator none",
                      reader_count(r, s->width, "column"));
    c->treatment = "texts";
    column_want_cells(s, c);
    sheet_load(s);
    r->in->texts = cells_texts(r, &c->cells, s->rows);
}

static void read_sheet(sheet *s, input_options *options)
{
    reader *r = s->r;
    input *in = r->in;
    const bool collection = reads_collection(options);
    if ((in->kind == INPUT_EDGES && !collection) || options->transpose ||
        (s->array && options->row_names))
        move_roles_aside(r, options);
    sheet_claim_roles(s);
    if (in->kind == INPUT_AUTO)
        in->kind = sheet_infer_kind(s);
    else if (in->kind == INPUT_MATRIX && options->distances && sheet_names_ends(s))
        in->kind = INPUT_EDGES;
    if (in->kind != INPUT_RATINGS)
        sheet_settle_empty_rows(
            s, !options->transpose &&
                   (in->kind == INPUT_AUTO || in->kind == INPUT_POINTS || in->kind == INPUT_TEXT));
    if (in->kind == INPUT_EDGES) {
        if (!collection &&
            (options->id || options->truth || options->label || options->group || options->keep))
            move_roles_aside(r, options);
        s->id = NULL;
        (s->array ? read_array_edges : read_edges)(s);
        return;
    }
    in->rows = s->rows;
    if (in->kind == INPUT_TEXT)
        read_texts(s);
    else if (in->kind == INPUT_TABLE)
        sheet_load(s);
    else if (in->kind == INPUT_RATINGS || in->kind == INPUT_PAIRS)
        read_ratings(s);
    else
        read_points(s);
    if (in->rows != s->rows && (s->id || s->truth || s->label || s->group || *s->kept))
        reader_refuse(r, "its ratings are not one a row, so no column can go with them");
    sheet_deliver(s);
}

static void require_kind(const reader *r, const char *format, unsigned kinds)
{
    if (!((kinds | 1U << INPUT_AUTO | 1U << INPUT_POINTS | 1U << INPUT_MATRIX) >> r->in->kind & 1))
        reader_refuse(r, "%s cannot be read as %s", format, input_kind_name(r->in->kind));
}

static void cut_piece(npy_array *array, input_piece *piece)
{
    piece->more_follows = array->rows - piece->first_row > piece->rows;
    array->values += piece->first_row * array->row_step * array->size;
    array->rows = MIN(MAX(array->rows - piece->first_row, 0), piece->rows);
    piece->first_row += array->rows;
}

/* Edges may also lie one a column, as in PyTorch Geometric's edge_index. */
static bool holds_edge_columns(const reader *r, const npy_array *array)
{
    return (array->rows == 2 || array->rows == 3) && array->columns > 4 &&
           !options_name_columns(r->options);
}

static bool array_holds_edges(reader *r, const npy_array *array)
{
    npy_array by_rows = holds_edge_columns(r, array) ? npy_transposed(array) : *array;
    if (array->kind == 'b' || by_rows.columns > 4 || options_name_columns(r->options))
        return false;
    return sheet_infer_kind(sheet_from_array(r, &by_rows)) == INPUT_EDGES;
}

static void read_npy(reader *r, source file, input_options *options)
{
    input *in = r->in;
    require_kind(r, "an array of numbers", ~(1U << INPUT_TEXT));
    npy_array array = npy_open(r, file);
    if (options->piece)
        cut_piece(&array, options->piece);
    if (options->row_names && in->kind != INPUT_EDGES && !options->ignore && !options->id)
        move_roles_aside(r, options);
    if (in->kind == INPUT_AUTO && array_holds_edges(r, &array))
        in->kind = INPUT_EDGES;
    if (in->kind == INPUT_EDGES && holds_edge_columns(r, &array))
        array = npy_transposed(&array);
    bool whole = in->kind == INPUT_AUTO || in->kind == INPUT_POINTS || in->kind == INPUT_MATRIX;
    if (!whole || options_name_columns(options)) {
        read_sheet(sheet_from_array(r, &array), options);
        return;
    }
    read_array_matrix(r, &array);
    settle_matrix_kind(r);
}

static void refuse_markup(const reader *r, span text)
{
    span start = span_trim((span){text.at, MIN(text.length, 100)});
    if (r->options->separator)
        return;
    if (source_has_extension(r, "gml|graphml|gexf") || span_starts(start, "*Vertices"))
        reader_refuse(r, "GML, GraphML, GEXF and Pajek files are not read; export an edge list");
    if (source_has_extension(r, "json|jsonl|ndjson|arff") || span_starts(start, "<?xml") ||
        span_starts(start, "<!DOCTYPE") || span_starts(start, "{\"") || span_starts(start, "[{"))
        reader_refuse(r, "JSON, XML, HTML and ARFF files are not read; save the table as CSV");
}

static void refuse_column_flags(const reader *r, const char *format)
{
    const input_options *o = r->options;
    const char *flag = o->id           ? "id"
                       : o->categories ? "categories"
                       : o->columns    ? "columns"
                       : o->vertices   ? "vertices"
                                       : NULL;
    if (o->ignore && !span_among(span_of(o->ignore), "label"))
        flag = "ignore";
    if (flag || o->keep)
        reader_refuse(r, "--%s does not apply to %s", flag ? flag : "keep", format);
}

static void read_text_file(reader *r, span text, input_options *options)
{
    refuse_markup(r, text);
    if (is_matrix_market(text)) {
        require_kind(r, "a Matrix Market file", ~(1U << INPUT_TEXT | 1U << INPUT_TABLE));
        move_roles_aside(r, options);
        refuse_column_flags(r, "a Matrix Market file");
        read_matrix_market(r, text);
    } else if (is_libsvm(r, text)) {
        require_kind(r, "a LIBSVM file", 0);
        if (options->transpose)
            move_roles_aside(r, options);
        refuse_column_flags(r, "a LIBSVM file");
        read_libsvm(r, text);
    } else {
        const char *dialect = recognize_edge_list(r, &text, options);
        read_sheet(sheet_from_text(r, text), options);
        r->format = dialect ? dialect : r->format;
    }
}

static const char *describe_content(const reader *r)
{
    const input *in = r->in;
    switch (in->kind) {
    case INPUT_POINTS:
        if (r->options->numbers_only)
            return reader_print(r, "%s by %s", reader_count(r, in->rows, "student"),
                                reader_count(r, spectral_matrix_columns(in->matrix), "question"));
        return reader_print(r, "%s of %s", reader_count(r, in->rows, "point"),
                            reader_count(r, spectral_matrix_columns(in->matrix), "column"));
    case INPUT_MATRIX:
        return reader_print(r, "a %" PRId64 " x %" PRId64 " matrix of %s", in->rows, in->rows,
                            r->options->distances ? "distances" : "similarities");
    case INPUT_EDGES:
        return reader_print(
            r, "%s among %" PRId64 " vertices%s",
            reader_count(r, in->edges.count, in->edges.weights ? "weighted edge" : "edge"),
            in->rows,
            in->is_collection
                ? reader_print(r, " in %s",
                               reader_count(r, spectral_texts_count(in->group.names), "graph"))
                : "");
    case INPUT_RATINGS:
        return reader_print(r, "%s of %s by %s", reader_count(r, in->rows, "rating"),
                            reader_count(r, spectral_texts_count(in->ratings.items.names), "item"),
                            reader_count(r, spectral_texts_count(in->ratings.users.names), "user"));
    default:
        return reader_count(r, in->rows,
                            in->kind == INPUT_TEXT    ? "text"
                            : in->kind == INPUT_PAIRS ? "pair"
                                                      : "row");
    }
}

typedef struct request {
    spectral_context *ctx;
    const char *path;
    const void *bytes; /* NULL to open the path */
    size_t size;
    const input_options *options;
} request;

static void read_file(reading *all, const request *asked)
{
    input *in = &all->result;
    input_options options = asked->options ? *asked->options : (input_options){0};
    reader r = {.reading = all, .ctx = asked->ctx, .options = &options, .in = in};
    in->name = asked->path;
    in->name = reader_print(&r, "%s", strcmp(asked->path, "-") ? asked->path : "standard input");
    in->kind = options.kind = implied_kind(&r);
    if (options.transpose && in->kind != INPUT_POINTS && in->kind != INPUT_MATRIX)
        reader_refuse(&r, "--transpose does not apply to %s", input_kind_name(in->kind));
    if (options.vertices && in->kind != INPUT_EDGES)
        reader_refuse(&r, "--vertices applies only to edges; --row-names names other rows");
    source file =
        asked->bytes ? source_copy(&r, asked->bytes, asked->size) : source_open(&r, asked->path);
    if (source_is_npy(file.bytes))
        read_npy(&r, file, &options);
    else
        read_text_file(&r, source_text(&r, file, !is_matrix_market(file.bytes)), &options);
    if (options.distances && in->kind == INPUT_EDGES)
        deliver_edge_distances(&r);
    if (options.row_names)
        read_row_names(&r);
    in->description = reader_print(&r, "%s, from %s", describe_content(&r), r.format);
}

static bool try_reading(reading *all, const request *asked)
{
    if (setjmp(all->escape))
        return false;
    read_file(all, asked);
    return true;
}

static input *fulfil(const request *asked, input_error *error)
{
    reading *all = calloc(1, sizeof *all);
    if (!all) {
        snprintf(error->text, sizeof error->text, "out of memory");
        return NULL;
    }
    int64_t limit = asked->options ? asked->options->memory_limit : 0;
    all->bytes_left = limit ? limit : spectral_context_memory_available(asked->ctx);
    all->error = error;
    if (!try_reading(all, asked)) {
        input_free(&all->result);
        return NULL;
    }
    reading_release(all, false);
    return &all->result;
}

input *input_read(spectral_context *ctx, const char *path, const input_options *options,
                  input_error *error)
{
    return fulfil(&(request){ctx, path, NULL, 0, options}, error);
}

input *input_parse(spectral_context *ctx, const char *name, const void *bytes, size_t size,
                   const input_options *options, input_error *error)
{
    return fulfil(&(request){ctx, name, size ? bytes : "", size, options}, error);
}

void input_free(input *in)
{
    if (in)
        reading_release((reading *)in, true);
    free(in);
}

const char *input_id(const input *in, int64_t row, char buffer[INPUT_ID_SIZE])
{
    if (in->ids)
        return spectral_texts_at(in->ids, row);
    char *digit = buffer + INPUT_ID_SIZE - 1;
    *digit = '\0';
    int64_t number = in->first_id + row;
    do
        *--digit = (char)('0' + number % 10);
    while (number /= 10);
    return digit;
}
