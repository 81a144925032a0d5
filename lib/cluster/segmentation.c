#include "cluster/segmentation.h"

#include "graph/sparsify.h"
#include "metrics/labels.h"

spectral_status segmentation_create(spectral_context *ctx, const cell_graph *finest,
                                    const grouping *found, bool components_only,
                                    const count_request *counts, segmentation **out)
{
    OWNED grouping *kept = counts ? NULL : handle_retain(found);
    OWNED merge_tree *tree = NULL;
    int64_t components = found->cells->count;
    spectral_status status =
        counts ? drop_strays(ctx, found, components_only, counts, &kept, &components) : SPECTRAL_OK;
    if (!status)
        status = merge_tree_build(ctx, kept->cells, kept->group, kept->groups, &tree);
    if (status)
        return status;
    segmentation *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->finest = handle_hold(&made->handle, finest);
    made->kept = handle_hold(&made->handle, kept);
    made->tree = handle_hold(&made->handle, tree);
    made->components = components;
    made->components_only = components_only;
    *out = made;
    return SPECTRAL_OK;
}

spectral_status segment_components(spectral_context *ctx, const cell_graph *vertices,
                                   const count_request *counts, segmentation **out)
{
    OWNED cell_graph *components = NULL;
    OWNED grouping *found = NULL;
    spectral_status status = contract_components(ctx, vertices, &components);
    if (!status)
        status =
            grouping_of_cells(ctx, components, vertices->graph->component, vertices->count, &found);
    return status ? status : segmentation_create(ctx, vertices, found, true, counts, out);
}

/* The cells of documents come from eigenvectors, so the strays are removed first. */
static spectral_status segment_documents(spectral_context *ctx, const cell_graph *vertices,
                                         const count_request *counts, uint64_t seed,
                                         segmentation **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED segmentation *parts = NULL;
    OWNED spectral_graph *core = NULL;
    OWNED cell_graph *inner = NULL;
    OWNED grouping *found = NULL;
    int32_t *place = NULL;
    spectral_status status = segment_components(ctx, vertices, counts, &parts);
    if (!status)
        status = graph_without_strays(&scratch, vertices->graph, parts->kept, &place, &core);
    if (!status)
        status = cells_of_vertices(ctx, core, KIND_DOCUMENTS, &inner);
    if (!status)
        status = group_documents(ctx, inner, count_request_fewest(counts), seed, &found);
    if (status)
        return status;
    if (place) {
        labels_compose(place, vertices->count, found->cell);
        found->cell = pool_adopt(&found->handle.pool, place);
        found->items = vertices->count;
    }
    return segmentation_create(ctx, vertices, found, false, NULL, out);
}

/* A full graph is reduced to each vertex's heaviest edges before its cells are found. */
static spectral_status keep_heaviest_edges(spectral_context *ctx, const spectral_graph *graph,
                                           cell_graph **out)
{
    OWNED spectral_graph *sparse = NULL;
    OWNED spectral_graph *normalized = NULL;
    spectral_options options = options_derive(NULL);
    option_force(&options, SPECTRAL_OPT_NEIGHBORS, ADAPTIVE_NEIGHBORS);
    graph_kind kind = KIND_MESH;
    mute_begin(ctx);
    spectral_status status = graph_select_edges(ctx, graph, SPECTRAL_GRAPH_KNN, &options, &sparse);
    mute_end(ctx);
    if (!status)
        status = graph_find_kind(ctx, sparse, &kind);
    if (!status)
        status = graph_normalize_weights(ctx, sparse, &normalized);
    return status ? status : cells_of_vertices(ctx, normalized, kind, out);
}

spectral_status segment_groups(spectral_context *ctx, const cell_graph *vertices,
                               const count_request *counts, uint64_t seed, segmentation **out)
{
    stage_begin(ctx, "cells");
    if (vertices->traits.kind == KIND_DOCUMENTS)
        return segment_documents(ctx, vertices, counts, seed, out);
    OWNED cell_graph *finest = vertices->links.start ? handle_retain(vertices) : NULL;
    OWNED grouping *found = NULL;
    spectral_status status =
        finest ? SPECTRAL_OK : keep_heaviest_edges(ctx, vertices->graph, &finest);
    if (!status)
        status = (is_well_mixed(&finest->traits) ? group_network : group_mesh)(
            ctx, finest, count_request_fewest(counts), seed, &found);
    stage_begin(ctx, "tree");
    return status ? status : segmentation_create(ctx, finest, found, false, counts, out);
}
