#include "spectrum/source.h"

static const char *input_name(int32_t input)
{
    return input == SPECTRAL_GROUPS_TEXTS    ? "texts"
           : input == SPECTRAL_GROUPS_POINTS ? "points"
                                             : "graphs";
}

static spectral_status check_kind(spectral_context *ctx, const spectral_groups *groups,
                                  const recipe *rules)
{
    if (groups->input != rules->input)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the classifier was trained on %s, but the groups hold %s",
                    input_name(rules->input), input_name(groups->input));
    if (groups->points && rules->term_counts && !counts_terms(groups->points))
        return fail(ctx, SPECTRAL_ERR_DATA,
                    "the classifier was trained on sparse counts, but the groups' rows %s",
                    groups->points->start ? "hold a negative value" : "are dense");
    return SPECTRAL_OK;
}

static spectral_status source_fill(spectral_context *ctx, group_source *source,
                                   const spectral_groups *groups, const spectral_options *options)
{
    const recipe *rules = &source->recipe;
    source->groups = handle_hold(&source->handle, groups);
    source->seed = option_seed(ctx, options);
    source->curves = (int32_t)option_int(ctx, options, SPECTRAL_OPT_CURVES);
    source->factored =
        rules->term_counts && recipe_setting(rules, SPECTRAL_OPT_GRAPH) == SPECTRAL_GRAPH_FULL &&
        recipe_setting(rules, SPECTRAL_OPT_SIMILARITY) == SPECTRAL_SIMILARITY_COSINE &&
        recipe_setting(rules, SPECTRAL_OPT_CENTER) != 1;
    source->plain_cosine =
        source->factored && recipe_setting(rules, SPECTRAL_OPT_WEIGHTING) == SPECTRAL_WEIGHTING_TF;
    source->full_gaussian =
        !groups->graphs && recipe_setting(rules, SPECTRAL_OPT_GRAPH) == SPECTRAL_GRAPH_FULL &&
        recipe_setting(rules, SPECTRAL_OPT_SIMILARITY) == SPECTRAL_SIMILARITY_GAUSSIAN;
    source->rows = groups->points;
    if (!groups->documents)
        return SPECTRAL_OK;
    stage_begin(ctx, "terms");
    OWNED spectral_matrix *counts = NULL;
    term_order *order = rules->features == ORDER_FEATURES ? &source->order : NULL;
    spectral_status status = count_terms_in_order(&source->handle.pool, groups->documents,
                                                  &rules->rules, order, &counts);
    source->rows = handle_hold(&source->handle, counts);
    return status;
}

spectral_status source_create(spectral_context *ctx, const spectral_groups *groups,
                              const recipe *rules, const spectral_options *options,
                              group_source **out)
{
    spectral_status status = check_kind(ctx, groups, rules);
    if (status)
        return status;
    group_source *source = *out = handle_create(ctx, sizeof *source);
    if (!source)
        return SPECTRAL_ERR_MEMORY;
    source->recipe = *rules;
    return source_fill(ctx, source, groups, options);
}

spectral_status source_choose(spectral_context *ctx, const spectral_groups *groups,
                              const spectral_options *options, group_source **out)
{
    group_source *source = *out = handle_create(ctx, sizeof *source);
    if (!source)
        return SPECTRAL_ERR_MEMORY;
    source->sigma_given = option_is_set(options, SPECTRAL_OPT_SIGMA);
    spectral_status status = recipe_choose(ctx, groups, options, &source->handle, &source->recipe);
    return status ? status : source_fill(ctx, source, groups, options);
}

static spectral_status graph_of_rows(spectral_context *ctx, const group_source *source,
                                     const sample *part, spectral_type type, spectral_graph **out)
{
    spectral_options options = recipe_options(&source->recipe);
    option_force(&options, SPECTRAL_OPT_SEED, (double)source->seed);
    option_force(&options, SPECTRAL_OPT_GRAPH_PRECISION,
                 type == SPECTRAL_FLOAT32 ? SPECTRAL_PRECISION_SINGLE : SPECTRAL_PRECISION_DOUBLE);
    if (recipe_setting(&source->recipe, SPECTRAL_OPT_NEIGHBORS) >= (double)part->count)
        option_force(&options, SPECTRAL_OPT_NEIGHBORS, (double)(part->count - 1));

    OWNED spectral_matrix *rows = NULL;
    OWNED spectral_matrix *weighted = NULL;
    spectral_type row_type = type == SPECTRAL_FLOAT64 ? type : source->rows->type;
    spectral_status status =
        matrix_select_rows(ctx, source->rows, part->rows, part->count, row_type, &rows);
    if (!status && source->recipe.term_counts && !source->plain_cosine) {
        term_weighting weighting =
            term_weighting_from_options(ctx, &options, SPECTRAL_WEIGHTING_TF);
        weighting.unit_rows =
            recipe_setting(&source->recipe, SPECTRAL_OPT_SIMILARITY) != SPECTRAL_SIMILARITY_DOT;
        status = weigh_counts(ctx, rows, &weighting, row_type, &weighted);
    }
    return status ? status
                  : spectral_graph_from_points(ctx, weighted ? weighted : rows, &options, out);
}

/* A Gaussian graph fails only if all of its weights underflow. That is a fault in a σ that the
 * caller chose for this group; a few points, or a new group, may well lie that far apart. */
static bool may_underflow(const group_source *source, const sample *part)
{
    bool whole = part->count == source->groups->members.items[part->group].count;
    return recipe_setting(&source->recipe, SPECTRAL_OPT_SIMILARITY) ==
               SPECTRAL_SIMILARITY_GAUSSIAN &&
           !(whole && source->sigma_given);
}

spectral_status source_graph(spectral_context *ctx, const group_source *source, const sample *part,
                             spectral_type type, spectral_graph **out)
{
    if (!source->rows) {
        OWNED spectral_graph *whole = NULL;
        spectral_status status = group_graph(ctx, source->groups, part->group, &whole);
        if (status)
            return status;
        if (part->count < whole->n)
            return graph_subgraph(ctx, whole, part->rows, part->count, out);
        *out = handle_retain(whole);
        return SPECTRAL_OK;
    }
    spectral_status status = SPECTRAL_OK;
    bool wordless = source_empty_rows(source, part) == part->count;
    mute_begin(ctx);
    if (!wordless)
        status = graph_of_rows(ctx, source, part, type, out);
    if (wordless || (status == SPECTRAL_ERR_DATA && may_underflow(source, part)))
        status = spectral_graph_from_edges(ctx, part->count, 0, SPECTRAL_INT32, part->rows,
                                           part->rows, 1, NULL, NULL, out);
    mute_end(ctx);
    if (status == SPECTRAL_ERR_DATA)
        set_error(ctx, "in the group %s: %s", group_name(source->groups, part->group).text,
                  ctx->error);
    return status;
}

void source_warn_unused(spectral_context *ctx, const group_source *source,
                        const spectral_options *options)
{
    unsigned building = TOPIC(TEXT) | TOPIC(NEIGHBORS) | TOPIC(GRAPH);
    options_warn_unused(ctx, options, TOPIC(CLASSIFIER) | (source->rows ? building : 0));
}

int64_t source_empty_rows(const group_source *source, const sample *part)
{
    int64_t empty = 0;
    for (int64_t i = 0; source->recipe.term_counts && i < part->count; i++)
        empty += row_length(source->rows, part->rows[i]) == 0;
    return empty;
}
