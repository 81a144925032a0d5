/* The silhouette. Past EXACT_ROWS, each cluster is stood in for by a sample of its own. */
#include "core/random.h"
#include "kernels/screen.h"
#include "metrics/distances.h"
#include "metrics/labels.h"

enum { EXACT_ROWS = 10000, LEAST_OF_CLUSTER = 32, LEAST_SCORED = 1000, GROUP = DISTANCE_BATCH };
enum { CHEAP_COLUMNS = 32 };

/* The rows that are measured, cluster by cluster. */
typedef struct silhouette {
    const row_functions *doubles;
    int64_t clusters;
    int64_t *starts;
    int32_t *rows;
    int32_t *labels; /* this and the next two go by the place in `rows` */
    double *own;     /* a row's own weight */
    double *weights; /* of all the rows that it stands for */
    double *masses;
    bool sampled;

    int32_t scored[GROUP];
    double *distances[GROUP];
    double scores[GROUP];
} silhouette;

/* Of a row's weight, 1 at the most is the row itself, and the rest are its repeats. */
static double score_row(const silhouette *all, int64_t place, double *distances)
{
    int64_t label = all->labels[place];
    double within = 0;
    double outside = INFINITY;
    distances[place] = 0;
    for (int64_t c = 0; c < all->clusters; c++) {
        int64_t first = all->starts[c];
        double sum = all->doubles->product(distances + first, 1, all->weights + first,
                                           all->starts[c + 1] - first);
        if (c == label)
            within = sum;
        else
            outside = MIN(outside, sum / all->masses[c]);
    }
    double rest = all->masses[label] - all->weights[place] / MAX(all->own[place], 1);
    if (rest <= 0)
        return 0;
    within /= rest;
    return within == outside ? 0 : (outside - within) / MAX(within, outside);
}

static void score_rows(void *job, int64_t begin, int64_t end, int worker)
{
    silhouette *all = job;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        all->scores[i] = score_row(all, all->scored[i], all->distances[i]);
}

/* Keeps of each cluster its share of EXACT_ROWS, but not so few that its mean is a guess. */
static void keep_sample(silhouette *all, const spectral_matrix *data, int64_t items,
                        random_stream *random)
{
    int64_t kept = 0;
    for (int32_t c = 0; c < all->clusters; c++) {
        int32_t *members = all->rows + all->starts[c];
        int64_t size = all->starts[c + 1] - all->starts[c];
        int64_t taken = MIN(size, MAX(divide_up(size * EXACT_ROWS, items), LEAST_OF_CLUSTER));
        if (all->sampled)
            random_shuffle(random, members, size, taken);
        all->starts[c] = kept;
        for (int64_t m = 0; m < taken; m++, kept++) {
            all->rows[kept] = members[m];
            all->labels[kept] = c;
            all->own[kept] = item_weight(data, items, all->rows[kept]);
            all->weights[kept] = all->own[kept] * ((double)size / (double)taken);
            all->masses[c] += all->weights[kept];
        }
    }
    all->starts[all->clusters] = kept;
}

static spectral_status choose_rows(pool *scratch, const spectral_matrix *data, int64_t items,
                                   const int32_t *labels, uint64_t seed, silhouette *all)
{
    all->labels = pool_array(scratch, items, sizeof *all->labels);
    all->rows = pool_array(scratch, items, sizeof *all->rows);
    if (!all->labels || !all->rows)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        labels_compact(scratch->ctx, labels, items, all->labels, &all->clusters);
    if (status)
        return status;
    int64_t most = MIN(items, EXACT_ROWS + LEAST_OF_CLUSTER * all->clusters);
    all->starts = pool_array(scratch, all->clusters + 1, sizeof *all->starts);
    all->masses = pool_zeros(scratch, all->clusters, sizeof *all->masses);
    all->own = pool_array(scratch, most, sizeof *all->own);
    all->weights = pool_array(scratch, most, sizeof *all->weights);
    if (!all->starts || !all->masses || !all->own || !all->weights)
        return SPECTRAL_ERR_MEMORY;
    labels_group(all->labels, items, all->clusters, all->starts, all->rows);
    all->sampled = items > EXACT_ROWS;
    random_stream random = random_open(seed, 0);
    keep_sample(all, data, items, &random);
    return SPECTRAL_OK;
}

/* The mean score of `scored` evenly spaced rows. */
static spectral_status mean_score(silhouette *all, const distance_source *source, int64_t scored,
                                  double *value)
{
    double sum = 0;
    double mass = 0;
    for (int64_t first = 0; first < scored; first += GROUP) {
        int64_t count = MIN(GROUP, scored - first);
        for (int64_t i = 0; i < count; i++)
            all->scored[i] = (int32_t)((first + i) * source->count / scored);
        spectral_status status = stage_progress(source->ctx, (double)first / (double)scored);
        if (!status)
            status = distances_measure(source, all->scored, count, all->distances);
        double nanos = 0.3 * (double)source->count + 3 * (double)all->clusters;
        if (!status)
            status = parallel_for(source->ctx, count, nanos, score_rows, all);
        if (status)
            return status;
        for (int64_t i = 0; i < count; i++) {
            sum += all->weights[all->scored[i]] * all->scores[i];
            mass += all->weights[all->scored[i]];
        }
    }
    *value = sum / mass;
    return SPECTRAL_OK;
}

spectral_status spectral_labels_silhouette(spectral_context *ctx, const spectral_matrix *points,
                                           spectral_metric metric, const int32_t *labels,
                                           const spectral_options *options, double *value)
{
    spectral_status status = CHECK_POINTERS(ctx, points, labels, value);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    stage_begin(ctx, "silhouette");
    int64_t items = 0;
    silhouette all = {.doubles = &screen_kernels_for(ctx)->of_type[SPECTRAL_FLOAT64]};
    status = distances_check(ctx, points, metric, &items);
    if (!status)
        status = choose_rows(&scratch, points, items, labels, option_seed(ctx, options), &all);
    if (status)
        return status;
    *value = 0;
    note_text(ctx, "silhouette", "exact");
    int64_t count = all.starts[all.clusters];
    if (all.clusters == 1 || count < 2)
        return SPECTRAL_OK;

    int64_t scored = MIN(count, MAX((int64_t)EXACT_ROWS * EXACT_ROWS / count, LEAST_SCORED));
    /* An estimate is not worth seconds. The mean of this many scores errs by about 0.01. */
    if (count < items && metric != SPECTRAL_METRIC_GIVEN &&
        (points->start || points->columns > CHEAP_COLUMNS))
        scored = MIN(scored, LEAST_SCORED);
    if (scored < items)
        note_text(ctx, "silhouette",
                  "estimated from %" PRId64 " rows, each measured against %" PRId64, scored, count);
    int64_t stride = round_up(count, 8);
    double *distances = pool_array(&scratch, GROUP * stride, sizeof *distances);
    OWNED handle *owner = handle_create(ctx, sizeof *owner);
    if (!distances || !owner)
        return SPECTRAL_ERR_MEMORY;
    for (int i = 0; i < GROUP; i++)
        all.distances[i] = distances + i * stride;
    distance_source source;
    status = distances_open(owner, points, metric, false, all.rows, count, &source);
    return status ? status : mean_score(&all, &source, scored, value);
}
