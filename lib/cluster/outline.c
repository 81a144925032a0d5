#include "cluster/outline.h"

#include "graph/sparsify.h"
#include "metrics/labels.h"

spectral_status outline_create(spectral_context *ctx, const cell_graph *finest,
                               const grouping *found, bool whole, const count_request *counts,
                               outline **out)
{
    OWNED grouping *kept = counts ? NULL : handle_retain(found);
    OWNED merge_tree *tree = NULL;
    int64_t components = found->cells->count;
    spectral_status status =
        counts ? drop_strays(ctx, found, whole, counts, &kept, &components) : SPECTRAL_OK;
    if (!status)
        status = merge_tree_build(ctx, kept->cells, kept->group, kept->groups, &tree);
    if (status)
        return status;
    outline *made = handle_create(ctx, sizeof *made);
    if (!made)
        return SPECTRAL_ERR_MEMORY;
    made->finest = handle_hold(&made->handle, finest);
    made->kept = handle_hold(&made->handle, kept);
    made->tree = handle_hold(&made->handle, tree);
    made->components = components;
    made->whole = whole;
    *out = made;
    return SPECTRAL_OK;
}

spectral_status outline_components(spectral_context *ctx, const cell_graph *vertices,
                                   const count_request *counts, outline **out)
{
    OWNED cell_graph *components = NULL;
    OWNED grouping *found = NULL;
    spectral_status status = contract_components(ctx, vertices, &components);
    if (!status)
        status =
            grouping_of_cells(ctx, components, vertices->graph->component, vertices->count, &found);
    return status ? status : outline_create(ctx, vertices, found, true, counts, out);
}

/* Eigenvectors find the cells of documents, so the strays go first. */
static spectral_status outline_documents(spectral_context *ctx, const cell_graph *vertices,
                                         const count_request *counts, uint64_t seed, outline **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED outline *parts = NULL;
    OWNED spectral_graph *core = NULL;
    OWNED cell_graph *inner = NULL;
    OWNED grouping *found = NULL;
    int32_t *place = NULL;
    spectral_status status = outline_components(ctx, vertices, counts, &parts);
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
    return outline_create(ctx, vertices, found, false, NULL, out);
}

/* A graph of all pairs has its groups found among each vertex's heaviest edges. */
static spectral_status keep_heaviest_edges(spectral_context *ctx, const spectral_graph *graph,
                                           cell_graph **out)
{
    OWNED spectral_graph *sparse = NULL;
    OWNED spectral_graph *levelled = NULL;
    spectral_options options = options_derive(NULL);
    option_force(&options, SPECTRAL_OPT_NEIGHBORS, ADAPTIVE_NEIGHBORS);
    graph_kind kind = KIND_MESH;
    mute_begin(ctx);
    spectral_status status = graph_refine(ctx, graph, SPECTRAL_GRAPH_KNN, &options, &sparse);
    mute_end(ctx);
    if (!status)
        status = graph_find_kind(ctx, sparse, &kind);
    if (!status)
        status = graph_level_weights(ctx, sparse, &levelled);
    return status ? status : cells_of_vertices(ctx, levelled, kind, out);
}

spectral_status outline_groups(spectral_context *ctx, const cell_graph *vertices,
                               const count_request *counts, uint64_t seed, outline **out)
{
    stage_begin(ctx, "cells");
    if (vertices->traits.kind == KIND_DOCUMENTS)
        return outline_documents(ctx, vertices, counts, seed, out);
    OWNED cell_graph *finest = vertices->links.start ? handle_retain(vertices) : NULL;
    OWNED grouping *found = NULL;
    spectral_status status =
        finest ? SPECTRAL_OK : keep_heaviest_edges(ctx, vertices->graph, &finest);
    if (!status)
        status = (is_well_mixed(&finest->traits) ? group_network : group_mesh)(
            ctx, finest, count_request_fewest(counts), seed, &found);
    stage_begin(ctx, "tree");
    return status ? status : outline_create(ctx, finest, found, false, counts, out);
}
