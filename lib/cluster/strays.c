#include "cluster/strays.h"

#include "core/disjoint_sets.h"
#include "graph/rows.h"
#include "metrics/labels.h"

/* A component can be a cluster if it has SURE_SIZE vertices. A smaller one needs a share of the
 * heaviest component's mass: SHARE_FOR_SMALL from LEAST_SIZE vertices on, and SHARE_FOR_TINY below
 * that. */
enum { SURE_SIZE = 8, LEAST_SIZE = 3, USUAL_COUNT = 4 };
static const double SHARE_FOR_SMALL = 0.02;
static const double SHARE_FOR_TINY = 0.5;
/* A component with less than STRAY_SHARE × the heaviest one's mass / k is dropped, provided that
 * the other components can hold enough clusters. */
static const double STRAY_SHARE = 0.35;

typedef struct component {
    double mass;
    double size;
    double clusters;
    double small_clusters;
    bool kept;
} component;

static int64_t find_components(const cell_graph *cells, int32_t *of_cell)
{
    for (int32_t index = 0; index < cells->count; index++)
        of_cell[index] = index;
    for (int32_t index = 0; index < cells->count; index++)
        for (int64_t e = cells->links.start[index]; e < cells->links.start[index + 1]; e++)
            sets_join(of_cell, index, cells->links.column[e]);
    return number_sets(of_cell, cells->count);
}

/* Counts each component's small groups. Among points, those are no likelier to be clusters than a
 * small separate component is. Overwrites `group_mass`. */
static void discount_small_groups(const grouping *found, const int32_t *of_cell, double *group_mass,
                                  component *each)
{
    for (int64_t index = 0; index < found->cells->count; index++) {
        component *own = &each[of_cell[index]];
        double *mass = &group_mass[found->group[index]];
        own->small_clusters += *mass < STRAY_SHARE * own->mass / own->clusters;
        *mass = INFINITY;
    }
}

/* The number of heaviest components that are needed to hold `fewest` clusters. It is 0 unless the
 * lightest of them has over twice the mass of the next. */
static int64_t count_needed(const component *each, const ranked *order, int64_t count,
                            double fewest)
{
    for (int64_t rank = 0; rank < count && each[order[rank].index].size >= LEAST_SIZE; rank++) {
        fewest -= each[order[rank].index].clusters;
        if (fewest <= 0)
            return rank + 1 == count || order[rank + 1].key > order[rank].key / 2 ? rank + 1 : 0;
    }
    return 0;
}

/* Sets each component's `kept`, and returns how many are. `order` has the heaviest first. */
static int64_t choose_components(component *each, const ranked *order, int64_t count,
                                 bool components_only, const count_request *counts)
{
    double heaviest = -order[0].key;
    double k = counts->k != SPECTRAL_AUTO ? (double)counts->k
               : components_only          ? USUAL_COUNT
                                          : INFINITY;
    double fewest = (double)count_request_fewest(counts);
    double possible = 0;
    for (int64_t c = 0; c < count; c++) {
        double share = each[c].size >= SURE_SIZE    ? 0
                       : each[c].size >= LEAST_SIZE ? SHARE_FOR_SMALL
                                                    : SHARE_FOR_TINY;
        each[c].kept = each[c].mass >= share * heaviest;
        possible += each[c].kept ? each[c].clusters - each[c].small_clusters : 0;
    }
    int64_t needed = count_needed(each, order, count, fewest);
    double vertices = 0;
    int64_t kept = 0;
    for (int64_t rank = 0; rank < count; rank++) {
        component *next = &each[order[rank].index];
        bool large = next->mass >= STRAY_SHARE * heaviest / k;
        next->kept =
            (next->kept && (large || possible <= fewest)) || rank < needed || vertices < fewest;
        vertices += next->kept ? next->size : 0;
        kept += next->kept;
    }
    return kept;
}

/* `place` is each cell's number among the `count` that are kept, or -1. */
static spectral_status keep_cells(spectral_context *ctx, const grouping *found,
                                  const int32_t *place, int64_t count, grouping **out)
{
    OWNED cell_graph *cells = NULL;
    OWNED grouping *made = NULL;
    spectral_status status = contract_cells(ctx, found->cells, place, count, &cells);
    if (!status)
        status = grouping_of_cells(ctx, cells, found->cell, found->items, &made);
    if (status)
        return status;
    labels_compose(made->cell, made->items, place);
    for (int64_t index = 0; index < found->cells->count; index++)
        if (place[index] >= 0)
            made->group[place[index]] = found->group[index];
    made->groups = found->groups;
    status = labels_close_gaps(ctx, made->group, count, &made->groups);
    if (!status)
        *out = handle_retain(made);
    return status;
}

spectral_status drop_strays(spectral_context *ctx, const grouping *found, bool components_only,
                            const count_request *counts, grouping **out, int64_t *components)
{
    SCOPED pool scratch = scratch_open(ctx);
    const cell_graph *cells = found->cells;
    int32_t *place = pool_array(&scratch, cells->count, sizeof *place);
    if (!place)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = find_components(cells, place);
    component *each = pool_zeros(&scratch, count, sizeof *each);
    ranked *order = pool_array(&scratch, count, sizeof *order);
    double *group_mass = pool_zeros(&scratch, found->groups, sizeof *group_mass);
    if (!each || !order || !group_mass)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t index = 0; index < cells->count; index++) {
        cell_sums part = cell_at(cells, index);
        component *own = &each[place[index]];
        own->mass += part.mass;
        own->size += part.size;
        own->clusters += components_only ? part.size : group_mass[found->group[index]] == 0;
        group_mass[found->group[index]] += part.mass;
        order[place[index]] = (ranked){-own->mass, place[index]};
    }
    if (!components_only && cells->sample)
        discount_small_groups(found, place, group_mass, each);
    spectral_status status = parallel_sort_ranked(ctx, order, count);
    if (status)
        return status;
    *components = choose_components(each, order, count, components_only, counts);
    if (*components == count) {
        *out = handle_retain(found);
        return SPECTRAL_OK;
    }
    int32_t kept = 0;
    for (int64_t index = 0; index < cells->count; index++)
        place[index] = each[place[index]].kept ? kept++ : -1;
    return keep_cells(ctx, found, place, kept, out);
}

spectral_status graph_without_strays(pool *owner, const spectral_graph *graph, const grouping *kept,
                                     int32_t **place, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    *place = NULL;
    double size = 0;
    for (int64_t index = 0; index < kept->cells->count; index++)
        size += cell_at(kept->cells, index).size;
    if (size == (double)graph->n) {
        *out = handle_retain(graph);
        return SPECTRAL_OK;
    }
    int32_t *members = pool_array(&scratch, graph->n, sizeof *members);
    *place = pool_array(owner, graph->n, sizeof **place);
    if (!members || !*place)
        return SPECTRAL_ERR_MEMORY;
    int32_t count = 0;
    for (int32_t vertex = 0; vertex < graph->n; vertex++) {
        members[count] = vertex;
        (*place)[vertex] = kept->cell[vertex] >= 0 ? count++ : -1;
    }
    return graph_subgraph(owner->ctx, graph, members, count, out);
}
