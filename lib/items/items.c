#include "items/items.h"

#include "core/sort.h"

enum { GROUPINGS = 3, USUAL_MOST_CLUSTERS = 10, LEAST_CLUSTER_SIZE = 3 };

struct spectral_items {
    handle handle;
    int64_t count;
    int32_t *labels;
    uint8_t *reversed;
    double *similarities;
    const spectral_matrix *candidates;
    fold_errors errors; /* a column for each grouping */
    bool has_topics;
    char verdict[MESSAGE_SIZE];
};

static spectral_status list_counts(const exam *paper, int64_t k, const spectral_options *options,
                                   candidates *list)
{
    spectral_context *ctx = paper->ctx;
    int64_t p = paper->questions;
    if (held_questions(paper, options) > p - 2)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"held-questions\" must leave 2 of the %" PRId64 " questions", p);
    int64_t least = k;
    int64_t most = k;
    if (k == SPECTRAL_AUTO) {
        least = option_is_set(options, SPECTRAL_OPT_MIN_CLUSTERS)
                    ? option_int(ctx, options, SPECTRAL_OPT_MIN_CLUSTERS)
                    : 0;
        most = option_is_set(options, SPECTRAL_OPT_MAX_CLUSTERS)
                   ? option_int(ctx, options, SPECTRAL_OPT_MAX_CLUSTERS)
                   : MAX(CLAMP(p / LEAST_CLUSTER_SIZE, 2, USUAL_MOST_CLUSTERS), least);
        least = least ? least : MIN(2, most);
        if (least > most)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "the option \"min-clusters\" is above the option \"max-clusters\"");
    }
    if (least < 1 || least > p)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "%" PRId64 " usable questions cannot form %" PRId64 " clusters", p, least);
    list->least_count = least;
    list->counts = MIN(most, p) - least + 1;
    return SPECTRAL_OK;
}

/* Each fold is judged by the candidate that the other folds choose, so that the choice does not
 * flatter the clusters. */
static spectral_status keep_errors(spectral_items *items, const candidates *list,
                                   const fold_errors *all)
{
    double *error = pool_array(&items->handle.pool, all->folds * GROUPINGS, sizeof *error);
    if (!error)
        return SPECTRAL_ERR_MEMORY;
    items->errors = (fold_errors){all->folds, GROUPINGS, error};
    for (int64_t fold = 0; fold < all->folds; fold++, error += GROUPINGS) {
        const double *row = all->error + fold * all->width;
        error[SPECTRAL_GROUPING_CLUSTERS - 1] = row[choose_candidate(list, all, fold)];
        error[SPECTRAL_GROUPING_SINGLE - 1] = row[all->width - 2];
        error[SPECTRAL_GROUPING_TOPICS - 1] = row[all->width - 1];
    }
    return SPECTRAL_OK;
}

static spectral_status keep_candidates(spectral_context *ctx, spectral_items *items,
                                       const candidates *list, const fold_errors *all)
{
    OWNED spectral_matrix *table = NULL;
    spectral_status status =
        matrix_allocate(ctx, list->graphs * list->counts, 4, SPECTRAL_FLOAT64, &table);
    if (status)
        return status;
    for (int64_t c = 0; c < table->rows; c++) {
        graph_choice graph = list->graph[c / list->counts];
        double row[] = {(double)(list->least_count + c % list->counts), (double)graph.neighbors,
                        graph.epsilon, estimate_error(all, c, -1, -1).mean};
        memcpy(row_values(table, c), row, sizeof row);
    }
    items->candidates = handle_hold(&items->handle, table);
    return matrix_inspect(ctx, table, true);
}

static const char *comparison(const spectral_items *items, spectral_grouping grouping,
                              spectral_grouping baseline)
{
    double margin;
    double change = spectral_items_error(items, grouping, baseline, &margin);
    return change + margin < 0   ? "better than"
           : change - margin > 0 ? "worse than"
                                 : "neither clearly better nor clearly worse than";
}

static bool clusters_are_topics(const spectral_items *items, const exam *paper)
{
    for (int64_t i = 0; paper->topic && i < paper->questions; i++)
        for (int64_t j = 0; j < i; j++)
            if ((items->labels[paper->column[i]] == items->labels[paper->column[j]]) !=
                (paper->topic[i] >= 0 && paper->topic[i] == paper->topic[j]))
                return false;
    return paper->topic != NULL;
}

/* Clusters that equal the topics still score worse than those, because each trial must find them
 * anew. Saying so would mislead. */
static void write_verdict(spectral_items *items, const exam *paper)
{
    enum { OURS = SPECTRAL_GROUPING_CLUSTERS, THEIRS = SPECTRAL_GROUPING_TOPICS };
    if (items->errors.folds < 2)
        write_message(items->verdict, "Too few students could be scored to compare groupings.");
    else if (clusters_are_topics(items, paper))
        write_message(items->verdict,
                      "The clusters are the topics. At 95%% confidence, these predict held-out "
                      "questions %s one cluster.",
                      comparison(items, THEIRS, SPECTRAL_GROUPING_SINGLE));
    else if (items->has_topics)
        write_message(items->verdict,
                      "At 95%% confidence, the clusters predict held-out questions %s the topics, "
                      "and %s one cluster.",
                      comparison(items, OURS, THEIRS),
                      comparison(items, OURS, SPECTRAL_GROUPING_SINGLE));
    else
        write_message(items->verdict,
                      "At 95%% confidence, the clusters predict held-out questions %s one cluster.",
                      comparison(items, OURS, SPECTRAL_GROUPING_SINGLE));
}

static void note_graph(spectral_context *ctx, graph_choice graph)
{
    note_text(ctx, "graph", "%s", spectral_option_choice(SPECTRAL_OPT_GRAPH, graph.kind));
    if (graph.neighbors)
        note_number(ctx, "neighbors", (double)graph.neighbors);
    if (graph.kind == SPECTRAL_GRAPH_EPSILON)
        note_number(ctx, "epsilon", graph.epsilon);
}

static spectral_status keep_clusters(spectral_items *items, const exam *paper,
                                     const likeness *whole, graph_choice graph, int64_t k,
                                     const spectral_options *options)
{
    SCOPED pool scratch = scratch_open(paper->ctx);
    int64_t p = paper->questions;
    int64_t columns = paper->answers->columns;
    int32_t *questions = pool_array(&scratch, p, sizeof *questions);
    int32_t *labels = pool_array(&scratch, p, sizeof *labels);
    items->labels = pool_array(&items->handle.pool, columns, sizeof *items->labels);
    items->reversed = pool_zeros(&items->handle.pool, columns, sizeof *items->reversed);
    items->similarities = pool_array(&items->handle.pool, columns * columns, sizeof(double));
    if (!questions || !labels || !items->labels || !items->reversed || !items->similarities)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t q = 0; q < p; q++)
        questions[q] = q;
    spectral_status status =
        cluster_questions(paper, whole, questions, p, graph, k, k, options, labels);
    if (status)
        return status;
    memset(items->labels, -1, (size_t)columns * sizeof *items->labels);
    for (int64_t e = 0; e < columns * columns; e++)
        items->similarities[e] = NAN;
    for (int64_t i = 0; i < p; i++) {
        items->labels[paper->column[i]] = labels[i];
        items->reversed[paper->column[i]] = whole->reversed[i];
        items->count = MAX(items->count, labels[i] + 1);
        for (int64_t j = 0; j < p; j++)
            items->similarities[paper->column[i] * columns + paper->column[j]] =
                i == j ? NAN : whole->similarity[i * p + j];
    }
    note_graph(paper->ctx, graph);
    note_number(paper->ctx, "clusters", (double)items->count);
    return SPECTRAL_OK;
}

static spectral_status group_questions(const exam *paper, int64_t k,
                                       const spectral_options *options, spectral_items *items)
{
    spectral_context *ctx = paper->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *students = pool_copy(&scratch, paper->student, paper->students, sizeof *students);
    if (!students)
        return SPECTRAL_ERR_MEMORY;
    candidates list = {0};
    likeness whole;
    fold_errors errors;
    spectral_status status = list_counts(paper, k, options, &list);
    if (!status)
        status = parallel_sort_int32(ctx, students, paper->students);
    if (!status)
        status = measure_likeness(paper, students, paper->students, &scratch, &whole);
    if (!status)
        status = list_graphs(paper, &whole, options, &list);
    if (!status)
        status = find_clear_count(paper, &whole, &list);
    if (status)
        return status;
    if (list.clear_count)
        note_number(ctx, "count_by_eigenvalues", (double)list.clear_count);
    stage_begin(ctx, "validation");
    status = cross_validate(paper, &list, options, &scratch, &errors);
    if (!status)
        status = keep_errors(items, &list, &errors);
    if (!status)
        status = keep_candidates(ctx, items, &list, &errors);
    if (status)
        return status;
    int64_t chosen = choose_candidate(&list, &errors, -1);
    return keep_clusters(items, paper, &whole, list.graph[chosen / list.counts],
                         list.least_count + chosen % list.counts, options);
}

static spectral_status check_answers(spectral_context *ctx, const spectral_matrix *answers)
{
    if (answers->weights)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "students cannot have weights");
    if (answers->largest > 1e70)
        return fail(ctx, SPECTRAL_ERR_DATA, "answers up to %g are too large to score",
                    answers->largest);
    double columns = (double)answers->columns;
    return memory_require(ctx, 64 * columns * columns, "comparing %" PRId64 " questions",
                          answers->columns);
}

spectral_status spectral_items_cluster(spectral_context *ctx, const spectral_matrix *answers,
                                       const int32_t *topics, int64_t k,
                                       spectral_item_similarity_fn *similarity, void *user,
                                       const spectral_options *options, spectral_items **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, answers);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_items *items = handle_create(ctx, sizeof *items);
    if (!items)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "similarity");
    exam paper;
    status = check_answers(ctx, answers);
    if (!status)
        status = exam_open(ctx, answers, topics, option_seed(ctx, options), &scratch, &paper);
    if (status)
        return status;
    paper.similarity = similarity;
    paper.user = user;
    items->has_topics = topics != NULL;
    if ((status = group_questions(&paper, k, options, items)))
        return status;
    write_verdict(items, &paper);
    options_warn_unused(ctx, options,
                        TOPIC(ITEMS) | TOPIC(NEIGHBORS) | TOPIC(GRAPH) | TOPIC(CLUSTER));
    *out = handle_retain(items);
    return SPECTRAL_OK;
}

void spectral_items_free(spectral_items *items)
{
    handle_release(items);
}

int64_t spectral_items_count(const spectral_items *items)
{
    return items->count;
}

const int32_t *spectral_items_labels(const spectral_items *items)
{
    return items->labels;
}

const uint8_t *spectral_items_reversed(const spectral_items *items)
{
    return items->reversed;
}

const double *spectral_items_similarities(const spectral_items *items)
{
    return items->similarities;
}

static bool was_scored(const spectral_items *items, spectral_grouping grouping)
{
    return grouping >= 1 && grouping <= GROUPINGS &&
           (grouping != SPECTRAL_GROUPING_TOPICS || items->has_topics);
}

double spectral_items_error(const spectral_items *items, spectral_grouping grouping,
                            spectral_grouping baseline, double *margin)
{
    estimate error = {NAN, NAN};
    if (was_scored(items, grouping) && (!baseline || was_scored(items, baseline)))
        error = estimate_error(&items->errors, grouping - 1, baseline - 1, -1);
    if (margin)
        *margin = error.margin;
    return error.mean;
}

const char *spectral_items_verdict(const spectral_items *items)
{
    return items->verdict;
}

const spectral_matrix *spectral_items_candidates(const spectral_items *items)
{
    return items->candidates;
}
