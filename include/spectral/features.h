/** @file
 * The first stage of clustering: rows or texts to the points that a graph is made of. Since 1.1.
 *
 * The stage fills gaps, scales or weighs the values as their kind needs, and merges equal rows.
 * spectral_cluster_points() and spectral_cluster_texts() begin with it. To go on by hand, give the
 * points to spectral_graph_from_points(), and that graph to spectral_cluster_graph().
 */
#ifndef SPECTRAL_FEATURES_H
#define SPECTRAL_FEATURES_H

#include <spectral/matrix.h>
#include <spectral/notes.h>
#include <spectral/options.h>
#include <spectral/texts.h>

SPECTRAL_BEGIN_DECLS

/** Points, and the point that stands for each row of the input. */
typedef struct spectral_features spectral_features;

/** The features of a matrix's rows, which may have gaps. It takes the options of
 * spectral_cluster_points(), chiefly #SPECTRAL_OPT_SCALING and #SPECTRAL_OPT_SVD. The result keeps
 * no pointer to `rows`. */
SPECTRAL_API spectral_status spectral_features_from_points(spectral_context *ctx,
                                                           const spectral_matrix *rows,
                                                           const spectral_options *options,
                                                           spectral_features **out);

/** The same for documents, with the options of spectral_cluster_texts(). */
SPECTRAL_API spectral_status spectral_features_from_texts(spectral_context *ctx,
                                                          const spectral_texts *texts,
                                                          const spectral_options *options,
                                                          spectral_features **out);

/** Frees features. */
SPECTRAL_API void spectral_features_free(spectral_features *result);

/** One row a point, in the order of first appearance. A point that stands for several rows carries
 * their weight. Documents are sparse, and are meant to be compared by their cosine. */
SPECTRAL_API const spectral_matrix *spectral_features_points(const spectral_features *result);

/** For each row of the input, the number of its point. Never NULL. */
SPECTRAL_API const int32_t *spectral_features_row_points(const spectral_features *result);

/** What the stage chose. For a matrix, the note "scaling" is the value of that option which gives
 * the same points. */
SPECTRAL_API const spectral_notes *spectral_features_notes(const spectral_features *result);

SPECTRAL_END_DECLS
#endif
