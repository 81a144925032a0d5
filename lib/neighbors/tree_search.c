/* Exact search in a k-d tree. The queries form a tree too, whose leaves supply packets of queries
 * that lie close together and so visit the same nodes. */
#include "neighbors/searches.h"

typedef struct tree_search {
    const tree_kernels *kernels;
    collector *into;
    kd_tree points;
    kd_tree queries;
    const tree_node **leaves; /* of the queries */
    int64_t leaf_count;
    int64_t packet_size;
    bool renumber;
    double query_nanos;
    double *squares; /* for each worker */
    uint64_t *tags;  /* for each worker */
} tree_search;

static packet packet_at(const tree_search *search, int64_t place, int64_t count)
{
    return (packet){search->queries.coordinates + place * search->queries.columns, count,
                    search->into->space->same_rows ? place : -1};
}

/* Keys that differ may round to one distance, and then go by row as well. */
static void store_list(const tree_search *search, int64_t place, const double *squares,
                       uint64_t *tags)
{
    const metric_space space = *search->into->space;
    const spectral_neighbors *lists = search->into->lists;
    int64_t count = lists->count;
    int64_t lanes = search->kernels->lanes;
    int64_t start = (search->renumber ? place : search->queries.row[place]) * count;
    double *distance = lists->distance + start;
    for (int64_t j = 0; j < count; j++) {
        distance[j] = distance_of_key(&space, squares[j * lanes]);
        for (int64_t i = j;
             i > 0 && distance[i - 1] == distance[i] && tags[(i - 1) * lanes] > tags[i * lanes];
             i--)
            SWAP(tags[(i - 1) * lanes], tags[i * lanes]);
    }
    for (int64_t j = 0; j < count; j++)
        lists->index[start + j] =
            search->renumber ? tag_place(tags[j * lanes]) : tag_row(tags[j * lanes]);
}

static void nearest_in_leaves(void *job, int64_t begin, int64_t end, int worker)
{
    const tree_search *search = job;
    int64_t count = search->into->lists->count;
    double *squares = search->squares + worker * count * MOST_LANES;
    uint64_t *tags = search->tags + worker * count * MOST_LANES;
    for (int64_t i = begin; i < end; i++) {
        const tree_node *leaf = search->leaves[i];
        for (int64_t place = leaf->begin; place < leaf->end; place += search->packet_size) {
            packet queries = packet_at(search, place, MIN(search->packet_size, leaf->end - place));
            search->kernels->nearest(&search->points, &queries, count, squares, tags);
            for (int64_t lane = 0; lane < queries.count; lane++)
                store_list(search, place + lane, squares + lane, tags + lane);
        }
    }
}

typedef struct pair_count {
    const tree_search *search;
    int64_t found;
} pair_count;

static void take_pair(void *job, int64_t query_place, int32_t place, double square)
{
    pair_count *pairs = job;
    const tree_search *search = pairs->search;
    int32_t query = search->queries.row[query_place];
    if (!is_candidate(search->into, query, search->points.row[place]))
        return;
    list_insert(search->into, query, square, search->points.row[place]);
    pairs->found++;
}

static void within_in_leaves(void *job, int64_t begin, int64_t end, int worker)
{
    const tree_search *search = job;
    pair_count pairs = {search, 0};
    (void)worker;
    for (int64_t i = begin; i < end && !out_of_room(search->into); i++) {
        const tree_node *leaf = search->leaves[i];
        for (int64_t place = leaf->begin; place < leaf->end; place += search->packet_size) {
            packet queries = packet_at(search, place, MIN(search->packet_size, leaf->end - place));
            search->kernels->within(&search->points, &queries, search->into->reach, place,
                                    take_pair, &pairs);
        }
    }
    report_found(search->into, pairs.found);
}

/* The work by radius is not known beforehand, so ranges are kept short. */
static spectral_status pass_by_radius(void *searcher, collector *into)
{
    const tree_search *search = searcher;
    return parallel_ranges(into->space->ctx, search->leaf_count, 4, TREE_LEAF * search->query_nanos,
                           within_in_leaves, searcher);
}

static void list_leaves(tree_search *search, int32_t node)
{
    const tree_node *at = &search->queries.node[node];
    if (!at->children) {
        search->leaves[search->leaf_count++] = at;
        return;
    }
    list_leaves(search, at->children);
    list_leaves(search, at->children + 1);
}

/* A search by radius is priced as one for the nearest. Trials run one query at a time, which
 * takes the same steps on every vector path. */
static spectral_status price_queries(tree_search *search, int64_t count)
{
    int64_t columns = search->points.columns;
    int64_t trials = columns > 3 ? CLAMP(search->queries.count / 256, 1, 32) : 0;
    double measured = 0;
    for (int64_t trial = 0; trial < trials; trial++) {
        packet query = packet_at(search, (2 * trial + 1) * search->queries.count / (2 * trials), 1);
        measured += (double)search->kernels->nearest(&search->points, &query, count,
                                                     search->squares, search->tags);
        spectral_status status = checkpoint(search->into->space->ctx);
        if (status)
            return status;
    }
    /* A full packet takes about three times the steps of one query. */
    double sharing = search->packet_size > 1 ? 3.0 / MOST_LANES : 1;
    search->query_nanos = (double)count * (12 + 0.3 * (double)count) +
                          measured / (double)MAX(trials, 1) * sharing * (2 + 0.5 * (double)columns);
    return SPECTRAL_OK;
}

spectral_status search_tree(collector *into, bool may_renumber, double rival_nanos, bool *done)
{
    const metric_space *space = into->space;
    spectral_context *ctx = space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    tree_search search = {tree_kernels_for(ctx), into, .renumber = may_renumber && !into->found};
    spectral_status status = tree_build(ctx, &space->points, &scratch, &search.points);
    search.queries = search.points;
    if (!status && !space->same_rows)
        status = tree_build(ctx, &space->queries, &scratch, &search.queries);
    if (status)
        return status;

    /* Queries far sparser than the points share no nodes. */
    bool scattered = search.queries.count * TREE_LEAF < search.points.count;
    search.packet_size = scattered ? 1 : search.kernels->lanes;
    int64_t count = into->found ? 10 : into->lists->count;
    int64_t held = parallel_workers(ctx) * count * MOST_LANES;
    search.squares = pool_array(&scratch, held, sizeof *search.squares);
    search.tags = pool_array(&scratch, held, sizeof *search.tags);
    search.leaves = pool_array(&scratch, (search.queries.nodes + 1) / 2, sizeof(tree_node *));
    if (!search.squares || !search.tags || !search.leaves)
        return SPECTRAL_ERR_MEMORY;
    status = price_queries(&search, count);
    if (status || search.query_nanos > rival_nanos)
        return status;

    *done = true;
    list_leaves(&search, 0);
    if (into->found)
        return collect(into, pass_by_radius, &search);
    if (search.renumber)
        into->lists->order = pool_adopt(&into->lists->handle.pool, search.points.row);
    return parallel_for(ctx, search.leaf_count, TREE_LEAF * search.query_nanos, nearest_in_leaves,
                        &search);
}
