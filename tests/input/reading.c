#include "reading.h"

#include <stdio.h>
#include <unistd.h>

input_options preset;
input *last;

char *printed(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    assert_true(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    return keep(text, free);
}

static void remove_file(char *path)
{
    unlink(path);
    free(path);
}

const char *temporary_file(const void *bytes, size_t size)
{
    char *path = strdup(P_tmpdir "/spectral-input-XXXXXX");
    int descriptor = mkstemp(path);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return keep(path, remove_file);
}

static const char *parse_command(const char *command, input_options *settings)
{
    char *rest = printed("%s", command);
    const char *name = strsep(&rest, " ");
    *settings = preset;
    preset = (input_options){0};
    while (rest) {
        const char *word = strsep(&rest, " ");
        const input_flag *flag = input_flags;
        while (flag->name && strcmp(flag->name, word + 2) != 0)
            flag++;
        assert_non_null(flag->name);
        assert_true(input_flag_set(flag, settings, flag->argument ? strsep(&rest, " ") : NULL));
    }
    return name;
}

static void spell_label(FILE *out, const char *lead, input_labels labels, int64_t row)
{
    if (labels.codes)
        fprintf(out, "%s[%s]", lead,
                labels.codes[row] < 0 ? "" : spectral_texts_at(labels.names, labels.codes[row]));
}

static void spell_row(FILE *out, const input *in, int64_t row)
{
    char buffer[INPUT_ID_SIZE];
    if (in->ids || in->first_id || in->kind == INPUT_EDGES)
        fprintf(out, "%s%s", input_id(in, row, buffer), in->matrix || in->texts ? ": " : "");
    for (int64_t j = 0; in->matrix && j < spectral_matrix_columns(in->matrix); j++)
        fprintf(out, j ? " %.12g" : "%.12g", spectral_matrix_at(in->matrix, row, j));
    if (in->texts)
        fputs(spectral_texts_at(in->texts, row), out);
    spell_label(out, "", in->ratings.users, row);
    spell_label(out, "", in->ratings.items, row);
    if (in->ratings.values)
        fprintf(out, " %g", in->ratings.values[row]);
    spell_label(out, " ", in->truth, row);
    spell_label(out, " ", in->label, row);
    spell_label(out, " ", in->group, row);
    for (int64_t k = 0; k < in->kept_count; k++)
        fprintf(out, " <%s>", spectral_texts_at(in->kept[k], row));
}

static void spell_edge(FILE *out, const input *in, int64_t edge)
{
    for (int64_t i = 2 * edge; i < 2 * edge + 2; i++) {
        char buffer[INPUT_ID_SIZE];
        int64_t end = in->edges.index_type == SPECTRAL_INT32 ? ((const int32_t *)in->edges.ends)[i]
                                                             : ((const int64_t *)in->edges.ends)[i];
        fprintf(out, "%c%s", i % 2 ? '-' : ' ', input_id(in, end, buffer));
    }
    if (in->edges.weights)
        fprintf(out, "=%g", in->edges.weights[edge]);
}

static const char *spell(input *in, const input_error *error)
{
    enum { MOST_SPELLED = 100 };
    last = in;
    if (!in)
        return printed("refused: %s", error->text);
    keep(in, input_free);
    FILE *out = fopen(temporary_file("", 0), "w+b");
    assert_non_null(out);
    for (int64_t row = 0; row < in->rows && row < MOST_SPELLED; row++) {
        fputs(row ? "; " : "", out);
        spell_row(out, in, row);
    }
    fputs(in->edges.count ? " |" : "", out);
    for (int64_t edge = 0; edge < in->edges.count && edge < MOST_SPELLED; edge++)
        spell_edge(out, in, edge);
    long size = ftell(out);
    char *text = test_array(size, 1);
    rewind(out);
    assert_int_equal(fread(text, 1, (size_t)size, out), size);
    fclose(out);
    return text;
}

const char *read_bytes(const char *command, const void *bytes, size_t size)
{
    input_options settings;
    input_error error;
    const char *name = parse_command(command, &settings);
    return spell(input_parse(ctx, name, bytes, size, &settings, &error), &error);
}

const char *read_path(const char *command)
{
    input_options settings;
    input_error error;
    const char *path = parse_command(command, &settings);
    return spell(input_read(ctx, path, &settings, &error), &error);
}

const char *last_names(void)
{
    const spectral_texts *names = spectral_matrix_column_names(last->matrix);
    const char *text = "";
    for (int64_t j = 0; names && j < spectral_texts_count(names); j++)
        text = printed("%s%s%s", text, j ? "," : "", spectral_texts_at(names, j));
    return text;
}

const char *last_remarks(void)
{
    const char *text = last->description;
    for (int64_t i = 0; i < last->treatment_count; i++)
        text = printed("%s\n%s: %s", text, last->treatments[i].columns,
                       last->treatments[i].description);
    for (int64_t i = 0; i < last->warning_count; i++)
        text = printed("%s\nwarning: %s", text, last->warnings[i]);
    return text;
}

void check_holds(const char *text, const char *words, const char *file, int line)
{
    if (!strstr(text, words)) {
        print_error("\"%s\" is not in \"%s\"\n", words, text);
        _fail(file, line);
    }
}

void check_refused(const char *result, const char *words, const char *file, int line)
{
    check_holds(result, "refused: ", file, line);
    check_holds(result, words, file, line);
}
