/* --help, the man page, bash completion and the page of options, all from the same tables. */
#include <ctype.h>

#include "frame/frame.h"

enum { LINE_WIDTH = 80, HELP_COLUMN = 26 };

static const char INTRODUCTION[] =
    "Spectral clustering and eigenvalue-spectrum classifiers for points, text and graphs. FILE is "
    "CSV, TSV, lines of text, an edge list, .npy, Matrix Market or LIBSVM, gzipped or not; - is "
    "standard input. Results go to standard output as CSV, and a summary to standard error.";

/* Goes on from the column `at`, and ends the line. */
static void put_wrapped(buffer *text, const char *words, int at, int indent)
{
    for (bool first = true; *words; first = false) {
        int length = (int)strcspn(words, " ");
        if (!first && at + 1 + length >= LINE_WIDTH) {
            put(text, "\n");
            at = 0;
        }
        int gap = at < indent ? indent - at : !first && at > 0;
        put_format(text, "%*s%.*s", gap, "", length, words);
        at += gap + length;
        words += length + (words[length] == ' ');
    }
    put(text, "\n");
}

/* NULL where the library chooses. */
static const char *default_of(spectral_option key)
{
    double value = spectral_option_default(key);
    if (isnan(value))
        return NULL;
    if (spectral_option_type(key) == SPECTRAL_OPTION_CHOICE)
        return spectral_option_choice(key, (int64_t)value);
    if (spectral_option_type(key) == SPECTRAL_OPTION_FLAG)
        return value != 0 ? "yes" : "no";
    return text_of("%.10g", value);
}

static const char *help_of(const flag *entry)
{
    const char *fallback = default_of(spectral_option_find(entry->option));
    return fallback && strcmp(fallback, "no") != 0
               ? text_of("%s Default: %s.", entry->help, fallback)
               : entry->help;
}

static const char *spelling_of(const flag *entry)
{
    return text_of("%s--%s%s%s%s", entry->letter ? text_of("-%c, ", entry->letter) : "",
                   entry->negatable ? "[no-]" : "", entry->name, entry->argument ? " " : "",
                   entry->argument ? entry->argument : "");
}

buffer overview_help(void)
{
    buffer text = {0};
    put(&text, "Usage: spectral VERB [FLAGS] FILE...\n\n");
    put_wrapped(&text, INTRODUCTION, 0, 0);
    put(&text, "\nVerbs:\n");
    for (const verb *const *action = this_program.verbs; *action; action++)
        put_format(&text, "  %-10s%s\n", (*action)->name, (*action)->summary);
    put(&text, "\nTo start:\n  spectral generate moons -o moons.csv\n"
               "  spectral cluster moons.csv --truth label -o clusters.csv --report moons.html\n"
               "\n\"spectral VERB --help\" lists a verb's flags, and \"spectral --version\" the "
               "version.\n");
    return text;
}

buffer verb_help(const verb *action)
{
    buffer text = {0};
    put_format(&text, "Usage: %s %s [FLAGS] %s\n\n", this_program.name, action->name,
               action->operands);
    put_wrapped(&text, action->description, 0, 0);
    put(&text, "\nExamples:\n");
    for (const char *line = action->examples; *line;) {
        int length = (int)strcspn(line, "\n");
        put_format(&text, "  %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    const char *section = NULL;
    for (const flag *entry = flags_of(action); entry->name; entry++) {
        if (entry->section == action->name && !section)
            put(&text, "\nFlags:\n");
        else if (!section || strcmp(section, entry->section) != 0)
            put_format(&text, "\n%c%s flags:\n", toupper(*entry->section), entry->section + 1);
        section = entry->section;
        const char *spelling = spelling_of(entry);
        int at = 2 + (int)strlen(spelling);
        put_format(&text, "  %s%s", spelling, at + 2 > HELP_COLUMN ? "\n" : "");
        put_wrapped(&text, help_of(entry), at + 2 > HELP_COLUMN ? 0 : at, HELP_COLUMN);
    }
    return text;
}

static void put_roff(buffer *page, const char *macro, const char *words)
{
    put_format(page, "%s\\&", macro);
    for (; *words; words++)
        if (*words == '-' || *words == '\\' || *words == '|')
            put(page, *words == '-' ? "\\-" : *words == '|' ? "|\\:" : "\\e");
        else
            put_bytes(page, words, 1);
    put(page, "\n");
}

static void put_roff_flag(buffer *page, const flag *entry)
{
    put_roff(page, ".TP\n.B ", spelling_of(entry));
    put_roff(page, "", help_of(entry));
}

static void put_roff_verb(buffer *page, const verb *action)
{
    put_roff(page, ".SS ", text_of("spectral %s %s", action->name, action->operands));
    put_roff(page, "", action->description);
    put_roff(page, ".PP\n.EX\n", action->examples);
    put(page, ".EE\n");
    buffer others = {0};
    for (const flag *entry = flags_of(action); entry->name; entry++)
        if (entry->section == action->name)
            put_roff_flag(page, entry);
        else if (strcmp(entry->section, "common") != 0)
            put_format(&others, "%s--%s", others.size ? ", " : "", entry->name);
    if (others.size)
        put_roff(page, ".PP\nIt also takes ", text_of("%s.", others.bytes));
}

buffer man_page(void)
{
    buffer page = {0};
    put_format(
        &page,
        ".TH SPECTRAL 1 \"\" \"libspectral %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n"
        "spectral \\- cluster points, text and graphs, and classify groups by their spectra\n"
        ".SH SYNOPSIS\n.B spectral\n.I VERB\n.RI [ FLAGS ]\n.IR FILE ...\n",
        spectral_version());
    put_roff(&page, ".SH DESCRIPTION\n", INTRODUCTION);
    put(&page, ".SH VERBS\n");
    for (const verb *const *action = this_program.verbs; *action; action++)
        put_roff_verb(&page, *action);

    verb everything = {.input_kinds = ~0U};
    const char *section = "";
    for (const flag *entry = flags_of(&everything); entry->name; section = entry++->section) {
        if (strcmp(section, entry->section) != 0)
            put(&page, entry->reader ? ".SH INPUT FLAGS\n" : ".SH COMMON FLAGS\n");
        put_roff_flag(&page, entry);
    }
    put(&page, ".SH OPTIONS OF THE LIBRARY\n");
    for (int i = 0; spectral_option_at(i); i++) {
        spectral_option key = spectral_option_at(i);
        flag entry = flag_of_option(key);
        if (key == SPECTRAL_OPT_SEED)
            continue;
        if (strcmp(section, entry.section) != 0)
            put_format(&page, ".SS %s\n", entry.section);
        section = entry.section;
        put_roff_flag(&page, &entry);
    }
    put(&page, ".SH EXIT STATUS\n0 when done, 1 for bad input or a failed computation, and 2 for "
               "bad usage.\nA failed run leaves no partial output file.\n");
    return page;
}

static void put_verb_completion(buffer *script, const verb *action)
{
    const flag *flags = flags_of(action);
    put_format(script, "    %s)\n        flags='", action->name);
    for (const flag *entry = flags; entry->name; entry++) {
        put_format(script, "--%s|", entry->name);
        if (entry->negatable)
            put_format(script, "--no-%s|", entry->name);
    }
    put_format(script, "'\n        words='%s'\n        case $previous in\n",
               islower(*action->operands) ? action->operands : "");
    for (const flag *entry = flags; entry->name; entry++)
        if (entry->argument && islower(*entry->argument))
            put_format(script, "        --%s) words='%s' ;;\n", entry->name, entry->argument);
    put(script, "        -*) words= ;;\n        esac ;;\n");
}

buffer bash_completion(void)
{
    buffer script = {0};
    put(&script, "# bash completion for spectral(1)\n_spectral() {\n"
                 "    local word=$2 previous=$3 flags='--help|--version' words=\n"
                 "    if ((COMP_CWORD == 1)); then\n        words='help");
    for (const verb *const *action = this_program.verbs; *action; action++)
        put_format(&script, "|%s", (*action)->name);
    put(&script, "'\n    else case ${COMP_WORDS[1]} in\n");
    for (const verb *const *action = this_program.verbs; *action; action++)
        put_verb_completion(&script, *action);
    put(&script, "    esac fi\n    [[ $word == -* ]] && words=$flags\n"
                 "    mapfile -t COMPREPLY < <(compgen -W \"${words//|/ }\" -- \"$word\" || :)\n}\n"
                 "complete -o default -F _spectral spectral\n");
    return script;
}

static const char *values_taken(spectral_option key)
{
    buffer text = {0};
    switch (spectral_option_type(key)) {
    case SPECTRAL_OPTION_FLAG:
        return "yes, no";
    case SPECTRAL_OPTION_MATRIX:
        return "a matrix";
    case SPECTRAL_OPTION_TEXTS:
        return "a list of texts";
    case SPECTRAL_OPTION_CHOICE:
        for (int value = 1; spectral_option_choice(key, value); value++)
            put_format(&text, "%s%s", value > 1 ? ", " : "", spectral_option_choice(key, value));
        return text.bytes;
    default:
        put_format(&text, "%s from %.10g",
                   spectral_option_type(key) == SPECTRAL_OPTION_INT ? "an integer" : "a number",
                   spectral_option_least(key));
        if (spectral_option_most(key) < 1e9)
            put_format(&text, " to %.10g", spectral_option_most(key));
        return text.bytes;
    }
}

buffer options_page(void)
{
    buffer page = {0};
    put(&page,
        "# Options\n\n<!-- Made by `spectral help options`; change lib/core/options instead. "
        "-->\n\n"
        "In C, set an option by name with `spectral_options_parse()`, or by its `SPECTRAL_OPT_`\n"
        "key with a typed setter. For [the command](../command.md) nearly every one is a flag:\n"
        "`--neighbors 15`, `--center` or `--no-center`; a matrix or a list of texts comes from a\n"
        "file. The value `auto` leaves the choice to the library, which names it in the result's\n"
        "notes. An option that was set but has no bearing on the job gives a warning.\n");
    const char *topic = "";
    for (int i = 0; spectral_option_at(i); i++) {
        spectral_option key = spectral_option_at(i);
        if (strcmp(topic, spectral_option_topic(key)) != 0) {
            topic = spectral_option_topic(key);
            put_format(&page,
                       "\n## %c%s\n\n| Option | Values | Default | Meaning |\n|---|---|---|---|\n",
                       toupper(*topic), topic + 1);
        }
        bool is_object = spectral_option_type(key) >= SPECTRAL_OPTION_MATRIX;
        const char *fallback = is_object ? "none" : default_of(key);
        put_format(&page, "| `%s` | %s | %s | %s |\n", spectral_option_name(key), values_taken(key),
                   fallback ? fallback : "auto", spectral_option_help(key));
    }
    return page;
}
