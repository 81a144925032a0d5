#include "source.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gzip.h"
#include "system/system.h"

enum { STEP = 1 << 20, FORECAST_BYTES = 80 << 20, BLOCK = 4096 };

bool source_is_npy(span bytes)
{
    return span_starts(bytes, "\x93NUMPY");
}

int64_t source_line(const char *start, const char *place)
{
    int64_t line = 1;
    for (; start < place; start++)
        line += *start == '\n' || *start == INNER_NEWLINE;
    return line;
}

void source_refuse_long_line(const reader *r, int64_t line)
{
    reader_refuse(r, "line %" PRId64 " is longer than the limit of %d MiB", line,
                  MOST_LINE_BYTES >> 20);
}

bool source_has_extension(const reader *r, const char *extensions)
{
    span name = span_of(r->in->name);
    span_take_last(&name, ".gz");
    const char *point = memrchr(name.at, '.', (size_t)name.length);
    return point && span_among(span_between(point + 1, span_end(name)), extensions);
}

/* Bytes that arrive a step at a time. */
typedef struct stream {
    char *bytes;
    int64_t length, last_break;
} stream;

static char *stream_room(const reader *r, stream *s)
{
    s->bytes = reader_grow(r, s->bytes, s->length + STEP + 1, 1);
    return s->bytes + s->length;
}

/* An endless line is refused as soon as it passes the limit. */
static void stream_advance(const reader *r, stream *s, int64_t count)
{
    span added = {s->bytes + s->length, count};
    s->length += count;
    s->bytes[s->length] = '\0';
    if (span_find(added, '\n') || span_find(added, '\r'))
        s->last_break = s->length;
    else if (s->length - s->last_break > MOST_LINE_BYTES &&
             !source_is_npy((span){s->bytes, s->length}))
        source_refuse_long_line(r, source_line(s->bytes, s->bytes + s->last_break));
}

static source read_stream(const reader *r, int descriptor)
{
    stream s = {0};
    for (;;) {
        ssize_t count = read(descriptor, stream_room(r, &s), STEP);
        if (count < 0)
            reader_refuse(r, "%s", strerror(errno));
        stream_advance(r, &s, count);
        if (count == 0)
            return (source){{s.bytes, s.length}, s.bytes};
    }
}

static unpacker *start_unpacking(const reader *r, span packed)
{
    unpacker *job = reader_array(r, 1, sizeof *job);
    unpacker_start(job, packed);
    return job;
}

/* A file that is on course to pass the limit is measured first, which takes no memory. */
static void refuse_if_too_large(const reader *r, span packed, int64_t total, const char *reached)
{
    double share = (double)(reached - packed.at) / (double)packed.length;
    if ((double)total <= share * (double)MOST_UNPACKED_BYTES)
        return;
    char *discarded = reader_array(r, STEP, 1);
    unpacker *job = start_unpacking(r, packed);
    total = 0;
    for (int count; (count = unpacker_step(job, discarded, STEP));)
        if ((total += count) > MOST_UNPACKED_BYTES)
            reader_refuse(r, "it unpacks to more than the limit of %d GiB; unpack it first",
                          (int)(MOST_UNPACKED_BYTES >> 30));
}

/* The last four bytes give the size of the last member, which as a rule is the only one. */
static int64_t likely_size(const reader *r, span packed)
{
    enum { USUAL_RATIO = 16 };
    uint32_t size = 0;
    if (packed.length >= (int64_t)sizeof size)
        memcpy(&size, span_end(packed) - sizeof size, sizeof size);
    return MIN(le32toh(size), MIN(USUAL_RATIO * packed.length, r->reading->bytes_left / 2));
}

static source unpack(const reader *r, source packed)
{
    if (!is_gzip(packed.bytes))
        return packed;
    unpacker *job = start_unpacking(r, packed.bytes);
    stream s = {.bytes = reader_array(r, likely_size(r, packed.bytes) + STEP + 1, 1)};
    for (int count; (count = unpacker_step(job, stream_room(r, &s), STEP));) {
        stream_advance(r, &s, count);
        if (s.length > MOST_UNPACKED_BYTES ||
            (s.length >= FORECAST_BYTES && s.length - count < FORECAST_BYTES))
            refuse_if_too_large(r, packed.bytes, s.length, job->rest.at);
    }
    if (job->fault)
        reader_refuse(r, "%s", job->fault);
    s.bytes[s.length] = '\0';
    reader_release(r, packed.storage);
    return (source){{s.bytes, s.length}, s.bytes};
}

static void unmap(void *object)
{
    const span *map = object;
    if (map->at)
        system_unmap(map->at, map->length + 1);
}

static source map_file(const reader *r, int descriptor, int64_t size)
{
    span *map = reader_resource(r, sizeof *map, unmap);
    bool all_at_once = size < r->reading->bytes_left && !r->options->piece;
    *map = (span){system_map_text(descriptor, size, all_at_once), size};
    return map->at ? (source){*map, map} : read_stream(r, descriptor);
}

static void close_file(void *descriptor)
{
    if (*(int *)descriptor >= 0)
        close(*(int *)descriptor);
}

source source_open(const reader *r, const char *path)
{
    int *descriptor = reader_resource(r, sizeof *descriptor, close_file);
    *descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : system_open(path);
    struct stat facts;
    if (*descriptor < 0 || fstat(*descriptor, &facts))
        reader_refuse(r, "%s", strerror(errno));
    bool whole = facts.st_size && system_is_whole_file(*descriptor);
    return unpack(r, whole ? map_file(r, *descriptor, facts.st_size) : read_stream(r, *descriptor));
}

source source_copy(const reader *r, const void *bytes, size_t size)
{
    char *copy = memcpy(reader_array(r, (int64_t)size + 1, 1), bytes, size);
    return unpack(r, (source){{copy, (int64_t)size}, copy});
}

static span convert_to_utf8(const reader *r, span bytes)
{
    const char *encoding = r->options->encoding;
    for (int64_t size = 4 * bytes.length;; size *= 2) { /* a byte of TSCII can be four letters */
        size_t left = (size_t)bytes.length, room = (size_t)size;
        char *text = reader_array(r, size + 1, 1), *from = (char *)bytes.at, *to = text;
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter == -1)
            reader_refuse(r, "the encoding \"%s\" is unknown; `iconv -l` lists the names",
                          encoding);
        /* The second call is for a last letter that waits for an accent. */
        bool failed = iconv(converter, &from, &left, &to, &room) == (size_t)-1 ||
                      iconv(converter, NULL, NULL, &to, &room) == (size_t)-1;
        int cause = errno;
        iconv_close(converter);
        if (!failed)
            return span_between(text, to);
        if (cause != E2BIG)
            reader_refuse(r, "line %" PRId64 " is not valid %s; check --encoding",
                          lines_left_out(r) + source_line(text, to), encoding);
        reader_release(r, text);
    }
}

/* Whether a byte cannot follow the three before it. Without branches, so that loops vectorize. */
static inline uint8_t breaks_utf8(uint8_t third, uint8_t second, uint8_t last, uint8_t byte)
{
    uint8_t must_continue = (last >= 0xc0) | (second >= 0xe0) | (third >= 0xf0);
    return (must_continue ^ ((byte & 0xc0) == 0x80)) | ((byte & 0xfe) == 0xc0) | (byte > 0xf4) |
           ((last == 0xe0) & (byte < 0xa0)) | ((last == 0xed) & (byte > 0x9f)) |
           ((last == 0xf0) & (byte < 0x90)) | ((last == 0xf4) & (byte > 0x8f));
}

static bool block_is_utf8(const uint8_t *at)
{
    uint8_t bits = 0, broken = 0;
    for (int i = -3; i < BLOCK; i++)
        bits |= at[i];
    if (bits < 0x80)
        return true;
    for (int i = 0; i < BLOCK; i++)
        broken |= breaks_utf8(at[i - 3], at[i - 2], at[i - 1], at[i]);
    return !broken;
}

/* For advice. Without a byte-order mark, iconv would take plain "utf-16" in this machine's order.
 */
static const char *utf16_name(span text)
{
    int64_t nuls[2] = {0};
    for (int64_t i = 0; i < MIN(text.length, BLOCK); i++)
        nuls[i % 2] += !text.at[i];
    bool big =
        span_starts(text, "\xfe\xff") || (!span_starts(text, "\xff\xfe") && nuls[0] > nuls[1]);
    return big ? "utf-16be" : "utf-16le";
}

/* The closing NUL is checked too: it shows a character that was cut short. */
static void require_utf8(const reader *r, span text)
{
    const uint8_t *at = (const uint8_t *)text.at;
    for (int64_t i = 0; i <= text.length; i++) {
        while (i % BLOCK == 3 && i + BLOCK <= text.length && block_is_utf8(at + i))
            i += BLOCK;
        if (breaks_utf8(i > 2 ? at[i - 3] : 0, i > 1 ? at[i - 2] : 0, i ? at[i - 1] : 0, at[i]))
            reader_refuse(r,
                          "line %" PRId64 " is not UTF-8; name the file's encoding, as in "
                          "--encoding windows-1252 or --encoding %s",
                          lines_left_out(r) + source_line(text.at, text.at + i), utf16_name(text));
    }
}

static void refuse_other_formats(const reader *r, span bytes)
{
    static const struct {
        const char *magic, *what;
    } formats[] = {
        {"PK\3\4", "a zip archive, such as a workbook or .npz; save it as CSV or .npy"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
        {"PAR1\x15", "a Parquet file; save it as CSV or .npy"},
        {"\x89HDF", "an HDF5 file; save it as .npy or Matrix Market"},
        {"\xfd\x37zXZ", "packed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"},
        {"BZh91AY", "packed with bzip2; unpack it first"},
    };
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (span_starts(bytes, formats[i].magic))
            reader_refuse(r, "it is %s", formats[i].what);
}

static int64_t count_in_head(span text, char byte)
{
    return span_count((span){text.at, MIN(text.length, 16 * BLOCK)}, byte);
}

/* Old Macs end lines with a lone CR. Among lines that end otherwise, one is just a blank. */
static span mend_line_ends(const reader *r, span text)
{
    if (count_in_head(text, '\r') <= 2 * count_in_head(text, '\n'))
        return text;
    char *copy = reader_array(r, text.length + 1, 1);
    for (int64_t i = 0; i < text.length; i++)
        copy[i] = text.at[i] == '\r' && text.at[i + 1] != '\n' ? '\n' : text.at[i];
    return (span){copy, text.length};
}

span source_text(const reader *r, source file, bool has_words)
{
    refuse_other_formats(r, file.bytes);
    if (file.bytes.length >= MOST_TEXT_BYTES)
        reader_refuse(r, "it is past the limit of %d GiB for text; save it as .npy",
                      (int)(MOST_TEXT_BYTES >> 30));
    span text = r->options->encoding ? convert_to_utf8(r, file.bytes) : file.bytes;
    while (span_take(&text, "\ufeff"))
        ;
    if (4 * count_in_head(text, '\0') > MIN(text.length, 16 * BLOCK))
        reader_refuse(r,
                      "it is full of NUL bytes, so it is not UTF-8 text; if it is Windows' "
                      "\"Unicode text\", add --encoding %s",
                      utf16_name(text));
    if (has_words)
        require_utf8(r, text);
    return mend_line_ends(r, text);
}
