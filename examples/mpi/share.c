/* Each rank reads a range of an array's rows, or a range of a text file's lines. It parses those
 * lines after a copy of the file's first lines, which hold any header. */
#include "share.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/kinds.h"

/* A share has at least this size, so that its columns' types can be inferred. */
enum { LEAST_ROWS = 64, LEAST_BYTES = 1 << 12, LEAD_LINES = 256 };

typedef struct file_share {
    const char *path;
    span file; /* mapped, so only what is read takes memory */
    bool is_array;
    bool is_empty;
    span lead, lines;
    input_piece piece;
} file_share;

static span map_file(const char *path)
{
    struct stat facts;
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -2;
    if (descriptor == -1 || (descriptor >= 0 && fstat(descriptor, &facts)))
        die("%s: %s", path, strerror(errno));
    if (descriptor < 0 || !S_ISREG(facts.st_mode) || facts.st_size == 0)
        die("%s: each rank reads a part of the input, so it must be a file, and not empty", path);
    void *bytes = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        die("%s: %s", path, strerror(errno));
    close(descriptor);
    span file = {bytes, facts.st_size};
    if (span_starts(file, "\x1f\x8b"))
        die("%s: gzip cannot be read in parts; unpack it first", path);
    if (is_matrix_market(file) ||
        (!source_is_npy(file) && span_find((span){file.at, MIN(file.length, LEAST_BYTES)}, '\0')))
        die("%s: Matrix Market, UTF-16 and binary files cannot be read in parts; save it as .npy "
            "or CSV",
            path);
    return file;
}

/* Where the share of `rank` starts, among `size` items of which a share has at least `least`. */
static int64_t share_start(int64_t size, int64_t least, int rank)
{
    int64_t readers = MIN(size / least, rank_count());
    readers = MAX(readers, 1);
    return rank >= readers ? size : size / readers * rank;
}

static void cut_array(const command *cmd, file_share *share)
{
    /* The reader checks the header, and refuses one that this cannot make out. */
    char top[LEAST_BYTES] = "";
    memcpy(top, share->file.at, (size_t)MIN(share->file.length, LEAST_BYTES - 1));
    const char *key = memmem(top, sizeof top, "shape", strlen("shape"));
    char *shape = key ? strchr(key, '(') : NULL;
    int64_t rows = shape ? strtoll(shape + 1, &shape, 10) : 0;
    rows = MAX(rows, 1);
    if (cmd->reading.kind == INPUT_AUTO && rows > 1 && *shape &&
        strtoll(shape + 1, NULL, 10) == rows)
        die("%s: it is square; if it holds points and not similarities, add --as points",
            share->path);
    share->piece.first_row = share_start(rows, LEAST_ROWS, my_rank());
    share->piece.rows = share_start(rows, LEAST_ROWS, my_rank() + 1) - share->piece.first_row;
    share->is_empty = share->piece.rows == 0;
}

static const char *line_start(span body, int rank)
{
    span rest = span_after(body, share_start(body.length, LEAST_BYTES, rank));
    if (rank > 0 && rest.length)
        span_take_line(&rest);
    return rest.at;
}

static void cut_text(const command *cmd, file_share *share)
{
    span body = share->file;
    int64_t lead_lines = 0;
    for (int64_t rows = -cmd->reading.skip; rows < LEAD_LINES && body.length; lead_lines++) {
        span line = span_trim(span_take_line(&body));
        rows += line.length && *line.at != '#' && *line.at != '%';
    }
    share->lead = span_between(share->file.at, body.at);
    share->lines = span_between(line_start(body, my_rank()), line_start(body, my_rank() + 1));
    share->is_empty = my_rank() > 0 && share->lines.length == 0;
    share->piece.lead_lines = my_rank() > 0 ? lead_lines : 0;
    share->piece.lines_left_out = ranks_before(span_count(share->lines, '\n'));
    share->piece.more_follows = span_end(share->lines) < span_end(share->file);
    int64_t quotes = span_count(share->lead, '"');
    if (share->piece.more_follows && !span_find(share->lead, '\t') &&
        (quotes % 2 || span_count(share->lines, '"') % 2))
        die("%s: a quoted cell runs over the end of a line, so the file cannot be cut into shares",
            share->path);
}

static input *parse_share(command *cmd, const file_share *share, const spectral_texts *features)
{
    if (share->is_empty)
        return NULL;
    input_piece *piece = memcpy(allocate(1, sizeof *piece), &share->piece, sizeof *piece);
    input_options options = cmd->reading;
    options.piece = piece;
    options.features = features;
    input_error error;
    input *in = NULL;
    if (share->is_array) {
        in = input_read(cmd->ctx, share->path, &options, &error);
    } else {
        size_t size = (size_t)(share->lead.length + share->lines.length);
        char *text = malloc(size);
        if (!text)
            die("out of memory");
        memcpy(mempcpy(text, share->lead.at, (size_t)share->lead.length), share->lines.at,
               (size_t)share->lines.length);
        in = input_parse(cmd->ctx, share->path, text, size, &options, &error);
        free(text);
    }
    if (!in && share->piece.first_row > 0)
        die("%s (counting from row %" PRId64 ")", error.text, share->piece.first_row);
    if (!in)
        die("%s", error.text);
    OWN(in, input_free);
    return in;
}

static input_kind agree_on_kind(const file_share *share, const input *in)
{
    int64_t kinds = ranks_reduce(in ? 1 << in->kind : 0, MPI_BOR);
    if (kinds != 1 << INPUT_POINTS && kinds != 1 << INPUT_EDGES)
        die("%s: points and edges are read in parts, but not texts or matrices; if it holds one of "
            "the first two, say which with --as",
            share->path);
    return kinds == 1 << INPUT_POINTS ? INPUT_POINTS : INPUT_EDGES;
}

/* Shares may differ in their categories, or in which columns look like ids. All then take every
 * column that one of them did. */
static input *agree_on_columns(command *cmd, const file_share *share, input *in)
{
    const spectral_texts *names = in ? spectral_matrix_column_names(in->matrix) : NULL;
    numbering columns = number_names(cmd, in, names);
    const spectral_texts *all = join_texts(cmd, columns.first);
    int64_t count = names ? spectral_texts_count(names) : 0;
    bool differs = in && count != spectral_texts_count(all);
    for (int64_t i = 0; i < count; i++)
        differs |= columns.number[i] != i;
    /* Equal headings count as one name in the numbering, although every share has all of them. */
    bool repeats =
        ranks_reduce(my_rank() == 0 && count > spectral_texts_count(columns.first), MPI_MAX);
    return differs && !repeats ? parse_share(cmd, share, all) : in;
}

static void agree_on_truth(command *cmd, input *in, input *own)
{
    numbering classes = number_names(cmd, in, own->truth.names);
    own->truth.names = join_texts(cmd, classes.first);
    for (int64_t row = 0; row < own->rows; row++)
        if (own->truth.codes[row] >= 0)
            own->truth.codes[row] = classes.number[own->truth.codes[row]];
}

/* A named vertex belongs to the first rank that names it. Numbered vertices are split evenly. */
static void agree_on_vertices(command *cmd, const file_share *share, input *in, input *own)
{
    if (share->is_array) {
        int64_t vertices = ranks_reduce(own->rows, MPI_MAX);
        own->rows = share_start(vertices, 1, my_rank() + 1) - share_start(vertices, 1, my_rank());
        return;
    }
    numbering vertices = number_names(cmd, in, own->ids);
    int32_t *ends = (int32_t *)own->edges.ends;
    for (int64_t i = 0; i < 2 * own->edges.count; i++)
        ends[i] = vertices.number[ends[i]];
    own->ids = vertices.first;
    own->rows = spectral_texts_count(own->ids);
}

static void report_share(command *cmd, const input *own)
{
    buffer warnings = {0};
    for (int64_t i = 0; i < own->warning_count; i++)
        put_bytes(&warnings, own->warnings[i], (int64_t)strlen(own->warnings[i]) + 1);
    buffer all = ranks_gather(warnings.bytes, warnings.size, false);
    for (int64_t at = 0; at < all.size; at += (int64_t)strlen(all.bytes + at) + 1)
        warn_user(cmd, "%s", all.bytes + at);
    int64_t rows = ranks_reduce(own->rows, MPI_SUM);
    int64_t edges = ranks_reduce(own->edges.count, MPI_SUM);
    if (my_rank() > 0)
        return;
    const char *format = strstr(own->description, ", from ");
    if (own->kind == INPUT_POINTS)
        report_fact(cmd, "input", "%" PRId64 " points of %" PRId64 " columns%s", rows,
                    spectral_matrix_columns(own->matrix), format ? format : "");
    else
        report_fact(cmd, "input", "%" PRId64 " %sedges among %" PRId64 " vertices%s", edges,
                    own->edges.weights ? "weighted " : "", rows, format ? format : "");
    for (int64_t i = 0; i < own->treatment_count; i++)
        report_column_treatment(cmd, &own->treatments[i]);
}

input read_share(command *cmd, const char *path)
{
    double start = seconds_now();
    file_share share = {.path = path, .file = map_file(path)};
    if (ranks_reduce(share.file.length, MPI_MAX) != share.file.length)
        die("%s: the ranks see files of different sizes under this name", path);
    share.is_array = source_is_npy(share.file);
    (share.is_array ? cut_array : cut_text)(cmd, &share);
    input *in = parse_share(cmd, &share, NULL);
    input_kind kind = cmd->reading.kind = agree_on_kind(&share, in);
    if (kind == INPUT_POINTS)
        in = agree_on_columns(cmd, &share, in);
    munmap((void *)share.file.at, (size_t)share.file.length);

    input own = in ? *in : (input){.kind = kind, .edges.index_type = SPECTRAL_INT32};
    own.name = path;
    if (kind == INPUT_EDGES)
        agree_on_vertices(cmd, &share, in, &own);
    else if (cmd->reading.truth)
        agree_on_truth(cmd, in, &own);
    own.first_id = ranks_before(own.rows);
    report_share(cmd, &own);
    report_seconds(cmd, "read", seconds_now() - start);
    return own;
}
