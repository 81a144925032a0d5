/* A chunk that shares its features with the stream. It is clustered together with the kept rows,
 * whose old labels then tell which cluster is which. */
#include "core/random.h"
#include "stream/sample.h"
#include "stream/stream.h"

/* New rows wait: they are kept and labelled by the current model, without a new fit, until they
 * reach the lesser of these shares of the sample and of the stream. That bounds the cost of small
 * chunks. */
static const double WAITING_SHARE_OF_SAMPLE = 0.25;
static const double WAITING_SHARE_OF_STREAM = 0.02;
/* New rows are imbalanced if this share of them, beyond chance, would have to change cluster for
 * their clusters to have the sizes that they have in the sample. */
static const double IMBALANCED_SHARE = 0.1;
/* Labels are stale if this share of all has changed, or that share of any one cluster's. */
static const double STALE_SHARE = 0.05;
static const double STALE_SHARE_OF_CLUSTER = 0.2;

/* The sample, the waiting rows, and the chunk, in that order. */
typedef struct joint_rows {
    const spectral_chunked *stream;
    const records *rows;
    int64_t sampled; /* how many are the sample's */
    int64_t old;     /* how many are not the chunk's */
    double *keys;
    int32_t *labels;
    uint8_t *strays;
    int32_t *chosen; /* those that are kept from now on */
} joint_rows;

static spectral_status align_chunk(spectral_context *ctx, const stream_state *state,
                                   const records *chunk, records **out)
{
    if (!state->model || chunk->texts) {
        *out = handle_retain(chunk);
        return SPECTRAL_OK;
    }
    spectral_status status = records_align(ctx, state->model, chunk, out);
    if (status == SPECTRAL_ERR_DATA)
        return fail(ctx, status,
                    "%s; chunks that share no columns need the option \"matching\" to name spectra",
                    ctx->error);
    return status;
}

static int64_t waiting_rows(const stream_state *state)
{
    return state->rows - state->fitted_rows;
}

static spectral_status joint_open(pool *scratch, const spectral_chunked *stream,
                                  const records *rows, joint_rows *joint)
{
    const stream_state *state = stream->state;
    const int64_t old = state->rows > 0 ? state->kept->count : 0;
    *joint = (joint_rows){.stream = stream,
                          .rows = rows,
                          .sampled = old - waiting_rows(state),
                          .old = old,
                          .keys = pool_array(scratch, rows->count, sizeof(double)),
                          .labels = pool_array(scratch, rows->count, sizeof(int32_t)),
                          .strays = pool_array(scratch, rows->count, 1),
                          .chosen = pool_array(scratch, rows->count, sizeof(int32_t))};
    if (!joint->keys || !joint->labels || !joint->strays || !joint->chosen)
        return SPECTRAL_ERR_MEMORY;
    random_stream draws =
        random_open(option_seed(scratch->ctx, &stream->options), (uint64_t)state->rows);
    for (int32_t row = 0; row < rows->count; row++) {
        joint->keys[row] = row < old ? state->keys[row] : random_uniform(&draws);
        joint->chosen[row] = row;
    }
    return SPECTRAL_OK;
}

/* Copies the first `count` of the chosen rows. */
static spectral_status keep_rows(spectral_context *ctx, const joint_rows *joint, int64_t count,
                                 stream_state *next)
{
    OWNED records *kept = NULL;
    spectral_status status = records_select(ctx, joint->rows, joint->chosen, count, &kept);
    next->kept = handle_hold(&next->handle, kept);
    return status;
}

static spectral_status keep_keys_and_labels(const joint_rows *joint, stream_state *next)
{
    const int64_t count = next->kept->count;
    next->keys = pool_array(&next->handle.pool, count, sizeof *next->keys);
    next->labels = pool_array(&next->handle.pool, count, sizeof *next->labels);
    if (!next->keys || !next->labels)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        int32_t row = joint->chosen[i];
        next->keys[i] = joint->keys[row];
        next->labels[i] = row < joint->old ? joint->stream->state->labels[row] : joint->labels[row];
    }
    return SPECTRAL_OK;
}

/* Only the first fit and the first that meets a gap give warnings. Others would repeat them. */
static spectral_status fit(spectral_context *ctx, const spectral_chunked *stream,
                           const records *rows, spectral_clustering **out)
{
    const records *kept = stream->state->kept;
    bool quiet = kept && (rows->texts || !rows->points->has_gaps || kept->points->has_gaps);
    spectral_options derived = options_derive(&stream->options);
    option_int(ctx, &derived, SPECTRAL_OPT_KEEP_MODEL); /* It is implied, so it is not unused. */
    option_force(&derived, SPECTRAL_OPT_KEEP_MODEL, 1);
    option_unset(&derived, SPECTRAL_OPT_SCORES);
    stage_begin(ctx, "chunks");
    if (quiet)
        mute_begin(ctx);
    spectral_status status = records_cluster(ctx, rows, stream->k, &derived, out);
    if (quiet)
        mute_end(ctx);
    return status;
}

static spectral_status judge_balance(pool *scratch, const joint_rows *joint,
                                     const spectral_clustering *found, bool *imbalanced)
{
    const int64_t clusters = spectral_clustering_count(found);
    const int32_t *labels = spectral_clustering_labels(found);
    double *excess = pool_zeros(scratch, clusters, sizeof *excess);
    if (!excess)
        return SPECTRAL_ERR_MEMORY;
    const int64_t fresh = joint->rows->count - joint->sampled;
    for (int64_t row = 0; row < joint->rows->count; row++)
        excess[labels[row]] +=
            row < joint->sampled ? -1 / (double)joint->sampled : 1 / (double)fresh;
    double share = 0;
    for (int64_t cluster = 0; cluster < clusters; cluster++)
        share += MAX(excess[cluster], 0);
    double chance = 0.5 * sqrt((double)clusters / (double)MIN(fresh, joint->sampled));
    *imbalanced = share > IMBALANCED_SHARE + chance;
    return SPECTRAL_OK;
}

/* Labels the joint rows anew, and draws the next sample. Imbalanced rows would weigh more here than
 * in the stream, and win too many clusters; the new sample, in which they have their due share,
 * then decides. */
static spectral_status find_clusters(pool *scratch, const joint_rows *joint, stream_state *next,
                                     spectral_clustering **out)
{
    spectral_context *ctx = scratch->ctx;
    const int64_t rows = joint->rows->count;
    const int64_t kept =
        MIN(option_int(ctx, &joint->stream->options, SPECTRAL_OPT_KEPT_ROWS), rows);
    OWNED spectral_clustering *found = NULL;
    bool imbalanced = false;
    spectral_status status = fit(ctx, joint->stream, joint->rows, &found);
    if (!status)
        status = sample_choose(ctx, found, joint->keys, kept, joint->chosen);
    if (!status)
        status = keep_rows(ctx, joint, kept, next);
    if (!status && rows < next->rows)
        status = judge_balance(scratch, joint, found, &imbalanced);
    if (status)
        return status;
    if (!imbalanced) {
        memcpy(joint->labels, spectral_clustering_labels(found), (size_t)rows * sizeof(int32_t));
        memcpy(joint->strays, spectral_clustering_strays(found), (size_t)rows);
        *out = handle_retain(found);
        return SPECTRAL_OK;
    }
    status = fit(ctx, joint->stream, next->kept, out);
    if (status)
        return status;
    return records_predict(ctx, spectral_clustering_model(*out), joint->rows, joint->labels,
                           joint->strays);
}

/* Gives the stream the model of `found`, with `numbers` for its clusters. */
static spectral_status keep_model(pool *scratch, const spectral_clustering *found,
                                  const int32_t *numbers, stream_state *next)
{
    const int64_t rows = spectral_clustering_rows(found);
    int32_t *labels = pool_copy(scratch, spectral_clustering_labels(found), rows, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t row = 0; row < rows; row++)
        labels[row] = numbers[labels[row]];
    OWNED spectral_clustering *renumbered = NULL;
    spectral_status status =
        spectral_clustering_renumber(scratch->ctx, found, labels, next->count, &renumbered);
    if (!status)
        next->model = handle_hold(&next->handle, spectral_clustering_model(renumbered));
    return status;
}

/* Gives the joint rows and their model the stream's numbers. */
static spectral_status match_clusters(pool *scratch, const joint_rows *joint,
                                      const spectral_clustering *found, stream_state *next)
{
    OWNED spectral_matrix *overlap = NULL;
    const int64_t clusters = spectral_clustering_count(found);
    const int32_t *given = joint->stream->state->labels;
    int32_t *numbers = pool_array(scratch, clusters, sizeof *numbers);
    if (!numbers)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = gains_create(scratch->ctx, clusters, MAX(next->count, 1), &overlap);
    if (status)
        return status;
    for (int64_t row = 0; row < joint->old; row++)
        ((double *)row_values(overlap, joint->labels[row]))[given[row]]++;
    status = number_clusters(scratch->ctx, overlap, numbers, &next->count);
    if (status)
        return status;
    for (int64_t row = 0; row < joint->rows->count; row++)
        joint->labels[row] = numbers[joint->labels[row]];
    return keep_model(scratch, found, numbers, next);
}

/* A row whose label has changed counts against both its old cluster and its new one. */
static spectral_status judge_staleness(pool *scratch, const joint_rows *joint, stream_state *next)
{
    const stream_state *state = joint->stream->state;
    struct {
        double rows, changed;
    } *tally = pool_zeros(scratch, next->count, sizeof *tally);
    if (!tally)
        return SPECTRAL_ERR_MEMORY;
    double changed = 0;
    for (int64_t row = 0; row < joint->rows->count; row++) {
        const int32_t label = joint->labels[row];
        /* Each row of the sample stands for this many of the stream. */
        double weight =
            row < joint->sampled ? (double)state->fitted_rows / (double)joint->sampled : 1;
        tally[label].rows += weight;
        if (row >= joint->old || label == state->labels[row])
            continue;
        changed += weight;
        tally[label].changed += weight;
        tally[state->labels[row]].changed += weight;
        tally[state->labels[row]].rows += weight;
    }
    next->stale = changed > STALE_SHARE * (double)next->rows;
    for (int64_t cluster = 0; cluster < next->count; cluster++)
        next->stale |= tally[cluster].changed > STALE_SHARE_OF_CLUSTER * tally[cluster].rows;
    return SPECTRAL_OK;
}

static spectral_status cluster_anew(pool *scratch, const joint_rows *joint, stream_state *next)
{
    OWNED spectral_clustering *found = NULL;
    next->fitted_rows = next->rows;
    spectral_status status = find_clusters(scratch, joint, next, &found);
    if (!status)
        status = match_clusters(scratch, joint, found, next);
    if (!status)
        status = judge_staleness(scratch, joint, next);
    return status ? status : keep_keys_and_labels(joint, next);
}

static spectral_status classify_and_wait(spectral_context *ctx, const joint_rows *joint,
                                         const records *chunk, stream_state *next)
{
    const stream_state *state = joint->stream->state;
    next->model = handle_hold(&next->handle, state->model);
    next->fitted_rows = state->fitted_rows;
    next->stale = state->stale;
    spectral_status status = records_predict(ctx, state->model, chunk, joint->labels + joint->old,
                                             joint->strays + joint->old);
    if (!status)
        status = keep_rows(ctx, joint, joint->rows->count, next);
    return status ? status : keep_keys_and_labels(joint, next);
}

spectral_status step_by_features(spectral_context *ctx, const spectral_chunked *stream,
                                 const records *chunk, int32_t *labels, uint8_t *strays,
                                 stream_state *next)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED records *aligned = NULL;
    OWNED records *rows = NULL;
    const stream_state *state = stream->state;
    joint_rows joint;
    spectral_status status = align_chunk(ctx, state, chunk, &aligned);
    if (!status)
        status = records_join(ctx, state->kept, aligned, &rows);
    if (!status)
        status = joint_open(&scratch, stream, rows, &joint);
    if (status)
        return status;
    double most_waiting = MIN(WAITING_SHARE_OF_SAMPLE * (double)joint.sampled,
                              WAITING_SHARE_OF_STREAM * (double)next->rows);
    status = (double)(waiting_rows(state) + chunk->count) < most_waiting
                 ? classify_and_wait(ctx, &joint, aligned, next)
                 : cluster_anew(&scratch, &joint, next);
    if (status)
        return status;
    memcpy(labels, joint.labels + joint.old, (size_t)chunk->count * sizeof *labels);
    memcpy(strays, joint.strays + joint.old, (size_t)chunk->count);
    return SPECTRAL_OK;
}

spectral_status flush_by_features(spectral_context *ctx, const spectral_chunked *stream,
                                  stream_state *next)
{
    SCOPED pool scratch = scratch_open(ctx);
    joint_rows joint;
    spectral_status status = joint_open(&scratch, stream, stream->state->kept, &joint);
    return status ? status : cluster_anew(&scratch, &joint, next);
}
