/* Reading groups of graphs, whether each graph is a handle or a part of one shared graph. */
#ifndef SPECTRUM_GRAPH_GROUPS_H
#define SPECTRUM_GRAPH_GROUPS_H

#include "spectrum/groups.h"

/* One group's graph. The arrays begin at its first vertex, but the entries' columns and the
 * components are numbered as in the shared graph. */
typedef struct graph_view {
    int64_t n;
    int32_t first;     /* subtract this from a column */
    sparse_rows edges; /* `start` is NULL unless the graph is in the sparse form */
    const double *degree;
    const int32_t *component;
} graph_view;

static inline graph_view view_graph(const spectral_groups *groups, int64_t group)
{
    const spectral_graph *graph = groups->graphs[group];
    const int32_t first = groups->first_vertex ? (int32_t)groups->first_vertex[group] : 0;
    graph_view view = {groups->members.items[group].count, first, graph->edges,
                       graph->degree + first, graph->component + first};
    view.edges.rows = view.n;
    if (view.edges.start)
        view.edges.start += first;
    return view;
}

/* Twice the edges of a view in the sparse form. */
static inline int64_t view_entries(const graph_view *view)
{
    return view->edges.start[view->n] - view->edges.start[0];
}

/* A group's graph as a handle of its own. */
spectral_status group_graph(spectral_context *ctx, const spectral_groups *groups, int64_t group,
                            spectral_graph **out);

/* Refuses groups of texts or points. `action` completes "only graphs can be". */
spectral_status check_are_graphs(spectral_context *ctx, const spectral_groups *groups,
                                 const char *action);

#endif
