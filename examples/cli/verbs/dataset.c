#include "verbs/dataset.h"

void unset_option(command *cmd, spectral_option key)
{
    must(cmd, spectral_options_parse(cmd->ctx, cmd->options, spectral_option_name(key), "auto"));
}

const char *column_name(const spectral_matrix *matrix, int64_t column)
{
    const spectral_texts *names = spectral_matrix_column_names(matrix);
    return names ? spectral_texts_at(names, column) : text_of("column %" PRId64, column + 1);
}

/* Unsets options that have been applied, or a later call would warn that they are unused. */
static void unset_topic(command *cmd, const char *topic)
{
    for (int i = 0; spectral_option_at(i); i++) {
        spectral_option key = spectral_option_at(i);
        if (!strcmp(spectral_option_topic(key), topic))
            unset_option(cmd, key);
    }
}

dataset read_dataset(command *cmd, bool keep_distances)
{
    bool distances = flag_on(cmd, "distances") || flag_is(cmd, "linkage-distance", "given");
    cmd->reading.distances = distances;
    bool correlation = flag_is(cmd, "similarity", "correlation");
    cmd->reading.fill_gaps &= !correlation;
    dataset data = {.in = *read_input(cmd, cmd->operands[cmd->operand_count - 1])};
    input *in = &data.in;

    if (correlation && in->kind == INPUT_POINTS) {
        /* The columns are the vertices. */
        data.graph = graph_of(cmd, in);
        *in = (input){.kind = INPUT_EDGES,
                      .name = in->name,
                      .rows = spectral_graph_vertices(data.graph),
                      .ids = (spectral_texts *)spectral_matrix_column_names(in->matrix)};
    } else if (in->kind == INPUT_EDGES ||
               (in->kind == INPUT_MATRIX && !(distances && keep_distances))) {
        data.graph = graph_of(cmd, in);
    }
    if (data.graph) {
        unset_topic(cmd, "graph");
        unset_topic(cmd, "neighbors");
    }
    if (in->kind == INPUT_POINTS && cmd->reading.text)
        unset_topic(cmd, "text");
    return data;
}

typedef struct selection {
    int32_t *rows;
    int64_t count;
} selection;

/* Without `texts`, the rows' numbers from `first` on. */
static spectral_texts *select_texts(command *cmd, const spectral_texts *texts, int64_t first,
                                    selection chosen)
{
    const char **strings = allocate(chosen.count, sizeof *strings);
    for (int64_t i = 0; i < chosen.count; i++)
        strings[i] = texts ? spectral_texts_at(texts, chosen.rows[i])
                           : text_of("%" PRId64, first + chosen.rows[i]);
    return texts_of(cmd, chosen.count, strings);
}

static spectral_matrix *select_dense(command *cmd, const spectral_matrix *matrix, bool square,
                                     selection chosen)
{
    int64_t columns = square ? chosen.count : spectral_matrix_columns(matrix);
    double *values = allocate(chosen.count * columns, sizeof *values);
    for (int64_t i = 0; i < chosen.count; i++)
        for (int64_t j = 0; j < columns; j++)
            values[i * columns + j] =
                spectral_matrix_at(matrix, chosen.rows[i], square ? chosen.rows[j] : j);
    spectral_matrix *selected = NULL;
    must(cmd, spectral_matrix_create_with_gaps(cmd->ctx, chosen.count, columns, SPECTRAL_FLOAT64,
                                               values, &selected));
    return selected;
}

static spectral_matrix *select_sparse(command *cmd, const spectral_matrix *matrix, bool square,
                                      selection chosen)
{
    sparse_copy all = sparse_copy_of(cmd, matrix);
    int64_t columns = spectral_matrix_columns(matrix);
    int32_t *kept_as = allocate(columns, sizeof *kept_as); /* the new column plus one */
    for (int32_t j = 0; j < (square ? chosen.count : columns); j++)
        kept_as[square ? chosen.rows[j] : j] = j + 1;

    int64_t *starts = allocate(chosen.count + 1, sizeof *starts);
    int64_t *indices = allocate(spectral_matrix_entries(matrix), sizeof *indices);
    for (int64_t i = 0, kept = 0; i < chosen.count; starts[++i] = kept)
        for (int64_t e = all.starts[chosen.rows[i]]; e < all.starts[chosen.rows[i] + 1]; e++)
            if (kept_as[all.columns[e]]) {
                indices[kept] = kept_as[all.columns[e]] - 1;
                all.values[kept++] = all.values[e];
            }
    spectral_matrix *selected = NULL;
    must(cmd, spectral_matrix_view_csr(cmd->ctx, chosen.count, square ? chosen.count : columns,
                                       SPECTRAL_INT64, starts, indices, SPECTRAL_FLOAT64,
                                       all.values, &selected));
    return selected;
}

static spectral_matrix *select_matrix(command *cmd, const input *in, selection chosen)
{
    bool square = in->kind == INPUT_MATRIX;
    spectral_matrix *selected =
        (spectral_matrix_is_sparse(in->matrix) ? select_sparse : select_dense)(cmd, in->matrix,
                                                                               square, chosen);
    return own_with_names(cmd, selected, square ? NULL : spectral_matrix_column_names(in->matrix));
}

/* The rows that a result lists are the input's, or some of them, in the input's order. */
static selection rows_in_cluster(command *cmd, const input *in, const char *path, int64_t cluster)
{
    const input *earlier = read_input_as(
        cmd, path,
        &(input_options){.kind = INPUT_TABLE, .id = "id", .label = "cluster", .header = 1});
    const char *wanted = text_of("%" PRId64, cluster);
    selection chosen = {.rows = allocate(earlier->rows, sizeof *chosen.rows)};
    char number[2][INPUT_ID_SIZE];
    for (int32_t listed = 0, row = 0; listed < earlier->rows; listed++, row++) {
        const char *id = input_id(earlier, listed, number[0]);
        for (; row < in->rows; row++) {
            const char *own_id = input_id(in, row, number[1]);
            if (!strcmp(id, own_id) || (*id == '\'' && !strcmp(id + 1, own_id)))
                break;
        }
        if (row == in->rows)
            die("%s: the id \"%s\" is not in %s, or not in this order", path, id, in->name);
        const char *label = spectral_texts_at(earlier->label.names, earlier->label.codes[listed]);
        if (label && !strcmp(label, wanted))
            chosen.rows[chosen.count++] = row;
    }
    if (chosen.count == 0)
        die("%s: no row is in the cluster %s", path, wanted);
    return chosen;
}

void restrict_dataset(command *cmd, dataset *data, const char *labels, int64_t cluster)
{
    input *in = &data->in;
    selection chosen = rows_in_cluster(cmd, in, labels, cluster);
    report_fact(cmd, "within", "the %" PRId64 " rows of cluster %" PRId64, chosen.count, cluster);
    if (data->graph) {
        spectral_graph *part = NULL;
        must(cmd, spectral_graph_subgraph(cmd->ctx, data->graph, chosen.count, chosen.rows, &part));
        OWN(part, spectral_graph_free);
        data->graph = part;
    } else if (in->texts) {
        in->texts = select_texts(cmd, in->texts, 0, chosen);
    } else {
        in->matrix = select_matrix(cmd, in, chosen);
    }
    in->rows = chosen.count;
    in->ids = select_texts(cmd, in->ids, in->first_id, chosen);
    if (in->row_names)
        in->row_names = select_texts(cmd, in->row_names, 0, chosen);
    spectral_texts **kept = allocate(in->kept_count, sizeof(spectral_texts *));
    for (int64_t i = 0; i < in->kept_count; i++)
        kept[i] = select_texts(cmd, in->kept[i], 0, chosen);
    in->kept = kept;
    for (int64_t i = 0; in->truth.codes && i < chosen.count; i++)
        in->truth.codes[i] = in->truth.codes[chosen.rows[i]];
}

sparse_copy sparse_copy_of(command *cmd, const spectral_matrix *matrix)
{
    int64_t entries = spectral_matrix_entries(matrix);
    sparse_copy copy = {.starts = allocate(spectral_matrix_rows(matrix) + 1, sizeof *copy.starts),
                        .columns = allocate(entries, sizeof *copy.columns),
                        .values = allocate(entries, sizeof *copy.values)};
    must(cmd, spectral_matrix_read_csr(cmd->ctx, matrix, copy.starts, copy.columns, copy.values));
    return copy;
}
