/* Collects new rules, and names their features: "age", "city=Oslo" and "review[3:battery]". */
#include "encode/encoder.h"

spectral_status rule_list_open(encoder *work, int64_t most, rule_list *out)
{
    OWNED column_rules *rules = handle_create(work->ctx, sizeof *rules);
    if (!rules)
        return SPECTRAL_ERR_MEMORY;
    rules->of = pool_zeros(&rules->handle.pool, most, sizeof *rules->of);
    if (!rules->of || !handle_hold(&work->handle, rules))
        return SPECTRAL_ERR_MEMORY;
    *out = (rule_list){rules, {.owner = &work->handle.pool}, {.owner = &work->handle.pool}, {0}};
    return SPECTRAL_OK;
}

static int64_t heaviest_term(const spectral_matrix *basis, int64_t component)
{
    int64_t heaviest = 0;
    double weight = 0;
    for (int64_t term = 0; term < basis->rows; term++) {
        double own = real_at(row_values(basis, term), basis->type, component);
        heaviest = own > weight ? term : heaviest;
        weight = MAX(own, weight);
    }
    return heaviest;
}

static void name_components(rule_list *list, const text_rule *text)
{
    for (int64_t j = 0; !list->features.status && j < text->basis->columns; j++) {
        char suffix[MESSAGE_SIZE];
        write_message(suffix, "[%" PRId64 ":%s]", j + 1,
                      text_at(text->vectorizer->terms, heaviest_term(text->basis, j)));
        text_builder_add(&list->features, list->column);
        text_builder_extend(&list->features, cell_of(suffix));
        if (!list->features.status)
            list->features.status = checkpoint(list->features.owner->ctx);
    }
}

void rule_list_add(rule_list *list, cell name, column_rule rule)
{
    int64_t index = list->columns.count;
    text_builder_add(&list->columns, name);
    if (rule.text && !handle_hold(&list->rules->handle, rule.text))
        list->columns.status = SPECTRAL_ERR_MEMORY;
    list->column = name;
    rule.first = list->features.count;
    if (rule.text)
        name_components(list, rule.text);
    else if (rule.role != SPECTRAL_ROLE_CATEGORIES)
        text_builder_add(&list->features, name);
    rule.count = list->features.count - rule.first;
    if (!list->columns.status)
        list->rules->of[index] = rule;
}

void rule_list_add_category(rule_list *list, cell value)
{
    if (list->columns.status)
        return;
    text_builder_add(&list->features, list->column);
    text_builder_extend(&list->features, cell_of("="));
    text_builder_extend(&list->features, value);
    list->rules->of[list->columns.count - 1].count++;
}

spectral_status rule_list_finish(encoder *work, rule_list *list)
{
    OWNED spectral_texts *columns = NULL;
    OWNED spectral_texts *names = NULL;
    spectral_status status = text_builder_finish(&list->columns, &columns);
    if (!status)
        status = text_builder_finish(&list->features, &names);
    if (status)
        return status;
    list->rules->columns = handle_hold(&list->rules->handle, columns);
    work->names = handle_hold(&work->handle, names);
    if (!list->rules->columns || !work->names)
        return SPECTRAL_ERR_MEMORY;
    return rules_attach(work->ctx, list->rules, names);
}
