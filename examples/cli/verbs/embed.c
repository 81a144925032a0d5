#include "verbs/dataset.h"

void write_embedding(command *cmd, const char *path, const input *in,
                     const spectral_matrix *embedding)
{
    table rows = {.rows = in->rows};
    table_add(&rows, (table_column){"id", .ids = in});
    table_add_matrix(cmd, &rows, "e", embedding);
    table_add_kept(&rows, in);
    write_table(cmd, path, &rows);
}

static void run_layout(command *cmd)
{
    if (flag_int(cmd, "dimensions", 1, INT32_MAX, 2) != 2)
        die_of_usage(cmd, "--layout has two dimensions");
    dataset data = read_dataset(cmd, false);
    const input *in = &data.in;
    spectral_matrix *places = NULL;
    spectral_status status = SPECTRAL_OK;
    if (data.graph)
        status = spectral_layout_graph(cmd->ctx, data.graph, cmd->options, &places);
    else if (in->texts)
        status = spectral_layout_texts(cmd->ctx, in->texts, cmd->options, &places);
    else
        status = spectral_layout_points(cmd->ctx, in->matrix, cmd->options, &places);
    must_for(cmd, in->name, status);
    OWN(places, spectral_matrix_free);
    report_notes(cmd);

    write_embedding(cmd, cmd->output, in, places);
    report_coordinates(cmd, (plot_titles){.title = "Layout"}, places, in->truth.codes,
                       in->truth.names);
}

static void run_eigenvectors(command *cmd)
{
    int64_t dimensions = flag_int(cmd, "dimensions", 1, INT32_MAX, 2);
    dataset data = read_dataset(cmd, false);
    const input *in = &data.in;
    spectral_eigenpairs *pairs = NULL;
    spectral_status status = SPECTRAL_OK;
    if (data.graph)
        status = spectral_embed_graph(cmd->ctx, data.graph, dimensions, cmd->options, &pairs);
    else if (in->texts)
        status = spectral_embed_texts(cmd->ctx, in->texts, dimensions, cmd->options, &pairs);
    else
        status = spectral_embed_points(cmd->ctx, in->matrix, dimensions, cmd->options, &pairs);
    must_for(cmd, in->name, status);
    OWN(pairs, spectral_eigenpairs_free);
    report_notes(cmd);

    write_embedding(cmd, cmd->output, in, spectral_eigenpairs_vectors(pairs));
    report_coordinates(cmd, (plot_titles){"Embedding", "e1", dimensions == 1 ? "row" : "e2"},
                       spectral_eigenpairs_vectors(pairs), in->truth.codes, in->truth.names);
    report_eigenvalues(cmd, spectral_eigenpairs_count(pairs), spectral_eigenpairs_values(pairs),
                       spectral_eigenpairs_residuals(pairs), 0);
}

static void run_embed(command *cmd)
{
    (flag_on(cmd, "layout") ? run_layout : run_eigenvectors)(cmd);
}

const verb embed_verb = {
    .name = "embed",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Give each row coordinates from the graph's eigenvectors, or for a plot",
    .description = "Writes id,e1,e2,...: the lowest eigenvectors after the trivial one, of the "
                   "graph that cluster would use. Rows are not scaled to length 1. With --layout, "
                   "e1 and e2 are a picture in which similar rows lie together. The labels of "
                   "--truth colour the plot of --report.",
    .examples =
        "spectral embed digits.csv --layout --truth label --report digits.html -o plane.csv\n"
        "spectral embed network.edges --dimensions 16 -o vectors.npy",
    .flags =
        (const flag[]){
            {"dimensions", "N", "How many coordinates; 2 by default.", .letter = 'd'},
            {"layout",
             .help = "Give two coordinates that are made for a plot, as t-SNE and UMAP do."},
            {0}},
    .topics = "text neighbors graph laplacian eigen",
    .options = "scaling svd kernel kernel-time damping",
    .input_kinds = READS_DATA,
    .without = "label group",
    .run = run_embed};
