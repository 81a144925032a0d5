#include "verbs/dataset.h"

const spectral_cluster_model *read_cluster_model(command *cmd, const char *path)
{
    spectral_cluster_model *model = NULL;
    must_for(cmd, path, spectral_cluster_model_load(cmd->ctx, read_bytes(cmd, path), &model));
    OWN(model, spectral_cluster_model_free);
    return model;
}

static input_kind kind_taken(const spectral_cluster_model *model)
{
    return spectral_cluster_model_columns(model) ? INPUT_POINTS : INPUT_TEXT;
}

void read_for_model(command *cmd, const spectral_cluster_model *model)
{
    if (cmd->reading.kind == INPUT_AUTO)
        cmd->reading.kind = kind_taken(model);
    cmd->reading.features = spectral_cluster_model_column_names(model);
    cmd->reading.feature_count = spectral_cluster_model_columns(model);
}

const spectral_prediction *predict_rows(command *cmd, const spectral_cluster_model *model,
                                        const input *in)
{
    if (in->kind != kind_taken(model))
        die("the model takes %s, but %s was read as %s", input_kind_name(kind_taken(model)),
            in->name, input_kind_name(in->kind));
    spectral_prediction *prediction = NULL;
    must_for(cmd, in->name,
             in->texts ? spectral_predict_texts(cmd->ctx, model, in->texts, &prediction)
                       : spectral_predict_points(cmd->ctx, model, in->matrix, &prediction));
    OWN(prediction, spectral_prediction_free);
    return prediction;
}

static void run_predict(command *cmd)
{
    const spectral_cluster_model *model = read_cluster_model(cmd, cmd->operands[0]);
    read_for_model(cmd, model);
    const input *in = read_input(cmd, cmd->operands[1]);
    const spectral_prediction *prediction = predict_rows(cmd, model, in);
    report_notes(cmd);

    const int32_t *labels = spectral_prediction_labels(prediction);
    const uint8_t *outliers = spectral_prediction_outliers(prediction);
    const spectral_matrix *embedding = spectral_prediction_embedding(prediction);
    table rows = {.rows = in->rows};
    table_add(&rows, (table_column){"id", .ids = in});
    table_add(&rows, (table_column){"cluster", .int32s = labels, .in_npy = true});
    table_add(&rows,
              (table_column){"confidence", .reals = spectral_prediction_confidences(prediction)});
    table_add(&rows, (table_column){"outlier", .switches = outliers});
    table_add_kept(&rows, in);
    write_table(cmd, cmd->output, &rows);
    if (flag_text(cmd, "save-embedding")) {
        if (!embedding)
            die("--save-embedding: the model's method has no embedding");
        write_embedding(cmd, flag_text(cmd, "save-embedding"), in, embedding);
    }

    int64_t unlike = 0;
    for (int64_t row = 0; row < in->rows; row++)
        unlike += outliers[row];
    int64_t clusters = spectral_cluster_model_count(model);
    report_picture(cmd, in, labels);
    report_sizes(cmd, labels, in->rows, clusters);
    report_number(cmd, "outliers", (double)unlike);
    report_truth(cmd, in, labels, clusters);
}

const verb predict_verb = {
    .name = "predict",
    .operands = "MODEL FILE",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Label new points or texts with a saved clustering",
    .description =
        "Labels new rows with the model of cluster --save, and writes "
        "id,cluster,confidence,outlier. Columns are matched by name. The confidence goes from 0, a "
        "tie between two clusters, to 1. An outlier is unlike the rows that were clustered.",
    .examples = "spectral predict segments.model new-customers.csv --id name --keep all",
    .flags =
        (const flag[]){{"save-embedding", "FILE",
                        "Save the rows' coordinates in the model's embedding.", .writes = true},
                       {0}},
    .input_kinds = 1 << INPUT_POINTS | 1 << INPUT_TEXT,
    .without = "label group seed",
    .run = run_predict};
