/* The public calls that cluster. */
#include "cluster/methods.h"
#include "mpi/edges.h"
#include "mpi/features.h"
#include "mpi/kmeans.h"
#include "mpi/points.h"
#include "mpi/results.h"
#include "mpi/samples.h"

/* For k-means, an automatic k is chosen on a sample of this many rows. */
enum { COUNTING_ROWS = 20000 };

typedef struct cluster_call {
    const spectral_matrix *points;
    const edge_list *edges;
    int64_t own;
    int64_t k;
    const spectral_options *options;
    spectral_clustering **out;
    spectral_clustering *result;
} cluster_call;

/* An option that is not listed here is refused, so that a new one cannot be silently ignored. */
static bool is_served(spectral_option key, double value, bool of_points)
{
    switch (key) {
    case SPECTRAL_OPT_METHOD:
        return value == SPECTRAL_METHOD_SPECTRAL || (of_points && value == SPECTRAL_METHOD_KMEANS);
    case SPECTRAL_OPT_ASSIGN:
        return value == SPECTRAL_ASSIGN_KMEANS;
    case SPECTRAL_OPT_SOLVER:
        return value == SPECTRAL_SOLVER_LOBPCG;
    case SPECTRAL_OPT_LAPLACIAN:
        return value != SPECTRAL_LAPLACIAN_KAMVAR;
    case SPECTRAL_OPT_SIMILARITY:
        return of_points &&
               (value == SPECTRAL_SIMILARITY_COSINE || value == SPECTRAL_SIMILARITY_ADAPTIVE);
    case SPECTRAL_OPT_KEEP_MODEL:
    case SPECTRAL_OPT_KEEP_TRAINING_ROWS:
        return of_points || value == 0;
    case SPECTRAL_OPT_NEIGHBORS:
        return of_points;
    case SPECTRAL_OPT_SEED:
    case SPECTRAL_OPT_SCALING:
    case SPECTRAL_OPT_SEARCH:
    case SPECTRAL_OPT_RECALL:
    case SPECTRAL_OPT_NEGATIVES:
    case SPECTRAL_OPT_REGULARIZATION:
    case SPECTRAL_OPT_KERNEL:
    case SPECTRAL_OPT_KERNEL_TIME:
    case SPECTRAL_OPT_DAMPING:
    case SPECTRAL_OPT_TOLERANCE:
    case SPECTRAL_OPT_SOLVER_ITERATIONS:
    case SPECTRAL_OPT_ALLOW_UNCONVERGED:
    case SPECTRAL_OPT_VECTORS:
    case SPECTRAL_OPT_UNIT_ROWS:
    case SPECTRAL_OPT_REFINE:
    case SPECTRAL_OPT_RESTARTS:
    case SPECTRAL_OPT_KMEANS_PASSES:
    case SPECTRAL_OPT_MIN_CLUSTERS:
    case SPECTRAL_OPT_MAX_CLUSTERS:
    case SPECTRAL_OPT_EACH_COUNT:
    case SPECTRAL_OPT_KEEP_EMBEDDING:
    case SPECTRAL_OPT_KEEP_HIERARCHY:
    case SPECTRAL_OPT_RESOLUTION:
    case SPECTRAL_OPT_SCORES:
        return true;
    default:
        return spectral_option_type(key) == SPECTRAL_OPTION_FLAG && value == 0;
    }
}

static spectral_status open_call(pool *owner, team *all, const cluster_call *call, halo *rows,
                                 count_request *counts)
{
    spectral_context *ctx = all->ctx;
    const spectral_options *options = call->options;
    spectral_status status = team_match(all, &(double){(double)call->k}, "k");
    if (!status)
        status = team_match_options(all, options);
    if (status)
        return status;
    for (int i = 0; i < option_count; i++)
        if (option_is_set(options, option_rows[i].key) &&
            !is_served(option_rows[i].key, options->value[i].number, !call->edges))
            return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                        "the option \"%s\", as it is set, works on one machine only",
                        option_rows[i].name);
    note_text(
        ctx, "method", "%s",
        spectral_option_choice(SPECTRAL_OPT_METHOD, option_int(ctx, options, SPECTRAL_OPT_METHOD)));
    status = halo_open(owner, all, call->own, rows);
    return status ? status : count_request_read(ctx, call->k, rows->total, options, counts);
}

/* Brings this rank's rows to the form that all ranks share: one type, weights if any rank has them,
 * and the global values of `largest` and `has_gaps`. */
static spectral_status match_points(team *all, const spectral_matrix *points, spectral_matrix **out)
{
    spectral_context *ctx = all->ctx;
    bool any = points && points->rows > 0;
    if (any && points->start)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "sparse points work on one machine only");
    if (any && points->columns == 0)
        return matrix_check_complete(ctx, points);
    double columns = any ? (double)points->columns : NAN;
    double most[] = {any ? working_type(points->type) : 0, any ? points->largest : 0,
                     any && points->has_gaps};
    spectral_status status = team_match(all, &columns, "their number of columns");
    if (!status)
        status = team_allreduce(all, MPI_MAX, most, COUNT_OF(most));
    if (status)
        return status;
    spectral_type type = (spectral_type)most[0];
    status = !any ? matrix_allocate(ctx, 0, (int64_t)columns, type, out)
             : points->type == type
                 ? matrix_alias(ctx, points, out)
                 : matrix_select_rows(ctx, points, NULL, points->rows, type, out);
    if (status)
        return status;
    (*out)->largest = most[1];
    (*out)->has_gaps = most[2] > 0;
    return match_weights(all, *out);
}

/* Sets the request's count. `out` has the evidence for it. */
static spectral_status count_on_sample(const halo *rows, const spectral_matrix *points,
                                       const spectral_options *options, count_request *counts,
                                       spectral_clustering **out)
{
    spectral_context *ctx = rows->all->ctx;
    OWNED spectral_matrix *sample = NULL;
    int64_t wanted = MAX(COUNTING_ROWS, 3 * MAX(counts->least, counts->most));
    spectral_status status =
        allgather_sample(rows, points, wanted, option_seed(ctx, options), &sample);
    if (status)
        return status;
    features data = {.rows = sample};
    method_request request = {SPECTRAL_METHOD_KMEANS, &data, sample, false, *counts, options};
    status = start_clustering(ctx, &request, out);
    if (status)
        return status;
    int32_t chosen = (int32_t)(*out)->count;
    status = team_broadcast(rows->all, &chosen, sizeof chosen);
    counts->k = chosen;
    return status;
}

static spectral_status cluster_shares_by_kmeans(const halo *rows, const spectral_matrix *points,
                                                count_request counts,
                                                const spectral_options *options,
                                                spectral_clustering **out)
{
    spectral_context *ctx = rows->all->ctx;
    OWNED spectral_clustering *counted = NULL;
    spectral_status status = SPECTRAL_OK;
    if (counts.k == SPECTRAL_AUTO)
        status = count_on_sample(rows, points, options, &counts, &counted);
    if (!status)
        status = clustering_create(ctx, rows->own, &counts, out);
    if (status)
        return status;
    spectral_clustering *result = *out;
    result->report = handle_hold(&result->handle, counted ? counted->report : NULL);
    stage_begin(ctx, "kmeans");
    for (int64_t layer = result->layers - 1; !status && layer >= 0; layer--) {
        OWNED spectral_kmeans *fit = NULL;
        kmeans_request request =
            kmeans_request_from(ctx, points, layer_count(result, layer), options);
        status = kmeans_across(rows->all, &request, &fit);
        if (!status)
            memcpy(layer_labels(result, layer), fit->labels,
                   (size_t)points->rows * sizeof(int32_t));
    }
    return status;
}

static spectral_status cluster_points(team *all, void *job)
{
    cluster_call *call = job;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *points = NULL;
    OWNED features *data = NULL;
    halo rows;
    count_request counts;
    if (!call->out)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the argument \"out\" is NULL");
    call->own = call->points ? call->points->rows : 0;
    spectral_status status = open_call(&scratch, all, call, &rows, &counts);
    if (!status)
        status = match_points(all, call->points, &points);
    if (status)
        return status;
    spectral_options derived = options_derive(call->options);
    bool by_kmeans = option_int(ctx, &derived, SPECTRAL_OPT_METHOD) == SPECTRAL_METHOD_KMEANS;
    if (by_kmeans)
        option_suggest(&derived, SPECTRAL_OPT_SCALING, SPECTRAL_SCALING_NONE);
    status = features_across(&rows, points, &derived, &data);
    if (status)
        return status;
    status = by_kmeans
                 ? cluster_shares_by_kmeans(&rows, data->rows, counts, &derived, &call->result)
                 : cluster_point_shares(&rows, data->points, &counts, &derived, &call->result);
    if (!status)
        status = clustering_number_shares(&rows, call->result);
    if (!status && option_int(ctx, &derived, SPECTRAL_OPT_KEEP_MODEL))
        status = attach_model_across(
            &rows, data, option_int(ctx, &derived, SPECTRAL_OPT_KEEP_TRAINING_ROWS), call->result);
    return status ? status : clustering_finish_across(all, call->options, call->result);
}

static spectral_status cluster_edges(team *all, void *job)
{
    cluster_call *call = job;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const edge_list *edges = call->edges;
    halo rows;
    count_request counts;
    if (!call->out || (edges->count > 0 && (!edges->sources || !edges->targets)))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the argument \"%s\" is NULL",
                    !call->out        ? "out"
                    : !edges->sources ? "sources"
                                      : "targets");
    if (call->own < 0 || call->own > INT32_MAX)
        return fail(ctx, call->own < 0 ? SPECTRAL_ERR_ARGUMENT : SPECTRAL_ERR_LIMIT,
                    "a rank has from 0 to %d vertices, not %" PRId64, INT32_MAX, call->own);
    spectral_status status = open_call(&scratch, all, call, &rows, &counts);
    if (!status)
        status = cluster_edge_shares(&rows, edges, &counts, call->options, &call->result);
    if (!status)
        status = clustering_number_shares(&rows, call->result);
    return status ? status : clustering_finish_across(all, call->options, call->result);
}

static spectral_status run_call(spectral_context *ctx, MPI_Comm comm, team_work *work,
                                cluster_call *call)
{
    spectral_status status = team_run(ctx, comm, work, call);
    if (call->out)
        *call->out = status ? NULL : handle_retain(call->result);
    handle_release(call->result);
    return status;
}

spectral_status spectral_mpi_cluster_points(spectral_context *ctx, MPI_Comm comm,
                                            const spectral_matrix *points, int64_t k,
                                            const spectral_options *options,
                                            spectral_clustering **out)
{
    return run_call(ctx, comm, cluster_points,
                    &(cluster_call){.points = points, .k = k, .options = options, .out = out});
}

spectral_status
spectral_mpi_cluster_edges(spectral_context *ctx, MPI_Comm comm, int64_t own_vertices,
                           int64_t edges, spectral_type index_type, const void *sources,
                           const void *targets, int64_t stride, const double *weights, int64_t k,
                           const spectral_options *options, spectral_clustering **out)
{
    edge_list given = {edges, index_type, sources, targets, stride, .weights = weights};
    return run_call(ctx, comm, cluster_edges,
                    &(cluster_call){NULL, &given, own_vertices, k, options, out, NULL});
}
