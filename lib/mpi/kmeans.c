/* k-means across ranks. The serial search runs on a weighted sample. Lloyd's iterations over all
 * rows then finish the fit, with one reduction each. */
#include "mpi/kmeans.h"

#include "core/random.h"
#include "mpi/samples.h"

enum { LEAST_SAMPLE = 1 << 14, SAMPLE_A_CLUSTER = 64 };
/* Passes end once one gains less than this share of the inertia. */
static const double LEAST_GAIN = 1e-5;

typedef struct fitting {
    team *all;
    const kmeans_request *request;
    int64_t first; /* among the rows of all ranks */
    int64_t total;
    spectral_kmeans *fit;
} fitting;

/* Importance sampling. It draws rows uniformly and, if their `distance` to the current centres is
 * given, as many again in proportion to their inertia. That finds a small cluster which a uniform
 * sample missed. Each drawn row is weighted by 1 / its probability. */
static spectral_status draw_sample(const fitting *work, const double *distance,
                                   spectral_matrix **out)
{
    spectral_context *ctx = work->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *points = work->request->points;
    double size = (double)MAX(LEAST_SAMPLE, SAMPLE_A_CLUSTER * work->request->clusters);
    double inertia = 0;
    for (int64_t row = 0; distance && row < points->rows; row++)
        inertia += row_weight(points, row) * distance[row] * distance[row];
    int32_t *rows = pool_array(&scratch, points->rows, sizeof *rows);
    double *weights = pool_array(&scratch, points->rows, sizeof *weights);
    spectral_status status =
        rows && weights ? team_allreduce(work->all, MPI_SUM, &inertia, 1) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    int64_t count = 0;
    for (int32_t row = 0; row < points->rows; row++) {
        double probability = size / (double)work->total;
        if (distance && inertia > 0 && isfinite(inertia))
            probability += size * row_weight(points, row) * distance[row] * distance[row] / inertia;
        random_stream stream = random_open(work->request->seed, (uint64_t)(work->first + row));
        rows[count] = row;
        weights[count] = row_weight(points, row) / MIN(probability, 1);
        count += random_uniform(&stream) < probability;
    }
    OWNED spectral_matrix *drawn = NULL;
    status = matrix_select_rows(ctx, points, rows, count, points->type, &drawn);
    if (status)
        return status;
    drawn->weights = weights;
    return allgather_points(work->all, drawn, NULL, count, out);
}

/* Rank 0 decides, since CPUs of different kinds may round differently. */
static spectral_status adopt_centers(const fitting *work, const spectral_matrix *centers)
{
    spectral_context *ctx = work->all->ctx;
    OWNED spectral_matrix *common = NULL;
    spectral_status status =
        centers
            ? matrix_select_rows(ctx, centers, NULL, centers->rows, SPECTRAL_FLOAT64, &common)
            : matrix_allocate(ctx, 0, work->request->points->columns, SPECTRAL_FLOAT64, &common);
    if (status)
        return status;
    common->weights = NULL;
    OWNED spectral_matrix *joined = NULL;
    status = allgather_points(work->all, common, NULL, common->rows, &joined);
    if (status)
        return status;
    work->fit->centers = handle_hold(&work->fit->handle, joined);
    work->fit->count = joined->rows;
    return SPECTRAL_OK;
}

static spectral_status fit_sample(const fitting *work, const double *distance)
{
    spectral_context *ctx = work->all->ctx;
    OWNED spectral_matrix *sample = NULL;
    OWNED spectral_kmeans *found = NULL;
    spectral_status status = draw_sample(work, distance, &sample);
    if (!status && work->all->rank == 0) {
        kmeans_request request = *work->request;
        request.points = sample;
        mute_begin(ctx);
        status = kmeans_fit(ctx, &request, &found);
        mute_end(ctx);
    }
    return status ? status : adopt_centers(work, found ? found->centers : NULL);
}

static spectral_status seed_centers(const fitting *work)
{
    spectral_context *ctx = work->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *points = work->request->points;
    spectral_status status = fit_sample(work, NULL);
    if (status || work->total <= LEAST_SAMPLE)
        return status;
    double *distance = pool_array(&scratch, points->rows, sizeof *distance);
    if (!distance)
        return SPECTRAL_ERR_MEMORY;
    if (points->rows > 0)
        status = kmeans_assign(ctx, points, work->fit->centers, false, work->fit->labels, distance,
                               NULL);
    return status ? status : fit_sample(work, distance);
}

static spectral_status make_pass(const fitting *work, double *totals)
{
    const spectral_matrix *points = work->request->points;
    spectral_kmeans *fit = work->fit;
    int64_t columns = points->columns;
    memset(totals, 0, (size_t)(fit->count * (columns + 2)) * sizeof *totals);
    spectral_status status = points->rows ? kmeans_assign_and_sum(work->all->ctx, points,
                                                                  fit->centers, fit->labels, totals)
                                          : SPECTRAL_OK;
    if (!status)
        status = team_allreduce(work->all, MPI_SUM, totals, fit->count * (columns + 2));
    if (status)
        return status;
    fit->inertia = 0;
    for (int64_t c = 0; c < fit->count; c++, totals += columns + 2) {
        double *center = row_values(fit->centers, c);
        fit->masses[c] = totals[columns];
        fit->inertia += totals[columns + 1];
        for (int64_t j = 0; fit->masses[c] > 0 && j < columns; j++)
            center[j] = totals[j] / fit->masses[c];
    }
    return matrix_inspect(work->all->ctx, fit->centers, false);
}

spectral_status kmeans_across(team *all, const kmeans_request *request, spectral_kmeans **out)
{
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *points = request->points;
    OWNED spectral_kmeans *fit = handle_create(ctx, sizeof *fit);
    double *totals = pool_array(&scratch, request->clusters, (points->columns + 2) * 8);
    if (!fit || !totals)
        return SPECTRAL_ERR_MEMORY;
    fit->labels = pool_array(&fit->handle.pool, points->rows, sizeof *fit->labels);
    fit->masses = pool_array(&fit->handle.pool, request->clusters, sizeof *fit->masses);
    if (!fit->labels || !fit->masses)
        return SPECTRAL_ERR_MEMORY;
    fitting work = {all, request, .fit = fit};
    spectral_status status = team_offset(all, points->rows, &work.first, &work.total);
    if (!status)
        status = seed_centers(&work);
    if (status)
        return status;
    int64_t passes = 0;
    bool converged = false;
    for (double before = INFINITY; !converged && passes < request->passes; passes++) {
        status = make_pass(&work, totals);
        if (status)
            return status;
        converged = !(fit->inertia < before * (1 - LEAST_GAIN));
        before = fit->inertia;
    }
    note_number(ctx, "kmeans_passes", (double)passes);
    note_text(ctx, "kmeans_converged", converged ? "yes" : "no");
    if (fit->count < request->clusters)
        warn(ctx,
             "there are %" PRId64 " clusters instead of %" PRId64 ", because no more points differ",
             fit->count, request->clusters);
    *out = handle_retain(fit);
    return SPECTRAL_OK;
}

spectral_status label_solution_across(team *all, const solution *solved, const embedding_plan *plan,
                                      int64_t k, spectral_kmeans **out)
{
    OWNED spectral_matrix *embedding = NULL;
    spectral_status status = embed_for_labels(all->ctx, solved, plan, k, &embedding);
    if (status)
        return status;
    kmeans_request request = kmeans_request_from(all->ctx, embedding, k, &plan->options);
    return kmeans_across(all, &request, out);
}
