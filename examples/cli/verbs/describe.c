#include "verbs/collection.h"

static void add_descriptors(command *cmd, table *rows, const float *descriptors)
{
    const int64_t length = SPECTRAL_DESCRIPTOR_LENGTH;
    spectral_texts *names = NULL;
    must(cmd, spectral_descriptor_names(cmd->ctx, &names));
    OWN(names, spectral_texts_free);
    double *values = allocate(rows->rows * length, sizeof *values);
    for (int64_t i = 0; i < rows->rows * length; i++)
        values[i] = descriptors[i];
    for (int64_t j = 0; j < length; j++)
        table_add(rows, (table_column){spectral_texts_at(names, j), .reals = values + j,
                                       .stride = length, .in_npy = true});
}

static void run_describe(command *cmd)
{
    if (cmd->reading.label && !cmd->reading.group)
        die_of_usage(cmd, "--label gives the class of each graph of --group, so it needs that too");
    grouping data = read_grouping(cmd, 0, NULL);
    table rows = {.rows = spectral_groups_count(data.groups)};
    float *descriptors = allocate(rows.rows, sizeof(float[SPECTRAL_DESCRIPTOR_LENGTH]));
    must_for(cmd, data.file, spectral_groups_describe(cmd->ctx, data.groups, descriptors));
    report_notes(cmd);

    table_add(&rows, (table_column){"group", .texts = data.names});
    if (cmd->reading.label)
        table_add(&rows, (table_column){"label", .texts = data.in->label.names,
                                        .int32s = graph_labels(&data)});
    add_descriptors(cmd, &rows, descriptors);
    write_table(cmd, cmd->output, &rows);
    report_number(cmd, "graphs", (double)rows.rows);
}

const verb describe_verb = {
    .name = "describe",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = INT32_MAX,
    .summary = "Describe each graph by a vector of fixed length",
    .description =
        "Writes a row for each graph: its name, its label if --label is given, and the 256 "
        "numbers that train learns from. The column of --group says which graph an edge "
        "belongs to; otherwise each file is one graph.",
    .examples = "spectral describe molecules.csv --group graph --label label -o vectors.csv\n"
                "spectral describe roads.edges friends.edges -o vectors.npy",
    .flags = (const flag[]){{0}},
    .options = "asymmetry negatives distances",
    .input_kinds = 1 << INPUT_EDGES | 1 << INPUT_MATRIX,
    .without = "truth keep id",
    .run = run_describe};
