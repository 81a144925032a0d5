#include "spectrum/descriptor_model.h"

static const int64_t DESCRIPTOR_BYTES = sizeof(float[DESCRIPTOR_LENGTH]);

/* Sets the means of the added classes, which are zero so far. */
static spectral_status average_classes(spectral_context *ctx, const labelled_graphs *added,
                                       const float *descriptors, double *means)
{
    SCOPED pool scratch = scratch_open(ctx);
    const int64_t *sizes =
        count_labels(&scratch, added->labels, added->graphs.count, added->class_count);
    spectral_status status = sizes ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; i < added->graphs.count && !status; i++) {
        const int64_t label = added->labels[i];
        const double share = 1 / (double)sizes[label];
        for (int j = 0; j < DESCRIPTOR_SUBTREES; j++)
            means[label * DESCRIPTOR_SUBTREES + j] +=
                share * descriptors[i * DESCRIPTOR_LENGTH + j];
        status = checkpoint_at(ctx, i);
    }
    return status;
}

/* The old examples and the new ones, in stratified order. If the old ones are a sample of
 * `old_count` graphs, the new ones are thinned alike, so that the classes keep their proportions.
 */
static spectral_status merge_examples(pool *owner, const examples *old, int64_t old_count,
                                      const examples *added, examples *out)
{
    SCOPED pool scratch = scratch_open(owner->ctx);
    const int64_t thinned =
        MAX(added->count * old->count / old_count, FIRST_OF_EACH_CLASS * added->class_count);
    const int64_t count = old->count + MIN(thinned, added->count);
    int32_t *labels = pool_extend(&scratch, old->labels, old->count, count, sizeof *labels);
    *out = (examples){count, old->class_count + added->class_count,
                      pool_array(owner, count, DESCRIPTOR_BYTES),
                      pool_array(owner, count, sizeof *labels)};
    if (!labels || !out->descriptors || !out->labels)
        return SPECTRAL_ERR_MEMORY;
    for (int64_t i = old->count; i < count; i++)
        labels[i] = (int32_t)old->class_count + added->labels[i - old->count];
    int32_t *order = NULL;
    spectral_status status = stratify(&scratch, labels, count, out->class_count, &order);
    for (int64_t i = 0; i < count && !status; i++) {
        const int64_t from = order[i];
        const float *descriptor =
            from < old->count ? old->descriptors + from * DESCRIPTOR_LENGTH
                              : added->descriptors + (from - old->count) * DESCRIPTOR_LENGTH;
        memcpy(out->descriptors + i * DESCRIPTOR_LENGTH, descriptor, DESCRIPTOR_BYTES);
        out->labels[i] = labels[from];
        status = checkpoint_at(owner->ctx, i);
    }
    return status;
}

static spectral_status keep_examples(pool *owner, const examples *all, descriptor_model *model)
{
    const int64_t count = MIN(all->count, MOST_CENTERS);
    model->kept = (examples){count, all->class_count,
                             pool_copy(owner, all->descriptors, count, DESCRIPTOR_BYTES),
                             pool_copy(owner, all->labels, count, sizeof *all->labels)};
    if (!model->kept.descriptors || !model->kept.labels)
        return SPECTRAL_ERR_MEMORY;
    return scales_find(owner->ctx, &model->kept, &model->scales);
}

spectral_status descriptor_model_extend(pool *owner, pool *scratch, const descriptor_model *old,
                                        int64_t old_count, const spectral_groups *groups,
                                        const labelled_graphs *added, descriptor_model *out,
                                        held_out_distances *held_out)
{
    spectral_context *ctx = owner->ctx;
    const int64_t known = old->kept.class_count;
    const examples described = {added->graphs.count, added->class_count,
                                pool_array(scratch, added->graphs.count, DESCRIPTOR_BYTES),
                                added->labels};
    out->means = pool_extend(owner, old->means, known, known + added->class_count,
                             sizeof(double[DESCRIPTOR_SUBTREES]));
    if (!described.descriptors || !out->means)
        return SPECTRAL_ERR_MEMORY;
    stage_begin(ctx, "descriptors");
    examples all = described;
    spectral_status status = descriptors_find(ctx, groups, added->graphs, described.descriptors);
    if (!status)
        status = average_classes(ctx, added, described.descriptors,
                                 out->means + known * DESCRIPTOR_SUBTREES);
    if (!status && known > 0)
        status = merge_examples(scratch, &old->kept, old_count, &described, &all);
    if (!status)
        status = keep_examples(owner, &all, out);
    if (status || !held_out)
        return status;
    stage_begin(ctx, "regression");
    return regression_fit(owner, scratch, &all, &out->scales, &out->regression, held_out);
}

void descriptor_model_put(archive_writer *to, const descriptor_model *model)
{
    const examples *kept = &model->kept;
    archive_put_int(to, kept->count);
    archive_put_array(to, SPECTRAL_FLOAT32, kept->descriptors, kept->count * DESCRIPTOR_LENGTH);
    archive_put_array(to, SPECTRAL_INT32, kept->labels, kept->count);
    archive_put_array(to, SPECTRAL_FLOAT64, model->means, kept->class_count * DESCRIPTOR_SUBTREES);
    if (!model->regression.coefficients)
        return;
    archive_put_real(to, model->regression.subtree_share);
    archive_put_real(to, model->regression.reach);
    archive_put_array(to, SPECTRAL_FLOAT64, model->regression.coefficients,
                      kept->class_count * kept->count);
}

void descriptor_model_get(archive_reader *from, handle *owner, int64_t class_count,
                          unsigned methods, descriptor_model *model)
{
    const double limit = LARGEST_DESCRIPTOR_VALUE;
    examples *kept = &model->kept;
    regression *fit = &model->regression;
    kept->class_count = class_count;
    kept->count = archive_get_int(from, class_count, MOST_CENTERS);
    kept->descriptors = archive_get_array(from, owner, SPECTRAL_FLOAT32,
                                          kept->count * DESCRIPTOR_LENGTH, -limit, limit);
    kept->labels =
        archive_get_array(from, owner, SPECTRAL_INT32, kept->count, 0, (double)class_count - 1);
    model->means = archive_get_array(from, owner, SPECTRAL_FLOAT64,
                                     class_count * DESCRIPTOR_SUBTREES, -limit, limit);
    if (!from->status)
        from->status = scales_find(from->ctx, kept, &model->scales);
    if (!(methods & METHOD(CALIBRATED)))
        return;
    fit->subtree_share = archive_get_real(from, 0, 1);
    fit->reach = archive_get_real(from, 0, 1e3);
    fit->coefficients =
        archive_get_array(from, owner, SPECTRAL_FLOAT64, class_count * kept->count, -1e50, 1e50);
    if (!from->status)
        from->status = kernel_centers_prepare(&owner->pool, &model->scales, fit->subtree_share,
                                              kept->descriptors, kept->count, &fit->centers);
}

typedef struct comparison {
    const descriptor_model *model;
    const float *descriptors;
    const inquiry *asked;
} comparison;

static void compare_with_means(void *job, int64_t begin, int64_t end, int worker)
{
    const comparison *work = job;
    spectral_verdicts *verdicts = work->asked->verdicts[SPECTRAL_CLASSIFIER_CENTROID];
    (void)worker;
    for (int64_t i = begin; i < end; i++) {
        const int64_t place = inquiry_place(work->asked, i);
        const float *descriptor = work->descriptors + i * DESCRIPTOR_LENGTH;
        for (int64_t c = 0; c < verdicts->class_count; c++) {
            const double *mean = work->model->means + c * DESCRIPTOR_SUBTREES;
            double square = 0;
            for (int j = 0; j < DESCRIPTOR_SUBTREES; j++) {
                const double gap = (descriptor[j] - mean[j]) * work->model->scales.scale[j];
                square += gap * gap;
            }
            verdict_distances(verdicts, place)[c] = sqrt(square);
        }
        verdicts->flags[place] = 0;
        verdicts->certainties[place] = SPECTRAL_VERDICT_EXACT;
    }
}

spectral_status descriptor_model_compare(spectral_context *ctx, const descriptor_model *model,
                                         const inquiry *asked)
{
    SCOPED pool scratch = scratch_open(ctx);
    float *descriptors = pool_array(&scratch, asked->samples.count, DESCRIPTOR_BYTES);
    if (!descriptors)
        return SPECTRAL_ERR_MEMORY;
    spectral_status status =
        descriptors_find(ctx, asked->source->groups, asked->samples, descriptors);
    if (!status && asked->methods & METHOD(CENTROID))
        status = parallel_for(ctx, asked->samples.count, 100 * (double)model->kept.class_count,
                              compare_with_means, &(comparison){model, descriptors, asked});
    if (!status && asked->methods & METHOD(CALIBRATED))
        status = regression_compare(ctx, &model->regression, descriptors, asked);
    return status;
}
