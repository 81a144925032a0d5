#include "verbs/grouping.h"

/* A text for each set of a verdict's flags. */
static const spectral_texts *flag_names(command *cmd)
{
    static const char *const words[] = {"too-close", "none-of-these", "mixed", "beyond-ladder"};
    const char *names[1 << COUNT_OF(words)] = {""};
    for (int flags = 1; flags < COUNT_OF(names); flags++) {
        int rest = flags & (flags - 1);
        names[flags] = text_of("%s%s%s", words[__builtin_ctz(flags)], rest ? " " : "", names[rest]);
    }
    return texts_of(cmd, COUNT_OF(names), names);
}

/* Of each group's values for all classes, that of its nearest. */
static const double *at_nearest(const spectral_verdicts *verdicts, const double *values,
                                int64_t classes)
{
    double *chosen = allocate(spectral_verdicts_count(verdicts), sizeof *chosen);
    for (int64_t i = 0; i < spectral_verdicts_count(verdicts); i++)
        chosen[i] = values[i * classes + spectral_verdicts_nearest(verdicts)[i]];
    return chosen;
}

static void add_every_class(table *rows, const char *prefix, const spectral_texts *names,
                            const double *values)
{
    int64_t classes = spectral_texts_count(names);
    for (int64_t c = 0; c < classes; c++)
        table_add(rows, (table_column){text_of("%s:%s", prefix, spectral_texts_at(names, c)),
                                       .reals = values + c, .stride = classes});
}

static table verdict_table(command *cmd, const grouping *data, const spectral_texts *names,
                           const spectral_verdicts *verdicts)
{
    static const char *const certainties[] = {"", "exact", "certified", "estimated"};
    int64_t classes = spectral_texts_count(names);
    const double *distances = spectral_verdicts_distances(verdicts);
    const double *probabilities = spectral_verdicts_probabilities(verdicts);
    table rows = {.rows = spectral_verdicts_count(verdicts)};
    int64_t *sizes = allocate(rows.rows, sizeof *sizes);
    for (int64_t i = 0; i < rows.rows; i++)
        sizes[i] = spectral_groups_size(data->groups, i);

    const table_column columns[] = {
        {"group", .texts = data->names, .ids = data->names ? NULL : data->in},
        {"class", .texts = names, .int32s = spectral_verdicts_classes(verdicts), .in_npy = true},
        {"distance", .reals = at_nearest(verdicts, distances, classes)},
        {"margin", .reals = spectral_verdicts_margins(verdicts)},
        {"probability", .reals = at_nearest(verdicts, probabilities, classes)},
        {"method", .texts = method_names(cmd), .int32s = spectral_verdicts_methods(verdicts)},
        {"certainty", .texts = texts_of(cmd, COUNT_OF(certainties), certainties),
         .int32s = spectral_verdicts_certainties(verdicts)},
        {"flags", .texts = flag_names(cmd), .int32s = spectral_verdicts_flags(verdicts)},
        {"nearest", .texts = names, .int32s = spectral_verdicts_nearest(verdicts)},
        {"size", .int64s = sizes}};
    for (int i = 0; i < COUNT_OF(columns); i++)
        table_add(&rows, columns[i]);
    if (flag_on(cmd, "all-classes")) {
        add_every_class(&rows, "distance", names, distances);
        add_every_class(&rows, "probability", names, probabilities);
    }
    if (!data->names)
        table_add_kept(&rows, data->in);
    return rows;
}

enum { PLOTTED_GROUPS = 6, MOST_CONFUSED = 1000 };

/* The share of the labelled rows, or graphs of a collection, whose group did not get their class,
 * and which they got. */
static void report_error(command *cmd, const grouping *data, const spectral_texts *names,
                         const int32_t *classes)
{
    const input_labels *truth = &data->in->truth;
    int64_t known = spectral_texts_count(truth->names), width = spectral_texts_count(names) + 1;
    bool plotted = wants_report(cmd) && known <= MOST_CONFUSED && width <= MOST_CONFUSED;
    double *counts = plotted ? allocate(known * width, sizeof *counts) : NULL;
    const char **given = allocate(width, sizeof *given);
    for (int64_t c = 0; c < width; c++)
        given[c] = c < width - 1 ? spectral_texts_at(names, c) : "(none)";
    int64_t labelled = 0;
    int64_t wrong = 0;
    for (int64_t row = 0; row < data->in->rows; row++) {
        int32_t group = data->membership ? data->membership[row] : 0;
        bool counted = data->in->is_collection && row > 0 && data->membership &&
                       group == data->membership[row - 1];
        if (group < 0 || truth->codes[row] < 0 || counted)
            continue;
        int64_t chosen = classes[group] < 0 ? width - 1 : classes[group];
        labelled++;
        wrong += strcmp(given[chosen], spectral_texts_at(truth->names, truth->codes[row])) != 0;
        if (counts)
            counts[truth->codes[row] * width + chosen]++;
    }
    if (labelled > 0)
        report_number(cmd, "error", (double)wrong / (double)labelled);
    if (labelled > 0 && counts)
        report_heat_map(cmd, (plot_titles){"Confusion matrix", "class", "known label"},
                        (heat_map){known, width, counts, strings_of(truth->names), given});
}

/* The first groups' curves among the classes': by the method of the verdict if that has curves. */
static void show_curves(command *cmd, const grouping *data, const spectral_classifier *model,
                        const spectral_verdicts *verdicts)
{
    int64_t classes = spectral_texts_count(spectral_classifier_class_names(model));
    for (int64_t i = 0; i < spectral_verdicts_count(verdicts) && i < PLOTTED_GROUPS; i++) {
        int32_t method = spectral_verdicts_methods(verdicts)[i];
        bool decisive = method >= SPECTRAL_CLASSIFIER_CLRL && method <= SPECTRAL_CLASSIFIER_NLL;
        method = decisive ? method : SPECTRAL_CLASSIFIER_CLRL;
        if (!spectral_classifier_serves(model, method) || spectral_groups_size(data->groups, i) < 2)
            continue;
        const char *name = spectral_texts_at(data->names, i);
        spectral_curve *curve = NULL;
        must(cmd, spectral_classifier_group_curve(cmd->ctx, model, data->groups, i, method, NULL,
                                                  &curve));
        plot_line *lines = class_curves(cmd, model, method);
        lines[classes] = line_of_curve(text_of("the group %s", name), curve);
        lines[classes].bold = true;
        report_curves(cmd,
                      text_of("Curves of %s for %s%s",
                              spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method), name,
                              decisive ? "" : ", which did not decide"),
                      classes + 1, lines);
    }
}

static void report_classes(command *cmd, const spectral_texts *names,
                           const spectral_verdicts *verdicts)
{
    double *counts = allocate(spectral_texts_count(names), sizeof *counts);
    for (int64_t i = 0; i < spectral_verdicts_count(verdicts); i++)
        if (spectral_verdicts_classes(verdicts)[i] >= 0)
            counts[spectral_verdicts_classes(verdicts)[i]]++;
    report_bars(cmd, "Rows of each class", spectral_texts_count(names), strings_of(names), counts);
}

static void run_classify(command *cmd)
{
    if (flag_on(cmd, "each") && cmd->reading.group)
        die_of_usage(cmd, "give --group or --each, not both");
    if (cmd->reading.keep && !flag_on(cmd, "each"))
        die_of_usage(cmd, "--keep copies rows' cells, so it needs --each");
    if (cmd->reading.truth && cmd->operand_count > 2)
        die_of_usage(cmd, "--truth needs all groups in one file");
    const spectral_classifier *model = read_classifier(cmd, cmd->operands[0]);
    grouping data = read_grouping(cmd, 1, model);
    spectral_verdicts *verdicts = NULL;
    must_for(cmd, data.file,
             spectral_classify(cmd->ctx, model, data.groups, cmd->options, &verdicts));
    OWN(verdicts, spectral_verdicts_free);
    report_notes(cmd);

    const spectral_texts *names = spectral_classifier_class_names(model);
    table rows = verdict_table(cmd, &data, names, verdicts);
    write_table(cmd, cmd->output, &rows);
    report_number(cmd, "groups", (double)rows.rows);
    if (cmd->reading.truth)
        report_error(cmd, &data, names, spectral_verdicts_classes(verdicts));
    if (data.names)
        report_table(cmd, "Verdicts", &rows);
    else
        report_classes(cmd, names, verdicts);
    if (data.names && wants_page(cmd))
        show_curves(cmd, &data, model, verdicts);
}

const verb classify_verb = {
    .name = "classify",
    .operands = "MODEL FILE...",
    .least_operands = 2,
    .most_operands = INT32_MAX,
    .summary = "Assign groups, or single rows, to the classes of a model",
    .description =
        "Writes group,class,distance,margin,probability,method,certainty,flags,nearest,size. The "
        "groups come from the column of --group; otherwise each file is one. The class is empty "
        "for a group that is none of these. The certainty is exact, certified or estimated, and "
        "the flags are too-close, none-of-these, mixed and beyond-ladder.",
    .examples = "spectral classify topics.model new.tsv --group feed\n"
                "spectral classify topics.model new.tsv --each --keep all\n"
                "spectral classify networks.model one.edges two.edges --all-classes",
    .flags = (const flag[]){{"method", .option = "classifier"},
                            {"each", .help = "Classify each row alone."},
                            {"all-classes",
                             .help = "Add the distance to every class, and its probability."},
                            {0}},
    .options = "curves asymmetry negatives distances",
    .input_kinds = READS_DATA,
    .without = "label",
    .run = run_classify};
