/* The public calls for points and texts, which are clustered at once or in chunks. */
#include "cluster/chunked.h"
#include "cluster/cluster.h"
#include "core/core.h"

static bool asks_for_chunks(spectral_context *ctx, const spectral_options *options)
{
    return option_int(ctx, options, SPECTRAL_OPT_METHOD) == SPECTRAL_METHOD_CHUNKED;
}

spectral_status spectral_cluster_points(spectral_context *ctx, const spectral_matrix *points,
                                        int64_t k, const spectral_options *options,
                                        spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (!points_are_distances(ctx, options) && asks_for_chunks(ctx, options))
        return cluster_in_chunks(ctx, NULL, points, k, options, out);
    return cluster_points_at_once(ctx, points, k, options, out);
}

spectral_status spectral_cluster_texts(spectral_context *ctx, const spectral_texts *texts,
                                       int64_t k, const spectral_options *options,
                                       spectral_clustering **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, texts);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (asks_for_chunks(ctx, options))
        return cluster_in_chunks(ctx, texts, NULL, k, options, out);
    return cluster_texts_at_once(ctx, texts, k, options, out);
}
