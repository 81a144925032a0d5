#include "report.h"
#include "verbs/boosted.h"
#include "verbs/topics.h"

/* The questions' names, or their numbers where the file has no header. */
static const char *const *question_names(const spectral_matrix *answers)
{
    return spectral_matrix_column_names(answers) ? strings_of(spectral_matrix_column_names(answers))
                                                 : counting_names(spectral_matrix_columns(answers));
}

static void report_errors(command *cmd, const spectral_items *items)
{
    static const struct {
        const char *name;
        spectral_grouping grouping, baseline;
    } lines[] = {{"error_clusters", SPECTRAL_GROUPING_CLUSTERS, 0},
                 {"error_topics", SPECTRAL_GROUPING_TOPICS, 0},
                 {"error_one_cluster", SPECTRAL_GROUPING_SINGLE, 0},
                 {"difference_to_topics", SPECTRAL_GROUPING_CLUSTERS, SPECTRAL_GROUPING_TOPICS},
                 {"difference_to_one", SPECTRAL_GROUPING_CLUSTERS, SPECTRAL_GROUPING_SINGLE}};
    for (int i = 0; i < COUNT_OF(lines); i++) {
        double margin;
        double error = spectral_items_error(items, lines[i].grouping, lines[i].baseline, &margin);
        if (!isnan(margin))
            report_fact(cmd, lines[i].name, "%.4g (%.4g to %.4g)", error, error - margin,
                        error + margin);
    }
    report_fact(cmd, "verdict", "%s", spectral_items_verdict(items));
}

/* Over the questions that have both a cluster and a topic. */
static void report_agreement(command *cmd, const int32_t *labels, const int32_t *topics,
                             int64_t questions)
{
    int32_t *found = allocate(questions, sizeof *found);
    int32_t *given = allocate(questions, sizeof *given);
    int64_t count = 0;
    for (int64_t q = 0; q < questions; q++) {
        found[count] = labels[q];
        given[count] = topics[q];
        count += labels[q] >= 0 && topics[q] >= 0;
    }
    if (count == 0)
        return;
    double ari;
    must(cmd, spectral_labels_score(cmd->ctx, count, given, found, SPECTRAL_SCORE_ARI, &ari));
    report_number(cmd, "ari", ari);
}

/* The questions go cluster by cluster, so that clusters show as blocks. */
static void report_similarities(command *cmd, const spectral_items *items, const char *const *names,
                                int64_t questions)
{
    int64_t *order = allocate(questions, sizeof *order);
    const char **ordered_names = allocate(questions, sizeof *ordered_names);
    int64_t count = 0;
    for (int32_t cluster = 0; cluster < spectral_items_count(items); cluster++)
        for (int64_t q = 0; q < questions; q++)
            if (spectral_items_labels(items)[q] == cluster) {
                ordered_names[count] = names[q];
                order[count++] = q;
            }
    double *values = allocate(count * count, sizeof *values);
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            values[i * count + j] =
                spectral_items_similarities(items)[order[i] * questions + order[j]];
    report_heat_map(cmd, (plot_titles){"Similarity", "question", "question"},
                    (heat_map){count, count, values, ordered_names, ordered_names});
}

static void report_candidates(command *cmd, const spectral_items *items)
{
    static const char *const headers[] = {"clusters", "neighbors", "epsilon", "error"};
    const spectral_matrix *candidates = spectral_items_candidates(items);
    const double *values = values_of(cmd, candidates);
    table rows = {.rows = spectral_matrix_rows(candidates)};
    for (int i = 0; i < COUNT_OF(headers); i++)
        table_add(&rows, (table_column){headers[i], .reals = values + i, .stride = 4});
    report_table(cmd, "Candidates", &rows);
}

static void run_items(command *cmd)
{
    int64_t k = flag_int(cmd, "clusters", 1, INT32_MAX, SPECTRAL_AUTO);
    bool boosted = flag_is(cmd, "similarity", "boosted");
    if (flag_text(cmd, "similarity") && !boosted && !flag_is(cmd, "similarity", "correlation"))
        die_of_usage(cmd, "--similarity takes correlation or boosted, not \"%s\"",
                     flag_text(cmd, "similarity"));
    cmd->reading.kind = INPUT_POINTS;
    cmd->reading.numbers_only = true;
    const input *in = read_input(cmd, cmd->operands[0]);
    int64_t questions = spectral_matrix_columns(in->matrix);
    if (questions < 3)
        die("%s: fewer than 3 columns hold scores; it needs a row for each student, and answers "
            "such as A, B or C scored as numbers",
            in->name);
    const char *const *names = question_names(in->matrix);
    const int32_t *topics = flag_text(cmd, "topics") ? read_topics(cmd, names, questions) : NULL;
    void *user = NULL;
    spectral_item_similarity_fn *similarity = boosted ? boosted_open(cmd, in->matrix, &user) : NULL;

    spectral_items *items = NULL;
    must_for(cmd, in->name,
             spectral_items_cluster(cmd->ctx, in->matrix, topics, k, similarity, user, cmd->options,
                                    &items));
    OWN(items, spectral_items_free);
    report_fact(cmd, "similarity", "%s", boosted ? "boosted" : "correlation");
    report_notes(cmd);
    if (topics)
        report_agreement(cmd, spectral_items_labels(items), topics, questions);
    report_errors(cmd, items);

    table rows = {.rows = questions};
    table_add(&rows, (table_column){"item", .strings = names});
    table_add(&rows,
              (table_column){"cluster", .int32s = spectral_items_labels(items), .in_npy = true});
    table_add(&rows, (table_column){"reversed", .switches = spectral_items_reversed(items)});
    write_table(cmd, cmd->output, &rows);
    if (wants_report(cmd)) {
        report_similarities(cmd, items, names, questions);
        report_candidates(cmd, items);
    }
}

const verb items_verb = {
    .name = "items",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Group the questions of an exam by how students answer them",
    .description =
        "Reads a table of students by questions, which may have gaps, and writes "
        "item,cluster,reversed. A question whose answers do not vary has the cluster -1. The "
        "summary compares how well the clusters, the official topics and one cluster predict "
        "held-out questions.",
    .examples = "spectral items answers.csv --topics topics.csv\n"
                "spectral items answers.csv -k 4 --similarity boosted --report items.html",
    .flags =
        (const flag[]){{"clusters", "N|auto",
                        "How many clusters; by default cross-validation chooses.", .letter = 'k'},
                       {"topics", "FILE", .help = "The official topics, as item,topic."},
                       {"similarity", "correlation|boosted",
                        .help = "The magnitude of the correlation, or importances in "
                                "XGBoost's trees."},
                       {0}},
    .topics = "items",
    .options = "min-clusters max-clusters graph neighbors epsilon",
    .input_kinds = 1 << INPUT_POINTS,
    .without = "as label group truth keep categories",
    .run = run_items};
