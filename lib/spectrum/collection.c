#include "spectrum/collection.h"

static spectral_status label_each_graph(spectral_context *ctx, const spectral_groups *graphs,
                                        spectral_groups **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    int32_t *labels = pool_array(&scratch, graphs->members.count, sizeof *labels);
    if (!labels)
        return SPECTRAL_ERR_MEMORY;
    for (int32_t i = 0; i < graphs->members.count; i++)
        labels[i] = i;
    return spectral_groups_with_labels(ctx, graphs, labels, graphs->names, out);
}

spectral_status collection_choose(pool *owner, const spectral_classifier *old,
                                  const group_source *source, int64_t least_size,
                                  labelled_graphs *graphs, spectral_texts **names)
{
    spectral_context *ctx = owner->ctx;
    OWNED spectral_groups *labelled = NULL;
    spectral_status status =
        source->groups->classes ? SPECTRAL_OK : label_each_graph(ctx, source->groups, &labelled);
    if (status)
        return status;
    const spectral_groups *all_classes = labelled ? labelled->classes : source->groups->classes;
    sample_list classes;
    status = choose_classes(owner, &(group_source){.groups = all_classes}, 0, least_size, &classes);
    if (status)
        return status;
    if (old->class_count + classes.count > MOST_CENTERS)
        return fail(ctx, SPECTRAL_ERR_LIMIT,
                    "labelled graphs can have up to %d classes, not %" PRId64, MOST_CENTERS,
                    old->class_count + classes.count);
    status = name_classes(ctx, old, all_classes, classes, names);
    if (!status)
        status = labelled_graphs_list(owner, source->groups, classes, source->seed, graphs);
    if (!status)
        note_number(ctx, "graphs", (double)graphs->graphs.count);
    return status;
}

static spectral_status try_regression(spectral_context *ctx, const held_out_distances *held_out,
                                      spectral_classifier *model)
{
    if (held_out->count == 0)
        return SPECTRAL_OK;
    OWNED spectral_verdicts *verdicts = NULL;
    spectral_status status = verdicts_allocate(ctx, held_out->count, model->class_count, &verdicts);
    if (status)
        return status;
    memcpy(verdicts->distances, held_out->distances,
           (size_t)(held_out->count * model->class_count) * sizeof(double));
    return trial_score(ctx, &model->recipe, SPECTRAL_CLASSIFIER_CALIBRATED, verdicts,
                       held_out->labels, model->trials.of[SPECTRAL_CLASSIFIER_CALIBRATED]);
}

/* The methods that compare with a mean. A graph that is left out of the mean of k graphs is
 * k / (k - 1) times as far from it, so no mean need be taken again. */
static spectral_status try_means(spectral_context *ctx, const group_source *source,
                                 const labelled_graphs *added, spectral_classifier *model)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t known = model->class_count - added->class_count;
    const int64_t most = MIN(added->graphs.count, MOST_TUNING_EXAMPLES);
    inquiry asked = {.source = source,
                     .samples = sample_list_open(&scratch, most),
                     .methods = model->methods & ~METHOD(CALIBRATED)};
    const int64_t *sizes =
        count_labels(&scratch, added->labels, added->graphs.count, added->class_count);
    int32_t *truth = pool_array(&scratch, most, sizeof *truth);
    OWNED handle *keeper = handle_create(ctx, sizeof *keeper);
    if (!asked.samples.items || !sizes || !truth || !keeper)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < most; i++)
        if (sizes[added->labels[i]] > 1) {
            truth[asked.samples.count] = (int32_t)known + added->labels[i];
            asked.samples.items[asked.samples.count++] = added->graphs.items[i];
        }
    if (asked.samples.count == 0 || !asked.methods)
        return SPECTRAL_OK;
    spectral_status status = classifier_judge(ctx, keeper, model, &asked);
    for (spectral_classifier_method method = 1; method < METHOD_LIMIT && !status; method++) {
        if (!has_method(asked.methods, method))
            continue;
        for (int64_t i = 0; i < asked.samples.count; i++) {
            const double size = (double)sizes[truth[i] - known];
            verdict_distances(asked.verdicts[method], i)[truth[i]] *= size / (size - 1);
        }
        trial_record record;
        trial_record *kept = model->trials.of[method];
        status = trial_score(ctx, &model->recipe, method, asked.verdicts[method], truth, &record);
        /* A lone class had no rival to be tried against. */
        *kept =
            merge_records(*kept, record,
                          known < 2 ? 1 : (double)added->graphs.count / (double)model->graph_count);
    }
    return status;
}

spectral_status collection_learn(spectral_context *ctx, const spectral_classifier *old,
                                 const group_source *source, const labelled_graphs *added,
                                 bool tried, spectral_classifier **out)
{
    SCOPED pool scratch = scratch_open(ctx);
    spectral_classifier *model = *out = classifier_after(ctx, old, added->class_count);
    if (!model)
        return SPECTRAL_ERR_MEMORY;
    pool *owner = &model->handle.pool;
    model->graph_count = old->graph_count + added->graphs.count;
    held_out_distances held_out = {0};
    spectral_status status = SPECTRAL_OK;
    if (model->methods & CURVE_METHODS) {
        stage_begin(ctx, "curves");
        status = mean_curves_extend(owner, old->mean_curves, old->class_count, source, added,
                                    model->methods, &model->mean_curves);
    }
    if (!status && model->methods & DESCRIPTOR_METHODS)
        status = descriptor_model_extend(owner, &scratch, &old->descriptors, old->graph_count,
                                         source->groups, added, &model->descriptors,
                                         model->methods & METHOD(CALIBRATED) ? &held_out : NULL);
    if (status || !tried)
        return status;
    stage_begin(ctx, "trial");
    status = try_regression(ctx, &held_out, model);
    return status ? status : try_means(ctx, source, added, model);
}
