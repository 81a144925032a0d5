/* Connected components across ranks, by hooking and pointer jumping (Shiloach and Vishkin). Each
 * rank first joins its own vertices into sets. Each set points to the least vertex that it knows to
 * be in its component. In a round, a set reads its neighbours' pointers, hooks its own target under
 * the least, and follows one pointer. So a long chain takes few rounds, however it is
 * distributed. */
#include "mpi/components.h"

#include "core/disjoint_sets.h"
#include "graph/rows.h"

typedef struct hooking {
    const spectral_graph *graph;
    const halo *map;
    int32_t *set; /* each owned vertex's */
    int64_t sets;
    int32_t *least;   /* what each set points to */
    int32_t *seen;    /* the least that it or a neighbour points to */
    int32_t *pointer; /* each vertex's, the ghosts' too */
} hooking;

static void join_own(void *job, int64_t begin, int64_t end, int worker)
{
    const hooking *work = job;
    (void)worker;
    for (int64_t vertex = begin; vertex < end; vertex++) {
        graph_row row = sparse_row(&work->graph->edges, vertex);
        for (int64_t e = 0; e < row.count && row.column[e] < vertex; e++)
            sets_join(work->set, (int32_t)vertex, row.column[e]);
    }
}

static void lower(int32_t *value, int32_t bound)
{
    *value = MIN(*value, bound);
}

static spectral_status read_neighbor_pointers(const hooking *work)
{
    const spectral_graph *graph = work->graph;
    for (int64_t vertex = 0; vertex < graph->n; vertex++)
        work->pointer[vertex] = work->least[work->set[vertex]];
    memcpy(work->seen, work->least, (size_t)work->sets * sizeof *work->seen);
    spectral_status status = halo_update(work->map, work->pointer, sizeof *work->pointer);
    for (int64_t vertex = 0; !status && vertex < graph->n; vertex++) {
        graph_row row = sparse_row(&graph->edges, vertex);
        for (int64_t e = row.count - 1; e >= 0 && row.column[e] >= graph->n; e--)
            lower(&work->seen[work->set[vertex]], work->pointer[row.column[e]]);
    }
    return status;
}

static spectral_status hook_and_follow(const hooking *work)
{
    const halo *ranges = work->map;
    SCOPED pool scratch = scratch_open(ranges->all->ctx);
    int64_t n = ranges->own;
    halo above;
    int32_t *target = pool_copy(&scratch, work->least, work->sets, sizeof *target);
    spectral_status status = target ? halo_add_ghosts(&scratch, ranges, target, work->sets, &above)
                                    : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    int32_t *offer = pool_array(&scratch, n + above.ghosts, sizeof *offer);
    if (!offer)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; vertex < n + above.ghosts; vertex++)
        offer[vertex] = INT32_MAX;
    for (int64_t set = 0; set < work->sets; set++)
        lower(&offer[target[set]], work->seen[set]);
    const int32_t *offered =
        route_send(&scratch, &above.way, offer + n, NULL, sizeof *offer, sizeof *offer);
    if (!offered)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < above.way.received; i++)
        lower(&offer[above.wanted[i]], offered[i]);
    for (int64_t vertex = 0; vertex < n; vertex++)
        lower(&work->seen[work->set[vertex]], offer[vertex]);

    for (int64_t vertex = 0; vertex < n; vertex++)
        offer[vertex] = work->seen[work->set[vertex]];
    status = halo_update(&above, offer, sizeof *offer);
    for (int64_t set = 0; !status && set < work->sets; set++)
        work->least[set] = MIN(work->seen[set], offer[target[set]]);
    return status;
}

/* For each owned vertex, the least number in its component. */
static spectral_status find_roots(const halo *map, const spectral_graph *graph, int32_t *root)
{
    spectral_context *ctx = map->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    hooking work = {.graph = graph, .map = map, .set = root};
    for (int32_t vertex = 0; vertex < graph->n; vertex++)
        root[vertex] = vertex;
    spectral_status status = parallel_for(ctx, graph->n, graph->row_nanos, join_own, &work);
    if (status)
        return status;
    work.sets = number_sets(work.set, graph->n);
    work.least = pool_array(&scratch, work.sets, sizeof(int32_t));
    work.seen = pool_array(&scratch, work.sets, sizeof(int32_t));
    work.pointer = pool_array(&scratch, graph->n + map->ghosts, sizeof(int32_t));
    if (!work.least || !work.seen || !work.pointer)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = graph->n - 1; vertex >= 0; vertex--)
        work.least[work.set[vertex]] = halo_global_index(map, vertex);

    for (double changed = 1; !status && changed > 0;) {
        status = read_neighbor_pointers(&work);
        if (status)
            return status;
        changed = memcmp(work.seen, work.least, (size_t)work.sets * sizeof(int32_t)) != 0;
        status = team_allreduce(map->all, MPI_SUM, &changed, 1);
        if (!status && changed > 0)
            status = hook_and_follow(&work);
    }
    memcpy(root, work.pointer, (size_t)graph->n * sizeof *root);
    return status;
}

spectral_status find_components_across(const halo *map, const spectral_graph *own,
                                       int32_t *component, int64_t *count)
{
    SCOPED pool scratch = scratch_open(map->all->ctx);
    int32_t *number = pool_array(&scratch, own->n, sizeof *number);
    spectral_status status = number ? find_roots(map, own, component) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    int64_t roots = 0;
    for (int64_t vertex = 0; vertex < own->n; vertex++)
        roots += component[vertex] == map->first + vertex;
    int64_t next = 0;
    status = team_offset(map->all, roots, &next, count);
    for (int64_t vertex = 0; vertex < own->n; vertex++)
        number[vertex] = component[vertex] == map->first + vertex ? (int32_t)next++ : -1;
    if (!status)
        status = halo_compose(map, component, own->n, number);
    return status ? status : halo_update(map, component, sizeof *component);
}
