#include "graph/sparsify.h"

spectral_status graph_refine(spectral_context *ctx, spectral_graph *source, int32_t kind,
                             const spectral_options *options, spectral_graph **out)
{
    (void)kind;
    return graph_deliver(ctx, source, options, out);
}
