/* Some labelled vertices of every rank are the hosts that a stray may choose from. */
#include "mpi/strays.h"

#include "mpi/partition.h"
#include "mpi/samples.h"

enum { HOST_VALUES = 1 << 21, FEWEST_HOSTS = 2048, MOST_HOSTS = 32768 };

typedef struct hosting {
    const shard *part;
    spectral_clustering *result;
    int32_t *strays;
    int64_t stray_count;
    int32_t *hosts; /* this rank's */
    int64_t host_count;
    int32_t *choice; /* each stray's, among the hosts of all ranks */
} hosting;

/* Thins the hosts out to a sample, and gives each stray the nearest. */
static spectral_status choose_by_distance(hosting *work)
{
    team *all = work->part->around.all;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *offered = NULL;
    OWNED spectral_matrix *queries = NULL;
    OWNED spectral_neighbors *nearest = NULL;
    const spectral_matrix *points = work->part->points;
    halo labelled;
    spectral_status status = halo_open(&scratch, all, work->host_count, &labelled);
    if (status)
        return status;
    int64_t wanted = CLAMP(HOST_VALUES / points->columns, FEWEST_HOSTS, MOST_HOSTS);
    const int32_t *drawn = sample_share(&scratch, &labelled, wanted, 0, &work->host_count);
    if (!drawn)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < work->host_count; i++)
        work->hosts[i] = work->hosts[drawn[i]];
    status = join_points(all, points, work->hosts, work->host_count, &offered);
    if (status || work->stray_count == 0)
        return status;
    status =
        matrix_select_rows(ctx, points, work->strays, work->stray_count, points->type, &queries);
    if (status)
        return status;
    neighbor_request request = {offered, queries, SPECTRAL_METRIC_EUCLIDEAN, .count = 1};
    mute_begin(ctx);
    status = neighbors_search(ctx, &request, NULL, &nearest);
    mute_end(ctx);
    if (!status)
        memcpy(work->choice, nearest->index, (size_t)work->stray_count * sizeof *work->choice);
    return status;
}

/* Each rank offers at most one vertex of the largest cluster, and every stray takes the first. */
static spectral_status choose_largest(hosting *work)
{
    const halo *around = &work->part->around;
    SCOPED pool scratch = scratch_open(around->all->ctx);
    const int32_t *labels = work->result->labels;
    const double *sizes = count_labels(&scratch, around, labels, work->result->count);
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    int64_t largest = 0;
    for (int64_t cluster = 1; cluster < work->result->count; cluster++)
        largest = sizes[cluster] > sizes[largest] ? cluster : largest;
    int64_t offered = 0;
    for (int64_t i = 0; i < work->host_count && !offered; i++)
        if (labels[work->hosts[i]] == largest)
            work->hosts[offered++] = work->hosts[i];
    work->host_count = offered;
    return SPECTRAL_OK;
}

static spectral_status copy_from_hosts(const hosting *work, int32_t *values)
{
    team *all = work->part->around.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    const int32_t *offered =
        join_listed(&scratch, all, values, sizeof *values, work->hosts, work->host_count);
    for (int64_t i = 0; offered && i < work->stray_count; i++)
        values[work->strays[i]] = offered[work->choice[i]];
    return offered ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status label_strays_across(const shard *part, spectral_clustering *result)
{
    const halo *around = &part->around;
    SCOPED pool scratch = scratch_open(around->all->ctx);
    hosting work = {part, result, .strays = pool_array(&scratch, around->own, sizeof(int32_t)),
                    .hosts = pool_array(&scratch, around->own, sizeof(int32_t))};
    if (!work.strays || !work.hosts)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < around->own; vertex++) {
        result->strays[vertex] = result->labels[vertex] < 0;
        if (result->strays[vertex]) {
            work.strays[work.stray_count++] = vertex;
            result->confidences[vertex] = 0;
        } else {
            work.hosts[work.host_count++] = vertex;
        }
    }
    work.choice = pool_zeros(&scratch, work.stray_count, sizeof *work.choice);
    double strays = (double)work.stray_count;
    spectral_status status =
        work.choice ? team_reduce(around->all, MPI_SUM, &strays, 1) : SPECTRAL_ERR_MEMORY;
    if (status || strays == 0)
        return status;
    status = part->points ? choose_by_distance(&work) : choose_largest(&work);
    if (!status && result->vertices)
        status = copy_from_hosts(&work, result->vertices);
    return status ? status : copy_from_hosts(&work, result->labels);
}
