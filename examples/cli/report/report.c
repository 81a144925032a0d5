/* Opens and writes the report, and prints the summary. */
#include <ctype.h>

#include "report/state.h"
#include "system/libc.h"

enum { SUMMARY_COLUMNS = 12, NAME_WIDTH = 22 };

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
