#include "spectrum/collection.h"

/* Borkowski et al. found classes under this size too small for a spectrum to describe. */
enum { SMALL_CLASS = 15 };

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

spectral_classifier *classifier_after(spectral_context *ctx, const spectral_classifier *old,
                                      int64_t added)
{
    spectral_classifier *model = handle_create(ctx, sizeof *model);
    if (!model)
        return NULL;
    model->recipe = old->recipe;
    recipe_hold(&model->recipe, &model->handle);
    model->methods = old->methods;
    model->of_collection = old->of_collection;
    model->class_count = old->class_count + added;
    model->trials = old->trials;
    return model;
}

static spectral_status extend_spectra(spectral_context *ctx, const spectral_classifier *old,
                                      const group_source *source, sample_list classes,
                                      const spectrum_pair *const *known, spectral_classifier *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    pool *owner = &model->handle.pool;
    sample_list unknown = sample_list_open(&scratch, classes.count);
    spectrum_pair *found = pool_array(&scratch, classes.count, sizeof *found);
    model->spectra = pool_array(owner, model->class_count, sizeof *model->spectra);
    if (!unknown.items || !found || !model->spectra)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < classes.count; c++)
        if (!known || !known[c])
            unknown.items[unknown.count++] = classes.items[c];
    spectral_status status = spectra_find(&scratch, source, unknown, model->methods, found);
    for (int64_t c = 0; c < model->class_count && !status; c++) {
        int64_t added = c - old->class_count;
        const spectrum_pair *from = added < 0               ? &old->spectra[c]
                                    : known && known[added] ? known[added]
                                                            : found++;
        for (int kind = COMBINATORIAL; kind <= NORMALIZED && !status; kind++)
            status = spectrum_copy(owner, &from->of[kind], &model->spectra[c].of[kind]);
    }
    return status;
}

spectral_status classifier_extend(spectral_context *ctx, const spectral_classifier *old,
                                  const group_source *source, sample_list classes,
                                  const spectrum_pair *const *known_spectra,
                                  spectral_classifier **out)
{
    spectral_classifier *model = *out = classifier_after(ctx, old, classes.count);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = SPECTRAL_OK;
    if (model->methods & METHOD(CENTROID)) {
        stage_begin(ctx, "centroids");
        status = centroids_extend(ctx, &model->handle, &old->centroids, source, classes,
                                  &model->centroids);
    }
    if (!status && model->methods & CURVE_METHODS) {
        stage_begin(ctx, "curves");
        status = extend_spectra(ctx, old, source, classes, known_spectra, model);
    }
    if (!status && model->methods & METHOD(CALIBRATED)) {
        stage_begin(ctx, "ladder");
        status = ladder_extend(&model->handle.pool, &old->ladder, source, classes,
                               old->largest_group, &model->ladder);
    }
    return status;
}

/* The name of class `index` of the extended model. One without a name gets its number. */
static const char *class_name(const spectral_classifier *old, const spectral_groups *groups,
                              sample_list classes, int64_t index, char number[MESSAGE_SIZE],
                              int64_t *length)
{
    bool added = index >= old->class_count;
    const spectral_texts *names = added ? groups->names : old->names;
    int64_t place = added ? classes.items[index - old->class_count].group : index;
    if (!names)
        write_message(number, "%" PRId64, old->class_count + place);
    *length = names ? text_length(names, place) : (int64_t)strlen(number);
    return names ? text_at(names, place) : number;
}

spectral_status name_classes(spectral_context *ctx, const spectral_classifier *old,
                             const spectral_groups *groups, sample_list classes,
                             spectral_texts **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t count = old->class_count + classes.count;
    char number[MESSAGE_SIZE];
    int64_t length = 0;
    int64_t bytes = 0;
    for (int64_t c = 0; c < count; c++) {
        class_name(old, groups, classes, c, number, &length);
        bytes += length;
    }
    int32_t *codes = pool_array(&scratch, count, sizeof *codes);
    spectral_status status = codes ? texts_allocate(ctx, count, bytes, out) : SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < count && !status; c++) {
        const char *name = class_name(old, groups, classes, c, number, &length);
        texts_put(*out, c, name, length);
    }
    if (!status)
        status = texts_number(ctx, *out, codes, NULL);
    for (int64_t c = 0; c < count && !status; c++)
        if (codes[c] != c)
            return fail(ctx, SPECTRAL_ERR_DATA, "there is already a class %s",
                        quote_name(*out, c).text);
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

void warn_of_empty_documents(spectral_context *ctx, const group_source *source, sample_list samples,
                             const char *noun)
{
    int64_t total = 0;
    int32_t first = 0;
    for (int64_t i = samples.count - 1; i >= 0; i--) {
        int64_t empty = source_empty_rows(source, &samples.items[i]);
        total += empty;
        first = empty ? samples.items[i].group : first;
    }
    if (total > 0)
        warn(ctx, "%" PRId64 " %s no words, and %s similar to nothing; the first is in the %s %s",
             total, total == 1 ? "document has" : "documents have", total == 1 ? "is" : "are", noun,
             group_name(source->groups, first).text);
}

static spectral_status check_class(spectral_context *ctx, const group_source *source,
                                   const sample *members, unsigned methods)
{
    const spectral_groups *groups = source->groups;
    if (members->count < 2 && methods & SPECTRUM_METHODS)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the class %s has one %s, and a spectrum needs at least 2; set "
                    "\"min-class-size\" to leave out small classes",
                    group_name(groups, members->group).text, member_noun(groups, 1));
    if (source_empty_rows(source, members) == members->count)
        return fail(ctx, SPECTRAL_ERR_DATA, "no document of the class %s has a word",
                    group_name(groups, members->group).text);
    return SPECTRAL_OK;
}

/* Warns of the groups that have at least `least` and fewer than `bound` rows. */
static void warn_of_sizes(spectral_context *ctx, const spectral_groups *groups, int64_t least,
                          int64_t bound, const char *outcome)
{
    const sample *first = NULL;
    int64_t count = 0;
    for (int64_t c = groups->members.count - 1; c >= 0; c--)
        if (groups->members.items[c].count >= least && groups->members.items[c].count < bound) {
            first = &groups->members.items[c];
            count++;
        }
    if (first)
        warn(ctx,
             "classes of fewer than %" PRId64 " %s %s: %s, which has %" PRId64 ", and %" PRId64
             " more",
             bound, member_noun(groups, bound), outcome, group_name(groups, first->group).text,
             first->count, count - 1);
}

spectral_status choose_classes(pool *owner, const group_source *source, unsigned methods,
                               int64_t least_size, sample_list *classes)
{
    spectral_context *ctx = owner->ctx;
    const spectral_groups *groups = source->groups;
    *classes = sample_list_open(owner, groups->members.count);
    spectral_status status = classes->items ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; c < groups->members.count && !status; c++)
        if (groups->members.items[c].count >= least_size) {
            classes->items[classes->count++] = groups->members.items[c];
            status = check_class(ctx, source, &groups->members.items[c], methods);
        }
    if (status)
        return status;
    if (classes->count == 0)
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "no class has the %" PRId64
                    " %s of \"min-class-size\"; the class %s has %" PRId64,
                    least_size, member_noun(groups, least_size), group_name(groups, 0).text,
                    groups->members.items[0].count);
    warn_of_sizes(ctx, groups, 0, least_size, "are left out");
    if (methods & SPECTRUM_METHODS && source->rows)
        warn_of_sizes(ctx, groups, least_size, SMALL_CLASS, "have an unreliable spectrum");
    warn_of_empty_documents(ctx, source, *classes, "class");
    note_number(ctx, "classes", (double)classes->count);
    return SPECTRAL_OK;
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
