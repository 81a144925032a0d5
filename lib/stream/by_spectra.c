/* A chunk that need share nothing with the stream. It is clustered alone, and a classifier that was
 * trained on an earlier chunk's clusters recognizes its own by their spectra. */
#include "stream/stream.h"

/* A small chunk gets fewer clusters, so that each has about this many rows for its spectrum. */
enum { ROWS_FOR_A_SPECTRUM = 15 };
/* Larger clusters have smoother spectra, so fewer of them must fit this many times better. */
static const double CLEARLY_BETTER = 1.5;

/* One way to cluster a chunk. Clusters of two rows or more have a spectrum, and are groups. */
typedef struct chunk_clusters {
    handle handle;
    const spectral_clustering *found;
    const spectral_groups *groups; /* NULL if there is none */
    int64_t group_count;
    int32_t *cluster_of_group;
    int32_t *numbers;  /* each cluster's in the stream */
    int64_t count;     /* the stream's, with those numbers */
    double match_cost; /* the distance from a row's cluster to its match, summed over the rows */
} chunk_clusters;

static spectral_status group_clusters(spectral_context *ctx, const records *chunk,
                                      chunk_clusters *work)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_groups *groups = NULL;
    const int64_t clusters = spectral_clustering_count(work->found);
    const int64_t *sizes = spectral_clustering_sizes(work->found);
    const int32_t *labels = spectral_clustering_labels(work->found);
    int32_t *group_of_cluster = pool_array(&scratch, clusters, sizeof(int32_t));
    int32_t *membership = pool_array(&scratch, chunk->count, sizeof *membership);
    work->cluster_of_group = pool_array(&work->handle.pool, clusters, sizeof(int32_t));
    work->numbers = pool_array(&work->handle.pool, clusters, sizeof(int32_t));
    if (!group_of_cluster || !membership || !work->cluster_of_group || !work->numbers)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t cluster = 0; cluster < clusters; cluster++) {
        group_of_cluster[cluster] = sizes[cluster] < 2 ? -1 : (int32_t)work->group_count;
        if (group_of_cluster[cluster] >= 0)
            work->cluster_of_group[work->group_count++] = cluster;
    }
    for (int64_t row = 0; row < chunk->count; row++)
        membership[row] = group_of_cluster[labels[row]];
    if (work->group_count == 0)
        return SPECTRAL_OK;
    spectral_status status =
        chunk->texts ? spectral_groups_from_texts(ctx, chunk->texts, membership, NULL, &groups)
                     : spectral_groups_from_points(ctx, chunk->points, membership, NULL, &groups);
    work->groups = handle_hold(&work->handle, groups);
    return status;
}

/* The matching has the least total distance. */
static void fill_gains(const stream_state *state, const chunk_clusters *work,
                       const double *distances, const spectral_matrix *gains)
{
    int64_t classes = class_count(state);
    double farthest = DBL_MIN;
    for (int64_t i = 0; i < work->group_count * classes; i++)
        farthest = isfinite(distances[i]) ? MAX(farthest, distances[i]) : farthest;
    for (int64_t group = 0; group < work->group_count; group++) {
        double *gain = row_values(gains, work->cluster_of_group[group]);
        for (int64_t c = 0; c < classes; c++)
            gain[state->number_of_class[c]] =
                2 - fmin(distances[group * classes + c] / farthest, 1);
    }
}

static double sum_match_distances(const stream_state *state, const chunk_clusters *work,
                                  const double *distances)
{
    int64_t classes = class_count(state);
    double match_cost = 0;
    for (int64_t group = 0; group < work->group_count; group++) {
        int32_t cluster = work->cluster_of_group[group];
        for (int64_t c = 0; c < classes; c++)
            if (state->number_of_class[c] == work->numbers[cluster])
                match_cost += distances[group * classes + c] *
                              (double)spectral_clustering_sizes(work->found)[cluster];
    }
    return match_cost;
}

static spectral_status match_spectra(spectral_context *ctx, const stream_state *state,
                                     const spectral_options *options, chunk_clusters *work)
{
    OWNED spectral_matrix *gains = NULL;
    OWNED spectral_verdicts *verdicts = NULL;
    spectral_status status =
        gains_create(ctx, spectral_clustering_count(work->found), MAX(state->count, 1), &gains);
    mute_begin(ctx);
    if (!status && state->classifier && work->groups)
        status = spectral_classify(ctx, state->classifier, work->groups, options, &verdicts);
    mute_end(ctx);
    if (verdicts)
        fill_gains(state, work, spectral_verdicts_distances(verdicts), gains);
    work->count = state->count;
    if (!status)
        status = number_clusters(ctx, gains, work->numbers, &work->count);
    if (status)
        return status;
    work->match_cost = verdicts
                           ? sum_match_distances(state, work, spectral_verdicts_distances(verdicts))
                           : INFINITY;
    return SPECTRAL_OK;
}

static spectral_status try_count(spectral_context *ctx, const stream_state *state,
                                 const records *chunk, int64_t k, const spectral_options *options,
                                 chunk_clusters **out)
{
    OWNED spectral_clustering *found = NULL;
    chunk_clusters *work = *out = handle_create(ctx, sizeof *work);
    spectral_status status =
        work ? records_cluster(ctx, chunk, k, options, &found) : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    work->found = handle_hold(&work->handle, found);
    stage_begin(ctx, "matching");
    status = group_clusters(ctx, chunk, work);
    return status ? status : match_spectra(ctx, state, options, work);
}

/* If the chunk lacks a cluster, asking for k splits another. So where the chunk's own count is
 * lower, and those fit the known spectra clearly better, they are taken. */
static spectral_status try_fewer(spectral_context *ctx, const stream_state *state,
                                 const records *chunk, const spectral_options *options,
                                 chunk_clusters **best)
{
    OWNED chunk_clusters *trial = NULL;
    int64_t k = spectral_clustering_count((*best)->found);
    spectral_options derived = options_derive(options);
    option_force(&derived, SPECTRAL_OPT_MIN_CLUSTERS, 1);
    option_force(&derived, SPECTRAL_OPT_MAX_CLUSTERS, (double)k);
    mute_begin(ctx);
    spectral_status status = try_count(ctx, state, chunk, SPECTRAL_AUTO, &derived, &trial);
    mute_end(ctx);
    if (!status && spectral_clustering_count(trial->found) < k &&
        CLEARLY_BETTER * trial->match_cost < (*best)->match_cost)
        SWAP(trial, *best);
    return status;
}

/* The classifier is trained again by a chunk with more clusters, or with twice the rows. */
static spectral_status update_classifier(spectral_context *ctx, const stream_state *state,
                                         const chunk_clusters *work,
                                         const spectral_options *options, stream_state *next)
{
    OWNED spectral_classifier *trained = NULL;
    int64_t classes = class_count(state);
    spectral_status status = SPECTRAL_OK;
    mute_begin(ctx);
    if (work->group_count > classes ||
        (work->groups && work->group_count == classes &&
         spectral_clustering_rows(work->found) >= 2 * state->fitted_rows))
        status = spectral_classifier_train(ctx, work->groups, options, &trained);
    mute_end(ctx);
    if (status)
        return status;
    next->count = work->count;
    next->classifier = handle_hold(&next->handle, trained ? trained : state->classifier);
    next->fitted_rows = trained ? spectral_clustering_rows(work->found) : state->fitted_rows;
    next->number_of_class = pool_array(&next->handle.pool, class_count(next), sizeof(int32_t));
    if (!next->number_of_class)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < class_count(next); c++)
        next->number_of_class[c] =
            trained ? work->numbers[work->cluster_of_group[c]] : state->number_of_class[c];
    return SPECTRAL_OK;
}

spectral_status step_by_spectra(spectral_context *ctx, const spectral_chunked *stream,
                                const records *chunk, int32_t *labels, uint8_t *strays,
                                stream_state *next)
{
    OWNED chunk_clusters *best = NULL;
    const stream_state *state = stream->state;
    spectral_options options = options_derive(&stream->options);
    option_force(&options, SPECTRAL_OPT_CLASSIFIER,
                 (double)(stream->matching - SPECTRAL_MATCHING_CLRL + SPECTRAL_CLASSIFIER_CLRL));
    option_force(&options, SPECTRAL_OPT_DRAWS, 0);
    option_unset(&options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    int64_t k = MIN(stream->k, MAX(chunk->count / ROWS_FOR_A_SPECTRUM, 1));
    if (k < stream->k)
        warn(ctx,
             "a chunk of %" PRId64 " rows is too small for the spectra of %" PRId64
             " clusters, and has %" PRId64,
             chunk->count, stream->k, k);
    spectral_status status = try_count(ctx, state, chunk, k, &options, &best);
    if (!status && k > 1 && class_count(state) >= k)
        status = try_fewer(ctx, state, chunk, &options, &best);
    if (!status)
        status = update_classifier(ctx, state, best, &options, next);
    if (status)
        return status;
    const int32_t *clusters = spectral_clustering_labels(best->found);
    const int64_t *sizes = spectral_clustering_sizes(best->found);
    for (int64_t row = 0; row < chunk->count; row++) {
        labels[row] = best->numbers[clusters[row]];
        strays[row] = spectral_clustering_strays(best->found)[row] || sizes[clusters[row]] < 2;
    }
    return SPECTRAL_OK;
}
