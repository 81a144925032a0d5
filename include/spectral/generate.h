/** @file
 * Samples with known groups, for trying methods out.
 *
 * Row i belongs to the group i % `groups`. One seed gives one sample, at any thread count.
 */
#ifndef SPECTRAL_GENERATE_H
#define SPECTRAL_GENERATE_H

#include <spectral/options.h>

SPECTRAL_BEGIN_DECLS

/** Options for samples. */
enum {
    SPECTRAL_OPT_NOISE = 1200,       /**< The points' scatter, or the documents' noise words. */
    SPECTRAL_OPT_MIXING = 1201,      /**< The share of edges that join two groups. */
    SPECTRAL_OPT_BLOCK_WORDS = 1202, /**< How many words each group owns. */
    SPECTRAL_OPT_OVERLAP = 1203,     /**< The share of those that other groups use too. */
    SPECTRAL_OPT_MINPROB = 1204      /**< The least chance that a document has each of its own. */
};

/** An arrangement of points. */
typedef int32_t spectral_shape;
/** Values of #spectral_shape. */
enum {
    SPECTRAL_SHAPE_MOONS = 1, /**< A chain of interlocking half circles of radius 1. */
    SPECTRAL_SHAPE_RINGS = 2, /**< Circles around one centre, of radius 1, 2, 3, ... */
    SPECTRAL_SHAPE_BLOBS = 3  /**< Balls around points of the integer grid, so 1 or more apart. */
};

/** Dense points in double, with Gaussian noise in each of the `columns`. Moons and rings lie in the
 * first two, and need that many. */
SPECTRAL_API spectral_status spectral_generate_points(spectral_context *ctx, spectral_shape shape,
                                                      int64_t rows, int64_t columns, int64_t groups,
                                                      const spectral_options *options,
                                                      spectral_matrix **out);

/** A graph with planted groups: edge e joins `ends[2 e]` and `ends[2 e + 1]`. Each vertex in turn
 * starts an edge, so none is isolated once there are as many edges as vertices. A pair may repeat,
 * but there is no self-loop. A group needs two vertices. */
SPECTRAL_API spectral_status spectral_generate_edges(spectral_context *ctx, int64_t vertices,
                                                     int64_t edges, int64_t groups,
                                                     const spectral_options *options,
                                                     int32_t *ends);

/** A corpus after the BLK sets of Borkowski et al. (2023), with words such as "w17".
 *
 * Each group owns a block of the dictionary. A document has each word of its group's block with a
 * probability of at least #SPECTRAL_OPT_MINPROB, some of the words that other groups share, and
 * noise words from anywhere. Later groups use more of their block more surely, so the groups'
 * spectra differ. */
SPECTRAL_API spectral_status spectral_generate_texts(spectral_context *ctx, int64_t documents,
                                                     int64_t groups,
                                                     const spectral_options *options,
                                                     spectral_texts **out);

SPECTRAL_END_DECLS
#endif
