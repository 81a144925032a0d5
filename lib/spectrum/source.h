/* From groups to similarities. A recipe holds the rules, which a classifier keeps; a source is
 * groups that are made ready under a recipe. */
#ifndef SPECTRUM_SOURCE_H
#define SPECTRUM_SOURCE_H

#include "data/vectorizer.h"
#include "spectrum/graph_groups.h"

#include <spectral/curve.h>

enum { RECIPE_SETTINGS = 10 };
/* The default σ is measured on at most so many rows of each group. */
enum { SPREAD_ROWS = 1024 };
/* How many features the calibrated method takes. Each list begins with the one before it. */
enum {
    BASIC_FEATURES = 26, /* of points and graphs, and of anything in a model of format 1 */
    COUNT_FEATURES = 36, /* of term counts */
    ORDER_FEATURES = 73, /* of texts, with the order of their words */
    MOST_FEATURES = ORDER_FEATURES
};
/* The most rows that features are taken of. */
enum { LARGEST_FEATURE_SAMPLE = 256 };

typedef struct recipe {
    int32_t input;    /* a SPECTRAL_GROUPS_ constant */
    bool term_counts; /* whether rows count terms: those of text, or sparse and not negative */
    int features;     /* one of the counts above */
    term_rules rules;
    const spectral_texts *columns;   /* the names of the points' columns, or NULL */
    double typical_weight;           /* of given graphs' edges, to make features free of units */
    double setting[RECIPE_SETTINGS]; /* text and graph options; NaN if unset */
} recipe;

/* Whether a matrix is sparse, and has no negative value. */
bool counts_terms(const spectral_matrix *points);

/* Takes the options' rules, and derives the rest from the groups. `owner` holds its texts. */
spectral_status recipe_choose(spectral_context *ctx, const spectral_groups *groups,
                              const spectral_options *options, handle *owner, recipe *out);
void recipe_hold(const recipe *rules, handle *owner);
void recipe_put(archive_writer *to, const recipe *rules);
recipe recipe_get(archive_reader *from, handle *owner);

/* An option's value in the recipe; NaN if it is unset. */
double recipe_setting(const recipe *rules, spectral_option key);

/* The options that build a group's graph. */
spectral_options recipe_options(const recipe *rules);

typedef struct group_source {
    handle handle;
    const spectral_groups *groups;
    recipe recipe;
    const spectral_matrix *rows; /* term counts or points; NULL for graphs */
    term_order order;            /* only if the recipe has ORDER_FEATURES */
    bool factored;               /* the full cosine graph of term weights */
    bool plain_cosine;           /* and those weights are the counts */
    bool full_gaussian;
    bool sigma_given; /* by the caller of this very call */
    uint64_t seed;
    int32_t curves; /* the value of SPECTRAL_OPT_CURVES, or 0 */
} group_source;

/* Refuses groups of another kind than the recipe's. */
spectral_status source_create(spectral_context *ctx, const spectral_groups *groups,
                              const recipe *rules, const spectral_options *options,
                              group_source **out);

/* The same under a new recipe. */
spectral_status source_choose(spectral_context *ctx, const spectral_groups *groups,
                              const spectral_options *options, group_source **out);

/* The graph of a sample. Weights that have to be computed get `type`. It takes no notes. */
spectral_status source_graph(spectral_context *ctx, const group_source *source, const sample *part,
                             spectral_type type, spectral_graph **out);

/* Warns of options that nothing read. Given graphs may have been built with the same options. */
void source_warn_unused(spectral_context *ctx, const group_source *source,
                        const spectral_options *options);

/* How many of the sample's documents have no term; 0 for points and graphs. */
int64_t source_empty_rows(const group_source *source, const sample *part);

#endif
