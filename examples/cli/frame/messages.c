#include <stdlib.h>

#include "frame/frame.h"

static char *formatted(const char *format, va_list arguments) FORMAT_CHECKED(1, 0);
static char *formatted(const char *format, va_list arguments)
{
    buffer text = {0};
    put_arguments(&text, format, arguments);
    return text.bytes;
}

void print_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = formatted(format, arguments);
    va_end(arguments);
    for (char *at = line; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F')
            *at = '?';
    clear_progress();
    if (!this_program.keeps_line || !this_program.keeps_line(line))
        (void)fprintf(stderr, "%s\n", line);
}

const char *with_flags(const char *message)
{
    static const char phrase[] = "the option \"";
    buffer text = {0};
    for (const char *found = NULL; (found = strstr(message, phrase));) {
        const char *name = found + strlen(phrase);
        int length = (int)strcspn(name, "\"");
        put_format(&text, "%.*s--%.*s", (int)(found - message), message, length, name);
        message = name + length + (name[length] == '"');
    }
    put(&text, message);
    return text.bytes;
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("%s: %s", this_program.name, with_flags(formatted(format, arguments)));
    va_end(arguments);
    finish(EXIT_FAILURE);
}

void die_of_usage(const command *cmd, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line("%s: %s", this_program.name, with_flags(formatted(format, arguments)));
    va_end(arguments);
    print_line("Try \"%s %s%s--help\".", this_program.name, cmd ? cmd->verb->name : "",
               cmd ? " " : "");
    finish(EXIT_BAD_USAGE);
}

void must(const command *cmd, spectral_status status)
{
    if (status)
        die("%s", spectral_context_error(cmd->ctx));
}

void must_for(const command *cmd, const char *file, spectral_status status)
{
    if (status)
        die("%s: %s", file, spectral_context_error(cmd->ctx));
}

enum { LONGEST_NAME = 40 };

static int least_of(int a, int b)
{
    return a < b ? a : b;
}

/* Damerau-Levenshtein distance: insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least_of(least_of(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least_of(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void consider(suggestion *guess, const char *name)
{
    int typed = (int)strnlen(guess->typed, LONGEST_NAME);
    int distance = edit_distance(guess->typed, typed, name, (int)strnlen(name, LONGEST_NAME));
    bool abbreviates = typed >= 3 && strstr(name, guess->typed);
    if (abbreviates && !strncmp(name, guess->typed, (size_t)typed))
        distance = 1;
    if ((abbreviates || distance <= (typed + 1) / 3) &&
        (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
