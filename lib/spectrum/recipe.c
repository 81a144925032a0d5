#include "spectrum/source.h"

#include <spectral/classifier.h>

static const spectral_option KEPT_OPTIONS[RECIPE_SETTINGS] = {
    SPECTRAL_OPT_WEIGHTING, SPECTRAL_OPT_IDF_POWER, SPECTRAL_OPT_GRAPH,  SPECTRAL_OPT_SIMILARITY,
    SPECTRAL_OPT_SIGMA,     SPECTRAL_OPT_EPSILON,   SPECTRAL_OPT_CENTER, SPECTRAL_OPT_CONNECT,
    SPECTRAL_OPT_NEGATIVES, SPECTRAL_OPT_NEIGHBORS};

double recipe_setting(const recipe *rules, spectral_option key)
{
    for (int i = 0; i < RECIPE_SETTINGS; i++)
        if (KEPT_OPTIONS[i] == key)
            return rules->setting[i];
    return NAN;
}

spectral_options recipe_options(const recipe *rules)
{
    spectral_options options = options_derive(NULL);
    for (int i = 0; i < RECIPE_SETTINGS; i++)
        if (!isnan(rules->setting[i]))
            option_force(&options, KEPT_OPTIONS[i], rules->setting[i]);
    return options;
}

/* The root mean square distance of a point from its group's mean. With it as σ, two points of a
 * group are typically e⁻¹ similar, where the similarity says most about their distance. */
static spectral_status measure_spread(spectral_context *ctx, const spectral_groups *groups,
                                      double *spread)
{
    SCOPED pool scratch = scratch_open(ctx);
    int64_t columns = groups->points->columns;
    double *row = pool_array(&scratch, 2 * columns, sizeof *row);
    if (!row)
        return SPECTRAL_ERR_MEMORY;
    double *mean = row + columns;
    double squares = 0;
    double freedom = 0;
    spectral_status status = SPECTRAL_OK;
    for (int64_t group = 0; group < groups->members.count && !status; group++) {
        const sample *member = &groups->members.items[group];
        int64_t count = MIN(member->count, SPREAD_ROWS);
        memset(mean, 0, (size_t)columns * sizeof *mean);
        for (int64_t i = 0; i < count; i++) {
            matrix_read_row(groups->points, member->rows[i * member->count / count],
                            SPECTRAL_FLOAT64, row);
            for (int64_t j = 0; j < columns; j++) {
                double step = row[j] - mean[j];
                mean[j] += step / (double)(i + 1);
                squares += step * (row[j] - mean[j]);
            }
        }
        freedom += (double)(count - 1);
        status = checkpoint(ctx);
    }
    *spread = squares > 0 ? sqrt(squares / freedom) : 1;
    return status;
}

static double mean_pair_weight(const spectral_groups *groups)
{
    double sum = 0;
    for (int64_t group = 0; group < groups->members.count; group++) {
        const graph_view view = view_graph(groups, group);
        double volume = groups->first_vertex ? 0 : groups->graphs[group]->volume;
        for (int64_t vertex = 0; groups->first_vertex && vertex < view.n; vertex++)
            volume += view.degree[vertex];
        sum += volume / ((double)view.n * (double)view.n);
    }
    return sum > 0 ? sum / (double)groups->members.count : 1;
}

bool counts_terms(const spectral_matrix *points)
{
    if (!points->start)
        return false;
    for (int64_t entry = points->start[0]; entry < points->start[points->rows]; entry++)
        if (real_at(points->values, points->type, entry) < 0)
            return false;
    return true;
}

/* The graph options' own defaults suit clustering; spectra want every pair, and one scale. */
static spectral_status suggest_graph(spectral_context *ctx, const spectral_groups *groups,
                                     bool term_counts, spectral_options *options)
{
    bool has_sigma = option_is_set(options, SPECTRAL_OPT_SIGMA);
    option_suggest(options, SPECTRAL_OPT_GRAPH,
                   option_is_set(options, SPECTRAL_OPT_EPSILON)     ? SPECTRAL_GRAPH_EPSILON
                   : option_is_set(options, SPECTRAL_OPT_NEIGHBORS) ? SPECTRAL_GRAPH_KNN
                                                                    : SPECTRAL_GRAPH_FULL);
    option_suggest(options, SPECTRAL_OPT_SIMILARITY,
                   term_counts && !has_sigma ? SPECTRAL_SIMILARITY_COSINE
                                             : SPECTRAL_SIMILARITY_GAUSSIAN);
    int64_t kind = option_int(ctx, options, SPECTRAL_OPT_SIMILARITY);
    if (kind == SPECTRAL_SIMILARITY_CORRELATION)
        return fail(ctx, SPECTRAL_ERR_ARGUMENT,
                    "the \"similarity\" of a group's rows cannot be the correlation, which "
                    "compares columns");
    if (kind != SPECTRAL_SIMILARITY_GAUSSIAN || has_sigma)
        return SPECTRAL_OK;
    double sigma = 1; /* term vectors have length 1 */
    spectral_status status =
        groups->points && !term_counts ? measure_spread(ctx, groups, &sigma) : SPECTRAL_OK;
    option_force(options, SPECTRAL_OPT_SIGMA, MAX(sigma, 1e-300));
    note_number(ctx, "sigma", sigma);
    return status;
}

static int choose_features(spectral_context *ctx, const recipe *rules,
                           const spectral_options *options)
{
    if (!rules->term_counts)
        return BASIC_FEATURES;
    const int64_t method = option_int(ctx, options, SPECTRAL_OPT_CLASSIFIER);
    const bool calibrated = !method || method == SPECTRAL_CLASSIFIER_CALIBRATED;
    if (!calibrated || rules->input != SPECTRAL_GROUPS_TEXTS)
        return COUNT_FEATURES;
    return option_int(ctx, options, SPECTRAL_OPT_WORD_ORDER) ? ORDER_FEATURES : COUNT_FEATURES;
}

void recipe_hold(const recipe *rules, handle *owner)
{
    handle_hold(owner, rules->rules.stop_words);
    handle_hold(owner, rules->columns);
}

spectral_status recipe_choose(spectral_context *ctx, const spectral_groups *groups,
                              const spectral_options *options, handle *owner, recipe *out)
{
    *out = (recipe){.input = groups->input, .typical_weight = 1};
    /* Only what sets the scale is refused: a group to classify may well lie at the origin. */
    if (groups->points && groups->points->largest > 0 && groups->points->largest < 1e-50)
        return fail(ctx, SPECTRAL_ERR_LIMIT,
                    "the rows' largest value is %g; classifiers need one of 1e-50 or more",
                    groups->points->largest);
    out->term_counts = groups->documents || (groups->points && counts_terms(groups->points));
    out->features = choose_features(ctx, out, options);
    out->rules = term_rules_from_options(ctx, groups->documents ? options : NULL);
    out->columns = groups->points && !out->term_counts ? groups->points->names : NULL;
    recipe_hold(out, owner);

    spectral_options derived = options_derive(groups->graphs ? NULL : options);
    if (out->term_counts) {
        option_suggest(&derived, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_TF);
    } else {
        option_unset(&derived, SPECTRAL_OPT_WEIGHTING);
        option_unset(&derived, SPECTRAL_OPT_IDF_POWER);
    }
    spectral_status status = SPECTRAL_OK;
    if (groups->graphs)
        out->typical_weight = mean_pair_weight(groups);
    else
        status = suggest_graph(ctx, groups, out->term_counts, &derived);

    for (int i = 0; i < RECIPE_SETTINGS; i++) {
        spectral_option key = KEPT_OPTIONS[i];
        out->setting[i] = option_is_set(&derived, key) ? option_real(ctx, &derived, key) : NAN;
        if (!isnan(out->setting[i]) && spectral_option_type(key) == SPECTRAL_OPTION_CHOICE)
            note_text(ctx, spectral_option_name(key), "%s",
                      spectral_option_choice(key, (int64_t)out->setting[i]));
    }
    return status;
}

void recipe_put(archive_writer *to, const recipe *rules)
{
    archive_put_int(to, rules->input);
    archive_put_int(to, rules->term_counts);
    archive_put_int(to, rules->features);
    term_rules_put(to, &rules->rules);
    archive_put_texts(to, rules->columns);
    archive_put_real(to, rules->typical_weight);
    for (int i = 0; i < RECIPE_SETTINGS; i++)
        archive_put_real(to, isnan(rules->setting[i]) ? -1 : rules->setting[i]);
}

static bool is_valid_setting(spectral_option key, double value)
{
    switch (spectral_option_type(key)) {
    case SPECTRAL_OPTION_FLAG:
        return value == 0 || value == 1;
    case SPECTRAL_OPTION_CHOICE:
        return value < INT32_MAX && spectral_option_choice(key, (int64_t)value) &&
               (key != SPECTRAL_OPT_SIMILARITY || (int)value != SPECTRAL_SIMILARITY_CORRELATION);
    default:
        return value >= spectral_option_least(key) && value <= spectral_option_most(key);
    }
}

static bool has_valid_features(const recipe *rules)
{
    return rules->features == BASIC_FEATURES ||
           (rules->features == COUNT_FEATURES && rules->term_counts) ||
           (rules->features == ORDER_FEATURES && rules->input == SPECTRAL_GROUPS_TEXTS);
}

recipe recipe_get(archive_reader *from, handle *owner)
{
    recipe rules = {0};
    rules.input = (int32_t)archive_get_int(from, SPECTRAL_GROUPS_TEXTS, SPECTRAL_GROUPS_GRAPHS);
    rules.term_counts = archive_get_int(from, rules.input == SPECTRAL_GROUPS_TEXTS,
                                        rules.input != SPECTRAL_GROUPS_GRAPHS);
    rules.features = BASIC_FEATURES;
    if (from->version >= 2)
        rules.features = (int)archive_get_int(from, BASIC_FEATURES, MOST_FEATURES);
    (void)archive_expect(from, has_valid_features(&rules), "its features do not suit its input");
    rules.rules = term_rules_get(from, owner);
    rules.columns = archive_get_texts(from, owner);
    rules.typical_weight = archive_get_real(from, 1e-150, 1e150);
    for (int i = 0; i < RECIPE_SETTINGS; i++) {
        double value = archive_get_real(from, -1, DBL_MAX);
        bool set = value >= 0 && archive_expect(from, is_valid_setting(KEPT_OPTIONS[i], value),
                                                "a graph option is out of range");
        rules.setting[i] = set ? value : NAN;
    }
    return rules;
}
