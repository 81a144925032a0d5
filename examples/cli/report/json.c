#include <ctype.h>

#include "report/state.h"

void put_json_text(buffer *json, const char *text)
{
    put(json, "\"");
    for (int length = 0; *text; text += length ? length : 1) {
        length = character_length(text);
        if (*text == '"' || *text == '\\')
            put_format(json, "\\%c", *text);
        else if (length == 0 || (unsigned char)*text < ' ')
            put_format(json, "\\u%04X", length ? *text : 0xFFFD);
        else
            put_bytes(json, text, length);
    }
    put(json, "\"");
}

static void put_json_number(buffer *json, double number)
{
    char digits[NUMBER_ROOM];
    if (isfinite(number))
        put_bytes(json, digits, format_real(digits, number) - digits);
    else
        put(json, "null");
}

void put_json_numbers(buffer *json, const double *values, int64_t count)
{
    put(json, "[");
    for (int64_t i = 0; i < count; i++) {
        put(json, i ? ", " : "");
        put_json_number(json, values[i]);
    }
    put(json, "]");
}

void put_json_names(buffer *json, const char *const *names, int64_t count)
{
    put(json, "[");
    for (int64_t i = 0; i < count; i++) {
        put(json, i ? ", " : "");
        put_json_text(json, name_at(names, i));
    }
    put(json, "]");
}

void put_json_table(buffer *json, const table *rows)
{
    put(json, "[");
    for (int64_t row = 0; row < rows->rows; row++) {
        put(json, row ? ",\n    {" : "\n    {");
        for (int64_t i = 0; i < rows->count; i++) {
            int64_t length = 0;
            const char *text = cell_text(&rows->columns[i], row, &length);
            put(json, i ? ", " : "");
            put_json_text(json, rows->columns[i].name);
            put(json, ": ");
            if (text)
                put_json_text(json, text);
            else
                put_json_number(json, cell_number(&rows->columns[i], row));
        }
        put(json, "}");
    }
    put(json, "\n  ]");
}

buffer *json_section(command *cmd, const char *title)
{
    if (cmd->report->format != REPORT_JSON)
        return NULL;
    char *key = text_of("%s", title);
    for (char *at = key; *at; at++)
        *at = (char)(*at == ' ' ? '_' : tolower((unsigned char)*at));
    buffer *json = &cmd->report->sections;
    put(json, ",\n  ");
    put_json_text(json, key);
    put(json, ": ");
    return json;
}

static void put_json_facts(buffer *json, const char *key, const fact *first)
{
    put_format(json, ",\n  \"%s\": {", key);
    for (const fact *entry = first; entry; entry = entry->next) {
        put(json, entry == first ? "\n    " : ",\n    ");
        put_json_text(json, entry->name);
        put(json, ": ");
        if (isnan(entry->number))
            put_json_text(json, entry->text);
        else
            put_json_number(json, entry->number);
    }
    put(json, first ? "\n  }" : "}");
}

buffer json_report(const command *cmd)
{
    const report *all = cmd->report;
    buffer json = {0};
    put_format(&json, "{\n  \"version\": \"%s\",\n  \"command\": ", spectral_version());
    put_json_text(&json, all->command_line);
    put_json_facts(&json, "facts", all->facts.first);
    put_json_facts(&json, "columns", all->columns.first);
    put_json_facts(&json, "seconds", all->seconds.first);
    put(&json, ",\n  \"warnings\": [");
    for (const fact *entry = all->warnings.first; entry; entry = entry->next) {
        put_json_text(&json, entry->text);
        put(&json, entry->next ? ", " : "");
    }
    put(&json, "]");
    put_bytes(&json, all->sections.bytes, all->sections.size);
    put(&json, "\n}\n");
    return json;
}
