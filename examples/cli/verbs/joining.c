#include "verbs/joining.h"

#include "report.h"
#include "verbs/dataset.h"

const spectral_texts *join_texts(command *cmd, const input **files, int count, int64_t rows)
{
    const char **strings = allocate(rows, sizeof *strings);
    for (int64_t file = 0, row = 0; file < count; file++)
        for (int64_t i = 0; i < files[file]->rows; i++)
            strings[row++] = spectral_texts_at(files[file]->texts, i);
    return texts_of(cmd, rows, strings);
}

/* Only a LIBSVM file with an index 0 has names. Beside it, the others' first column is index 1. */
static bool counts_from_zero(const input *in)
{
    return spectral_matrix_is_sparse(in->matrix) && spectral_matrix_column_names(in->matrix);
}

static spectral_matrix *join_sparse(command *cmd, const input **files, int count, int64_t rows,
                                    const spectral_texts **names)
{
    bool from_zero = false;
    for (int file = 0; file < count; file++)
        from_zero |= counts_from_zero(files[file]);
    int64_t entries = 0;
    int64_t columns = 0;
    for (int file = 0; file < count; file++) {
        const spectral_matrix *part = files[file]->matrix;
        int64_t width = spectral_matrix_columns(part) + from_zero - counts_from_zero(files[file]);
        entries += spectral_matrix_entries(part);
        columns = width > columns ? width : columns;
    }
    *names = from_zero ? texts_of(cmd, columns, counting_names(columns)) : NULL;
    int64_t *starts = allocate(rows + 1, sizeof *starts);
    int64_t *indices = allocate(entries, sizeof *indices);
    double *values = allocate(entries, sizeof *values);
    for (int64_t file = 0, row = 0, entry = 0; file < count; file++) {
        sparse_copy part = sparse_copy_of(cmd, files[file]->matrix);
        for (int64_t i = 0; i < files[file]->rows; i++, starts[++row] = entry)
            for (int64_t e = part.starts[i]; e < part.starts[i + 1]; e++, entry++) {
                indices[entry] = part.columns[e] + from_zero - counts_from_zero(files[file]);
                values[entry] = part.values[e];
            }
    }
    spectral_matrix *joined = NULL;
    must(cmd, spectral_matrix_view_csr(cmd->ctx, rows, columns, SPECTRAL_INT64, starts, indices,
                                       SPECTRAL_FLOAT64, values, &joined));
    return joined;
}

const int64_t *places_among(const spectral_texts *some, const spectral_texts *all)
{
    if (!some || !all)
        return NULL;
    int64_t count = spectral_texts_count(some), found = 0;
    int64_t *places = allocate(count, sizeof *places);
    for (int64_t j = 0; j < spectral_texts_count(all); j++) {
        const char *name = spectral_texts_at(all, j);
        if (found < count && !strcmp(name, spectral_texts_at(some, found)))
            places[found++] = j;
        else if (!strchr(name, '='))
            return NULL;
    }
    return found == count ? places : NULL;
}

/* Also marks the columns that vary within the file. */
static void place_rows(command *cmd, const input *in, const int64_t *places, int64_t width,
                       double *values, bool *varies)
{
    int64_t columns = spectral_matrix_columns(in->matrix);
    const double *own = values_of(cmd, in->matrix);
    for (int64_t i = 0; i < in->rows; i++)
        for (int64_t j = 0; j < columns; j++) {
            int64_t place = places ? places[j] : j;
            values[i * width + place] = own[i * columns + j];
            varies[place] |= own[i * columns + j] != own[j];
        }
}

/* Lists the columns to keep. A category column that is constant within each file only repeats the
 * class, and new rows will lack it, so it is left out. */
static int64_t informative_columns(const spectral_texts *names, int64_t width, const bool *varies,
                                   int64_t *kept)
{
    int64_t count = 0;
    for (int64_t first = 0, end = 1; first < width; first = end++) {
        const char *name = names ? spectral_texts_at(names, first) : "";
        size_t heading = strcspn(name, "=");
        bool is_informative = !name[heading] || varies[first];
        while (name[heading] && end < width &&
               !strncmp(name, spectral_texts_at(names, end), heading + 1))
            is_informative |= varies[end++];
        while (is_informative && first < end)
            kept[count++] = first++;
    }
    return count;
}

static spectral_matrix *join_dense(command *cmd, const input **files, int count, int64_t rows,
                                   const spectral_texts **names)
{
    int64_t width =
        *names ? spectral_texts_count(*names) : spectral_matrix_columns(files[0]->matrix);
    double *values = allocate(rows * width, sizeof *values);
    bool *varies = allocate(width, sizeof *varies);
    for (int64_t file = 0, row = 0; file < count; row += files[file++]->rows) {
        const spectral_matrix *part = files[file]->matrix;
        const int64_t *places = places_among(spectral_matrix_column_names(part), *names);
        if (!places && spectral_matrix_columns(part) != width)
            die("%s has %" PRId64 " columns, but the other files have %" PRId64, files[file]->name,
                spectral_matrix_columns(part), width);
        place_rows(cmd, files[file], places, width, values + row * width, varies);
    }
    int64_t *kept = allocate(width, sizeof *kept);
    int64_t columns = informative_columns(*names, width, varies, kept);
    if (columns < width) {
        const char **kept_names = allocate(columns, sizeof *kept_names);
        for (int64_t j = 0; j < columns; j++)
            kept_names[j] = spectral_texts_at(*names, kept[j]);
        for (int64_t i = 0; i < rows * columns; i++)
            values[i] = values[i / columns * width + kept[i % columns]];
        *names = texts_of(cmd, columns, kept_names);
        report_fact(cmd, "left out", "words that are the same throughout each file");
    }
    spectral_matrix *joined = NULL;
    must(cmd, spectral_matrix_view(cmd->ctx, rows, columns, SPECTRAL_FLOAT64, values, columns, 1,
                                   &joined));
    return joined;
}

const spectral_matrix *join_points(command *cmd, const input **files, int count, int64_t rows,
                                   const spectral_texts *columns)
{
    spectral_matrix *joined = spectral_matrix_is_sparse(files[0]->matrix)
                                  ? join_sparse(cmd, files, count, rows, &columns)
                                  : join_dense(cmd, files, count, rows, &columns);
    return own_with_names(cmd, joined, columns);
}
