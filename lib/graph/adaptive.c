/* Local scaling (Zelnik-Manor and Perona 2004) with smoothed widths. A vertex's width s is the
 * geometric mean, over it and its neighbours, of the distance to the second nearest point. The mean
 * follows the density but averages out sampling noise, so a point inside a gap keeps the narrow
 * width of its neighbours.
 *
 * With q = d² / (s_i s_j), an entry of a neighbour list weighs
 *
 *     exp(-g q) / sqrt(s_i s_j),
 *
 * and an edge weighs the mean of its two entries. The divisor makes cuts through dense regions more
 * expensive, which neighbour lists alone would not. fit_kernel() sets the gain g from the intrinsic
 * dimension. */
#include "graph/adaptive.h"

#include "core/sort.h"
#include "graph/similarity.h"
#include "graph/weighing.h"

enum { SAMPLE = KERNEL_SAMPLE };

/* Entries with a larger exponent g q, whose Gaussian is below about 1e-9, are dropped. */
static const float MOST_EXPONENT = 20.7F;
/* Neighbours with a larger exponent lie across a gap, and are not used to estimate the
 * dimension. */
static const float GAP_EXPONENT = 6;
/* Near-duplicates would shrink the widths around them. So the distance to the second neighbour is
 * raised to at least this fraction of the distance to the last. */
static const float COPY_SHARE = 1.0F / 24;
/* The density multiplies or divides a vertex's weights by at most this factor. */
static const float MOST_DENSITY_FACTOR = 100;

static double distance_at(const spectral_neighbors *lists, int64_t row, int64_t rank)
{
    int64_t last = list_length(lists, row) - 1;
    return chord(lists->metric, lists->distance[list_start(lists, row) + MIN(rank, last)]);
}

/* In the geometry's unit, and within the range of float. */
static float length_at(const weighing *work, int64_t row, int64_t rank)
{
    return (float)CLAMP(distance_at(work->lists, row, rank) / work->shape->unit, 1e-18, 1e18);
}

/* Exact duplicates of a row come first in its list, and are skipped when widths are measured. */
static int64_t count_copies(const spectral_neighbors *lists, int64_t row)
{
    int64_t rank = 0;
    while (rank < list_length(lists, row) && distance_at(lists, row, rank) == 0)
        rank++;
    return rank;
}

void find_second_nearest(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        work->second[row] = logf(MAX(length_at(work, row, count_copies(work->lists, row) + 1),
                                     COPY_SHARE * length_at(work, row, work->lists->count - 1)));
}

static float relative_mass(const weighing *work, int64_t vertex)
{
    return work->mass ? (float)MAX(work->mass[vertex] / work->mean_mass, 1e-10) : 1;
}

void smooth_widths(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing *work = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        const int32_t *near = work->lists->index + list_start(work->lists, row);
        int64_t count = list_length(work->lists, row);
        float sum = work->second[row];
        for (int64_t rank = 0; rank < count; rank++)
            sum += work->second[near[rank]];
        work->inverse_width[row] = expf(-sum / (float)(count + 1));
        float edge_factor = sqrtf(work->inverse_width[row]);
        work->edge_factor[row] = CLAMP(edge_factor, 1 / MOST_DENSITY_FACTOR, MOST_DENSITY_FACTOR) *
                                 relative_mass(work, row);
    }
}

/* Estimates the spacing and the dimension at a vertex. `last` is the rank of the last neighbour
 * before any gap. */
static neighborhood measure_neighborhood(const weighing *work, int64_t row, int64_t last)
{
    const spectral_neighbors *lists = work->lists;
    int64_t count = list_length(lists, row);
    float radius = length_at(work, row, count - 1);
    neighborhood local = {radius, logf(radius), logf(length_at(work, row, NEAR_RANK - 1)),
                          (float)(1 / work->shape->dimension)};
    /* In d dimensions, ln(r_j / r_i) has the mean (1/i + ... + 1/(j - 1)) / d. */
    if (last >= NEAR_RANK) {
        float far = last == count - 1 ? local.spacing : logf(length_at(work, row, last));
        local.inverse_dimension =
            (far - local.near_spacing) / (work->harmonic[last] - work->harmonic[NEAR_RANK - 1]);
    }
    if (work->mass) {
        float mass = 0;
        for (int64_t entry = list_start(lists, row); entry < list_start(lists, row + 1); entry++)
            mass += relative_mass(work, lists->index[entry]);
        float mass_correction = logf(mass / (float)count) / (float)work->shape->dimension;
        local.spacing -= mass_correction;
        local.near_spacing -= mass_correction;
    }
    return local;
}

void weigh_edges(void *job, int64_t begin, int64_t end, int worker)
{
    const weighing work = *(const weighing *)job;
    (void)worker;
    for (int64_t row = begin; row < end; row++) {
        int64_t first = list_start(work.lists, row);
        int64_t last = 0;
        for (int64_t rank = 0; rank < list_length(work.lists, row); rank++) {
            int32_t other = work.lists->index[first + rank];
            float length = length_at(&work, row, rank);
            float square =
                (length * work.inverse_width[row]) * (length * work.inverse_width[other]);
            float exponent = work.gain * square;
            float edge_factor = work.edge_factor[row] * work.edge_factor[other];
            work.weights[first + rank] =
                exponent < MOST_EXPONENT ? edge_factor * expf(-exponent) : 0;
            last = exponent < GAP_EXPONENT ? rank : last;
        }
        work.shape->around[row] = measure_neighborhood(&work, row, last);
    }
}

static double median(double *values, int64_t count, double fallback)
{
    if (count == 0)
        return fallback;
    select_double(values, count, count / 2);
    return values[count / 2];
}

/* The kernel must be just wide enough to bridge the gaps of random sampling. Their size shows in
 * ln(r_2 / r_1), where r_i is the distance to the i-th neighbour. Its median is ln 2 / d for random
 * points in d dimensions (Facco et al. 2017), and 0 for evenly spaced ones. */
void fit_kernel(weighing *work, int64_t vertices, int64_t columns)
{
    const spectral_neighbors *lists = work->lists;
    double radii[SAMPLE];
    double steps[SAMPLE];
    double growths[SAMPLE];
    int64_t count = 0;
    for (int64_t i = 0; i < MIN(lists->rows, SAMPLE); i++) {
        int64_t row = i * lists->rows / MIN(lists->rows, SAMPLE);
        int64_t first = count_copies(lists, row);
        if (first == list_length(lists, row))
            continue;
        radii[count] = distance_at(lists, row, lists->count - 1);
        steps[count] = log(distance_at(lists, row, first + 1) / distance_at(lists, row, first));
        growths[count] =
            log(distance_at(lists, row, first + NEAR_RANK - 1) / distance_at(lists, row, first));
        count++;
    }
    double step = median(steps, count, M_LN2);
    double growth = median(growths, count, 1);
    work->shape->unit = MAX(median(radii, count, 1), DBL_MIN);
    /* ln(r_4 / r_1) is about 1.6 / d. On a lattice it can be 0, so d is capped at the number of
     * columns. */
    work->shape->dimension = CLAMP(1.6 / MAX(growth, 1e-3), 1, (double)columns);
    work->shape->disorder = MIN(step * work->shape->dimension / M_LN2, 1);
    double sigma = MIN(MAX(0.85 + 1.4 * step, pow(step / 0.4, 3)), 8);
    sigma += 32 / (double)vertices / MAX(work->shape->dimension - 1, 1);
    /* In many dimensions all neighbours are about equally far, and small differences matter. */
    double sharpening = CLAMP(work->shape->dimension / 8, 1, 5);
    work->gain = (float)(0.5 * sharpening / (sigma * sigma));
}

spectral_status weighing_allocate(pool *scratch, weighing *work, int64_t n)
{
    const spectral_neighbors *lists = work->lists;
    work->second = pool_array(scratch, n, sizeof(float));
    work->inverse_width = pool_array(scratch, n, sizeof(float));
    work->edge_factor = pool_array(scratch, n, sizeof(float));
    work->harmonic = pool_zeros(scratch, lists->count + 1, sizeof(float));
    if (!work->second || !work->inverse_width || !work->edge_factor || !work->harmonic)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 1; i <= lists->count; i++)
        work->harmonic[i] = work->harmonic[i - 1] + 1 / (float)i;
    return SPECTRAL_OK;
}

static spectral_status compute_weights(pool *scratch, weighing *work, int64_t columns)
{
    const spectral_neighbors *lists = work->lists;
    int64_t n = lists->rows;
    if (weighing_allocate(scratch, work, n))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; work->mass && vertex < n; vertex++)
        work->mean_mass += work->mass[vertex] / (double)n;
    fit_kernel(work, n, columns);
    if (list_start(lists, n) == 0)
        return SPECTRAL_OK;

    double count = (double)lists->count;
    spectral_status status = parallel_for(scratch->ctx, n, 5, find_second_nearest, work);
    if (!status)
        status = parallel_for(scratch->ctx, n, 10 + count, smooth_widths, work);
    return status ? status : parallel_for(scratch->ctx, n, 20 + 5 * count, weigh_edges, work);
}

static spectral_status create_geometry(spectral_context *ctx, const spectral_neighbors *lists,
                                       const spectral_matrix *points, geometry **out)
{
    OWNED geometry *shape = handle_create(ctx, sizeof *shape);
    if (!shape)
        return SPECTRAL_ERR_MEMORY;
    pool *owner = &shape->handle.pool;
    shape->neighbors = lists->count;
    shape->points = handle_hold(&shape->handle, points);
    shape->around = pool_zeros(owner, lists->rows, sizeof *shape->around);
    if (lists->order)
        shape->point = pool_copy(owner, lists->order, lists->rows, sizeof *shape->point);
    if (!shape->around || (lists->order && !shape->point))
        return SPECTRAL_ERR_MEMORY;
    *out = handle_retain(shape);
    return SPECTRAL_OK;
}

spectral_status adaptive_graph_of_lists(spectral_context *ctx, const spectral_neighbors *lists,
                                        const double *mass, const spectral_matrix *points,
                                        spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED geometry *shape = NULL;
    stage_begin(ctx, "graph");
    note_text(ctx, "graph", "knn");
    note_text(ctx, "similarity", "adaptive");
    note_number(ctx, "neighbors", (double)MAX(lists->count, 1));
    spectral_status status = create_geometry(ctx, lists, points, &shape);
    if (status)
        return status;
    double *ordered = mass ? pool_array(&scratch, lists->rows, sizeof *ordered) : NULL;
    weighing work = {.lists = lists, .mass = ordered, .shape = shape};
    work.weights = pool_array(&scratch, list_start(lists, lists->rows), sizeof(float));
    if (!work.weights || (mass && !ordered))
        return SPECTRAL_ERR_MEMORY;
    for (int64_t vertex = 0; mass && vertex < lists->rows; vertex++)
        ordered[vertex] = mass[vertex_point(shape, vertex)];
    status = compute_weights(&scratch, &work, points ? points->columns : INT32_MAX);
    if (!status)
        status = graph_from_weighted_lists(ctx, lists, work.weights, ordered,
                                           SPECTRAL_ASYMMETRY_MEAN, out);
    if (status)
        return status;
    (*out)->similarity.kind = SPECTRAL_SIMILARITY_ADAPTIVE;
    (*out)->geometry = handle_hold(&(*out)->handle, shape);
    return SPECTRAL_OK;
}

bool options_ask_adaptive(spectral_context *ctx, const spectral_options *options)
{
    static const spectral_option others[] = {SPECTRAL_OPT_SIGMA, SPECTRAL_OPT_EPSILON,
                                             SPECTRAL_OPT_GRAPH_PRECISION};
    for (int64_t i = 0; i < COUNT_OF(others); i++)
        if (option_is_set(options, others[i]))
            return false;
    return choice_or(ctx, options, SPECTRAL_OPT_SIMILARITY, SPECTRAL_SIMILARITY_ADAPTIVE) ==
               SPECTRAL_SIMILARITY_ADAPTIVE &&
           choice_or(ctx, options, SPECTRAL_OPT_GRAPH, SPECTRAL_GRAPH_KNN) == SPECTRAL_GRAPH_KNN &&
           choice_or(ctx, options, SPECTRAL_OPT_GRAPH_FORM, SPECTRAL_FORM_SPARSE) ==
               SPECTRAL_FORM_SPARSE &&
           !option_int(ctx, options, SPECTRAL_OPT_CONNECT);
}

int64_t adaptive_neighbors(spectral_context *ctx, int64_t rows, const spectral_options *options)
{
    int64_t count = choice_or(ctx, options, SPECTRAL_OPT_NEIGHBORS,
                              (int32_t)CLAMP(1.5 * sqrt((double)rows), 5, ADAPTIVE_NEIGHBORS));
    return MIN(count, MAX(rows - 1, 1));
}

spectral_status adaptive_graph_of_points(spectral_context *ctx, const spectral_matrix *points,
                                         const spectral_options *options, spectral_graph **out)
{
    OWNED spectral_neighbors *lists = NULL;
    neighbor_request request = {.points = points,
                                .metric = SPECTRAL_METRIC_EUCLIDEAN,
                                .count = adaptive_neighbors(ctx, points->rows, options),
                                .may_renumber = true,
                                .for_clustering = true};
    stage_begin(ctx, "neighbors");
    spectral_status status = neighbors_search(ctx, &request, options, &lists);
    return status ? status : adaptive_graph_of_lists(ctx, lists, points->weights, points, out);
}

spectral_status graph_in_row_order(spectral_context *ctx, const spectral_graph *graph,
                                   spectral_graph **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    if (!graph->geometry || !graph->geometry->point) {
        *out = handle_retain(graph);
        return SPECTRAL_OK;
    }
    int32_t *vertex = pool_array(&scratch, graph->n, sizeof *vertex);
    if (!vertex)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < graph->n; i++)
        vertex[graph->geometry->point[i]] = i;
    spectral_status status = graph_subgraph(ctx, graph, vertex, graph->n, out);
    if (!status)
        (*out)->reordered = handle_hold(&(*out)->handle, graph);
    return status;
}
