#include "spectrum/collection.h"

spectral_status classifier_begin(spectral_context *ctx, const group_source *source,
                                 const spectral_options *options, spectral_classifier *empty)
{
    spectral_classifier_method method = (int32_t)option_int(ctx, options, SPECTRAL_OPT_CLASSIFIER);
    *empty = (spectral_classifier){.recipe = source->recipe};
    empty->of_collection = source->groups->classes;
    empty->methods = source->rows || empty->of_collection ? EVERY_METHOD : SPECTRUM_METHODS;
    note_text(ctx, "classifier", "%s", method_name(method));
    spectral_status status = check_serves(ctx, empty, method);
    if (method)
        empty->methods = 1U << method;
    return status;
}

/* A curve method alone is the textbook's, and stays quick, unless it has been tried before. */
bool wants_trial(const spectral_classifier *old, int64_t draws)
{
    if (draws >= 0)
        return draws > 0;
    if (old->class_count > 0)
        return trial_lookup(&old->trials, __builtin_ctz(old->methods), 1).groups > 0;
    return old->methods & ~CURVE_METHODS;
}

spectral_status classifier_learn(spectral_context *ctx, const spectral_classifier *old,
                                 const group_source *source, sample_list classes, int64_t draws,
                                 spectral_classifier **out)
{
    OWNED spectral_texts *names = NULL;
    spectral_status status = name_classes(ctx, old, source->groups, classes, &names);
    if (!status)
        status = classifier_extend(ctx, old, source, classes, NULL, out);
    if (status)
        return status;
    (*out)->names = handle_hold(&(*out)->handle, names);
    if (!wants_trial(old, draws))
        return SPECTRAL_OK;
    stage_begin(ctx, "trial");
    return trial_run(ctx, old, source, classes, draws, *out);
}

static spectral_status learn_one_class_a_group(pool *scratch, const spectral_classifier *old,
                                               const group_source *source, int64_t least_size,
                                               int64_t draws, spectral_classifier **out)
{
    if (source->groups->classes)
        return fail(
            scratch->ctx, SPECTRAL_ERR_ARGUMENT,
            "each class of the classifier is one graph, so labelled graphs cannot be added; "
            "train on all graphs with their labels");
    sample_list classes;
    spectral_status status = choose_classes(scratch, source, old->methods, least_size, &classes);
    return status ? status : classifier_learn(scratch->ctx, old, source, classes, draws, out);
}

static spectral_status learn_labelled_graphs(pool *scratch, const spectral_classifier *old,
                                             const group_source *source, int64_t least_size,
                                             int64_t draws, spectral_classifier **out)
{
    labelled_graphs graphs;
    OWNED spectral_texts *names = NULL;
    spectral_status status = collection_choose(scratch, old, source, least_size, &graphs, &names);
    if (!status)
        status = collection_learn(scratch->ctx, old, source, &graphs, draws != 0, out);
    if (!status)
        (*out)->names = handle_hold(&(*out)->handle, names);
    return status;
}

static spectral_status learn_groups(pool *scratch, const spectral_classifier *old,
                                    const group_source *source, const spectral_options *options,
                                    spectral_classifier **out)
{
    spectral_context *ctx = scratch->ctx;
    int64_t least_size = option_int(ctx, options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    int64_t draws = option_is_set(options, SPECTRAL_OPT_DRAWS)
                        ? option_int(ctx, options, SPECTRAL_OPT_DRAWS)
                        : -1;
    OWNED spectral_classifier *model = NULL;
    spectral_status status =
        old->of_collection
            ? learn_labelled_graphs(scratch, old, source, least_size, draws, &model)
            : learn_one_class_a_group(scratch, old, source, least_size, draws, &model);
    if (status)
        return status;
    source_warn_unused(ctx, source, options);
    *out = handle_retain(model);
    return SPECTRAL_OK;
}

spectral_status spectral_classifier_train(spectral_context *ctx, const spectral_groups *classes,
                                          const spectral_options *options,
                                          spectral_classifier **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classes);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED group_source *source = NULL;
    spectral_classifier empty;
    status = source_choose(ctx, classes, options, &source);
    if (!status)
        status = classifier_begin(ctx, source, options, &empty);
    return status ? status : learn_groups(&scratch, &empty, source, options, out);
}

spectral_status spectral_classifier_add(spectral_context *ctx,
                                        const spectral_classifier *classifier,
                                        const spectral_groups *classes,
                                        const spectral_options *options, spectral_classifier **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classifier, classes);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED group_source *source = NULL;
    status = source_create(ctx, classes, &classifier->recipe, options, &source);
    return status ? status : learn_groups(&scratch, classifier, source, options, out);
}
