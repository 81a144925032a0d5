/* A verb's flags come from four tables: its own, the common ones, the readers' and the library's.
 */
#include <stdlib.h>

#include "frame/frame.h"

static const flag common_flags[] = {
    {"output", "FILE", "Where the results go: CSV, or TSV or .npy if the name ends so.", 'o',
     .writes = true},
    {"report", "FILE", "Also save the choices, scores and times: as .json, or as .html with plots.",
     .writes = true},
    {"verbatim", .help =
                     "Write text that a spreadsheet would run as a formula without an apostrophe "
                     "before it."},
    {"seed", .option = "seed"},
    {"threads", "N", .help = "The most threads, the BLAS's too; by default one a CPU."},
    {"memory-limit", "SIZE", .help = "Refuse a job that needs more memory than this, such as 4G."},
    {"quiet", NULL, "Show warnings and errors, but no summary and no progress.", .letter = 'q'},
    {"help", NULL, "Show this help.", .letter = 'h'},
    {0}};

static bool is_listed(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list ? list : ""; (at = strstr(at, name)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static const char *argument_of(spectral_option key)
{
    static const char *const words[] = {[SPECTRAL_OPTION_INT] = "N",
                                        [SPECTRAL_OPTION_REAL] = "X",
                                        [SPECTRAL_OPTION_MATRIX] = "FILE",
                                        [SPECTRAL_OPTION_TEXTS] = "FILE"};
    if (spectral_option_type(key) != SPECTRAL_OPTION_CHOICE)
        return words[spectral_option_type(key)];
    buffer choices = {0};
    for (int value = 1; spectral_option_choice(key, value); value++) {
        put(&choices, value > 1 ? "|" : "");
        put(&choices, spectral_option_choice(key, value));
    }
    return choices.bytes;
}

flag flag_of_option(spectral_option key)
{
    return (flag){.name = spectral_option_name(key),
                  .argument = argument_of(key),
                  .help = spectral_option_help(key),
                  .option = spectral_option_name(key),
                  .section = spectral_option_topic(key),
                  .negatable = spectral_option_type(key) == SPECTRAL_OPTION_FLAG};
}

static void add_flag(buffer *list, const verb *action, flag entry, const char *section)
{
    const flag *known = (const flag *)list->bytes;
    for (int64_t i = 0; i < list->size / (int64_t)sizeof entry; i++)
        if (!strcmp(known[i].name, entry.name) ||
            (entry.option && known[i].option && !strcmp(known[i].option, entry.option)))
            return;
    if (entry.option) {
        flag whole = flag_of_option(spectral_option_find(entry.option));
        entry.argument = entry.argument ? entry.argument : whole.argument;
        entry.help = entry.help ? entry.help : whole.help;
        entry.negatable = whole.negatable;
    }
    entry.section = section;
    bool is_own = section == action->name;
    if (is_own || !is_listed(action->without, entry.name))
        put_bytes(list, &entry, sizeof entry);
}

const flag *flags_of(const verb *action)
{
    buffer list = {0};
    for (const flag *entry = action->flags; entry && entry->name; entry++)
        add_flag(&list, action, *entry, action->name);
    for (const flag *entry = common_flags; entry->name; entry++)
        add_flag(&list, action, *entry, "common");
    for (const input_flag *entry = input_flags; entry->name; entry++)
        if (entry->kinds & action->input_kinds)
            add_flag(&list, action,
                     (flag){entry->name, entry->argument, entry->help, .reader = entry}, "input");
    for (int i = 0;; i++) {
        const char *name = spectral_option_name(spectral_option_at(i));
        if (!name)
            break;
        const char *topic = spectral_option_topic(spectral_option_at(i));
        if (is_listed(action->topics, topic) || is_listed(action->options, name))
            add_flag(&list, action, (flag){name, .option = name}, text_of("%s", topic));
    }
    put_bytes(&list, &(flag){0}, sizeof(flag));
    return (const flag *)list.bytes;
}

const char *flag_text(const command *cmd, const char *name)
{
    for (int i = 0; cmd->flags[i].name; i++)
        if (!strcmp(cmd->flags[i].name, name))
            return cmd->values[i];
    return NULL;
}

bool flag_is(const command *cmd, const char *name, const char *value)
{
    const char *text = flag_text(cmd, name);
    return text && !strcmp(text, value);
}

bool flag_on(const command *cmd, const char *name)
{
    return flag_is(cmd, name, "yes") || flag_is(cmd, name, "1");
}

int64_t flag_int(const command *cmd, const char *name, int64_t least, int64_t most,
                 int64_t fallback)
{
    const char *text = flag_text(cmd, name);
    if (!text || !strcmp(text, "auto"))
        return fallback;
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || value != floor(value) || value < (double)least ||
        value > (double)most)
        die_of_usage(cmd, "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"",
                     name, least, most, text);
    return (int64_t)value;
}
