/* The command's life cycle, from its arguments to its exit. */
#include <stdlib.h>

#include "frame/frame.h"
#include "system/system.h"

static const verb *find_verb(const char *name)
{
    suggestion guess = {.typed = name};
    for (const verb *const *action = this_program.verbs; *action; action++) {
        if (!strcmp((*action)->name, name))
            return *action;
        consider(&guess, (*action)->name);
    }
    consider(&guess, "--version");
    consider(&guess, "--help");
    if (guess.best)
        die_of_usage(NULL, "\"%s\" is no verb; did you mean %s?", name, guess.best);
    die_of_usage(NULL, "\"%s\" is no verb; one such as cluster comes first", name);
}

_Noreturn static void print_and_finish(buffer text)
{
    command printer = {0};
    write_bytes(&printer, NULL, text.bytes, text.size);
    commit_outputs(&printer);
    finish(EXIT_SUCCESS);
}

static buffer help_on(const char *subject)
{
    if (!subject)
        return overview_help();
    if (!strcmp(subject, "man"))
        return man_page();
    if (!strcmp(subject, "bash"))
        return bash_completion();
    return strcmp(subject, "options") ? verb_help(find_verb(subject)) : options_page();
}

void run_program(int argc, char **argv)
{
    system_start();
    if (argc < 2) {
        (void)fputs(overview_help().bytes, stderr);
        finish(EXIT_BAD_USAGE);
    }
    if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
        print_and_finish(help_on(argv[2]));
    if (!strcmp(argv[1], "--version")) {
        buffer version = {0};
        put_format(&version, "%s %s\n", this_program.name, spectral_version());
        print_and_finish(version);
    }

    command cmd = {.verb = find_verb(argv[1])};
    watch_signals();
    if (spectral_context_create(&cmd.ctx))
        die("out of memory");
    OWN(cmd.ctx, spectral_context_free);
    must(&cmd, spectral_options_create(cmd.ctx, &cmd.options));
    cmd.reading.text_options = cmd.options;
    OWN(cmd.options, spectral_options_free);
    parse_arguments(&cmd, argc - 1, argv + 1);
    if (flag_on(&cmd, "help"))
        print_and_finish(verb_help(cmd.verb));

    report_open(&cmd, argc, argv);
    check_outputs(&cmd);
    configure_context(&cmd);
    read_option_files(&cmd);
    cmd.verb->run(&cmd);
    report_close(&cmd);
    commit_outputs(&cmd);
    if (!flag_on(&cmd, "quiet"))
        print_summary(&cmd);
    finish(EXIT_SUCCESS);
}
