#include <getopt.h>

#include "frame/frame.h"

/* getopt_long() returns 1 for an operand, and FIRST_FLAG + 2 i (+ 1 if negated) for flag i. */
enum { OPERAND = 1, FIRST_FLAG = 256 };

static const struct option *long_options(const flag *flags, int count)
{
    struct option *options = allocate(2 * count + 1, sizeof *options);
    struct option *next = options;
    for (int i = 0; i < count; i++) {
        int argument = flags[i].negatable ? optional_argument : flags[i].argument != NULL;
        *next++ = (struct option){flags[i].name, argument, NULL, FIRST_FLAG + 2 * i};
        if (flags[i].negatable)
            *next++ = (struct option){text_of("no-%s", flags[i].name), no_argument, NULL,
                                      FIRST_FLAG + 2 * i + 1};
    }
    return options;
}

static const char *short_options(const flag *flags)
{
    buffer letters = {0};
    put(&letters, "-:");
    for (; flags->name; flags++)
        if (flags->letter)
            put_format(&letters, "%c%s", flags->letter, flags->argument ? ":" : "");
    return letters.bytes;
}

static const char *bare_name(const char *word)
{
    word += strspn(word, "-");
    return text_of("%.*s", (int)strcspn(word, "="), word);
}

static bool is_option(const struct option *options, const char *name)
{
    while (options->name && strcmp(options->name, name) != 0)
        options++;
    return options->name;
}

_Noreturn static void refuse_flag(const command *cmd, const struct option *options,
                                  const char *word)
{
    suggestion guess = {.typed = bare_name(word)};
    if (word[1] == '-' && is_option(options, guess.typed))
        die_of_usage(cmd, "--%s takes no value", guess.typed);
    for (const struct option *known = options; known->name; known++)
        consider(&guess, known->name);
    const char *hint = guess.best ? text_of("; did you mean --%s?", guess.best) : "";
    if (!strcmp(guess.typed, "label") && is_option(options, "truth"))
        hint = "; known labels go with --truth";
    for (const flag *entry = cmd->flags; entry->name; entry++)
        if (entry->letter && guess.typed[0] == entry->letter && !guess.typed[1])
            hint = text_of("; did you mean -%c?", entry->letter);
    die_of_usage(cmd, "%s has no flag %.*s%s", cmd->verb->name, (int)strcspn(word, "="), word,
                 hint);
}

static void store_flag(command *cmd, int code)
{
    int index = (code - FIRST_FLAG) / 2;
    if (code < FIRST_FLAG)
        for (index = 0; cmd->flags[index].letter != code;)
            index++;
    const char *value = optarg ? optarg : code >= FIRST_FLAG && code % 2 ? "no" : "yes";
    /* A list of columns that is given twice is concatenated. For any other flag, the last value
     * wins. */
    const char *argument = cmd->flags[index].argument;
    bool joins = cmd->values[index] && argument && !strcmp(argument, "COLUMNS");
    cmd->values[index] = joins ? text_of("%s,%s", cmd->values[index], value) : value;
}

static void collect(command *cmd, int argc, char **argv)
{
    int count = 0;
    while (cmd->flags[count].name)
        count++;
    cmd->values = allocate(count, sizeof *cmd->values);
    cmd->operands = allocate(argc, sizeof *cmd->operands);
    const struct option *options = long_options(cmd->flags, count);
    const char *letters = short_options(cmd->flags);
    for (;;) {
        const char *word = optind < argc ? argv[optind] : "";
        /* musl's getopt_long() would stop at this operand. */
        if (!strcmp(word, "-")) {
            cmd->operands[cmd->operand_count++] = argv[optind++];
            continue;
        }
        int code = getopt_long(argc, argv, letters, options, NULL);
        if (code == -1)
            break;
        /* Abbreviations are refused: a script that used one would break on a new flag. */
        bool inexact = word[0] == '-' && word[1] == '-' && !is_option(options, bare_name(word));
        bool one_dash = word[0] == '-' && word[1] != '-' && is_option(options, bare_name(word));
        /* BSD's getopt_long() returns ':' also for a value that a flag does not take. */
        bool unwanted = code == ':' && strchr(word, '=');
        if (code == '?' || inexact || one_dash || unwanted)
            refuse_flag(cmd, options, word);
        if (code == ':')
            die_of_usage(cmd, "%s needs a value", word);
        if (code == OPERAND)
            cmd->operands[cmd->operand_count++] = optarg;
        else
            store_flag(cmd, code);
    }
    while (optind < argc)
        cmd->operands[cmd->operand_count++] = argv[optind++];
}

static bool is_file_option(const flag *entry)
{
    spectral_option_kind type = spectral_option_type(spectral_option_find(entry->option));
    return type == SPECTRAL_OPTION_MATRIX || type == SPECTRAL_OPTION_TEXTS;
}

static void set_from_file(command *cmd, spectral_option key, const char *path)
{
    if (spectral_option_type(key) == SPECTRAL_OPTION_MATRIX) {
        const input *in = read_input_as(cmd, path, &(input_options){.kind = INPUT_POINTS});
        must(cmd, spectral_options_set_matrix(cmd->ctx, cmd->options, key, in->matrix));
    } else {
        input_options lines = {
            .kind = INPUT_TEXT, .separator = '\n', .header = -1, .empty_rows = -1};
        const input *in = read_input_as(cmd, path, &lines);
        must(cmd, spectral_options_set_texts(cmd->ctx, cmd->options, key, in->texts));
    }
}

static void apply_flag(command *cmd, const flag *entry, const char *value)
{
    if (entry->reader && !input_flag_set(entry->reader, &cmd->reading, value))
        die_of_usage(cmd, "--%s takes %s, not \"%s\"", entry->name, entry->argument, value);
    if (!entry->option || is_file_option(entry) ||
        !spectral_options_parse(cmd->ctx, cmd->options, entry->option, value))
        return;
    if (spectral_option_type(spectral_option_find(entry->option)) == SPECTRAL_OPTION_CHOICE)
        die_of_usage(cmd, "--%s takes %s, not \"%s\"", entry->name, entry->argument, value);
    die_of_usage(cmd, "%s", spectral_context_error(cmd->ctx));
}

void parse_arguments(command *cmd, int argc, char **argv)
{
    cmd->flags = flags_of(cmd->verb);
    collect(cmd, argc, argv);
    cmd->output = flag_text(cmd, "output");
    if (flag_on(cmd, "help"))
        return;
    for (int i = 0; cmd->flags[i].name; i++)
        if (cmd->values[i])
            apply_flag(cmd, &cmd->flags[i], cmd->values[i]);
    if (cmd->operand_count < cmd->verb->least_operands)
        die_of_usage(cmd, "%s needs %s", cmd->verb->name, cmd->verb->operands);
    if (cmd->operand_count > cmd->verb->most_operands)
        die_of_usage(cmd, "%s takes %s, and \"%s\" is one too many", cmd->verb->name,
                     cmd->verb->operands, cmd->operands[cmd->verb->most_operands]);
}

void read_option_files(command *cmd)
{
    for (int i = 0; cmd->flags[i].name; i++)
        if (cmd->values[i] && is_file_option(&cmd->flags[i]))
            set_from_file(cmd, spectral_option_find(cmd->flags[i].option), cmd->values[i]);
}
