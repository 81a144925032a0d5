/* The public calls, and lists that the caller found. */
#include "core/sort.h"
#include "neighbors/collector.h"

enum { DEFAULT_COUNT = 10 };

static spectral_status check_metric(spectral_context *ctx, spectral_metric metric)
{
    if (metric < SPECTRAL_METRIC_EUCLIDEAN || metric > SPECTRAL_METRIC_DOT ||
        metric == SPECTRAL_METRIC_GIVEN)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the metric must be Euclidean, cosine or dot, not %d", (int)metric);
    return SPECTRAL_OK;
}

static spectral_status check_and_search(spectral_context *ctx, const neighbor_request *request,
                                        const spectral_options *options, spectral_neighbors **out)
{
    const spectral_matrix *queries = request->queries;
    spectral_status status = check_metric(ctx, request->metric);
    if (!status)
        status = matrix_check_complete(ctx, request->points);
    if (!status && queries)
        status = matrix_check_complete(ctx, queries);
    if (status)
        return status;
    if (queries && queries->columns != request->points->columns)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the queries have %" PRId64 " columns, but the points have %" PRId64,
                    queries->columns, request->points->columns);
    stage_begin(ctx, "neighbors");
    return neighbors_search(ctx, request, options, out);
}

spectral_status spectral_neighbors_find(spectral_context *ctx, const spectral_matrix *points,
                                        const spectral_matrix *queries, spectral_metric metric,
                                        const spectral_options *options, spectral_neighbors **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = option_int(ctx, options, SPECTRAL_OPT_NEIGHBORS);
    neighbor_request request = {points, queries, metric, .count = count ? count : DEFAULT_COUNT};
    status = check_and_search(ctx, &request, options, out);
    if (!status)
        options_warn_unused(ctx, options, TOPIC(NEIGHBORS));
    return status;
}

spectral_status spectral_neighbors_within(spectral_context *ctx, const spectral_matrix *points,
                                          const spectral_matrix *queries, spectral_metric metric,
                                          double radius, spectral_neighbors **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, points);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (isnan(radius) || (radius < 0 && metric != SPECTRAL_METRIC_DOT))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the radius is %g, which no distance can be",
                    radius);
    neighbor_request request = {points, queries, metric, .radius = radius};
    return check_and_search(ctx, &request, NULL, out);
}

typedef struct given_lists {
    const int32_t *indices;
    const double *distances;
    int64_t count;
    spectral_neighbors *lists;
} given_lists;

static bool is_listed(int64_t row, int32_t index)
{
    return index != row && index != -1;
}

/* Others' searches in float leave a cosine distance slightly out of its range. */
static bool is_distance(spectral_metric metric, double distance)
{
    if (metric == SPECTRAL_METRIC_COSINE)
        return distance >= -1e-5 && distance <= 2 + 1e-5;
    return isfinite(distance) && (distance >= 0 || metric == SPECTRAL_METRIC_DOT);
}

/* Copies and sorts a row's list. A fault is described in `message`. */
static bool copy_list(const given_lists *given, int64_t row, char message[MESSAGE_SIZE])
{
    const spectral_neighbors *lists = given->lists;
    const int32_t *from = given->indices + row * given->count;
    int32_t *index = lists->index + lists->start[row];
    double *distance = lists->distance + lists->start[row];
    int64_t length = 0;
    for (int64_t j = 0; j < given->count; j++)
        if (is_listed(row, from[j]))
            index[length++] = from[j];
    sort_int32(index, length);
    for (int64_t j = 0; j < length; j++) {
        bool exists = index[j] >= 0 && index[j] < lists->rows;
        if (!exists || (j > 0 && index[j] == index[j - 1])) {
            write_message(message, "the neighbour %d%s", (int)index[j],
                          exists ? " twice" : ", which is not a row");
            return false;
        }
    }
    for (int64_t j = 0, kept = 0; j < given->count; j++) {
        double value = given->distances[row * given->count + j];
        if (!is_listed(row, from[j]))
            continue;
        if (!is_distance(lists->metric, value)) {
            write_message(message, "the neighbour %d at %g, which is no distance of this metric",
                          (int)from[j], value);
            return false;
        }
        index[kept] = from[j];
        distance[kept++] = lists->metric == SPECTRAL_METRIC_COSINE ? CLAMP(value, 0, 2) : value;
    }
    sort_list(distance, index, length);
    return true;
}

static int64_t copy_lists(void *job, int64_t begin, int64_t end, int worker)
{
    char message[MESSAGE_SIZE];
    (void)worker;
    while (begin < end && copy_list(job, begin, message))
        begin++;
    return begin;
}

static void count_listed(void *job, int64_t begin, int64_t end, int worker)
{
    const given_lists *given = job;
    (void)worker;
    for (int64_t row = begin; row < end; row++)
        for (int64_t j = 0; j < given->count; j++)
            given->lists->start[row] += is_listed(row, given->indices[row * given->count + j]);
}

spectral_status spectral_neighbors_create(spectral_context *ctx, int64_t rows, int64_t count,
                                          const int32_t *indices, const double *distances,
                                          spectral_metric metric, spectral_neighbors **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, indices, distances);
    if (!status)
        status = check_metric(ctx, metric);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    if (rows < 1 || rows > INT32_MAX || count < 1 || count > INT32_MAX)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "there are %" PRId64 " lists of %" PRId64 ": both must be from 1 to 2147483647",
                    rows, count);
    OWNED spectral_neighbors *lists = NULL;
    if ((status = lists_allocate(ctx, rows, count, &lists)))
        return status;
    lists->metric = metric;
    lists->recall = NAN;
    lists->start = pool_zeros(&lists->handle.pool, rows + 1, sizeof *lists->start);
    if (!lists->start)
        return SPECTRAL_ERR_MEMORY;

    given_lists given = {indices, distances, count, lists};
    if ((status = parallel_for(ctx, rows, (double)count, count_listed, &given)))
        return status;
    lists->count = 0;
    for (int64_t row = 0; row < rows; row++)
        lists->count = MAX(lists->count, lists->start[row]);
    counts_to_starts(lists->start, rows);
    int64_t faulty;
    if ((status = parallel_find(ctx, rows, 30 * (double)count, copy_lists, &given, &faulty)))
        return status;
    char message[MESSAGE_SIZE];
    if (faulty < rows && !copy_list(&given, faulty, message))
        return fail(ctx, SPECTRAL_ERR_DATA, "row %" PRId64 " lists %s", faulty, message);
    *out = handle_retain(lists);
    return SPECTRAL_OK;
}

void spectral_neighbors_free(spectral_neighbors *neighbors)
{
    handle_release(neighbors);
}

int64_t spectral_neighbors_rows(const spectral_neighbors *neighbors)
{
    return neighbors->rows;
}

static bool has_row(const spectral_neighbors *neighbors, int64_t row)
{
    return row >= 0 && row < neighbors->rows;
}

int64_t spectral_neighbors_count(const spectral_neighbors *neighbors, int64_t row)
{
    return has_row(neighbors, row) ? list_length(neighbors, row) : 0;
}

const int32_t *spectral_neighbors_indices(const spectral_neighbors *neighbors, int64_t row)
{
    return has_row(neighbors, row) ? neighbors->index + list_start(neighbors, row) : NULL;
}

const double *spectral_neighbors_distances(const spectral_neighbors *neighbors, int64_t row)
{
    return has_row(neighbors, row) ? neighbors->distance + list_start(neighbors, row) : NULL;
}

double spectral_neighbors_recall(const spectral_neighbors *neighbors)
{
    return neighbors->recall;
}
