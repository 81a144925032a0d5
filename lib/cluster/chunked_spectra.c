/* A chunk that need share nothing with the stream. It is clustered alone, and a classifier that was
 * trained on an earlier chunk's clusters recognizes its own by their spectra. */
#include "cluster/chunked.h"

/* A small chunk gets fewer clusters, so that each has about this many rows for its spectrum. */
enum { ROWS_FOR_A_SPECTRUM = 15 };
/* A chunk that lacks a cluster has had another split. So a cluster gives up the number that it was
 * matched with where another is this many times nearer. */
static const double CLEARLY_NEARER = 3;

/* A chunk's clusters. Those of two rows or more have a spectrum, and are groups. */
typedef struct chunk_clusters {
    const spectral_clustering *found;
    const spectral_groups *groups; /* NULL if there is none */
    int64_t group_count;
    int32_t *cluster_of_group;
    int32_t *numbers; /* each cluster's in the stream */
    spectral_options options;
} chunk_clusters;

static spectral_status group_clusters(pool *scratch, const records *chunk, chunk_clusters *work,
                                      spectral_groups **out)
{
    const spectral_clustering *found = work->found;
    int32_t *group_of_cluster = pool_array(scratch, found->count, sizeof(int32_t));
    int32_t *membership = pool_array(scratch, found->rows, sizeof *membership);
    work->cluster_of_group = pool_array(scratch, found->count, sizeof(int32_t));
    work->numbers = pool_array(scratch, found->count, sizeof(int32_t));
    if (!group_of_cluster || !membership || !work->cluster_of_group || !work->numbers)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t cluster = 0; cluster < found->count; cluster++) {
        group_of_cluster[cluster] = found->sizes[cluster] < 2 ? -1 : (int32_t)work->group_count;
        if (group_of_cluster[cluster] >= 0)
            work->cluster_of_group[work->group_count++] = cluster;
    }
    for (int64_t row = 0; row < found->rows; row++)
        membership[row] = group_of_cluster[found->labels[row]];
    if (work->group_count == 0)
        return SPECTRAL_OK;
    return chunk->texts
               ? spectral_groups_from_texts(scratch->ctx, chunk->texts, membership, NULL, out)
               : spectral_groups_from_points(scratch->ctx, chunk->points, membership, NULL, out);
}

static int64_t class_count(const stream_state *state)
{
    return state->classifier ? spectral_classifier_names(state->classifier)->count : 0;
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

/* Returns whether any cluster took another's number. */
static bool rejoin_split_clusters(const stream_state *state, const chunk_clusters *work,
                                  const spectral_verdicts *verdicts)
{
    int64_t classes = class_count(state);
    bool rejoined = false;
    for (int64_t group = 0; group < work->group_count; group++) {
        const double *distance = spectral_verdicts_distances(verdicts) + group * classes;
        int32_t nearest = spectral_verdicts_nearest(verdicts)[group];
        int32_t *number = &work->numbers[work->cluster_of_group[group]];
        for (int64_t c = 0; nearest >= 0 && c < classes; c++)
            if (state->number_of_class[c] == *number &&
                distance[c] > CLEARLY_NEARER * distance[nearest] && c != nearest) {
                *number = state->number_of_class[nearest];
                rejoined = true;
            }
    }
    return rejoined;
}

/* Numbers the clusters, and tells whether they are fit to replace the classifier's. */
static spectral_status recognize(spectral_context *ctx, const stream_state *state,
                                 const chunk_clusters *work, stream_state *next, bool *better)
{
    OWNED spectral_matrix *gains = NULL;
    OWNED spectral_verdicts *verdicts = NULL;
    spectral_status status = gains_create(ctx, work->found->count, MAX(state->count, 1), &gains);
    if (!status && state->classifier && work->groups)
        status = spectral_classify(ctx, state->classifier, work->groups, &work->options, &verdicts);
    if (status)
        return status;
    if (verdicts)
        fill_gains(state, work, spectral_verdicts_distances(verdicts), gains);
    if ((status = number_clusters(ctx, gains, work->numbers, &next->count)))
        return status;
    int64_t classes = class_count(state);
    bool rejoined =
        verdicts && work->group_count <= classes && rejoin_split_clusters(state, work, verdicts);
    *better =
        work->group_count > classes || (work->group_count == classes && classes > 0 && !rejoined &&
                                        work->found->rows >= 2 * state->fitted_rows);
    return SPECTRAL_OK;
}

static spectral_status learn(spectral_context *ctx, const stream_state *state,
                             const chunk_clusters *work, stream_state *next)
{
    OWNED spectral_classifier *trained = NULL;
    bool better = false;
    spectral_status status = recognize(ctx, state, work, next, &better);
    if (status || (better && (status = spectral_classifier_train(ctx, work->groups, &work->options,
                                                                 &trained))))
        return status;
    next->classifier = handle_hold(&next->handle, better ? trained : state->classifier);
    next->fitted_rows = better ? work->found->rows : state->fitted_rows;
    next->number_of_class = pool_array(&next->handle.pool, class_count(next), sizeof(int32_t));
    if (!next->number_of_class)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < class_count(next); c++)
        next->number_of_class[c] =
            better ? work->numbers[work->cluster_of_group[c]] : state->number_of_class[c];
    return SPECTRAL_OK;
}

spectral_status step_by_spectra(spectral_context *ctx, const spectral_chunked *stream,
                                const records *chunk, int32_t *labels, uint8_t *strays,
                                stream_state *next)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_clustering *found = NULL;
    OWNED spectral_groups *groups = NULL;
    int64_t k = MIN(stream->k, MAX(chunk->count / ROWS_FOR_A_SPECTRUM, 1));
    if (k < stream->k)
        warn(ctx,
             "a chunk of %" PRId64 " rows is too small for the spectra of %" PRId64
             " clusters, and has %" PRId64,
             chunk->count, stream->k, k);
    spectral_status status = records_cluster(ctx, chunk, k, &stream->options, &found);
    chunk_clusters work = {.found = found, .options = options_derive(&stream->options)};
    if (status || (status = group_clusters(&scratch, chunk, &work, &groups)))
        return status;
    work.groups = groups;
    option_force(&work.options, SPECTRAL_OPT_CLASSIFIER,
                 (double)(stream->matching - SPECTRAL_MATCHING_CLRL + SPECTRAL_CLASSIFIER_CLRL));
    option_force(&work.options, SPECTRAL_OPT_DRAWS, 0);
    option_unset(&work.options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    stage_begin(ctx, "matching");
    mute_begin(ctx);
    status = learn(ctx, stream->state, &work, next);
    mute_end(ctx);
    for (int64_t row = 0; !status && row < found->rows; row++) {
        labels[row] = work.numbers[found->labels[row]];
        strays[row] = found->strays[row] || found->sizes[found->labels[row]] < 2;
    }
    return status;
}
