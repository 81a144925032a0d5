/* What the dense and the implicit form share: passes over the upper triangle, strip by strip. */
#ifndef GRAPH_TILES_H
#define GRAPH_TILES_H

#include "graph/form.h"

/* Room for a strip of either type. */
typedef struct strip_buffer {
    _Alignas(64) double values[STRIP_ROWS * STRIP_STRIDE];
} strip_buffer;

spectral_status tiles_multiply(spectral_context *ctx, const spectral_graph *graph, const block *x,
                               const block *y);
spectral_status tiles_sum_degrees(spectral_context *ctx, const spectral_graph *graph,
                                  double *degree);

/* The table of such a form, from the three functions that are its own. */
#define TILED_FORM(form_id, row_reader, strip_reader, selector)                               \
    {                                                                                         \
        .id = (form_id), .multiply = tiles_multiply, .read_row = (row_reader),                \
        .sum_degrees = tiles_sum_degrees, .join_some = join_around_hub, .select = (selector), \
        .read_strip = (strip_reader)                                                          \
    }

/* Joins the ends of every edge that is not weak. */
spectral_status tiles_join(spectral_context *ctx, const spectral_graph *graph, double share,
                           int32_t *parent);

/* Writes all weights into an n x n matrix of the graph's type. */
spectral_status tiles_fill(spectral_context *ctx, const spectral_graph *graph,
                           spectral_matrix *weights);

/* An unfinished dense copy, for half the work of graph_densify(). */
spectral_status tiles_store(spectral_context *ctx, const spectral_graph *graph,
                            spectral_graph **out);

#endif
