#include "spectrum/collection.h"

/* Deals the graphs to the folds in turn, class after class. */
static int32_t *assign_folds(pool *owner, const labelled_graphs *all, int64_t folds)
{
    int64_t *next = count_labels(owner, all->labels, all->graphs.count, all->class_count);
    int32_t *fold_of = pool_array(owner, all->graphs.count, sizeof *fold_of);
    if (!next || !fold_of)
        return NULL;
    counts_to_starts(next, all->class_count);
    for (int64_t i = 0; i < all->graphs.count; i++)
        fold_of[i] = (int32_t)(next[all->labels[i]]++ % folds);
    return fold_of;
}

/* Copies what an evaluation reads. */
static void copy_verdicts(const spectral_verdicts *from, int64_t first, spectral_verdicts *to)
{
    const size_t count = (size_t)from->count;
    memcpy(to->nearest + first, from->nearest, count * sizeof *to->nearest);
    memcpy(to->flags + first, from->flags, count * sizeof *to->flags);
    memcpy(to->probabilities + first * to->class_count, from->probabilities,
           count * (size_t)to->class_count * sizeof *to->probabilities);
}

/* Judges the samples of `asked` from `first` on. */
static spectral_status judge_fold(spectral_context *ctx, const spectral_classifier *empty,
                                  const labelled_graphs *train, int64_t first, const inquiry *asked)
{
    OWNED spectral_classifier *model = NULL;
    OWNED handle *keeper = handle_create(ctx, sizeof *keeper);
    if (!keeper)
        return SPECTRAL_ERR_MEMORY;
    inquiry fold = {.source = asked->source,
                    .samples = {asked->samples.items + first, asked->samples.count - first},
                    .methods = asked->methods};
    mute_begin(ctx);
    spectral_status status = collection_learn(ctx, empty, asked->source, train, true, &model);
    if (!status)
        status = classifier_judge(ctx, keeper, model, &fold);
    mute_end(ctx);
    for (spectral_classifier_method method = 0; method < METHOD_LIMIT && !status; method++)
        if (has_method(asked->methods, method))
            copy_verdicts(fold.verdicts[method], first, asked->verdicts[method]);
    return status;
}

spectral_status collection_cross_validate(handle *owner, const spectral_classifier *empty,
                                          const labelled_graphs *all, int64_t folds, inquiry *asked,
                                          int32_t *truth)
{
    spectral_context *ctx = owner->pool.ctx;
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t count = all->graphs.count;
    const int32_t *fold_of = assign_folds(&scratch, all, folds);
    labelled_graphs train = {sample_list_open(&scratch, count),
                             pool_array(&scratch, count, sizeof *train.labels), all->class_count};
    asked->samples = sample_list_open(&owner->pool, count);
    if (!fold_of || !train.graphs.items || !train.labels || !asked->samples.items)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = inquiry_allocate(ctx, owner, count, all->class_count, asked);
    for (int32_t fold = 0; fold < folds && !status; fold++) {
        const int64_t first = asked->samples.count;
        train.graphs.count = 0;
        for (int64_t i = 0; i < count; i++) {
            if (fold_of[i] == fold) {
                truth[asked->samples.count] = all->labels[i];
                asked->samples.items[asked->samples.count++] = all->graphs.items[i];
            } else {
                train.labels[train.graphs.count] = all->labels[i];
                train.graphs.items[train.graphs.count++] = all->graphs.items[i];
            }
        }
        status = judge_fold(ctx, empty, folds > 1 ? &train : all, first, asked);
        if (!status)
            status = stage_progress(ctx, (double)(fold + 1) / (double)folds);
    }
    return status;
}
