/* Finds the columns that a model was fitted on, whatever else a new table holds. */
#include "encode/encoder.h"

/* The table's headings as they are, and by heading_spelling(). */
typedef struct heading_index {
    dictionary spelled[2];
    bool is_built;
} heading_index;

static spectral_status index_spelling(encoder *work, bool loosely, dictionary *out)
{
    OWNED spectral_texts *headings = NULL;
    text_builder list = {.owner = &work->handle.pool};
    spelling_key room;
    for (int64_t j = 0; !list.status && j < work->table->count; j++) {
        cell name = work->table->columns[j].name;
        text_builder_add(&list, loosely ? heading_spelling(name, &room) : name);
    }
    spectral_status status = text_builder_finish(&list, &headings);
    if (status)
        return status;
    if (!handle_hold(&work->handle, headings))
        return SPECTRAL_ERR_MEMORY;
    return dictionary_build(&work->handle.pool, headings, out);
}

static spectral_status index_headings(encoder *work, heading_index *index)
{
    spectral_status status = SPECTRAL_OK;
    for (int loosely = 0; !status && !index->is_built && loosely < 2; loosely++)
        status = index_spelling(work, loosely, &index->spelled[loosely]);
    index->is_built = true;
    return status;
}

static int32_t find_heading(const heading_index *index, cell name)
{
    int32_t column = dictionary_find(&index->spelled[0], name.at, name.length);
    if (column >= 0)
        return column;
    spelling_key room;
    cell key = heading_spelling(name, &room);
    return dictionary_find(&index->spelled[1], key.at, key.length);
}

/* The column of "column=value". Either part may hold '=', so the table's headings decide. */
static cell heading_of(const heading_index *index, cell name)
{
    if (!cell_holds(name, '=') || find_heading(index, name) >= 0)
        return name;
    int64_t first = -1;
    for (int64_t i = 0; i < name.length; i++) {
        if (name.at[i] != '=')
            continue;
        if (find_heading(index, (cell){name.at, i}) >= 0)
            return (cell){name.at, i};
        first = first < 0 ? i : first;
    }
    return (cell){name.at, first};
}

/* For names that have no rules, as those of a matrix or of a model of release 1.0. */
static spectral_status derive_rules(encoder *work, const spectral_texts *names,
                                    heading_index *index)
{
    rule_list list;
    spectral_status status = index_headings(work, index);
    if (!status)
        status = rule_list_open(work, names->count, &list);
    if (status)
        return status;
    bool in_categories = false;
    for (int64_t f = 0; f < names->count; f++) {
        cell name = text_cell(names, f);
        cell column = heading_of(index, name);
        bool is_category = column.length < name.length;
        spectral_role role = is_category ? SPECTRAL_ROLE_CATEGORIES : SPECTRAL_ROLE_AUTO;
        if (!is_category || !in_categories || !cells_equal(column, list.column))
            rule_list_add(&list, column, (column_rule){role, .mean = NAN, .gain = 1});
        if (is_category)
            rule_list_add_category(&list, cell_after(name, column.length + 1));
        in_categories = is_category;
    }
    return rule_list_finish(work, &list);
}

static bool has_headings(const spectral_table *table)
{
    for (int64_t j = 0; j < table->count; j++)
        if (!table->columns[j].unnamed)
            return true;
    return false;
}

/* By position, where one of the two tables had no names. */
static bool match_positions(encoder *work, const spectral_texts *wanted)
{
    const spectral_table *table = work->table;
    if (has_headings(table) && !cell_starts(text_cell(wanted, 0), "column "))
        return false;
    int64_t count = 0;
    for (int32_t j = 0; j < table->count; j++) {
        if (role_is_left_out(table->columns[j].role))
            continue;
        if (count == wanted->count)
            return false;
        work->sources[count++] = j;
    }
    return count == wanted->count;
}

/* The usual case needs no index: the table has the columns under their names, in their order. */
static bool match_in_order(encoder *work, const spectral_texts *wanted)
{
    int64_t count = 0;
    for (int32_t j = 0; j < work->table->count && count < wanted->count; j++)
        if (cells_equal(work->table->columns[j].name, text_cell(wanted, count)))
            work->sources[count++] = j;
    return count == wanted->count;
}

static spectral_status match_by_index(encoder *work, const spectral_texts *wanted,
                                      heading_index *index)
{
    const spectral_table *table = work->table;
    bool *taken = pool_zeros(&work->handle.pool, table->count, sizeof *taken);
    spectral_status status = taken ? index_headings(work, index) : SPECTRAL_ERR_MEMORY;
    for (int64_t i = 0; !status && i < wanted->count; i++) {
        int32_t first = find_heading(index, text_cell(wanted, i));
        /* Columns that share a heading are taken in their order. */
        int32_t j = first;
        while (j >= 0 && j < table->count &&
               (taken[j] || !cells_equal(table->columns[j].name, table->columns[first].name)))
            j++;
        if (j < 0 || j == table->count)
            return fail(
                work->ctx, SPECTRAL_ERR_DATA, "the table has no column %s, which the model needs%s",
                quote_cell(text_cell(wanted, i)).text,
                has_headings(table) ? "" : "; add a header, or give just the model's columns");
        taken[j] = true;
        work->sources[i] = j;
        status = checkpoint_at(work->ctx, i);
    }
    return status;
}

spectral_status match_rules(encoder *work, const spectral_texts *like)
{
    if (like->count == 0)
        return fail(work->ctx, SPECTRAL_ERR_ARGUMENT, "there is no name of a feature to make");
    heading_index index = {0};
    work->names = like;
    spectral_status status = like->rules ? SPECTRAL_OK : derive_rules(work, like, &index);
    if (status)
        return status;
    const spectral_texts *wanted = work->names->rules->columns;
    work->sources = pool_array(&work->handle.pool, wanted->count, sizeof *work->sources);
    if (!work->sources)
        return SPECTRAL_ERR_MEMORY;
    if (match_positions(work, wanted) || match_in_order(work, wanted))
        return SPECTRAL_OK;
    return match_by_index(work, wanted, &index);
}

/* New categories join the old ones unless there would be too many in all. */
static spectral_status grow_categories(encoder *work, int64_t rule, rule_list *list)
{
    const column_rules *rules = work->names->rules;
    const column_rule *old = &rules->of[rule];
    int64_t column = work->sources[rule];
    const column_reading *reading = &work->readings[column];
    for (int64_t f = old->first; f < old->first + old->count; f++)
        rule_list_add_category(list, rules_category_name(work->names, rule, f));
    spectral_status status = check_type(work, column, SPECTRAL_ROLE_CATEGORIES);
    if (!status)
        status = read_categories(work, column, false);
    if (status || reading->category_count > MOST_CATEGORIES)
        return status;
    cell unseen[MOST_CATEGORIES];
    int64_t count = 0;
    for (int64_t k = 0; k < reading->category_count; k++) {
        unseen[count] = reading->levels.items[reading->examples[k]].text;
        count += rules_find_category(rules, rule, unseen[count]) < 0;
    }
    for (int64_t k = 0; old->count + count <= MOST_CATEGORIES && k < count; k++)
        rule_list_add_category(list, unseen[k]);
    return SPECTRAL_OK;
}

spectral_status grow_rules(encoder *work)
{
    const column_rules *rules = work->names->rules;
    rule_list list;
    spectral_status status = rule_list_open(work, rules->columns->count, &list);
    for (int64_t i = 0; !status && i < rules->columns->count; i++) {
        rule_list_add(&list, text_cell(rules->columns, i), rules->of[i]);
        if (rules->of[i].role == SPECTRAL_ROLE_CATEGORIES)
            status = grow_categories(work, i, &list);
    }
    return status ? status : rule_list_finish(work, &list);
}
