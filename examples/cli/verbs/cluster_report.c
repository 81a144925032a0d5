/* Reporting scores, sizes and eigenvalues. */
#include "verbs/dataset.h"

enum { SHOWN_SIZES = 20, MOST_CONFUSED = 1000 };

void report_confusion(command *cmd, const input *in, const int32_t *labels, int64_t clusters)
{
    if (!in->truth.codes)
        return;
    int64_t classes = spectral_texts_count(in->truth.names);
    if (!wants_report(cmd) || classes > MOST_CONFUSED || clusters > MOST_CONFUSED)
        return;
    double *counts = allocate(classes * clusters, sizeof *counts);
    int32_t *main_cluster = allocate(classes, sizeof *main_cluster);
    for (int64_t row = 0; row < in->rows; row++) {
        int32_t known = in->truth.codes[row];
        if (known >= 0 && ++counts[known * clusters + labels[row]] >
                              counts[known * clusters + main_cluster[known]])
            main_cluster[known] = labels[row];
    }
    /* Labels go in the order of the cluster that has most of each, which makes a diagonal. */
    double *ordered = allocate(classes * clusters, sizeof *ordered);
    const char **names = allocate(classes, sizeof *names);
    for (int64_t cluster = 0, placed = 0; cluster < clusters; cluster++)
        for (int64_t known = 0; known < classes; known++)
            if (main_cluster[known] == cluster) {
                memcpy(ordered + placed * clusters, counts + known * clusters,
                       (size_t)clusters * sizeof *counts);
                names[placed++] = spectral_texts_at(in->truth.names, known);
            }
    report_heat_map(cmd, (plot_titles){"Confusion matrix", "cluster", "known label"},
                    (heat_map){classes, clusters, ordered, .row_names = names});
}

void report_truth_scores(command *cmd, const input *in, const int32_t *labels)
{
    static const struct {
        const char *name;
        spectral_score score;
    } scores[] = {{"ari", SPECTRAL_SCORE_ARI},
                  {"nmi", SPECTRAL_SCORE_NMI},
                  {"matched_accuracy", SPECTRAL_SCORE_MATCHED_ACCURACY}};
    if (!in->truth.codes)
        return;
    int32_t *truth = allocate(in->rows, sizeof *truth);
    int32_t *found = allocate(in->rows, sizeof *found);
    int64_t known = 0;
    for (int64_t row = 0; row < in->rows; row++)
        if (in->truth.codes[row] >= 0) {
            truth[known] = in->truth.codes[row];
            found[known++] = labels[row];
        }
    if (known < in->rows)
        warn_user(cmd, "%" PRId64 " of %" PRId64 " rows have no known label, and are not scored",
                  in->rows - known, in->rows);
    for (int i = 0; known > 0 && i < COUNT_OF(scores); i++) {
        double value = 0;
        must(cmd, spectral_labels_score(cmd->ctx, known, truth, found, scores[i].score, &value));
        report_number(cmd, scores[i].name, value);
    }
}

void report_truth(command *cmd, const input *in, const int32_t *labels, int64_t clusters)
{
    report_truth_scores(cmd, in, labels);
    report_confusion(cmd, in, labels, clusters);
}

void report_sizes(command *cmd, const int32_t *labels, int64_t rows, int64_t clusters)
{
    int64_t *sizes = allocate(clusters, sizeof *sizes);
    for (int64_t row = 0; row < rows; row++)
        sizes[labels[row]]++;
    report_counted_sizes(cmd, sizes, clusters);
}

void report_counted_sizes(command *cmd, const int64_t *sizes, int64_t clusters)
{
    double *lengths = allocate(clusters, sizeof *lengths);
    const char *list = "";
    for (int64_t i = 0; i < clusters; i++) {
        lengths[i] = (double)sizes[i];
        if (i < SHOWN_SIZES)
            list = text_of("%s%s%" PRId64, list, i ? ", " : "", sizes[i]);
    }
    report_number(cmd, "clusters", (double)clusters);
    report_fact(cmd, "sizes", "%s%s", list, clusters > SHOWN_SIZES ? ", ..." : "");
    report_bars(cmd, "Cluster sizes", clusters, NULL, lengths);
}

void report_eigenvalues(command *cmd, int64_t count, const double *values, const double *residuals,
                        int64_t mark)
{
    if (count == 0)
        return;
    plot_line lines[] = {{"eigenvalue", count, .y = values}, {"residual", count, .y = residuals}};
    plot_titles titles = {"Eigenvalues",
                          mark && mark + 1 == count ? "rank (the last is an upper bound)" : "rank",
                          "eigenvalue"};
    if (wants_page(cmd) && values[count - 1] < 0.1) {
        /* A mesh's eigenvalues grow as the square of their rank, which would hide the first gaps.
         */
        double *roots = allocate(count, sizeof *roots);
        for (int64_t i = 0; i < count; i++)
            roots[i] = sqrt(fmax(values[i], 0));
        lines[0].y = roots;
        titles.y = "square root of the eigenvalue";
    }
    /* A page leaves the residuals out, since they would lie flat on its plot. */
    report_lines(cmd, titles, residuals && !wants_page(cmd) ? 2 : 1, lines,
                 mark && mark < count ? (double)mark + 0.5 : NAN);
}
