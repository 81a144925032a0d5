#include "spectrum/collection.h"

#include <spectral/metrics.h>

static const int64_t USUAL_SIZES[] = {10, 30, 100};
enum {
    MOST_ROWS = COUNT_OF(USUAL_SIZES) * METHOD_LIMIT,
    USUAL_DRAWS = 100,
    USUAL_LEAST_CLASS = 15,
    PROBABILITY_BINS = 10
};

struct spectral_evaluation {
    handle handle;
    const spectral_texts *names;
    int64_t count;
    int32_t methods[MOST_ROWS];
    double sizes[MOST_ROWS];
    double errors[MOST_ROWS];
    double f1[MOST_ROWS];
    double calibration[MOST_ROWS];
    double false_alarms[MOST_ROWS];
    int64_t *confusion[MOST_ROWS];
};

typedef struct protocol {
    bool held_out;
    bool with_replacement;
    int64_t draws;
    int64_t least_class_size;
    double test_share;
    /* At most one is above 0. */
    int64_t group_size;
    double group_share;

    const group_source *source;
    const spectral_classifier *classifier;
    sample_list test;
} protocol;

static spectral_status read_protocol(spectral_context *ctx, const spectral_groups *classes,
                                     const spectral_options *options, protocol *plan)
{
    spectral_options derived = options_derive(options);
    plan->held_out = option_int(ctx, options, SPECTRAL_OPT_PROTOCOL) == SPECTRAL_PROTOCOL_HELD_OUT;
    option_suggest(&derived, SPECTRAL_OPT_DRAWS, USUAL_DRAWS);
    option_suggest(&derived, SPECTRAL_OPT_MIN_CLASS_SIZE, USUAL_LEAST_CLASS);
    option_suggest(&derived, SPECTRAL_OPT_GROUP_SHARE, plan->held_out ? 0 : 0.5);
    plan->with_replacement = option_int(ctx, options, SPECTRAL_OPT_WITH_REPLACEMENT);
    plan->draws = option_int(ctx, &derived, SPECTRAL_OPT_DRAWS);
    plan->least_class_size = option_int(ctx, &derived, SPECTRAL_OPT_MIN_CLASS_SIZE);
    plan->test_share = plan->held_out ? option_real(ctx, options, SPECTRAL_OPT_TEST_SHARE) : 0;
    plan->group_size = option_int(ctx, options, SPECTRAL_OPT_GROUP_SIZE);
    plan->group_share = plan->group_size ? 0 : option_real(ctx, &derived, SPECTRAL_OPT_GROUP_SHARE);
    if (plan->draws == 0)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "an evaluation needs \"draws\" above 0");
    if (plan->with_replacement && classes->graphs)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "vertices cannot be drawn \"with-replacement\": a graph has each once");

    note_text(ctx, "protocol",
              plan->held_out ? "held-out, equal rows on one side"
                             : "paper, groups drawn from the training rows");
    if (plan->held_out)
        note_number(ctx, "test_share", plan->test_share);
    note_number(ctx, "draws", (double)plan->draws);
    note_text(ctx, "with_replacement", plan->with_replacement ? "yes" : "no");
    note_number(ctx, "min_class_size", (double)plan->least_class_size);
    note_text(ctx, "self_similarity", "dropped");
    note_text(ctx, "integration", "exact");
    int64_t curves = option_int(ctx, options, SPECTRAL_OPT_CURVES);
    note_text(ctx, "spectra", "%s",
              curves ? spectral_option_choice(SPECTRAL_OPT_CURVES, curves)
                     : "exact for small groups, estimated for large ones");
    note_number(ctx, "seed", (double)option_seed(ctx, options));
    return SPECTRAL_OK;
}

static double calibration_error(const spectral_verdicts *verdicts, const int32_t *truth)
{
    double excess[PROBABILITY_BINS] = {0};
    for (int64_t i = 0; i < verdicts->count; i++) {
        double probability =
            verdicts->probabilities[i * verdicts->class_count + verdicts->nearest[i]];
        if (isnan(probability))
            return NAN;
        int bin = (int)CLAMP(probability * PROBABILITY_BINS, 0, PROBABILITY_BINS - 1);
        excess[bin] += probability - (verdicts->nearest[i] == truth[i]);
    }
    double sum = 0;
    for (int bin = 0; bin < PROBABILITY_BINS; bin++)
        sum += fabs(excess[bin]);
    return sum / (double)verdicts->count;
}

static spectral_status add_row(spectral_context *ctx, spectral_evaluation *result,
                               const inquiry *asked, spectral_classifier_method method,
                               const int32_t *truth)
{
    const spectral_verdicts *verdicts = asked->verdicts[method];
    int64_t row = result->count++;
    int64_t classes = verdicts->class_count;
    int64_t *confusion = pool_zeros(&result->handle.pool, classes * classes, sizeof *confusion);
    if (!confusion)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < verdicts->count; i++) {
        confusion[truth[i] * classes + verdicts->nearest[i]]++;
        result->sizes[row] += (double)asked->samples.items[i].count;
        result->errors[row] += verdicts->nearest[i] != truth[i];
        result->false_alarms[row] +=
            (verdicts->flags[i] & (SPECTRAL_VERDICT_NONE | SPECTRAL_VERDICT_MIXED)) != 0;
    }
    result->methods[row] = method;
    result->confusion[row] = confusion;
    result->sizes[row] /= (double)verdicts->count;
    result->errors[row] /= (double)verdicts->count;
    result->false_alarms[row] /= (double)verdicts->count;
    result->calibration[row] = calibration_error(verdicts, truth);
    return spectral_labels_score(ctx, verdicts->count, truth, verdicts->nearest,
                                 SPECTRAL_SCORE_MACRO_F1, &result->f1[row]);
}

/* The automatic choice, method 0, comes last. */
static spectral_status add_rows(spectral_context *ctx, spectral_evaluation *result,
                                const inquiry *asked, const int32_t *truth)
{
    spectral_status status = SPECTRAL_OK;
    for (int turn = 1; turn <= METHOD_LIMIT && !status; turn++)
        if (has_method(asked->methods, turn % METHOD_LIMIT))
            status = add_row(ctx, result, asked, turn % METHOD_LIMIT, truth);
    return status;
}

static unsigned with_automatic_choice(unsigned methods)
{
    return methods & (methods - 1) ? methods | METHOD(AUTO) : methods;
}

/* Draws groups of `size` rows or, if that is 0, of the protocol's share of each class. */
static spectral_status draw_groups(pool *scratch, const protocol *plan, int64_t size,
                                   sample_list *groups, int32_t *truth)
{
    const sample *too_small = NULL;
    int64_t skipped = 0;
    spectral_status status = SPECTRAL_OK;
    for (int32_t c = 0; c < plan->test.count && !status; c++) {
        const sample *from = &plan->test.items[c];
        int64_t rows = size ? size : MAX((int64_t)(plan->group_share * (double)from->count), 2);
        if (from->count < (plan->with_replacement ? 1 : rows)) {
            too_small = skipped++ ? too_small : from;
            continue;
        }
        for (int64_t i = 0; i < plan->draws; i++)
            truth[groups->count + i] = c;
        random_stream stream = random_open(mix_bits(plan->source->seed + 1) + (uint64_t)size, c);
        status =
            samples_draw(scratch, from, rows, plan->draws, plan->with_replacement, &stream, groups);
    }
    if (too_small && groups->count > 0)
        warn(scratch->ctx,
             "no group of %" PRId64 " was drawn from the class %s, which has %" PRId64
             " %s to draw from, or from %" PRId64 " more",
             MAX(size, 2), group_name(plan->source->groups, too_small->group).text,
             too_small->count, member_noun(plan->source->groups, too_small->count), skipped - 1);
    return status;
}

static spectral_status evaluate_size(spectral_context *ctx, const protocol *plan, int64_t size,
                                     spectral_evaluation *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    unsigned methods = plan->classifier->methods;
    inquiry asked = {.source = plan->source, .methods = with_automatic_choice(methods)};
    if (size == 1)
        asked.methods &= METHOD(CENTROID) | METHOD(AUTO);
    asked.samples = sample_list_open(&scratch, plan->test.count * plan->draws);
    int32_t *truth = pool_array(&scratch, plan->test.count * plan->draws, sizeof *truth);
    OWNED handle *keeper = handle_create(ctx, sizeof *keeper);
    if (!asked.samples.items || !truth || !keeper)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = draw_groups(&scratch, plan, size, &asked.samples, truth);
    if (status || asked.samples.count == 0)
        return status;
    if (!(methods & METHOD(CENTROID)))
        status = check_has_spectrum(ctx, plan->source->groups, asked.samples.items);
    if (!status)
        status = classifier_judge(ctx, keeper, plan->classifier, &asked);
    return status ? status : add_rows(ctx, result, &asked, truth);
}

static spectral_status evaluate_sizes(spectral_context *ctx, protocol *plan,
                                      spectral_evaluation *result)
{
    stage_begin(ctx, "verdicts");
    bool chosen = plan->group_size > 0 || plan->group_share > 0;
    spectral_status status = SPECTRAL_OK;
    for (int i = 0; !chosen && i < COUNT_OF(USUAL_SIZES) && !status; i++)
        status = evaluate_size(ctx, plan, USUAL_SIZES[i], result);
    if (status || result->count > 0)
        return status;

    if (!chosen)
        plan->group_share = 0.5;
    note_number(ctx, plan->group_size ? "group_size" : "group_share",
                plan->group_size ? (double)plan->group_size : plan->group_share);
    status = evaluate_size(ctx, plan, plan->group_size, result);
    if (status || result->count > 0)
        return status;
    return fail(ctx, SPECTRAL_ERR_DATA,
                "no class is large enough for a \"group-size\" of %" PRId64
                "; the class %s has %" PRId64 " %s to draw from",
                MAX(plan->group_size, 2),
                group_name(plan->source->groups, plan->test.items[0].group).text,
                plan->test.items[0].count, member_noun(plan->source->groups, 0));
}

static spectral_status evaluate_drawn_groups(spectral_context *ctx,
                                             const spectral_classifier *empty,
                                             const group_source *source,
                                             const spectral_options *options,
                                             spectral_evaluation *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_classifier *classifier = NULL;
    protocol plan = {.source = source};
    spectral_status status = read_protocol(ctx, source->groups, options, &plan);
    if (!status)
        status =
            choose_classes(&scratch, source, empty->methods, plan.least_class_size, &plan.test);
    sample_list train = plan.test;
    if (!status && plan.held_out)
        status = split_classes(&scratch, source, plan.test, plan.test_share, &train, &plan.test);
    if (!status)
        status = classifier_learn(ctx, empty, source, train, -1, &classifier);
    if (status)
        return status;
    plan.classifier = classifier;
    result->names = handle_hold(&result->handle, classifier->names);
    return evaluate_sizes(ctx, &plan, result);
}

static spectral_status evaluate_labelled_graphs(spectral_context *ctx,
                                                const spectral_classifier *empty,
                                                const group_source *source,
                                                const spectral_options *options,
                                                spectral_evaluation *result)
{
    SCOPED pool scratch = scratch_open(ctx);
    const bool held_out =
        option_int(ctx, options, SPECTRAL_OPT_PROTOCOL) == SPECTRAL_PROTOCOL_HELD_OUT;
    const int64_t least_size = option_int(ctx, options, SPECTRAL_OPT_MIN_CLASS_SIZE);
    labelled_graphs all;
    OWNED spectral_texts *names = NULL;
    spectral_status status =
        collection_choose(&scratch, empty, source, MAX(least_size, 2), &all, &names);
    if (status)
        return status;
    result->names = handle_hold(&result->handle, names);
    const int64_t wanted_folds = held_out ? option_int(ctx, options, SPECTRAL_OPT_FOLDS) : 1;
    const int64_t folds = MIN(wanted_folds, all.graphs.count);
    note_text(ctx, "protocol",
              held_out ? "stratified cross-validation" : "paper, tested on the training graphs");
    if (held_out)
        note_number(ctx, "folds", (double)folds);
    note_number(ctx, "seed", (double)source->seed);

    inquiry asked = {.source = source, .methods = with_automatic_choice(empty->methods)};
    int32_t *truth = pool_array(&scratch, all.graphs.count, sizeof *truth);
    OWNED handle *keeper = handle_create(ctx, sizeof *keeper);
    if (!truth || !keeper)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "folds");
    status = collection_cross_validate(keeper, empty, &all, folds, &asked, truth);
    return status ? status : add_rows(ctx, result, &asked, truth);
}

spectral_status spectral_classifier_evaluate(spectral_context *ctx, const spectral_groups *classes,
                                             const spectral_options *options,
                                             spectral_evaluation **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classes);
    if (status)
        return status;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_evaluation *result = handle_create(ctx, sizeof *result);
    OWNED group_source *source = NULL;
    spectral_classifier empty;
    status = result ? source_choose(ctx, classes, options, &source) : SPECTRAL_ERR_MEMORY;
    if (!status)
        status = classifier_begin(ctx, source, options, &empty);
    if (status)
        return status;
    status = empty.of_collection ? evaluate_labelled_graphs(ctx, &empty, source, options, result)
                                 : evaluate_drawn_groups(ctx, &empty, source, options, result);
    if (status)
        return status;
    source_warn_unused(ctx, source, options);
    *out = handle_retain(result);
    return SPECTRAL_OK;
}

void spectral_evaluation_free(spectral_evaluation *evaluation)
{
    handle_release(evaluation);
}

const spectral_texts *spectral_evaluation_class_names(const spectral_evaluation *evaluation)
{
    return evaluation->names;
}

int64_t spectral_evaluation_count(const spectral_evaluation *evaluation)
{
    return evaluation->count;
}

const int64_t *spectral_evaluation_confusion(const spectral_evaluation *evaluation, int64_t row)
{
    return row >= 0 && row < evaluation->count ? evaluation->confusion[row] : NULL;
}

const int32_t *spectral_evaluation_methods(const spectral_evaluation *evaluation)
{
    return evaluation->methods;
}

const double *spectral_evaluation_sizes(const spectral_evaluation *evaluation)
{
    return evaluation->sizes;
}

const double *spectral_evaluation_errors(const spectral_evaluation *evaluation)
{
    return evaluation->errors;
}

const double *spectral_evaluation_f1(const spectral_evaluation *evaluation)
{
    return evaluation->f1;
}

const double *spectral_evaluation_calibration(const spectral_evaluation *evaluation)
{
    return evaluation->calibration;
}

const double *spectral_evaluation_false_alarms(const spectral_evaluation *evaluation)
{
    return evaluation->false_alarms;
}
