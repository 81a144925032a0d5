/* The HTML page of a clustering: how many clusters there are, how sure that is, and what
 * distinguishes each. */
#include <stdlib.h>

#include "frame/buffer.h"
#include "verbs/highlights.h"

enum {
    FEW_CLUSTERS = 5,
    LISTED_CLUSTERS = 8,
    MOST_CARDS = 24,
    CARD_HIGHLIGHTS = 6,
    CARD_TERMS = 10,
    CARD_EXAMPLES = 3
};
/* From this confidence on, a row is firmly in its cluster. */
static const double FIRM = 0.75;

static const char *const outcomes[][2] = {
    [CLUSTER_RECURS] = {"recurs", "recur"},
    [CLUSTER_SHIFTS] = {"recurs only in part", "recur only in part"},
    [CLUSTER_DISSOLVES] = {"dissolves", "dissolve"}};

typedef struct overview {
    const dataset *data;
    const spectral_clustering *result;
    const spectral_profile *profile; /* may be NULL */
    const char *one, *many;          /* what a row is called */
    const int64_t *sizes;
    int64_t count;        /* of the clusters that have rows */
    const int32_t *order; /* those clusters, the largest first */
    int64_t *firm;        /* each cluster's firm rows; NULL without confidences */
    int64_t strays;
} overview;

static overview gather_overview(const dataset *data, const spectral_clustering *result,
                                const spectral_profile *profile)
{
    int64_t numbers = spectral_clustering_count(result);
    overview view = {data,
                     result,
                     profile,
                     data->graph      ? "vertex"
                     : data->in.texts ? "text"
                                      : "row",
                     data->graph      ? "vertices"
                     : data->in.texts ? "texts"
                                      : "rows",
                     .sizes = spectral_clustering_sizes(result)};
    view.order = largest_first(view.sizes, numbers);
    while (view.count < numbers && view.sizes[view.order[view.count]] > 0)
        view.count++;
    const double *confidences = spectral_clustering_confidences(result);
    view.firm = confidences && view.count > 1 ? allocate(numbers, sizeof *view.firm) : NULL;
    for (int64_t row = 0; row < data->in.rows; row++) {
        view.strays += spectral_clustering_strays(result)[row];
        if (view.firm)
            view.firm[spectral_clustering_labels(result)[row]] += confidences[row] >= FIRM;
    }
    return view;
}

static const char *share_of_rows(const overview *view, int64_t rows)
{
    return percentage((double)rows / (double)view->data->in.rows);
}

static bool count_was_chosen(const overview *view)
{
    return spectral_clustering_candidate(view->result, 0) > 0;
}

static const char *describe_count(const overview *view)
{
    const char *rows = count_of(view->data->in.rows, view->one, view->many);
    if (view->count == 1)
        return count_was_chosen(view)
                   ? text_of("No clusters stand out from chance among the %s. To divide them all "
                             "the same, ask for a number with -k.",
                             rows)
                   : text_of("The %s are kept as one cluster.", rows);
    buffer text = {0};
    put_format(&text,
               count_was_chosen(view) ? "The %s fall into %s clusters."
                                      : "The %s were divided into %s clusters, as you asked.",
               rows, whole_number(view->count));
    int64_t held = 0;
    int64_t main = 0;
    while (10 * held < 8 * view->data->in.rows)
        held += view->sizes[view->order[main++]];
    if (main > 1 && 3 * main <= view->count)
        put_format(&text, " The largest %s hold %s of the %s.", whole_number(main),
                   share_of_rows(view, held), view->many);
    else
        put_format(&text, " The largest has %s, and the smallest %s.",
                   count_of(view->sizes[view->order[0]], view->one, view->many),
                   whole_number(view->sizes[view->order[view->count - 1]]));
    return text.bytes;
}

static const char *describe_chosen_count(const overview *view)
{
    enum { MOST_ALTERNATIVES = 3 };
    const double close_share = 0.8;
    double evidence = spectral_clustering_evidence(view->result, 0);
    int64_t alternatives[MOST_ALTERNATIVES];
    int64_t count = 0;
    while (count < MOST_ALTERNATIVES &&
           spectral_clustering_evidence(view->result, count + 1) > close_share * evidence) {
        int64_t alternative = spectral_clustering_candidate(view->result, count + 1);
        int64_t at = count++;
        for (; at > 0 && alternatives[at - 1] > alternative; at--)
            alternatives[at] = alternatives[at - 1];
        alternatives[at] = alternative;
    }
    if (count)
        return text_of("The number is %s: %s would fit about as well.",
                       evidence >= 1 ? "a close call" : "uncertain",
                       list_of(alternatives, count, "or"));
    return evidence >= 1 ? "The number is well supported: each border is more than chance."
                         : "The number is uncertain: the data does not single it out.";
}

static const char *describe_given_count(const overview *view)
{
    for (int64_t level = 0; spectral_clustering_level(view->result, level); level++) {
        double evidence = spectral_clustering_level_evidence(view->result, level);
        if (spectral_clustering_level(view->result, level) == view->count && !isnan(evidence))
            return evidence >= 1 ? "Each border between them is more than chance."
                                 : "Not all of them stand apart: at least one border is no "
                                   "clearer than chance would make it.";
    }
    return "Nothing here tested whether the data has that many; without -k, the number is chosen.";
}

static const char *describe_certainty(const overview *view)
{
    buffer text = {0};
    put(&text, count_was_chosen(view) ? describe_chosen_count(view) : describe_given_count(view));
    int64_t firm = 0;
    for (int64_t rank = 0; view->firm && rank < view->count; rank++)
        firm += view->firm[view->order[rank]];
    int64_t doubtful = view->data->in.rows - firm - view->strays;
    if (view->firm)
        put_format(&text, " %s of the %s sit firmly in their cluster%s.", share_of_rows(view, firm),
                   view->many,
                   doubtful > 0
                       ? text_of(", and %s are near a border", share_of_rows(view, doubtful))
                       : "");
    if (view->strays)
        put_format(
            &text, " %s nowhere, and %s marked as stray.",
            count_of(view->strays, text_of("%s fits", view->one), text_of("%s fit", view->many)),
            view->strays == 1 ? "is" : "are");
    return text.bytes;
}

static const char *describe_stability(command *cmd, const overview *view)
{
    const double *stabilities = spectral_clustering_stabilities(view->result);
    if (!stabilities)
        return "Not tested. Add --stability to see which clusters recur in samples of the data.";
    buffer text = {0};
    put_format(&text, "In %s on random four fifths of the %s, ",
               count_of(strtoll(known_fact(cmd, "refits"), NULL, 10), "rerun", "reruns"),
               view->many);
    int64_t *members = allocate(view->count, sizeof *members);
    for (int64_t outcome = 0, told = 0; outcome < COUNT_OF(outcomes); outcome++) {
        int64_t count = 0;
        for (int64_t cluster = 0; cluster < spectral_clustering_count(view->result); cluster++)
            if (view->sizes[cluster] &&
                outcome_of(stabilities[cluster]) == (cluster_outcome)outcome)
                members[count++] = cluster;
        if (count == view->count)
            put_format(&text, "every cluster %s", outcomes[outcome][0]);
        else if (count)
            put_format(&text, "%s%s %s %s", told++ ? "; " : "", count > 1 ? "clusters" : "cluster",
                       list_of(members, count, "and"), outcomes[outcome][count > 1]);
    }
    put(&text, ".");
    const char *same = known_fact(cmd, "refits_with_same_count");
    if (same)
        put_format(&text, " The same number was chosen in %s of the reruns.", same);
    return text.bytes;
}

/* NULL without a profile. */
static const char *describe_highlights(const overview *view, int64_t cluster, int64_t columns,
                                       int64_t terms)
{
    const input *in = &view->data->in;
    if (!view->profile)
        return NULL;
    if (view->data->graph)
        return text_of("its hubs are %s", typical_ids(in, view->profile, cluster, CARD_EXAMPLES));
    const char *highlights =
        highlights_in_words(in, view->profile, cluster, in->texts ? terms : columns);
    return *highlights ? highlights
           : in->texts ? "no word sets it apart"
                       : "near the average in each column";
}

static void report_summary(command *cmd, const overview *view)
{
    const char *slash = strrchr(view->data->in.name, '/');
    const char *name = slash ? slash + 1 : view->data->in.name;
    report_headline(cmd,
                    view->count == 1 && count_was_chosen(view)
                        ? text_of("No distinct clusters in %s", name)
                        : text_of("%s in %s", count_of(view->count, "cluster", "clusters"), name));
    report_answer(cmd, NULL, describe_count(view));
    if (view->count == 1)
        return;
    report_answer(cmd, "How sure?", describe_certainty(view));
    report_answer(cmd, "Do they recur?", describe_stability(cmd, view));
    const char *matched = known_fact(cmd, "matched_accuracy");
    if (matched)
        report_answer(cmd, "Known labels.",
                      text_of("With each cluster paired to one label, %s of the %s agree.",
                              percentage(strtod(matched, NULL)), view->many));
    if (!view->profile)
        return;
    report_answer(
        cmd, view->count > LISTED_CLUSTERS ? "What marks the largest?" : "What marks each?", "");
    for (int64_t rank = 0; rank < view->count && rank < LISTED_CLUSTERS; rank++) {
        int32_t cluster = view->order[rank];
        report_answer_item(
            cmd, cluster,
            text_of("Cluster %d (%s):", cluster, share_of_rows(view, view->sizes[cluster])),
            view->count <= FEW_CLUSTERS ? describe_highlights(view, cluster, 3, 8)
                                        : describe_highlights(view, cluster, 2, 5));
    }
}

static void put_commonest_label(buffer *text, const overview *view, int64_t cluster)
{
    const input *in = &view->data->in;
    const int32_t *labels = spectral_clustering_labels(view->result);
    int64_t *counts = allocate(spectral_texts_count(in->truth.names) + 1, sizeof *counts);
    int64_t known = 0;
    int32_t best = 0;
    for (int64_t row = 0; row < in->rows; row++)
        if (labels[row] == cluster && in->truth.codes[row] >= 0) {
            known++;
            best = ++counts[in->truth.codes[row]] > counts[best] ? in->truth.codes[row] : best;
        }
    if (known)
        put_format(text, " Its commonest known label is %s (%s).",
                   spectral_texts_at(in->truth.names, best),
                   percentage((double)counts[best] / (double)known));
}

static const char *describe_cluster(const overview *view, int64_t cluster)
{
    buffer text = {0};
    int64_t size = view->sizes[cluster];
    put_format(&text, "%s, %s of all.", count_of(size, view->one, view->many),
               share_of_rows(view, size));
    if (view->firm)
        put_format(&text, " %s are firmly in it.",
                   percentage((double)view->firm[cluster] / (double)size));
    const double *stabilities = spectral_clustering_stabilities(view->result);
    if (stabilities && !isnan(stabilities[cluster]))
        put_format(&text, " In reruns it %s, with %s overlap.",
                   outcomes[outcome_of(stabilities[cluster])][0], percentage(stabilities[cluster]));
    if (view->data->in.truth.codes)
        put_commonest_label(&text, view, cluster);
    return text.bytes;
}

static const char *describe_row(const overview *view, int64_t row, const highlight *highlights,
                                int64_t count)
{
    enum { SHOWN_VALUES = 3 };
    const input *in = &view->data->in;
    if (view->data->graph) {
        double degree = spectral_graph_degrees(view->data->graph)[row];
        bool counts_edges = in->edges.count && !in->edges.weights;
        return counts_edges ? count_of((int64_t)degree, "link", "links in all")
                            : text_of("links of weight %.4g", degree);
    }
    if (in->texts)
        return spectral_texts_at(in->texts, row);
    buffer text = {0};
    put(&text, "");
    for (int64_t i = 0; i < count && i < SHOWN_VALUES; i++) {
        const char *value = value_in_words(in, row, &highlights[i]);
        if (value)
            put_format(&text, "%s%s", text.size ? "; " : "", value);
    }
    return text.bytes;
}

static const char *name_row(const input *in, int64_t row)
{
    char number[INPUT_ID_SIZE];
    if (in->row_names)
        return text_of("%s (row %s)", spectral_texts_at(in->row_names, row),
                       input_id(in, row, number));
    bool is_named = in->ids || in->kind == INPUT_EDGES;
    return text_of("%s%s", is_named ? "" : "row ", input_id(in, row, number));
}

/* On a sparse graph, a confidence is the share of a vertex's weight that stays in its cluster. */
static const char *describe_cohesion(const overview *view, int64_t cluster)
{
    const double *confidences = spectral_clustering_confidences(view->result);
    const int32_t *labels = spectral_clustering_labels(view->result);
    if (!confidences || spectral_graph_form(view->data->graph) != SPECTRAL_FORM_SPARSE)
        return NULL;
    double sum = 0;
    for (int64_t row = 0; row < view->data->in.rows; row++)
        sum += labels[row] == cluster ? confidences[row] : 0;
    return text_of("On average, %s of a member's links stay within it.",
                   percentage(sum / (double)view->sizes[cluster]));
}

static card make_card(const overview *view, int32_t cluster)
{
    const input *in = &view->data->in;
    card made = {cluster, text_of("Cluster %d", cluster), describe_cluster(view, cluster),
                 .examples_title = view->data->graph ? "Best connected within it"
                                                     : text_of("Typical %s", view->many)};
    if (!view->profile)
        return made;
    highlight highlights[CARD_HIGHLIGHTS];
    card_line *lines = allocate(CARD_HIGHLIGHTS, sizeof *lines);
    if (!view->data->graph && !in->texts)
        made.line_count = find_highlights(in, view->profile, cluster, CARD_HIGHLIGHTS, highlights);
    for (int64_t i = 0; i < made.line_count; i++)
        lines[i] = (card_line){highlights[i].name,
                               highlights[i].overall_text
                                   ? text_of("%s against %s overall", highlights[i].own_text,
                                             highlights[i].overall_text)
                                   : highlights[i].own_text,
                               highlights[i].has_scale ? highlights[i].own : NAN,
                               highlights[i].overall, highlights[i].is_share};
    made.lines = lines;
    if (view->data->graph)
        made.text = describe_cohesion(view, cluster);
    else if (!made.line_count)
        made.text = describe_highlights(view, cluster, CARD_HIGHLIGHTS, CARD_TERMS);

    card_line *examples = allocate(CARD_EXAMPLES, sizeof *examples);
    for (int64_t rank = 0; made.example_count < CARD_EXAMPLES; rank++) {
        int64_t row = spectral_profile_row(view->profile, cluster, rank);
        if (row < 0)
            break;
        const char *text = describe_row(view, row, highlights, made.line_count);
        /* Copies of one row would fill the list. */
        if (view->data->graph || !*text || !made.example_count ||
            strcmp(text, examples[made.example_count - 1].text) != 0)
            examples[made.example_count++] = (card_line){name_row(in, row), .text = text};
    }
    made.examples = examples;
    return made;
}

static void report_smaller_clusters(command *cmd, const overview *view)
{
    table rows = {.rows = view->count - MOST_CARDS};
    int64_t *sizes = allocate(rows.rows, sizeof *sizes);
    const char **highlights = allocate(rows.rows, sizeof *highlights);
    for (int64_t i = 0; i < rows.rows; i++) {
        sizes[i] = view->sizes[view->order[MOST_CARDS + i]];
        highlights[i] =
            i < PAGE_ROWS ? describe_highlights(view, view->order[MOST_CARDS + i], 3, 8) : "";
    }
    table_add(&rows, (table_column){"cluster", .int32s = view->order + MOST_CARDS});
    table_add(&rows, (table_column){view->many, .int64s = sizes});
    if (view->profile)
        table_add(&rows, (table_column){"what marks it", .strings = highlights});
    report_folded_table(cmd, count_of(rows.rows, "smaller cluster", "smaller clusters"), &rows);
}

static void report_cluster_cards(command *cmd, const overview *view)
{
    int64_t count = view->count < MOST_CARDS ? view->count : MOST_CARDS;
    card *cards = allocate(count, sizeof *cards);
    bool has_means = false;
    for (int64_t rank = 0; rank < count; rank++) {
        cards[rank] = make_card(view, view->order[rank]);
        has_means |= cards[rank].line_count > 0;
    }
    report_cards(cmd, "Profile",
                 text_of("The largest come first.%s%s",
                         view->data->in.ids || view->data->graph
                             ? ""
                             : " Rows are numbered from 0, as in the result.",
                         has_means ? " Values are averages, or the share of rows for which "
                                     "something holds; the grey bar is for all rows."
                                   : ""),
                 count, cards);
    if (view->count > count)
        report_smaller_clusters(cmd, view);
}

void report_page(command *cmd, const dataset *data, const spectral_clustering *result,
                 const spectral_profile *profile)
{
    if (!wants_page(cmd))
        return;
    overview view = gather_overview(data, result, profile);
    report_summary(cmd, &view);
    if (spectral_clustering_layout(result))
        report_kept_layout(cmd, result);
    else if (!data->graph && data->in.kind != INPUT_MATRIX)
        report_picture(cmd, &data->in, spectral_clustering_labels(result));
    report_hierarchy(cmd, result, view.count);
    if (view.count > 1)
        report_cluster_cards(cmd, &view);
}
