#include "features/plan.h"

#include <spectral/graph.h>

enum { PRESET_RANK = 250 };

static bool shapes_graph(const spectral_options *options)
{
    static const spectral_option keys[] = {
        SPECTRAL_OPT_PRESET, SPECTRAL_OPT_GRAPH,   SPECTRAL_OPT_SIGMA,     SPECTRAL_OPT_EPSILON,
        SPECTRAL_OPT_CENTER, SPECTRAL_OPT_CONNECT, SPECTRAL_OPT_GRAPH_FORM};
    for (int64_t i = 0; i < COUNT_OF(keys); i++)
        if (option_is_set(options, keys[i]))
            return true;
    return false;
}

static void read_graph_options(spectral_context *ctx, const spectral_options *options,
                               feature_plan *plan)
{
    int64_t graph = option_int(ctx, options, SPECTRAL_OPT_GRAPH);
    int64_t similarity = option_int(ctx, options, SPECTRAL_OPT_SIMILARITY);
    bool cosine = similarity == SPECTRAL_SIMILARITY_COSINE;
    plan->cosine_alone = cosine && !shapes_graph(options);
    plan->other_similarity = similarity ? !cosine : option_is_set(options, SPECTRAL_OPT_SIGMA);
    plan->every_pair =
        graph ? graph == SPECTRAL_GRAPH_FULL : !option_is_set(options, SPECTRAL_OPT_NEIGHBORS);
    /* Only lists of the nearest by distance fall apart along a lattice. */
    plan->dequantizes &= graph != SPECTRAL_GRAPH_FULL && graph != SPECTRAL_GRAPH_EPSILON &&
                         !cosine && similarity != SPECTRAL_SIMILARITY_DOT;
}

feature_plan feature_plan_read(spectral_context *ctx, const spectral_options *options)
{
    int64_t method = option_int(ctx, options, SPECTRAL_OPT_METHOD);
    bool all_rows = method == SPECTRAL_METHOD_SPECTRAL || method == SPECTRAL_METHOD_CHUNKED;
    bool is_spectral =
        all_rows || method == SPECTRAL_METHOD_KASP || method == SPECTRAL_METHOD_NYSTROM;
    int64_t preset = is_spectral ? option_int(ctx, options, SPECTRAL_OPT_PRESET) : 0;
    /* A width or a radius of the caller's is in the data's own units. */
    bool own_units =
        option_is_set(options, SPECTRAL_OPT_SIGMA) || option_is_set(options, SPECTRAL_OPT_EPSILON);

    feature_plan plan = {.rank = option_int(ctx, options, SPECTRAL_OPT_SVD),
                         .seed = option_seed(ctx, options),
                         .textbook = preset != 0,
                         .may_scale = is_spectral && !preset && !own_units,
                         .may_densify = is_spectral,
                         .reduces_documents = method == SPECTRAL_METHOD_KASP,
                         .keeps_means = option_int(ctx, options, SPECTRAL_OPT_KEEP_MODEL),
                         .every_pair = true,
                         .builds_graph = all_rows,
                         .merges = all_rows && !preset};
    if (!plan.rank &&
        (preset == SPECTRAL_PRESET_NSC_URSVD || preset == SPECTRAL_PRESET_NSC_URSVDDP))
        plan.rank = PRESET_RANK;
    plan.may_transform =
        plan.may_scale && !plan.rank && !option_is_set(options, SPECTRAL_OPT_SIMILARITY);
    plan.dequantizes = plan.merges && !own_units && !plan.rank;
    if (is_spectral)
        read_graph_options(ctx, options, &plan);
    return plan;
}
