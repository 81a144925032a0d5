/* Choosing how to search. */
#include "neighbors/inverted.h"
#include "neighbors/searches.h"

/* The quantized search seldom reaches more. */
static const double MOST_QUANTIZED_RECALL = 0.7;

static spectral_status search_dense(collector *into, const neighbor_request *request,
                                    const spectral_options *options, metric_space *space)
{
    spectral_context *ctx = space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    double points = (double)space->points.matrix->rows;
    double queries = (double)into->lists->rows;
    double tiles = points * screen_nanos(space->columns) + 80 * (double)MAX(request->count, 5);
    bool for_clustering = request->for_clustering && suits_quantized(into) &&
                          !option_is_set(options, SPECTRAL_OPT_SEARCH) &&
                          !option_is_set(options, SPECTRAL_OPT_RECALL);
    double approximate = for_clustering ? quantized_nanos(into) : cells_nanos(into);
    leeway allowed = read_leeway(into, options, tiles, approximate);
    allowed.for_clustering = for_clustering;
    bool quantize = for_clustering
                        ? allowed.recall < 1
                        : allowed.recall <= MOST_QUANTIZED_RECALL && suits_quantized(into);
    double rival = allowed.recall < 1 ? 2 * approximate : tiles;
    bool renumber = request->may_renumber && space->same_rows;
    bool done = false;
    spectral_status status = SPECTRAL_OK;

    /* Where the tree may well lose, building it must be cheap beside its rival. */
    double build = (80 + 8 * (double)space->columns) * points / queries;
    if (!allowed.forced && space->columns <= TREE_MOST_COLUMNS &&
        space->metric != SPECTRAL_METRIC_DOT && !space->points.has_zero_row &&
        !space->queries.has_zero_row && build * (space->columns > 4 ? 6 : 1) < rival) {
        note_text(ctx, "neighbor_search", "k-d tree");
        status = search_tree(into, renumber, rival, &done);
        if (status || done)
            return status;
    }
    status = metric_space_center(space, allowed.seed, &scratch);
    if (!status && quantize)
        status = search_quantized(into, renumber, &allowed, &done);
    if (!status && !done)
        status = search_groups(into, request, options, neighbors_search, allowed.seed, &done);
    if (!status && allowed.recall < 1 && !done)
        status = search_cells(into, renumber, &allowed, &done);
    if (status || done)
        return status;
    note_text(ctx, "neighbor_search", "all pairs");
    return search_tiles(into);
}

static spectral_status search_sparse(collector *into, const spectral_options *options)
{
    spectral_context *ctx = into->space->ctx;
    OWNED handle *owner = handle_create(ctx, sizeof *owner);
    if (!owner)
        return SPECTRAL_ERR_MEMORY;
    inverted_index index;
    spectral_status status = inverted_index_build(owner, into, &index);
    if (status)
        return status;
    leeway allowed =
        read_leeway(into, options, postings_nanos(&index), heaviest_nanos(&index, into));
    bool done = false;
    if (allowed.recall < 1 && ((status = search_heaviest(&index, into, &allowed, &done)) || done))
        return status;
    note_text(ctx, "neighbor_search", "inverted index");
    return search_postings(&index, into);
}

/* Sparse points that would take at most a few times the room are searched as dense ones. */
static bool suits_index(const spectral_matrix *points)
{
    return points->start && (double)points->columns > 4 + 6 * mean_row_length(points);
}

static spectral_status as_dense(spectral_context *ctx, const spectral_matrix *matrix,
                                spectral_matrix **out)
{
    if (!matrix || !matrix->start) {
        *out = handle_retain(matrix);
        return SPECTRAL_OK;
    }
    spectral_status status = matrix_allocate(ctx, matrix->rows, matrix->columns, matrix->type, out);
    if (status)
        return status;
    (*out)->largest = matrix->largest;
    return spectral_matrix_read(ctx, matrix, matrix->type, (*out)->values);
}

static spectral_status fill_lists(spectral_context *ctx, neighbor_request request,
                                  const spectral_options *options, spectral_neighbors *lists)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    OWNED spectral_matrix *queries = NULL;
    spectral_status status;
    if (!suits_index(request.points)) {
        status = as_dense(ctx, request.points, &points);
        if (!status)
            status = as_dense(ctx, request.queries, &queries);
        if (status)
            return status;
        request.points = points;
        request.queries = queries;
    }
    metric_space space;
    if ((status = metric_space_open(ctx, &request, &scratch, &space)))
        return status;
    collector into = {.space = &space, .lists = lists};
    if (request.count == 0) {
        into.reach = key_of_radius(&space, request.radius);
        into.found = pool_zeros(&scratch, lists->rows, sizeof *into.found);
        if (!into.found)
            return SPECTRAL_ERR_MEMORY;
    }
    return request.points->start ? search_sparse(&into, options)
                                 : search_dense(&into, &request, options, &space);
}

spectral_status neighbors_search(spectral_context *ctx, const neighbor_request *request,
                                 const spectral_options *options, spectral_neighbors **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t rows = (request->queries ? request->queries : request->points)->rows;
    int64_t candidates = MAX(request->points->rows - !request->queries, 0);
    OWNED spectral_neighbors *lists = NULL;
    spectral_status status = lists_allocate(ctx, rows, MIN(request->count, candidates), &lists);
    if (status)
        return status;
    lists->metric = request->metric;
    lists->one_way = request->one_way;
    lists->of_queries = request->queries != NULL;
    bool reachable =
        request->count > 0 || request->radius >= 0 || request->metric == SPECTRAL_METRIC_DOT;
    if (rows > 0 && candidates > 0 && reachable &&
        (status = fill_lists(ctx, *request, options, lists)))
        return status;
    *out = handle_retain(lists);
    return SPECTRAL_OK;
}
