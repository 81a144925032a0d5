/* The page of a clustering, for a reader who wants the answer: how many clusters, how sure that is,
 * and what marks each. */
#include <stdlib.h>

#include "frame/buffer.h"
#include "verbs/marks.h"

enum {
    FEW_CLUSTERS = 5,
    LISTED_CLUSTERS = 8,
    MOST_CARDS = 24,
    CARD_MARKS = 6,
    CARD_TERMS = 10,
    CARD_EXAMPLES = 3
};
/* From this confidence on, a row is firmly in its cluster. */
static const double FIRM = 0.75;

static const char *const outcomes[][2] = {
    [CLUSTER_RECURS] = {"recurs", "recur"},
    [CLUSTER_SHIFTS] = {"recurs only in part", "recur only in part"},
    [CLUSTER_DISSOLVES] = {"dissolves", "dissolve"}};

typedef struct story {
    const dataset *data;
    const spectral_clustering *result;
    const spectral_profile *profile; /* may be NULL */
    const char *one, *many;          /* what a row is called */
    const int64_t *sizes;
    int64_t count;        /* of the clusters that have rows, */
    const int32_t *order; /* which are listed here from the largest */
    int64_t *firm;        /* each cluster's firm rows; NULL without confidences */
    int64_t strays;
} story;

static story gather_story(const dataset *data, const spectral_clustering *result,
                          const spectral_profile *profile)
{
    int64_t numbers = spectral_clustering_count(result);
    story all = {data,
                 result,
                 profile,
                 data->graph      ? "vertex"
                 : data->in.texts ? "text"
                                  : "row",
                 data->graph      ? "vertices"
                 : data->in.texts ? "texts"
                                  : "rows",
                 .sizes = spectral_clustering_sizes(result)};
    all.order = largest_first(all.sizes, numbers);
    while (all.count < numbers && all.sizes[all.order[all.count]] > 0)
        all.count++;
    const double *confidences = spectral_clustering_confidences(result);
    all.firm = confidences && all.count > 1 ? allocate(numbers, sizeof *all.firm) : NULL;
    for (int64_t row = 0; row < data->in.rows; row++) {
        all.strays += spectral_clustering_strays(result)[row];
        if (all.firm)
            all.firm[spectral_clustering_labels(result)[row]] += confidences[row] >= FIRM;
    }
    return all;
}

static const char *share_of_rows(const story *all, int64_t rows)
{
    return percentage((double)rows / (double)all->data->in.rows);
}

static bool count_was_chosen(const story *all)
{
    return spectral_clustering_candidate(all->result, 0) > 0;
}

static const char *tell_count(const story *all)
{
    const char *rows = count_of(all->data->in.rows, all->one, all->many);
    if (all->count == 1)
        return count_was_chosen(all)
                   ? text_of("No clusters stand out from chance among the %s. To divide them all "
                             "the same, ask for a number with -k.",
                             rows)
                   : text_of("The %s are kept as one cluster.", rows);
    buffer text = {0};
    put_format(&text,
               count_was_chosen(all) ? "The %s fall into %s clusters."
                                     : "The %s were divided into %s clusters, as you asked.",
               rows, whole_number(all->count));
    int64_t held = 0;
    int64_t main = 0;
    while (10 * held < 8 * all->data->in.rows)
        held += all->sizes[all->order[main++]];
    if (main > 1 && 3 * main <= all->count)
        put_format(&text, " The largest %s hold %s of the %s.", whole_number(main),
                   share_of_rows(all, held), all->many);
    else
        put_format(&text, " The largest has %s, and the smallest %s.",
                   count_of(all->sizes[all->order[0]], all->one, all->many),
                   whole_number(all->sizes[all->order[all->count - 1]]));
    return text.bytes;
}

static const char *tell_chosen_count(const story *all)
{
    enum { MOST_RIVALS = 3 };
    const double close_share = 0.8;
    double evidence = spectral_clustering_evidence(all->result, 0);
    int64_t rivals[MOST_RIVALS];
    int64_t count = 0;
    while (count < MOST_RIVALS &&
           spectral_clustering_evidence(all->result, count + 1) > close_share * evidence) {
        int64_t rival = spectral_clustering_candidate(all->result, count + 1);
        int64_t at = count++;
        for (; at > 0 && rivals[at - 1] > rival; at--)
            rivals[at] = rivals[at - 1];
        rivals[at] = rival;
    }
    if (count)
        return text_of("The number is %s: %s would fit about as well.",
                       evidence >= 1 ? "a close call" : "uncertain", list_of(rivals, count, "or"));
    return evidence >= 1 ? "The number is well supported: each border is more than chance."
                         : "The number is uncertain: the data does not single it out.";
}

static const char *tell_given_count(const story *all)
{
    for (int64_t level = 0; spectral_clustering_level(all->result, level); level++) {
        double evidence = spectral_clustering_level_evidence(all->result, level);
        if (spectral_clustering_level(all->result, level) == all->count && !isnan(evidence))
            return evidence >= 1 ? "Each border between them is more than chance."
                                 : "Not all of them stand apart: at least one border is no "
                                   "clearer than chance would make it.";
    }
    return "Nothing here tested whether the data has that many; without -k, the number is chosen.";
}

static const char *tell_sureness(const story *all)
{
    buffer text = {0};
    put(&text, count_was_chosen(all) ? tell_chosen_count(all) : tell_given_count(all));
    int64_t firm = 0;
    for (int64_t rank = 0; all->firm && rank < all->count; rank++)
        firm += all->firm[all->order[rank]];
    int64_t doubtful = all->data->in.rows - firm - all->strays;
    if (all->firm)
        put_format(&text, " %s of the %s sit firmly in their cluster%s.", share_of_rows(all, firm),
                   all->many,
                   doubtful > 0
                       ? text_of(", and %s are near a border", share_of_rows(all, doubtful))
                       : "");
    if (all->strays)
        put_format(
            &text, " %s nowhere, and %s marked as stray.",
            count_of(all->strays, text_of("%s fits", all->one), text_of("%s fit", all->many)),
            all->strays == 1 ? "is" : "are");
    return text.bytes;
}

static const char *tell_stability(command *cmd, const story *all)
{
    const double *stabilities = spectral_clustering_stabilities(all->result);
    if (!stabilities)
        return "Not tested. Add --stability to see which clusters recur in samples of the data.";
    buffer text = {0};
    put_format(&text, "In %s on random four fifths of the %s, ",
               count_of(strtoll(known_fact(cmd, "refits"), NULL, 10), "rerun", "reruns"),
               all->many);
    int64_t *members = allocate(all->count, sizeof *members);
    for (int64_t outcome = 0, told = 0; outcome < COUNT_OF(outcomes); outcome++) {
        int64_t count = 0;
        for (int64_t cluster = 0; cluster < spectral_clustering_count(all->result); cluster++)
            if (all->sizes[cluster] && outcome_of(stabilities[cluster]) == (cluster_outcome)outcome)
                members[count++] = cluster;
        if (count == all->count)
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
static const char *tell_marks(const story *all, int64_t cluster, int64_t columns, int64_t terms)
{
    const input *in = &all->data->in;
    if (!all->profile)
        return NULL;
    if (all->data->graph)
        return text_of("its hubs are %s", typical_ids(in, all->profile, cluster, CARD_EXAMPLES));
    const char *marks = marks_in_words(in, all->profile, cluster, in->texts ? terms : columns);
    return *marks ? marks : in->texts ? "no word sets it apart" : "near the average in each column";
}

static void tell_answer(command *cmd, const story *all)
{
    const char *slash = strrchr(all->data->in.name, '/');
    const char *name = slash ? slash + 1 : all->data->in.name;
    report_headline(cmd,
                    all->count == 1 && count_was_chosen(all)
                        ? text_of("No distinct clusters in %s", name)
                        : text_of("%s in %s", count_of(all->count, "cluster", "clusters"), name));
    report_answer(cmd, NULL, tell_count(all));
    if (all->count == 1)
        return;
    report_answer(cmd, "How sure?", tell_sureness(all));
    report_answer(cmd, "Do they recur?", tell_stability(cmd, all));
    const char *matched = known_fact(cmd, "matched_accuracy");
    if (matched)
        report_answer(cmd, "Known labels.",
                      text_of("With each cluster paired to one label, %s of the %s agree.",
                              percentage(strtod(matched, NULL)), all->many));
    if (!all->profile)
        return;
    report_answer(
        cmd, all->count > LISTED_CLUSTERS ? "What marks the largest?" : "What marks each?", "");
    for (int64_t rank = 0; rank < all->count && rank < LISTED_CLUSTERS; rank++) {
        int32_t cluster = all->order[rank];
        report_answer_item(
            cmd, cluster,
            text_of("Cluster %d (%s):", cluster, share_of_rows(all, all->sizes[cluster])),
            all->count <= FEW_CLUSTERS ? tell_marks(all, cluster, 3, 8)
                                       : tell_marks(all, cluster, 2, 5));
    }
}

static void put_commonest_label(buffer *text, const story *all, int64_t cluster)
{
    const input *in = &all->data->in;
    const int32_t *labels = spectral_clustering_labels(all->result);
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

static const char *tell_cluster(const story *all, int64_t cluster)
{
    buffer text = {0};
    int64_t size = all->sizes[cluster];
    put_format(&text, "%s, %s of all.", count_of(size, all->one, all->many),
               share_of_rows(all, size));
    if (all->firm)
        put_format(&text, " %s are firmly in it.",
                   percentage((double)all->firm[cluster] / (double)size));
    const double *stabilities = spectral_clustering_stabilities(all->result);
    if (stabilities && !isnan(stabilities[cluster]))
        put_format(&text, " In reruns it %s, with %s overlap.",
                   outcomes[outcome_of(stabilities[cluster])][0], percentage(stabilities[cluster]));
    if (all->data->in.truth.codes)
        put_commonest_label(&text, all, cluster);
    return text.bytes;
}

static const char *tell_row(const story *all, int64_t row, const mark *marks, int64_t count)
{
    enum { SHOWN_VALUES = 3 };
    const input *in = &all->data->in;
    if (all->data->graph) {
        double degree = spectral_graph_degrees(all->data->graph)[row];
        bool counts_edges = in->edges.count && !in->edges.weights;
        return counts_edges ? count_of((int64_t)degree, "link", "links in all")
                            : text_of("links of weight %.4g", degree);
    }
    if (in->texts)
        return spectral_texts_at(in->texts, row);
    buffer text = {0};
    put(&text, "");
    for (int64_t i = 0; i < count && i < SHOWN_VALUES; i++) {
        const char *value = value_in_words(in, row, &marks[i]);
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
static const char *tell_cohesion(const story *all, int64_t cluster)
{
    const double *confidences = spectral_clustering_confidences(all->result);
    const int32_t *labels = spectral_clustering_labels(all->result);
    if (!confidences || spectral_graph_form(all->data->graph) != SPECTRAL_FORM_SPARSE)
        return NULL;
    double sum = 0;
    for (int64_t row = 0; row < all->data->in.rows; row++)
        sum += labels[row] == cluster ? confidences[row] : 0;
    return text_of("On average, %s of a member's links stay within it.",
                   percentage(sum / (double)all->sizes[cluster]));
}

static card make_card(const story *all, int32_t cluster)
{
    const input *in = &all->data->in;
    card made = {cluster, text_of("Cluster %d", cluster), tell_cluster(all, cluster),
                 .examples_title = all->data->graph ? "Best connected within it"
                                                    : text_of("Typical %s", all->many)};
    if (!all->profile)
        return made;
    mark marks[CARD_MARKS];
    card_line *lines = allocate(CARD_MARKS, sizeof *lines);
    if (!all->data->graph && !in->texts)
        made.line_count = find_marks(in, all->profile, cluster, CARD_MARKS, marks);
    for (int64_t i = 0; i < made.line_count; i++)
        lines[i] = (card_line){
            marks[i].name,
            marks[i].overall_text
                ? text_of("%s against %s overall", marks[i].own_text, marks[i].overall_text)
                : marks[i].own_text,
            marks[i].has_scale ? marks[i].own : NAN, marks[i].overall, marks[i].is_share};
    made.lines = lines;
    if (all->data->graph)
        made.text = tell_cohesion(all, cluster);
    else if (!made.line_count)
        made.text = tell_marks(all, cluster, CARD_MARKS, CARD_TERMS);

    card_line *examples = allocate(CARD_EXAMPLES, sizeof *examples);
    int64_t row = 0;
    for (int64_t rank = 0; made.example_count < CARD_EXAMPLES &&
                           (row = spectral_profile_row(all->profile, cluster, rank)) >= 0;
         rank++) {
        const char *text = tell_row(all, row, marks, made.line_count);
        /* Copies of one row would fill the list. */
        if (all->data->graph || !*text || !made.example_count ||
            strcmp(text, examples[made.example_count - 1].text) != 0)
            examples[made.example_count++] = (card_line){name_row(in, row), .text = text};
    }
    made.examples = examples;
    return made;
}

static void tell_smaller_clusters(command *cmd, const story *all)
{
    table rows = {.rows = all->count - MOST_CARDS};
    int64_t *sizes = allocate(rows.rows, sizeof *sizes);
    const char **marks = allocate(rows.rows, sizeof *marks);
    for (int64_t i = 0; i < rows.rows; i++) {
        sizes[i] = all->sizes[all->order[MOST_CARDS + i]];
        marks[i] = i < PAGE_ROWS ? tell_marks(all, all->order[MOST_CARDS + i], 3, 8) : "";
    }
    table_add(&rows, (table_column){"cluster", .int32s = all->order + MOST_CARDS});
    table_add(&rows, (table_column){all->many, .int64s = sizes});
    if (all->profile)
        table_add(&rows, (table_column){"what marks it", .strings = marks});
    report_folded_table(cmd, count_of(rows.rows, "smaller cluster", "smaller clusters"), &rows);
}

static void tell_each_cluster(command *cmd, const story *all)
{
    int64_t count = all->count < MOST_CARDS ? all->count : MOST_CARDS;
    card *cards = allocate(count, sizeof *cards);
    bool has_means = false;
    for (int64_t rank = 0; rank < count; rank++) {
        cards[rank] = make_card(all, all->order[rank]);
        has_means |= cards[rank].line_count > 0;
    }
    report_cards(cmd, "Profile",
                 text_of("The largest come first.%s%s",
                         all->data->in.ids || all->data->graph
                             ? ""
                             : " Rows are numbered from 0, as in the result.",
                         has_means ? " Values are averages, or the share of rows for which "
                                     "something holds; the grey bar is for all rows."
                                   : ""),
                 count, cards);
    if (all->count > count)
        tell_smaller_clusters(cmd, all);
}

void report_page(command *cmd, const dataset *data, const spectral_clustering *result,
                 const spectral_profile *profile)
{
    if (!wants_page(cmd))
        return;
    story all = gather_story(data, result, profile);
    tell_answer(cmd, &all);
    if (spectral_clustering_layout(result))
        report_kept_layout(cmd, result);
    else if (!data->graph && data->in.kind != INPUT_MATRIX)
        report_picture(cmd, &data->in, spectral_clustering_labels(result));
    report_hierarchy(cmd, result, all.count);
    if (all.count > 1)
        tell_each_cluster(cmd, &all);
}
