/* What cluster, embed and spectrum work on. */
#ifndef CLI_VERBS_DATASET_H
#define CLI_VERBS_DATASET_H

#include "report.h"

/* The rows of `in` are those of the results. */
typedef struct dataset {
    input in;
    const spectral_graph *graph; /* NULL for points, texts and distances */
} dataset;

/* Reads the verb's last operand. A matrix of distances becomes a graph unless `keep_distances`. */
dataset read_dataset(command *cmd, bool keep_distances);

void unset_option(command *cmd, spectral_option key);

/* Its name, or "column 3". */
const char *column_name(const spectral_matrix *matrix, int64_t column);

/* Leaves only the rows that an earlier result, in the file `labels`, puts into `cluster`. */
void restrict_dataset(command *cmd, dataset *data, const char *labels, int64_t cluster);

typedef struct sparse_copy {
    int64_t *starts;
    int32_t *columns;
    double *values;
} sparse_copy;
sparse_copy sparse_copy_of(command *cmd, const spectral_matrix *matrix);

/* Scores labels against the column of --truth, if there is one; the last does both. */
void report_truth_scores(command *cmd, const input *in, const int32_t *labels);
void report_confusion(command *cmd, const input *in, const int32_t *labels, int64_t clusters);
void report_truth(command *cmd, const input *in, const int32_t *labels, int64_t clusters);

/* `residuals` may be NULL. A gap is marked after the first `mark` values, unless that is 0. */
void report_eigenvalues(command *cmd, int64_t count, const double *values, const double *residuals,
                        int64_t mark);

/* The best counts, if the library chose one; and the hierarchy's counts, if it was kept. */
void report_candidates(command *cmd, const spectral_clustering *result);
void report_levels(command *cmd, const spectral_clustering *result);

void report_sizes(command *cmd, const int32_t *labels, int64_t rows, int64_t clusters);
void report_counted_sizes(command *cmd, const int64_t *sizes, int64_t clusters);

/* Reports each cluster's stability, if it was measured. outcome_of() has Hennig's (2007)
 * thresholds. */
void report_stability(command *cmd, const spectral_clustering *result);
typedef enum cluster_outcome { CLUSTER_RECURS, CLUSTER_SHIFTS, CLUSTER_DISSOLVES } cluster_outcome;
cluster_outcome outcome_of(double stability);

/* Draws the hierarchy or the dendrogram, if there is one. `count` clusters have rows. */
void report_hierarchy(command *cmd, const spectral_clustering *result, int64_t count);

/* Whether the rows are points of one or two columns, which need no layout. */
bool plots_as_it_is(const input *in);
/* Pictures of labelled points or texts; of a clustering that has a layout; and of the first two
 * columns of a matrix, whose labels and their names may be NULL. */
void report_picture(command *cmd, const input *in, const int32_t *labels);
void report_kept_layout(command *cmd, const spectral_clustering *result);
void report_coordinates(command *cmd, plot_titles titles, const spectral_matrix *places,
                        const int32_t *labels, const spectral_texts *names);

/* Describes the clusters in the file of --profile and in a JSON report. Returns NULL if no profile
 * is needed, or none can be made. */
const spectral_profile *report_profile(command *cmd, const dataset *data, const int32_t *labels,
                                       int64_t clusters);
/* The ids of a cluster's most typical rows, with commas between them. */
const char *typical_ids(const input *in, const spectral_profile *profile, int64_t cluster,
                        int64_t most);

/* The answer, the picture, the hierarchy and the profile, which may be NULL. On a page only. */
void report_page(command *cmd, const dataset *data, const spectral_clustering *result,
                 const spectral_profile *profile);

void write_embedding(command *cmd, const char *path, const input *in,
                     const spectral_matrix *embedding);

const spectral_cluster_model *read_cluster_model(command *cmd, const char *path);
/* Has the input read as the kind, and with the columns, that the model takes. */
void read_for_model(command *cmd, const spectral_cluster_model *model);
const spectral_prediction *predict_rows(command *cmd, const spectral_cluster_model *model,
                                        const input *in);

#endif
