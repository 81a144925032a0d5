/* From distances to verdicts, and the automatic choice of a method. */
#include "spectrum/classifier.h"

/* A group is unlike a class at this multiple of the farthest that a held-out group was from its
 * own. */
static const double NONE_REACH = 2;
/* A trial is small, so a method must err less by this much to displace a preferred one. */
static const double CLEAR_GAIN = 0.02;

static const spectral_classifier_method PREFERENCE[] = {
    SPECTRAL_CLASSIFIER_CENTROID, SPECTRAL_CLASSIFIER_CALIBRATED, SPECTRAL_CLASSIFIER_CLSSAL,
    SPECTRAL_CLASSIFIER_CLRL,     SPECTRAL_CLASSIFIER_CLMXL,      SPECTRAL_CLASSIFIER_NLL};

/* The mean of a class of many graphs says less than the regression on them. */
static spectral_classifier_method preferred(const spectral_classifier *classifier, int rank)
{
    return PREFERENCE[classifier->of_collection && rank < 2 ? 1 - rank : rank];
}

typedef struct conclusion {
    const spectral_classifier *classifier;
    const inquiry *asked;
    spectral_classifier_method method;
    bool automatic;
} conclusion;

static void conclude(const conclusion *work, const sample *part, int64_t place,
                     const trial_record *record)
{
    spectral_classifier_method method = work->method;
    spectral_verdicts *verdicts = work->asked->verdicts[method];
    int64_t count = verdicts->class_count;
    const double *distances = verdict_distances(verdicts, place);
    double *probabilities = verdicts->probabilities + place * count;
    int32_t nearest = least_index(distances, count, -1);
    int32_t second = least_index(distances, count, nearest);
    weigh_classes(&work->classifier->recipe, method, record->sharpness, distances, count,
                  probabilities);
    double margin = second < 0 ? INFINITY : distances[second] - distances[nearest];

    int32_t flags = verdicts->flags[place];
    if (second >= 0 &&
        (margin <= 1e-12 * distances[second] || probabilities[second] > probabilities[nearest] / 2))
        flags |= SPECTRAL_VERDICT_TOO_CLOSE;
    bool wordless = source_empty_rows(work->asked->source, part) == part->count;
    /* A calibrated distance is about 1 by design, however close the trial's groups came. */
    double reach = MAX(record->reach, method == SPECTRAL_CLASSIFIER_CALIBRATED ? 1.5 : 1e-9);
    bool has_own_test = method == (work->classifier->of_collection ? SPECTRAL_CLASSIFIER_CALIBRATED
                                                                   : SPECTRAL_CLASSIFIER_CENTROID);
    if (wordless ||
        (!has_own_test && record->groups > 0 && distances[nearest] > NONE_REACH * reach))
        flags |= SPECTRAL_VERDICT_NONE;
    bool always_names = !work->automatic && !wordless && has_method(CURVE_METHODS, method);

    verdicts->flags[place] = work->automatic ? flags : flags & ~VERDICT_FOREIGN;
    verdicts->classes[place] = flags & SPECTRAL_VERDICT_NONE && !always_names ? -1 : nearest;
    verdicts->nearest[place] = nearest;
    verdicts->margins[place] = margin;
    verdicts->methods[place] = method;
}

static void conclude_range(void *job, int64_t begin, int64_t end, int worker)
{
    const conclusion *work = job;
    (void)worker;
    const sample *samples = work->asked->samples.items;
    trial_record record = {0};
    for (int64_t i = begin; i < end; i++) {
        if (i == begin || samples[i].count != samples[i - 1].count)
            record = classifier_record(work->classifier, work->method, samples[i].count);
        conclude(work, &samples[i], inquiry_place(work->asked, i), &record);
    }
}

static spectral_status compare(spectral_context *ctx, const spectral_classifier *classifier,
                               const inquiry *asked)
{
    spectral_status status = SPECTRAL_OK;
    if (asked->methods & CURVE_METHODS)
        status = curves_compare(ctx, classifier, asked);
    if (!status && classifier->of_collection && asked->methods & DESCRIPTOR_METHODS)
        return descriptor_model_compare(ctx, &classifier->descriptors, asked);
    if (!status && asked->methods & METHOD(CALIBRATED))
        status = ladder_compare(ctx, &classifier->ladder, asked);
    if (!status && asked->methods & METHOD(CENTROID))
        status = centroids_compare(ctx, &classifier->centroids, asked);
    return status;
}

static spectral_status conclude_all(spectral_context *ctx, const spectral_classifier *classifier,
                                    const inquiry *asked, bool automatic)
{
    spectral_status status = SPECTRAL_OK;
    double nanos = 50 + 20 * (double)classifier->class_count;
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT && !status; method++)
        if (has_method(asked->methods, method))
            status = parallel_for(ctx, asked->samples.count, nanos, conclude_range,
                                  &(conclusion){classifier, asked, method, automatic});
    return status;
}

/* Takes what a method has already found of the samples in `part`. */
static void copy_comparisons(const spectral_verdicts *from, const inquiry *part,
                             spectral_verdicts *to)
{
    for (int64_t i = 0; i < part->samples.count; i++) {
        const int64_t place = inquiry_place(part, i);
        memcpy(verdict_distances(to, place), verdict_distances(from, place),
               (size_t)to->class_count * sizeof(double));
        to->certainties[place] = from->certainties[place];
        to->flags[place] = from->flags[place];
    }
}

static bool is_sparse_graph(const group_source *source, const sample *part)
{
    if (source->rows)
        return false;
    const graph_view graph = view_graph(source->groups, part->group);
    return graph.edges.start && view_entries(&graph) < graph.n * graph.n / 4;
}

/* Of the `candidates`, the one that erred least in the trial; 0 if none can judge the sample. */
static spectral_classifier_method best_method(const spectral_classifier *classifier,
                                              const group_source *source, const sample *part,
                                              unsigned candidates)
{
    if (part->count < 2 && !classifier->of_collection)
        return candidates & METHOD(CENTROID) ? SPECTRAL_CLASSIFIER_CENTROID : 0;
    /* Part of a sparse graph is unlike a smaller graph of its kind, so the trial says nothing of
     * it. The curve of CLRL keeps its shape at any size. */
    if (!classifier->of_collection && candidates & METHOD(CLRL) && is_sparse_graph(source, part))
        return SPECTRAL_CLASSIFIER_CLRL;
    spectral_classifier_method best = 0;
    double least = INFINITY;
    for (int i = 0; i < COUNT_OF(PREFERENCE); i++) {
        const spectral_classifier_method method = preferred(classifier, i);
        if (!has_method(candidates, method))
            continue;
        trial_record record = classifier_record(classifier, method, part->count);
        double noise = 2 * sqrt(record.error * (1 - record.error) / MAX(record.groups, 1));
        if (record.error + MAX(noise, CLEAR_GAIN) < least) {
            best = method;
            least = record.error;
        }
    }
    return best;
}

typedef struct choice {
    const spectral_classifier *classifier;
    const inquiry *asked;
    unsigned candidates;
} choice;

static void choose_methods(void *job, int64_t begin, int64_t end, int worker)
{
    const choice *work = job;
    const group_source *source = work->asked->source;
    const sample *samples = work->asked->samples.items;
    int32_t *methods = work->asked->verdicts[SPECTRAL_CLASSIFIER_AUTO]->methods;
    (void)worker;
    for (int64_t i = begin; i < end; i++)
        methods[i] = source->rows && i > begin && samples[i].count == samples[i - 1].count
                         ? methods[i - 1]
                         : best_method(work->classifier, source, &samples[i], work->candidates);
}

/* The centroid goes first, since only it can find that it does not apply. */
static spectral_status judge_automatically(spectral_context *ctx,
                                           const spectral_classifier *classifier,
                                           const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_verdicts *verdicts = asked->verdicts[SPECTRAL_CLASSIFIER_AUTO];
    const sample *samples = asked->samples.items;
    int32_t *place = pool_array(&scratch, verdicts->count, sizeof *place);
    inquiry part = {.source = asked->source, .place = place};
    part.samples = sample_list_open(&scratch, verdicts->count);
    if (!place || !part.samples.items)
        return SPECTRAL_ERR_MEMORY;
    unsigned candidates = classifier->methods;
    if (candidates & METHOD(CENTROID) && !classifier->of_collection &&
        !centroids_fit_source(&classifier->centroids, asked->source))
        candidates &= SPECTRUM_METHODS;
    spectral_status status = parallel_for(ctx, verdicts->count, 20, choose_methods,
                                          &(choice){classifier, asked, candidates});
    for (int turn = 0; turn < COUNT_OF(PREFERENCE) && !status; turn++) {
        spectral_classifier_method method = PREFERENCE[turn];
        part.methods = 1U << method;
        part.verdicts[method] = verdicts;
        part.samples.count = 0;
        for (int32_t i = 0; i < verdicts->count; i++)
            if (verdicts->methods[i] == method) {
                place[part.samples.count] = i;
                part.samples.items[part.samples.count++] = samples[i];
            }
        if (has_method(asked->methods, method))
            copy_comparisons(asked->verdicts[method], &part, verdicts);
        else if (part.samples.count > 0)
            status = compare(ctx, classifier, &part);
        status = status ? status : conclude_all(ctx, classifier, &part, true);
        for (int64_t i = 0; i < verdicts->count && !status; i++)
            if (verdicts->flags[i] & VERDICT_FOREIGN) {
                verdicts->flags[i] &= ~VERDICT_FOREIGN;
                verdicts->methods[i] = best_method(classifier, asked->source, &samples[i],
                                                   candidates & SPECTRUM_METHODS);
                status = checkpoint_at(ctx, i);
            }
    }
    return status;
}

spectral_status classifier_judge(spectral_context *ctx, handle *owner,
                                 const spectral_classifier *classifier, inquiry *asked)
{
    spectral_status status =
        inquiry_allocate(ctx, owner, asked->samples.count, classifier->class_count, asked);
    if (!status)
        status = compare(ctx, classifier, asked);
    if (!status && asked->methods & METHOD(AUTO))
        status = judge_automatically(ctx, classifier, asked);
    return status ? status : conclude_all(ctx, classifier, asked, false);
}

/* Whether each group has a method that can judge it. */
static spectral_status check_groups(spectral_context *ctx, const spectral_classifier *classifier,
                                    const group_source *source, unsigned candidates)
{
    const spectral_groups *groups = source->groups;
    if (classifier->of_collection)
        return SPECTRAL_OK;
    if (candidates & METHOD(CENTROID) && centroids_fit_source(&classifier->centroids, source))
        return SPECTRAL_OK;
    if (!(candidates & SPECTRUM_METHODS))
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the centroid method needs the %" PRId64 " columns of the training data, in "
                    "their order, but the group %s has %" PRId64 " others",
                    classifier->centroids.means->rows, group_name(groups, 0).text,
                    source->rows->columns);
    spectral_status status = SPECTRAL_OK;
    for (int64_t i = 0; i < groups->members.count && !status; i++)
        status = check_has_spectrum(ctx, groups, &groups->members.items[i]);
    return status;
}

static void note_verdicts(spectral_context *ctx, const spectral_groups *groups,
                          const spectral_verdicts *verdicts)
{
    static const char *const findings[] = {"too close to call", "unlike every class",
                                           "a mix of classes"};
    for (int bit = 0; bit < COUNT_OF(findings); bit++) {
        int64_t count = 0;
        int64_t first = 0;
        for (int64_t i = verdicts->count - 1; i >= 0; i--)
            if (verdicts->flags[i] >> bit & 1) {
                count++;
                first = i;
            }
        if (count == 1)
            warn(ctx, "the group %s is %s", group_name(groups, first).text, findings[bit]);
        else if (count > 1)
            warn(ctx, "the group %s is %s, as are %" PRId64 " more", group_name(groups, first).text,
                 findings[bit], count - 1);
    }
}

spectral_status spectral_classify(spectral_context *ctx, const spectral_classifier *classifier,
                                  const spectral_groups *groups, const spectral_options *options,
                                  spectral_verdicts **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classifier, groups);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    spectral_classifier_method method = (int32_t)option_int(ctx, options, SPECTRAL_OPT_CLASSIFIER);
    if (!method && __builtin_popcount(classifier->methods) == 1)
        method = __builtin_ctz(classifier->methods);
    OWNED group_source *source = NULL;
    status = check_serves(ctx, classifier, method);
    if (!status)
        status = source_create(ctx, groups, &classifier->recipe, options, &source);
    if (!status)
        status = check_groups(ctx, classifier, source, method ? 1U << method : classifier->methods);
    if (status)
        return status;

    stage_begin(ctx, "verdicts");
    note_text(ctx, "classifier", "%s", method_name(method));
    warn_of_empty_documents(ctx, source, groups->members, "group");
    inquiry asked = {.source = source, .samples = groups->members, .methods = 1U << method};
    status = classifier_judge(ctx, &source->handle, classifier, &asked);
    if (status)
        return status;
    note_verdicts(ctx, groups, asked.verdicts[method]);
    source_warn_unused(ctx, source, options);
    *out = handle_retain(asked.verdicts[method]);
    return SPECTRAL_OK;
}
