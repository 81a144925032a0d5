/* Classifiers of groups, and models of ratings and of exams. */
#include <math.h>
#include <stdio.h>

#include "jobs/steps.h"

static const spectral_groups *groups_named(work *w, const spectral_texts *names)
{
    if (w->has.texts)
        return MAKE(w, groups, spectral_groups_from_texts, w->has.texts, w->has.labels, names);
    return MAKE(w, groups, spectral_groups_from_points, w->has.matrix, w->has.labels, names);
}

static const spectral_texts *numbered_names(work *w, int64_t count)
{
    enum { LENGTH = 24 };
    char *letters = work_array(w, count, LENGTH);
    const char **names = work_array(w, count, sizeof *names);
    for (int64_t i = 0; i < count; i++) {
        (void)snprintf(letters + i * LENGTH, LENGTH, "n%d", (int)i);
        names[i] = letters + i * LENGTH;
    }
    return MAKE(w, texts, spectral_texts_from_strings, count, names);
}

void group_rows(work *w)
{
    w->has.groups = groups_named(w, NULL);
}

void group_graphs(work *w)
{
    const spectral_graph *graphs[2] = {w->has.graph};
    take_subgraph(w);
    graphs[1] = w->has.graph;
    w->has.groups = MAKE(w, groups, spectral_groups_from_graphs, 2, graphs, NULL);
}

/* One graph a row. The higher its label, the denser it is. */
void small_graphs(work *w)
{
    enum { VERTICES = 10, MOST_EDGES = GROUPS * VERTICES };
    const int64_t count = w->has.rows;
    int32_t *ends = work_array(w, 2 * count * MOST_EDGES, sizeof *ends);
    int32_t *owners = work_array(w, count * VERTICES, sizeof *owners);
    int64_t edges = 0;
    for (int32_t v = 0; v < count * VERTICES; v++) {
        owners[v] = v / VERTICES;
        for (int32_t i = 0; i <= owners[v] % GROUPS; i++, edges++) {
            const int32_t other = (int32_t)(4.99 + 5 * sin((double)edges * (double)edges));
            ends[2 * edges] = v;
            ends[2 * edges + 1] = owners[v] * VERTICES + other;
        }
    }
    const spectral_graph *all = MAKE(w, graph, spectral_graph_from_edges, count * VERTICES, edges,
                                     SPECTRAL_INT32, ends, ends + 1, 2, NULL, NULL);
    w->has.groups = MAKE(w, groups, spectral_groups_from_vertices, all, owners, NULL);
}

void cut_graph(work *w)
{
    w->has.groups =
        MAKE(w, groups, spectral_groups_from_vertices, w->has.graph, w->has.labels, NULL);
}

void label_graphs(work *w)
{
    w->has.groups =
        MAKE(w, groups, spectral_groups_with_labels, w->has.groups, w->has.labels, NULL);
}

void describe_graphs(work *w)
{
    spectral_texts *names = NULL;
    if (!CALL(w, spectral_descriptor_names, &names))
        return;
    const int64_t length = spectral_texts_count(names);
    spectral_texts_free(names);
    const int64_t total = spectral_groups_count(w->has.groups) * length;
    float *values = work_array(w, total, sizeof *values);
    if (CALL(w, spectral_groups_describe, w->has.groups, values))
        for (int64_t i = total - length; i < total; i++)
            record(w, values[i]);
}

void add_graphs(work *w)
{
    w->has.classifier =
        MAKE(w, classifier, spectral_classifier_add, w->has.classifier, w->has.groups, w->options);
    if (w->has.classifier)
        record(w, (double)spectral_classifier_graph_count(w->has.classifier));
}

void compare_curves(work *w)
{
    static const double values[] = {0, 0.5, 1, 1.5, 2};
    const spectral_curve *found = MAKE(w, curve, spectral_curve_create, w->has.groups, 0,
                                       SPECTRAL_CLASSIFIER_NLL, w->options);
    const spectral_curve *given =
        MAKE(w, curve, spectral_curve_from_eigenvalues, 5, values, SPECTRAL_CLASSIFIER_NLL);
    double distance = 0;
    if (CALL(w, spectral_curve_distance, found, given, &distance))
        record(w, distance);
}

void train(work *w)
{
    w->has.classifier = MAKE(w, classifier, spectral_classifier_train, w->has.groups, w->options);
}

void add_classes(work *w)
{
    const spectral_groups *more = groups_named(w, numbered_names(w, GROUPS));
    const spectral_classifier *grown =
        MAKE(w, classifier, spectral_classifier_add, w->has.classifier, more, w->options);
    const spectral_curve *curve =
        MAKE(w, curve, spectral_classifier_curve, grown, GROUPS, SPECTRAL_CLASSIFIER_CLRL);
    if (curve) {
        record_reals(w, spectral_curve_values(curve), spectral_curve_count(curve));
        curve = MAKE(w, curve, spectral_classifier_group_curve, grown, more, 0,
                     SPECTRAL_CLASSIFIER_CLRL, NULL);
    }
    if (curve)
        record_reals(w, spectral_curve_values(curve), spectral_curve_count(curve));
}

/* By each method that the classifier serves. */
void classify(work *w)
{
    spectral_options *options = NULL;
    if (!CALL(w, spectral_options_create, &options))
        return;
    int64_t classes = spectral_texts_count(spectral_classifier_class_names(w->has.classifier));
    for (int32_t method = 1; spectral_option_choice(SPECTRAL_OPT_CLASSIFIER, method); method++) {
        if (!spectral_classifier_serves(w->has.classifier, method))
            continue;
        (void)CALL(w, spectral_options_set_int, options, SPECTRAL_OPT_CLASSIFIER, method);
        const spectral_verdicts *found =
            MAKE(w, verdicts, spectral_classify, w->has.classifier, w->has.groups, options);
        if (!found)
            break;
        int64_t count = spectral_verdicts_count(found);
        record_labels(w, spectral_verdicts_classes(found), count);
        record_reals(w, spectral_verdicts_distances(found), count * classes);
    }
    spectral_options_free(options);
}

void evaluate(work *w)
{
    const spectral_evaluation *found =
        MAKE(w, evaluation, spectral_classifier_evaluate, w->has.groups, w->options);
    if (found)
        record_reals(w, spectral_evaluation_errors(found), spectral_evaluation_count(found));
}

void save_classifier(work *w)
{
    w->has.bytes = MAKE(w, bytes, spectral_classifier_save, w->has.classifier);
}

void load_classifier(work *w)
{
    w->has.classifier = MAKE(w, classifier, spectral_classifier_load, w->has.bytes);
}

/* Question j tests the skill j % GROUPS. A few answers are missing. */
void exam(work *w)
{
    int64_t n = w->has.rows;
    int64_t questions = GROUPS * (3 + n / 500);
    double *answers = work_array(w, n * questions, sizeof *answers);
    for (int64_t i = 0; i < n * questions; i++) {
        int64_t skill = i / questions * GROUPS + i % GROUPS;
        double level = sin((double)(skill * skill)) + sin((double)i * (double)i) / 3;
        answers[i] = i % 23 ? level : NAN;
    }
    w->has.matrix =
        MAKE(w, matrix, spectral_matrix_create_with_gaps, n, questions, SPECTRAL_FLOAT64, answers);
}

void group_questions(work *w)
{
    const spectral_items *found = MAKE(w, items, spectral_items_cluster, w->has.matrix,
                                       w->has.labels, SPECTRAL_AUTO, NULL, NULL, w->options);
    if (!found)
        return;
    record_labels(w, spectral_items_labels(found), spectral_matrix_columns(w->has.matrix));
    record(w, spectral_items_error(found, SPECTRAL_GROUPING_CLUSTERS, 0, NULL));
}

void make_ratings(work *w)
{
    int64_t n = w->has.rows;
    const spectral_texts *ids = numbered_names(w, n);
    int32_t *numbers = work_array(w, n, sizeof *numbers);
    w->has.ratings = MAKE(w, ratings, spectral_ratings_create, RATINGS_A_USER * n, w->has.sources,
                          w->has.targets, w->has.values, ids, NULL);
    if (CALL(w, spectral_ratings_find, w->has.ratings, SPECTRAL_SIDE_USERS, ids, numbers))
        record_labels(w, numbers, n);
}

void complete(work *w)
{
    w->has.completion = MAKE(w, completion, spectral_completion_fit, w->has.ratings, w->options);
    if (w->has.completion)
        record(w, spectral_completion_intercept(w->has.completion));
}

void save_completion(work *w)
{
    w->has.bytes = MAKE(w, bytes, spectral_completion_save, w->has.completion);
}

void load_completion(work *w)
{
    w->has.completion = MAKE(w, completion, spectral_completion_load, w->has.bytes);
}

void recommend(work *w)
{
    enum { TOP = 2 };
    int64_t n = w->has.rows;
    int32_t *items = work_array(w, TOP * n, sizeof *items);
    double *predictions = work_array(w, TOP * n, sizeof *predictions);
    if (CALL(w, spectral_completion_predict, w->has.completion, n, w->has.targets, w->has.labels,
             predictions))
        record_reals(w, predictions, n);
    if (CALL(w, spectral_completion_recommend, w->has.completion, n / 4, w->has.sources, TOP, items,
             predictions))
        record_reals(w, predictions, n / 4 * TOP);
}
