/** @file
 * A picture of the data: two coordinates for each row, for a plot. Since 1.1.
 *
 * The layout starts from the eigenvectors of the neighbour graph, and then draws neighbours
 * together and pushes all other rows apart, as t-SNE and UMAP do. Rows that are near in the picture
 * are similar. Long distances and the axes mean little, so cluster the data, never the picture.
 *
 * Each call gives a dense matrix of floats with two columns, and one row for each row of the data.
 * Equal rows share a place. One seed gives the same result on any thread count. Time and memory are
 * linear in the graph's edges. #SPECTRAL_OPT_KEEP_LAYOUT has a clustering make its own picture.
 */
#ifndef SPECTRAL_LAYOUT_H
#define SPECTRAL_LAYOUT_H

#include <spectral/graph.h>
#include <spectral/texts.h>

SPECTRAL_BEGIN_DECLS

/** Lays out the rows of a dense or sparse matrix. It takes the options with which
 * spectral_cluster_points() makes its features and its graph. */
SPECTRAL_API spectral_status spectral_layout_points(spectral_context *ctx,
                                                    const spectral_matrix *points,
                                                    const spectral_options *options,
                                                    spectral_matrix **out);

/** Lays out documents, by their nearest neighbours under the cosine. */
SPECTRAL_API spectral_status spectral_layout_texts(spectral_context *ctx,
                                                   const spectral_texts *texts,
                                                   const spectral_options *options,
                                                   spectral_matrix **out);

/** Lays out a graph's vertices. Of a graph that is not sparse, only each vertex's heaviest edges
 * count: #SPECTRAL_OPT_NEIGHBORS of them. */
SPECTRAL_API spectral_status spectral_layout_graph(spectral_context *ctx,
                                                   const spectral_graph *graph,
                                                   const spectral_options *options,
                                                   spectral_matrix **out);

SPECTRAL_END_DECLS
#endif
