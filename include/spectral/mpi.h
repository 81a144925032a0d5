/** @file
 * Clustering and classifying across MPI ranks. These calls are in libspectral-mpi
 * (`pkg-config spectral-mpi`), and spectral.h does not include this header.
 *
 * Every call is collective: each rank of `comm` makes it, with a context of its own, the same
 * options, and its own share of the data, which may be empty. MPI must be running. PETSc and SLEPc
 * may be; if they are not, they run for the length of a solve. Neither is thread-safe, so a
 * process makes one such call at a time.
 *
 * If any rank fails or is cancelled, every rank returns the same status, with the same message. Row
 * and edge numbers in a message count within the rank that it names. Two failures have no message,
 * as there is no context to hold it: a rank's context is NULL, or its libspectral is of another
 * version than spectral_mpi_version(). Both give #SPECTRAL_ERR_ARGUMENT.
 */
#ifndef SPECTRAL_MPI_H
#define SPECTRAL_MPI_H

#include <mpi.h>
#include <spectral/spectral.h>

SPECTRAL_BEGIN_DECLS

/** The version of libspectral-mpi. It works only with the libspectral of that very version. */
SPECTRAL_API const char *spectral_mpi_version(void);

/** As spectral_cluster_points(), for the rows of all ranks in the order of the ranks.
 *
 * `points` is dense, and is NULL or has no rows on a rank without any. There are at most 2³¹ - 1
 * rows in all. The result has the labels, strays, confidences, cuts and any embedding of this
 * rank's rows; its count, sizes, eigenvalues, levels, model and cluster numbers are those of the
 * whole. The methods are spectral and kmeans, and an option that needs the whole data in one place
 * is refused by name.
 *
 * Rows move once, to the rank that owns their region of space. In few dimensions, time and memory
 * fall as 1 / ranks; in many, each row also visits every rank. */
SPECTRAL_API spectral_status spectral_mpi_cluster_points(spectral_context *ctx, MPI_Comm comm,
                                                         const spectral_matrix *points, int64_t k,
                                                         const spectral_options *options,
                                                         spectral_clustering **out);

/** As spectral_graph_from_edges() and then spectral_cluster_graph(), for the edges of all ranks.
 *
 * Each rank gets the labels of `own_vertices` vertices: rank 0 those from vertex 0, and each later
 * rank the next ones. Their sum is the graph's size, at most 2³¹ - 1. A rank may hand in any edges,
 * between any vertices, and a pair may be repeated on several ranks. Among the ranks that have
 * edges, all give `weights` or none. */
SPECTRAL_API spectral_status spectral_mpi_cluster_edges(
    spectral_context *ctx, MPI_Comm comm, int64_t own_vertices, int64_t edges,
    spectral_type index_type, const void *sources, const void *targets, int64_t stride,
    const double *weights, int64_t k, const spectral_options *options, spectral_clustering **out);

/** As spectral_classifier_train(), where each rank holds whole classes, or NULL for none.
 *
 * Classes are numbered in the order of the ranks, and one without a name is named by that number.
 * Every rank gets the same classifier, which spectral_classifier_save() writes as any other. No row
 * or document leaves its rank. */
SPECTRAL_API spectral_status spectral_mpi_classifier_train(spectral_context *ctx, MPI_Comm comm,
                                                           const spectral_groups *classes,
                                                           const spectral_options *options,
                                                           spectral_classifier **out);

/** As spectral_classify(), where each rank holds whole groups, or NULL for none, and gets their
 * verdicts. Ranks exchange nothing but the outcome. */
SPECTRAL_API spectral_status spectral_mpi_classify(spectral_context *ctx, MPI_Comm comm,
                                                   const spectral_classifier *classifier,
                                                   const spectral_groups *groups,
                                                   const spectral_options *options,
                                                   spectral_verdicts **out);

SPECTRAL_END_DECLS
#endif
