/* Reading, saving and loading a classifier. */
#include "spectrum/classifier.h"

#include "features/rules.h"

void spectral_classifier_free(spectral_classifier *classifier)
{
    handle_release(classifier);
}

const spectral_texts *spectral_classifier_class_names(const spectral_classifier *classifier)
{
    return classifier->names;
}

int32_t spectral_classifier_input(const spectral_classifier *classifier)
{
    return classifier->recipe.input;
}

int64_t spectral_classifier_graph_count(const spectral_classifier *classifier)
{
    return classifier->graph_count;
}

int64_t spectral_classifier_columns(const spectral_classifier *classifier)
{
    const spectral_matrix *means = classifier->centroids.means;
    return classifier->recipe.input == SPECTRAL_GROUPS_POINTS && means ? means->rows : 0;
}

const spectral_texts *spectral_classifier_column_names(const spectral_classifier *classifier)
{
    const recipe *rules = &classifier->recipe;
    bool counts_in_columns = rules->input == SPECTRAL_GROUPS_POINTS && rules->term_counts;
    return counts_in_columns ? classifier->centroids.names : rules->columns;
}

int32_t spectral_classifier_serves(const spectral_classifier *classifier,
                                   spectral_classifier_method method)
{
    return has_method(classifier->methods | METHOD(AUTO), method);
}

spectral_status check_serves(spectral_context *ctx, const spectral_classifier *classifier,
                             spectral_classifier_method method)
{
    if (spectral_classifier_serves(classifier, method))
        return SPECTRAL_OK;
    if (classifier->methods & (classifier->methods - 1))
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the classes are single graphs, which have no mean for the method %s",
                    method_name(method));
    return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                "the classifier of the class %s%s was trained for the method %s alone, not for %s; "
                "train it with that method, or with auto for all",
                quote_name(classifier->names, 0).text,
                classifier->class_count > 1 ? " and others" : "",
                method_name(__builtin_ctz(classifier->methods)), method_name(method));
}

double spectral_classifier_trial_error(const spectral_classifier *classifier,
                                       spectral_classifier_method method, int64_t group_size)
{
    const bool has_spectrum = group_size > 1 || classifier->of_collection;
    if (!has_method(classifier->methods & (has_spectrum ? EVERY_METHOD : METHOD(CENTROID)), method))
        return NAN;
    trial_record record = classifier_record(classifier, method, group_size);
    return record.groups > 0 ? record.error : NAN;
}

spectral_status spectral_classifier_curve(spectral_context *ctx,
                                          const spectral_classifier *classifier,
                                          int64_t class_index, spectral_classifier_method method,
                                          spectral_curve **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classifier);
    if (!status)
        status = check_curve_method(ctx, method);
    if (!status)
        status = check_serves(ctx, classifier, method);
    if (status)
        return status;
    if (class_index < 0 || class_index >= classifier->class_count)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT, "there is no class %" PRId64 " among %" PRId64,
                    class_index, classifier->class_count);
    curve_view view = class_curve(classifier, class_index, method);
    return curve_from_view(ctx, &view, out);
}

spectral_status spectral_classifier_group_curve(spectral_context *ctx,
                                                const spectral_classifier *classifier,
                                                const spectral_groups *groups, int64_t group,
                                                spectral_classifier_method method,
                                                const spectral_options *options,
                                                spectral_curve **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classifier, groups);
    return status ? status
                  : curve_of_group(ctx, &classifier->recipe, groups, group, method, options, out);
}

/* An archive holds finite numbers alone, so this stands for no bound. */
static const double NO_BOUND = -1;

static void put_deviation(archive_writer *to, deviation error)
{
    archive_put_real(to, error.likely);
    archive_put_real(to, isfinite(error.bound) ? error.bound : NO_BOUND);
}

static deviation get_deviation(archive_reader *from)
{
    double likely = archive_get_real(from, 0, 1e120);
    double bound = archive_get_real(from, NO_BOUND, 1e120);
    return (deviation){likely, bound < 0 ? INFINITY : bound};
}

static void put_spectrum(archive_writer *to, const spectrum *saved)
{
    archive_put_int(to, saved->size);
    archive_put_int(to, saved->count);
    archive_put_int(to, saved->exact);
    put_deviation(to, saved->area);
    put_deviation(to, saved->top);
    archive_put_array(to, SPECTRAL_FLOAT64, saved->position, saved->count);
    archive_put_array(to, SPECTRAL_FLOAT64, saved->value, saved->count);
}

static bool is_curve(const spectrum *loaded)
{
    for (int64_t i = 1; i < loaded->count; i++)
        if (loaded->position[i] < loaded->position[i - 1] + 1e-12 ||
            loaded->value[i] > loaded->value[i - 1])
            return false;
    return loaded->position[0] == 0 && loaded->position[loaded->count - 1] == 1;
}

static bool get_spectrum(archive_reader *from, handle *owner, spectrum *loaded)
{
    loaded->size = archive_get_int(from, 2, INT32_MAX);
    loaded->count = archive_get_int(from, 2, loaded->size);
    loaded->exact = archive_get_int(from, 0, 1);
    loaded->area = get_deviation(from);
    loaded->top = get_deviation(from);
    loaded->position = archive_get_array(from, owner, SPECTRAL_FLOAT64, loaded->count, 0, 1);
    loaded->value = archive_get_array(from, owner, SPECTRAL_FLOAT64, loaded->count, 0, 1e120);
    return archive_expect(from, is_curve(loaded), "a class's curve is out of order");
}

static void put_collection(archive_writer *to, const spectral_classifier *classifier)
{
    for (int64_t c = 0; c < classifier->class_count; c++)
        for (int kind = 0; kind < MEAN_CURVE_KINDS; kind++)
            if (needs_mean_curve(classifier->methods, kind))
                put_spectrum(to, &classifier->mean_curves[c].of[kind]);
    if (classifier->methods & DESCRIPTOR_METHODS)
        descriptor_model_put(to, &classifier->descriptors);
}

static void put_classifier(archive_writer *to, const void *model)
{
    const spectral_classifier *classifier = model;
    recipe_put(to, &classifier->recipe);
    archive_put_int(to, classifier->methods);
    archive_put_int(to, classifier->graph_count);
    archive_put_texts(to, classifier->names);
    for (int method = 1; method < METHOD_LIMIT; method++)
        for (int step = 0; step < TRIAL_SIZES; step++) {
            const trial_record *record = &classifier->trials.of[method][step];
            archive_put_real(to, record->groups);
            archive_put_real(to, record->error);
            archive_put_real(to, record->sharpness);
            archive_put_real(to, record->reach);
        }
    if (classifier->of_collection) {
        put_collection(to, classifier);
        return;
    }
    for (int64_t c = 0; c < classifier->class_count; c++)
        for (int kind = COMBINATORIAL; kind <= NORMALIZED; kind++)
            if (needs_spectrum(classifier->methods, kind))
                put_spectrum(to, &classifier->spectra[c].of[kind]);
    if (classifier->methods & METHOD(CALIBRATED))
        ladder_put(to, &classifier->ladder);
    if (classifier->methods & METHOD(CENTROID))
        centroids_put(to, &classifier->centroids);
    rules_put(to, classifier->recipe.columns);
}

static bool is_trainable(const spectral_classifier *classifier)
{
    unsigned all = classifier->recipe.input == SPECTRAL_GROUPS_GRAPHS && !classifier->of_collection
                       ? SPECTRUM_METHODS
                       : EVERY_METHOD;
    unsigned methods = classifier->methods;
    return classifier->names && classifier->names->count > 0 &&
           (methods == all || (methods & all && __builtin_popcount(methods) == 1));
}

static void get_spectra(archive_reader *from, spectral_classifier *classifier)
{
    handle *owner = &classifier->handle;
    classifier->spectra = pool_zeros(&owner->pool, classifier->class_count, sizeof(spectrum_pair));
    if (!classifier->spectra) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    for (int64_t c = 0; c < classifier->class_count; c++)
        for (int kind = COMBINATORIAL; kind <= NORMALIZED; kind++)
            if (needs_spectrum(classifier->methods, kind) &&
                !get_spectrum(from, owner, &classifier->spectra[c].of[kind]))
                return;
}

static void get_collection(archive_reader *from, spectral_classifier *classifier)
{
    handle *owner = &classifier->handle;
    const int64_t count = classifier->class_count;
    if (!archive_expect(from, count <= MOST_CENTERS, "it has too many classes"))
        return;
    classifier->mean_curves = pool_zeros(&owner->pool, count, sizeof(mean_curves));
    if (!classifier->mean_curves) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    for (int64_t c = 0; c < count; c++)
        for (int kind = 0; kind < MEAN_CURVE_KINDS; kind++)
            if (needs_mean_curve(classifier->methods, kind) &&
                !get_spectrum(from, owner, &classifier->mean_curves[c].of[kind]))
                return;
    if (classifier->methods & DESCRIPTOR_METHODS)
        descriptor_model_get(from, owner, count, classifier->methods, &classifier->descriptors);
}

static void get_classifier(archive_reader *from, void *model)
{
    spectral_classifier *classifier = model;
    handle *owner = &classifier->handle;
    classifier->recipe = recipe_get(from, owner);
    classifier->methods = (unsigned)archive_get_int(from, 1, EVERY_METHOD);
    const bool of_graphs = classifier->recipe.input == SPECTRAL_GROUPS_GRAPHS;
    if (from->version >= 2)
        classifier->graph_count = archive_get_int(from, 0, of_graphs ? INT64_MAX / 2 : 0);
    classifier->of_collection = classifier->graph_count > 0;
    classifier->names = archive_get_texts(from, owner);
    for (int method = 1; method < METHOD_LIMIT; method++)
        for (int step = 0; step < TRIAL_SIZES; step++) {
            trial_record *record = &classifier->trials.of[method][step];
            record->groups = archive_get_real(from, 0, 1e15);
            record->error = archive_get_real(from, 0, 1);
            record->sharpness = archive_get_real(from, 0, 1e120);
            record->reach = archive_get_real(from, 0, DBL_MAX);
        }
    if (!archive_expect(from, is_trainable(classifier), "it has no classes, or unknown methods"))
        return;
    int64_t count = classifier->class_count = classifier->names->count;
    if (classifier->of_collection) {
        get_collection(from, classifier);
        return;
    }
    if (classifier->methods & CURVE_METHODS)
        get_spectra(from, classifier);
    if (classifier->methods & METHOD(CALIBRATED))
        classifier->ladder = ladder_get(from, owner, count, classifier->recipe.features);
    if (classifier->methods & METHOD(CENTROID))
        classifier->centroids = centroids_get(from, owner, &classifier->recipe, count);
    rules_get(from, classifier->recipe.columns);
}

spectral_status spectral_classifier_save(spectral_context *ctx,
                                         const spectral_classifier *classifier,
                                         spectral_bytes **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, classifier);
    return status ? status
                  : archive_save(ctx, SPECTRAL_MODEL_CLASSIFIER, put_classifier, classifier, out);
}

spectral_status spectral_classifier_load(spectral_context *ctx, const spectral_bytes *bytes,
                                         spectral_classifier **out)
{
    spectral_status status = CHECK_ARGUMENTS(ctx, out, bytes);
    return status ? status
                  : archive_load(ctx, SPECTRAL_MODEL_CLASSIFIER, get_classifier, bytes,
                                 sizeof **out, out);
}
