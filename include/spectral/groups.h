/** @file
 * Groups of documents, points or vertices: the classes that a classifier learns from, and what it
 * is asked about.
 *
 * `membership` gives each row's group, from 0, or -1 to leave the row out; NULL makes all rows one
 * group. `names` has one name a group; with NULL the groups are named by their numbers. No group
 * may be empty. Groups keep their data alive, and copy none of it.
 */
#ifndef SPECTRAL_GROUPS_H
#define SPECTRAL_GROUPS_H

#include <spectral/graph.h>

SPECTRAL_BEGIN_DECLS

/** A list of named groups, all of one kind. */
typedef struct spectral_groups spectral_groups;

/** What groups are made of. */
enum {
    SPECTRAL_GROUPS_TEXTS = 1,  /**< Documents. */
    SPECTRAL_GROUPS_POINTS = 2, /**< Rows of a matrix. */
    SPECTRAL_GROUPS_GRAPHS = 3  /**< Vertices. */
};

/** Groups of documents. Similarity is the cosine of term frequencies, on the full graph. */
SPECTRAL_API spectral_status spectral_groups_from_texts(spectral_context *ctx,
                                                        const spectral_texts *documents,
                                                        const int32_t *membership,
                                                        const spectral_texts *names,
                                                        spectral_groups **out);

/** Groups of a matrix's rows, which must not have weights. Sparse rows without a negative value
 * are taken as term frequencies. Other rows get the full Gaussian graph, with one σ for all groups.
 * The graph options change either. Values may be up to 1e50, and the largest of those that train a
 * classifier or make a curve must be 0 or at least 1e-50. */
SPECTRAL_API spectral_status spectral_groups_from_points(spectral_context *ctx,
                                                         const spectral_matrix *points,
                                                         const int32_t *membership,
                                                         const spectral_texts *names,
                                                         spectral_groups **out);

/** One group a graph. A sample of such a group is the graph among some of its vertices. */
SPECTRAL_API spectral_status spectral_groups_from_graphs(spectral_context *ctx, int64_t count,
                                                         const spectral_graph *const *graphs,
                                                         const spectral_texts *names,
                                                         spectral_groups **out);

/** Frees groups. */
SPECTRAL_API void spectral_groups_free(spectral_groups *groups);

/** How many groups there are. */
SPECTRAL_API int64_t spectral_groups_count(const spectral_groups *groups);

/** How many rows or vertices a group has; 0 if there is no such group. */
SPECTRAL_API int64_t spectral_groups_size(const spectral_groups *groups, int64_t group);

SPECTRAL_END_DECLS
#endif
