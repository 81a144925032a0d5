#include "verbs/grouping.h"
#include "verbs/study.h"

/* Each pair of classes that occurred, for each method and size. */
static void save_confusion(command *cmd, const char *path, const spectral_evaluation *scores)
{
    const spectral_texts *names = spectral_evaluation_class_names(scores);
    int64_t classes = spectral_texts_count(names);
    int64_t most = spectral_evaluation_count(scores) * classes * classes;
    int32_t(*codes)[3] = allocate(most, sizeof *codes);
    double *sizes = allocate(most, sizeof *sizes);
    int64_t *counts = allocate(most, sizeof *counts);
    table cells = {0};
    for (int64_t row = 0; row < spectral_evaluation_count(scores); row++)
        for (int64_t cell = 0; cell < classes * classes; cell++) {
            counts[cells.rows] = spectral_evaluation_confusion(scores, row)[cell];
            sizes[cells.rows] = spectral_evaluation_sizes(scores)[row];
            codes[cells.rows][0] = spectral_evaluation_methods(scores)[row];
            codes[cells.rows][1] = (int32_t)(cell / classes);
            codes[cells.rows][2] = (int32_t)(cell % classes);
            cells.rows += counts[cells.rows] > 0;
        }
    const table_column columns[] = {
        {"method", .texts = method_names(cmd), .int32s = &codes[0][0], .stride = 3},
        {"group_size", .reals = sizes},
        {"class", .texts = names, .int32s = &codes[0][1], .stride = 3},
        {"predicted", .texts = names, .int32s = &codes[0][2], .stride = 3},
        {"groups", .int64s = counts, .in_npy = true}};
    for (int i = 0; i < COUNT_OF(columns); i++)
        table_add(&cells, columns[i]);
    write_table(cmd, path, &cells);
}

static void report_confusion(command *cmd, const spectral_evaluation *scores)
{
    const spectral_texts *methods = method_names(cmd);
    const char *const *names = strings_of(spectral_evaluation_class_names(scores));
    int64_t classes = spectral_texts_count(spectral_evaluation_class_names(scores));
    double *values = allocate(classes * classes, sizeof *values);
    for (int64_t row = 0; row < spectral_evaluation_count(scores); row++) {
        for (int64_t cell = 0; cell < classes * classes; cell++)
            values[cell] = (double)spectral_evaluation_confusion(scores, row)[cell];
        const char *title =
            text_of("Confusion of %s at %.0f",
                    spectral_texts_at(methods, spectral_evaluation_methods(scores)[row]),
                    spectral_evaluation_sizes(scores)[row]);
        report_heat_map(cmd, (plot_titles){title, "predicted", "class"},
                        (heat_map){classes, classes, values, names, names});
    }
}

static void run_evaluate(command *cmd)
{
    grouping data = read_classes(cmd, NULL);
    if (flag_on(cmd, "baselines")) {
        evaluate_baselines(cmd, data.groups, data.names, data.file);
        return;
    }
    spectral_evaluation *scores = NULL;
    must_for(cmd, data.file,
             spectral_classifier_evaluate(cmd->ctx, data.groups, cmd->options, &scores));
    OWN(scores, spectral_evaluation_free);
    report_notes(cmd);

    table rows = {.rows = spectral_evaluation_count(scores)};
    const table_column columns[] = {
        {"method", .texts = method_names(cmd), .int32s = spectral_evaluation_methods(scores)},
        {"error", .reals = spectral_evaluation_errors(scores), .in_npy = true},
        {"f1", .reals = spectral_evaluation_f1(scores), .in_npy = true},
        {"group_size", .reals = spectral_evaluation_sizes(scores)},
        {"calibration_error", .reals = spectral_evaluation_calibration(scores)},
        {"false_alarms", .reals = spectral_evaluation_false_alarms(scores)}};
    for (int i = 0; i < COUNT_OF(columns); i++)
        table_add(&rows, columns[i]);
    write_table(cmd, cmd->output, &rows);
    report_table(cmd, "Scores", &rows);
    if (wants_report(cmd))
        report_confusion(cmd, scores);
    if (flag_text(cmd, "confusion"))
        save_confusion(cmd, flag_text(cmd, "confusion"), scores);
}

const verb evaluate_verb = {
    .name = "evaluate",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = INT32_MAX,
    .summary = "Score the classifiers on labelled data",
    .description =
        "Trains on part of each class, classifies groups drawn from the rest, and writes "
        "method,error,f1,group_size,calibration_error,false_alarms. A false alarm is a "
        "group flagged as mixed or as none of these. The graphs of --group are cross-validated "
        "instead. The summary names every choice.",
    .examples = "spectral evaluate titles.tsv --label topic --confusion confusion.csv\n"
                "spectral evaluate molecules.csv --group graph --label label --folds 10\n"
                "spectral evaluate titles.tsv --label topic --protocol paper --method clssal",
    .flags =
        (const flag[]){
            {"method", .option = "classifier"},
            {"baselines", .help = "Score the eigenvector baselines on single rows instead, under "
                                  "each preset, as method,error,f1,preset."},
            {"confusion", "FILE", "Save the counts as method,group_size,class,predicted,groups.",
             .writes = true},
            {0}},
    .topics = "classifier text graph",
    .options = "neighbors preset svd",
    .input_kinds = READS_DATA,
    .without = "classifier truth keep unit-documents min-documents graph-form graph-precision",
    .run = run_evaluate};
