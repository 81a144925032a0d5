#include "features/fit.h"

#include "features/columns.h"
#include "features/counts.h"
#include "features/dequantize.h"
#include "features/gaps.h"
#include "features/kind.h"
#include "features/plan.h"
#include "features/rules.h"
#include "features/structure.h"
#include "features/svd.h"
#include "features/terms.h"
#include "features/units.h"

/* Documents share too few terms for k-means to make small cells of them, so KASP has an SVD. */
enum { KASP_RANK = 20 };
/* The components of counts come from a sample of this many rows. */
enum { COMPONENT_ROWS = 20000 };
/* So do means that only fill the gaps of new rows. */
enum { MEAN_ROWS = 2048 };
/* In a graph of neighbours, a higher power would let one rare word decide who is nearest. */
static const double NEIGHBOR_IDF_POWER = 0.5;

static void note_scaling(spectral_context *ctx, const feature_plan *plan, int32_t scaling)
{
    static const char *const reasons[] = {
        [SPECTRAL_SCALING_UNITS] = "the columns were scaled, as their units seem to differ",
        [SPECTRAL_SCALING_COUNTS] = "the rows seem to be counts of many things",
        [SPECTRAL_SCALING_DIRECTIONS] = "the rows seem to be amounts of many things",
        [SPECTRAL_SCALING_DOCUMENTS] = "each row names a few of many things, as a document does"};
    note_text(ctx, "scaling", "%s", spectral_option_choice(SPECTRAL_OPT_SCALING, scaling));
    if (!plan->scaling && reasons[scaling])
        note_text(ctx, "scaling_reason", "%s", reasons[scaling]);
}

/* 0 leaves the choice between none and units to the survey of a table. */
static int32_t scaling_for_kind(const feature_plan *plan, data_kind kind)
{
    static const int32_t scalings[] = {[KIND_TABLE] = 0,
                                       [KIND_COUNTS] = SPECTRAL_SCALING_COUNTS,
                                       [KIND_AMOUNTS] = SPECTRAL_SCALING_DIRECTIONS,
                                       [KIND_DOCUMENTS] = SPECTRAL_SCALING_DOCUMENTS};
    if (plan->scaling)
        return plan->scaling;
    if (!plan->may_scale)
        return SPECTRAL_SCALING_NONE;
    return plan->may_transform ? scalings[kind] : 0;
}

/* Sets the means if something needs them. `deviations` may be NULL, and goes to the map's pool. */
static spectral_status fit_moments(spectral_context *ctx, const feature_plan *plan,
                                   const spectral_matrix *rows, feature_map *map,
                                   double **deviations)
{
    if (!deviations && !rows->has_gaps && !plan->keeps_means)
        return SPECTRAL_OK;
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *sample = NULL;
    column_moments moments;
    spectral_status status = SPECTRAL_OK;
    if (!deviations && !rows->has_gaps && rows->rows > 2 * MEAN_ROWS)
        status = sample_matrix(ctx, rows, MEAN_ROWS, 0, &sample);
    if (!status)
        status = measure_columns(&scratch, sample ? sample : rows, &moments);
    if (status)
        return status;
    map->means = pool_adopt(&map->handle.pool, moments.mean);
    map->gaps = moments.gaps;
    if (deviations)
        *deviations = pool_adopt(&map->handle.pool, moments.deviation);
    return SPECTRAL_OK;
}

/* Needs the map's means and factors. */
static spectral_status fit_donors(spectral_context *ctx, const spectral_matrix *rows,
                                  feature_map *map)
{
    if (!rows->has_gaps)
        return SPECTRAL_OK;
    OWNED spectral_matrix *donors = NULL;
    spectral_status status = choose_donors(ctx, rows, map->means, map->factors, &donors);
    map->donors = handle_hold(&map->handle, donors);
    return status;
}

/* The last step: the SVD that was asked for, of the rows as the map leaves them so far. */
static spectral_status fit_basis(spectral_context *ctx, const feature_plan *plan,
                                 const spectral_matrix *rows, feature_map *map)
{
    int64_t rank = plan->rank;
    if (!rank && plan->reduces_documents && map->storage == STORAGE_SPARSE)
        rank = KASP_RANK;
    if (!rank)
        return SPECTRAL_OK;
    OWNED spectral_matrix *mapped = NULL;
    OWNED spectral_matrix *basis = NULL;
    stage_begin(ctx, "svd");
    spectral_status status = feature_map_apply(ctx, map, rows, &mapped);
    if (!status)
        status = truncated_svd(ctx, mapped, rank, plan->seed, &basis);
    if (status)
        return status;
    note_number(ctx, "svd_rank", (double)basis->columns);
    map->basis = handle_hold(&map->handle, basis);
    map->by_cosine &= !plan->other_similarity;
    return SPECTRAL_OK;
}

/* The scalings none and standard, which look at no column's shape. */
static spectral_status fit_plain_factors(spectral_context *ctx, const feature_plan *plan,
                                         int32_t scaling, const spectral_matrix *rows,
                                         feature_map *map)
{
    bool standard = scaling == SPECTRAL_SCALING_STANDARD;
    spectral_status status = fit_moments(ctx, plan, rows, map, standard ? &map->factors : NULL);
    if (!status && standard)
        standard_factors(map->columns, map->factors);
    return status;
}

static spectral_status fit_table(spectral_context *ctx, const feature_plan *plan, int32_t scaling,
                                 const spectral_matrix *rows, feature_map *map)
{
    OWNED spectral_matrix *table = NULL;
    OWNED table_survey *survey = NULL;
    bool has_text = names_have_text(rows->names);
    bool scales = scaling == SPECTRAL_SCALING_UNITS || (!scaling && has_text);
    bool dequantizes = plan->dequantizes && !has_text && rows->columns <= MOST_DEQUANTIZED_COLUMNS;
    map->storage = plan->may_densify || scales ? STORAGE_DENSE : STORAGE_AS_GIVEN;
    map->by_cosine = plan->cosine_alone;

    spectral_status status = store_rows(ctx, rows, map->storage, &table);
    if (!status && (!scaling || scales || dequantizes))
        status = survey_table(ctx, table, &survey);
    if (!status && !scaling && !scales)
        status = units_differ(ctx, survey, &scales);
    if (!status && (scales || dequantizes))
        status = find_structure(ctx, survey);
    if (status)
        return status;
    if (!scaling)
        scaling = scales ? SPECTRAL_SCALING_UNITS : SPECTRAL_SCALING_NONE;
    note_scaling(ctx, plan, scaling);

    status = scales ? fit_moments(ctx, plan, table, map, &map->factors)
                    : fit_plain_factors(ctx, plan, scaling, table, map);
    if (!status && scales)
        unit_factors(survey, map->factors);
    if (!status && has_text && map->factors)
        status = balance_texts(ctx, table, map->factors);
    if (!status && dequantizes) {
        survey->rows = plan->population;
        status = choose_jitter(&map->handle.pool, survey, map->factors, &map->jitter);
    }
    if (!status)
        status = fit_donors(ctx, table, map);
    return status ? status : fit_basis(ctx, plan, table, map);
}

static spectral_status fit_documents(spectral_context *ctx, const feature_plan *plan,
                                     int32_t scaling, bool whole, const spectral_matrix *rows,
                                     feature_map *map)
{
    map->storage = STORAGE_SPARSE;
    map->by_cosine = true;
    note_scaling(ctx, plan, scaling);
    spectral_status status = fit_plain_factors(ctx, plan, scaling, rows, map);
    if (!status && scaling == SPECTRAL_SCALING_DOCUMENTS && whole) {
        map->transform = TRANSFORM_TERMS;
        status = fit_term_factors(&map->handle.pool, rows, &map->factors);
    }
    if (!status)
        status = fit_donors(ctx, rows, map);
    return status ? status : fit_basis(ctx, plan, rows, map);
}

static spectral_status fit_counts(spectral_context *ctx, const feature_plan *plan, int32_t scaling,
                                  const spectral_matrix *rows, feature_map *map)
{
    OWNED spectral_matrix *sample = NULL;
    OWNED spectral_matrix *filled = NULL;
    OWNED spectral_matrix *normalized = NULL;
    OWNED spectral_matrix *basis = NULL;
    map->transform = TRANSFORM_COUNTS;
    map->by_cosine = plan->cosine_alone;
    note_scaling(ctx, plan, scaling);
    spectral_status status = fit_moments(ctx, plan, rows, map, NULL);
    if (!status)
        status = fit_donors(ctx, rows, map);
    if (!status && rows->rows > COMPONENT_ROWS)
        status = sample_matrix(ctx, rows, COMPONENT_ROWS, 0, &sample);
    gap_rule gaps = {map->donors, map->means, NULL};
    if (!status)
        status = fill_gaps(ctx, &gaps, sample ? sample : rows, &filled);
    if (!status && scaling == SPECTRAL_SCALING_COUNTS)
        status = median_depth(ctx, filled, &map->depth);
    if (!status)
        status = normalize_counts(ctx, filled, map->depth, &normalized);
    if (status)
        return status;

    stage_begin(ctx, "svd");
    status = fit_components(&map->handle.pool, normalized, plan->rank ? plan->rank : COUNT_RANK,
                            plan->seed, &basis, &map->center);
    if (status)
        return status;
    note_number(ctx, "svd_rank", (double)basis->columns);
    map->basis = handle_hold(&map->handle, basis);
    return SPECTRAL_OK;
}

static spectral_status fit_by_kind(spectral_context *ctx, const feature_plan *plan,
                                   const data_summary *data, const spectral_matrix *rows,
                                   feature_map *map)
{
    int32_t scaling = scaling_for_kind(plan, data->kind);
    if (scaling == SPECTRAL_SCALING_COUNTS || scaling == SPECTRAL_SCALING_DIRECTIONS)
        return fit_counts(ctx, plan, scaling, rows, map);
    /* Where an option rules out the transform of counts, sparse ones are compared as they are. */
    bool like_documents = data->kind == KIND_DOCUMENTS || (data->mostly_zeros && rows->start);
    if (scaling == SPECTRAL_SCALING_DOCUMENTS ||
        (like_documents && scaling != SPECTRAL_SCALING_UNITS))
        return fit_documents(ctx, plan, scaling ? scaling : SPECTRAL_SCALING_NONE, data->whole,
                             rows, map);
    return fit_table(ctx, plan, scaling, rows, map);
}

spectral_status feature_map_fit(spectral_context *ctx, const spectral_matrix *rows,
                                int64_t population, const spectral_options *options,
                                feature_map **out)
{
    if (rows->rows == 0 || rows->columns == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "the data has no %s", rows->rows ? "columns" : "rows");
    stage_begin(ctx, "features");
    OWNED feature_map *map = handle_create(ctx, sizeof *map);
    if (!map)
        return SPECTRAL_ERR_MEMORY;
    map->columns = rows->columns;
    map->names = handle_hold(&map->handle, rows->names);
    feature_plan plan = feature_plan_read(ctx, options);
    plan.scaling = (int32_t)option_int(ctx, options, SPECTRAL_OPT_SCALING);
    plan.population = population;
    data_summary data;
    spectral_status status = summarize_data(ctx, rows, &data);
    if (names_show_table(rows->names))
        data = (data_summary){.kind = KIND_TABLE};
    if (!status)
        status = fit_by_kind(ctx, &plan, &data, rows, map);
    if (!status)
        *out = handle_retain(map);
    return status;
}

/* The options, with the weighting that clustering takes unless one is set. */
static spectral_options choose_weighting(const feature_plan *plan, const spectral_options *options)
{
    spectral_options chosen = options_derive(options);
    if (option_is_set(options, SPECTRAL_OPT_WEIGHTING))
        return chosen;
    if (plan->textbook)
        option_force(&chosen, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_TF);
    else if (!plan->every_pair)
        option_suggest(&chosen, SPECTRAL_OPT_IDF_POWER, NEIGHBOR_IDF_POWER);
    else if (!option_is_set(options, SPECTRAL_OPT_IDF_POWER))
        option_force(&chosen, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_INVERSE_ROOT);
    return chosen;
}

spectral_status feature_map_fit_texts(spectral_context *ctx, const spectral_texts *texts,
                                      const spectral_options *options, spectral_matrix **vectors,
                                      feature_map **out)
{
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_matrix *weighted = NULL;
    OWNED spectral_vectorizer *vectorizer = NULL;
    feature_plan plan = feature_plan_read(ctx, options);
    spectral_options text_options = choose_weighting(&plan, options);
    stage_begin(ctx, "terms");
    spectral_status status = vectorizer_fit(ctx, texts, &text_options, &counts, &vectorizer);
    if (status)
        return status;
    if (counts->columns == 0)
        return fail(ctx, SPECTRAL_ERR_DATA, "no document has a term");
    status = vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT32, &weighted);
    if (status)
        return status;
    if (vectorizer->weighting.idf_power > 0)
        note_number(ctx, "idf_power", vectorizer->weighting.idf_power);

    OWNED feature_map *map = handle_create(ctx, sizeof *map);
    if (!map)
        return SPECTRAL_ERR_MEMORY;
    map->vectorizer = handle_hold(&map->handle, vectorizer);
    map->columns = weighted->columns;
    map->storage = STORAGE_SPARSE;
    map->by_cosine = true;
    status = fit_basis(ctx, &plan, weighted, map);
    if (status)
        return status;
    *vectors = handle_retain(weighted);
    *out = handle_retain(map);
    return SPECTRAL_OK;
}
