/* What the files of the frame share. Verbs do not need it. */
#ifndef CLI_FRAME_H
#define CLI_FRAME_H

#include <stdio.h>

#include "frame/buffer.h"
#include "report.h"

enum { EXIT_BAD_USAGE = 2 };

typedef struct program {
    const char *name;
    const verb *const *verbs; /* NULL ends the list */
    /* These may be NULL. A program of several processes uses them to print once, and to agree on
     * its exit status. */
    /* true if it takes the line, in place of standard error */
    bool (*keeps_line)(const char *line);
    int (*settle_status)(int status); /* just before the exit */
} program;

/* main() sets this before anything else. */
extern program this_program;

_Noreturn void run_program(int argc, char **argv);

/* All flags of a verb, by section. */
const flag *flags_of(const verb *action);
/* The flag of a library option. */
flag flag_of_option(spectral_option key);
void parse_arguments(command *cmd, int argc, char **argv);
/* Sets the options whose flags name a file. */
void read_option_files(command *cmd);

/* Keeps the name that is nearest to `typed`, if any is near enough to be what was meant. */
typedef struct suggestion {
    const char *typed;
    const char *best;
    int distance;
} suggestion;
void consider(suggestion *guess, const char *name);

/* The documents that are made from the tables of verbs and flags. */
buffer overview_help(void);
buffer verb_help(const verb *action);
buffer man_page(void);
buffer bash_completion(void);
buffer options_page(void);

/* Sets up threads, the memory limit, warnings and progress as the flags say. */
void configure_context(command *cmd);
void set_blas_threads(const command *cmd);
void watch_progress(command *cmd);
void watch_signals(void);
/* Between defer_signals() and deliver_signals(), a signal only cancels the library's call, so that
 * files can be restored. Once all outputs are written, no signal ends the run any more. */
void defer_signals(command *cmd);
bool signal_is_pending(void);
void deliver_signals(void);
void clear_progress(void);
double seconds_now(void);

/* Frees all that the command holds, and exits. */
_Noreturn void finish(int status);
/* A line on standard error, without the control characters that a file may have put into it. */
PRINTF(1) void print_line(const char *format, ...);

/* The library's messages say `the option "sigma"`. This turns that into --sigma. */
const char *with_flags(const char *message);

/* A table as write_table() would write it, with the header of one of `all_rows` rows, or with none
 * if that is negative. */
buffer format_table(command *cmd, const char *path, const table *results, int64_t all_rows);

/* Refuses outputs that cannot be written, or that would replace an input or each other. */
void check_outputs(const command *cmd);
/* Writes them all, or dies with every file as it was. */
void commit_outputs(command *cmd);

void report_open(command *cmd, int argc, char **argv);
void report_seconds(command *cmd, const char *stage, double seconds);
void report_column_treatment(command *cmd, const input_treatment *treatment);
/* Queues the report's file. */
void report_close(command *cmd);
void print_summary(const command *cmd);

#endif
