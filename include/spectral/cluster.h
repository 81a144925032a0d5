/** @file
 * Clustering in one call: points, texts and graphs. Also embeddings, models and profiles.
 *
 * Each call takes the options of every stage that it runs, and chooses from the data what is not
 * set. The result's notes name each choice. No result keeps a pointer to memory of the caller's.
 */
#ifndef SPECTRAL_CLUSTER_H
#define SPECTRAL_CLUSTER_H

#include <spectral/eigen.h>
#include <spectral/linkage.h>
#include <spectral/model.h>

SPECTRAL_BEGIN_DECLS

/** A label for each row, and how the labels came about. */
typedef struct spectral_clustering spectral_clustering;

/** A fitted model that embeds and labels new rows. */
typedef struct spectral_cluster_model spectral_cluster_model;

/** A model's answers for new rows. */
typedef struct spectral_prediction spectral_prediction;

/** A description of each cluster, for people to read. */
typedef struct spectral_profile spectral_profile;

/** As a number of clusters: let the library choose it. */
#define SPECTRAL_AUTO (-1)

/** Options for clustering. */
enum {
    SPECTRAL_OPT_METHOD = 900,          /**< Which method; spectral by default. */
    SPECTRAL_OPT_PRESET = 901,          /**< A textbook variant, with no refinements. */
    SPECTRAL_OPT_MIN_CLUSTERS = 902,    /**< The least count to choose or try. */
    SPECTRAL_OPT_MAX_CLUSTERS = 903,    /**< The greatest count to choose or try. */
    SPECTRAL_OPT_EACH_COUNT = 904,      /**< Also label for each count within those limits. */
    SPECTRAL_OPT_SCALING = 905,         /**< How columns are scaled. */
    SPECTRAL_OPT_SVD = 906,             /**< Replace the data by its best fit of this rank. */
    SPECTRAL_OPT_VECTORS = 907,         /**< How many eigenvectors the labels come from. */
    SPECTRAL_OPT_UNIT_ROWS = 908,       /**< Scale the embedding's rows to length 1. */
    SPECTRAL_OPT_ASSIGN = 909,          /**< How an embedding becomes labels. */
    SPECTRAL_OPT_REFINE = 910,          /**< Improve the labels on the data itself. */
    SPECTRAL_OPT_KERNEL = 911,          /**< Embed by a graph kernel. */
    SPECTRAL_OPT_KERNEL_TIME = 912,     /**< t of the regularized Laplacian kernel. */
    SPECTRAL_OPT_DAMPING = 913,         /**< α of the PageRank kernel. */
    SPECTRAL_OPT_REPRESENTATIVES = 914, /**< KASP's centres, or Nyström's landmarks. */
    SPECTRAL_OPT_CUT_HEIGHT = 915,      /**< Cut a dendrogram here, and not by count. */
    SPECTRAL_OPT_KEEP_MODEL = 916,      /**< Build a model for new rows. */
    SPECTRAL_OPT_KEEP_EMBEDDING = 917,  /**< Keep the embedding in the result. */
    SPECTRAL_OPT_KEEP_GRAPH = 918,      /**< Keep the graph in the result. */
    SPECTRAL_OPT_SCORES = 919,          /**< Add scores that need no labels to the notes. */
    SPECTRAL_OPT_PROFILE_LENGTH = 920,  /**< How many columns and rows a profile lists. */
    SPECTRAL_OPT_RESOLUTION = 921,      /**< Make the automatic count coarser or finer. */
    SPECTRAL_OPT_KEEP_HIERARCHY = 922,  /**< Keep the hierarchy, so that it can be cut. */
    SPECTRAL_OPT_KEEP_LAYOUT = 940,     /**< Keep a 2D layout of the rows in the result. */
    SPECTRAL_OPT_LAYOUT_ROWS = 941,     /**< The most rows in that layout. */
    SPECTRAL_OPT_STABILITY = 942,       /**< Refit on subsamples, to see which clusters recur. */
    SPECTRAL_OPT_REFITS = 943           /**< How many subsamples. */
};

/** Options for a clustering's model. */
enum {
    /** Have the model hold the training rows, and not a summary of them. Since 1.1. */
    SPECTRAL_OPT_KEEP_TRAINING_ROWS = 930
};

/** Values of #SPECTRAL_OPT_METHOD. All but the first need rows with features, though a linkage
 * also takes given distances. k-means and the linkages scale columns only when asked to. */
enum {
    SPECTRAL_METHOD_SPECTRAL = 1, /**< The spectral method; the default. */
    SPECTRAL_METHOD_KMEANS = 2,   /**< k-means on the rows themselves. */
    SPECTRAL_METHOD_KASP = 3,     /**< Spectral clustering of k-means centres. */
    SPECTRAL_METHOD_NYSTROM = 4,  /**< Spectral clustering of a sample, extended to all rows. */
    SPECTRAL_METHOD_SINGLE = 5,   /**< Single linkage. */
    SPECTRAL_METHOD_COMPLETE = 6, /**< Complete linkage. */
    SPECTRAL_METHOD_AVERAGE = 7,  /**< Average linkage. */
    SPECTRAL_METHOD_WARD = 8,     /**< Ward's linkage. */
    SPECTRAL_METHOD_CHUNKED = 9   /**< A chunk at a time, as in chunked.h. */
};

/** Values of #SPECTRAL_OPT_PRESET: the variants of Borkowski et al. (2023). "CSC" is on the
 * combinatorial Laplacian and "NSC" on the normalized one. */
enum {
    SPECTRAL_PRESET_CSC_B = 1,       /**< k vectors. */
    SPECTRAL_PRESET_CSC_UR = 2,      /**< k vectors, unit rows. */
    SPECTRAL_PRESET_CSC_URDP = 3,    /**< k + 1 vectors, unit rows. */
    SPECTRAL_PRESET_CSC_KA = 4,      /**< Kamvar's matrix, k vectors, unit rows. */
    SPECTRAL_PRESET_CSC_KADP = 5,    /**< Kamvar's matrix, k + 1 vectors, unit rows. */
    SPECTRAL_PRESET_NSC_B = 6,       /**< k vectors. */
    SPECTRAL_PRESET_NSC_UR = 7,      /**< k vectors, unit rows. */
    SPECTRAL_PRESET_NSC_URDP = 8,    /**< k + 1 vectors, unit rows. */
    SPECTRAL_PRESET_NSC_URSVD = 9,   /**< A truncated SVD first, k vectors, unit rows. */
    SPECTRAL_PRESET_NSC_URSVDDP = 10 /**< A truncated SVD first, k + 1 vectors, unit rows. */
};

/** Values of #SPECTRAL_OPT_SCALING. By default one is chosen from the data, and the note "scaling"
 * names it. Those from `units` on are new in 1.1. */
enum {
    SPECTRAL_SCALING_NONE = 1,     /**< Columns stay as they are. */
    SPECTRAL_SCALING_STANDARD = 2, /**< Each column is divided by its standard deviation. */
    /** As standard, but a category is divided by its range, and noise is never magnified. */
    SPECTRAL_SCALING_UNITS = 3,
    /** Rows get equal totals, each x becomes ln(1 + x), and the rest is as for directions. */
    SPECTRAL_SCALING_COUNTS = 4,
    /** The leading components of the rows at length 1, again at length 1. */
    SPECTRAL_SCALING_DIRECTIONS = 5,
    /** Sparse rows that are compared by cosine. Whole numbers are weighed as counts of terms. */
    SPECTRAL_SCALING_DOCUMENTS = 6
};

/** Values of #SPECTRAL_OPT_ASSIGN. */
enum {
    SPECTRAL_ASSIGN_KMEANS = 1, /**< k-means on the embedding's rows. */
    SPECTRAL_ASSIGN_QR = 2      /**< Column-pivoted QR (Damle, Minden and Ying); needs no seed. */
};

/** Values of #SPECTRAL_OPT_KERNEL. Each eigenvector is scaled by the square root of the kernel's
 * eigenvalue. */
enum {
    SPECTRAL_KERNEL_LAPLACIAN = 1, /**< (I + tL)⁻¹, with L = D - S. */
    SPECTRAL_KERNEL_PAGERANK = 2   /**< (D - αS)⁻¹. */
};

/** @name Clustering
 * `k` is from 1 to the number of rows, or #SPECTRAL_AUTO. Every row gets a label, and clusters are
 * numbered from 0 by first appearance. If there are fewer than `k` distinct rows, there are fewer
 * clusters, and a warning.
 * @{ */

/** Clusters the rows of a dense or sparse matrix. Its row weights count, and its gaps are filled
 * from similar rows, with a warning. With the defaults, time is about O(n log n) and memory O(n).
 */
SPECTRAL_API spectral_status spectral_cluster_points(spectral_context *ctx,
                                                     const spectral_matrix *points, int64_t k,
                                                     const spectral_options *options,
                                                     spectral_clustering **out);

/** Clusters documents by the cosine of their term vectors, in time and memory linear in their
 * length. */
SPECTRAL_API spectral_status spectral_cluster_texts(spectral_context *ctx,
                                                    const spectral_texts *texts, int64_t k,
                                                    const spectral_options *options,
                                                    spectral_clustering **out);

/** Clusters a graph's vertices. */
SPECTRAL_API spectral_status spectral_cluster_graph(spectral_context *ctx,
                                                    const spectral_graph *graph, int64_t k,
                                                    const spectral_options *options,
                                                    spectral_clustering **out);

/** Clusters the items of a square matrix of distances, spectrally or by a linkage. */
SPECTRAL_API spectral_status spectral_cluster_distances(spectral_context *ctx,
                                                        const spectral_matrix *distances, int64_t k,
                                                        const spectral_options *options,
                                                        spectral_clustering **out);

/** The same clustering, and model, numbered to agree as far as it can with `earlier`: a label for
 * each row, such as an earlier model's predictions, from 0 to `earlier_count` - 1. A cluster that
 * matches none gets a number from `earlier_count` up, and a number that nothing matches has size
 * 0. */
SPECTRAL_API spectral_status spectral_clustering_renumber(spectral_context *ctx,
                                                          const spectral_clustering *clustering,
                                                          const int32_t *earlier,
                                                          int64_t earlier_count,
                                                          spectral_clustering **out);

/** Frees a clustering. */
SPECTRAL_API void spectral_clustering_free(spectral_clustering *clustering);

/** The number of rows. */
SPECTRAL_API int64_t spectral_clustering_rows(const spectral_clustering *clustering);

/** The number of clusters; every label is below it. */
SPECTRAL_API int64_t spectral_clustering_count(const spectral_clustering *clustering);

/** Each row's cluster. */
SPECTRAL_API const int32_t *spectral_clustering_labels(const spectral_clustering *clustering);

/** For each row, 1 if it is a stray and 0 if not. A stray is an outlier: it lies in a connected
 * component that is too small to be a cluster. It still gets a label: a point that of the nearest
 * cluster, a vertex or a text that of the largest. */
SPECTRAL_API const uint8_t *spectral_clustering_strays(const spectral_clustering *clustering);

/** For each row, how sure its label is, from 0 to 1: on a sparse graph, the share of its edges'
 * weight that stays in its cluster. A stray has 0. NULL for k-means, the linkages and chunks. */
SPECTRAL_API const double *spectral_clustering_confidences(const spectral_clustering *clustering);

/** The number of rows in each cluster. */
SPECTRAL_API const int64_t *spectral_clustering_sizes(const spectral_clustering *clustering);

/** How many eigenvalues were found; 0 for a method that needs none. */
SPECTRAL_API int64_t spectral_clustering_eigenvalue_count(const spectral_clustering *clustering);

/** The lowest eigenvalues of the graph without its strays, ascending: one more than there are
 * clusters, where there are that many, to show the eigengap. The last need not have converged, so
 * it is only an upper bound. If the note "eigenvalues_of" is "cells", they are those of the
 * contracted graph: then all are upper bounds, and there are at most 201. */
SPECTRAL_API const double *spectral_clustering_eigenvalues(const spectral_clustering *clustering);

/** The residual norm of each eigenpair. Solvers stop once the vectors are accurate enough for the
 * labels, and the last pair need not converge. */
SPECTRAL_API const double *spectral_clustering_residuals(const spectral_clustering *clustering);

/** The count of clusters that came `rank`th when the library chose: 0 is the one chosen, 1 the
 * runner-up. The result is 0 past the last, and if the caller gave the count. */
SPECTRAL_API int64_t spectral_clustering_candidate(const spectral_clustering *clustering,
                                                   int64_t rank);

/** The evidence for that count; higher is stronger. At 1 or more, all borders between its clusters
 * are significant, and none within them is. NaN if there is no such candidate. */
SPECTRAL_API double spectral_clustering_evidence(const spectral_clustering *clustering,
                                                 int64_t rank);

/** Under #SPECTRAL_OPT_KEEP_HIERARCHY, the count of clusters at a level of the hierarchy. Levels go
 * from 0, the coarsest, and the result is 0 past the last. They are the clustering's own count and,
 * in steps of a factor of 1.5 to 3 above and below it, the counts that are most distinct. */
SPECTRAL_API int64_t spectral_clustering_level(const spectral_clustering *clustering,
                                               int64_t level);

/** The evidence for the border that the next merge from that level removes: its test statistic over
 * the threshold, so that 1 or more is significant. NaN if there is no such level, or if it has one
 * cluster. */
SPECTRAL_API double spectral_clustering_level_evidence(const spectral_clustering *clustering,
                                                       int64_t level);

/** Writes each row's label among `k` clusters, for any `k` up to the number of distinct rows. It
 * needs #SPECTRAL_OPT_KEEP_HIERARCHY or a linkage. Cuts are nested, and the one at the clustering's
 * own count has its clusters. Past the number of cells, single rows are split off. */
SPECTRAL_API spectral_status spectral_clustering_cut(spectral_context *ctx,
                                                     const spectral_clustering *clustering,
                                                     int64_t k, int32_t *labels);

/** Under #SPECTRAL_OPT_EACH_COUNT, each row's label among `k` clusters, from the same fit. NULL
 * if that count was not tried. */
SPECTRAL_API const int32_t *spectral_clustering_labels_for(const spectral_clustering *clustering,
                                                           int64_t k);

/** Under #SPECTRAL_OPT_KEEP_EMBEDDING, the coordinates that were clustered, one row for each row
 * of the data. Otherwise NULL. */
SPECTRAL_API const spectral_matrix *
spectral_clustering_embedding(const spectral_clustering *clustering);

/** Under #SPECTRAL_OPT_KEEP_LAYOUT, two coordinates for each row, as in layout.h; under
 * #SPECTRAL_OPT_LAYOUT_ROWS, for a sample of the rows. Otherwise NULL. It shows the features that
 * were clustered, and the labels have no part in it. The one exception is a network with over 100
 * edges for each sampled vertex, for which the note "layout_of" is "diffused labels". Since 1.1. */
SPECTRAL_API const spectral_matrix *
spectral_clustering_layout(const spectral_clustering *clustering);

/** With that layout, the row of the data that each of its rows stands for, ascending. Otherwise
 * NULL. Since 1.1. */
SPECTRAL_API const int32_t *spectral_clustering_layout_rows(const spectral_clustering *clustering);

/** Under #SPECTRAL_OPT_STABILITY, how well each cluster is found again, from 0 to 1. Otherwise
 * NULL. The method is run again on #SPECTRAL_OPT_REFITS random subsamples of four fifths of the
 * rows. In each, a cluster scores its greatest Jaccard index with a cluster of the refit, and this
 * is the mean (Hennig 2007). NaN for a cluster that no subsample held. Since 1.1. */
SPECTRAL_API const double *spectral_clustering_stabilities(const spectral_clustering *clustering);

/** With those, the share of the refits in which each cluster recurs: its Jaccard index is at least
 * 0.75. Otherwise NULL. Since 1.1. */
SPECTRAL_API const double *spectral_clustering_recurrences(const spectral_clustering *clustering);

/** For a linkage, its dendrogram. Otherwise NULL. */
SPECTRAL_API const spectral_dendrogram *
spectral_clustering_dendrogram(const spectral_clustering *clustering);

/** Under #SPECTRAL_OPT_KEEP_GRAPH, the graph that was clustered. Otherwise NULL. */
SPECTRAL_API const spectral_graph *spectral_clustering_graph(const spectral_clustering *clustering);

/** With that graph, each row's vertex in it; equal rows share one. Otherwise NULL. */
SPECTRAL_API const int32_t *spectral_clustering_row_vertices(const spectral_clustering *clustering);

/** Under #SPECTRAL_OPT_KEEP_MODEL, the model, which lives as long as the clustering. Otherwise
 * NULL. */
SPECTRAL_API const spectral_cluster_model *
spectral_clustering_model(const spectral_clustering *clustering);

/** The choices, warnings and stage times. Under #SPECTRAL_OPT_SCORES they include "ncut",
 * "modularity" and "conductance" where there is a graph, and "silhouette" where rows have
 * features. */
SPECTRAL_API const spectral_notes *spectral_clustering_notes(const spectral_clustering *clustering);

/** @}
 * @name Embedding
 * The `dimensions` lowest eigenpairs after the trivial one, of the graph that clustering would
 * use, with one row for each row of the data. Rows are not scaled to unit length.
 * @{ */

/** Embeds the rows of a dense or sparse matrix. */
SPECTRAL_API spectral_status spectral_embed_points(spectral_context *ctx,
                                                   const spectral_matrix *points,
                                                   int64_t dimensions,
                                                   const spectral_options *options,
                                                   spectral_eigenpairs **out);

/** Embeds documents. */
SPECTRAL_API spectral_status spectral_embed_texts(spectral_context *ctx,
                                                  const spectral_texts *texts, int64_t dimensions,
                                                  const spectral_options *options,
                                                  spectral_eigenpairs **out);

/** Embeds a graph's vertices. */
SPECTRAL_API spectral_status spectral_embed_graph(spectral_context *ctx,
                                                  const spectral_graph *graph, int64_t dimensions,
                                                  const spectral_options *options,
                                                  spectral_eigenpairs **out);

/** @}
 * @name Models
 * A model is a summary that holds no training row, unless #SPECTRAL_OPT_KEEP_TRAINING_ROWS is set.
 * Threads may share one, each with a context of its own.
 * @{ */

/** Saves a model; spectral_bytes_write() puts the bytes into a file. */
SPECTRAL_API spectral_status spectral_cluster_model_save(spectral_context *ctx,
                                                         const spectral_cluster_model *model,
                                                         spectral_bytes **out);

/** Loads what spectral_cluster_model_save() made. Anything else is #SPECTRAL_ERR_FORMAT. */
SPECTRAL_API spectral_status spectral_cluster_model_load(spectral_context *ctx,
                                                         const spectral_bytes *bytes,
                                                         spectral_cluster_model **out);

/** Frees a model that was loaded. */
SPECTRAL_API void spectral_cluster_model_free(spectral_cluster_model *model);

/** The number of clusters; every label is below it. */
SPECTRAL_API int64_t spectral_cluster_model_count(const spectral_cluster_model *model);

/** The number of columns that the model was fitted on; 0 if it takes texts. */
SPECTRAL_API int64_t spectral_cluster_model_columns(const spectral_cluster_model *model);

/** Those columns' names, or NULL. */
SPECTRAL_API const spectral_texts *
spectral_cluster_model_column_names(const spectral_cluster_model *model);

/** Embeds and labels new points. If they and the model both have column names, columns are matched
 * by name: extra ones are ignored, and a missing one is an error that names it. Only a column
 * named "column=value", which marks a category, may be missing while another value of that
 * category is there; it then counts as 0. Gaps are filled as in training. */
SPECTRAL_API spectral_status spectral_predict_points(spectral_context *ctx,
                                                     const spectral_cluster_model *model,
                                                     const spectral_matrix *points,
                                                     spectral_prediction **out);

/** Embeds and labels new documents. */
SPECTRAL_API spectral_status spectral_predict_texts(spectral_context *ctx,
                                                    const spectral_cluster_model *model,
                                                    const spectral_texts *texts,
                                                    spectral_prediction **out);

/** Frees a prediction. */
SPECTRAL_API void spectral_prediction_free(spectral_prediction *prediction);

/** The number of rows. */
SPECTRAL_API int64_t spectral_prediction_rows(const spectral_prediction *prediction);

/** Each row's cluster. */
SPECTRAL_API const int32_t *spectral_prediction_labels(const spectral_prediction *prediction);

/** For each row, how clearly its cluster beats the next best: from 0, a tie, to 1. It is not a
 * probability. */
SPECTRAL_API const double *spectral_prediction_confidences(const spectral_prediction *prediction);

/** For each row, 1 if it is unlike the training data and 0 if not. */
SPECTRAL_API const uint8_t *spectral_prediction_outliers(const spectral_prediction *prediction);

/** The rows in the training data's embedding; NULL if the model's method has none. */
SPECTRAL_API const spectral_matrix *
spectral_prediction_embedding(const spectral_prediction *prediction);

/** @}
 * @name Profiles
 * Each call takes the data that was clustered, and a label from 0 to `count` - 1 for each row.
 * @{ */

/** Describes clusters of points, in O(entries). */
SPECTRAL_API spectral_status spectral_profile_points(spectral_context *ctx,
                                                     const spectral_matrix *points,
                                                     const int32_t *labels, int64_t count,
                                                     const spectral_options *options,
                                                     spectral_profile **out);

/** Describes clusters of documents. The columns are terms. Single characters are never listed, nor
 * are words that are common in most other clusters too, such as function words. */
SPECTRAL_API spectral_status spectral_profile_texts(spectral_context *ctx,
                                                    const spectral_texts *texts,
                                                    const int32_t *labels, int64_t count,
                                                    const spectral_options *options,
                                                    spectral_profile **out);

/** Describes clusters of vertices. There are no columns, and the typical vertices are those with
 * the most weight inside their cluster. */
SPECTRAL_API spectral_status spectral_profile_graph(spectral_context *ctx,
                                                    const spectral_graph *graph,
                                                    const int32_t *labels, int64_t count,
                                                    const spectral_options *options,
                                                    spectral_profile **out);

/** Frees a profile. */
SPECTRAL_API void spectral_profile_free(spectral_profile *profile);

/** The number of rows in a cluster; 0 if there is no such cluster. */
SPECTRAL_API int64_t spectral_profile_size(const spectral_profile *profile, int64_t cluster);

/** Each cluster's mean in the data's own units, one row a cluster, with the columns' names if they
 * have any. Gaps are left out, and without any value it is the overall mean. NULL for a graph. */
SPECTRAL_API const spectral_matrix *spectral_profile_centers(const spectral_profile *profile);

/** A column's mean over all rows, to compare those with. NaN if there is no such column. Since
 * 1.1. */
SPECTRAL_API double spectral_profile_overall(const spectral_profile *profile, int64_t column);

/** The cluster's `rank`th most distinctive column, from 0; -1 past the last. */
SPECTRAL_API int64_t spectral_profile_column(const spectral_profile *profile, int64_t cluster,
                                             int64_t rank);

/** How far the cluster's mean in that column is above the mean of all rows: in standard deviations
 * for points, and in term weight for documents. NaN past the last. */
SPECTRAL_API double spectral_profile_contrast(const spectral_profile *profile, int64_t cluster,
                                              int64_t rank);

/** The `rank`th most typical row of a cluster, from 0; -1 past the last. */
SPECTRAL_API int64_t spectral_profile_row(const spectral_profile *profile, int64_t cluster,
                                          int64_t rank);

/** @} */

SPECTRAL_END_DECLS
#endif
