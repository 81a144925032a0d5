/* Makes a classifier from an older one and new classes. */
#include "spectrum/classifier.h"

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
