/* Trying the methods on held-out training rows, to learn how far each can be trusted. */
#ifndef SPECTRUM_TRIAL_H
#define SPECTRUM_TRIAL_H

#include "spectrum/verdicts.h"

/* The sizes of the groups that are tried. */
enum { TRIAL_SIZES = 6 };
static const int64_t TRIAL_SIZE[TRIAL_SIZES] = {1, 2, 5, 12, 32, 100};

/* One method's record with groups of one size. Every number is 0 if it was not tried. */
typedef struct trial_record {
    double groups;
    double error;
    double sharpness; /* a class's probability falls as exp(-sharpness x penalty) */
    double reach;     /* the farthest that a group was from its own class */
} trial_record;

typedef struct trial_table {
    trial_record of[METHOD_LIMIT][TRIAL_SIZES];
} trial_table;

/* A method's record for any size, interpolated. */
trial_record trial_lookup(const trial_table *trials, spectral_classifier_method method,
                          int64_t size);

/* One record for two trials, of which the added one counts by `share`. */
trial_record merge_records(trial_record old, trial_record added, double share);

/* Turns a group's distances to the classes into their probabilities. */
void weigh_classes(const recipe *rules, spectral_classifier_method method, double sharpness,
                   const double *distances, int64_t count, double *probabilities);

/* The record of verdicts whose distances are set. It overwrites their probabilities. */
spectral_status trial_score(spectral_context *ctx, const recipe *rules,
                            spectral_classifier_method method, const spectral_verdicts *verdicts,
                            const int32_t *truth, trial_record *record);

/* Splits each class at random into rows to train on and about `test_share` to test on. Equal rows
 * stay on one side. At least 2 rows are kept for training, so a test may be empty. */
spectral_status split_classes(pool *owner, const group_source *source, sample_list classes,
                              double test_share, sample_list *train, sample_list *test);

/* Tries the classes that `model` has beyond those of `old`, and sets the model's records from that
 * and from the old ones. `draws` is the groups for each class and size, or -1 to choose. */
spectral_status trial_run(spectral_context *ctx, const spectral_classifier *old,
                          const group_source *source, sample_list classes, int64_t draws,
                          spectral_classifier *model);

/* The steps of trial_run(), between which the rehearsal is trained on `train`. */
typedef struct trial {
    const group_source *source;
    sample_list train;
    sample_list test;
    const spectrum_pair **known_spectra; /* as classifier_extend() takes them */
    int64_t draws;
    const spectral_classifier *rehearsal;
    int64_t first; /* the rehearsal's number for the first of these classes */
} trial;

/* `classes` are among `all_classes` new ones. `spectra`, which may be NULL, are theirs. */
spectral_status trial_prepare(pool *owner, const group_source *source, sample_list classes,
                              const spectrum_pair *spectra, int64_t all_classes, int64_t draws,
                              trial *out);
spectral_status trial_judge(spectral_context *ctx, const trial *work, trial_table *records);

#endif
