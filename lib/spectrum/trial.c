#include "spectrum/classifier.h"

static const double TRIAL_SHARE = 1.0 / 3;
enum {
    TRIAL_GROUPS = 400, /* of each size, over all classes; single rows are cheap, and get more */
    MOST_TRIED_CLASSES = 128,
    /* Groups this much smaller than their class hardly shape its curve, so it need not be redone.
     */
    NEGLIGIBLE_OVERLAP = 5
};

static spectral_status try_size(spectral_context *ctx, const trial *work, int step,
                                trial_table *records)
{
    SCOPED pool scratch = scratch_open(ctx);
    const spectral_classifier *rehearsal = work->rehearsal;
    int64_t size = TRIAL_SIZE[step];
    int64_t draws = work->draws * (size == 1 ? 8 : 1);

    inquiry asked = {.source = work->source};
    asked.methods = rehearsal->methods & (size == 1 ? METHOD(CENTROID) : EVERY_METHOD);
    asked.samples = sample_list_open(&scratch, work->test.count * draws);
    int32_t *truth = pool_array(&scratch, work->test.count * draws, sizeof *truth);
    OWNED handle *keeper = handle_create(ctx, sizeof *keeper);
    spectral_status status =
        asked.samples.items && truth && keeper ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int32_t c = 0; c < work->test.count && !status; c++) {
        const sample *held = &work->test.items[c];
        if (held->count < size)
            continue;
        /* Groups from few rows are nearly the same group, and would pass for much evidence. */
        int64_t count = MIN(draws, 8 * held->count / size - 7);
        random_stream stream = random_open(~work->source->seed, (uint64_t)(step + 1) << 32 | c);
        for (int64_t i = 0; i < count; i++)
            truth[asked.samples.count + i] = (int32_t)work->first + c;
        status = samples_draw(&scratch, held, size, count, false, &stream, &asked.samples);
    }
    if (status || asked.samples.count < MIN(work->draws, 8) || !asked.methods)
        return status;

    status = classifier_judge(ctx, keeper, rehearsal, &asked);
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT && !status; method++) {
        if (!has_method(asked.methods, method))
            continue;
        status = trial_score(ctx, &rehearsal->recipe, method, asked.verdicts[method], truth,
                             &records->of[method][step]);
    }
    return status;
}

spectral_status trial_judge(spectral_context *ctx, const trial *work, trial_table *records)
{
    spectral_status status = SPECTRAL_OK;
    mute_begin(ctx);
    for (int step = 0; step < TRIAL_SIZES && !status; step++)
        status = try_size(ctx, work, step, records);
    mute_end(ctx);
    return status;
}

spectral_status trial_prepare(pool *owner, const group_source *source, sample_list classes,
                              const spectrum_pair *spectra, int64_t all_classes, int64_t draws,
                              trial *out)
{
    int64_t all_tried = MIN(all_classes, MOST_TRIED_CLASSES);
    int64_t count = divide_up(classes.count * all_tried, all_classes);
    sample_list tried = sample_list_open(owner, count);
    *out = (trial){.source = source,
                   .known_spectra = pool_zeros(owner, count, sizeof(void *)),
                   .draws = draws > 0 ? draws : CLAMP(TRIAL_GROUPS / all_tried, 2, 100)};
    if (!tried.items || !out->known_spectra)
        return SPECTRAL_ERR_MEMORY;
    for (; tried.count < count; tried.count++) {
        int64_t c = tried.count * classes.count / count;
        tried.items[tried.count] = classes.items[c];
        if (spectra && classes.items[c].count >= NEGLIGIBLE_OVERLAP * TRIAL_SIZE[TRIAL_SIZES - 1])
            out->known_spectra[tried.count] = &spectra[c];
    }
    return split_classes(owner, source, tried, TRIAL_SHARE, &out->train, &out->test);
}

spectral_status trial_run(spectral_context *ctx, const spectral_classifier *old,
                          const group_source *source, sample_list classes, int64_t draws,
                          spectral_classifier *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t known = old->class_count;
    OWNED spectral_classifier *rehearsal = NULL;
    trial work;
    trial_table added = {0};
    spectral_status status =
        trial_prepare(&scratch, source, classes, model->spectra ? model->spectra + known : NULL,
                      classes.count, draws, &work);
    spectral_classifier base = {0};
    handle_copy_fields(&base, old, sizeof base);
    base.largest_group = TRIAL_SIZE[TRIAL_SIZES - 1];
    mute_begin(ctx);
    if (!status)
        status = classifier_extend(ctx, &base, source, work.train, work.known_spectra, &rehearsal);
    mute_end(ctx);
    work.rehearsal = rehearsal;
    work.first = known;
    if (!status)
        status = trial_judge(ctx, &work, &added);
    if (status)
        return status;
    /* A lone class had no rival to be tried against. */
    double share = known < 2 ? 1 : 1 - (double)known / (double)model->class_count;
    for (int method = 1; method < METHOD_LIMIT; method++)
        for (int step = 0; step < TRIAL_SIZES; step++) {
            trial_record *kept = &model->trials.of[method][step];
            *kept = merge_records(*kept, added.of[method][step], share);
        }
    return SPECTRAL_OK;
}
