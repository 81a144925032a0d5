/* A profile as a table: for the file of --profile, and for reports. */
#include "frame/buffer.h"
#include "verbs/highlights.h"

/* Centres with more than MOST_CENTER_COLUMNS columns are left out of a text file. */
enum { MOST_CENTER_COLUMNS = 1000, REPORTED_ROWS = 3, REPORTED_CLUSTERS = 1000, USUAL_LENGTH = 10 };

static const spectral_profile *make_profile(command *cmd, const dataset *data,
                                            const int32_t *labels, int64_t clusters, int64_t length)
{
    const input *in = &data->in;
    must(cmd,
         spectral_options_set_int(cmd->ctx, cmd->options, SPECTRAL_OPT_PROFILE_LENGTH,
                                  length > HIGHLIGHT_CANDIDATES ? length : HIGHLIGHT_CANDIDATES));
    spectral_profile *profile = NULL;
    if (data->graph)
        must(cmd, spectral_profile_graph(cmd->ctx, data->graph, labels, clusters, cmd->options,
                                         &profile));
    else if (in->kind == INPUT_TEXT)
        must(cmd,
             spectral_profile_texts(cmd->ctx, in->texts, labels, clusters, cmd->options, &profile));
    else
        must(cmd, spectral_profile_points(cmd->ctx, in->matrix, labels, clusters, cmd->options,
                                          &profile));
    OWN(profile, spectral_profile_free);
    return profile;
}

const char *typical_ids(const input *in, const spectral_profile *profile, int64_t cluster,
                        int64_t most)
{
    buffer list = {0};
    put(&list, "");
    char number[INPUT_ID_SIZE];
    for (int64_t rank = 0; rank < most; rank++) {
        int64_t row = spectral_profile_row(profile, cluster, rank);
        if (row < 0)
            break;
        put_format(&list, "%s%s", rank ? ", " : "", input_id(in, row, number));
    }
    return list.bytes;
}

static table profile_table(const spectral_profile *profile, const input *in, int64_t clusters,
                           int64_t most_highlights, int64_t most_rows)
{
    int64_t *sizes = allocate(clusters, sizeof *sizes);
    const char **distinctive = allocate(clusters, sizeof *distinctive);
    const char **typical = allocate(clusters, sizeof *typical);
    int32_t *examples = allocate(clusters, sizeof *examples);
    for (int64_t i = 0; i < clusters; i++) {
        sizes[i] = spectral_profile_size(profile, i);
        if (spectral_profile_centers(profile))
            distinctive[i] = highlights_in_words(in, profile, i, most_highlights);
        typical[i] = typical_ids(in, profile, i, most_rows);
        examples[i] = (int32_t)spectral_profile_row(profile, i, 0);
    }
    table rows = {.rows = clusters};
    table_add(&rows, (table_column){.name = "cluster"});
    table_add(&rows, (table_column){"size", .int64s = sizes});
    if (spectral_profile_centers(profile))
        table_add(&rows, (table_column){"telling", .strings = distinctive});
    table_add(&rows, (table_column){"typical", .strings = typical});
    if (in->texts)
        table_add(&rows, (table_column){"example", .int32s = examples, .texts = in->texts});
    return rows;
}

static void add_centers(command *cmd, table *rows, const spectral_matrix *centers)
{
    int64_t first = rows->count;
    table_add_matrix(cmd, rows, "", centers);
    for (int64_t i = first; i < rows->count; i++)
        rows->columns[i].name = column_name(centers, i - first);
}

const spectral_profile *report_profile(command *cmd, const dataset *data, const int32_t *labels,
                                       int64_t clusters)
{
    const input *in = &data->in;
    const char *path = flag_text(cmd, "profile");
    bool distances = !data->graph && in->kind == INPUT_MATRIX;
    if (path && distances)
        die("--profile needs points, texts or a graph, not distances");
    bool reported = wants_report(cmd) && !distances && clusters <= REPORTED_CLUSTERS;
    if (!path && !reported)
        return NULL;
    int64_t length = flag_int(cmd, "profile-length", 1, INT32_MAX, USUAL_LENGTH);
    const spectral_profile *profile = make_profile(cmd, data, labels, clusters, length);
    if (reported && !wants_page(cmd)) {
        table rows = profile_table(profile, in, clusters, length,
                                   length < REPORTED_ROWS ? length : REPORTED_ROWS);
        report_table(cmd, "Profile", &rows);
    }
    if (path) {
        table rows = profile_table(profile, in, clusters, length, length);
        const spectral_matrix *centers = spectral_profile_centers(profile);
        if (in->kind == INPUT_POINTS &&
            (spectral_matrix_columns(centers) <= MOST_CENTER_COLUMNS || has_suffix(path, ".npy")))
            add_centers(cmd, &rows, centers);
        write_table(cmd, path, &rows);
    }
    return profile;
}
