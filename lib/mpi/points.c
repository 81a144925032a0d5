/* Rows go to the rank that owns their region of space, and their labels come back. Equal rows meet
 * there, so each rank can merge them by itself. */
#include "cluster/features.h"
#include "metrics/geometry.h"
#include "mpi/regions.h"
#include "mpi/subjects.h"

/* Equal rows become one. `group`, in `owner`, is each row's, or NULL if all differ. */
static spectral_status merge_copies(pool *owner, const spectral_matrix *points, int32_t **group,
                                    spectral_matrix **out)
{
    spectral_context *ctx = owner->ctx;
    duplicate_rows copies = {0};
    spectral_status status =
        points->rows > 0 ? find_duplicate_rows(ctx, points, owner, &copies) : SPECTRAL_OK;
    *group = copies.group;
    if (status || !copies.group)
        return status ? status : matrix_alias(ctx, points, out);
    if (!(status =
              matrix_select_rows(ctx, points, copies.first, copies.distinct, points->type, out)))
        (*out)->weights = pool_adopt(&(*out)->handle.pool, copies.weight);
    return status;
}

/* Merges equal rows. Afterwards all ranks have weights, or none. */
static spectral_status merge_rows(pool *owner, team *all, const spectral_matrix *points,
                                  int32_t **group, halo *rows, spectral_matrix **out)
{
    spectral_status status = merge_copies(owner, points, group, out);
    if (status || (status = halo_open(owner, all, (*out)->rows, rows)))
        return status;
    return match_weights(all, *out);
}

typedef struct placing {
    const regions *space;
    const spectral_matrix *points;
    int32_t *destination;
} placing;

static void place_range(void *job, int64_t begin, int64_t end, int worker)
{
    const placing *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        work->destination[row] = region_of(work->space, work->points, row);
}

static spectral_status move_rows(pool *owner, team *all, const regions *space,
                                 const spectral_matrix *points, route *way, spectral_matrix **out)
{
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    placing work = {space, points, pool_array(&scratch, points->rows, sizeof(int32_t))};
    spectral_status status = work.destination
                                 ? parallel_for(ctx, points->rows, 20, place_range, &work)
                                 : SPECTRAL_ERR_MEMORY;
    if (status || (status = route_open(owner, all, work.destination, points->rows, way)) ||
        (status = matrix_shell(ctx, way->received, points->columns, points->type, out)))
        return status;
    spectral_matrix *moved = *out;
    int64_t size = type_size(points->type);
    moved->values = route_send(&moved->handle.pool, way, points->values, NULL,
                               points->stride * size, points->columns * size);
    if (!moved->values ||
        (points->weights && !(moved->weights = route_send(&moved->handle.pool, way, points->weights,
                                                          NULL, sizeof(double), sizeof(double)))))
        return SPECTRAL_ERR_MEMORY;
    status = matrix_inspect(ctx, moved, false);
    return status ? status : team_reduce(all, MPI_MAX, &moved->largest, 1);
}

/* The subject of distinct rows that lie in this rank's region. Its points are in the vertices'
 * order, and `vertex` is each given row's. */
static spectral_status subject_of_region(const halo *rows, const regions *space,
                                         const spectral_matrix *points, int64_t k,
                                         const spectral_options *options, subject **out)
{
    spectral_context *ctx = rows->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_neighbors *lists = NULL;
    OWNED spectral_matrix *ordered = NULL;
    OWNED spectral_graph *graph = NULL;
    int32_t *order = NULL;
    int64_t total = rows->shard.total;
    int64_t count = choose_neighbors(ctx, total, points->columns, k, options);
    stage_begin(ctx, "neighbors");
    spectral_status status =
        search_ranks(&scratch, rows, space, points, MIN(count, total - 1), options, &order, &lists);
    if (status ||
        (status = matrix_select_rows(ctx, points, order, points->rows, points->type, &ordered)) ||
        (status = shard_of_lists(rows, ordered, lists, k, &graph)) ||
        (status = subject_of_graph(ctx, graph, SUBJECT_NEIGHBORS, out)))
        return status;
    subject *made = *out;
    made->points = handle_hold(&made->handle, ordered);
    made->metric = SPECTRAL_METRIC_EUCLIDEAN;
    if (!(made->vertex = pool_array(&made->handle.pool, points->rows, sizeof *made->vertex)))
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < points->rows; vertex++)
        made->vertex[order ? order[vertex] : vertex] = vertex;
    return SPECTRAL_OK;
}

/* If the graph has fallen into clumps of near-duplicates, this gives the points with each clump
 * moved onto its first one, so that they merge as equal rows do. If not, it leaves `out`. */
static spectral_status collapse_clumps(const subject *of, const count_request *counts,
                                       spectral_matrix **out)
{
    const spectral_graph *graph = of->graph;
    const halo *ranges = halo_of(graph);
    spectral_context *ctx = ranges->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    bool *is_clump = NULL;
    spectral_status status = find_clump_parts(&scratch, graph, counts, &is_clump);
    if (status || !is_clump)
        return status;
    int32_t *source = pool_array(&scratch, graph->n, sizeof *source);
    if (!source)
        return SPECTRAL_ERR_MEMORY;
    if ((status = shard_roots(graph, 0, source)))
        return status;
    for (int32_t vertex = 0; vertex < graph->n; vertex++)
        if (!is_clump[graph->component[vertex]])
            source[vertex] = halo_number(ranges, vertex);
    route way;
    int32_t *asked = NULL;
    const spectral_matrix *points = of->points;
    if ((status = route_to_owners(&scratch, ranges->all, ranges->starts, source, graph->n, &way,
                                  &asked)) ||
        (status = matrix_select_rows(ctx, points, NULL, points->rows, points->type, out)) ||
        (status = route_answer(&way, points->values, asked,
                               points->columns * type_size(points->type), (*out)->values)))
        return status;
    return matrix_inspect(ctx, *out, false);
}

typedef struct stripes {
    bool may_blur;
    const int32_t *of_row; /* as a subject's `stripe` */
} stripes;

/* Gives the stripes of `rows` rows to the `count` that `place` makes of them; NULL keeps the rows.
 */
static spectral_status renumber_stripes(pool *owner, const int32_t *place, int64_t rows,
                                        int64_t count, stripes *known)
{
    if (!known->of_row || !place)
        return SPECTRAL_OK;
    int32_t *placed = pool_array(owner, count, sizeof *placed);
    for (int64_t row = 0; placed && row < rows; row++)
        placed[place[row]] = known->of_row[row];
    known->of_row = placed;
    return placed ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status cluster_moved(const halo *rows, const spectral_matrix *points, stripes known,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out);

/* Points that had to be mended may belong to other regions, so they start again. */
static spectral_status cluster_region(const halo *rows, const regions *space,
                                      const spectral_matrix *points, stripes known,
                                      const count_request *counts, const spectral_options *options,
                                      spectral_clustering **out)
{
    spectral_context *ctx = rows->all->ctx;
    OWNED subject *of = NULL;
    OWNED spectral_matrix *mended = NULL;
    OWNED spectral_clustering *inner = NULL;
    spectral_status status = subject_of_region(rows, space, points, counts->k, options, &of);
    if (status || (known.may_blur && (status = blur_stripes(ctx, of, counts->k, &mended))) ||
        (status = renumber_stripes(&of->handle.pool, of->vertex, of->rows, of->rows, &known)))
        return status;
    if (mended && of->graph->component_count == counts->k)
        known.of_row = of->graph->component;
    if (!mended && (status = collapse_clumps(of, counts, &mended)))
        return status;
    if (!mended) {
        of->stripe = (int32_t *)known.of_row;
        return cluster_subject(ctx, of, counts, options, out);
    }
    status = cluster_moved(rows, mended, (stripes){false, known.of_row}, counts, options, &inner);
    return status ? status : clustering_spread(ctx, inner, of->vertex, of->rows, out);
}

static spectral_status cluster_moved(const halo *rows, const spectral_matrix *points, stripes known,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out)
{
    team *all = rows->all;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *leaving = NULL;
    OWNED spectral_matrix *arrived = NULL;
    OWNED spectral_matrix *distinct = NULL;
    OWNED spectral_clustering *inner = NULL;
    OWNED spectral_clustering *returned = NULL;
    int32_t *leaves_as = NULL;
    int32_t *arrives_as = NULL;
    halo leavers;
    halo region;
    regions space;
    route way;
    /* Merging before the move too keeps a much repeated row from filling one rank. */
    stage_begin(ctx, "regions");
    spectral_status status = merge_rows(&scratch, all, points, &leaves_as, &leavers, &leaving);
    if (status ||
        (status = regions_fit(&scratch, &leavers, leaving, option_seed(ctx, options), &space)) ||
        (status = move_rows(&scratch, all, &space, leaving, &way, &arrived)) ||
        (status = merge_rows(&scratch, all, arrived, &arrives_as, &region, &distinct)) ||
        (status = renumber_stripes(&scratch, leaves_as, points->rows, leaving->rows, &known)))
        return status;
    if (known.of_row && !(known.of_row = route_send(&scratch, &way, known.of_row, NULL,
                                                    sizeof(int32_t), sizeof(int32_t))))
        return SPECTRAL_ERR_MEMORY;
    if ((status = renumber_stripes(&scratch, arrives_as, arrived->rows, distinct->rows, &known)))
        return status;
    if (region.shard.total < rows->shard.total)
        note_number(ctx, "distinct_rows", (double)region.shard.total);
    if ((status = cluster_region(&region, &space, distinct, known, counts, options, &inner)) ||
        (status = clustering_return(&way, inner, arrives_as, &returned)))
        return status;
    return clustering_spread(ctx, returned, leaves_as, points->rows, out);
}

spectral_status cluster_point_shares(const halo *rows, const spectral_matrix *points,
                                     const count_request *counts, const spectral_options *options,
                                     spectral_clustering **out)
{
    spectral_context *ctx = rows->all->ctx;
    if (option_int(ctx, options, SPECTRAL_OPT_SIMILARITY) != SPECTRAL_SIMILARITY_COSINE)
        return cluster_moved(rows, points, (stripes){.may_blur = true}, counts, options, out);
    /* The core weighs a cosine by its chord, which is the distance between unit rows. */
    OWNED spectral_matrix *unit = NULL;
    spectral_status status = matrix_unit_rows(ctx, points, NULL, points->rows, points->type, &unit);
    if (status || (status = cluster_moved(rows, unit, (stripes){0}, counts, options, out)))
        return status;
    note_text(ctx, "similarity", "local, with smoothed widths, by cosine");
    return SPECTRAL_OK;
}
