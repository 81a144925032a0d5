/* Pictures of labelled rows: their own two columns, or else a layout. */
#include "verbs/dataset.h"

static const char OVERLAP_NOTE[] = "Where colours mix or touch, no gap parts the clusters.";

bool plots_as_it_is(const input *in)
{
    return in->kind == INPUT_POINTS && spectral_matrix_columns(in->matrix) <= 2;
}

static int32_t *sample_rows(int64_t rows, int64_t *count)
{
    *count = rows < PLOT_POINTS ? rows : PLOT_POINTS;
    int32_t *sample = allocate(*count, sizeof *sample);
    for (int64_t i = 0; i < *count; i++)
        sample[i] = (int32_t)plot_sample(i, rows);
    return sample;
}

/* Dot i is for the row `rows[i]`, whose coordinates are that row of `places` if that has all rows,
 * and else its row i. One column alone goes against the row's number. */
static scatter gather_dots(const spectral_matrix *places, const int32_t *rows, int64_t count,
                           int64_t population, const int32_t *labels)
{
    double *x = allocate(count, sizeof *x);
    double *y = allocate(count, sizeof *y);
    int32_t *groups = labels ? allocate(count, sizeof *groups) : NULL;
    for (int64_t i = 0; i < count; i++) {
        int64_t at = spectral_matrix_rows(places) == population ? rows[i] : i;
        x[i] = spectral_matrix_at(places, at, 0);
        y[i] = spectral_matrix_columns(places) > 1 ? spectral_matrix_at(places, at, 1) : rows[i];
        if (groups)
            groups[i] = labels[rows[i]];
    }
    return (scatter){count, population, x, y, .groups = groups};
}

void report_coordinates(command *cmd, plot_titles titles, const spectral_matrix *places,
                        const int32_t *labels, const spectral_texts *names)
{
    int64_t count = 0;
    const int32_t *rows = sample_rows(spectral_matrix_rows(places), &count);
    scatter plot = gather_dots(places, rows, count, spectral_matrix_rows(places), labels);
    plot.group_names = names;
    report_scatter(cmd, titles, plot);
}

/* NULL where a dense copy of the sample would be large. */
static const spectral_matrix *lay_out_sample(command *cmd, const input *in, const int32_t *rows,
                                             int64_t count)
{
    enum { MOST_COLUMNS = 2000 };
    spectral_matrix *places = NULL;
    if (in->texts) {
        const char **strings = allocate(count, sizeof *strings);
        for (int64_t i = 0; i < count; i++)
            strings[i] = spectral_texts_at(in->texts, rows[i]);
        spectral_status status =
            spectral_layout_texts(cmd->ctx, texts_of(cmd, count, strings), NULL, &places);
        /* Texts without a term can be labelled, but not drawn. */
        must(cmd, status == SPECTRAL_ERR_DATA ? SPECTRAL_OK : status);
    } else if (spectral_matrix_columns(in->matrix) <= MOST_COLUMNS) {
        int64_t columns = spectral_matrix_columns(in->matrix);
        double *values = allocate(count * columns, sizeof *values);
        for (int64_t i = 0; i < count * columns; i++)
            values[i] = spectral_matrix_at(in->matrix, rows[i / columns], i % columns);
        spectral_matrix *sample = NULL;
        must(cmd, spectral_matrix_create_with_gaps(cmd->ctx, count, columns, SPECTRAL_FLOAT64,
                                                   values, &sample));
        OWN(sample, spectral_matrix_free);
        must(cmd, spectral_layout_points(cmd->ctx, sample, NULL, &places));
    }
    OWN(places, spectral_matrix_free);
    return places;
}

void report_picture(command *cmd, const input *in, const int32_t *labels)
{
    if (!wants_page(cmd) || in->rows == 0)
        return;
    if (plots_as_it_is(in)) {
        bool flat = spectral_matrix_columns(in->matrix) == 1;
        plot_titles titles = {"Clusters", column_name(in->matrix, 0),
                              flat ? "order in the file" : column_name(in->matrix, 1)};
        report_coordinates(cmd, titles, in->matrix, labels, NULL);
        return;
    }
    int64_t count = 0;
    const int32_t *rows = sample_rows(in->rows, &count);
    const spectral_matrix *places = lay_out_sample(cmd, in, rows, count);
    if (!places)
        return;
    scatter plot = gather_dots(places, rows, count, in->rows, labels);
    plot.note = OVERLAP_NOTE;
    report_scatter(cmd, (plot_titles){.title = "Clusters"}, plot);
}

void report_kept_layout(command *cmd, const spectral_clustering *result)
{
    const spectral_matrix *places = spectral_clustering_layout(result);
    int64_t population = spectral_clustering_rows(result);
    const int32_t *rows = spectral_clustering_layout_rows(result);
    scatter plot = gather_dots(places, rows, spectral_matrix_rows(places), population,
                               spectral_clustering_labels(result));
    bool has_strays = false;
    for (int64_t i = 0; plot.groups && i < plot.count; i++)
        if (spectral_clustering_strays(result)[rows[i]]) {
            plot.groups[i] = -1;
            has_strays = true;
        }
    plot.note = text_of(
        "%s%s",
        known_fact(cmd, "layout_of")
            ? "In so large a network, a vertex is placed by the clusters that its links lead to."
            : OVERLAP_NOTE,
        has_strays ? " Strays are grey." : "");
    report_scatter(cmd, (plot_titles){.title = "Clusters"}, plot);
}
