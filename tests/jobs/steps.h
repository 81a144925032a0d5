/* The steps that jobs are made of, and the means to write one. */
#ifndef TESTS_JOBS_STEPS_H
#define TESTS_JOBS_STEPS_H

#include "jobs/jobs.h"

/* True if the call was made and succeeded. The context is added as its first argument. */
#define CALL(w, function, ...) \
    (call_begins(w, #function) && call_ends(w, function((w)->ctx, __VA_ARGS__)))
bool call_begins(work *w, const char *name);
bool call_ends(work *w, spectral_status status);

/* The same for a call whose last argument is a new spectral_<type>: the handle, or NULL. It starts
 * as something else, to show that a call which fails clears it. */
#define MAKE(w, type, function, ...)                                                   \
    ({                                                                                 \
        spectral_##type *made = (w)->status ? NULL : (void *)(w);                      \
        (void)CALL(w, function, __VA_ARGS__, &made);                                   \
        (spectral_##type *)hold_made(w, made, (void (*)(void))spectral_##type##_free); \
    })
void *hold_made(work *w, void *handle, void (*release)(void));

/* Zeroed memory that lasts as long as the run. */
void *work_array(work *w, int64_t count, size_t size);

/* Options from "name=value name=value", which last as long. */
spectral_options *work_options(work *w, const char *settings);

void record(work *w, double number);
void record_reals(work *w, const double *numbers, int64_t count);
void record_labels(work *w, const int32_t *labels, int64_t count);
void record_flags(work *w, const uint8_t *flags, int64_t count);
/* Of a large matrix, a sample. NULL is skipped. */
void record_matrix(work *w, const spectral_matrix *matrix);

/* steps_data.c */
enum { EDGES_A_VERTEX = 8, RATINGS_A_USER = 12 };
step plane, cloud, wide_cloud, ragged_table, gene_counts, term_counts;
step term_rows, documents, edges, distances, similarities, stars;
step copy_matrices, copy_texts, fit_vectorizer, save_vectorizer, load_vectorizer, vectorize;
step through_a_file;

/* steps_stages.c */
step list_neighbors, find_for_queries, find_within, copy_neighbors;
step graph_from_points, graph_from_neighbors, graph_from_matrix, graph_from_edges;
step graph_from_ids, byte_cloud, weigh_some_zero;
step sparsify, take_subgraph, inspect_graph, export_graph;
step make_laplacian, apply_laplacian, export_laplacian, operator_of_matrix, own_operator;
step eigenpairs, all_eigenvalues;
step fit_kmeans, fit_many_means, assign_kmeans, take_centers, link_rows, score_labels, silhouette;

/* steps_cluster.c */
step make_features, cluster_data, choose_count, cluster_graph, cluster_distances;
step cut_levels, cut_coarsely, renumber, embed, lay_out, profile;
step save_cluster_model, load_cluster_model, predict;

/* steps_table.c */
step mixed_table, encode_table, match_table, group_table, group_by_column, import_arrow;
step refuse_bad_tables;

/* steps_study.c */
step baselines, masses, feed_stream, save_stream, resume_stream;

/* steps_models.c */
step group_rows, group_graphs, compare_curves, train, add_classes, classify, evaluate;
step small_graphs, cut_graph, label_graphs, describe_graphs, add_graphs;
step save_classifier, load_classifier;
step exam, group_questions;
step make_ratings, complete, save_completion, load_completion, recommend;

#endif
