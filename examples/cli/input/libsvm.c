/* LIBSVM and svmlight files: a label, and then "index:value" for each entry that is not zero. */
#include <stdlib.h>

#include "kinds.h"

static span without_comment(span line)
{
    const char *mark = span_find(line, '#');
    return span_trim(mark ? span_between(line.at, mark) : line);
}

static bool read_entry(span word, int64_t *index, double *value)
{
    const char *colon = span_find(word, ':');
    if (!colon)
        return false;
    *index = numeral_count(span_between(word.at, colon));
    return *index >= 0 && numeral_plain(span_between(colon + 1, span_end(word)), '.', value);
}

/* Takes the label off a line, and the query that may follow it. */
static span take_label(span *line)
{
    span rest = *line, label = span_take_word(&rest);
    if (span_find(label, ':'))
        label.length = 0;
    else
        *line = rest;
    rest = *line;
    if (span_starts(span_take_word(&rest), "qid:"))
        *line = rest;
    return label;
}

/* A number, or several with commas between them. */
static bool is_label(span word)
{
    for (double value; word.length > 0;)
        if (!numeral_plain(line_take_cell(&word, ','), '.', &value))
            return false;
    return true;
}

bool is_libsvm(const reader *r, span text)
{
    if (source_has_extension(r, "libsvm|svm|svmlight"))
        return true;
    if (r->options->separator || (r->in->kind != INPUT_AUTO && r->in->kind != INPUT_POINTS))
        return false;
    for (int i = 0; i < SAMPLE_ROWS && text.length; i++) {
        span line = without_comment(span_take_line(&text)), label = take_label(&line);
        int64_t index = 0;
        double value = 0;
        if (!is_label(label))
            return false;
        if (line.length)
            return read_entry(span_take_word(&line), &index, &value);
    }
    return false;
}

static span key_of_label(const reader *r, span label)
{
    double value = 0;
    if (!numeral_plain(label, '.', &value))
        return key_of_name(r, label);
    return span_of(reader_print(r, "%.17g", value == 0 ? 0 : value));
}

/* The labels are the one column that can have a role. */
static input_labels labels_for(const reader *r, const char *flag, const char *name,
                               const cells *labels, int64_t count)
{
    if (!name)
        return (input_labels){0};
    if (!span_among(span_of(name), "label|1"))
        reader_refuse(r, "it has no column \"%s\" for --%s; a LIBSVM file has only \"label\"", name,
                      flag);
    return cells_labels(r, labels, count, key_of_label);
}

/* Columns are numbered from 1, unless this file or the model's has an index 0. Entries past a
 * model's last column are dropped: they were zero throughout its data. But a file with a
 * quarter of its entries there has other columns. */
static void settle_columns(const reader *r, triplets *entries, bool from_zero)
{
    const spectral_texts *features = r->options->features;
    int64_t wanted = features ? spectral_texts_count(features) : r->options->feature_count;
    int64_t beyond = 0;
    for (int64_t e = 0; e < entries->count; e++)
        beyond += entries->places[2 * e + 1] - !from_zero >= wanted;
    if (r->options->columns_may_differ && 4 * beyond > entries->count)
        wanted = 0;
    entries->columns = wanted ? wanted : MAX(entries->columns + from_zero, 1);
    int64_t count = 0;
    for (int64_t e = 0; e < entries->count; e++) {
        int32_t column = entries->places[2 * e + 1] - !from_zero;
        if (column < 0 || column >= entries->columns)
            continue;
        entries->places[2 * count] = entries->places[2 * e];
        entries->places[2 * count + 1] = column;
        entries->values[count++] = entries->values[e];
    }
    if (count < entries->count)
        reader_warn(r, "dropped %s in columns that the model does not have",
                    reader_count(r, entries->count - count, "value"));
    entries->count = count;
}

typedef struct line_of_entries {
    span words;
    int64_t first; /* among all entries */
} line_of_entries;

/* Some rows, which one thread reads. */
typedef struct part {
    int64_t begin, end;
    int64_t last_index;
    bool has_zero, unsorted;
    span bad_word;
} part;

typedef struct parsing {
    line_of_entries *lines;
    part *parts;
    int64_t part_count;
    triplets entries;
} parsing;

static int64_t count_colons(span line)
{
    int64_t count = 0;
    for (int64_t i = 0; i < line.length; i++)
        count += line.at[i] == ':';
    return count;
}

/* A good word has one colon, so the colons tell where each row's entries will go. */
static void find_rows(const reader *r, span text, parsing *job, cells *labels)
{
    enum { PART_ENTRIES = 1 << 16 };
    triplets *entries = &job->entries;
    for (span rest = text; rest.length;) {
        span line = without_comment(span_take_line(&rest));
        if (!line.length)
            continue;
        if (line.length > MOST_LINE_BYTES)
            source_refuse_long_line(r, source_line(text.at, line.at));
        span label = take_label(&line);
        if (label.length > 1)
            span_take(&label, "+");
        int64_t row = entries->rows++;
        labels->places = reader_grow(r, labels->places, row + 1, sizeof *labels->places);
        cells_put(labels, row, label.at - text.at, label.length);
        job->lines = reader_grow(r, job->lines, row + 1, sizeof *job->lines);
        job->lines[row] = (line_of_entries){line, entries->count};
        if (entries->count >= job->part_count * PART_ENTRIES) {
            job->parts = reader_grow(r, job->parts, job->part_count + 1, sizeof *job->parts);
            job->parts[job->part_count++] = (part){.begin = row};
        }
        job->parts[job->part_count - 1].end = row + 1;
        entries->count += count_colons(line);
    }
}

static void read_part(void *argument, int64_t number)
{
    const parsing *job = argument;
    part own = job->parts[number];
    for (int64_t row = own.begin; row < own.end; row++) {
        span words = job->lines[row].words;
        int64_t e = job->lines[row].first, previous = -1;
        for (span word; (word = span_take_word(&words)).length; e++) {
            int64_t index = 0;
            double value = 0;
            if (!read_entry(word, &index, &value) || index >= INT32_MAX) {
                job->parts[number].bad_word = word;
                return;
            }
            job->entries.places[2 * e] = (int32_t)row;
            job->entries.places[2 * e + 1] = (int32_t)index;
            job->entries.values[e] = value;
            own.last_index = MAX(own.last_index, index);
            own.has_zero |= index == 0;
            own.unsorted |= index <= previous;
            previous = index;
        }
    }
    job->parts[number] = own;
}

static int compare_indices(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void refuse_repeats(const reader *r, span text, const parsing *job, const part *p)
{
    int32_t *indices = NULL;
    for (const line_of_entries *line = job->lines + p->begin; line < job->lines + p->end; line++) {
        int64_t count = count_colons(line->words);
        indices = reader_grow(r, indices, count, sizeof *indices);
        for (int64_t i = 0; i < count; i++)
            indices[i] = job->entries.places[2 * (line->first + i) + 1];
        qsort(indices, (size_t)count, sizeof *indices, compare_indices);
        for (int64_t i = 1; i < count; i++)
            if (indices[i] == indices[i - 1])
                reader_refuse(r, "line %" PRId64 " has the index %d more than once",
                              source_line(text.at, line->words.at), indices[i]);
    }
    reader_release(r, indices);
}

static triplets read_rows(const reader *r, span text, cells *labels, bool *has_zero)
{
    parsing job = {0};
    triplets *entries = &job.entries;
    find_rows(r, text, &job, labels);
    if (!entries->rows)
        reader_refuse(r, "it has no rows");
    entries->places = reader_array(r, 2 * entries->count, sizeof *entries->places);
    entries->values = reader_array(r, entries->count, sizeof *entries->values);
    reader_parallel(r, job.part_count, read_part, &job);
    for (const part *p = job.parts; p < job.parts + job.part_count; p++) {
        if (p->bad_word.length)
            reader_refuse(r,
                          "line %" PRId64 ": %s is not an index below %d, a colon and a finite "
                          "number",
                          source_line(text.at, p->bad_word.at), reader_quote(r, p->bad_word),
                          INT32_MAX);
        if (p->unsorted)
            refuse_repeats(r, text, &job, p);
        entries->columns = MAX(entries->columns, p->last_index);
        *has_zero |= p->has_zero;
    }
    reader_release(r, job.lines);
    return *entries;
}

/* In a precomputed kernel, row i starts with "0:i". Returns whether that was so. */
static bool drop_serial_numbers(triplets *entries)
{
    int64_t rows = 0, count = 0;
    for (int64_t e = 0; e < entries->count; e++)
        if (entries->places[2 * e] >= rows &&
            (entries->places[2 * e] > rows || entries->places[2 * e + 1] != 0 ||
             entries->values[e] != (double)++rows))
            return false;
    if (rows < entries->rows || rows < 2 || !entries->columns)
        return false;
    for (int64_t e = 0; e < entries->count; e++) {
        entries->places[2 * count] = entries->places[2 * e];
        entries->places[2 * count + 1] = entries->places[2 * e + 1];
        entries->values[count] = entries->values[e];
        count += entries->places[2 * e + 1] != 0;
    }
    entries->count = count;
    return true;
}

void read_libsvm(reader *r, span text)
{
    const input_options *options = r->options;
    input *in = r->in;
    cells labels = {text.at, NULL, 1};
    bool from_zero = false;
    triplets entries = read_rows(r, text, &labels, &from_zero);
    bool model_from_zero = options->features && spectral_texts_count(options->features) &&
                           span_equal(texts_span(options->features, 0), span_of("0"));
    bool is_kernel = !model_from_zero && drop_serial_numbers(&entries);
    if (options->features || options->feature_count || is_kernel)
        from_zero = model_from_zero;
    settle_columns(r, &entries, from_zero);
    deliver_sparse(r, &entries);
    if (from_zero && !options->transpose && entries.columns <= MOST_COLUMNS)
        name_matrix(r, counting_texts(r, 0, entries.columns));
    in->kind = in->kind == INPUT_AUTO && !is_kernel ? INPUT_POINTS : in->kind;
    settle_matrix_kind(r);
    in->truth = labels_for(r, "truth", options->truth, &labels, entries.rows);
    in->label = labels_for(r, "label", options->label, &labels, entries.rows);
    in->group = labels_for(r, "group", options->group, &labels, entries.rows);
    reader_add_treatment(r, "label",
                         options->label   ? "classes"
                         : options->truth ? "known labels"
                         : options->group ? "groups"
                                          : "left out (--truth label scores against them)");
    if (is_kernel)
        reader_add_treatment(r, "index 0", "left out: it counts the rows");
    r->format = "LIBSVM";
}
