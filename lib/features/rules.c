#include "features/rules.h"

#include "features/columns.h"

typedef struct category_key {
    char bytes[sizeof(int64_t) + KEY_BYTES];
} category_key;

static cell key_in_rule(int64_t rule, cell value, category_key *room)
{
    spelling_key spelling;
    cell key = category_spelling(value, &spelling);
    memcpy(room->bytes, &rule, sizeof rule);
    memcpy(room->bytes + sizeof rule, key.at, (size_t)key.length);
    return (cell){room->bytes, (int64_t)sizeof rule + key.length};
}

cell rules_category_name(const spectral_texts *names, int64_t rule, int64_t feature)
{
    cell name = text_cell(names, feature);
    return cell_after(name, MIN(text_length(names->rules->columns, rule) + 1, name.length));
}

static spectral_status index_categories(spectral_context *ctx, column_rules *rules,
                                        const spectral_texts *names)
{
    SCOPED pool scratch = scratch_open(ctx);
    OWNED spectral_texts *keys = NULL;
    text_builder list = {.owner = &scratch};
    category_key room;
    for (int64_t i = 0; i < rules->columns->count; i++) {
        const column_rule *rule = &rules->of[i];
        if (rule->role != SPECTRAL_ROLE_CATEGORIES)
            continue;
        while (!list.status && list.count < rule->first)
            text_builder_add(&list, cell_of(""));
        for (int64_t f = rule->first; !list.status && f < rule->first + rule->count; f++)
            text_builder_add(&list, key_in_rule(i, rules_category_name(names, i, f), &room));
    }
    spectral_status status = text_builder_finish(&list, &keys);
    if (status)
        return status;
    if (!handle_hold(&rules->handle, keys))
        return SPECTRAL_ERR_MEMORY;
    return dictionary_build(&rules->handle.pool, keys, &rules->categories);
}

spectral_status rules_attach(spectral_context *ctx, column_rules *rules, spectral_texts *names)
{
    names->rules = handle_hold(&names->handle, rules);
    return index_categories(ctx, rules, names);
}

int32_t rules_find_category(const column_rules *rules, int64_t rule, cell value)
{
    category_key room;
    cell key = key_in_rule(rule, value, &room);
    int32_t feature = dictionary_find(&rules->categories, key.at, key.length);
    return feature < 0 ? -1 : (int32_t)(feature - rules->of[rule].first);
}

static int64_t count_features(const spectral_texts *names, spectral_role role)
{
    int64_t count = 0;
    for (int64_t i = 0; names && names->rules && i < names->rules->columns->count; i++)
        count += names->rules->of[i].role == role ? names->rules->of[i].count : 0;
    return count;
}

bool names_have_text(const spectral_texts *names)
{
    return count_features(names, SPECTRAL_ROLE_TEXT) > 0;
}

/* The zeros of many categories would make measurements beside them pass for counts. */
bool names_show_table(const spectral_texts *names)
{
    int64_t categories = count_features(names, SPECTRAL_ROLE_CATEGORIES);
    return names_have_text(names) ||
           (categories > 0 && categories < names->count && 2 * categories > names->count);
}

/* The root of the summed variances of a rule's features. `factors` may be NULL. */
static double rule_spread(const column_rule *rule, const double *deviations, const double *factors)
{
    double spread = 0;
    for (int64_t f = rule->first; f < rule->first + rule->count; f++)
        spread = hypot(spread, deviations[f] * (factors ? factors[f] : 1));
    return spread;
}

spectral_status balance_texts(spectral_context *ctx, const spectral_matrix *points, double *factors)
{
    SCOPED pool scratch = scratch_open(ctx);
    const column_rules *rules = points->names->rules;
    column_moments moments;
    spectral_status status = measure_columns(&scratch, points, &moments);
    if (status)
        return status;
    double others = 0;
    double texts = 0;
    for (const column_rule *rule = rules->of; rule < rules->of + rules->columns->count; rule++)
        if (rule->text)
            texts++;
        else
            others = hypot(others, rule_spread(rule, moments.deviation, factors));
    double wanted = others > 0 ? CLAMP(others, 1e-100, 1e100) / sqrt(texts) : 1;
    for (const column_rule *rule = rules->of; rule < rules->of + rules->columns->count; rule++) {
        double spread = rule->text ? rule_spread(rule, moments.deviation, NULL) : 0;
        for (int64_t f = rule->first; rule->text && f < rule->first + rule->count; f++)
            factors[f] = spread > 0 ? wanted / spread : 1;
    }
    return SPECTRAL_OK;
}
