#ifndef SPECTRUM_CLASSIFIER_H
#define SPECTRUM_CLASSIFIER_H

#include "spectrum/centroid.h"
#include "spectrum/descriptor_model.h"
#include "spectrum/ladder.h"
#include "spectrum/mean_curves.h"
#include "spectrum/trial.h"

struct spectral_classifier {
    handle handle;
    recipe recipe;
    unsigned methods;
    int64_t class_count;
    const spectral_texts *names;

    /* Each part is there if one of the methods needs it. */
    spectrum_pair *spectra;
    ladder ladder;
    centroids centroids;
    trial_table trials;

    /* A classifier of labelled graphs has these parts instead, and one trial for all sizes. */
    bool of_collection;
    int64_t graph_count;
    mean_curves *mean_curves;
    descriptor_model descriptors;

    /* If not 0, what extends this classifier will judge no larger group. */
    int64_t largest_group;
};

static inline curve_view class_curve(const spectral_classifier *classifier, int64_t index,
                                     spectral_classifier_method method)
{
    return classifier->of_collection ? view_mean_curve(&classifier->mean_curves[index], method)
                                     : view_curve(&classifier->spectra[index], method);
}

/* A method's record in the trial, for groups of this size. */
static inline trial_record classifier_record(const spectral_classifier *classifier,
                                             spectral_classifier_method method, int64_t size)
{
    return classifier->of_collection ? classifier->trials.of[method][0]
                                     : trial_lookup(&classifier->trials, method, size);
}

/* A classifier with the settings and the trial of `old` and with more classes, but no parts yet.
 * NULL is SPECTRAL_ERR_MEMORY. */
spectral_classifier *classifier_after(spectral_context *ctx, const spectral_classifier *old,
                                      int64_t added);

/* A classifier without classes, for the stack: what training extends. It serves the method of the
 * options, or all that suit the source. */
spectral_status classifier_begin(spectral_context *ctx, const group_source *source,
                                 const spectral_options *options, spectral_classifier *empty);

/* The old classes and then these, without names or a trial. `known_spectra`, which may be NULL, has
 * for each new class the spectra to take instead of finding them, or NULL. */
spectral_status classifier_extend(spectral_context *ctx, const spectral_classifier *old,
                                  const group_source *source, sample_list classes,
                                  const spectrum_pair *const *known_spectra,
                                  spectral_classifier **out);

/* The same with names and a trial of `draws` groups a class: 0 for none, or -1 to choose. */
spectral_status classifier_learn(spectral_context *ctx, const spectral_classifier *old,
                                 const group_source *source, sample_list classes, int64_t draws,
                                 spectral_classifier **out);

/* Two of its steps. */
spectral_status name_classes(spectral_context *ctx, const spectral_classifier *old,
                             const spectral_groups *groups, sample_list classes,
                             spectral_texts **out);
bool wants_trial(const spectral_classifier *old, int64_t draws);

/* The groups that have at least `least_size` rows. Refuses those that the methods cannot use. */
spectral_status choose_classes(pool *owner, const group_source *source, unsigned methods,
                               int64_t least_size, sample_list *classes);

/* Warns of documents without words, and names the first of these classes or groups to have one. */
void warn_of_empty_documents(spectral_context *ctx, const group_source *source, sample_list samples,
                             const char *noun);

spectral_status check_serves(spectral_context *ctx, const spectral_classifier *classifier,
                             spectral_classifier_method method);

/* Makes the verdicts of each of the inquiry's methods, which may include the automatic choice.
 * `owner` holds them. */
spectral_status classifier_judge(spectral_context *ctx, handle *owner,
                                 const spectral_classifier *classifier, inquiry *asked);

/* The curve methods' part of that. */
spectral_status curves_compare(spectral_context *ctx, const spectral_classifier *classifier,
                               const inquiry *asked);

#endif
