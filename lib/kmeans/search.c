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

/* From this many centres on, a pilot's pass is a large part of the fit, and a plain sample is tried
 * first. It serves unless a cluster's inertia exceeds its estimate by this share of the mean one.
 */
enum { PLAIN_SAMPLE_CENTERS = 32 };
static const double MOST_EXCESS = 0.4;

/* With this many centres, and where a pass over all of them takes this long, rows are measured only
 * against centres near their own. */
enum { MANY_CENTERS = 128 };
static const double LONG_PASS_NANOS = 2e7;

/* Such a fit would creep on for dozens of passes that together gain half a percent. Its first exact
 * pass also mends what the approximate ones missed, so it may gain more and still be the last. */
static const double APPROXIMATE_TOLERANCE = 1e-3;
static const double BOUNDED_TOLERANCE = 3e-3;

typedef struct search {
    const kmeans_request *request;
    random_stream random;
    bool many_centers;
    double trial_tolerance;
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

/* A partition of rows that will be read many times. Packing them serves reading in order. */
static spectral_status open_partition(pool *owner, const search *plan,
                                      const spectral_matrix *points, const row_space *like,
                                      bool packs, row_space *space, partition *part)
{
    spectral_status status = space_open(owner, points, like->scale, like->spherical, space);
    if (!status && packs)
        status = space_pack(owner, space);
    return status ? status : partition_allocate(owner, space, plan->request->clusters, part);
}

typedef struct pilot {
    int64_t rows;
    int64_t centers;
    bool greedy;
    int64_t passes;
} pilot;

/* Seeds on a plain sample, makes some passes over it, and leaves the centres in `whole`. */
static spectral_status run_pilot(search *plan, pilot run, partition *whole)
{
    const row_space *all = whole->space;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_matrix *sample = NULL;
    row_space space;
    partition part;
    spectral_status status = SPECTRAL_OK;
    if (run.rows < all->points->rows)
        status = sample_rows(all, NULL, run.rows, &plan->random, NULL, &sample);
    if (status)
        return status;
    status =
        open_partition(&scratch, plan, sample ? sample : all->points, all, true, &space, &part);
    if (status)
        return status;
    status = seed_centers(&space, run.centers, run.greedy, &plan->random, &part.centers);
    if (!status && run.passes > 0)
        status = settle(plan, &part, run.passes, TRIAL_TOLERANCE);
    return status ? status : centers_copy(all, &part.centers, &whole->centers);
}

/* Greedy seeding of many centres would cost more than the rest of the fit. */
static spectral_status seed_trial(search *plan, partition *part)
{
    int64_t clusters = plan->request->clusters;
    part->centers.count = 0;
    part->anchors.count = 0;
    if (plan->many_centers)
        return run_pilot(plan, (pilot){ROUGH_SHARE * clusters, clusters, .greedy = false}, part);
    return seed_centers(part->space, clusters, true, &plan->random, &part->centers);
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
    spectral_status status = seed_trial(plan, part);
    *reached = INFINITY;
    int64_t exchanges = 1;
    for (int round = 0; !status && exchanges > 0; round++) {
        if ((status = settle(plan, part, request->trial_passes, plan->trial_tolerance)))
            break;
        best->is_current = part->inertia < best->inertia;
        if (best->is_current) {
            best->inertia = part->inertia;
            best->count = part->centers.count;
            status = parallel_copy(part->space->ctx, best->centers, part->centers.values,
                                   best->count * part->space->points->columns * 8);
        }
        bool gained = part->inertia < *reached * (1 - plan->trial_tolerance);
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

static spectral_status use_nearby_centers(pool *owner, const search *plan, partition *part)
{
    part->method = ASSIGN_NEARBY;
    return centers_allocate(owner, part->space, plan->request->clusters, &part->anchors);
}

static spectral_status search_on_all(search *plan, partition *whole)
{
    SCOPED pool scratch = scratch_open(whole->space->ctx);
    const row_space *plain = whole->space;
    row_space packed = *plain;
    whole->space = &packed;
    spectral_status status = plan->many_centers ? SPECTRAL_OK : space_pack(&scratch, &packed);
    status = status ? status : run_restarts(plan, whole, whole);
    whole->space = plain;
    whole->passes = 0;
    return status;
}

/* Runs the restarts on a sample of the rows, in `part`, and leaves the best centres in `whole`. */
static spectral_status restart_on_sample(pool *owner, search *plan, const spectral_matrix *sample,
                                         row_space *space, partition *part, partition *whole)
{
    note_number(owner->ctx, "kmeans_sample", (double)sample->rows);
    spectral_status status =
        open_partition(owner, plan, sample, whole->space, !plan->many_centers, space, part);
    if (!status && plan->many_centers)
        status = use_nearby_centers(owner, plan, part);
    return status ? status : run_restarts(plan, part, whole);
}

/* Whether no cluster has much more inertia than the sample foretold for the same centres. */
static bool foretells_inertia(const partition *sample, const partition *whole)
{
    int64_t count = whole->centers.count;
    for (int64_t c = 0; c < count; c++) {
        const double *some = partition_totals(sample, c);
        const double *all = partition_totals(whole, c);
        double foretold =
            some[TOTAL_MASS] > 0 ? some[TOTAL_INERTIA] / some[TOTAL_MASS] * all[TOTAL_MASS] : 0;
        if (all[TOTAL_INERTIA] - foretold > MOST_EXCESS * whole->inertia / (double)count)
            return false;
    }
    return true;
}

/* The pass that checks the sample is also the final run's first, if it leaves `whole` assigned. */
static spectral_status try_plain_sample(search *plan, int64_t size, partition *whole)
{
    SCOPED pool scratch = scratch_open(whole->space->ctx);
    OWNED spectral_matrix *sample = NULL;
    row_space space;
    partition part;
    spectral_status status = sample_rows(whole->space, NULL, size, &plan->random, NULL, &sample);
    if (status)
        return status;
    status = restart_on_sample(&scratch, plan, sample, &space, &part, whole);
    if (status)
        return status;
    status = centers_copy(&space, &whole->centers, &part.centers);
    if (status)
        return status;
    status = partition_assign(&part);
    if (status)
        return status;
    status = partition_assign(whole);
    whole->assigned = !status && foretells_inertia(&part, whole);
    return status;
}

/* A plain sample can miss a small cluster far from the rest, so it gives the pilot centres by which
 * the real sample is drawn. Among many centres they are fewer, and become the rows' anchors. */
static spectral_status search_on_sample(search *plan, int64_t size, partition *whole)
{
    const row_space *all = whole->space;
    int64_t clusters = plan->request->clusters;
    int64_t fewer = plan->many_centers ? CENTERS_PER_PIVOT : 1;
    bool hopeful = clusters >= PLAIN_SAMPLE_CENTERS && !plan->many_centers && !all->points->start;
    spectral_status status =
        hopeful
            ? try_plain_sample(plan, size, whole)
            : run_pilot(plan, (pilot){size / 4 / fewer, clusters / fewer, .greedy = true}, whole);
    if (status || whole->assigned)
        return status;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_matrix *sample = NULL;
    row_space space;
    partition part;
    status = sample_rows(all, &whole->centers, size, &plan->random, whole->labels, &sample);
    if (!status && plan->many_centers)
        status = centers_copy(all, &whole->centers, &whole->anchors);
    return status ? status : restart_on_sample(&scratch, plan, sample, &space, &part, whole);
}

static spectral_status find_start(search *plan, partition *whole)
{
    const spectral_matrix *points = whole->space->points;
    /* A sparse row says little of its centre, so it takes more of them. */
    int64_t size =
        MAX(LEAST_SAMPLE, SAMPLE_SHARE * plan->request->clusters) * (points->start ? 4 : 1);
    return points->rows > 2 * size ? search_on_sample(plan, size, whole)
                                   : search_on_all(plan, whole);
}

/* Approximate passes find the start, also on all the rows, and the final run has exact ones.
 * `owner` holds the anchors. */
static spectral_status find_start_of_many(pool *owner, search *plan, partition *whole)
{
    note_text(owner->ctx, "kmeans_search", "nearby centres");
    plan->many_centers = true;
    plan->trial_tolerance = APPROXIMATE_TOLERANCE;
    spectral_status status = use_nearby_centers(owner, plan, whole);
    if (status)
        return status;
    status = find_start(plan, whole);
    if (status)
        return status;
    status = settle(plan, whole, plan->request->trial_passes, APPROXIMATE_TOLERANCE);
    whole->method = ASSIGN_BOUNDED;
    whole->assigned = true;
    whole->passes = 0;
    return status;
}

static bool has_many_centers(const kmeans_request *request, const row_space *space)
{
    return request->clusters >= MANY_CENTERS && space->tile_bytes > 0 &&
           space->points->rows >= ROUGH_SHARE * request->clusters &&
           pass_nanos(space, request->clusters) > LONG_PASS_NANOS;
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
    SCOPED pool scratch = scratch_open(part->space->ctx);
    search plan = {request, random_open(request->seed, (uint64_t)request->run),
                   .trial_tolerance = TRIAL_TOLERANCE};
    /* Few rows are cheap to take to a fixed point. */
    double tolerance = part->space->points->rows > LEAST_SAMPLE ? FINAL_TOLERANCE : 0;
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
    } else if (request->seeding == SPECTRAL_SEEDING_RANDOM) {
        status = draw_centers(part->space, request->clusters, &plan.random, &part->centers);
    } else if (request->seeding == SPECTRAL_SEEDING_GREEDY) {
        status = seed_centers(part->space, request->clusters, true, &plan.random, &part->centers);
    } else if (request->rough) {
        pilot run = {MAX(LEAST_SAMPLE / 4, ROUGH_SHARE * request->clusters), request->clusters,
                     .passes = MIN(passes, ROUGH_PASSES)};
        status = run_pilot(&plan, run, part);
        passes = 0;
    } else if (has_many_centers(request, part->space)) {
        status = find_start_of_many(&scratch, &plan, part);
        tolerance = BOUNDED_TOLERANCE;
    } else {
        status = find_start(&plan, part);
    }
    part->moves = 0;
    part->shift_tolerance = request->shift_tolerance;
    return status ? status : settle(&plan, part, passes, request->ends_on_shift ? 0 : tolerance);
}
