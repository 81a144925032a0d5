#include "graph/similarity.h"

#include "core/sort.h"
#include "graph/rows.h"

enum { SCALE_NEIGHBORS = 3 };
/* Near-duplicates would shrink a scale to nothing, so a neighbour counts as a copy within this
 * share of the distance to the last one. */
static const double COPY_SHARE = 1.0 / 16;
/* The Gaussian weights of a far outlier would all underflow. So its scale is widened until its last
 * neighbour weighs exp(-OUTLIER_EXPONENT). */
static const double OUTLIER_EXPONENT = 30;

spectral_status read_similarity(spectral_context *ctx, const spectral_options *options,
                                int32_t kind, spectral_graph *graph)
{
    similarity *rule = &graph->similarity;
    kind = option_is_set(options, SPECTRAL_OPT_SIGMA) ? SPECTRAL_SIMILARITY_GAUSSIAN : kind;
    rule->kind = choice_or(ctx, options, SPECTRAL_OPT_SIMILARITY, kind);
    if (rule->kind == SPECTRAL_SIMILARITY_ADAPTIVE)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the adaptive similarity is for the sparse knn graph of distances, without the "
                    "options \"sigma\", \"epsilon\", \"connect\" and \"graph-precision\"");
    note_text(ctx, "similarity", "%s", spectral_option_choice(SPECTRAL_OPT_SIMILARITY, rule->kind));
    if (rule->kind == SPECTRAL_SIMILARITY_GAUSSIAN && option_is_set(options, SPECTRAL_OPT_SIGMA)) {
        rule->sigma = option_real(ctx, options, SPECTRAL_OPT_SIGMA);
        note_number(ctx, "sigma", rule->sigma);
    }
    if (is_product(rule->kind) || rule->kind == SPECTRAL_SIMILARITY_CORRELATION)
        rule->negatives = choice_or(ctx, options, SPECTRAL_OPT_NEGATIVES, SPECTRAL_NEGATIVES_CLAMP);
    return SPECTRAL_OK;
}

spectral_status median_last_distance(spectral_context *ctx, const spectral_neighbors *lists,
                                     bool positive, double fallback, double *radius)
{
    SCOPED pool scratch = scratch_open(ctx);
    double *last = pool_array(&scratch, lists->rows, sizeof *last);
    if (!last)
        return SPECTRAL_ERR_MEMORY;
    int64_t count = 0;
    for (int64_t i = 0; i < lists->rows; i++)
        if (list_length(lists, i) > 0) {
            last[count] = lists->distance[list_start(lists, i + 1) - 1];
            count += !positive || last[count] > 0;
        }
    if (count > 0)
        select_double(last, count, count / 2);
    *radius = count > 0 ? last[count / 2] : fallback;
    return SPECTRAL_OK;
}

typedef struct scaling {
    const spectral_neighbors *lists;
    double *own; /* from each list alone; 0 if it holds nothing but copies */
    double *scale;
    double typical;
} scaling;

static void measure_scales(void *job, int64_t begin, int64_t end, int worker, double *unmeasured)
{
    const scaling *scales = job;
    const spectral_neighbors *lists = scales->lists;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        int64_t last = list_start(lists, i + 1) - 1;
        int64_t e = list_start(lists, i);
        double radius = e <= last ? chord(lists->metric, lists->distance[last]) : 0;
        while (e <= last && chord(lists->metric, lists->distance[e]) <= COPY_SHARE * radius)
            e++;
        int64_t count = MIN(last + 1 - e, SCALE_NEIGHBORS);
        double mean = 0;
        for (int64_t k = 0; k < count; k++)
            mean += chord(lists->metric, lists->distance[e + k]) / (double)count;
        scales->own[i] = mean;
        *unmeasured += scales->own[i] == 0;
    }
}

static double own_scale(const scaling *scales, int64_t vertex)
{
    return scales->own[vertex] > 0 ? scales->own[vertex] : scales->typical;
}

static void widen_outliers(void *job, int64_t begin, int64_t end, int worker)
{
    const scaling *scales = job;
    const spectral_neighbors *lists = scales->lists;
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        double scale = own_scale(scales, i);
        if (list_length(lists, i) > 0) {
            int64_t last = list_start(lists, i + 1) - 1;
            double gap = chord(lists->metric, lists->distance[last]);
            double wide =
                gap / own_scale(scales, lists->index[last]) * gap / (2 * OUTLIER_EXPONENT);
            scale = CLAMP(wide, scale, DBL_MAX);
        }
        scales->scale[i] = scale;
    }
}

static spectral_status typical_width(spectral_context *ctx, const spectral_neighbors *lists,
                                     double *width)
{
    spectral_status status = median_last_distance(ctx, lists, true, 1, width);
    if (!status)
        *width = chord(lists->metric, *width);
    return status;
}

spectral_status choose_widths(spectral_context *ctx, const spectral_neighbors *lists,
                              spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    if (graph->similarity.kind == SPECTRAL_SIMILARITY_GAUSSIAN) {
        spectral_status status = typical_width(ctx, lists, &graph->similarity.sigma);
        note_number(ctx, "sigma", graph->similarity.sigma);
        return status;
    }
    scaling scales = {lists, pool_array(&scratch, graph->n, sizeof(double)),
                      pool_array(&graph->handle.pool, graph->n, sizeof(double)), 0};
    if (!scales.own || !scales.scale)
        return SPECTRAL_ERR_MEMORY;
    graph->similarity.scale = scales.scale;
    double unmeasured = 0;
    spectral_status status =
        parallel_sum(ctx, graph->n, 10, measure_scales, &scales, 1, &unmeasured);
    if (!status && unmeasured > 0)
        status = typical_width(ctx, lists, &scales.typical);
    return status ? status : parallel_for(ctx, graph->n, 10, widen_outliers, &scales);
}

static double exponent_at(const similarity *rule, int64_t a, int64_t b, double length)
{
    return gaussian_exponent(length, sigma_of(rule, a), sigma_of(rule, b));
}

double similarity_at(const similarity *rule, spectral_metric metric, int64_t a, int64_t b,
                     double distance)
{
    if (rule->kind == SPECTRAL_SIMILARITY_CONSTANT)
        return 1;
    if (is_gaussian(rule->kind))
        return gaussian_weight(chord(metric, distance), sigma_of(rule, a), sigma_of(rule, b));
    return apply_negatives(metric == SPECTRAL_METRIC_COSINE ? 1 - distance : -distance,
                           rule->negatives);
}

typedef struct list_weighting {
    const spectral_neighbors *lists;
    const spectral_graph *graph;
    const typed_strip_kernels *kernels;
    void *weights;
} list_weighting;

static void weigh_gaussians(const list_weighting *scales, int64_t begin, int64_t end)
{
    const spectral_neighbors *lists = scales->lists;
    const similarity rule = scales->graph->similarity;
    spectral_type type = scales->graph->type;
    for (int64_t i = begin; i < end; i++)
        for (int64_t e = list_start(lists, i), last = list_start(lists, i + 1); e < last; e++) {
            double length = chord(lists->metric, lists->distance[e]);
            double exponent = exponent_at(&rule, i, lists->index[e], length);
            real_put(scales->weights, type, e, MAX(exponent, 2 * LEAST_WEIGHT_EXPONENT));
        }
    int64_t first = list_start(lists, begin);
    scales->kernels->exponentiate((char *)scales->weights + first * type_size(type),
                                  list_start(lists, end) - first, LEAST_WEIGHT_EXPONENT);
}

/* Returns the first list with a similarity that is refused. */
static int64_t weigh_some_lists(void *job, int64_t begin, int64_t end, int worker)
{
    const list_weighting *scales = job;
    const spectral_neighbors *lists = scales->lists;
    const spectral_graph *graph = scales->graph;
    bool gaussian = is_gaussian(graph->similarity.kind);
    (void)worker;
    if (gaussian)
        weigh_gaussians(scales, begin, end);
    for (int64_t i = begin; i < end && (!gaussian || graph->mass); i++)
        for (int64_t e = list_start(lists, i); e < list_start(lists, i + 1); e++) {
            int64_t j = lists->index[e];
            double weight = gaussian ? real_at(scales->weights, graph->type, e)
                                     : similarity_at(&graph->similarity, lists->metric, i, j,
                                                     lists->distance[e]);
            if (weight < 0)
                return i;
            real_put(scales->weights, graph->type, e, weight * pair_mass(graph, i, j));
        }
    return end;
}

spectral_status weigh_lists(spectral_context *ctx, const spectral_neighbors *lists, bool mutual,
                            spectral_graph *graph)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t asymmetry = mutual ? SPECTRAL_ASYMMETRY_MIN : SPECTRAL_ASYMMETRY_MAX;
    if (graph->similarity.kind == SPECTRAL_SIMILARITY_CONSTANT && !graph->mass)
        return join_lists(ctx, lists, NULL, asymmetry, graph);
    int64_t entries = list_start(lists, lists->rows);
    list_weighting scales = {lists, graph, strip_kernels_of(strip_kernels_for(ctx), graph->type),
                             pool_array(&scratch, entries, type_size(graph->type))};
    if (!scales.weights)
        return SPECTRAL_ERR_MEMORY;
    int64_t faulty = 0;
    spectral_status status =
        parallel_find(ctx, graph->n, 5 + 3 * (double)entries / (double)graph->n, weigh_some_lists,
                      &scales, &faulty);
    if (status)
        return status;
    if (faulty < graph->n)
        return refuse_negative_pair(ctx, faulty, lists->index[list_start(lists, faulty + 1) - 1]);
    return join_lists(ctx, lists, scales.weights, asymmetry, graph);
}

spectral_status refuse_negative_pair(spectral_context *ctx, int64_t a, int64_t b)
{
    return fail(ctx, SPECTRAL_ERR_DATA,
                "rows %" PRId64 " and %" PRId64 " have a negative similarity: " NEGATIVES_ADVICE, a,
                b);
}

typedef struct weighed_distances {
    const spectral_graph *distances;
    const typed_strip_kernels *kernels;
} weighed_distances;

static void read_weighed_row(const spectral_graph *graph, int64_t row, double *weights)
{
    const weighed_distances *source = graph->storage;
    source->distances->form->read_row(source->distances, row, weights);
    bool gaussian = is_gaussian(graph->similarity.kind);
    for (int64_t j = 0; j < graph->n; j++)
        weights[j] = gaussian ? exponent_at(&graph->similarity, row, j, weights[j]) : 0;
    source->kernels->exponentiate(weights, graph->n, LEAST_WEIGHT_EXPONENT);
    for (int64_t j = 0; graph->mass && j < graph->n; j++)
        weights[j] *= pair_mass(graph, row, j);
    weights[row] = 0;
}

spectral_status weigh_all_pairs(spectral_context *ctx, const spectral_graph *distances,
                                const spectral_graph *like, spectral_graph **out)
{
    static const graph_form WEIGHED_FORM = {.read_row = read_weighed_row};
    weighed_distances source = {distances, &strip_kernels_for(ctx)->of_double};
    spectral_graph weighed = {.n = like->n,
                              .mass = like->mass,
                              .similarity = like->similarity,
                              .form = &WEIGHED_FORM,
                              .storage = &source,
                              .type = like->type,
                              .row_nanos = distances->row_nanos + 2 * (double)like->n};
    return graph_densify(ctx, &weighed, out);
}

spectral_status check_underflow(spectral_context *ctx, const spectral_graph *graph)
{
    if (graph->similarity.kind != SPECTRAL_SIMILARITY_GAUSSIAN || graph->volume > 0 || graph->n < 2)
        return SPECTRAL_OK;
    return fail(ctx, SPECTRAL_ERR_DATA,
                "with a sigma of %g every weight underflows to 0: raise the option \"sigma\", or "
                "leave it to be chosen from the data",
                graph->similarity.sigma);
}
