/* The section of a model's file that holds the rules of a table's columns. */
#include "features/rules.h"

static void put_text(archive_writer *to, const void *stored)
{
    const text_rule *text = stored;
    vectorizer_put(to, text->vectorizer);
    archive_put_matrix(to, text->basis);
    archive_put_array(to, SPECTRAL_FLOAT64, text->center, text->basis->columns);
}

static bool basis_fits(const text_rule *text)
{
    const spectral_matrix *basis = text->basis;
    return text->vectorizer && basis && !basis->start && !basis->has_gaps && basis->columns > 0 &&
           basis->rows == text->vectorizer->terms->count && basis->rows > 0;
}

static void get_text(archive_reader *from, void *stored)
{
    text_rule *text = stored;
    text->vectorizer = vectorizer_get(from, &text->handle);
    text->basis = archive_get_matrix(from, &text->handle);
    if (archive_expect(from, basis_fits(text), "a text's components do not fit its terms"))
        text->center = archive_get_array(from, &text->handle, SPECTRAL_FLOAT64,
                                         text->basis->columns, -FLT_MAX, FLT_MAX);
}

void rules_put(archive_writer *to, const spectral_texts *names)
{
    if (!names || !names->rules)
        return;
    const column_rules *rules = names->rules;
    archive_put_texts(to, rules->columns);
    for (const column_rule *rule = rules->of; rule < rules->of + rules->columns->count; rule++) {
        archive_put_int(to, rule->role);
        archive_put_int(to, rule->count);
        archive_put_int(to, rule->form);
        archive_put_int(to, !isnan(rule->mean));
        archive_put_real(to, isnan(rule->mean) ? 0 : rule->mean);
        archive_put_real(to, rule->gain);
        archive_put_handle(to, put_text, rule->text);
    }
}

static bool rule_is_consistent(const column_rule *rule)
{
    if (rule->role == SPECTRAL_ROLE_TEXT)
        return rule->text && rule->text->basis->columns == rule->count;
    return !rule->text && !role_is_left_out(rule->role) &&
           (rule->count == 1 || rule->role == SPECTRAL_ROLE_CATEGORIES);
}

static void get_rule(archive_reader *from, handle *owner, column_rule *rule)
{
    rule->role = (spectral_role)archive_get_int(from, SPECTRAL_ROLE_AUTO, SPECTRAL_ROLE_TEXT);
    rule->count = archive_get_int(from, 1, INT32_MAX);
    rule->form = (int)archive_get_int(from, 0, 2);
    bool has_mean = archive_get_int(from, 0, 1);
    double mean = archive_get_real(from, -DBL_MAX, DBL_MAX);
    rule->mean = has_mean ? mean : NAN;
    rule->gain = archive_get_real(from, 0, DBL_MAX);
    rule->text = archive_get_handle(from, owner, get_text, sizeof *rule->text);
    (void)archive_expect(from, rule_is_consistent(rule), "a column does not fit its role");
}

void rules_get(archive_reader *from, const spectral_texts *names)
{
    if (from->status || from->version < 2 || !names || from->position == from->end)
        return;
    OWNED column_rules *rules = handle_create(from->ctx, sizeof *rules);
    if (!rules) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    rules->columns = archive_get_texts(from, &rules->handle);
    if (!archive_expect(from, rules->columns && rules->columns->count > 0, "its table is empty"))
        return;
    rules->of = pool_zeros(&rules->handle.pool, rules->columns->count, sizeof *rules->of);
    if (!rules->of) {
        from->status = SPECTRAL_ERR_MEMORY;
        return;
    }
    int64_t features = 0;
    for (int64_t i = 0; !from->status && i < rules->columns->count; i++) {
        rules->of[i].first = features;
        get_rule(from, &rules->handle, &rules->of[i]);
        features += rules->of[i].count;
    }
    if (archive_expect(from, features == names->count, "its table does not fit its columns"))
        from->status = rules_attach(from->ctx, rules, (spectral_texts *)names);
}
