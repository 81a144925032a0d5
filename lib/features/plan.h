/* What the options ask of the features, read once. */
#ifndef FEATURES_PLAN_H
#define FEATURES_PLAN_H

#include "core/core.h"

#include <spectral/cluster.h>

typedef struct feature_plan {
    int64_t rank; /* of the SVD, or 0 */
    uint64_t seed;
    int64_t population;     /* the rows that the map is for; set by the fit */
    bool textbook;          /* a preset is in force */
    bool may_transform;     /* the automatic scaling may be counts, directions or documents */
    bool may_scale;         /* it may be units */
    bool may_densify;       /* a table that is stored sparse is made dense */
    bool reduces_documents; /* they get an SVD even if none is asked for */
    bool keeps_means;       /* for the gaps in a model's new rows */
    /* A SPECTRAL_SCALING_ constant, or 0 to choose one. Texts have no use for the option, so
     * feature_plan_read() leaves it unread. */
    int32_t scaling;

    bool cosine_alone;     /* the cosine is the only option that describes the graph */
    bool other_similarity; /* one that is not the cosine was asked for */
    bool every_pair;       /* documents get the full graph */
    bool builds_graph;     /* the method makes a graph of all the rows */
    bool merges;
    bool dequantizes;
} feature_plan;

feature_plan feature_plan_read(spectral_context *ctx, const spectral_options *options);

#endif
