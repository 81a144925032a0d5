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

/** One graph cut into many, which is the fastest way to make a large collection: give the edges of
 * all its graphs to spectral_graph_from_edges(), with each graph's vertices numbered after those of
 * the graph before. `membership` has an entry for each vertex. Edges between groups are dropped. */
SPECTRAL_API spectral_status spectral_groups_from_vertices(spectral_context *ctx,
                                                           const spectral_graph *graph,
                                                           const int32_t *membership,
                                                           const spectral_texts *names,
                                                           spectral_groups **out);

/** The same graphs, each with a class, so that a classifier learns a class from many graphs.
 * `labels` has each graph's class, from 0, or -1 to leave the graph out of training. `class_names`
 * has one name a class, or is NULL. No class may be empty. */
SPECTRAL_API spectral_status spectral_groups_with_labels(spectral_context *ctx,
                                                         const spectral_groups *graphs,
                                                         const int32_t *labels,
                                                         const spectral_texts *class_names,
                                                         spectral_groups **out);

enum {
    SPECTRAL_DESCRIPTOR_LENGTH = 256 /**< The numbers in a graph's descriptor. */
};

/** Writes #SPECTRAL_DESCRIPTOR_LENGTH numbers for each graph, graph after graph: its size, its
 * degrees and triangles, 15 moments of the normalized spectrum at its vertices, how fast their
 * neighbourhoods grow, and a sketch of its Weisfeiler-Lehman subtrees. They depend on no other
 * graph and, but for rounding, not on how the vertices are numbered.
 *
 * A graph of n vertices and m edges takes O(min(n, 512) (n + m)). Above 512 vertices the statistics
 * over vertices come from a sample that is stratified by degree and subtree. */
SPECTRAL_API spectral_status spectral_groups_describe(spectral_context *ctx,
                                                      const spectral_groups *graphs,
                                                      float *descriptors);

/** The names of a descriptor's numbers. */
SPECTRAL_API spectral_status spectral_descriptor_names(spectral_context *ctx, spectral_texts **out);

/** Frees groups. */
SPECTRAL_API void spectral_groups_free(spectral_groups *groups);

/** How many groups there are. */
SPECTRAL_API int64_t spectral_groups_count(const spectral_groups *groups);

/** How many rows or vertices a group has; 0 if there is no such group. */
SPECTRAL_API int64_t spectral_groups_size(const spectral_groups *groups, int64_t group);

SPECTRAL_END_DECLS
#endif
