/** @file
 * Similarity graphs, and scores for their partitions.
 *
 * A graph is undirected, has positive weights, and has no self-loops: a diagonal is ignored
 * wherever one is given. The greatest degree must lie between 1e-100 and 1e100.
 */
#ifndef SPECTRAL_GRAPH_H
#define SPECTRAL_GRAPH_H

#include <spectral/neighbors.h>

SPECTRAL_BEGIN_DECLS

/** A weighted graph, with its degrees and components. */
typedef struct spectral_graph spectral_graph;

/** Options for graphs. */
enum {
    SPECTRAL_OPT_GRAPH = 400,      /**< Which pairs become edges. */
    SPECTRAL_OPT_SIMILARITY = 401, /**< The edges' weight function. */
    SPECTRAL_OPT_SIGMA = 402,      /**< The width of the Gaussian similarity. */
    SPECTRAL_OPT_EPSILON = 403,    /**< The threshold of #SPECTRAL_GRAPH_EPSILON. */
    SPECTRAL_OPT_CENTER = 404,     /**< Subtract the mean row before a cosine or dot product. */
    SPECTRAL_OPT_CONNECT = 405,    /**< Keep the strongest edges between a sparse graph's parts. */
    SPECTRAL_OPT_ASYMMETRY = 406,  /**< What to do where a matrix differs from its transpose. */
    SPECTRAL_OPT_NEGATIVES = 407,  /**< What to do with negative similarities. */
    SPECTRAL_OPT_DISTANCES = 408,  /**< A matrix holds distances, not similarities. */
    SPECTRAL_OPT_GRAPH_FORM = 409, /**< How the graph is stored. */
    SPECTRAL_OPT_GRAPH_PRECISION = 410 /**< The type of the weights that the library computes. */
};

/** Values of #SPECTRAL_OPT_GRAPH. */
enum {
    SPECTRAL_GRAPH_FULL = 1,   /**< Every pair. */
    SPECTRAL_GRAPH_KNN = 2,    /**< Pairs of which either is among the other's nearest. */
    SPECTRAL_GRAPH_MUTUAL = 3, /**< Pairs of which each is among the other's nearest. */
    /** Pairs at a distance of at most ε or, where there are no distances, with a similarity of at
     * least ε. */
    SPECTRAL_GRAPH_EPSILON = 4
};

/** Values of #SPECTRAL_OPT_SIMILARITY. */
enum {
    SPECTRAL_SIMILARITY_GAUSSIAN = 1, /**< exp(-d² / 2σ²); 0 below 2⁻¹⁰⁰. */
    SPECTRAL_SIMILARITY_LOCAL = 2,    /**< The same with σx σy, from each point's neighbours. */
    SPECTRAL_SIMILARITY_COSINE = 3,   /**< x·y / |x||y|; a zero row is similar to nothing. */
    SPECTRAL_SIMILARITY_DOT = 4,      /**< x·y. */
    /** Pearson's, between columns, over the rows that have both. The columns are the vertices. */
    SPECTRAL_SIMILARITY_CORRELATION = 5,
    SPECTRAL_SIMILARITY_CONSTANT = 6, /**< 1 for each pair that is chosen by its distance. */
    /** A Gaussian whose width suits the density and the dimension around each point. It is for
     * #SPECTRAL_GRAPH_KNN in the sparse form, and its weights are float. */
    SPECTRAL_SIMILARITY_ADAPTIVE = 7
};

/** Values of #SPECTRAL_OPT_ASYMMETRY. */
enum {
    SPECTRAL_ASYMMETRY_REJECT = 1, /**< Fail, unless the difference is rounding noise. */
    SPECTRAL_ASYMMETRY_MEAN = 2,   /**< The mean of the two entries. */
    SPECTRAL_ASYMMETRY_MAX = 3,    /**< The greater entry. */
    SPECTRAL_ASYMMETRY_MIN = 4     /**< The lesser entry. */
};

/** Values of #SPECTRAL_OPT_NEGATIVES. */
enum {
    SPECTRAL_NEGATIVES_REJECT = 1,  /**< Fail; the default for the caller's own weights. */
    SPECTRAL_NEGATIVES_CLAMP = 2,   /**< No edge; the default for computed similarities. */
    SPECTRAL_NEGATIVES_ABSOLUTE = 3 /**< The magnitude. */
};

/** Values of #SPECTRAL_OPT_GRAPH_FORM and of spectral_graph_form(). */
enum {
    SPECTRAL_FORM_SPARSE = 1,   /**< A list of edges for each vertex. */
    SPECTRAL_FORM_DENSE = 2,    /**< All n x n weights. */
    SPECTRAL_FORM_FACTORED = 3, /**< XXᵀ without its diagonal, for non-negative rows X. */
    SPECTRAL_FORM_IMPLICIT = 4  /**< Dense points; each product computes the weights anew. */
};

/** Values of #SPECTRAL_OPT_GRAPH_PRECISION. */
enum {
    SPECTRAL_PRECISION_SINGLE = 1, /**< float, where that can hold the weights. */
    SPECTRAL_PRECISION_DOUBLE = 2  /**< double. */
};

/** A score for a partition into clusters A, with W the weight between two sets of vertices and vol
 * the sum of a set's degrees. A cluster whose divisor is 0 adds nothing. */
typedef int32_t spectral_cut;
/** Values of #spectral_cut. */
enum {
    SPECTRAL_CUT_WEIGHT = 1,     /**< ½ Σ W(A, rest). */
    SPECTRAL_CUT_RATIO = 2,      /**< Σ W(A, rest) / |A|; a vertex counts as its row's weight. */
    SPECTRAL_CUT_NORMALIZED = 3, /**< Σ W(A, rest) / vol(A). */
    SPECTRAL_CUT_MODULARITY = 4, /**< Σ W(A, A) / vol(all) - (vol(A) / vol(all))². */
    SPECTRAL_CUT_CONDUCTANCE = 5 /**< The greatest W(A, rest) / min(vol(A), vol(rest)). */
};

/** The graph of the rows of a dense or sparse matrix.
 *
 * By default dense rows get the adaptive graph of nearest neighbours, which is the one that
 * spectral_cluster_points() makes and which keeps a copy of the rows. Sparse rows get the
 * cosine: on the full graph if no value is negative. An edge's weight is the similarity times the
 * weights of its two rows. Only the correlation accepts gaps. */
SPECTRAL_API spectral_status spectral_graph_from_points(spectral_context *ctx,
                                                        const spectral_matrix *points,
                                                        const spectral_options *options,
                                                        spectral_graph **out);

/** The graph that joins each row to all those in its list or, for #SPECTRAL_GRAPH_MUTUAL, to those
 * that list it too. The similarity is by default the adaptive one for Euclidean lists, or in a
 * mutual graph the local one; for other lists it is the cosine or the product. Unless it is
 * adaptive, the lesser of two distances for one pair counts, or in a mutual graph the greater. */
SPECTRAL_API spectral_status spectral_graph_from_neighbors(spectral_context *ctx,
                                                           const spectral_neighbors *neighbors,
                                                           const spectral_options *options,
                                                           spectral_graph **out);

/** The graph of a square matrix of similarities or, with #SPECTRAL_OPT_DISTANCES, of distances. An
 * entry that a sparse matrix does not store is no edge. A symmetric matrix of similarities that
 * needs no change is shared, not copied. O(entries). */
SPECTRAL_API spectral_status spectral_graph_from_matrix(spectral_context *ctx,
                                                        const spectral_matrix *matrix,
                                                        const spectral_options *options,
                                                        spectral_graph **out);

/** For `vertices` in spectral_graph_from_edges(). */
enum {
    SPECTRAL_VERTICES_BY_ID = -1 /**< The edges name vertices by any ids. */
};

/** The graph whose edge e joins `sources[e * stride]` and `targets[e * stride]`, for fewer than 2³¹
 * edges. An array of pairs is passed as `pairs`, `pairs + 1` and a stride of 2. O(edges).
 *
 * `vertices` may be 0, for one more than the largest that is named. With #SPECTRAL_VERTICES_BY_ID,
 * the edges hold any integers, such as keys or hashes. There is then a vertex for each distinct
 * one, in rising order, and spectral_graph_vertex_ids() lists them.
 *
 * Without `weights` every edge
 * weighs 1, however often it is listed. With them, repeats in one direction are summed, and the
 * heavier direction counts. So listing each edge once or both ways gives the same graph. */
SPECTRAL_API spectral_status spectral_graph_from_edges(spectral_context *ctx, int64_t vertices,
                                                       int64_t edges, spectral_type index_type,
                                                       const void *sources, const void *targets,
                                                       int64_t stride, const double *weights,
                                                       const spectral_options *options,
                                                       spectral_graph **out);

/** Keeps each vertex's strongest edges, or those above a threshold, as #SPECTRAL_OPT_GRAPH says;
 * the nearest neighbours by default. Of equal weights, the lower vertex is the nearer. */
SPECTRAL_API spectral_status spectral_graph_sparsify(spectral_context *ctx,
                                                     const spectral_graph *graph,
                                                     const spectral_options *options,
                                                     spectral_graph **out);

/** The graph among `count` different vertices; `vertices[i]` becomes vertex i. Weights and the form
 * do not change. */
SPECTRAL_API spectral_status spectral_graph_subgraph(spectral_context *ctx,
                                                     const spectral_graph *graph, int64_t count,
                                                     const int32_t *vertices, spectral_graph **out);

/** Frees a graph. */
SPECTRAL_API void spectral_graph_free(spectral_graph *graph);

/** The number of vertices. */
SPECTRAL_API int64_t spectral_graph_vertices(const spectral_graph *graph);

/** Each vertex's id, for a graph that was made with #SPECTRAL_VERTICES_BY_ID and for its subgraphs
 * and sparser copies; otherwise NULL. */
SPECTRAL_API const int64_t *spectral_graph_vertex_ids(const spectral_graph *graph);

/** How the graph is stored: one of the `SPECTRAL_FORM_` constants. */
SPECTRAL_API int32_t spectral_graph_form(const spectral_graph *graph);

/** Each vertex's sum of weights; exactly 0 for an isolated one. */
SPECTRAL_API const double *spectral_graph_degrees(const spectral_graph *graph);

/** The number of connected components. */
SPECTRAL_API int64_t spectral_graph_component_count(const spectral_graph *graph);

/** Each vertex's component, numbered by first appearance. */
SPECTRAL_API const int32_t *spectral_graph_components(const spectral_graph *graph);

/** The weights as a symmetric sparse matrix, whatever the form. */
SPECTRAL_API spectral_status spectral_graph_to_matrix(spectral_context *ctx,
                                                      const spectral_graph *graph,
                                                      spectral_matrix **out);

/** Scores the partition that gives vertex i the cluster `labels[i]`, from 0 to n - 1. It costs
 * about one pass over the graph. */
SPECTRAL_API spectral_status spectral_graph_score(spectral_context *ctx,
                                                  const spectral_graph *graph,
                                                  const int32_t *labels, spectral_cut kind,
                                                  double *score);

SPECTRAL_END_DECLS
#endif
