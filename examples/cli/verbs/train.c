#include "verbs/grouping.h"

/* `lines` has each method's curves, or NULL. */
static void save_curves(command *cmd, const char *path, plot_line *const *lines, int64_t classes)
{
    table points = {0};
    for (int32_t method = 1; method <= SPECTRAL_CLASSIFIER_NLL; method++)
        for (int64_t c = 0; lines[method] && c < classes; c++)
            points.rows += lines[method][c].count;
    if (points.rows == 0)
        die("--save-curves: only the methods clrl, clssal, clmxl and nll have curves");
    int32_t *methods = allocate(points.rows, sizeof *methods);
    const char **names = allocate(points.rows, sizeof *names);
    double *x = allocate(points.rows, sizeof *x);
    double *y = allocate(points.rows, sizeof *y);
    int64_t row = 0;
    for (int32_t method = 1; method <= SPECTRAL_CLASSIFIER_NLL; method++)
        for (int64_t c = 0; lines[method] && c < classes; c++)
            for (int64_t i = 0; i < lines[method][c].count; i++, row++) {
                methods[row] = method;
                names[row] = lines[method][c].name;
                x[row] = lines[method][c].x[i];
                y[row] = lines[method][c].y[i];
            }
    table_add(&points, (table_column){"method", .texts = method_names(cmd), .int32s = methods});
    table_add(&points, (table_column){"class", .strings = names});
    table_add(&points, (table_column){"position", .reals = x, .in_npy = true});
    table_add(&points, (table_column){"value", .reals = y, .in_npy = true});
    write_table(cmd, path, &points);
}

static void show_curves(command *cmd, const spectral_classifier *model)
{
    const char *path = flag_text(cmd, "save-curves");
    if (!path && !wants_report(cmd))
        return;
    int64_t classes = spectral_texts_count(spectral_classifier_class_names(model));
    plot_line *lines[SPECTRAL_CLASSIFIER_NLL + 1] = {0};
    for (int32_t method = 1; method <= SPECTRAL_CLASSIFIER_NLL; method++) {
        bool repeats_clssal =
            method == SPECTRAL_CLASSIFIER_CLMXL && lines[SPECTRAL_CLASSIFIER_CLSSAL];
        if (!spectral_classifier_serves(model, method) || repeats_clssal)
            continue;
        lines[method] = class_curves(cmd, model, method);
        const char *title =
            text_of("Curves of %s", spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method));
        report_curves(cmd, title, classes, lines[method]);
    }
    if (path)
        save_curves(cmd, path, lines, classes);
}

static void report_trial(command *cmd, const spectral_classifier *model)
{
    static const int sizes[] = {1, 10, 100};
    const bool by_size = spectral_classifier_graph_count(model) == 0;
    for (int i = 0; i < (by_size ? COUNT_OF(sizes) : 1); i++) {
        const char *errors = NULL;
        for (int32_t method = 1; method <= SPECTRAL_CLASSIFIER_CENTROID; method++) {
            double error = spectral_classifier_trial_error(model, method, sizes[i]);
            if (!isnan(error))
                errors = text_of("%s%s%s %.3f", errors ? errors : "", errors ? ", " : "",
                                 spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method), error);
        }
        if (errors)
            report_fact(cmd, by_size ? text_of("trial_error_of_%d", sizes[i]) : "trial_error", "%s",
                        errors);
    }
}

static void run_train(command *cmd)
{
    if (!flag_text(cmd, "output"))
        die_of_usage(cmd, "name the model's file with -o MODEL");
    const char *old_path = flag_text(cmd, "add-to");
    const spectral_classifier *old = old_path ? read_classifier(cmd, old_path) : NULL;
    grouping data = read_classes(cmd, old);
    spectral_classifier *model = NULL;
    must_for(cmd, data.file,
             old ? spectral_classifier_add(cmd->ctx, old, data.groups, cmd->options, &model)
                 : spectral_classifier_train(cmd->ctx, data.groups, cmd->options, &model));
    OWN(model, spectral_classifier_free);
    report_notes(cmd);
    report_number(cmd, "classes",
                  (double)spectral_texts_count(spectral_classifier_class_names(model)));
    report_trial(cmd, model);
    show_curves(cmd, model);

    spectral_bytes *bytes = NULL;
    must(cmd, spectral_classifier_save(cmd->ctx, model, &bytes));
    write_model(cmd, flag_text(cmd, "output"), bytes);
}

const verb train_verb = {
    .name = "train",
    .operands = "FILE...",
    .least_operands = 1,
    .most_operands = INT32_MAX,
    .summary = "Learn classes from labelled texts, points or graphs",
    .description =
        "Makes a model for classify. The classes come from the column of --label, or "
        "one from each file. For many graphs in one edge list, --group says which graph an edge "
        "belongs to. A model serves every method, unless --method names one. "
        "The summary gives each method's error on held-out graphs, or groups of 1, 10 and 100.",
    .examples = "spectral train titles.tsv --label topic -o topics.model\n"
                "spectral train sports.txt --add-to topics.model -o more.model\n"
                "spectral train molecules.csv --group graph --label label -o molecules.model\n"
                "spectral train roads.edges friends.edges --method nll -o networks.model",
    .flags =
        (const flag[]){{"output", "MODEL", "Where the model goes.", 'o', .writes = true},
                       {"method", .option = "classifier"},
                       {"add-to", "MODEL", .help = "Keep this model's classes, and add to them."},
                       {"save-curves", "FILE",
                        "Save the classes' curves as method,class,position,value.", .writes = true},
                       {0}},
    .topics = "text graph",
    .options = "curves min-class-size draws word-order neighbors",
    .input_kinds = READS_DATA,
    .without = "truth keep unit-documents min-documents graph-form graph-precision",
    .run = run_train};
