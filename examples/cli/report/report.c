/* Gathering facts, and the summary. */
#include <ctype.h>
#include <search.h>
#include <utf8proc.h>

#include "report/state.h"
#include "system/libc.h"

enum { SUMMARY_COLUMNS = 12, NAME_WIDTH = 22 };

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const fact *)a)->name, ((const fact *)b)->name);
}

static int match_any(const void *a, const void *b)
{
    (void)a, (void)b;
    return 0;
}

/* The facts have been freed by now. */
static void free_index(fact_list *list)
{
    while (list->index)
        tdelete(list, &list->index, match_any);
}

/* The entry of that name, which is added at the end if there is none. */
static fact *entry_of(fact_list *list, const char *name)
{
    fact **known = tfind(&(fact){.name = name}, &list->index, compare_names);
    if (known)
        return *known;
    if (!list->first)
        OWN(list, free_index);
    fact *entry = allocate(1, sizeof *entry);
    entry->name = text_of("%s", name);
    if (!tsearch(entry, &list->index, compare_names))
        die("out of memory");
    *(list->last ? &list->last->next : &list->first) = entry;
    return list->last = entry;
}

static void set_fact(fact_list *list, const char *name, const char *text, double number)
{
    fact *entry = entry_of(list, name);
    entry->text = text;
    entry->number = number;
}

/* So that a shell would take it as this one word. */
static void put_shell_word(buffer *line, const char *word)
{
    const char *at = word;
    while (isalnum((unsigned char)*at) || (*at && strchr("-_./,:=+@%", *at)))
        at++;
    if (*word && !*at) {
        put(line, word);
        return;
    }
    put(line, "'");
    for (at = word; *at; at++)
        put_bytes(line, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
    put(line, "'");
}

void report_open(command *cmd, int argc, char **argv)
{
    const char *path = flag_text(cmd, "report");
    cmd->report = allocate(1, sizeof *cmd->report);
    cmd->report->start = seconds_now();
    if (has_suffix(path, ".json"))
        cmd->report->format = REPORT_JSON;
    else if (has_suffix(path, ".html") || has_suffix(path, ".htm"))
        cmd->report->format = REPORT_HTML;
    else if (path)
        die_of_usage(cmd, "--report takes a name that ends in .json or .html, not \"%s\"", path);
    buffer line = {0};
    put(&line, this_program.name);
    for (int i = 1; i < argc; i++) {
        put(&line, " ");
        put_shell_word(&line, argv[i]);
    }
    cmd->report->command_line = line.bytes;
}

bool wants_report(const command *cmd)
{
    return cmd->report->format != REPORT_NONE;
}

bool wants_page(const command *cmd)
{
    return cmd->report->format == REPORT_HTML;
}

void report_fact(command *cmd, const char *name, const char *format, ...)
{
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_arguments(&text, format, arguments);
    va_end(arguments);
    set_fact(&cmd->report->facts, name, text.bytes, NAN);
}

void report_number(command *cmd, const char *name, double number)
{
    int digits = number == floor(number) ? 15 : fabs(number) < 1e3 ? 4 : 7;
    set_fact(&cmd->report->facts, name, text_of("%.*g", digits, number), number);
}

const char *known_fact(const command *cmd, const char *name)
{
    fact **known = tfind(&(fact){.name = name}, &cmd->report->facts.index, compare_names);
    return known ? (*known)->text : NULL;
}

void report_seconds(command *cmd, const char *stage, double seconds)
{
    entry_of(&cmd->report->seconds, stage)->number += seconds;
}

void report_warning(command *cmd, const char *message)
{
    fact *entry = entry_of(&cmd->report->warnings, message);
    if (!entry->text)
        print_line("warning: %s", message);
    entry->text = entry->name;
}

void report_column_treatment(command *cmd, const input_treatment *treatment)
{
    set_fact(&cmd->report->columns, treatment->columns, text_of("%s", treatment->description), NAN);
}

void report_notes(command *cmd)
{
    const spectral_notes *notes = spectral_context_notes(cmd->ctx);
    for (int64_t i = 0; i < spectral_notes_count(notes); i++) {
        const char *name = spectral_notes_name(notes, i);
        spectral_note_kind kind = spectral_notes_kind(notes, i);
        if (kind == SPECTRAL_NOTE_TEXT)
            report_fact(cmd, name, "%s", spectral_notes_text(notes, i));
        else if (kind == SPECTRAL_NOTE_NUMBER)
            report_number(cmd, name, spectral_notes_number(notes, i));
        else if (kind == SPECTRAL_NOTE_SECONDS)
            report_seconds(cmd, name, spectral_notes_number(notes, i));
    }
}

void report_table(command *cmd, const char *title, const table *rows)
{
    buffer *json = json_section(cmd, title);
    if (json)
        put_json_table(json, rows);
    buffer *html = page_section(cmd, title, rows->count > 3);
    if (html) {
        put_html_table(html, rows);
        put(html, "</section>\n");
    }
}

void report_close(command *cmd)
{
    if (!wants_report(cmd))
        return;
    buffer text = wants_page(cmd) ? html_report(cmd) : json_report(cmd);
    write_bytes(cmd, flag_text(cmd, "report"), text.bytes, text.size);
}

static void print_columns(const fact *entry)
{
    for (int shown = 0; entry && shown < SUMMARY_COLUMNS; entry = entry->next, shown++)
        print_line("%*s %s: %s", NAME_WIDTH, "", entry->name, entry->text);
    if (entry)
        print_line("%*s and more, which --report lists", NAME_WIDTH, "");
}

void print_summary(const command *cmd)
{
    const report *all = cmd->report;
    for (const fact *entry = all->facts.first; entry; entry = entry->next) {
        print_line("%-*s %s", NAME_WIDTH, spaced(entry->name), entry->text);
        if (!strcmp(entry->name, "input"))
            print_columns(all->columns.first);
    }
    double total = seconds_now() - all->start;
    buffer stages = {0};
    for (const fact *entry = all->seconds.first; entry; entry = entry->next)
        if (entry->number >= 0.0005)
            put_format(&stages, "%s%s %.3f", stages.size ? ", " : " (", spaced(entry->name),
                       entry->number);
    put(&stages, stages.size ? ")" : "");
    print_line("%-*s %.3f%s", NAME_WIDTH, "seconds", total, stages.bytes);
}

const char *spaced(const char *name)
{
    char *words = text_of("%s", name);
    for (char *at = words; (at = strchr(at, '_'));)
        *at = ' ';
    return words;
}

const char *colour_of(int64_t group)
{
    /* The first seven stay apart for readers with a colour deficiency. */
    static const char *const colours[] = {"#2f6fba", "#e8871e", "#1b9e77", "#c8453c", "#8e63b8",
                                          "#5bb8e0", "#d9b92b", "#d977b0", "#8a5a3c", "#7fae3d",
                                          "#274060", "#f2a58e", "#0f6b63", "#b5a3dd", "#8c1d40",
                                          "#9ad1b0", "#5c6b1f", "#e84fd0", "#4b2e83", "#c9a66b"};
    return group < 0 ? "#98a1ad" : colours[group % COUNT_OF(colours)];
}

const char *name_at(const char *const *names, int64_t index)
{
    return names ? names[index] : text_of("%" PRId64, index);
}

const char *const *strings_of(const spectral_texts *texts)
{
    if (!texts)
        return NULL;
    const char **strings = allocate(spectral_texts_count(texts), sizeof *strings);
    for (int64_t i = 0; i < spectral_texts_count(texts); i++)
        strings[i] = spectral_texts_at(texts, i);
    return strings;
}

int character_length(const char *text)
{
    int32_t point = 0;
    return (int)MAX(utf8proc_iterate((const uint8_t *)text, (ssize_t)strnlen(text, 4), &point), 0);
}
