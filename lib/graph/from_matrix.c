/* Graphs from a square matrix of similarities or distances. */
#include "graph/sparsify.h"
#include "graph/symmetry.h"

spectral_status spectral_graph_from_matrix(spectral_context *ctx, const spectral_matrix *matrix,
                                           const spectral_options *options, spectral_graph **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, matrix);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    if (matrix->rows != matrix->columns)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "a graph needs a square matrix, not one of %" PRId64 " by %" PRId64,
                    matrix->rows, matrix->columns);
    matrix_policy policy = {
        (int32_t)option_int(ctx, options, SPECTRAL_OPT_ASYMMETRY),
        choice_or(ctx, options, SPECTRAL_OPT_NEGATIVES, SPECTRAL_NEGATIVES_REJECT), false};
    OWNED spectral_graph *source = NULL;
    if ((status = matrix_check_complete(ctx, matrix)) ||
        (status = graph_of_matrix(ctx, matrix, policy, &source)) ||
        (status = graph_refine(ctx, source, SPECTRAL_GRAPH_FULL, options, out)))
        return status;
    options_warn_unused(ctx, options, GRAPH_TOPICS);
    return SPECTRAL_OK;
}
