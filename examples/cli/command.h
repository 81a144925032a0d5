/* The interface of the command's verbs, and the services that they can use.
 *
 * A verb runs from top to bottom. Any failure ends the process with a message. Outputs stay in
 * memory until the verb has returned, so a failed run leaves no file behind. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "input/input.h"
#include "system/libc.h"

#define PRINTF(format_index) FORMAT_CHECKED(format_index, (format_index) + 1)
#define COUNT_OF(array) ((int64_t)(sizeof(array) / sizeof(array)[0]))

typedef struct command command;

typedef struct flag {
    const char *name;     /* without the dashes; NULL ends a list */
    const char *argument; /* "N", "FILE", "MODEL", or choices as "a|b"; NULL if it takes none */
    const char *help;
    char letter;
    bool writes;    /* it names an output, which is checked before the work starts */
    bool negatable; /* the frame sets this */
    /* the library option that it sets; the other fields then default to that option's */
    const char *option;

    /* Set by the frame. */
    const char *section;
    const input_flag *reader;
} flag;

/* Lists of names are separated by spaces. If two flags have one name, the verb's own wins. */
typedef struct verb {
    const char *name;
    const char *operands; /* "MODEL FILE" */
    int least_operands, most_operands;
    const char *summary;     /* a line for the list of verbs */
    const char *description; /* a paragraph */
    const char *examples;    /* whole commands, one a line */
    const flag *flags;
    const char *topics;   /* it takes all library options of these topics */
    const char *options;  /* further library options that it takes */
    unsigned input_kinds; /* it takes the input flags that apply to these kinds */
    const char *without;  /* flags that it does not take, despite the three fields above */
    void (*run)(command *cmd);
} verb;

enum {
    READS_DATA = 1 << INPUT_POINTS | 1 << INPUT_TEXT | 1 << INPUT_EDGES | 1 << INPUT_MATRIX,
};

#define VERB(name) extern const verb name##_verb;
#include "verbs/verbs.inc"
#undef VERB

struct command {
    const verb *verb;
    int operand_count;
    const char **operands;
    spectral_context *ctx;
    spectral_options *options; /* from the flags */
    input_options reading;     /* from the flags; a verb may change it before read_input() */
    const char *output;        /* of -o, or NULL for standard output */
    struct report *report;

    const flag *flags;
    const char **values; /* one for each flag */
    struct output *outputs;
};

/* A flag's argument, "yes" or "no" for a switch, or NULL if it was not given. Any flag will do. */
const char *flag_text(const command *cmd, const char *name);
bool flag_on(const command *cmd, const char *name);
bool flag_is(const command *cmd, const char *name, const char *value);
/* `fallback` if the flag was not given, or as "auto". Anything else out of range is bad usage. */
int64_t flag_int(const command *cmd, const char *name, int64_t least, int64_t most,
                 int64_t fallback);

/* Exit with status 1, and with status 2. */
_Noreturn PRINTF(1) void die(const char *format, ...);
_Noreturn PRINTF(2) void die_of_usage(const command *cmd, const char *format, ...);

/* Dies with the library's message, after the file's name if there is one, unless `status` is OK. */
void must(const command *cmd, spectral_status status);
void must_for(const command *cmd, const char *file, spectral_status status);

/* Goes to standard error and into the report, as the library's own warnings do. */
PRINTF(2) void warn_user(command *cmd, const char *format, ...);

/* Zeroed memory and formatted text that last until the command ends. Never NULL. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull));
PRINTF(1) char *text_of(const char *format, ...) __attribute__((returns_nonnull));

/* Frees a handle when the command ends, the newest first: OWN(graph, spectral_graph_free). */
#define OWN(handle, free_handle) own(handle, (void (*)(void))(free_handle))
void own(void *handle, void (*free_handle)(void));

/* Reads a file as cmd->reading says, and puts what it held into the summary. */
const input *read_input(command *cmd, const char *path);
/* Reads a side file, with nothing in the summary. */
const input *read_input_as(command *cmd, const char *path, const input_options *options);
/* A file's bytes, for a `_load` call. */
const spectral_bytes *read_bytes(command *cmd, const char *path);

/* The graph of any of the four kinds of data, under cmd->options. */
const spectral_graph *graph_of(command *cmd, const input *in);

/* A matrix as doubles, row after row. */
const double *values_of(command *cmd, const spectral_matrix *matrix);
/* A handle of strings that lasts until the command ends. */
spectral_texts *texts_of(command *cmd, int64_t count, const char *const *strings);
/* "0", "1", "2", ... */
const char *const *counting_names(int64_t count);
/* Owns a matrix, and gives its columns these names unless they are NULL. */
spectral_matrix *own_with_names(command *cmd, spectral_matrix *matrix, const spectral_texts *names);

/* Queues bytes to be written when the verb has returned; they must last until then. A NULL path or
 * "-" is standard output. For tables, use write_table(). */
void write_bytes(command *cmd, const char *path, const void *bytes, int64_t size);
/* The same for what a `_save` call made, which it takes over. */
void write_model(command *cmd, const char *path, spectral_bytes *model);

bool has_suffix(const char *path, const char *suffix);

#endif
