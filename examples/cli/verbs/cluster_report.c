/* What the verbs say of labels and eigenvalues. */
#include "verbs/dataset.h"

enum { SHOWN_SIZES = 20, MOST_CONFUSED = 1000, MOST_PLACED = 40 };

static void report_confusion(command *cmd, const input *in, const int32_t *labels, int64_t clusters)
{
    int64_t classes = spectral_texts_count(in->truth.names);
    if (!wants_report(cmd) || classes > MOST_CONFUSED || clusters > MOST_CONFUSED)
        return;
    double *counts = allocate(classes * clusters, sizeof *counts);
    int32_t *favourite = allocate(classes, sizeof *favourite);
    for (int64_t row = 0; row < in->rows; row++) {
        int32_t known = in->truth.codes[row];
        if (known >= 0 &&
            ++counts[known * clusters + labels[row]] > counts[known * clusters + favourite[known]])
            favourite[known] = labels[row];
    }
    /* Labels go in the order of the cluster that has most of each, which makes a diagonal. */
    double *ordered = allocate(classes * clusters, sizeof *ordered);
    const char **names = allocate(classes, sizeof *names);
    for (int64_t cluster = 0, placed = 0; cluster < clusters; cluster++)
        for (int64_t known = 0; known < classes; known++)
            if (favourite[known] == cluster) {
                memcpy(ordered + placed * clusters, counts + known * clusters,
                       (size_t)clusters * sizeof *counts);
                names[placed++] = spectral_texts_at(in->truth.names, known);
            }
    report_heat_map(cmd, (plot_titles){"Confusion matrix", "cluster", "known label"},
                    (heat_map){classes, clusters, ordered, .row_names = names});
}

void report_truth(command *cmd, const input *in, const int32_t *labels, int64_t clusters)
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
    /* Residuals would lie flat on a plot. */
    report_lines(cmd, titles, residuals && !wants_page(cmd) ? 2 : 1, lines,
                 mark && mark < count ? (double)mark + 0.5 : NAN);
}

/* The rows that a picture shows, and the means of their clusters. */
typedef struct sample {
    int64_t rows, columns, clusters;
    double *values, *means, *sizes;
    int32_t *labels;
    double *x, *y;
} sample;

static sample take_sample(const spectral_matrix *matrix, const int32_t *labels, int64_t clusters)
{
    int64_t rows = spectral_matrix_rows(matrix);
    sample all = {.rows = rows < PLOT_POINTS ? rows : PLOT_POINTS,
                  .columns = spectral_matrix_columns(matrix),
                  .clusters = clusters};
    all.values = allocate(all.rows * all.columns, sizeof *all.values);
    all.means = allocate(clusters * all.columns, sizeof *all.means);
    all.sizes = allocate(clusters, sizeof *all.sizes);
    all.labels = allocate(all.rows, sizeof *all.labels);
    all.x = allocate(all.rows, sizeof *all.x);
    all.y = allocate(all.rows, sizeof *all.y);
    double *known = allocate(clusters * all.columns, sizeof *known);
    for (int64_t i = 0; i < all.rows; i++) {
        int32_t label = all.labels[i] = labels[plot_sample(i, rows)];
        all.sizes[label]++;
        for (int64_t j = 0; j < all.columns; j++) {
            double value = spectral_matrix_at(matrix, plot_sample(i, rows), j);
            double *mean = &all.means[label * all.columns + j];
            all.values[i * all.columns + j] = value;
            if (!isnan(value))
                *mean += (value - *mean) / ++known[label * all.columns + j];
        }
    }
    /* A gap is drawn at its cluster's mean. */
    for (int64_t i = 0; i < all.rows; i++)
        for (int64_t j = 0; j < all.columns; j++)
            if (isnan(all.values[i * all.columns + j]))
                all.values[i * all.columns + j] = all.means[all.labels[i] * all.columns + j];
    return all;
}

/* The share of a column's variance that lies between the clusters. A column of 0 and 1 ranks
 * below all others, as its rows would hide each other. */
static double separation(const sample *all, int64_t column)
{
    double mean = 0;
    for (int64_t i = 0; i < all->rows; i++)
        mean += all->values[i * all->columns + column] / (double)all->rows;
    double between = 0;
    double total = 0;
    bool binary = true;
    for (int64_t i = 0; i < all->rows; i++) {
        double value = all->values[i * all->columns + column];
        binary &= value == 0 || value == 1;
        between += pow(all->means[all->labels[i] * all->columns + column] - mean, 2);
        total += pow(value - mean, 2);
    }
    return total > 0 ? between / total - binary : -1;
}

/* Shows the two columns that tell the clusters apart best. One alone goes against the row. */
static void show_columns(command *cmd, const sample *all, const spectral_texts *names,
                         const char *prefix)
{
    int64_t best[2] = {-1, -1};
    double scores[2] = {-INFINITY, -INFINITY};
    for (int64_t column = 0; column < all->columns; column++) {
        int worse = scores[1] < scores[0];
        double score = fmax(separation(all, column), -1);
        if (score > scores[worse]) {
            scores[worse] = score;
            best[worse] = column;
        }
    }
    const char *titles[2];
    int first = best[1] < best[0];
    for (int axis = 0; axis < 2; axis++) {
        int64_t column = best[axis ^ first];
        for (int64_t i = 0; i < all->rows; i++)
            (axis ? all->y : all->x)[i] =
                column < 0 ? (double)i : all->values[i * all->columns + column];
        titles[axis] = column < 0 ? "order in the file"
                       : names    ? spectral_texts_at(names, column)
                                  : text_of("%s %" PRId64, prefix, column + 1);
    }
    report_scatter(cmd, (plot_titles){"Clusters", titles[0], titles[1]}, all->rows, all->x, all->y,
                   all->labels, NULL);
}

/* Two of many eigenvectors would show only a few clusters. So each cluster gets a corner, and pulls
 * a row by an inverse power of its distance: doubtful rows lie between corners. */
static void show_corners(command *cmd, const sample *all)
{
    /* The more far corners there are, the less each may pull. */
    double power = log2((double)all->clusters) - 0.5;
    for (int64_t i = 0; i < all->rows; i++) {
        double total = 0;
        for (int64_t cluster = 0; cluster < all->clusters; cluster++) {
            double squares = 1e-30;
            for (int64_t j = 0; j < all->columns; j++)
                squares += pow(
                    all->values[i * all->columns + j] - all->means[cluster * all->columns + j], 2);
            double pull = all->sizes[cluster] > 0 ? pow(squares, -power) : 0;
            double angle = 2 * M_PI * (double)cluster / (double)all->clusters;
            all->x[i] += pull * sin(angle);
            all->y[i] += pull * cos(angle);
            total += pull;
        }
        /* A small scatter, so that equal rows show as many. */
        double spread = 0.05 * sqrt(fmod((double)i * M_SQRT2, 1));
        all->x[i] = all->x[i] / total + spread * cos((double)i);
        all->y[i] = all->y[i] / total + spread * sin((double)i);
    }
    report_scatter(cmd, (plot_titles){.title = "Clusters, each pulling its rows to a corner"},
                   all->rows, all->x, all->y, all->labels, NULL);
}

void report_picture(command *cmd, const spectral_matrix *points, const spectral_matrix *embedding,
                    const int32_t *labels, int64_t clusters)
{
    enum { PLAIN_COLUMNS = 4, MOST_COLUMNS = 2000 };
    bool own_columns = points && (spectral_matrix_columns(points) <= PLAIN_COLUMNS || !embedding);
    const spectral_matrix *matrix = own_columns ? points : embedding;
    if (!wants_page(cmd) || !matrix || spectral_matrix_columns(matrix) == 0 ||
        spectral_matrix_columns(matrix) > MOST_COLUMNS)
        return;
    sample all = take_sample(matrix, labels, clusters);
    if (!own_columns && clusters > 2 && clusters <= MOST_PLACED)
        show_corners(cmd, &all);
    else
        show_columns(cmd, &all, spectral_matrix_column_names(matrix),
                     own_columns ? "column" : "vector");
}
