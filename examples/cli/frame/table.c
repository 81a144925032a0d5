#include "frame/frame.h"

void table_add(table *results, table_column column)
{
    /* The room doubles whenever the count is a power of two. */
    if ((results->count & (results->count - 1)) == 0) {
        table_column *columns = allocate(2 * results->count + 1, sizeof *columns);
        for (int64_t i = 0; i < results->count; i++)
            columns[i] = results->columns[i];
        results->columns = columns;
    }
    if (column.ids && column.ids->ids) {
        column.texts = column.ids->ids;
        column.ids = NULL;
    }
    column.stride = column.stride ? column.stride : 1;
    results->columns[results->count++] = column;
}

void table_add_kept(table *results, const input *in)
{
    int64_t own_columns = results->count;
    for (int64_t i = 0; i < in->kept_count; i++) {
        const char *name = in->kept_names[i];
        for (int64_t j = 0; j < own_columns; j++)
            if (!strcmp(name, results->columns[j].name))
                name = text_of("input_%s", name);
        table_add(results, (table_column){name, .texts = in->kept[i]});
    }
}

const double *values_of(command *cmd, const spectral_matrix *matrix)
{
    double *values =
        allocate(spectral_matrix_rows(matrix) * spectral_matrix_columns(matrix), sizeof *values);
    must(cmd, spectral_matrix_read(cmd->ctx, matrix, SPECTRAL_FLOAT64, values));
    return values;
}

void table_add_matrix(command *cmd, table *results, const char *prefix,
                      const spectral_matrix *matrix)
{
    const double *values = values_of(cmd, matrix);
    int64_t columns = spectral_matrix_columns(matrix);
    for (int64_t i = 0; i < columns; i++)
        table_add(results, (table_column){text_of("%s%" PRId64, prefix, i + 1), .reals = values + i,
                                          .stride = columns, .in_npy = true});
}

static inline int64_t cell_int(const table_column *column, int64_t row)
{
    int64_t at = row * column->stride;
    if (column->int32s)
        return column->int32s[at];
    if (column->switches)
        return column->switches[at];
    return column->int64s ? column->int64s[at] : row + (column->ids ? column->ids->first_id : 0);
}

double cell_number(const table_column *column, int64_t row)
{
    return column->reals ? column->reals[row * column->stride] : (double)cell_int(column, row);
}

const char *cell_text(const table_column *column, int64_t row, int64_t *length)
{
    if (!column->texts && !column->strings)
        return NULL;
    int64_t index = cell_int(column, row);
    const char *text = column->texts ? spectral_texts_at(column->texts, index)
                       : index < 0   ? NULL
                                     : column->strings[index];
    text = text ? text : "";
    *length = column->texts ? spectral_texts_length(column->texts, index) : (int64_t)strlen(text);
    return text;
}

/* Whether a spreadsheet would run the text. A signed number, in any country's spelling, is safe. */
static bool is_formula(const char *text)
{
    text += strspn(text, " ");
    if (*text != '+' && *text != '-')
        return *text && strchr("=@\t\r", *text);
    size_t digits = strspn(++text, "0123456789.,% ");
    text += digits;
    if (digits && (*text == 'e' || *text == 'E')) {
        text += 1 + (text[1] == '+' || text[1] == '-');
        text += strspn(text, "0123456789");
    }
    return *text != '\0';
}

typedef struct csv_writer {
    buffer text;
    char separator;
    bool verbatim;
} csv_writer;

static char *format_text(const csv_writer *csv, char *at, const char *text, int64_t length)
{
    bool quoted = false;
    for (int64_t i = 0; i < length; i++)
        quoted |= (text[i] == csv->separator) | (text[i] == '"') | (text[i] == '\n') |
                  (text[i] == '\r') | (text[i] == ';');
    if (quoted)
        *at++ = '"';
    if (!csv->verbatim && (unsigned char)*text <= '@' && is_formula(text))
        *at++ = '\'';
    if (!quoted)
        return (char *)memcpy(at, text, (size_t)length) + length;
    for (int64_t i = 0; i < length; i++) {
        if (text[i] == '"')
            *at++ = '"';
        *at++ = text[i];
    }
    *at = '"';
    return at + 1;
}

/* Row -1 is the header. */
static void put_row(csv_writer *csv, const table *results, int64_t row)
{
    int64_t numbers = results->count * (NUMBER_ROOM + 1);
    char *at = buffer_room(&csv->text, numbers);
    for (const table_column *column = results->columns; column < results->columns + results->count;
         column++) {
        int64_t length = row < 0 ? (int64_t)strlen(column->name) : 0;
        const char *text = row < 0 ? column->name : cell_text(column, row, &length);
        if (text) {
            csv->text.size = at - csv->text.bytes;
            at = format_text(csv, buffer_room(&csv->text, 2 * length + numbers), text, length);
        } else if (!column->reals) {
            at = format_int(at, cell_int(column, row));
        } else if (!isnan(cell_number(column, row))) {
            at = (column->is_share ? format_share : format_real)(at, cell_number(column, row));
        }
        *at++ = csv->separator;
    }
    at[-1] = '\n';
    csv->text.size = at - csv->text.bytes;
}

/* Threads format a stretch of rows each, which are then joined in order. */
static void put_rows(csv_writer *csv, const table *results, int threads)
{
    enum { STRETCH_CELLS = 1 << 15, SERIAL_STRETCHES = 8 };
    int64_t stretch = STRETCH_CELLS / results->count + 1;
    threads = results->rows > SERIAL_STRETCHES * stretch ? threads : 1;
    buffer *parts = allocate(threads, sizeof *parts);
    for (int i = 0; i < threads; i++)
        buffer_room(&parts[i], 0); /* the first allocation is not thread-safe */
    for (int64_t first = 0; first < results->rows; first += threads * stretch) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(threads)
#endif
        for (int i = 0; i < threads; i++) {
            csv_writer part = {parts[i], csv->separator, csv->verbatim};
            part.text.size = 0;
            int64_t end = first + (i + 1) * stretch;
            for (int64_t row = end - stretch; row < end && row < results->rows; row++)
                put_row(&part, results, row);
            parts[i] = part.text;
        }
        for (int i = 0; i < threads; i++)
            put_bytes(&csv->text, parts[i].bytes, parts[i].size);
    }
}

/* Version 1.0 of NumPy's format: the header is padded, so that the values start at byte 128. */
static void put_npy_header(buffer *bytes, const char *type, int64_t rows, int64_t columns)
{
    enum { PREAMBLE = 10, HEADER = 118 };
    const char *shape = columns == 1 ? text_of("%" PRId64 ",", rows)
                                     : text_of("%" PRId64 ", %" PRId64, rows, columns);
    put_bytes(bytes, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER, 0}, PREAMBLE);
    put_format(bytes, "%-*s\n", HEADER - 1,
               text_of("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", type, shape));
}

static buffer npy_of(const table *results, int64_t all_rows)
{
    table values = {.rows = results->rows};
    bool narrow = true;
    for (const table_column *column = results->columns; column < results->columns + results->count;
         column++)
        if (column->in_npy) {
            table_add(&values, *column);
            narrow &= column->int32s || column->switches;
        }
    if (values.count == 0)
        die("this table holds text, and cannot be saved as .npy");

    buffer bytes = {0};
    if (all_rows >= 0)
        put_npy_header(&bytes, narrow ? "<i4" : "<f8", all_rows, values.count);
    int64_t size = values.rows * values.count * (narrow ? 4 : 8);
    void *array = buffer_room(&bytes, size);
    bytes.size += size;
    if (values.count == 1 && values.columns->int32s && values.columns->stride == 1) {
        memcpy(array, values.columns->int32s, (size_t)size);
        return bytes;
    }
    for (int64_t row = 0, at = 0; row < values.rows; row++)
        for (int64_t i = 0; i < values.count; i++, at++) {
            if (narrow)
                ((int32_t *)array)[at] = (int32_t)cell_int(&values.columns[i], row);
            else
                ((double *)array)[at] = cell_number(&values.columns[i], row);
        }
    return bytes;
}

buffer format_table(command *cmd, const char *path, const table *results, int64_t all_rows)
{
    if (has_suffix(path, ".npy"))
        return npy_of(results, all_rows);
    csv_writer csv = {.separator = has_suffix(path, ".tsv") ? '\t' : ',',
                      .verbatim = flag_on(cmd, "verbatim")};
    if (all_rows >= 0)
        put_row(&csv, results, -1);
    put_rows(&csv, results, spectral_context_threads(cmd->ctx));
    return csv.text;
}

void write_table(command *cmd, const char *path, const table *results)
{
    double start = seconds_now();
    buffer text = format_table(cmd, path, results, results->rows);
    write_bytes(cmd, path, text.bytes, text.size);
    report_seconds(cmd, "write", seconds_now() - start);
}
