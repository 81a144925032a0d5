/* Rows made ready for dot products, and the products of sparse rows with each other. */
#ifndef GRAPH_ROW_PRODUCTS_H
#define GRAPH_ROW_PRODUCTS_H

#include "graph/form.h"

/* A copy of dense points, as `type`, less their weighted mean. */
spectral_status center_rows(spectral_context *ctx, const spectral_matrix *points,
                            spectral_type type, spectral_matrix **out);

/* The dot products of one sparse row with all rows; `terms` is their transpose. */
void multiply_by_all_rows(const spectral_matrix *rows, const spectral_matrix *terms, int64_t row,
                          double *products);
double row_product_nanos(const spectral_matrix *terms);

/* Gives `graph` a form that supports only reading rows. Its weights are the cosine or the dot
 * product of sparse points, which stay sparse when centred, or their distances if `holds_distances`
 * is set. */
spectral_status graph_set_sparse_points(spectral_context *ctx, spectral_graph *graph,
                                        const spectral_matrix *points, bool center);

#endif
