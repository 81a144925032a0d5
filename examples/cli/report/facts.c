/* Gathers the facts, times and warnings of a run. */
#include <search.h>

#include "report/state.h"
#include "system/libc.h"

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

void warn_user(command *cmd, const char *format, ...)
{
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_arguments(&text, format, arguments);
    va_end(arguments);
    fact *entry = entry_of(&cmd->report->warnings, with_flags(text.bytes));
    if (!entry->text)
        print_line("warning: %s", entry->name);
    entry->text = entry->name;
}
