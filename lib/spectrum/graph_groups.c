#include "spectrum/graph_groups.h"

spectral_status check_are_graphs(spectral_context *ctx, const spectral_groups *groups,
                                 const char *action)
{
    if (groups->graphs)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_ARGUMENT, "only graphs can be %s, but the groups hold %s", action,
                member_noun(groups, 0));
}

/* The graph among `count` vertices of a view: those listed, or its first if `vertices` is NULL.
 * `place` has each vertex's new number, and `membership` its group, so that only the edges within
 * a group stay; both are NULL if `vertices` is. */
static spectral_status copy_edges(spectral_context *ctx, const graph_view *view, int64_t count,
                                  const int32_t *vertices, const int32_t *place,
                                  const int32_t *membership, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    const sparse_rows *edges = &view->edges;
    int32_t *ends = pool_array(&scratch, view_entries(view), sizeof *ends);
    double *weights = pool_array(&scratch, view_entries(view) / 2, sizeof *weights);
    spectral_status status = ends && weights ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    int64_t kept = 0;
    for (int32_t i = 0; i < count && !status; i++) {
        const int32_t vertex = vertices ? vertices[i] : i;
        for (int64_t entry = edges->start[vertex]; entry < edges->start[vertex + 1]; entry++) {
            const int32_t other = edges->column[entry] - view->first;
            if (other >= vertex || (vertices && membership[other] != membership[vertex]))
                continue;
            ends[2 * kept] = i;
            ends[2 * kept + 1] = vertices ? place[other] : other;
            weights[kept++] = sparse_value(edges, entry);
        }
        status = checkpoint_at(ctx, i);
    }
    if (status)
        return status;
    mute_begin(ctx);
    status = spectral_graph_from_edges(ctx, count, kept, SPECTRAL_INT32, ends, ends + 1, 2,
                                       edges->values ? weights : NULL, NULL, out);
    mute_end(ctx);
    return status;
}

spectral_status group_graph(spectral_context *ctx, const spectral_groups *groups, int64_t group,
                            spectral_graph **out)
{
    const graph_view view = view_graph(groups, group);
    if (view.n < groups->graphs[group]->n)
        return copy_edges(ctx, &view, view.n, NULL, NULL, NULL, out);
    *out = handle_retain(groups->graphs[group]);
    return SPECTRAL_OK;
}

/* Makes each member's rows 0, 1, 2, ..., as many as its count says. */
static spectral_status list_vertices(spectral_groups *groups)
{
    sample *members = groups->members.items;
    int64_t largest = 0;
    for (int64_t group = 0; group < groups->members.count; group++)
        largest = MAX(largest, members[group].count);
    int32_t *vertices = pool_array(&groups->handle.pool, largest, sizeof *vertices);
    if (!vertices)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < largest; vertex++)
        vertices[vertex] = vertex;
    for (int32_t group = 0; group < groups->members.count; group++)
        members[group] = (sample){vertices, members[group].count, group};
    return SPECTRAL_OK;
}

spectral_status spectral_groups_from_graphs(spectral_context *ctx, int64_t count,
                                            const spectral_graph *const *graphs,
                                            const spectral_texts *names, spectral_groups **out)
{
    OWNED spectral_groups *groups = NULL;
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graphs);
    if (!status)
        status = groups_open(ctx, SPECTRAL_GROUPS_GRAPHS, count, names, &groups);
    if (status)
        return status;
    groups->graphs = pool_copy(&groups->handle.pool, graphs, count, sizeof(void *));
    if (!groups->graphs)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t group = 0; group < count; group++) {
        const spectral_graph *graph = graphs[group];
        if (!graph || graph->mass)
            return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the graph of the group %s %s",
                        group_name(groups, group).text,
                        graph ? "comes from rows with weights" : "is NULL");
        if (!handle_hold(&groups->handle, graph))
            return SPECTRAL_ERR_MEMORY;
        groups->members.items[group].count = graph->n;
    }
    status = list_vertices(groups);
    if (!status)
        *out = handle_retain(groups);
    return status;
}

typedef struct partition {
    const sparse_rows *edges;
    const int32_t *membership;
} partition;

/* A vertex that is left out, is out of its group's run, or has an edge to another group. While the
 * groups are runs, a sorted row need only be checked at its ends. */
static int64_t find_misplaced_vertex(void *job, int64_t begin, int64_t end, int worker)
{
    const partition *parts = job;
    const int32_t *group = parts->membership;
    const int64_t *start = parts->edges->start;
    const int32_t *column = parts->edges->column;
    (void)worker;
    for (int64_t v = begin; v < end; v++) {
        if (group[v] < (v > 0 ? group[v - 1] : 0))
            return v;
        if (start[v + 1] > start[v] &&
            (group[column[start[v]]] != group[v] || group[column[start[v + 1] - 1]] != group[v]))
            return v;
    }
    return end;
}

/* The sparse graph whose vertices are those of the members, in their order, with no edge between
 * two groups. That is often the given one. */
static spectral_status arrange_in_runs(spectral_context *ctx, const spectral_graph *graph,
                                       const int32_t *membership, sample_list members,
                                       spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t misplaced = graph->n;
    spectral_status status = SPECTRAL_OK;
    if (membership)
        status = parallel_find(ctx, graph->n, 4, find_misplaced_vertex,
                               &(partition){&graph->edges, membership}, &misplaced);
    if (status)
        return status;
    if (misplaced == graph->n) {
        *out = handle_retain(graph);
        return SPECTRAL_OK;
    }
    const sample *last = &members.items[members.count - 1];
    const int32_t *vertices = members.items[0].rows;
    const int64_t count = last->rows + last->count - vertices;
    int32_t *place = pool_array(&scratch, graph->n, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < count; i++)
        place[vertices[i]] = i;
    const graph_view whole = {.n = graph->n, .edges = graph->edges};
    return copy_edges(ctx, &whole, count, vertices, place, membership, out);
}

static spectral_status share_graph(spectral_context *ctx, const spectral_graph *graph,
                                   const int32_t *membership, spectral_groups *groups)
{
    const sample_list members = groups->members;
    OWNED spectral_graph *shared = NULL;
    int64_t *first = pool_array(&groups->handle.pool, members.count, sizeof *first);
    if (!first)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = arrange_in_runs(ctx, graph, membership, members, &shared);
    if (status)
        return status;
    handle_hold(&groups->handle, shared);
    for (int64_t group = 0; group < members.count; group++) {
        groups->graphs[group] = shared;
        first[group] = members.items[group].rows - members.items[0].rows;
    }
    groups->first_vertex = first;
    return SPECTRAL_OK;
}

/* For the forms that list no edges. */
static spectral_status take_subgraphs(spectral_context *ctx, const spectral_graph *graph,
                                      spectral_groups *groups)
{
    for (int64_t group = 0; group < groups->members.count; group++) {
        const sample *member = &groups->members.items[group];
        OWNED spectral_graph *part = NULL;
        spectral_status status = graph_subgraph(ctx, graph, member->rows, member->count, &part);
        if (status)
            return status;
        groups->graphs[group] = handle_hold(&groups->handle, part);
        if (!groups->graphs[group])
            return SPECTRAL_ERR_MEMORY;
    }
    return SPECTRAL_OK;
}

spectral_status spectral_groups_from_vertices(spectral_context *ctx, const spectral_graph *graph,
                                              const int32_t *membership,
                                              const spectral_texts *names, spectral_groups **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graph);
    if (status)
        return status;
    if (graph->mass)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the graph comes from rows with weights");
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_groups *groups = NULL;
    status =
        groups_by_membership(ctx, SPECTRAL_GROUPS_GRAPHS, graph->n, membership, names, &groups);
    if (status)
        return status;
    groups->graphs = pool_array(&groups->handle.pool, groups->members.count, sizeof(void *));
    if (!groups->graphs)
        return SPECTRAL_ERR_MEMORY;
    status = graph->edges.start ? share_graph(ctx, graph, membership, groups)
                                : take_subgraphs(ctx, graph, groups);
    pool_drop(groups->members.items[0].rows);
    if (!status)
        status = list_vertices(groups);
    if (!status)
        *out = handle_retain(groups);
    return status;
}

spectral_status spectral_groups_with_labels(spectral_context *ctx, const spectral_groups *graphs,
                                            const int32_t *labels,
                                            const spectral_texts *class_names,
                                            spectral_groups **out)
{
    OWNED spectral_groups *classes = NULL;
    spectral_status status = CHECK_ARGUMENTS(ctx, out, graphs, labels);
    if (!status)
        status = check_are_graphs(ctx, graphs, "labelled");
    if (status)
        return status;
    status = groups_by_membership(ctx, SPECTRAL_GROUPS_GRAPHS, graphs->members.count, labels,
                                  class_names, &classes);
    if (status == SPECTRAL_ERR_ARGUMENT || status == SPECTRAL_ERR_DATA)
        set_error(ctx, "in the graphs' labels: %s", ctx->error);
    if (status)
        return status;
    spectral_groups *labelled = handle_create(ctx, sizeof *labelled);
    if (!labelled)
        return SPECTRAL_ERR_MEMORY;
    handle_copy_fields(labelled, graphs, sizeof *graphs);
    handle_hold(&labelled->handle, graphs);
    labelled->classes = handle_hold(&labelled->handle, classes);
    *out = labelled;
    return SPECTRAL_OK;
}
