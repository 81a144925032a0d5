#include "frame/frame.h"

const input *read_input_as(command *cmd, const char *path, const input_options *options)
{
    double start = seconds_now();
    input_error error;
    input *in = input_read(cmd->ctx, path, options, &error);
    if (!in)
        die("%s", error.text);
    OWN(in, input_free);
    for (int64_t i = 0; i < in->warning_count; i++)
        warn_user(cmd, "%s", in->warnings[i]);
    report_seconds(cmd, "read", seconds_now() - start);
    return in;
}

const input *read_input(command *cmd, const char *path)
{
    const input *in = read_input_as(cmd, path, &cmd->reading);
    report_fact(cmd, "input", "%s", in->description);
    for (int64_t i = 0; i < in->treatment_count; i++)
        report_column_treatment(cmd, &in->treatments[i]);
    return in;
}

const spectral_bytes *read_bytes(command *cmd, const char *path)
{
    spectral_bytes *bytes = NULL;
    must(cmd, spectral_bytes_read(cmd->ctx, strcmp(path, "-") ? path : "/dev/stdin", &bytes));
    OWN(bytes, spectral_bytes_free);
    return bytes;
}

static const spectral_matrix *vectors_of(command *cmd, const input *in)
{
    spectral_matrix *vectors = NULL;
    spectral_vectorizer *vectorizer = NULL;
    must_for(cmd, in->name,
             spectral_vectorizer_fit(cmd->ctx, in->texts, cmd->options, &vectors, &vectorizer));
    spectral_vectorizer_free(vectorizer);
    OWN(vectors, spectral_matrix_free);
    report_notes(cmd);
    return vectors;
}

const spectral_graph *graph_of(command *cmd, const input *in)
{
    spectral_graph *graph = NULL;
    spectral_status status = SPECTRAL_OK;
    if (in->kind == INPUT_EDGES) {
        const input_edges *edges = &in->edges;
        const char *targets =
            (const char *)edges->ends + (edges->index_type == SPECTRAL_INT32 ? 4 : 8);
        status = spectral_graph_from_edges(cmd->ctx, in->rows, edges->count, edges->index_type,
                                           edges->ends, targets, 2, edges->weights, cmd->options,
                                           &graph);
    } else if (in->kind == INPUT_MATRIX) {
        status = spectral_graph_from_matrix(cmd->ctx, in->matrix, cmd->options, &graph);
    } else {
        const spectral_matrix *points = in->texts ? vectors_of(cmd, in) : in->matrix;
        status = spectral_graph_from_points(cmd->ctx, points, cmd->options, &graph);
    }
    must_for(cmd, in->name, status);
    OWN(graph, spectral_graph_free);
    report_notes(cmd);
    return graph;
}

spectral_texts *texts_of(command *cmd, int64_t count, const char *const *strings)
{
    spectral_texts *texts = NULL;
    must(cmd, spectral_texts_from_strings(cmd->ctx, count, strings, &texts));
    OWN(texts, spectral_texts_free);
    return texts;
}

const char *const *counting_names(int64_t count)
{
    const char **names = allocate(count, sizeof *names);
    for (int64_t i = 0; i < count; i++)
        names[i] = text_of("%" PRId64, i);
    return names;
}

spectral_matrix *own_with_names(command *cmd, spectral_matrix *matrix, const spectral_texts *names)
{
    OWN(matrix, spectral_matrix_free);
    if (!names)
        return matrix;
    spectral_matrix *named = NULL;
    must(cmd, spectral_matrix_with_column_names(cmd->ctx, matrix, names, &named));
    OWN(named, spectral_matrix_free);
    return named;
}
