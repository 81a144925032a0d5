/* A fit from its request to its result. */
#include "kmeans/kmeans.h"

#include "kmeans/steps.h"

static int64_t default_passes(void)
{
    return (int64_t)spectral_option_default(SPECTRAL_OPT_KMEANS_PASSES);
}

/* The caller's limit on passes does not reach the trials. So the final run starts from the same
 * centres under any limit, and a higher one cannot give a worse inertia. */
kmeans_request kmeans_request_from(spectral_context *ctx, const spectral_matrix *points,
                                   int64_t clusters, const spectral_options *options)
{
    kmeans_request request = {.points = points,
                              .clusters = clusters,
                              .seed = option_seed(ctx, options),
                              .passes = option_int(ctx, options, SPECTRAL_OPT_KMEANS_PASSES),
                              .trial_passes = default_passes(),
                              .spherical = option_int(ctx, options, SPECTRAL_OPT_SPHERICAL),
                              .start_centers =
                                  option_object(ctx, options, SPECTRAL_OPT_START_CENTERS)};
    if (!request.start_centers)
        request.restarts = option_int(ctx, options, SPECTRAL_OPT_RESTARTS);
    return request;
}

static bool drops_columns(const kmeans_request *request)
{
    const spectral_matrix *points = request->points;
    return !request->start_centers && points->columns > 1 + spectral_matrix_entries(points);
}

static spectral_status check_request(spectral_context *ctx, const kmeans_request *request)
{
    const spectral_matrix *points = request->points;
    const spectral_matrix *start = request->start_centers;
    spectral_status status = matrix_check_complete(ctx, points);
    if (status)
        return status;
    if (request->clusters < 1 || request->clusters > points->rows)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "k is %" PRId64 ", but must be from 1 to the number of rows, %" PRId64,
                    request->clusters, points->rows);
    if (start && start->rows != request->clusters)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the option \"start-centers\" has %" PRId64 " rows, but k is %" PRId64,
                    start->rows, request->clusters);
    if (start && (status = matrix_check_complete(ctx, start)))
        return status;
    /* Centres, their prepared form and their totals, for the result and for a trial. */
    double columns = (double)points->columns;
    double fitted = drops_columns(request) ? (double)spectral_matrix_entries(points) : columns;
    double bytes =
        (double)request->clusters * (8 * columns + 40 * fitted) + 16 * (double)points->rows;
    return memory_require(
        ctx, bytes, "k-means of %" PRId64 " rows with %" PRId64 " centres of %" PRId64 " columns",
        points->rows, request->clusters, points->columns);
}

/* Rows that are not listed are zero: they join the heaviest cluster, 1 away from its centre. */
static spectral_status label_rows(const spectral_matrix *points, partition *part,
                                  const int32_t *listed, double *masses, spectral_kmeans *result)
{
    pool *owner = &result->handle.pool;
    result->labels = listed ? pool_array(owner, points->rows, sizeof *result->labels)
                            : pool_adopt(owner, part->labels);
    if (!result->labels)
        return SPECTRAL_ERR_MEMORY;
    int32_t heaviest = heaviest_cluster(masses, part->centers.count);
    for (int64_t row = 0, next = 0; listed && row < points->rows; row++) {
        if (next < part->space->points->rows && listed[next] == row) {
            result->labels[row] = part->labels[next++];
            continue;
        }
        result->labels[row] = heaviest;
        masses[heaviest] += row_weight(points, row);
        result->inertia += row_weight(points, row);
    }
    return SPECTRAL_OK;
}

typedef struct renumbering {
    int32_t *labels;
    const int32_t *renamed;
} renumbering;

static void renumber_rows(void *job, int64_t begin, int64_t end, int worker)
{
    const renumbering work = *(const renumbering *)job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        work.labels[row] = work.renamed[work.labels[row]];
}

/* No cluster is empty, and most appear early. */
static void number_by_appearance(const int32_t *labels, int64_t rows, int64_t count,
                                 int32_t *renamed)
{
    memset(renamed, -1, (size_t)count * sizeof *renamed);
    for (int32_t row = 0, seen = 0; row < rows && seen < count; row++)
        if (renamed[labels[row]] < 0)
            renamed[labels[row]] = seen++;
}

/* Where few rows differ, the start rows after `count` have no cluster, and later ones move up. */
static void number_by_start(const int32_t *start_rows, int64_t count, int64_t wanted,
                            int32_t *renamed)
{
    for (int64_t c = 0; c < count; c++) {
        renamed[c] = start_rows[c];
        for (int64_t unused = count; unused < wanted; unused++)
            renamed[c] -= start_rows[unused] < start_rows[c];
    }
}

/* By the start rows of `part`, if it is not NULL and has any, and otherwise by first appearance. */
static spectral_status number_clusters(spectral_context *ctx, const partition *part,
                                       int32_t *labels, int64_t rows, int32_t *renamed,
                                       int64_t count)
{
    if (part && part->start_rows)
        number_by_start(part->start_rows, count, part->start_count, renamed);
    else
        number_by_appearance(labels, rows, count, renamed);
    return parallel_for(ctx, rows, 0.5, renumber_rows, &(renumbering){labels, renamed});
}

/* The partition is of the `listed` points, or of all if that is NULL. */
static spectral_status keep_result(pool *scratch, const spectral_matrix *points, partition *part,
                                   const int32_t *listed, spectral_kmeans *result)
{
    const row_space *space = part->space;
    int64_t count = part->centers.count;
    OWNED spectral_matrix *centers = NULL;
    spectral_status status =
        matrix_allocate(scratch->ctx, count, points->columns, SPECTRAL_FLOAT64, &centers);
    if (status)
        return status;
    int32_t *renamed = pool_array(scratch, count, sizeof *renamed);
    double *masses = pool_array(scratch, count, sizeof *masses);
    result->masses = pool_array(&result->handle.pool, count, sizeof *result->masses);
    if (!renamed || !masses || !result->masses)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < count; c++)
        masses[c] = partition_totals(part, c)[TOTAL_MASS];
    result->inertia = part->inertia / space->scale / space->scale;
    status = label_rows(points, part, listed, masses, result);
    if (!status)
        status = number_clusters(scratch->ctx, part, result->labels, points->rows, renamed, count);
    if (status)
        return status;

    result->count = count;
    centers->largest = 0;
    for (int64_t c = 0; c < count; c++) {
        double *center = row_values(centers, renamed[c]);
        for (int64_t j = 0; j < points->columns; j++) {
            center[j] = center_at(space, &part->centers, c)[j] / space->scale;
            centers->largest = MAX(centers->largest, fabs(center[j]));
        }
        result->masses[renamed[c]] = masses[c];
    }
    centers->names = handle_hold(&centers->handle, points->names);
    result->centers = handle_hold(&result->handle, centers);
    return SPECTRAL_OK;
}

static double total_mass(const partition *part)
{
    double mass = 0;
    for (int64_t c = 0; c < part->centers.count; c++)
        mass += partition_totals(part, c)[TOTAL_MASS];
    return mass;
}

static spectral_status find_partition(pool *owner, const kmeans_request *request, partition *part)
{
    if (request->keeps_start_order) {
        part->start_rows = pool_array(owner, request->clusters, sizeof *part->start_rows);
        if (!part->start_rows)
            return SPECTRAL_ERR_MEMORY;
        part->start_count = request->clusters;
        for (int32_t c = 0; c < request->clusters; c++)
            part->start_rows[c] = c;
    }
    return request->seeding ? restart_textbook(owner, request, part)
                            : search_partition(request, part);
}

static void note_final_run(const kmeans_request *request, const partition *part)
{
    spectral_context *ctx = part->space->ctx;
    note_number(ctx, "kmeans_passes", (double)part->passes);
    note_text(ctx, "kmeans_converged", part->converged ? "yes" : "no");
    if (!request->ends_on_shift)
        return;
    const char *rest = part->shift_is_small ? "center-shift" : "fixed point";
    note_text(ctx, "kmeans_stop", "%s", part->converged ? rest : "kmeans-passes");
    note_number(ctx, "kmeans_moves", (double)part->moves);
}

/* `request` speaks of the `listed` rows of `points`, or of them all. */
static spectral_status fit_listed(spectral_context *ctx, const kmeans_request *request,
                                  const spectral_matrix *points, const int32_t *listed,
                                  spectral_kmeans *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    double scale = 1;
    row_space space;
    partition part;
    spectral_status status = shared_scale(ctx, request->points, request->start_centers, &scale);
    if (!status)
        status = space_open(&scratch, request->points, scale, request->spherical, &space);
    if (!status)
        status = partition_allocate(&scratch, &space, request->clusters, &part);
    if (!status)
        status = find_partition(&scratch, request, &part);
    if (status)
        return status;
    if (part.inertia > 0 && space_underflows(&space, part.inertia / total_mass(&part))) {
        OWNED spectral_matrix *wide = NULL;
        status = matrix_select_rows(ctx, request->points, NULL, request->points->rows,
                                    SPECTRAL_FLOAT64, &wide);
        kmeans_request again = *request;
        again.points = wide;
        return status ? status : fit_listed(ctx, &again, points, listed, result);
    }
    note_final_run(request, &part);
    return keep_result(&scratch, points, &part, listed, result);
}

/* Fits the rows that have a direction, at unit length. */
static spectral_status fit_directions(spectral_context *ctx, kmeans_request request,
                                      spectral_kmeans *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_matrix *points = request.points;
    int32_t *listed = pool_array(&scratch, points->rows, sizeof *listed);
    int32_t *start_labels = pool_array(&scratch, points->rows, sizeof *start_labels);
    if (!listed || !start_labels)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int32_t row = 0; row < points->rows; row++) {
        listed[count] = row;
        start_labels[count] = request.start_labels ? request.start_labels[row] : -1;
        count += !row_is_zero(points, row);
    }
    if (count == 0) {
        request.spherical = false;
        return fit_listed(ctx, &request, points, NULL, result);
    }
    OWNED spectral_matrix *unit = NULL;
    OWNED spectral_matrix *start = NULL;
    spectral_status status = matrix_unit_rows(ctx, points, listed, count, points->type, &unit);
    if (!status && request.start_centers)
        status = matrix_unit_rows(ctx, request.start_centers, NULL, request.clusters,
                                  SPECTRAL_FLOAT64, &start);
    if (status)
        return status;
    request.points = unit;
    request.start_centers = start;
    request.start_labels = request.start_labels ? start_labels : NULL;
    return fit_listed(ctx, &request, points, count < points->rows ? listed : NULL, result);
}

spectral_status kmeans_fit(spectral_context *ctx, const kmeans_request *request,
                           spectral_kmeans **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_status status = check_request(ctx, request);
    if (status)
        return status;
    OWNED spectral_kmeans *result = handle_create(ctx, sizeof *result);
    if (!result)
        return SPECTRAL_ERR_MEMORY;
    kmeans_request full = *request;
    if (!full.passes)
        full.passes = default_passes();
    if (!full.trial_passes)
        full.trial_passes = full.passes;
    result->spherical = full.spherical;
    OWNED spectral_matrix *narrow = NULL;
    int32_t *used = NULL;
    if (drops_columns(request) &&
        (status = drop_unused_columns(&scratch, full.points, &used, &narrow)))
        return status;
    full.points = narrow ? narrow : full.points;
    status = full.spherical ? fit_directions(ctx, full, result)
                            : fit_listed(ctx, &full, full.points, NULL, result);
    if (!status && narrow)
        status = restore_columns(ctx, request->points, used, result);
    if (status)
        return status;
    if (result->count < full.clusters && !full.rough)
        warn(ctx,
             "there are %" PRId64 " clusters instead of %" PRId64
             ", because there are no more distinct %s",
             result->count, full.clusters, full.spherical ? "directions" : "points");
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

/* Puts the centres and their masses into the order of new labels, whose array it takes. */
static spectral_status adopt_labels(pool *scratch, int32_t *labels, int64_t rows,
                                    spectral_kmeans *result)
{
    OWNED spectral_matrix *centers = NULL;
    int32_t *renamed = pool_array(scratch, result->count, sizeof *renamed);
    int32_t *former = pool_array(scratch, result->count, sizeof *former);
    double *masses = pool_copy(scratch, result->masses, result->count, sizeof *masses);
    if (!renamed || !former || !masses)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        number_clusters(scratch->ctx, NULL, labels, rows, renamed, result->count);
    if (status)
        return status;
    for (int32_t c = 0; c < result->count; c++) {
        former[renamed[c]] = c;
        result->masses[renamed[c]] = masses[c];
    }
    result->labels = pool_adopt(&result->handle.pool, labels);
    status = matrix_copy_rows(scratch->ctx, result->centers, former, result->count, &centers);
    if (!status)
        result->centers = handle_replace(&result->handle, result->centers, centers);
    return status;
}

/* Rows of weight 0 take no part in the fit, and then go to their nearest centres. */
static spectral_status fit_counted_rows(spectral_context *ctx, kmeans_request request,
                                        spectral_kmeans **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *counted = NULL;
    OWNED spectral_kmeans *result = NULL;
    const spectral_matrix *points = request.points;
    int32_t *labels = pool_array(&scratch, points->rows, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = matrix_check_complete(ctx, points);
    if (!status)
        status = matrix_copy_rows(ctx, points, points->by_weight, points->counted, &counted);
    request.points = counted;
    if (!status)
        status = kmeans_fit(ctx, &request, &result);
    if (!status)
        status = spectral_kmeans_assign(ctx, result, points, labels, NULL, NULL);
    if (status)
        return status;
    for (int64_t i = 0; i < points->counted; i++)
        labels[points->by_weight[i]] = result->labels[i];
    if (request.keeps_start_order)
        result->labels = pool_adopt(&result->handle.pool, labels);
    else
        status = adopt_labels(&scratch, labels, points->rows, result);
    if (!status)
        *out = handle_retain(result);
    return status;
}

/* These options do not reach the k-means inside other methods. */
static void read_own_options(spectral_context *ctx, const spectral_options *options,
                             kmeans_request *request)
{
    if (request->start_centers)
        request->keeps_start_order = option_int(ctx, options, SPECTRAL_OPT_START_ORDER);
    else
        request->seeding = option_int(ctx, options, SPECTRAL_OPT_SEEDING);
    request->ends_on_shift = option_is_set(options, SPECTRAL_OPT_CENTER_SHIFT);
    if (request->ends_on_shift)
        request->shift_tolerance = option_real(ctx, options, SPECTRAL_OPT_CENTER_SHIFT);
}

spectral_status spectral_kmeans_fit(spectral_context *ctx, const spectral_matrix *points, int64_t k,
                                    const spectral_options *options, spectral_kmeans **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "kmeans");
    kmeans_request request = kmeans_request_from(ctx, points, k, options);
    read_own_options(ctx, options, &request);
    status =
        points->by_weight ? fit_counted_rows(ctx, request, out) : kmeans_fit(ctx, &request, out);
    if (status)
        return status;
    options_warn_unused(ctx, options, TOPIC(KMEANS));
    return SPECTRAL_OK;
}

void spectral_kmeans_free(spectral_kmeans *kmeans)
{
    handle_release(kmeans);
}

int64_t spectral_kmeans_count(const spectral_kmeans *kmeans)
{
    return kmeans->count;
}

const int32_t *spectral_kmeans_labels(const spectral_kmeans *kmeans)
{
    return kmeans->labels;
}

const spectral_matrix *spectral_kmeans_centers(const spectral_kmeans *kmeans)
{
    return kmeans->centers;
}

double spectral_kmeans_inertia(const spectral_kmeans *kmeans)
{
    return kmeans->inertia;
}
