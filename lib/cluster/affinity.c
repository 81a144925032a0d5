/* The default graph of points: nearest neighbours, with Gaussian weights of a local width.
 *
 * A point's width is its mean distance to its three nearest, averaged in turn over all of its
 * neighbours. Widths then follow the density, but not the luck of single points: a point in a gap
 * between clusters, or far outside, keeps the narrow width of those around it. */
#include "cluster/subject.h"
#include "graph/similarity.h"
#include "neighbors/neighbors.h"

enum { USUAL_NEIGHBORS = 14, LINE_NEIGHBORS = 30, CLOSEST = 3, SAMPLE = 512 };

/* The Gaussian's sigma in widths: for evenly spaced points, and its rise with the step below. */
static const double NARROWEST = 0.85;
static const double WIDENING = 1.1;
static const double WIDEST = 8;
/* Among few points chance leaves wider gaps, so sigma grows by this over their number. */
static const double FEW_POINTS = 32;
/* Widths that follow the density hide it, most of all on a line, where the thinnest part of a
 * graph of neighbours is as thick as any. So edges also weigh by their ends' widths to minus these
 * powers, within a factor of MOST_PULL. */
static const float DENSITY_POWER = 0.5F;
static const float LINE_DENSITY_POWER = 1.25F;
static const float MOST_PULL = 100;
/* A weight below e to minus this, about 1e-9, is no edge. */
static const float LAST_EXPONENT = 20.7F;
static const double MOST_SHARPENING = 8;

typedef struct weighing {
    const spectral_neighbors *lists;
    const shard *shard;
    const double *mass;
    double mass_unit;
    double unit;      /* a usual distance, which keeps the rest within the range of float */
    float *log_width; /* before smoothing */
    float *sharpness; /* 1 / width, after it */
    float *pull;      /* a vertex's factor in each of its edges */
    bool on_a_line;
    bool small_clusters;
    /* An edge weighs exp(-gain (q - offset)), where q is its squared length in its ends' widths. */
    float gain;
    float offset;
    float *weights;
} weighing;

static double length_at(const weighing *work, int64_t row, int64_t rank)
{
    return chord(work->lists->metric, work->lists->distance[row * work->lists->count + rank]);
}

static void measure_widths(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *work = job;
    int64_t closest = MIN(CLOSEST, work->lists->count);
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        double width = 0;
        for (int64_t rank = 0; rank < closest; rank++)
            width += length_at(work, row, rank) / (work->unit * (double)closest);
        work->log_width[row] = logf((float)CLAMP(width, 1e-18, 1e18));
    }
}

static void smooth_widths(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *work = job;
    int64_t count = work->lists->count;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int32_t *near = work->lists->index + row * count;
        float sum = work->log_width[row];
        for (int64_t rank = 0; rank < count; rank++)
            sum += work->log_width[near[rank]];
        float log_sharpness = -sum / (float)(count + 1);
        float pull = expf(log_sharpness * (work->on_a_line ? LINE_DENSITY_POWER : DENSITY_POWER));
        double mass = work->mass ? MAX(work->mass[row] * work->mass_unit, 1e-10) : 1;
        work->sharpness[row] = expf(log_sharpness);
        work->pull[row] = CLAMP(pull, 1 / MOST_PULL, MOST_PULL) * (float)mass;
    }
}

static float squared_length(const weighing *work, int64_t row, int64_t rank)
{
    float length = (float)MIN(length_at(work, row, rank) * (1 / work->unit), 1e30);
    int32_t other = work->lists->index[row * work->lists->count + rank];
    return (length * work->sharpness[row]) * (length * work->sharpness[other]);
}

static void weigh_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing work = *(const weighing *)job;
    int64_t count = work.lists->count;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        float *weights = work.weights + row * count;
        for (int64_t rank = 0; rank < count; rank++) {
            float exponent = work.gain * (squared_length(&work, row, rank) - work.offset);
            float pull = work.pull[row] * work.pull[work.lists->index[row * count + rank]];
            weights[rank] = exponent < LAST_EXPONENT ? pull * expf(-MAX(exponent, 0)) : 0;
        }
    }
}

typedef double list_statistic(const weighing *work, int64_t row);

static double median_of(const weighing *work, list_statistic *statistic)
{
    double values[SAMPLE];
    int64_t total = shard_total(work->shard, work->lists->rows);
    int64_t count = MIN(total, SAMPLE);
    for (int64_t i = 0; i < count; i++) {
        int64_t row = i * total / count - shard_first(work->shard);
        values[i] = row >= 0 && row < work->lists->rows ? statistic(work, row) : 0;
    }
    (void)shard_sum(work->shard, values, count); /* If this fails, so does the shard's next call. */
    select_double(values, count, count / 2);
    return values[count / 2];
}

static double last_length(const weighing *work, int64_t row)
{
    return length_at(work, row, work->lists->count - 1);
}

static double first_step(const weighing *work, int64_t row)
{
    double first = length_at(work, row, 0);
    return first > 0 ? length_at(work, row, MIN(1, work->lists->count - 1)) / first : 1;
}

static double first_squared(const weighing *work, int64_t row)
{
    return squared_length(work, row, 0);
}

static double last_squared(const weighing *work, int64_t row)
{
    return squared_length(work, row, work->lists->count - 1);
}

/* Fits the Gaussian to how distances grow along the lists. */
static void shape_kernel(weighing *work)
{
    /* The kernel must span the gaps that chance leaves, and no more. Evenly spaced points leave
     * none, and random points on a line leave gaps of many times their spacing. That shows in the
     * step from the first neighbour to the second, whose median logarithm is 0 for the former and
     * ln 2 over the dimension for random points. */
    double step = work->on_a_line ? INFINITY : log(median_of(work, first_step));

    double width = MIN(MAX(NARROWEST + WIDENING * step, pow(step / 0.4, 3)), WIDEST);
    width += FEW_POINTS / (double)shard_total(work->shard, work->lists->rows);
    /* In many dimensions all neighbours are about equally far. Small differences then matter where
     * a cluster may be shorter than a list; elsewhere they would only cut off specks. */
    double first = median_of(work, first_squared);
    double growth = median_of(work, last_squared) - first;
    double sharpening = growth * MOST_SHARPENING > 2 ? MAX(2 / growth, 1) : MOST_SHARPENING;
    sharpening = work->small_clusters ? sharpening : 1;
    work->gain = (float)(0.5 * sharpening / (width * width));
    work->offset = (float)(MIN(first, 1) * (1 - 1 / sharpening));
}

/* Adds the ghosts' values to an array of one for each list. */
static bool extend(pool *owner, const weighing *work, float **values)
{
    return (*values = shard_extend(owner, work->shard, *values, sizeof **values)) != NULL;
}

static spectral_status fit_and_weigh(pool *owner, weighing *work)
{
    spectral_context *ctx = owner->ctx;
    int64_t n = work->lists->rows;
    double count = (double)work->lists->count;

    work->log_width = pool_array(owner, n, sizeof(float));
    work->sharpness = pool_array(owner, n, sizeof(float));
    work->pull = pool_array(owner, n, sizeof(float));
    if (!work->pull || !work->log_width || !work->sharpness)
        return SPECTRAL_ERR_MEMORY;
    if (count == 0)
        return SPECTRAL_OK;
    work->unit = median_of(work, last_length);
    work->unit = work->unit > DBL_MIN ? work->unit : 1;
    spectral_status status = parallel_for(ctx, n, 15, measure_widths, work);
    if (!status)
        status = extend(owner, work, &work->log_width)
                     ? parallel_for(ctx, n, 10 + count, smooth_widths, work)
                     : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    if (!extend(owner, work, &work->sharpness) || !extend(owner, work, &work->pull))
        return SPECTRAL_ERR_MEMORY;
    shape_kernel(work);
    return parallel_for(ctx, n, 5 * count, weigh_edges, work);
}

/* Lists that are longer than a cluster hide it. */
int64_t choose_neighbors(spectral_context *ctx, int64_t n, int64_t columns, int64_t k,
                         const spectral_options *options)
{
    if (option_is_set(options, SPECTRAL_OPT_NEIGHBORS))
        return option_int(ctx, options, SPECTRAL_OPT_NEIGHBORS);
    int64_t usual = columns == 1 ? LINE_NEIGHBORS : USUAL_NEIGHBORS;
    int64_t fitting = MIN((int64_t)ceil(sqrt((double)n)), k > 0 ? n / k : n);
    return CLAMP(fitting, CLOSEST, usual);
}

static spectral_status order_masses(pool *owner, const spectral_matrix *points, weighing *work)
{
    if (!points->weights)
        return SPECTRAL_OK;
    double *mass = pool_array(owner, points->rows, sizeof *mass);
    if (!mass)
        return SPECTRAL_ERR_MEMORY;
    double greatest = 0;
    for (int64_t i = 0; i < points->rows; i++) {
        mass[i] = points->weights[work->lists->order ? work->lists->order[i] : i];
        greatest = MAX(greatest, mass[i]);
    }
    int64_t shards = 1;
    const double *each = shard_join(owner, work->shard, &greatest, &shards, sizeof greatest);
    if (!each)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < shards; i++)
        greatest = MAX(greatest, each[i]);
    work->mass = mass;
    work->mass_unit = greatest > 1 && greatest < 1e6 ? 1 : 1 / greatest;
    return SPECTRAL_OK;
}

double *measure_reach(pool *owner, const spectral_neighbors *lists)
{
    double *reach = pool_zeros(owner, lists->rows, sizeof *reach);
    for (int64_t row = 0; reach && lists->count && row < lists->rows; row++)
        reach[row] = last_length(&(weighing){.lists = lists}, row);
    return reach;
}

spectral_status weigh_neighbors(pool *owner, const shard *own, const spectral_matrix *points,
                                spectral_neighbors *lists, int64_t k, float **weights,
                                const double **mass)
{
    spectral_context *ctx = owner->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "graph");
    note_text(ctx, "graph", "knn");
    note_text(ctx, "similarity", "local, with smoothed widths%s",
              lists->metric == SPECTRAL_METRIC_COSINE ? ", by cosine" : "");
    note_number(ctx, "neighbors", (double)lists->count);
    double least_cluster =
        STRAY_SHARE * (double)shard_total(own, points->rows) / (double)(k > 0 ? k : USUAL_COUNT);
    *weights = pool_array(owner, lists->rows, lists->count * (int64_t)sizeof **weights);
    weighing work = {.lists = lists,
                     .shard = own,
                     .weights = *weights,
                     .on_a_line = points->columns == 1,
                     .small_clusters = least_cluster < (double)lists->count};
    spectral_status status = *weights ? order_masses(owner, points, &work) : SPECTRAL_ERR_MEMORY;
    if (status || (status = fit_and_weigh(&scratch, &work)))
        return status;
    pool_drop(lists->distance);
    lists->distance = NULL;
    *mass = work.mass;
    return SPECTRAL_OK;
}

static spectral_status graph_of_lists(spectral_context *ctx, const spectral_matrix *points,
                                      spectral_neighbors *lists, int64_t k, spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    float *weights = NULL;
    const double *mass = NULL;
    spectral_status status = weigh_neighbors(&scratch, NULL, points, lists, k, &weights, &mass);
    return status ? status
                  : graph_from_weighted_lists(ctx, lists, weights, mass, NEIGHBOR_ASYMMETRY, out);
}

static spectral_status take_order(subject *of, int32_t *order)
{
    of->point = pool_adopt(&of->handle.pool, order);
    of->vertex = pool_array(&of->handle.pool, of->rows, sizeof *of->vertex);
    if (!of->vertex)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < of->rows; vertex++)
        of->vertex[order[vertex]] = vertex;
    return SPECTRAL_OK;
}

spectral_status subject_of_neighbors(spectral_context *ctx, const spectral_matrix *points,
                                     spectral_metric metric, int64_t k,
                                     const spectral_options *options, subject **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_neighbors *lists = NULL;
    OWNED spectral_graph *graph = NULL;
    OWNED subject *made = NULL;
    neighbor_request request = {
        .points = points,
        .metric = metric,
        .count = choose_neighbors(ctx, points->rows, points->columns, k, options),
        .may_renumber = true};
    stage_begin(ctx, "neighbors");
    spectral_status status = neighbors_search(ctx, &request, options, &lists);
    if (status)
        return status;
    double *reach = NULL;
    if (option_is_set(options, SPECTRAL_OPT_KEEP_MODEL) &&
        !(reach = measure_reach(&scratch, lists)))
        return SPECTRAL_ERR_MEMORY;
    if ((status = graph_of_lists(ctx, points, lists, k, &graph)) ||
        (status = subject_of_graph(ctx, graph, SUBJECT_NEIGHBORS, &made)) ||
        (lists->order && (status = take_order(made, lists->order))))
        return status;
    made->points = handle_hold(&made->handle, points);
    made->metric = metric;
    made->reach = reach ? pool_adopt(&made->handle.pool, reach) : NULL;
    *out = handle_retain(made);
    return SPECTRAL_OK;
}
