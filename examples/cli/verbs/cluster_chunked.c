/* Clusters a file a piece at a time. Of each row only what goes into the results is kept. */
#include <stdlib.h>

#include "frame/frame.h"
#include "input/pieces.h"
#include "verbs/dataset.h"
#include "verbs/study.h"

enum { MOST_READER_WARNINGS = 5 };

/* Texts that arrive one by one. Starts as {0}. */
typedef struct text_column {
    buffer bytes, offsets;
    int64_t count;
} text_column;

typedef struct streaming {
    input_pieces *file;
    spectral_chunked *stream;
    input all; /* what the results need of all pieces */
    int64_t pieces, warnings;
    buffer labels, strays, truth;
    text_column ids, classes, *kept;
} streaming;

static void add_text(text_column *column, const spectral_texts *texts, int64_t index)
{
    if (column->count++ == 0)
        put_bytes(&column->offsets, &column->bytes.size, sizeof(int64_t));
    put_bytes(&column->bytes, spectral_texts_at(texts, index), spectral_texts_length(texts, index));
    put_bytes(&column->offsets, &column->bytes.size, sizeof(int64_t));
}

/* NULL if the column is empty. */
static spectral_texts *finish_texts(command *cmd, const text_column *column)
{
    spectral_texts *texts = NULL;
    if (column->count)
        must(cmd, spectral_texts_create(cmd->ctx, column->count, column->bytes.bytes,
                                        (const void *)column->offsets.bytes, &texts));
    OWN(texts, spectral_texts_free);
    return texts;
}

/* The place of a name among the classes, to which it is added if it is new. */
static int32_t class_code(text_column *classes, const spectral_texts *names, int64_t index)
{
    const int64_t *offsets = (const void *)classes->offsets.bytes;
    int64_t length = spectral_texts_length(names, index);
    for (int32_t code = 0; code < classes->count; code++)
        if (offsets[code + 1] - offsets[code] == length &&
            !memcmp(classes->bytes.bytes + offsets[code], spectral_texts_at(names, index),
                    (size_t)length))
            return code;
    add_text(classes, names, index);
    return (int32_t)classes->count - 1;
}

static void keep_truth(streaming *job, const input *piece)
{
    int64_t count = spectral_texts_count(piece->truth.names);
    int32_t *codes = malloc((size_t)(count + 1) * sizeof *codes);
    if (!codes)
        die("out of memory");
    codes[0] = -1;
    for (int64_t i = 0; i < count; i++)
        codes[i + 1] = class_code(&job->classes, piece->truth.names, i);
    for (int64_t row = 0; row < piece->rows; row++)
        put_bytes(&job->truth, &codes[piece->truth.codes[row] + 1], sizeof *codes);
    free(codes);
}

static void keep_columns(streaming *job, const input *piece)
{
    for (int64_t row = 0; row < piece->rows; row++) {
        if (piece->ids)
            add_text(&job->ids, piece->ids, row);
        for (int64_t i = 0; i < piece->kept_count; i++)
            add_text(&job->kept[i], piece->kept[i], row);
    }
    if (piece->truth.codes)
        keep_truth(job, piece);
}

static const input *next_piece(const streaming *job)
{
    input_error error;
    const input *piece = pieces_next(job->file, &error);
    if (!piece && error.text[0])
        die("%s", error.text);
    return piece;
}

static bool has_warning(const input *in, const char *text)
{
    for (int64_t i = 0; i < in->warning_count; i++)
        if (!strcmp(in->warnings[i], text))
            return true;
    return false;
}

static void feed_piece(command *cmd, streaming *job, const input *piece)
{
    if (job->all.rows > INT32_MAX - piece->rows)
        die("%s: it has more than the limit of %d rows", piece->name, INT32_MAX);
    /* Pieces tend to repeat the sample's warnings, so only a few new ones are shown. */
    for (int64_t i = 0; i < piece->warning_count; i++)
        if (!has_warning(pieces_sample(job->file), piece->warnings[i]) &&
            job->warnings++ < MOST_READER_WARNINGS)
            warn_user(cmd, "%s (in the chunk from row %" PRId64 ")", piece->warnings[i],
                      job->all.rows);
    int32_t *labels = (void *)buffer_room(&job->labels, piece->rows * (int64_t)sizeof *labels);
    uint8_t *strays = (void *)buffer_room(&job->strays, piece->rows);
    must_for(
        cmd, piece->name,
        piece->texts
            ? spectral_chunked_feed_texts(cmd->ctx, job->stream, piece->texts, labels, strays)
            : spectral_chunked_feed_points(cmd->ctx, job->stream, piece->matrix, labels, strays));
    report_notes(cmd);
    job->pieces++;
    job->labels.size += piece->rows * (int64_t)sizeof *labels;
    job->strays.size += piece->rows;
    job->all.rows += piece->rows;
    keep_columns(job, piece);
}

static void label_again(command *cmd, const streaming *job, int32_t *labels, uint8_t *strays)
{
    const spectral_cluster_model *model = spectral_chunked_model(job->stream);
    int64_t done = 0;
    /* The first pass gave the warnings already. */
    spectral_context_set_warning(cmd->ctx, NULL, NULL);
    for (const input *piece; (piece = next_piece(job)) && piece->rows <= job->all.rows - done;
         done += piece->rows) {
        spectral_prediction *answers = NULL;
        must_for(cmd, piece->name,
                 piece->texts ? spectral_predict_texts(cmd->ctx, model, piece->texts, &answers)
                              : spectral_predict_points(cmd->ctx, model, piece->matrix, &answers));
        memcpy(labels + done, spectral_prediction_labels(answers),
               (size_t)piece->rows * sizeof *labels);
        memcpy(strays + done, spectral_prediction_outliers(answers), (size_t)piece->rows);
        spectral_prediction_free(answers);
    }
    if (done != job->all.rows)
        die("%s changed while it was read", job->all.name);
}

/* Numbers the clusters by first appearance, as every method does, and returns their count. */
static int64_t renumber(int32_t *labels, int64_t rows, int64_t bound)
{
    int32_t *number = allocate(bound, sizeof *number); /* plus one */
    int32_t count = 0;
    for (int64_t row = 0; row < rows; row++) {
        if (!number[labels[row]])
            number[labels[row]] = ++count;
        labels[row] = number[labels[row]] - 1;
    }
    return count;
}

bool keeps_stream(const command *cmd)
{
    return flag_text(cmd, "resume") || flag_text(cmd, "save-stream");
}

static void save_model_and_stream(command *cmd, const spectral_chunked *stream)
{
    spectral_bytes *bytes = NULL;
    if (flag_text(cmd, "save")) {
        if (!spectral_chunked_model(stream))
            die("--save: a stream that is matched by spectra has no model");
        must(cmd, spectral_cluster_model_save(cmd->ctx, spectral_chunked_model(stream), &bytes));
        write_model(cmd, flag_text(cmd, "save"), bytes);
    }
    if (flag_text(cmd, "save-stream")) {
        must(cmd, spectral_chunked_save(cmd->ctx, stream, &bytes));
        write_model(cmd, flag_text(cmd, "save-stream"), bytes);
    }
}

static void write_results(command *cmd, streaming *job)
{
    input *all = &job->all;
    int32_t *labels = (void *)job->labels.bytes;
    uint8_t *strays = (void *)job->strays.bytes;
    int64_t clusters = spectral_chunked_count(job->stream);
    report_number(cmd, "chunks", (double)job->pieces);
    report_number(cmd, "passes", 1 + spectral_chunked_is_stale(job->stream));
    if (spectral_chunked_is_stale(job->stream) && spectral_chunked_rows(job->stream) > all->rows)
        warn_user(cmd, "many labels of the stream's earlier files no longer hold; label those "
                       "again with the model of --save");
    if (spectral_chunked_is_stale(job->stream))
        label_again(cmd, job, labels, strays);
    save_model_and_stream(cmd, job->stream);
    if (!flag_text(cmd, "save") && !keeps_stream(cmd))
        clusters = renumber(labels, all->rows, clusters);

    int64_t stray_count = 0;
    for (int64_t row = 0; row < all->rows; row++)
        stray_count += strays[row];
    report_number(cmd, "strays", (double)stray_count);
    all->ids = finish_texts(cmd, &job->ids);
    all->truth.names = finish_texts(cmd, &job->classes);
    all->truth.codes = all->truth.names ? (void *)job->truth.bytes : NULL;
    for (int64_t i = 0; i < all->kept_count; i++)
        all->kept[i] = finish_texts(cmd, &job->kept[i]);
    table rows = {.rows = all->rows};
    table_add(&rows, (table_column){"id", .ids = all});
    table_add(&rows, (table_column){"cluster", .int32s = labels, .in_npy = true});
    table_add(&rows, (table_column){"stray", .switches = strays});
    table_add_kept(&rows, all);
    write_table(cmd, cmd->output, &rows);
    report_sizes(cmd, labels, all->rows, clusters);
    report_truth(cmd, all, labels, clusters);
}

static bool needs_all_rows(const command *cmd)
{
    return flag_text(cmd, "profile") || flag_text(cmd, "within") || flag_text(cmd, "like") ||
           flag_on(cmd, "distances") || flag_is(cmd, "similarity", "correlation");
}

static input_pieces *open_pieces(command *cmd)
{
    input_error error;
    int64_t rows = flag_int(cmd, "chunk-size", 1, INT32_MAX,
                            (int64_t)spectral_option_default(SPECTRAL_OPT_CHUNK_SIZE));
    input_pieces *file = pieces_open(cmd->ctx, cmd->operands[0], &cmd->reading, rows, &error);
    if (!file)
        die("%s", error.text);
    OWN(file, pieces_close);
    cmd->operands[0] = pieces_path(file);
    return file;
}

/* Reads the file first, so that a faulty one gets its own error message. */
static void refuse_whole_file(command *cmd)
{
    die("%s: a stream needs a table, lines of text or a .npy array, and no flag that reads all "
        "rows at once",
        read_input(cmd, cmd->operands[0])->name);
}

static void refuse_own_settings(const command *cmd)
{
    if (flag_text(cmd, "clusters"))
        die_of_usage(cmd, "-k does not go with --resume: the stream has its own count");
    for (int64_t i = 0; spectral_option_at(i); i++) {
        spectral_option key = spectral_option_at(i);
        if (spectral_options_is_set(cmd->options, key) && key != SPECTRAL_OPT_METHOD &&
            key != SPECTRAL_OPT_CHUNK_SIZE && key != SPECTRAL_OPT_KEEP_MODEL)
            die_of_usage(cmd, "--%s does not go with --resume: the stream has its own options",
                         spectral_option_name(key));
    }
}

/* Also has the file read with the columns that the stream knows. */
static spectral_chunked *resume_stream(command *cmd, const char *path)
{
    spectral_chunked *stream = NULL;
    refuse_own_settings(cmd);
    must_for(cmd, path, spectral_chunked_load(cmd->ctx, read_bytes(cmd, path), &stream));
    OWN(stream, spectral_chunked_free);
    report_number(cmd, "earlier_rows", (double)spectral_chunked_rows(stream));
    /* Feeding replaces the stream's model. */
    const spectral_cluster_model *model = spectral_chunked_model(stream);
    if (model) {
        OWN(spectral_retain(model), spectral_cluster_model_free);
        read_for_model(cmd, model);
    }
    return stream;
}

bool cluster_in_pieces(command *cmd, int64_t k)
{
    const char *earlier = flag_text(cmd, "resume");
    streaming job = {.stream = earlier ? resume_stream(cmd, earlier) : NULL};
    job.file = needs_all_rows(cmd) ? NULL : open_pieces(cmd);
    if (!job.file || !pieces_are_possible(job.file)) {
        if (keeps_stream(cmd))
            refuse_whole_file(cmd);
        report_fact(cmd, "reading", "the whole file at once, as its format or a flag needs");
        return false;
    }
    const input *sample = pieces_sample(job.file);
    job.all = (input){.name = sample->name,
                      .kept_count = sample->kept_count,
                      .kept_names = sample->kept_names,
                      .kept = allocate(sample->kept_count, sizeof(spectral_texts *))};
    job.kept = allocate(sample->kept_count, sizeof *job.kept);
    report_fact(cmd, "input", "%s", sample->description);
    for (int64_t i = 0; i < sample->treatment_count; i++)
        report_column_treatment(cmd, &sample->treatments[i]);
    for (int64_t i = 0; i < sample->warning_count; i++)
        warn_user(cmd, "%s (in a sample of %" PRId64 " rows)", sample->warnings[i], sample->rows);

    if (!job.stream) {
        must(cmd, spectral_chunked_create(cmd->ctx, k, cmd->options, &job.stream));
        OWN(job.stream, spectral_chunked_free);
    }
    for (const input *piece; (piece = next_piece(&job));)
        feed_piece(cmd, &job, piece);
    must_for(cmd, sample->name, spectral_chunked_flush(cmd->ctx, job.stream));
    report_notes(cmd);
    if (k > job.all.rows)
        die("%s: k is %" PRId64 ", but there are only %" PRId64 " rows", sample->name, k,
            job.all.rows);
    report_fact(cmd, "input", "%" PRId64 " rows; its columns were settled on %s", job.all.rows,
                sample->description);
    write_results(cmd, &job);
    return true;
}
