/* Training on classes that lie on different ranks. Each rank computes the spectra and the
 * calibration of its own classes, in parallel. The model then passes from rank to rank in the saved
 * format, and each adds its classes to it. */
#include "spectrum/classifier.h"
#include "mpi/team.h"

typedef struct training {
    team *all;
    const spectral_groups *groups;
    const spectral_options *options;
    spectral_classifier **out;

    const group_source *source; /* NULL on a rank without classes */
    spectral_classifier empty;
    spectral_classifier *model;
} training;

/* Averages the settings that depend on the data (σ and the typical weight) over all ranks, so that
 * their spectra are comparable. */
static spectral_status average_recipes(const training *work, handle *owner, recipe *rules)
{
    spectral_context *ctx = work->all->ctx;
    const spectral_groups *groups = work->groups;
    enum { FREEDOM, SQUARES, GROUPS, WEIGHTS, SUMS };
    double sums[SUMS] = {0};
    double kind = NAN;
    if (groups && groups->classes)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "labelled graphs are trained on in one process, by spectral_classifier_train");
    if (groups) {
        spectral_status status = recipe_choose(ctx, groups, work->options, owner, rules);
        if (status)
            return status;
        kind = 2 * rules->input + rules->term_counts;
        for (int64_t c = 0; c < groups->members.count; c++)
            sums[FREEDOM] += (double)MIN(groups->members.items[c].count, SPREAD_ROWS) - 1;
        sums[SQUARES] = sums[FREEDOM] * pow(recipe_setting(rules, SPECTRAL_OPT_SIGMA), 2);
        sums[GROUPS] = (double)groups->members.count;
        sums[WEIGHTS] = sums[GROUPS] * rules->typical_weight;
    }
    spectral_status status = team_match(work->all, &kind, "what their classes are made of");
    if (!status)
        status = team_allreduce(work->all, MPI_SUM, sums, SUMS);
    if (status || !groups)
        return status;
    double sigma = sqrt(sums[SQUARES] / sums[FREEDOM]);
    if (!option_is_set(work->options, SPECTRAL_OPT_SIGMA) && sigma > 0 && isfinite(sigma)) {
        spectral_options derived = options_derive(work->options);
        option_force(&derived, SPECTRAL_OPT_SIGMA, sigma);
        note_number(ctx, "sigma", sigma);
        status = recipe_choose(ctx, groups, &derived, owner, rules);
    }
    rules->typical_weight = sums[WEIGHTS] / sums[GROUPS];
    return status;
}

/* Saves a model of the old classes followed by this rank's, whose costly parts are already in
 * `piece`. */
static spectral_status add_piece(const training *work, const spectral_classifier *old,
                                 sample_list classes, const spectral_classifier *piece,
                                 spectral_bytes **out)
{
    spectral_context *ctx = work->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *names = NULL;
    OWNED spectral_classifier *model = NULL;
    const spectrum_pair **spectra = pool_zeros(&scratch, classes.count, sizeof(void *));
    if (!spectra)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t c = 0; piece->spectra && c < classes.count; c++)
        spectra[c] = &piece->spectra[c];
    spectral_classifier uncalibrated = {0};
    handle_copy_fields(&uncalibrated, old, sizeof *old);
    uncalibrated.methods &= ~METHOD(CALIBRATED);
    spectral_status status = name_classes(ctx, old, work->groups, classes, &names);
    if (!status)
        status = classifier_extend(ctx, &uncalibrated, work->source, classes, spectra, &model);
    if (status)
        return status;
    model->methods = old->methods;
    model->names = handle_hold(&model->handle, names);
    if (model->methods & METHOD(CALIBRATED))
        status = ladder_join(&model->handle.pool, &old->ladder, &piece->ladder, &model->ladder);
    return status ? status : spectral_classifier_save(ctx, model, out);
}

/* The one rank with a `piece` adds its classes, and every rank loads the result in place of
 * `*model`. */
static spectral_status add_classes_and_share(const training *work, sample_list classes,
                                             const spectral_classifier *piece,
                                             spectral_classifier **model)
{
    spectral_context *ctx = work->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_bytes *saved = NULL;
    OWNED spectral_bytes *view = NULL;
    spectral_status status = SPECTRAL_OK;
    if (piece)
        status = add_piece(work, *model ? *model : &work->empty, classes, piece, &saved);
    if (status)
        return status;
    int64_t size = saved ? spectral_bytes_size(saved) : 0;
    const void *bytes =
        team_allgather(&scratch, work->all, saved ? spectral_bytes_data(saved) : NULL, &size, 1);
    handle_release(*model);
    *model = NULL;
    status = bytes ? spectral_bytes_view(ctx, bytes, size, &view) : SPECTRAL_ERR_MEMORY;
    return status ? status : spectral_classifier_load(ctx, view, model);
}

/* Recomputes each class's statistics for the centroid method. They depend on the other classes,
 * which were not all there when it was added. */
static spectral_status update_centroid_statistics(const training *work, sample_list classes,
                                                  int64_t first, const centroids *model)
{
    SCOPED pool scratch = scratch_open(work->all->ctx);
    int64_t count = classes.count;
    spectral_status status =
        count ? centroids_observe(work->all->ctx, model, first, work->source, classes)
              : SPECTRAL_OK;
    if (status)
        return status;
    const class_habit *habits =
        team_allgather(&scratch, work->all, model->habit + first, &count, sizeof *habits);
    if (habits)
        memcpy(model->habit, habits, (size_t)count * sizeof *habits);
    return habits ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

/* The classifier of all ranks' classes, without a trial. `first` is this rank's first class. */
static spectral_status train_all_ranks(const training *work, sample_list classes,
                                       const spectrum_pair *const *known_spectra, int64_t *first,
                                       spectral_classifier **out)
{
    team *all = work->all;
    SCOPED pool scratch = scratch_open(all->ctx);
    OWNED spectral_classifier *piece = NULL;
    spectral_classifier spectra_alone = work->empty;
    spectra_alone.methods &= SPECTRUM_METHODS;
    spectral_status status = SPECTRAL_OK;
    if (classes.count)
        status = classifier_extend(all->ctx, &spectra_alone, work->source, classes, known_spectra,
                                   &piece);
    if (status)
        return status;
    int64_t ranks = 1;
    int64_t *counts = team_allgather(&scratch, all, &classes.count, &ranks, sizeof *counts);
    if (!counts)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(all->ctx, "merge");
    *first = 0;
    mute_begin(all->ctx);
    for (int rank = 0; !status && rank < all->size; rank++) {
        *first += rank < all->rank ? counts[rank] : 0;
        if (counts[rank] > 0)
            status = add_classes_and_share(work, classes, rank == all->rank ? piece : NULL, out);
    }
    mute_end(all->ctx);
    if (!status && !*out)
        return fail(all->ctx, SPECTRAL_ERR_DATA,
                    "no rank has a class, or none with the rows of the option \"min-class-size\"");
    if (!status && (*out)->methods & METHOD(CENTROID))
        status = update_centroid_statistics(work, classes, *first, &(*out)->centroids);
    return status;
}

/* Merges the ranks' trial records, each weighted by its number of groups. */
static spectral_status merge_trial_tables(team *all, const trial_table *own, trial_table *pooled)
{
    SCOPED pool scratch = scratch_open(all->ctx);
    int64_t ranks = 1;
    const trial_table *tables = team_allgather(&scratch, all, own, &ranks, sizeof *own);
    for (int64_t rank = 0; tables && rank < ranks; rank++)
        for (int method = 1; method < METHOD_LIMIT; method++)
            for (int step = 0; step < TRIAL_SIZES; step++) {
                trial_record added = tables[rank].of[method][step];
                trial_record *kept = &pooled->of[method][step];
                double groups = kept->groups + added.groups;
                *kept = merge_records(*kept, added, added.groups / MAX(groups, 1));
                kept->groups = groups;
            }
    return tables ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status run_trial_across(const training *work, sample_list classes, int64_t first,
                                        int64_t draws)
{
    spectral_context *ctx = work->all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    spectral_classifier *model = work->model;
    OWNED spectral_classifier *rehearsal = NULL;
    trial own = {0};
    trial_table records = {0};
    spectral_status status = SPECTRAL_OK;
    stage_begin(ctx, "trial");
    if (classes.count)
        status = trial_prepare(&scratch, work->source, classes,
                               model->spectra ? model->spectra + first : NULL, model->class_count,
                               draws, &own);
    mute_begin(ctx);
    if (!status)
        status = train_all_ranks(work, own.train, own.known_spectra, &own.first, &rehearsal);
    mute_end(ctx);
    own.rehearsal = rehearsal;
    if (!status && classes.count)
        status = trial_judge(ctx, &own, &records);
    if (status)
        return status;
    return merge_trial_tables(work->all, &records, &model->trials);
}

/* Makes the source and the classes of a rank that has a group of the least size. */
static spectral_status open_classes(pool *owner, training *work, const recipe *rules,
                                    group_source **source, sample_list *classes)
{
    spectral_context *ctx = owner->ctx;
    int64_t least = option_int(ctx, work->options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    bool any = false;
    for (int64_t c = 0; work->groups && c < work->groups->members.count; c++)
        any |= work->groups->members.items[c].count >= least;
    if (!any && work->groups)
        warn(ctx, "this rank's classes have fewer than %" PRId64 " rows, and are left out", least);
    if (!any)
        return SPECTRAL_OK;
    spectral_status status = source_create(ctx, work->groups, rules, work->options, source);
    if (!status)
        status = classifier_begin(ctx, *source, work->options, &work->empty);
    if (status)
        return status;
    (*source)->sigma_given = option_is_set(work->options, SPECTRAL_OPT_SIGMA);
    work->source = *source;
    return choose_classes(owner, *source, work->empty.methods, least, classes);
}

static spectral_status train(team *all, void *job)
{
    training *work = job;
    spectral_context *ctx = all->ctx;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED handle *settings_owner = handle_create(ctx, sizeof *settings_owner);
    OWNED group_source *source = NULL;
    recipe rules;
    sample_list classes = {0};
    int64_t first = 0;
    work->all = all;
    if (!work->out)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the argument \"out\" is NULL");
    spectral_status status =
        settings_owner ? team_match_options(all, work->options) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = average_recipes(work, settings_owner, &rules);
    if (!status)
        status = open_classes(&scratch, work, &rules, &source, &classes);
    if (!status)
        status = train_all_ranks(work, classes, NULL, &first, &work->model);
    if (status)
        return status;
    note_number(ctx, "classes", (double)work->model->class_count);
    int64_t draws = option_is_set(work->options, SPECTRAL_OPT_DRAWS)
                        ? option_int(ctx, work->options, SPECTRAL_OPT_DRAWS)
                        : -1;
    if (wants_trial(&(spectral_classifier){.methods = work->model->methods}, draws))
        status = run_trial_across(work, classes, first, draws);
    if (status)
        return status;
    return team_finish(all, work->options, TOPIC(CLASSIFIER));
}

spectral_status spectral_mpi_classifier_train(spectral_context *ctx, MPI_Comm comm,
                                              const spectral_groups *classes,
                                              const spectral_options *options,
                                              spectral_classifier **out)
{
    training work = {.groups = classes, .options = options, .out = out};
    spectral_status status = team_run(ctx, comm, train, &work);
    if (out)
        *out = status ? NULL : handle_retain(work.model);
    handle_release(work.model);
    return status;
}

typedef struct classifying {
    const spectral_classifier *classifier;
    const spectral_groups *groups;
    const spectral_options *options;
    spectral_verdicts **out;
    spectral_verdicts *verdicts;
} classifying;

static spectral_status classify(team *all, void *job)
{
    classifying *work = job;
    spectral_context *ctx = all->ctx;
    if (!work->out || !work->classifier)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "the argument \"%s\" is NULL",
                    work->out ? "classifier" : "out");
    spectral_status status =
        work->groups
            ? spectral_classify(ctx, work->classifier, work->groups, work->options, &work->verdicts)
            : verdicts_allocate(ctx, 0, work->classifier->class_count, &work->verdicts);
    return status ? status : team_finish(all, work->options, TOPIC(CLASSIFIER));
}

spectral_status spectral_mpi_classify(spectral_context *ctx, MPI_Comm comm,
                                      const spectral_classifier *classifier,
                                      const spectral_groups *groups,
                                      const spectral_options *options, spectral_verdicts **out)
{
    classifying work = {classifier, groups, options, out, NULL};
    spectral_status status = team_run(ctx, comm, classify, &work);
    if (out)
        *out = status ? NULL : handle_retain(work.verdicts);
    handle_release(work.verdicts);
    return status;
}
