/* The plan of a fit: restarts on a sample, and the best of them finished on all the rows. */
#include "kmeans/steps.h"

enum { MOST_RESTARTS = 10, ENOUGH_AGREEMENT = 3, MOST_EXCHANGE_ROUNDS = 20 };

/* A sample has this many rows a cluster, and at least the least. */
enum { SAMPLE_SHARE = 128, LEAST_SAMPLE = 4096, ROUGH_SHARE = 16, ROUGH_PASSES = 4 };

/* The least gain of a pass, as a share of the inertia. Restarts that differ by less than a trial's
 * have found the same optimum. */
static const double TRIAL_TOLERANCE = 1e-4;
static const double FINAL_TOLERANCE = 1e-5;

/* Restarts whose passes together take less than this are not worth saving. */
static const double CHEAP_PASS_NANOS = 5e6;

typedef struct search {
    const kmeans_request *request;
    random_stream random;
} search;

/* Iterates, and seeds a centre anew as soon as it is missing or has lost all its rows. Each step
 * lowers the inertia and none depends on `passes`, so a run of more passes only goes further. */
static spectral_status settle(search *plan, partition *part, int64_t passes, double tolerance)
{
    const kmeans_request *request = plan->request;
    double repaired_at = INFINITY;
    for (;;) {
        spectral_status status = partition_iterate(part, &passes, tolerance);
        if (status)
            return status;
        int64_t count = part->centers.count;
        /* A repair gains nothing where rounding hides the new centre's distance from the others. */
        if (count < request->clusters && part->inertia > 0 && part->inertia < repaired_at) {
            repaired_at = part->inertia;
            status = seed_centers(part->space, request->clusters, !request->rough, &plan->random,
                                  &part->centers);
            if (status)
                return status;
        }
        if (part->centers.count == count && (part->converged || passes == 0))
            return SPECTRAL_OK;
    }
}

typedef struct champion {
    double *centers;
    int64_t count;
    double inertia;
    bool is_current; /* the partition has not changed since */
} champion;

/* One seeding, iterated and improved by exchanges. `reached` gets its least inertia. */
static spectral_status run_trial(search *plan, partition *part, champion *best, double *reached)
{
    const kmeans_request *request = plan->request;
    part->centers.count = 0;
    spectral_status status =
        seed_centers(part->space, request->clusters, true, &plan->random, &part->centers);
    *reached = INFINITY;
    int64_t exchanges = 1;
    for (int round = 0; !status && exchanges > 0; round++) {
        if ((status = settle(plan, part, request->trial_passes, TRIAL_TOLERANCE)))
            break;
        best->is_current = part->inertia < best->inertia;
        if (best->is_current) {
            best->inertia = part->inertia;
            best->count = part->centers.count;
            status = parallel_copy(part->space->ctx, best->centers, part->centers.values,
                                   best->count * part->space->points->columns * 8);
        }
        bool gained = part->inertia < *reached * (1 - TRIAL_TOLERANCE);
        *reached = MIN(*reached, part->inertia);
        if (status || !gained || round == MOST_EXCHANGE_ROUNDS)
            break;
        status = exchange_centers(part, &plan->random, &exchanges);
    }
    return status;
}

static double pass_nanos(const row_space *space, int64_t clusters)
{
    double center_nanos = (space->points->start ? 8 : 2) * (double)space->points->columns;
    return (double)space->tiles * space_tile_nanos(space, clusters) +
           (double)clusters * center_nanos;
}

/* Restarts may cost about as much as finishing on all the rows does. */
static int64_t affordable_restarts(const row_space *trial, const row_space *whole, int64_t clusters)
{
    double budget = MAX(CHEAP_PASS_NANOS, pass_nanos(whole, clusters) / 4);
    double restarts = budget / pass_nanos(trial, clusters);
    return clusters == 1 ? 1 : (int64_t)CLAMP(restarts, 1, MOST_RESTARTS);
}

/* Runs the trials in `part`, which may be `whole`, and leaves the best centres in `whole`. */
static spectral_status run_restarts(search *plan, partition *part, partition *whole)
{
    const kmeans_request *request = plan->request;
    spectral_context *ctx = whole->space->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t values = request->clusters * whole->space->points->columns;
    champion best = {pool_array(&scratch, values, sizeof(double)), .inertia = INFINITY};
    if (!best.centers)
        return SPECTRAL_ERR_MEMORY;
    int64_t most = request->restarts
                       ? request->restarts
                       : affordable_restarts(part->space, whole->space, request->clusters);
    int64_t restarts = 0;
    for (int agreeing = 0; restarts < most && (request->restarts || agreeing < ENOUGH_AGREEMENT);
         restarts++) {
        double record = best.inertia;
        double reached = INFINITY;
        spectral_status status = run_trial(plan, part, &best, &reached);
        if (status)
            return status;
        if (reached < record * (1 - TRIAL_TOLERANCE))
            agreeing = 1;
        else
            agreeing += reached <= record * (1 + TRIAL_TOLERANCE);
    }
    note_number(ctx, "restarts", (double)restarts);
    whole->assigned = part == whole && best.is_current;
    return whole->assigned
               ? SPECTRAL_OK
               : centers_copy(whole->space, &(center_set){best.count, .values = best.centers},
                              &whole->centers);
}

/* A partition of rows that will be read many times. */
static spectral_status open_packed(pool *owner, const search *plan, const spectral_matrix *points,
                                   const row_space *like, row_space *space, partition *part)
{
    spectral_status status = space_open(owner, points, like->scale, like->spherical, space);
    if (status || (status = space_pack(owner, space)))
        return status;
    return partition_allocate(owner, space, plan->request->clusters, part);
}

static spectral_status search_on_all(search *plan, partition *whole)
{
    SCOPED pool scratch = scratch_open(whole->space->ctx);
    const row_space *plain = whole->space;
    row_space packed = *plain;
    whole->space = &packed;
    spectral_status status = space_pack(&scratch, &packed);
    status = status ? status : run_restarts(plan, whole, whole);
    whole->space = plain;
    whole->passes = 0;
    return status;
}

/* Seeds on a plain sample, and makes `passes` passes over it. */
static spectral_status run_pilot(search *plan, int64_t size, int64_t passes, partition *whole)
{
    const kmeans_request *request = plan->request;
    const row_space *all = whole->space;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_matrix *sample = NULL;
    row_space space;
    partition part;
    spectral_status status = SPECTRAL_OK;
    if (size < all->points->rows)
        status = sample_rows(all, NULL, size, &plan->random, &sample);
    if (status ||
        (status = open_packed(&scratch, plan, sample ? sample : all->points, all, &space, &part)) ||
        (status = seed_centers(&space, request->clusters, !request->rough, &plan->random,
                               &part.centers)) ||
        (passes > 0 && (status = settle(plan, &part, passes, TRIAL_TOLERANCE))))
        return status;
    return centers_copy(all, &part.centers, &whole->centers);
}

/* A plain sample would miss a small cluster far from the rest, so it only gives the pilot centres
 * by which the real sample is drawn. */
static spectral_status search_on_sample(search *plan, int64_t size, partition *whole)
{
    SCOPED pool scratch = scratch_open(whole->space->ctx);
    OWNED spectral_matrix *sample = NULL;
    row_space space;
    partition part;
    spectral_status status = run_pilot(plan, size / 4, 0, whole);
    if (status ||
        (status = sample_rows(whole->space, &whole->centers, size, &plan->random, &sample)) ||
        (status = open_packed(&scratch, plan, sample, whole->space, &space, &part)))
        return status;
    note_number(whole->space->ctx, "kmeans_sample", (double)sample->rows);
    return run_restarts(plan, &part, whole);
}

static spectral_status start_from_centers(const spectral_matrix *centers, partition *part)
{
    const row_space *space = part->space;
    spectral_status status = centers_load(space, centers, &part->centers);
    for (int64_t c = 0; c < part->centers.count; c++)
        center_round(space, center_at(space, &part->centers, c));
    return status ? status : centers_prepare(space, &part->centers);
}

spectral_status search_partition(const kmeans_request *request, partition *part)
{
    const spectral_matrix *points = part->space->points;
    search plan = {request, random_open(request->seed, 0)};
    /* A sparse row says little of its centre, so it takes more of them. */
    int64_t size = MAX(LEAST_SAMPLE, SAMPLE_SHARE * request->clusters) * (points->start ? 4 : 1);
    int64_t passes = request->passes;
    spectral_status status = SPECTRAL_OK;
    if (request->start_labels)
        status = partition_from_labels(part, request->start_labels, request->clusters);
    else if (request->start_centers)
        status = start_from_centers(request->start_centers, part);
    if (status)
        return status;

    if (part->centers.count > 0) {
        passes -= request->start_labels != NULL;
    } else if (request->rough) {
        status = run_pilot(&plan, MAX(LEAST_SAMPLE / 4, ROUGH_SHARE * request->clusters),
                           MIN(passes, ROUGH_PASSES), part);
        passes = 0;
    } else {
        status = points->rows > 2 * size ? search_on_sample(&plan, size, part)
                                         : search_on_all(&plan, part);
    }
    /* Few rows are cheap to take to a fixed point. */
    return status ? status
                  : settle(&plan, part, passes, points->rows > LEAST_SAMPLE ? FINAL_TOLERANCE : 0);
}
