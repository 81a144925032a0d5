/* What a clustering says of its count: the candidates and the levels. */
#include "verbs/dataset.h"

enum { SHOWN_CANDIDATES = 4, REPORTED_CANDIDATES = 10 };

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
