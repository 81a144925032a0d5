#ifndef SPECTRUM_VERDICTS_H
#define SPECTRUM_VERDICTS_H

#include "spectrum/spectrum.h"

#include <spectral/classifier.h>

struct spectral_verdicts {
    handle handle;
    int64_t count;
    int64_t class_count;
    int32_t *classes;
    int32_t *nearest;
    int32_t *methods;
    int32_t *certainties;
    int32_t *flags;
    double *distances;
    double *probabilities;
    double *margins;
};

/* A flag that never leaves the library: the group does not share the classes' vocabulary. */
enum { VERDICT_FOREIGN = 1 << 16 };

/* Samples to compare with the classes. A method writes each one's distances, certainty and flags
 * into the verdicts of that method, at the sample's place. */
typedef struct inquiry {
    const group_source *source;
    sample_list samples;
    const int32_t *place; /* NULL if sample i has place i */
    unsigned methods;
    spectral_verdicts *verdicts[METHOD_LIMIT];
} inquiry;

static inline int64_t inquiry_place(const inquiry *asked, int64_t index)
{
    return asked->place ? asked->place[index] : index;
}

static inline double *verdict_distances(const spectral_verdicts *verdicts, int64_t place)
{
    return verdicts->distances + place * verdicts->class_count;
}

spectral_status verdicts_allocate(spectral_context *ctx, int64_t count, int64_t class_count,
                                  spectral_verdicts **out);

/* Makes room for `count` verdicts of each of the inquiry's methods. `owner` holds them. */
spectral_status inquiry_allocate(spectral_context *ctx, handle *owner, int64_t count,
                                 int64_t class_count, inquiry *asked);

/* The first least value but for the one at `skipped`, which may be -1; -1 if there is no other. */
int32_t least_index(const double *values, int64_t count, int64_t skipped);

#endif
