#include "layout/layout.h"

#include "graph/adaptive.h"
#include "graph/sparsify.h"
#include "layout/descent.h"
#include "layout/start.h"

static spectral_status list_edges(spectral_context *ctx, const spectral_graph *graph,
                                  const spectral_options *options, spectral_graph **out)
{
    if (graph->edges.start) {
        *out = handle_retain(graph);
        return SPECTRAL_OK;
    }
    spectral_options nearest = options_derive(NULL);
    option_force(&nearest, SPECTRAL_OPT_NEIGHBORS,
                 (double)adaptive_neighbors(ctx, graph->n, options));
    stage_begin(ctx, "neighbors");
    return graph_select_edges(ctx, graph, SPECTRAL_GRAPH_KNN, &nearest, out);
}

spectral_status layout_vertices(spectral_context *ctx, const spectral_graph *graph,
                                const spectral_options *options, spectral_matrix **out)
{
    OWNED spectral_graph *sparse = NULL;
    OWNED spectral_matrix *places = NULL;
    uint64_t seed = option_seed(ctx, options);
    spectral_status status = list_edges(ctx, graph, options, &sparse);
    if (!status)
        status = matrix_allocate(ctx, graph->n, 2, SPECTRAL_FLOAT32, &places);
    if (status)
        return status;
    stage_begin(ctx, "layout_start");
    status = layout_start(ctx, sparse, seed, places->values);
    if (status)
        return status;
    stage_begin(ctx, "layout");
    status = layout_descend(ctx, sparse, seed, places->values);
    if (!status)
        *out = handle_retain(places);
    return status;
}
