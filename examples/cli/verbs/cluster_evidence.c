/* Reporting the evidence for a clustering: candidate counts, levels and stability. */
#include "verbs/dataset.h"

enum { SHOWN_CANDIDATES = 4, REPORTED_CANDIDATES = 10, COARSER_LAYERS = 4, FINER_LAYERS = 2 };

/* Counts of clusters and their evidence, as two getters give them. */
typedef struct count_list {
    const char *fact, *title;
    int64_t (*count_at)(const spectral_clustering *, int64_t);
    double (*evidence_at)(const spectral_clustering *, int64_t);
    int64_t most_shown, most_reported;
} count_list;

static void report_counts(command *cmd, const spectral_clustering *result, count_list list)
{
    table rows = {0};
    while (rows.rows < list.most_reported && list.count_at(result, rows.rows))
        rows.rows++;
    if (rows.rows == 0)
        return;
    int64_t *counts = allocate(rows.rows, sizeof *counts);
    double *evidence = allocate(rows.rows, sizeof *evidence);
    const char *line = "";
    for (int64_t i = 0; i < rows.rows; i++) {
        counts[i] = list.count_at(result, i);
        evidence[i] = list.evidence_at(result, i);
        if (i < list.most_shown)
            line = text_of("%s%s%" PRId64 "%s", line, i ? ", " : "", counts[i],
                           isnan(evidence[i]) ? "" : text_of(" (%.3g)", evidence[i]));
    }
    report_fact(cmd, list.fact, "%s", line);
    table_add(&rows, (table_column){"clusters", .int64s = counts});
    table_add(&rows, (table_column){"evidence", .reals = evidence});
    report_table(cmd, list.title, &rows);
}

void report_candidates(command *cmd, const spectral_clustering *result)
{
    report_counts(cmd, result,
                  (count_list){"best_counts", "Candidates", spectral_clustering_candidate,
                               spectral_clustering_evidence, SHOWN_CANDIDATES,
                               REPORTED_CANDIDATES});
}

void report_levels(command *cmd, const spectral_clustering *result)
{
    report_counts(cmd, result,
                  (count_list){"levels", "Levels", spectral_clustering_level,
                               spectral_clustering_level_evidence, INT64_MAX, INT64_MAX});
}

/* The counts to draw: each one up to a small `count`, and otherwise the levels next to it. */
static int64_t choose_layers(const spectral_clustering *result, int64_t count, int64_t *counts)
{
    enum { MOST_BLOCKS = 400 };
    int64_t own = 0;
    while (spectral_clustering_level(result, own + 1) &&
           spectral_clustering_level(result, own) < count)
        own++;
    int64_t chosen = 0;
    for (int64_t k = 1; count <= COARSER_LAYERS + 1 && k < count; k++)
        counts[chosen++] = k;
    int64_t first = chosen ? own : own > COARSER_LAYERS ? own - COARSER_LAYERS : 0;
    for (int64_t level = first; level <= own + FINER_LAYERS; level++) {
        int64_t k = spectral_clustering_level(result, level);
        if (k && k <= MOST_BLOCKS)
            counts[chosen++] = k;
    }
    return count <= MOST_BLOCKS ? chosen : 0;
}

void report_hierarchy(command *cmd, const spectral_clustering *result, int64_t count)
{
    const int32_t *own_labels = spectral_clustering_labels(result);
    if (spectral_clustering_dendrogram(result))
        report_dendrogram(cmd, "Dendrogram", spectral_clustering_dendrogram(result), own_labels,
                          count);
    if (!spectral_clustering_level(result, 0))
        return;
    int64_t counts[COARSER_LAYERS + 1 + FINER_LAYERS];
    layer layers[COUNT_OF(counts)];
    int64_t drawn = choose_layers(result, count, counts);
    int64_t rows = spectral_clustering_rows(result);
    int64_t main = -1;
    for (int64_t i = 0; i < drawn; i++) {
        const char *name = count_of(counts[i], "cluster", "clusters");
        if (counts[i] == count) {
            main = i;
            layers[i] = (layer){text_of("%s (result)", name), spectral_clustering_count(result),
                                own_labels};
            continue;
        }
        int32_t *labels = allocate(rows, sizeof *labels);
        must(cmd, spectral_clustering_cut(cmd->ctx, result, counts[i], labels));
        layers[i] = (layer){name, counts[i], labels};
    }
    if (drawn > 1 && main >= 0)
        report_layers(cmd, "Hierarchy",
                      "Each band holds all the data, and a block's width is its share. Going up, "
                      "the most closely linked clusters merge; going down, they split. --levels "
                      "writes such coarser and finer labels.",
                      rows, drawn, layers, main);
}

cluster_outcome outcome_of(double stability)
{
    return stability >= 0.75 ? CLUSTER_RECURS
           : stability > 0.5 ? CLUSTER_SHIFTS
                             : CLUSTER_DISSOLVES;
}

void report_stability(command *cmd, const spectral_clustering *result)
{
    static const char *const words[] = {[CLUSTER_RECURS] = "recurs",
                                        [CLUSTER_SHIFTS] = "shifts",
                                        [CLUSTER_DISSOLVES] = "dissolves"};
    static const char *const facts[] = {[CLUSTER_RECURS] = "clusters_that_recur",
                                        [CLUSTER_SHIFTS] = "clusters_that_shift",
                                        [CLUSTER_DISSOLVES] = "clusters_that_dissolve"};
    const double *stabilities = spectral_clustering_stabilities(result);
    if (!stabilities)
        return;
    table rows = {.rows = spectral_clustering_count(result)};
    const char **outcomes = allocate(rows.rows, sizeof *outcomes);
    int64_t *members = allocate(rows.rows, sizeof *members);
    for (int64_t cluster = 0; cluster < rows.rows; cluster++)
        outcomes[cluster] = spectral_clustering_sizes(result)[cluster]
                                ? words[outcome_of(stabilities[cluster])]
                                : "";
    for (int64_t outcome = 0; outcome < COUNT_OF(words); outcome++) {
        int64_t count = 0;
        for (int64_t cluster = 0; cluster < rows.rows; cluster++)
            if (outcomes[cluster] == words[outcome])
                members[count++] = cluster;
        if (count)
            report_fact(cmd, facts[outcome], "%s", list_of(members, count, "and"));
    }
    table_add(&rows, (table_column){.name = "cluster"});
    table_add(&rows, (table_column){"stability", .reals = stabilities});
    table_add(&rows,
              (table_column){"recurrence", .reals = spectral_clustering_recurrences(result)});
    table_add(&rows, (table_column){"outcome", .strings = outcomes});
    report_table(cmd, "Stability", &rows);
}
