/* A column of free text as a few features: latent semantic analysis (Deerwester et al. 1990). Each
 * document's weighted terms are projected on their leading components, as counts are. */
#include "encode/encoder.h"

#include "features/columns.h"
#include "features/counts.h"
#include "features/svd.h"

/* A component with less than this share of the largest deviation is mostly rounding error. */
static const double LEAST_SHARE = 0.01;

/* A document without a known term says nothing, and so lies at the centre. */
static spectral_status project_terms(encoder *work, int64_t column, const text_rule *rule,
                                     const spectral_matrix *terms)
{
    OWNED spectral_matrix *components = NULL;
    spectral_status status = project_rows(work->ctx, terms, rule->basis, &components);
    if (!status)
        status = center_components(work->ctx, rule->center, components);
    if (status)
        return status;
    for (int64_t row = 0; row < terms->rows; row++)
        if (row_length(terms, row) == 0)
            memset(row_values(components, row), 0,
                   (size_t)(components->columns * type_size(components->type)));
    work->readings[column].components = handle_hold(&work->handle, components);
    return work->readings[column].components ? SPECTRAL_OK : SPECTRAL_ERR_MEMORY;
}

static spectral_status fit_terms(encoder *work, int64_t column, text_rule *rule,
                                 spectral_matrix **terms)
{
    spectral_context *ctx = work->ctx;
    OWNED spectral_texts *documents = NULL;
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_vectorizer *vectorizer = NULL;
    spectral_options options = options_derive(work->options);
    spectral_status status = column_texts(ctx, work->table, column, &documents);
    if (documents && documents->count >= MANY_DOCUMENTS)
        option_suggest(&options, SPECTRAL_OPT_MIN_DOCUMENTS, 2);
    option_suggest(&options, SPECTRAL_OPT_WEIGHTING, SPECTRAL_WEIGHTING_TFIDF);
    if (!status)
        status = vectorizer_fit(ctx, documents, &options, &counts, &vectorizer);
    if (status)
        return status;
    rule->vectorizer = handle_hold(&rule->handle, vectorizer);
    if (counts->columns > 0)
        status = vectorizer_weigh(ctx, vectorizer, counts, SPECTRAL_FLOAT32, terms);
    return status;
}

static spectral_status drop_empty_components(spectral_context *ctx, const spectral_matrix *terms,
                                             spectral_matrix *basis)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_matrix *components = NULL;
    column_moments moments;
    spectral_status status = project_rows(ctx, terms, basis, &components);
    if (!status)
        status = measure_columns(&scratch, components, &moments);
    if (status)
        return status;
    double largest = 0;
    for (int64_t j = 0; j < basis->columns; j++)
        largest = MAX(largest, moments.deviation[j]);
    while (basis->columns > 1 && moments.deviation[basis->columns - 1] <= LEAST_SHARE * largest)
        basis->columns--;
    return SPECTRAL_OK;
}

spectral_status fit_text(encoder *work, int64_t column)
{
    OWNED spectral_matrix *terms = NULL;
    OWNED spectral_matrix *basis = NULL;
    OWNED text_rule *rule = handle_create(work->ctx, sizeof *rule);
    if (!rule || !handle_hold(&work->handle, rule))
        return SPECTRAL_ERR_MEMORY;
    spectral_status status = fit_terms(work, column, rule, &terms);
    if (status)
        return status;
    if (!terms || !(terms->largest > 0)) {
        warn(work->ctx, "left out column %s, in which no term tells rows apart",
             column_title(work, column).text);
        return assign_role(work, column, SPECTRAL_ROLE_IGNORED, "left out: no terms");
    }
    status = fit_components(&rule->handle.pool, terms, COUNT_RANK, 0, &basis, &rule->center);
    if (!status)
        status = drop_empty_components(work->ctx, terms, basis);
    if (status)
        return status;
    rule->basis = handle_hold(&rule->handle, basis);
    work->readings[column].text = rule;
    status = project_terms(work, column, rule, terms);
    if (status)
        return status;
    return assign_role(work, column, SPECTRAL_ROLE_TEXT,
                       "text, as %" PRId64 " component%s of %" PRId64 " term%s", basis->columns,
                       plural(basis->columns), basis->rows, plural(basis->rows));
}

spectral_status read_text(encoder *work, int64_t column, const text_rule *rule)
{
    spectral_context *ctx = work->ctx;
    OWNED spectral_texts *documents = NULL;
    OWNED spectral_matrix *counts = NULL;
    OWNED spectral_matrix *terms = NULL;
    if (work->table->rows == 0)
        return SPECTRAL_OK;
    spectral_status status = column_texts(ctx, work->table, column, &documents);
    if (!status)
        status = vectorizer_count(ctx, rule->vectorizer, documents, &counts);
    if (!status)
        status = vectorizer_weigh(ctx, rule->vectorizer, counts, SPECTRAL_FLOAT32, &terms);
    return status ? status : project_terms(work, column, rule, terms);
}
