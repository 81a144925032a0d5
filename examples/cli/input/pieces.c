#include "pieces.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gzip.h"
#include "kinds.h"
#include "system/system.h"

enum {
    STEP = 1 << 16,
    LEAD_ROWS = SAMPLE_ROWS + 56, /* all that the layout is read from, with a header and titles */
    LEAST_LAST_ROWS = 16,         /* so that the last piece is more than footnotes */
    LEAST_SAMPLE_ROWS = 1000,
    LONGEST_QUOTE = 1000 /* in lines; a quote that stays open longer was a stray one */
};

/* A place between two rows. */
typedef struct mark {
    int64_t bytes, lines;
} mark;

struct input_pieces {
    spectral_context *ctx;
    const char *path, *name;
    input_options options;
    int64_t rows;
    span mapped;
    unpacker content;
    bool is_array, possible;

    char *text; /* the lead, and then what has been read and not yet delivered */
    int64_t size, room;
    mark lead;
    input_piece piece;
    input *sample, *current;
};

static bool fail_with(const input_pieces *file, input_error *error, const char *cause)
{
    snprintf(error->text, sizeof error->text, "%s: %s", file->name, cause);
    return false;
}

/* Returns how many bytes came, or -1. */
static int read_more(input_pieces *file, input_error *error)
{
    if (file->room - file->size <= STEP) {
        char *text = realloc(file->text, (size_t)(2 * file->room + STEP + 1));
        if (!text)
            return fail_with(file, error, "out of memory") - 1;
        file->text = text;
        file->room = 2 * file->room + STEP + 1;
    }
    int count = unpacker_step(&file->content, file->text + file->size, STEP);
    if (file->content.fault)
        return fail_with(file, error, file->content.fault) - 1;
    file->size += count;
    file->text[file->size] = '\0';
    return count;
}

static bool starts_a_cell(span line, const char *at)
{
    while (at > line.at && at[-1] == ' ')
        at--;
    return at == line.at || strchr(",;\t|", at[-1]);
}

/* Whether a quoted cell is open after this line. */
static bool ends_in_quote(span line, bool open)
{
    for (const char *at = line.at; (at = span_find(span_between(at, span_end(line)), '"')); at++) {
        if (open && at[1] == '"')
            at++;
        else
            open = !open && starts_a_cell(line, at);
    }
    return open;
}

/* Moves `place` past `*rows` more rows, and leaves in `*rows` how many of them the file lacks. */
static bool pass_rows(input_pieces *file, mark *place, int64_t *rows, input_error *error)
{
    for (int quoted_lines = 0; *rows > 0;) {
        span rest = {file->text + place->bytes, file->size - place->bytes};
        for (int64_t searched = 0; !span_find(span_after(rest, searched), '\n');) {
            searched = rest.length;
            if (searched > MOST_LINE_BYTES)
                return fail_with(file, error, "a line is longer than the limit of 64 MiB");
            int count = read_more(file, error);
            if (count <= 0)
                return count == 0;
            rest = (span){file->text + place->bytes, file->size - place->bytes};
        }
        span line = span_take_line(&rest);
        *place = (mark){rest.at - file->text, place->lines + 1};
        bool open = ends_in_quote(line, quoted_lines > 0) && quoted_lines < LONGEST_QUOTE;
        quoted_lines = open ? quoted_lines + 1 : 0;
        *rows -= !open && strspn(line.at, " \t,;") < (size_t)line.length;
    }
    return true;
}

/* Forgets some of the text, and the pages of the file that have been read. */
static void cut_out(input_pieces *file, int64_t begin, int64_t end)
{
    memmove(file->text + begin, file->text + end, (size_t)(file->size - end + 1));
    file->size -= end - begin;
    system_forget_pages(file->mapped.at, file->content.rest.at - file->mapped.at);
}

static bool pass_lead(input_pieces *file, input_error *error)
{
    int64_t rows = LEAD_ROWS + MIN(file->options.skip, INT32_MAX);
    return pass_rows(file, &file->lead, &rows, error);
}

static input *parse_text_piece(input_pieces *file, input_error *error)
{
    file->piece.lead_lines = file->lead.lines;
    int64_t wanted = file->rows;
    if (!file->lead.lines) {
        wanted = MAX(wanted - LEAD_ROWS + 1, 0);
        if (!pass_lead(file, error))
            return NULL;
    }
    mark end = file->lead;
    if (!pass_rows(file, &end, &wanted, error))
        return NULL;
    mark beyond = end;
    int64_t missing = LEAST_LAST_ROWS;
    if (!pass_rows(file, &beyond, &missing, error))
        return NULL;
    file->piece.more_follows = missing == 0;
    end.bytes = missing ? file->size : end.bytes;

    input *in =
        input_parse(file->ctx, file->path, file->text, (size_t)end.bytes, &file->options, error);
    cut_out(file, file->lead.bytes, end.bytes);
    file->piece.lines_left_out += end.lines - file->lead.lines;
    return in;
}

static void start_over(input_pieces *file)
{
    unpacker_start(&file->content, file->mapped);
    file->size = 0;
    file->lead = (mark){0};
    file->piece = (input_piece){.rows = file->rows, .more_follows = true};
}

/* Goes through the file, and keeps the lead, `share` of the next `count` rows, and all after them.
 * Returns how many rows follow the lead, or -1. */
static int64_t thin_out(input_pieces *file, int64_t count, double share, input_error *error)
{
    start_over(file);
    if (!pass_lead(file, error))
        return -1;
    mark place = file->lead;
    int64_t kept = place.bytes;
    double draw = 0; /* Steps of the golden ratio spread evenly, and match no period of the rows. */
    for (int64_t row = 0;; row++) {
        int64_t start = place.bytes, missing = 1;
        if (!pass_rows(file, &place, &missing, error))
            return -1;
        draw += 0.6180339887498949 - (draw >= 1 - 0.6180339887498949);
        if (draw < share || row >= count || missing) {
            memmove(file->text + kept, file->text + start, (size_t)(place.bytes - start));
            kept += place.bytes - start;
        }
        if (missing || place.bytes - kept > 16 * STEP) {
            cut_out(file, kept, place.bytes);
            place.bytes = kept;
        }
        if (missing)
            return row;
    }
}

/* A file may be sorted by any column, so its top does not show what the columns hold. */
static input *parse_text_sample(input_pieces *file, input_error *error)
{
    int64_t rows = thin_out(file, INT64_MAX, 0, error);
    double share = (double)MAX(file->rows, LEAST_SAMPLE_ROWS) / (double)MAX(rows, 1);
    if (rows < 0 || thin_out(file, rows - LEAST_LAST_ROWS, share, error) < 0)
        return NULL;
    file->piece.more_follows = false;
    return input_parse(file->ctx, file->path, file->text, (size_t)file->size, &file->options,
                       error);
}

static input *read_piece(input_pieces *file, input_error *error)
{
    return file->is_array ? input_read(file->ctx, file->path, &file->options, error)
                          : parse_text_piece(file, error);
}

const input *pieces_next(input_pieces *file, input_error *error)
{
    input_free(file->current);
    file->current = NULL;
    error->text[0] = '\0';
    if (!file->piece.more_follows) {
        start_over(file);
        return NULL;
    }
    return file->current = read_piece(file, error);
}

static bool copy_all(int from, FILE *to)
{
    char bytes[STEP];
    for (;;) {
        ssize_t count = read(from, bytes, sizeof bytes);
        if (count <= 0)
            return count == 0 && !fflush(to);
        if (fwrite(bytes, 1, (size_t)count, to) != (size_t)count)
            return false;
    }
}

static bool copy_to_standard_input(int from)
{
    FILE *copy = system_temporary_file();
    if (!copy)
        return false;
    bool done = copy_all(from, copy) && dup2(fileno(copy), STDIN_FILENO) >= 0 &&
                lseek(STDIN_FILENO, 0, SEEK_SET) == 0;
    fclose(copy);
    return done;
}

static bool open_to_reread(input_pieces *file)
{
    int descriptor = strcmp(file->path, "-") ? system_open(file->path) : dup(STDIN_FILENO);
    struct stat facts;
    if (descriptor >= 0 && !system_is_whole_file(descriptor)) {
        bool copied = copy_to_standard_input(descriptor);
        close(descriptor);
        descriptor = copied ? dup(STDIN_FILENO) : -1;
        file->path = "-";
    }
    if (descriptor < 0)
        return false;
    int64_t size = fstat(descriptor, &facts) ? 0 : facts.st_size;
    const char *at = system_map(descriptor, size);
    file->mapped = at ? (span){at, size} : span_of("");
    close(descriptor);
    return true;
}

/* Reads a sample, and has all pieces take its kind and columns. Whatever it cannot read is left to
 * the reader of whole files, which either can, or says why not. */
static void settle_columns(input_pieces *file)
{
    input_options *options = &file->options;
    input_error error;
    if (options->transpose || options->row_names || read_more(file, &error) <= 0)
        return;
    span top = {file->text, file->size};
    file->is_array = source_is_npy(top);
    if (file->is_array ? file->content.is_packed
                       : is_matrix_market(top) || span_find(top, '\0') || !span_find(top, '\n'))
        return;
    const input *in = file->sample =
        file->is_array ? read_piece(file, &error) : parse_text_sample(file, &error);
    file->possible = in && (in->kind == INPUT_TEXT ||
                            (in->kind == INPUT_POINTS && !spectral_matrix_is_sparse(in->matrix)));
    if (!file->possible)
        return;
    options->kind = in->kind;
    options->features = in->matrix ? spectral_matrix_column_names(in->matrix) : NULL;
}

input_pieces *pieces_open(spectral_context *ctx, const char *path, const input_options *options,
                          int64_t rows, input_error *error)
{
    input_pieces *file = calloc(1, sizeof *file);
    if (!file) {
        snprintf(error->text, sizeof error->text, "out of memory");
        return NULL;
    }
    file->ctx = ctx;
    file->path = path;
    file->name = strcmp(path, "-") ? path : "standard input";
    file->options = *options;
    file->rows = rows;
    if (!open_to_reread(file)) {
        fail_with(file, error, strerror(errno));
        free(file);
        return NULL;
    }
    file->options.piece = &file->piece;
    start_over(file);
    settle_columns(file);
    start_over(file);
    return file;
}

bool pieces_are_possible(const input_pieces *file)
{
    return file->possible;
}

const char *pieces_path(const input_pieces *file)
{
    return file->path;
}

const input *pieces_sample(const input_pieces *file)
{
    return file->sample;
}

void pieces_close(input_pieces *file)
{
    input_free(file->current);
    input_free(file->sample);
    if (file->mapped.length)
        system_unmap(file->mapped.at, file->mapped.length);
    free(file->text);
    free(file);
}
