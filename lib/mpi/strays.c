/* Each rank offers some of its labelled vertices as donors, whose labels the strays take. */
#include "mpi/strays.h"

#include "mpi/partition.h"
#include "mpi/samples.h"

enum { DONOR_VALUES = 1 << 21, FEWEST_DONORS = 2048, MOST_DONORS = 32768 };

typedef struct donor_search {
    const shard *part;
    spectral_clustering *result;
    int32_t *strays;
    int64_t stray_count;
    int32_t *donors; /* this rank's */
    int64_t donor_count;
    int32_t *choice; /* each stray's, among the hosts of all ranks */
} donor_search;

/* Samples the donors, and gives each stray the nearest. */
static spectral_status choose_by_distance(donor_search *work)
{
    team *all = work->part->map.all;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *offered = NULL;
    OWNED spectral_matrix *queries = NULL;
    OWNED spectral_neighbors *nearest = NULL;
    const spectral_matrix *points = work->part->points;
    halo labelled;
    spectral_status status = halo_open(&scratch, all, work->donor_count, &labelled);
    if (status)
        return status;
    int64_t wanted = CLAMP(DONOR_VALUES / points->columns, FEWEST_DONORS, MOST_DONORS);
    const int32_t *drawn = sample_share(&scratch, &labelled, wanted, 0, &work->donor_count);
    if (!drawn)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < work->donor_count; i++)
        work->donors[i] = work->donors[drawn[i]];
    status = allgather_points(all, points, work->donors, work->donor_count, &offered);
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
static spectral_status choose_largest(donor_search *work)
{
    const halo *map = &work->part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    const int32_t *labels = work->result->labels;
    const double *sizes = count_labels_across(&scratch, map, labels, work->result->count);
    if (!sizes)
        return SPECTRAL_ERR_MEMORY;
    int64_t largest = 0;
    for (int64_t cluster = 1; cluster < work->result->count; cluster++)
        largest = sizes[cluster] > sizes[largest] ? cluster : largest;
    int64_t offered = 0;
    for (int64_t i = 0; i < work->donor_count && !offered; i++)
        if (labels[work->donors[i]] == largest)
            work->donors[offered++] = work->donors[i];
    work->donor_count = offered;
    return SPECTRAL_OK;
}

static spectral_status copy_from_donors(const donor_search *work, int32_t *values)
{
    team *all = work->part->map.all;
    SCOPED pool scratch = scratch_open(all->ctx);
    const int32_t *offered =
        allgather_listed(&scratch, all, values, sizeof *values, work->donors, work->donor_count);
    for (int64_t i = 0; offered && i < work->stray_count; i++)
        values[work->strays[i]] = offered[work->choice[i]];
    return offered ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

spectral_status label_strays_across(const shard *part, spectral_clustering *result)
{
    const halo *map = &part->map;
    SCOPED pool scratch = scratch_open(map->all->ctx);
    donor_search work = {part, result, .strays = pool_array(&scratch, map->own, sizeof(int32_t)),
                         .donors = pool_array(&scratch, map->own, sizeof(int32_t))};
    if (!work.strays || !work.donors)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t vertex = 0; vertex < map->own; vertex++) {
        result->strays[vertex] = result->labels[vertex] < 0;
        if (result->strays[vertex]) {
            work.strays[work.stray_count++] = vertex;
            result->confidences[vertex] = 0;
        } else {
            work.donors[work.donor_count++] = vertex;
        }
    }
    work.choice = pool_zeros(&scratch, work.stray_count, sizeof *work.choice);
    double strays = (double)work.stray_count;
    spectral_status status =
        work.choice ? team_allreduce(map->all, MPI_SUM, &strays, 1) : SPECTRAL_ERR_MEMORY;
    if (status || strays == 0)
        return status;
    status = part->points ? choose_by_distance(&work) : choose_largest(&work);
    if (!status && result->vertices)
        status = copy_from_donors(&work, result->vertices);
    return status ? status : copy_from_donors(&work, result->labels);
}
