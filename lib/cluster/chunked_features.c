/* A chunk that shares its features with the stream. It is clustered together with the kept rows,
 * whose old labels then tell which cluster is which. */
#include "cluster/chunked.h"

/* Rows are only classified until they come to the lesser of these shares: of the kept rows, which
 * bounds the cost of small chunks, and of the stream, which bounds what a late cluster can hide. */
static const double WAITING_SHARE_OF_KEPT = 0.25;
static const double WAITING_SHARE_OF_STREAM = 0.02;
/* A chunk is lopsided if this share of it, beyond chance, would have to change cluster for its
 * clusters to have the sizes that they have among the kept rows. */
static const double LOPSIDED_SHARE = 0.1;
static const double STALE_SHARE = 0.05;

/* The kept rows, and after them the chunk's. */
typedef struct joint_rows {
    const spectral_chunked *stream;
    const records *rows;
    int64_t old; /* how many were kept before */
    int32_t *labels;
    uint8_t *strays;
    int32_t *chosen; /* those that are kept from now on */
} joint_rows;

static spectral_status align_chunk(spectral_context *ctx, const stream_state *state,
                                   const records *chunk, records **out)
{
    OWNED spectral_matrix *aligned = NULL;
    OWNED spectral_matrix *weighted = NULL;
    if (!state->model || chunk->texts) {
        *out = handle_retain(chunk);
        return SPECTRAL_OK;
    }
    spectral_status status = feature_map_align(ctx, state->model->map, chunk->points, &aligned);
    if (status == SPECTRAL_ERR_DATA)
        return fail(ctx, status,
                    "%s; chunks that share no columns need the option \"matching\" to name spectra",
                    ctx->error);
    if (status || (status = matrix_alias(ctx, aligned, &weighted)))
        return status;
    weighted->weights = chunk->points->weights;
    return records_create(ctx, NULL, weighted, out);
}

static spectral_status choose_kept(pool *scratch, joint_rows *joint, stream_state *next)
{
    spectral_context *ctx = scratch->ctx;
    const spectral_chunked *stream = joint->stream;
    int64_t rows = joint->rows->count;
    int64_t count = MIN(option_int(ctx, &stream->options, SPECTRAL_OPT_KEPT_ROWS), rows);
    double *lots = pool_array(scratch, rows, sizeof *lots);
    ranked *order = pool_array(scratch, rows, sizeof *order);
    joint->chosen = pool_array(scratch, count, sizeof *joint->chosen);
    next->lots = pool_array(&next->handle.pool, count, sizeof *next->lots);
    next->labels = pool_array(&next->handle.pool, count, sizeof *next->labels);
    if (!lots || !order || !joint->chosen || !next->lots || !next->labels)
        return SPECTRAL_ERR_MEMORY;

    random_stream draws =
        random_open(option_seed(ctx, &stream->options), (uint64_t)stream->state->rows);
    for (int64_t row = 0; row < rows; row++) {
        lots[row] = row < joint->old ? stream->state->lots[row] : random_uniform(&draws);
        order[row] = (ranked){lots[row], row};
    }
    select_ranked(order, rows, count - 1);
    ranked last = order[count - 1];
    for (int32_t row = 0, kept = 0; kept < count; row++)
        if (lots[row] < last.key || (lots[row] == last.key && row <= last.index)) {
            next->lots[kept] = lots[row];
            joint->chosen[kept++] = row;
        }
    OWNED records *kept = NULL;
    spectral_status status = records_select(ctx, joint->rows, joint->chosen, count, &kept);
    next->kept = handle_hold(&next->handle, kept);
    return status;
}

/* Only the first fit speaks, and the first that meets a gap: the others would repeat it. */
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
                                     const spectral_clustering *found, bool *lopsided)
{
    double *excess = pool_zeros(scratch, found->count, sizeof *excess);
    if (!excess)
        return SPECTRAL_ERR_MEMORY;
    int64_t fresh = found->rows - joint->old;
    for (int64_t row = 0; row < found->rows; row++)
        excess[found->labels[row]] +=
            row < joint->old ? -1 / (double)joint->old : 1 / (double)fresh;
    double share = 0;
    for (int64_t cluster = 0; cluster < found->count; cluster++)
        share += MAX(excess[cluster], 0);
    double chance = 0.5 * sqrt((double)found->count / (double)MIN(fresh, joint->old));
    *lopsided = share > LOPSIDED_SHARE + chance;
    return SPECTRAL_OK;
}

/* Labels the joint rows anew. A lopsided chunk would weigh more in them than in the stream, and win
 * too many clusters; the new sample, in which it has its due share, then decides. */
static spectral_status find_clusters(pool *scratch, const joint_rows *joint,
                                     const stream_state *next, spectral_cluster_model **out)
{
    spectral_context *ctx = scratch->ctx;
    OWNED spectral_clustering *found = NULL;
    bool lopsided = false;
    spectral_status status = fit(ctx, joint->stream, joint->rows, &found);
    if (!status && joint->rows->count < next->rows)
        status = judge_balance(scratch, joint, found, &lopsided);
    if (status)
        return status;
    if (!lopsided) {
        memcpy(joint->labels, found->labels, (size_t)found->rows * sizeof *joint->labels);
        memcpy(joint->strays, found->strays, (size_t)found->rows);
        *out = handle_retain(found->model);
        return SPECTRAL_OK;
    }
    OWNED spectral_clustering *fair = NULL;
    if ((status = fit(ctx, joint->stream, next->kept, &fair)))
        return status;
    *out = handle_retain(fair->model);
    return records_predict(ctx, fair->model, joint->rows, joint->labels, joint->strays);
}

/* Gives the joint rows and their model the stream's numbers. */
static spectral_status match_clusters(pool *scratch, const joint_rows *joint,
                                      spectral_cluster_model *model, stream_state *next)
{
    OWNED spectral_matrix *overlap = NULL;
    const int32_t *given = joint->stream->state->labels;
    int32_t *numbers = pool_array(scratch, model->count, sizeof *numbers);
    spectral_status status =
        numbers ? gains_create(scratch->ctx, model->count, MAX(next->count, 1), &overlap)
                : SPECTRAL_ERR_MEMORY;
    if (status)
        return status;
    for (int64_t row = 0; row < joint->old; row++)
        ((double *)row_values(overlap, joint->labels[row]))[given[row]]++;
    if ((status = number_clusters(scratch->ctx, overlap, numbers, &next->count)))
        return status;
    model_renumber(model, numbers, next->count);
    for (int64_t row = 0; row < joint->rows->count; row++)
        joint->labels[row] = numbers[joint->labels[row]];

    int64_t changed = 0;
    for (int64_t row = 0; row < joint->old; row++)
        changed += joint->labels[row] != given[row];
    double earlier_share = (double)joint->stream->state->rows / (double)next->rows;
    next->stale = (double)changed * earlier_share > STALE_SHARE * (double)joint->old;
    return SPECTRAL_OK;
}

static spectral_status label_chunk(pool *scratch, const joint_rows *joint, const records *chunk,
                                   stream_state *next)
{
    const stream_state *state = joint->stream->state;
    double patience = MIN(WAITING_SHARE_OF_KEPT * (double)joint->old,
                          WAITING_SHARE_OF_STREAM * (double)next->rows);
    if ((double)(next->rows - state->fitted_rows) < patience) {
        next->model = handle_hold(&next->handle, state->model);
        next->fitted_rows = state->fitted_rows;
        next->stale = state->stale;
        return records_predict(scratch->ctx, state->model, chunk, joint->labels + joint->old,
                               joint->strays + joint->old);
    }
    OWNED spectral_cluster_model *model = NULL;
    spectral_status status = find_clusters(scratch, joint, next, &model);
    next->model = handle_hold(&next->handle, model);
    next->fitted_rows = next->rows;
    return status ? status : match_clusters(scratch, joint, model, next);
}

spectral_status step_by_features(spectral_context *ctx, const spectral_chunked *stream,
                                 const records *chunk, int32_t *labels, uint8_t *strays,
                                 stream_state *next)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED records *aligned = NULL;
    OWNED records *rows = NULL;
    const stream_state *state = stream->state;
    spectral_status status = align_chunk(ctx, state, chunk, &aligned);
    if (status || (status = records_join(ctx, state->kept, aligned, &rows)))
        return status;
    joint_rows joint = {.stream = stream,
                        .rows = rows,
                        .old = rows->count - chunk->count,
                        .labels = pool_array(&scratch, rows->count, sizeof(int32_t)),
                        .strays = pool_array(&scratch, rows->count, 1)};
    if (!joint.labels || !joint.strays)
        return SPECTRAL_ERR_MEMORY;
    if ((status = choose_kept(&scratch, &joint, next)) ||
        (status = label_chunk(&scratch, &joint, aligned, next)))
        return status;
    for (int64_t i = 0; i < next->kept->count; i++) {
        int32_t row = joint.chosen[i];
        next->labels[i] = row < joint.old ? state->labels[row] : joint.labels[row];
    }
    memcpy(labels, joint.labels + joint.old, (size_t)chunk->count * sizeof *labels);
    memcpy(strays, joint.strays + joint.old, (size_t)chunk->count);
    return SPECTRAL_OK;
}
